/*
 * The conformance kernels. Each takes one structure by value: that of its own name, except where
 * one is said to serve several.
 */
#ifndef GPUVET_CONFORMANCE_KERNELS_KERNELS_H
#define GPUVET_CONFORMANCE_KERNELS_KERNELS_H

#include "kernels/portable.h"

/* Name, values kept in registers, and words of static shared memory. */
#define RESIDENT_KERNELS(X)               \
	X(resident_plain, 0, 0)           \
	X(resident_24_values, 24, 0)      \
	X(resident_40_values, 40, 0)      \
	X(resident_60_values, 60, 0)      \
	X(resident_100_values, 100, 0)    \
	X(resident_170_values, 170, 0)    \
	X(resident_little_shared, 8, 251) \
	X(resident_much_shared, 32, 3072)

/* Their arguments are in threads.h. */
#define THREAD_KERNELS(X)     \
	X(record_threads, )   \
	X(apply_atomics, )    \
	X(relay_in_block, )   \
	X(relay_in_grid, )    \
	X(exchange_in_wave, ) \
	X(exchange_messages, )

#define CASE_KERNELS(X)        \
	X(add_words, )         \
	X(square_words, )      \
	X(double_numbers, )    \
	X(count_atomically, )  \
	X(read_variables, )    \
	X(reverse_in_shared, ) \
	X(wait_at_gate, )      \
	THREAD_KERNELS(X)      \
	RESIDENT_KERNELS(X)

struct add_words {
	const GLOBAL uint32_t *a, *b;
	GLOBAL uint32_t *sum;
	uint64_t count;
};

struct square_words {
	GLOBAL uint32_t *words;
	uint64_t count;
};

/* Bytes, 32-bit integers, floats or doubles. */
struct double_numbers {
	GLOBAL void *numbers;
	uint64_t count;
	uint32_t number_bytes;
	bool is_real;
};

/* Adds 1 to bin i % bin_count for each i below count. */
struct count_atomically {
	GLOBAL float *bins;
	uint64_t bin_count, count;
};

enum {
	VARIABLE_WORDS = 256
};

/* Copies the variable global_words, and after it constant_words. */
struct read_variables {
	GLOBAL uint32_t *words;
};

enum {
	REVERSE_STATIC_WORDS = 1024
};

/* For one block. The words pass through its static shared memory, and the rest through dynamic. */
struct reverse_in_shared {
	GLOBAL uint32_t *words;
	uint32_t count;
};

struct gate_signal {
	uint32_t is_open;
	uint32_t has_expired;
};

struct wait_at_gate {
	volatile GLOBAL struct gate_signal *signal;
	uint64_t limit_ticks;
};

struct census {
	uint64_t arrived;
	uint64_t resident; /* Not 0 once counted, and then the blocks leave. */
	uint32_t values[256];
};

/*
 * For the resident_ kernels. No block leaves until the first has counted them, which it does
 * `settle_ticks` after the expected number has arrived, or `patience_ticks` have passed.
 */
struct take_census {
	volatile GLOBAL struct census *census;
	uint64_t expected;
	uint64_t patience_ticks, settle_ticks, limit_ticks;
};

/* The one kernel of the code objects that the generic-target cases load. */
struct probe_target {
	GLOBAL float *numbers; /* Squared in place. */
	GLOBAL uint32_t *ran_generic_code;
	uint64_t count;
};

#endif
