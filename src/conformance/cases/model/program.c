#include "conformance/cases/model/program.h"

#include "kernels/random.h"

#include <glib.h>
#include <string.h>

_Static_assert(PROGRAM_OPERATIONS < 64, "a mask has a bit for each operation");

struct dice {
	uint64_t seed, throws;
};

static unsigned throw_below(struct dice *dice, unsigned limit)
{
	return random_below(random_bits(dice->seed, dice->throws++), limit);
}

/* Mostly additions and downloads: they keep a trace of an earlier fault, where the rest erase it.
 */
static struct operation draw_operation(struct dice *dice, bool may_renew)
{
	const unsigned pinned_row = DEVICE_ROWS + throw_below(dice, PROGRAM_ROWS - DEVICE_ROWS);
	const unsigned choice = throw_below(dice, may_renew ? 16 : 13);
	struct operation operation = { .kind = OPERATION_COPY };

	operation.target = throw_below(dice, DEVICE_ROWS);
	operation.source =
		(operation.target + 1 + throw_below(dice, DEVICE_ROWS - 1)) % DEVICE_ROWS;
	operation.fill = (uint8_t)throw_below(dice, 256);
	operation.stream = throw_below(dice, PROGRAM_STREAMS);
	operation.is_late = throw_below(dice, 3) == 0;
	if (choice < 6)
		operation.kind = OPERATION_ADD;
	else if (choice < 10)
		operation.target = pinned_row;
	else if (choice == 10)
		operation.source = pinned_row;
	else if (choice == 11)
		operation.kind = OPERATION_FILL;
	else if (choice > 12)
		operation.kind = OPERATION_RENEW;
	return operation;
}

struct program program_draw(uint64_t seed, unsigned features)
{
	struct program program = { .count = PROGRAM_OPERATIONS };
	struct dice dice = { .seed = seed };

	for (unsigned i = 0, first = 0, length = 0; i < PROGRAM_OPERATIONS; i++) {
		if (i == first + length) {
			const bool is_graph = features & WITH_GRAPHS && throw_below(&dice, 5) == 0;

			first = i;
			length = is_graph ? 2 + throw_below(&dice, MOST_IN_GRAPH - 1) : 1;
		}
		program.operations[i] = draw_operation(&dice, features & WITH_POOL && length == 1);
		program.operations[i].stream = program.operations[first].stream;
		program.operations[i].graph = length > 1 ? first + 1 : 0;
	}
	return program;
}

void operation_model(const struct operation *operation, struct program_memory *memory)
{
	uint32_t *target = memory->rows[operation->target];
	const uint32_t *source = memory->rows[operation->source];

	if (operation->kind == OPERATION_FILL) {
		memset(target, operation->fill, ROW_BYTES);
		return;
	}
	for (size_t i = 0; i < ROW_WORDS; i++)
		target[i] = source[i] + (operation->kind == OPERATION_ADD ? target[i] : 0);
}

void program_model(const struct program *program, struct program_memory *memory)
{
	for (size_t i = 0; i < program->count; i++)
		operation_model(&program->operations[i], memory);
}

size_t program_unit_last(const struct program *program, size_t first)
{
	const unsigned graph = program->operations[first].graph;
	size_t last = first;

	while (graph && last + 1 < program->count && program->operations[last + 1].graph == graph)
		last++;
	return last;
}

static uint64_t bit(size_t index)
{
	return UINT64_C(1) << index;
}

static bool touches(const struct operation *operation, unsigned row)
{
	return operation->target == row ||
	       (operation->kind != OPERATION_FILL && operation->source == row);
}

/* The earlier operations that write what this one touches, or touch what it writes. */
static uint64_t hazards(const struct program *program, size_t index)
{
	const struct operation *own = &program->operations[index];
	uint64_t mask = 0;

	for (size_t i = 0; i < index; i++) {
		const struct operation *earlier = &program->operations[i];

		if (touches(own, earlier->target) || touches(earlier, own->target))
			mask |= bit(i);
	}
	return mask;
}

/* Latest first, since waiting for one covers all that `done_by` says is done by then. */
static uint64_t fewest_waits(uint64_t needed, const uint64_t *done_by, uint64_t *done)
{
	uint64_t waits = 0;

	for (size_t i = PROGRAM_OPERATIONS; i-- > 0;) {
		if (needed & ~*done & bit(i)) {
			*done |= done_by[i];
			waits |= bit((size_t)g_bit_nth_msf(done_by[i], -1));
		}
	}
	return waits;
}

