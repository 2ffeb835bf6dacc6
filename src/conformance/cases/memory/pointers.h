/* What the runtime knows of a pointer, and whether kernels can use it. */
#ifndef GPUVET_CONFORMANCE_CASES_MEMORY_POINTERS_H
#define GPUVET_CONFORMANCE_CASES_MEMORY_POINTERS_H

#include "conformance/gpu/hip_test.h"

hipMemoryType memory_type(struct test *t, const void *memory);

/* Random words go in through `memory`, a kernel squares them through `alias`, and they come back.
 */
void check_kernel_reaches(struct test *t, void *memory, void *alias, size_t bytes);

/* Where kernels find this pinned or registered memory. */
void *device_alias(struct test *t, void *memory);

#endif
