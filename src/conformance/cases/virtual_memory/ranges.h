/* Reserved addresses, physical memory and the mappings between them, each undone after the case. */
#ifndef GPUVET_CONFORMANCE_CASES_VIRTUAL_MEMORY_RANGES_H
#define GPUVET_CONFORMANCE_CASES_VIRTUAL_MEMORY_RANGES_H

#include "conformance/gpu/hip_test.h"

struct range {
	void *start;
	size_t bytes;
};

struct chunk {
	hipMemGenericAllocationHandle_t handle;
	size_t bytes;
};

/* Of the GPU under test. */
hipMemAllocationProp chunk_properties(const struct test *t);

/* The least that can be mapped. */
size_t granule_bytes(struct test *t);

struct range *reserve_range(struct test *t, size_t bytes, size_t alignment);
struct chunk *new_chunk(struct test *t, size_t bytes, hipMemAllocationProp properties);
void release_chunk(struct test *t, void *chunk);

/* Nothing may reach a new mapping until its access is set. */
struct range *map_chunk(struct test *t, const struct chunk *chunk, void *start);
void release_mapping(struct test *t, void *mapping);
void set_access(struct test *t, const struct range *mapping, hipMemAccessFlags flags);

/* At addresses of its own, for reading and writing. */
struct range *map_for_use(struct test *t, const struct chunk *chunk);

#endif
