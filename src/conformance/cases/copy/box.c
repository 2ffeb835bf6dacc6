#include "conformance/cases/copy/box.h"

const char *place_name(enum place place)
{
	static const char *const names[] = {
		"pageable memory", "pinned memory",	"device memory",
		"an array",	   "a global variable", "a constant variable",
	};

	return place ? names[g_bit_nth_lsf(place, -1)] : "a value";
}

size_t block_bytes(const struct box *box)
{
	return box->block.width * box->block.height * box->block.depth;
}

size_t row_offset(const struct box *box, size_t y, size_t z)
{
	const size_t row = (box->corner.z + z) * box->block.height + box->corner.y + y;

	return row * box->block.width + box->corner.x;
}

void *box_start(const struct box *box)
{
	return box->memory ? box->memory + row_offset(box, 0, 0) : NULL;
}

/* With the packed data at neither end yet. */
static hipMemcpy3DParms whole_array_copy(const struct box *box)
{
	return (hipMemcpy3DParms){
		.extent = { box->block.width / box->element_bytes, box->block.height,
			    box->block.depth },
		.kind = hipMemcpyDefault,
	};
}

static hipPitchedPtr packed_like(const struct box *box, void *data)
{
	return (hipPitchedPtr){ data, box->block.width, box->block.width, box->block.height };
}

void queue_overwrite(struct test *t, const struct box *box, void *data, hipStream_t stream)
{
	if (box->place == ARRAY) {
		hipMemcpy3DParms copy = whole_array_copy(box);

		copy.srcPtr = packed_like(box, data);
		copy.dstArray = box->array;
		CALL(t, hipMemcpy3DAsync(&copy, stream));
	} else {
		CALL(t,
		     hipMemcpyAsync(box->memory, data, block_bytes(box), hipMemcpyDefault, stream));
	}
}

void check_block(struct test *t, const struct site *site, const struct box *box)
{
	const size_t bytes = block_bytes(box);

	if (box->place & HOST) {
		check_data(t, site, box->memory, box->model, bytes);
	} else if (box->place == ARRAY) {
		hipMemcpy3DParms copy = whole_array_copy(box);

		copy.srcArray = box->array;
		copy.dstPtr = packed_like(box, random_bytes(t, bytes));
		CALL(t, hipMemcpy3D(&copy));
		check_data(t, site, copy.dstPtr.ptr, box->model, bytes);
	} else {
		check_device_data(t, site, box->memory, box->model, bytes);
	}
}

static struct box scrambled(struct test *t, struct box box)
{
	box.model = random_bytes(t, block_bytes(&box));
	if (box.place & HOST) {
		memcpy(box.memory, box.model, block_bytes(&box));
	} else {
		queue_overwrite(t, &box, box.model, NULL);
		CALL(t, hipStreamSynchronize(NULL));
	}
	return box;
}

struct box box_in_array(struct test *t, hipArray_t array, hipExtent elements, size_t element_bytes)
{
	const hipExtent block = { elements.width * element_bytes, MAX(elements.height, 1),
				  MAX(elements.depth, 1) };

	return scrambled(t, (struct box){ ARRAY, .array = array, .element_bytes = element_bytes,
					  .block = block });
}

struct box new_box(struct test *t, enum place place, hipExtent block, unsigned dimensions)
{
	struct box box = { place, .element_bytes = 1, .block = block };

	if (place == ARRAY) {
		const hipExtent elements = { block.width / sizeof(float),
					     dimensions > 1 ? block.height : 0,
					     dimensions > 2 ? block.depth : 0 };

		return box_in_array(t, new_array(t, elements, hipArrayDefault), elements,
				    sizeof(float));
	}
	if (place & SYMBOL) {
		void *address = NULL;

		box.symbol = place == GLOBAL_SYMBOL ? HANDLE(global_words) : HANDLE(constant_words);
		box.block.width = SYMBOL_BYTES;
		CALL(t, hipGetSymbolAddress(&address, box.symbol));
		box.memory = address;
	} else if (place == DEVICE) {
		box.memory = device_bytes(t, block_bytes(&box));
	} else {
		box.memory = (place == PINNED ? pinned_bytes : host_bytes)(t, block_bytes(&box));
	}
	return scrambled(t, box);
}
