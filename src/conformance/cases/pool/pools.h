/* What the cases of memory pools share. */
#ifndef GPUVET_CONFORMANCE_CASES_POOL_POOLS_H
#define GPUVET_CONFORMANCE_CASES_POOL_POOLS_H

#include "conformance/gpu/hip_test.h"

/* Of the GPU under test. */
hipMemPoolProps pool_properties(const struct test *t);
hipMemPool_t new_pool(struct test *t, hipMemAllocationHandleType shareable_as);
void release_pool(struct test *t, void *pool);

/* For the attributes of 64 bits. */
uint64_t pool_bytes(struct test *t, hipMemPool_t pool, hipMemPoolAttr attribute);

#endif
