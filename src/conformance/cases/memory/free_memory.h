/* For objects whose end shows only in how much memory is free. */
#ifndef GPUVET_CONFORMANCE_CASES_MEMORY_FREE_MEMORY_H
#define GPUVET_CONFORMANCE_CASES_MEMORY_FREE_MEMORY_H

#include "conformance/gpu/hip_test.h"

#define LARGE_BYTES (32 * MIB)

/* `make` returns an object of at least LARGE_BYTES. Skips if others keep changing what is free. */
void check_free_memory_returns(struct test *t, void *(*make)(struct test *t),
			       void (*release)(struct test *t, void *object));

#endif
