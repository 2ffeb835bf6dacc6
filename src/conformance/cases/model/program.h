/* Random programs for several streams, and the host's model of them. It calls no runtime. */
#ifndef GPUVET_CONFORMANCE_CASES_MODEL_PROGRAM_H
#define GPUVET_CONFORMANCE_CASES_MODEL_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	PROGRAM_STREAMS = 4,
	PROGRAM_OPERATIONS = 48,
	MOST_IN_GRAPH = 6,
	/* Memory is in rows: first those on the device, and then pinned ones. */
	DEVICE_ROWS = 6,
	PROGRAM_ROWS = 32,
	ROW_WORDS = 1021,
	ROW_BYTES = ROW_WORDS * sizeof(uint32_t),
};

struct program_memory {
	uint32_t rows[PROGRAM_ROWS][ROW_WORDS];
};

enum operation_kind {
	OPERATION_ADD, /* A kernel adds the source to the target. */
	OPERATION_COPY,
	OPERATION_FILL,
	OPERATION_RENEW, /* Frees the target, allocates it again, and copies the source into it. */
};

struct operation {
	enum operation_kind kind;
	unsigned target, source; /* Rows, never the same. */
	uint8_t fill;
	unsigned stream;
	unsigned graph; /* Neighbours with the same number, unless it is 0, are launched as one. */
	bool is_late;	/* A kernel delays it, so that work that fails to wait will overtake it. */
};

/* It means what its operations do when run one after the other. Any part of it is a program too. */
struct program {
	size_t count;
	struct operation operations[PROGRAM_OPERATIONS];
};

enum program_feature {
	WITH_POOL = 1 << 0,
	WITH_GRAPHS = 1 << 1,
};

struct program program_draw(uint64_t seed, unsigned features);

void operation_model(const struct operation *operation, struct program_memory *memory);
void program_model(const struct program *program, struct program_memory *memory);

/* The last operation of the graph that starts at `first`, or `first` itself if it is in none. */
size_t program_unit_last(const struct program *program, size_t first);

/*
 * The waits that keep a program free of races, and none that others imply. Bit j of a mask stands
 * for operation j. A graph waits as its first operation, and is waited for as its last.
 */
struct ordering {
	uint64_t waits[PROGRAM_OPERATIONS]; /* For events of other streams. */
	uint64_t edges[PROGRAM_OPERATIONS]; /* Within a graph. */
	uint64_t recorded;		    /* Those that an event must follow. */
};

struct ordering program_order(const struct program *program);

/* Removes and simplifies operations for as long as the program still fails. */
void program_shrink(struct program *program,
		    bool (*fails)(const struct program *program, void *context), void *context);

/* As "1: s0 late d2 += d1; 2: s3 after 1 h9 = d2". The caller frees it. */
char *program_text(const struct program *program);

#endif
