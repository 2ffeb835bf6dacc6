/* A box within a block of memory of any kind, and the host's model of what the block holds. */
#ifndef GPUVET_CONFORMANCE_CASES_COPY_BOX_H
#define GPUVET_CONFORMANCE_CASES_COPY_BOX_H

#include "conformance/gpu/hip_test.h"

enum place {
	NOWHERE = 0, /* The source of a fill. */
	PAGEABLE = 1 << 0,
	PINNED = 1 << 1,
	DEVICE = 1 << 2,
	ARRAY = 1 << 3,
	GLOBAL_SYMBOL = 1 << 4,
	CONSTANT_SYMBOL = 1 << 5,

	HOST = PAGEABLE | PINNED,
	LINEAR = HOST | DEVICE,
	SYMBOL = GLOBAL_SYMBOL | CONSTANT_SYMBOL,
};

#define SYMBOL_BYTES sizeof(device_code.global_words)

/* Widths and x are in bytes, even in an array. */
struct box {
	enum place place;
	uint8_t *memory; /* NULL in an array. */
	hipArray_t array;
	const void *symbol;
	size_t element_bytes; /* 1 unless in an array. */
	hipExtent block;      /* Its width is the pitch, and no side is 0. */
	hipPos corner;
	uint8_t *model; /* Of the whole block. */
};

const char *place_name(enum place place);

/*
 * Each fills the block with random data, and leaves the corner at its origin. A new array holds
 * floats, and a symbol's block is the whole variable.
 */
struct box new_box(struct test *t, enum place place, hipExtent block, unsigned dimensions);
struct box box_in_array(struct test *t, hipArray_t array, hipExtent elements, size_t element_bytes);

size_t block_bytes(const struct box *box);

/* The offset within the block of a row of the box, and the address of its first. */
size_t row_offset(const struct box *box, size_t y, size_t z);
void *box_start(const struct box *box);

/* Queues a copy into the whole block, and leaves the model alone. */
void queue_overwrite(struct test *t, const struct box *box, void *data, hipStream_t stream);

/* Compares the whole block with the model. It waits for nothing if the host can read the block. */
#define CHECK_BLOCK(t, box) check_block(t, SITE("the block of " #box), box)
void check_block(struct test *t, const struct site *site, const struct box *box);

#endif
