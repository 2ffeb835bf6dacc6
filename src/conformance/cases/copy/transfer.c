#include "conformance/cases/copy/transfer.h"

/*
 * A box and its margins, with x counted in elements. The source has them the other way round, so
 * the two ends differ in corner and, unless the source is an array, in pitch.
 */
struct shape {
	const char *name;
	hipExtent extent;
	hipPos before, after;
	bool infers_kind;
};

static const struct shape whole = { "a whole block", { 75, 7, 3 }, { 0 }, { 0 }, false };
static const struct shape empty = { "no bytes", { 0, 2, 2 }, { 1, 1, 1 }, { 2, 1, 1 }, false };

/* HIP may queue each row by itself, and makes the host wait once a few dozen are pending. */
static const struct shape few_rows = {
	"a few rows", { 36, 3, 2 }, { 4, 2, 1 }, { 8, 1, 2 }, false
};

static const struct shape *const shapes[] = {
	&whole,
	&(const struct shape){ "an inner box", { 37, 11, 5 }, { 3, 2, 1 }, { 6, 1, 2 }, false },
	&empty,
	&(const struct shape){ "one element", { 1, 1, 1 }, { 5, 3, 2 }, { 2, 1, 1 }, true },
	&(const struct shape){ "a far corner", { 129, 3, 2 }, { 7, 4, 3 }, { 0 }, true },
	&(const struct shape){ "aligned rows", { 128, 4, 2 }, { 64, 1, 0 }, { 64, 0, 1 }, false },
	&(const struct shape){ "long rows", { 4099, 3, 2 }, { 1, 0, 0 }, { 2, 1, 0 }, true },
};

struct route {
	enum place from, to;
};

void check_outcome(struct test *t, const struct site *site, hipError_t status, hipError_t expected)
{
	if (expected == hipSuccess)
		require_success(t, site, status);
	else
		check_status(t, site, status, expected);
}

static bool touches(struct route route, enum place places)
{
	return (route.from | route.to) & places;
}

static size_t element_bytes(const struct form *form, struct route route)
{
	if (form->traits & FILLS_32_BITS || touches(route, ARRAY))
		return sizeof(uint32_t);
	return form->traits & FILLS_16_BITS ? sizeof(uint16_t) : 1;
}

/* Cuts a size or position down to the form's dimensions, and puts its x in bytes. */
static hipPos flatten(const struct form *form, struct route route, hipPos pos, size_t flat)
{
	return (hipPos){ pos.x * element_bytes(form, route), form->dimensions > 1 ? pos.y : flat,
			 form->dimensions > 2 ? pos.z : flat };
}

static struct box box_within(struct test *t, const struct form *form, enum place place,
			     hipExtent extent, hipPos before, hipPos after)
{
	/* What hipMallocPitch gives on every device so far, or a multiple of it. */
	const size_t alignment = form->traits & NEEDS_ALIGNED_PITCH && place == DEVICE ? 512 : 1;
	const hipExtent block = {
		divide_up(before.x + extent.width + after.x, alignment) * alignment,
		before.y + extent.height + after.y,
		before.z + extent.depth + after.z,
	};
	struct box box = new_box(t, place, block, form->dimensions);

	box.corner = before;
	return box;
}

static hipMemcpyKind kind_of(struct route route)
{
	if (route.from & HOST)
		return route.to & HOST ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
	return route.to & HOST ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
}

static struct transfer new_transfer(struct test *t, const struct form *form, struct route route,
				    const struct shape *shape, hipStream_t stream)
{
	const hipExtent *sides = &shape->extent;
	const hipPos size =
		flatten(form, route, (hipPos){ sides->width, sides->height, sides->depth }, 1);
	const hipPos lead = flatten(form, route, shape->before, 0);
	const hipPos trail = flatten(form, route, shape->after, 0);
	const hipPos doubled_lead = { 2 * lead.x, 2 * lead.y, 2 * lead.z };
	/* HIP wants to be told the direction of a copy to or from a symbol. */
	const bool infers_kind = shape->infers_kind && !(IS_AMD && touches(route, SYMBOL));
	struct transfer op = {
		.value = *(const uint32_t *)random_bytes(t, sizeof(uint32_t)),
		.extent = { size.x, size.y, size.z },
		.kind = infers_kind ? hipMemcpyDefault : kind_of(route),
		.stream = stream,
	};

	test_context(t, "%s, from %s to %s", shape->name, place_name(route.from),
		     place_name(route.to));
	op.to = box_within(t, form, route.to, op.extent, lead, trail);
	/* Newer releases of HIP copy in three dimensions only between arrays of one size. */
	if (route.from)
		op.from = box_within(t, form, route.from, op.extent, trail,
				     route.from == ARRAY ? lead : doubled_lead);
	return op;
}

