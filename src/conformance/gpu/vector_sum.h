/* A small job in three stages, whose result is wrong if they are dropped or run out of order. */
#ifndef GPUVET_CONFORMANCE_GPU_VECTOR_SUM_H
#define GPUVET_CONFORMANCE_GPU_VECTOR_SUM_H

#include "conformance/gpu/hip_test.h"

#define SUM_WORDS 20011
#define SUM_BYTES (SUM_WORDS * sizeof(uint32_t))

struct vector_sum {
	uint32_t *terms; /* Pinned: two vectors, one after the other. */
	uint32_t *device_terms;
	uint32_t *device_result;
	uint32_t *result; /* Pinned, and zero until the last stage. */
	uint32_t *expected;
	struct add_words addition; /* The arguments of the second stage. */
};

struct vector_sum *new_sum(struct test *t);

/* The first stage, the other two, and all three. */
void queue_upload(struct test *t, const struct vector_sum *sum, hipStream_t stream);
void queue_result(struct test *t, const struct vector_sum *sum, hipStream_t stream);
void queue_sum(struct test *t, const struct vector_sum *sum, hipStream_t stream);

/* These call no runtime, and so wait for nothing. */
#define CHECK_SUM(t, sum) CHECK_DATA(t, (sum)->result, (sum)->expected, SUM_BYTES)
#define CHECK_NO_SUM(t, sum) CHECK_DATA(t, (sum)->result, host_bytes(t, SUM_BYTES), SUM_BYTES)

/* What add_words must give. */
uint32_t *host_sum(struct test *t, const uint32_t *a, const uint32_t *b, size_t count);
/* What reverse_in_shared must give. */
uint32_t *host_reversal(struct test *t, const uint32_t *words, size_t count);

#endif
