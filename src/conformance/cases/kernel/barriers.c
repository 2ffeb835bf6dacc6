#include "conformance/cases/kernel/relay.h"

void relay_on_host(struct test *t, uint32_t *words, uint32_t threads, uint32_t rounds)
{
	uint32_t *before = host_bytes(t, threads * sizeof(*before));

	for (uint32_t round = 0; round < rounds; round++) {
		memcpy(before, words, threads * sizeof(*before));
		for (uint32_t i = 0; i < threads; i++)
			words[i] = relay_word(before[i], before[relay_source(i, threads, round)]);
	}
}

static void check_block_barriers(struct test *t, bool is_shared)
{
	enum {
		BLOCKS = 4,
		ROUNDS = 16,
	};
	static const uint32_t block_sizes[] = { 1, 33, 64, 65, 250, MAX_BLOCK_THREADS };

	FOR_EACH (threads, block_sizes) {
		const size_t bytes = sizeof(uint32_t) * BLOCKS * *threads;
		uint32_t *expected = random_bytes(t, bytes);
		uint32_t *words = device_copy(t, expected, bytes);

		test_context(t, "blocks of %u", *threads);
		CALL(t,
		     hipLaunchKernel(HANDLE(relay_in_block), DIM(BLOCKS), DIM(*threads),
				     ARGUMENTS(relay_in_block, words, ROUNDS, is_shared), 0, NULL));
		for (size_t block = 0; block < BLOCKS; block++)
			relay_on_host(t, &expected[block * *threads], *threads, ROUNDS);
		CHECK_DEVICE_DATA(t, words, expected, bytes);
	}
}

CASE(Unit___syncthreads_Positive_Basic,
     .summary = "A block's barrier waits for a late wave, and for its writes to shared memory.",
     .calls = "hipLaunchKernel")
{
	check_block_barriers(t, true);
}

CASE(Unit___syncthreads_Positive_Global,
     .summary = "A block's barrier waits for a late wave, and for its writes to global memory.",
     .calls = "hipLaunchKernel")
{
	check_block_barriers(t, false);
}
