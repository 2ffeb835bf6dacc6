/* For any case that makes a mipmapped array. */
#ifndef GPUVET_CONFORMANCE_CASES_ARRAY_MIPMAPPED_H
#define GPUVET_CONFORMANCE_CASES_ARRAY_MIPMAPPED_H

#include "conformance/gpu/hip_test.h"

/* Skips if the runtime has none. */
void require_mipmaps(struct test *t);

void release_mipmap(struct test *t, void *mipmap);

#endif
