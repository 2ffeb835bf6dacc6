/* The checks that every call which launches a kernel must pass. */
#ifndef GPUVET_CONFORMANCE_CASES_LAUNCH_LAUNCH_H
#define GPUVET_CONFORMANCE_CASES_LAUNCH_LAUNCH_H

#include "conformance/gpu/hip_test.h"

struct launch {
	const void *handle;
	hipFunction_t function;
	dim3 grid, block;
	void **arguments;
	size_t argument_bytes;
	unsigned shared_bytes;
	hipStream_t stream;
	hipEvent_t start, stop;
	bool is_wrong; /* It must be refused. */
};

struct launcher {
	void (*submit)(struct test *t, const struct launch *launch);
	bool is_cooperative;
	bool records_events;
};

void check_launch_order(struct test *t, const struct launcher *launcher);
void check_launch_shapes(struct test *t, const struct launcher *launcher);
void check_launch_refusals(struct test *t, const struct launcher *launcher);
void check_longest_grids(struct test *t, const struct launcher *launcher);

#endif