static void update_model(const struct form *form, const struct transfer *op)
{
	const size_t value_bytes = element_bytes(form, (struct route){ 0 });

	for (size_t z = 0; z < op->extent.depth; z++) {
		for (size_t y = 0; y < op->extent.height; y++) {
			uint8_t *row = op->to.model + row_offset(&op->to, y, z);

			if (op->from.place)
				memcpy(row, op->from.model + row_offset(&op->from, y, z),
				       op->extent.width);
			for (size_t x = 0; !op->from.place && x < op->extent.width; x++)
				row[x] = (uint8_t)(op->value >> x % value_bytes * 8);
		}
	}
}

static void check_both_ends(struct test *t, const struct transfer *op)
{
	CALL(t, hipStreamSynchronize(op->stream));
	CHECK_BLOCK(t, &op->to);
	if (op->from.place)
		CHECK_BLOCK(t, &op->from);
}

static void check_transfer(struct test *t, const struct form *form, const struct transfer *op)
{
	update_model(form, op);
	form->issue(t, op);
	/* What a synchronous call writes to the host is there when it returns. */
	if (!(form->traits & RETURNS_EARLY) && op->to.place & HOST)
		CHECK_BLOCK(t, &op->to);
	check_both_ends(t, op);
}

static hipStream_t stream_for(struct test *t, const struct form *form)
{
	return form->traits & TAKES_STREAM ? new_stream(t) : NULL;
}

typedef void route_check(struct test *t, const struct form *form, struct route route,
			 hipStream_t stream);

static void check_routes(struct test *t, const struct form *form, bool with_arrays,
			 route_check *check)
{
	static const enum place places[] = { NOWHERE, PAGEABLE,	     PINNED,	     DEVICE,
					     ARRAY,   GLOBAL_SYMBOL, CONSTANT_SYMBOL };
	hipStream_t stream = stream_for(t, form);

	FOR_EACH (from, places) {
		FOR_EACH (to, places) {
			const struct route route = { *from, *to };

			if ((form->from & *from || form->from == *from) && form->to & *to &&
			    touches(route, ARRAY) == with_arrays)
				check(t, form, route, stream);
		}
	}
}

static bool needs_arrays(const struct form *form)
{
	return IMAGES_IF_NEEDED(form->from, form->to);
}

static bool can_take(const struct form *form, struct route route, const struct shape *shape)
{
	/* Neither vendor says what an empty copy along an array does, and HIP refuses it. */
	if (shape == &empty && form->dimensions == 1 && touches(route, ARRAY))
		return false;
	return !touches(route, SYMBOL) ||
	       shape->before.x + shape->extent.width + shape->after.x <= SYMBOL_BYTES;
}

static void check_shapes(struct test *t, const struct form *form, struct route route,
			 hipStream_t stream)
{
	FOR_EACH (shape, shapes) {
		if (can_take(form, route, *shape)) {
			const struct transfer op = new_transfer(t, form, route, *shape, stream);

			check_transfer(t, form, &op);
		}
	}
}

void check_transfers(struct test *t, const struct form *form)
{
	check_routes(t, form, needs_arrays(form), check_shapes);
}

void check_array_transfers(struct test *t, const struct form *form)
{
	check_routes(t, form, true, check_shapes);
}

/* Queues new contents for the block, which come from the device so that the host need not wait. */
static void queue_new_contents(struct test *t, struct box *box, const struct box *spare,
			       hipStream_t stream)
{
	if (box->place) {
		queue_overwrite(t, box, spare->memory, stream);
		box->model = spare->model;
	}
}

static struct box spare_for(struct test *t, const struct box *box)
{
	return box->place ? new_box(t, DEVICE, box->block, 3) : *box;
}

/*
 * Behind a gate, both ends are overwritten before the transfer and the source again after it. One
 * that runs at any other time leaves the wrong data.
 */
