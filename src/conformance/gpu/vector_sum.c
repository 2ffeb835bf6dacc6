#include "conformance/gpu/vector_sum.h"

uint32_t *host_sum(struct test *t, const uint32_t *a, const uint32_t *b, size_t count)
{
	uint32_t *sum = host_bytes(t, count * sizeof(*sum));

	for (size_t i = 0; i < count; i++)
		sum[i] = a[i] + b[i];
	return sum;
}

uint32_t *host_reversal(struct test *t, const uint32_t *words, size_t count)
{
	uint32_t *reversed = host_bytes(t, count * sizeof(*reversed));

	for (size_t i = 0; i < count; i++)
		reversed[i] = words[count - 1 - i];
	return reversed;
}

struct vector_sum *new_sum(struct test *t)
{
	struct vector_sum *sum = host_bytes(t, sizeof(*sum));

	sum->terms = pinned_copy(t, random_bytes(t, 2 * SUM_BYTES), 2 * SUM_BYTES);
	sum->device_terms = device_bytes(t, 2 * SUM_BYTES);
	sum->device_result = device_bytes(t, SUM_BYTES);
	sum->result = pinned_bytes(t, SUM_BYTES);
	sum->expected = host_sum(t, sum->terms, sum->terms + SUM_WORDS, SUM_WORDS);
	sum->addition = (struct add_words){ sum->device_terms, sum->device_terms + SUM_WORDS,
					    sum->device_result, SUM_WORDS };
	return sum;
}

void queue_upload(struct test *t, const struct vector_sum *sum, hipStream_t stream)
{
	CALL(t, hipMemcpyAsync(sum->device_terms, sum->terms, 2 * SUM_BYTES, hipMemcpyHostToDevice,
			       stream));
}

void queue_result(struct test *t, const struct vector_sum *sum, hipStream_t stream)
{
	LAUNCH(t, stream, add_words, sum->addition.a, sum->addition.b, sum->device_result,
	       SUM_WORDS);
	CALL(t, hipMemcpyAsync(sum->result, sum->device_result, SUM_BYTES, hipMemcpyDeviceToHost,
			       stream));
}

void queue_sum(struct test *t, const struct vector_sum *sum, hipStream_t stream)
{
	queue_upload(t, sum, stream);
	queue_result(t, sum, stream);
}
