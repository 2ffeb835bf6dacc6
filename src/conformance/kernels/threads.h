/* The arguments of the kernels whose threads work on or with each other. */
#ifndef GPUVET_CONFORMANCE_KERNELS_THREADS_H
#define GPUVET_CONFORMANCE_KERNELS_THREADS_H

#include "kernels/portable.h"

struct thread_record {
	uint32_t runs;
	uint16_t thread[3], block[3];
};

/* Records go block by block, and x varies fastest. Threads past the capacity do nothing. */
struct record_threads {
	GLOBAL struct thread_record *records;
	uint64_t capacity;
};

enum atomic_operation {
	ATOMIC_ADD,
	ATOMIC_SUBTRACT,
	ATOMIC_AND,
	ATOMIC_OR,
	ATOMIC_XOR,
	ATOMIC_MIN, /* Signed. */
	ATOMIC_MAX, /* Unsigned. */
	ATOMIC_EXCHANGE,
	ATOMIC_COMPARE_EXCHANGE, /* One attempt, which expects what the thread has just read. */
	ATOMIC_INCREMENT,	 /* This and the next wrap at the operand, and have only 32 bits. */
	ATOMIC_DECREMENT,
	ATOMIC_ADD_REAL,	      /* By the fastest means, which needs coarse-grained memory. */
	ATOMIC_ADD_REAL_FINE_GRAINED, /* Not in shared memory. */
};

enum {
	MOST_CELLS = 128
};

/* A cell has 64 bits. Narrow operations use its low half, and that of an operand. */
struct atomic_step {
	uint64_t operand;
	uint64_t expected; /* Written by ATOMIC_COMPARE_EXCHANGE. */
	uint64_t found;
};

/*
 * Thread i takes step i, on the cell whose index is its own in the block modulo cell_count. In
 * shared memory, each block works on a copy of the next cell_count cells, and writes it back.
 */
struct apply_atomics {
	GLOBAL uint64_t *cells;
	GLOBAL struct atomic_step *steps;
	uint32_t cell_count;
	enum atomic_operation operation;
	bool is_wide, is_shared;
};

/* In each round of a relay, every thread makes its next word from its own and another's. */
INLINE uint32_t relay_source(uint32_t thread, uint32_t threads, uint32_t round)
{
	return (threads - 1 - thread + round * 97) % threads;
}

INLINE uint32_t relay_word(uint32_t own, uint32_t other)
{
	return own * 2 + other * 0x9e3779b1U + 1;
}

/* Each block has a relay of its own, in place or in shared memory. */
struct relay_in_block {
	GLOBAL uint32_t *words;
	uint32_t rounds;
	bool is_shared;
};

struct grid_barrier {
	uint32_t arrivals;
	uint32_t has_expired;
};

/* One relay for the whole grid, whose blocks must all be resident. */
struct relay_in_grid {
	GLOBAL uint32_t *words;
	GLOBAL struct grid_barrier *barrier;
	uint64_t limit_ticks;
	uint32_t rounds;
};

enum wave_operation {
	SHUFFLE_INDEX,
	SHUFFLE_UP,
	SHUFFLE_DOWN,
	SHUFFLE_XOR,
	VOTE_BALLOT,
	VOTE_ANY,
	VOTE_ALL,
};

struct lane {
	uint32_t value;
	uint32_t operand; /* Of a shuffle, below its width. In a vote, 0 keeps the lane out. */
	uint64_t result;
};

/* For whole waves. Shuffles stay within groups of `width` lanes, a power of two. */
struct exchange_in_wave {
	GLOBAL struct lane *lanes;
	enum wave_operation operation;
	uint32_t width;
};

enum ordering {
	ORDERING_NONE,
	ORDERING_BLOCK_FENCE,
	ORDERING_DEVICE_FENCE,
	ORDERING_SYSTEM_FENCE,
	ORDERING_ACQUIRE_RELEASE,
};

enum {
	MESSAGES = 64
};

/* The count has a cache line to itself, so that it can travel apart from the messages. */
struct party {
	uint32_t sent_count, padding[31];
	uint32_t sent[MESSAGES];
	/* After each message of its own: the partner's count, and the last that it covers. */
	uint32_t seen_count[MESSAGES], seen[MESSAGES];
};

INLINE uint32_t message_of(uint32_t party, uint32_t index)
{
	return party * MESSAGES + index + 1;
}

/* Thread i is party i, and its partner is i ^ distance. Neither ever waits for the other. */
struct exchange_messages {
	GLOBAL struct party *parties;
	uint32_t distance;
	enum ordering ordering;
};

#endif