static void check_order_on(struct test *t, const struct form *form, struct route route,
			   hipStream_t stream)
{
	/* Runtimes may copy these on the calling thread. */
	if (touches(route, PAGEABLE) || kind_of(route) == hipMemcpyHostToHost)
		return;

	struct transfer op = new_transfer(t, form, route, &few_rows, stream);
	const struct box next_target = spare_for(t, &op.to);
	const struct box next_source = spare_for(t, &op.from);
	const struct box last_source = spare_for(t, &op.from);

	/* A first use may load a kernel, which waits for the device. */
	form->issue(t, &op);
	queue_new_contents(t, &op.to, &next_target, stream);
	queue_new_contents(t, &op.from, &last_source, stream);
	CALL(t, hipStreamSynchronize(stream));

	struct gate *gate = close_gate(t, stream);

	queue_new_contents(t, &op.to, &next_target, stream);
	queue_new_contents(t, &op.from, &next_source, stream);
	update_model(form, &op);
	if (!(form->traits & RETURNS_EARLY))
		open_gate_soon(t, gate);
	form->issue(t, &op);
	if (form->traits & RETURNS_EARLY) {
		pause_briefly();
		CHECK_STATUS(t, hipStreamQuery(stream), hipErrorNotReady);
	} else if (touches(route, PINNED)) {
		CHECK(t, gate_is_open(gate));
	}
	queue_new_contents(t, &op.from, &last_source, stream);
	open_gate(gate);
	check_both_ends(t, &op);
}

void check_transfer_order(struct test *t, const struct form *form)
{
	check_routes(t, form, needs_arrays(form), check_order_on);
}

static void check_refusal(struct test *t, const struct form *form, struct transfer *op,
			  hipError_t expected, const char *fault, const char *end)
{
	test_context(t, "%s %s", fault, end);
	op->expected = expected;
	form->issue(t, op);
}

/* Moves the box until it ends one element, row or slice past its block. */
static void push_out(struct box *box, const struct form *form, const struct transfer *op)
{
	const struct route route = { op->from.place, op->to.place };

	if (form->dimensions == 1)
		box->corner.x = box->block.width - op->extent.width + element_bytes(form, route);
	else if (form->dimensions == 2)
		box->corner.y++;
	else
		box->corner.z++;
}

/* It overlooks a pointer's offset beside an array, and HIP 7 does so in hipMemcpy2D too. */
static bool hip_sees_overrun(const struct form *form, const struct box *end)
{
	const bool is_plain_2d = form->dimensions == 2 && form->traits & TAKES_KIND;

	return end->place != DEVICE || (!needs_arrays(form) && !is_plain_2d);
}

static void check_faults_at_end(struct test *t, const struct form *form,
				const struct transfer *sound, bool at_source)
{
	const char *name = at_source ? "at the source" : "at the target";
	struct transfer op = *sound;
	struct box *end = at_source ? &op.from : &op.to;

	if (!end->place || end->place & HOST)
		return;
	if (!IS_AMD || hip_sees_overrun(form, end)) {
		push_out(end, form, &op);
		check_refusal(t, form, &op, hipErrorInvalidValue, "an overrun", name);
	}
	if (end->place == DEVICE) {
		op = *sound;
		end->memory = NULL;
		check_refusal(t, form, &op, hipErrorInvalidValue, "a null pointer", name);
	}
	if (end->place == DEVICE && form->dimensions > 1) {
		op = *sound;
		end->block.width = op.extent.width - 1;
		check_refusal(t, form, &op,
			      form->traits & TAKES_KIND ? hipErrorInvalidPitchValue
							: hipErrorInvalidValue,
			      "a pitch below the width", name);
	}
	if (end->place & SYMBOL) {
		op = *sound;
		end->symbol = sound->to.model;
		check_refusal(t, form, &op, hipErrorInvalidSymbol, "an unknown symbol", name);
		op = *sound;
		op.kind = at_source ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost;
		check_refusal(t, form, &op, hipErrorInvalidMemcpyDirection, "the host", name);
	}
}

/* Of these places, one whose bounds the runtime knows, if there is any. */
static enum place strictest(unsigned places)
{
	static const enum place order[] = { DEVICE, ARRAY, GLOBAL_SYMBOL, PINNED };

	FOR_EACH (place, order) {
		if (places & *place)
			return *place;
	}
	return NOWHERE;
}

void check_transfer_refusals(struct test *t, const struct form *form)
{
	const struct route route = { strictest(form->from), strictest(form->to) };
	const struct transfer sound = new_transfer(t, form, route, &whole, stream_for(t, form));

	check_faults_at_end(t, form, &sound, true);
	check_faults_at_end(t, form, &sound, false);
	if (form->traits & TAKES_KIND) {
		struct transfer op = sound;

		op.kind = (hipMemcpyKind)7;
		check_refusal(t, form, &op, hipErrorInvalidMemcpyDirection, "an unknown",
			      "direction");
	}
	test_context(t, "after the refusals");
	check_both_ends(t, &sound);
	check_transfer(t, form, &sound);
}
