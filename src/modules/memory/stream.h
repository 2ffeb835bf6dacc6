/* Three arrays on a device, and timed, verified calls of the STREAM kernels on them. */
#ifndef GPUVET_MODULES_MEMORY_STREAM_H
#define GPUVET_MODULES_MEMORY_STREAM_H

#include "modules/memory/checker.h"

enum {
	STREAM_BATCH = 64
};

struct stream_request {
	struct device *device;
	struct stream_inputs inputs;
	uint64_t words; /* In each array. */
	bool loads_once, stores_once;
	uint32_t block_threads; /* Until stream_tune() finds better. */
	uint32_t words_per_thread;
	uint64_t sum_blocks; /* 0 fills the device. */
};

struct stream_times {
	uint64_t calls;
	double total_s, shortest_s, longest_s;
};

/* One timed stretch of the queue. */
struct stream_call {
	enum stream_op op;
	uint64_t repeats;
	bool is_warm_up;
	struct marker *start, *end;
};

struct stream {
	struct step *step;
	struct stream_request request;
	void *arrays[3];
	struct stream_totals *totals; /* On the device. */
	struct checker checker;
	/* What one read and one dot add to the totals, and what the queued ones should have. */
	struct stream_sums {
		uint64_t checksum;
		double dot;
	} sums[STREAM_OPS], expected;
	uint64_t queued_dots;
	struct stream_call calls[STREAM_BATCH];
	size_t call_count;
	bool has_injected;
	uint32_t block_threads[STREAM_OPS];
	struct stream_times times[STREAM_OPS];
};

const char *stream_op_name(enum stream_op op);
double stream_bytes_moved(const struct stream *stream, enum stream_op op);

bool stream_open(struct stream *stream, struct step *step, const struct stream_request *request,
		 GError **error);
void stream_close(struct stream *stream);

/*
 * Queues `repeats` calls back to back, timed as one, and then the check of what the last wrote.
 * At most STREAM_BATCH may be queued between collections.
 */
bool stream_queue(struct stream *stream, enum stream_op op, uint64_t repeats, bool is_warm_up,
		  GError **error);

/* Waits, judges the results, and adds up the times. */
bool stream_collect(struct stream *stream, GError **error);

/* Tries a kernel in blocks of several sizes, and keeps the fastest. Nothing may be queued. */
bool stream_tune(struct stream *stream, enum stream_op op, GError **error);

#endif