struct ordering program_order(const struct program *program)
{
	struct ordering ordering = { 0 };
	uint64_t done_in_stream[PROGRAM_STREAMS] = { 0 };
	uint64_t done_by_event[PROGRAM_OPERATIONS] = { 0 };
	uint64_t done_by_node[PROGRAM_OPERATIONS] = { 0 };

	for (size_t first = 0, last = 0; first < program->count; first = last + 1) {
		last = program_unit_last(program, first);

		const uint64_t members = bit(last + 1) - bit(first);
		uint64_t *done = &done_in_stream[program->operations[first].stream];
		uint64_t needed = 0;

		for (size_t i = first; i <= last; i++) {
			const uint64_t earlier = hazards(program, i);

			ordering.edges[i] =
				fewest_waits(earlier & members, done_by_node, &done_by_node[i]);
			done_by_node[i] |= bit(i);
			needed |= earlier & ~members;
		}
		ordering.waits[first] = fewest_waits(needed, done_by_event, done);
		ordering.recorded |= ordering.waits[first];
		*done |= members;
		for (size_t i = first; i <= last; i++)
			done_by_event[i] = *done;
	}
	return ordering;
}

struct shrinker {
	struct program *program;
	bool (*fails)(const struct program *program, void *context);
	void *context;
	bool has_progressed;
};

static bool adopt_if_failing(struct shrinker *shrinker, const struct program *candidate)
{
	if (!shrinker->fails(candidate, shrinker->context))
		return false;
	*shrinker->program = *candidate;
	shrinker->has_progressed = true;
	return true;
}

static void remove_runs(struct shrinker *shrinker, size_t length)
{
	for (size_t at = 0; at + length <= shrinker->program->count;) {
		struct program candidate = *shrinker->program;

		candidate.count -= length;
		memmove(&candidate.operations[at], &candidate.operations[at + length],
			(candidate.count - at) * sizeof(struct operation));
		if (!adopt_if_failing(shrinker, &candidate))
			at += length;
	}
}

static void simplify(struct shrinker *shrinker, size_t index)
{
	struct program candidate = *shrinker->program;
	struct operation *operation = &candidate.operations[index];

	if (operation->graph) {
		operation->graph = 0;
		adopt_if_failing(shrinker, &candidate);
	} else if (operation->kind == OPERATION_RENEW) {
		operation->kind = OPERATION_COPY;
		adopt_if_failing(shrinker, &candidate);
	}
}

void program_shrink(struct program *program,
		    bool (*fails)(const struct program *program, void *context), void *context)
{
	struct shrinker shrinker = { program, fails, context, .has_progressed = true };

	while (shrinker.has_progressed) {
		shrinker.has_progressed = false;
		for (size_t length = program->count; length > 0; length /= 2)
			remove_runs(&shrinker, length);
		for (size_t i = 0; i < program->count; i++)
			simplify(&shrinker, i);
	}
}

static void append_row(GString *text, unsigned row)
{
	g_string_append_printf(text, " %c%u", row < DEVICE_ROWS ? 'd' : 'h', row);
}

static void append_operation(GString *text, const struct operation *operation, uint64_t awaited)
{
	static const char *const signs[] = { [OPERATION_ADD] = " +=",
					     [OPERATION_COPY] = " =",
					     [OPERATION_FILL] = " =",
					     [OPERATION_RENEW] = " = new" };

	g_string_append_printf(text, "s%u", operation->stream);
	if (operation->graph)
		g_string_append_printf(text, " graph%u", operation->graph);
	for (size_t i = 0; i < PROGRAM_OPERATIONS; i++) {
		if (awaited & bit(i))
			g_string_append_printf(text, " after %zu", i + 1);
	}
	if (operation->is_late)
		g_string_append(text, " late");
	append_row(text, operation->target);
	g_string_append(text, signs[operation->kind]);
	if (operation->kind == OPERATION_FILL)
		g_string_append_printf(text, " 0x%02x", operation->fill);
	else
		append_row(text, operation->source);
}

char *program_text(const struct program *program)
{
	const struct ordering ordering = program_order(program);
	GString *text = g_string_new(program->count ? "" : "no operation at all");

	for (size_t i = 0; i < program->count; i++) {
		g_string_append_printf(text, "%s%zu: ", i ? "; " : "", i + 1);
		append_operation(text, &program->operations[i],
				 ordering.waits[i] | ordering.edges[i]);
	}
	return g_string_free(text, FALSE);
}
