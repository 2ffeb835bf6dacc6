/* The arguments of the kernels that test memory and move it. Memory is read in 16-byte words. */
#ifndef GPUVET_KERNELS_MEMORY_KERNELS_H
#define GPUVET_KERNELS_MEMORY_KERNELS_H

#include "kernels/coverage.h"
#include "kernels/random.h"

enum {
	WORD_BYTES = 16,
	WORD_BITS = 128,
	/* A pass loads this many words a lane before it uses one. */
	PASS_DEPTH = 4,
	/* Likewise: the most for a copy. */
	COPY_DEPTH = 8,
	MODULO_PERIOD = 20,
	/* Of a flood of wrong words, so many are kept, and so many have their bits counted. */
	KEPT_ERRORS = 4,
	SAMPLED_ERRORS = 4096,
	REGIONS = 64,
};

enum word_kind {
	WORDS_SOLID,   /* `value`, twice over. */
	WORDS_WALKING, /* One bit, whose place changes with any one bit of the address. */
	WORDS_ADDRESS, /* The word's offset, and its inverse. */
	WORDS_SHIFTED, /* One bit in each 32, one place further in each. */
	WORDS_RANDOM,  /* Seeded by `value`. */
	WORDS_MODULO,  /* `value` in every 20th word, from `shift` on, and `other` in the rest. */
};

struct word_pattern {
	enum word_kind kind;
	uint32_t shift;
	uint64_t value, other;
	bool is_inverted;
};

enum stream_op {
	STREAM_READ,
	STREAM_WRITE,
	STREAM_COPY,
	STREAM_MUL,
	STREAM_ADD,
	STREAM_TRIAD,
	STREAM_DOT,
	STREAM_OPS,
};

/* The two arrays that the stream kernels read. */
struct stream_inputs {
	bool is_double;
	bool is_normal; /* Otherwise an array holds its constant, give or take some low bits. */
	uint64_t seed;
	double constants[2];
	double scalar;
};

/* The result of an operation on the inputs. Reading gives the first, and the dot the second. */
struct stream_pattern {
	struct stream_inputs inputs;
	enum stream_op op;
};

struct word_error {
	uint64_t offset; /* In bytes, within all the memory under test. */
	const void *address;
	uint64_t expected[2], actual[2]; /* Low half first. */
};

/* Lives on the device. Zeroed, it has found nothing. */
struct memory_status {
	uint64_t wrong_words;
	uint64_t wrong_lanes[2];	     /* Every bit that was ever wrong. */
	uint64_t inverse_of_lowest, highest; /* Offsets of wrong words. */
	uint64_t wrong_regions;		     /* A bit for each. */
	uint64_t sampled;
	uint64_t lane_counts[WORD_BITS];
	struct word_error errors[KEPT_ERRORS];
	struct coverage words;
};

enum pass_writes {
	WRITES_NOTHING,
	WRITES_ALL,
	WRITES_OFF_PERIOD, /* Leaves alone the words that hold a modulo pattern's `value`. */
};

/* What a pass covers. A word that reads wrong is not overwritten, so that it can be read again. */
struct pass_range {
	const void *from; /* NULL for a pass that only writes. */
	void *to;
	uint64_t words;
	uint64_t first_index;  /* Of the first word, in the patterns. */
	uint64_t first_offset; /* Of `from`, for reports. */
	uint32_t region_shift; /* From an offset to its region. */
	bool descends;
	enum pass_writes writes;
	struct memory_status *status;
};

/* Reads each word, compares it and writes the next pattern, of the same kind, in one go. */
struct memory_pass {
	struct pass_range range;
	struct word_pattern expected, next;
};

/* Writes a stream pattern; or compares it, and writes its inverse. */
struct stream_pass {
	struct pass_range range;
	struct stream_pattern pattern;
};

struct memory_copy {
	const void *from;
	void *to; /* NULL only to read, which pushes other data out of the caches. */
	uint64_t words;
	uint32_t depth; /* Words that a lane has in flight: 1 to COPY_DEPTH. */
	uint64_t *sink; /* Needed with no `to`, so that the loads cannot be left out. */
};

/* Only ever counts up. */
struct stream_totals {
	struct coverage checksum; /* Of the words read, and of their number. */
	struct coverage dot; /* In units of DOT_UNIT, so that the order of adding cannot matter. */
};

#define DOT_UNIT 0x1p-20

struct stream_run {
	struct stream_inputs inputs;
	enum stream_op op;
	const void *a, *b;
	void *c;
	uint64_t words;
	bool loads_once, stores_once;
	struct stream_totals *totals;
};

KERNEL void memory_pass(struct memory_pass job);
KERNEL void stream_pass(struct stream_pass job);
KERNEL void memory_copy(struct memory_copy job);

/* Write, copy, mul, add and triad. */
struct stream_map {
	struct stream_run run;
};

/* Read and dot. */
struct stream_sum {
	struct stream_run run;
};

/* What a read or a dot should add to the totals, from the inputs' formula. */
struct stream_reference {
	struct stream_run run;
};

KERNEL void stream_map(struct stream_map job);
KERNEL void stream_sum(struct stream_sum job);
KERNEL void stream_reference(struct stream_reference job);

#endif
