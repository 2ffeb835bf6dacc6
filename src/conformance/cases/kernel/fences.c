/*
 * Pairs of threads send each other numbered messages, and after each look at what the other has
 * sent. Neither waits, so the verdict holds however they are scheduled: the later one always sees
 * the earlier. The memory models forbid three outcomes.
 */
#include "conformance/gpu/hip_test.h"
#include "conformance/kernels/threads.h"

#include <stdatomic.h>

enum {
	THREADS = 2 * LARGEST_WAVE,
	PARTIES = 8 * THREADS,
	BYTES = PARTIES * sizeof(struct party),
	OTHER_WAVE = LARGEST_WAVE,
	OTHER_BLOCK = THREADS,
};

struct outcomes {
	uint32_t stale_messages; /* A count arrived before a message that it covers. */
	uint32_t falling_counts; /* A later look found an earlier count. */
	uint32_t missed_by_both; /* Each looked after its own write, and missed the other's. */
	uint32_t unfinished;	 /* A party did not send all. */
};

static struct outcomes count_outcomes(struct test *t, const struct party *parties, uint32_t count,
				      uint32_t distance)
{
	struct outcomes found = { 0 };
	uint32_t overlaps = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct party *own = &parties[i];
		const uint32_t partner = i ^ distance;

		found.unfinished += own->sent_count != MESSAGES;
		for (uint32_t look = 0; look < MESSAGES; look++) {
			const uint32_t seen = own->seen_count[look];

			found.stale_messages +=
				seen && own->seen[look] != message_of(partner, seen - 1);
			found.falling_counts += look > 0 && seen < own->seen_count[look - 1];
			found.missed_by_both +=
				seen <= look && parties[partner].seen_count[look] <= look;
			overlaps += seen > 0 && seen < MESSAGES;
		}
	}
	test_measure(t, "overlap", 100.0 * overlaps / (count * MESSAGES), "%");
	return found;
}

static void check_none(struct test *t, struct outcomes found)
{
	CHECK_EQ(t, found.unfinished, 0);
	CHECK_EQ(t, found.stale_messages, 0);
	CHECK_EQ(t, found.falling_counts, 0);
	CHECK_EQ(t, found.missed_by_both, 0);
}

static void start_parties(struct test *t, struct party *parties, uint32_t count, uint32_t distance,
			  enum ordering ordering)
{
	CALL(t,
	     hipLaunchKernel(HANDLE(exchange_messages), DIM(count / THREADS), DIM(THREADS),
			     ARGUMENTS(exchange_messages, parties, distance, ordering), 0, NULL));
}

static struct outcomes run_on_device(struct test *t, struct party *parties, uint32_t distance,
				     enum ordering ordering)
{
	struct party *results = host_bytes(t, BYTES);

	start_parties(t, parties, PARTIES, distance, ordering);
	CALL(t, hipStreamSynchronize(NULL));
	CALL(t, hipMemcpy(results, parties, BYTES, hipMemcpyDefault));
	return count_outcomes(t, results, PARTIES, distance);
}

CASE(Unit___threadfence_block_Positive_Basic_Global,
     .summary = "Fences for a block order the messages between two of its waves.",
     .calls = "hipLaunchKernel")
{
	check_none(t, run_on_device(t, device_bytes(t, BYTES), OTHER_WAVE, ORDERING_BLOCK_FENCE));
}

CASE(Unit___threadfence_Positive_Basic_Global,
     .summary = "Fences for the device order the messages between blocks.",
     .calls = "hipLaunchKernel")
{
	check_none(t, run_on_device(t, device_bytes(t, BYTES), OTHER_BLOCK, ORDERING_DEVICE_FENCE));
}

CASE(Unit___threadfence_Positive_Basic_Pinned,
     .summary = "Fences for the device order the messages between blocks in pinned memory.",
     .calls = "hipLaunchKernel")
{
	check_none(t, run_on_device(t, pinned_bytes(t, BYTES), OTHER_BLOCK, ORDERING_DEVICE_FENCE));
}

CASE(Unit___hip_atomic_load_store_Positive_Acquire_Release,
     .summary = "A load that acquires sees all that came before the store that released.",
     .calls = "hipLaunchKernel")
{
	check_none(t,
		   run_on_device(t, device_bytes(t, BYTES), OTHER_BLOCK, ORDERING_ACQUIRE_RELEASE));
}

/* The host is much the faster, so it lets the kernel get as far, unless that has ended. */
static void keep_pace(const struct party *partner, uint32_t count)
{
	while (__atomic_load_n(&partner->sent_count, __ATOMIC_RELAXED) < count &&
	       hipStreamQuery(NULL) == hipErrorNotReady)
		continue;
}

static void send_and_look(struct party *parties, uint32_t party, uint32_t index)
{
	struct party *own = &parties[party];
	const struct party *partner = &parties[party ^ OTHER_BLOCK];

	own->sent[index] = message_of(party, index);
	__atomic_store_n(&own->sent_count, index + 1, __ATOMIC_RELEASE);
	atomic_thread_fence(memory_order_seq_cst);

	const uint32_t count = __atomic_load_n(&partner->sent_count, __ATOMIC_ACQUIRE);

	own->seen[index] = count ? partner->sent[(count - 1) % MESSAGES] : 0;
	own->seen_count[index] = count;
}

CASE(Unit___threadfence_system_Positive_Basic_Host,
     .summary = "Fences for the system order the messages between a running kernel and the host.",
     .calls = "hipLaunchKernel")
{
	struct party *parties = pinned_bytes(t, sizeof(*parties) * 2 * THREADS);

	/* The host plays the second block. */
	start_parties(t, parties, THREADS, OTHER_BLOCK, ORDERING_SYSTEM_FENCE);
	for (uint32_t index = 0; index < MESSAGES; index++) {
		keep_pace(&parties[0], index);
		for (uint32_t party = THREADS; party < 2 * THREADS; party++)
			send_and_look(parties, party, index);
	}
	CALL(t, hipStreamSynchronize(NULL));
	check_none(t, count_outcomes(t, parties, 2 * THREADS, OTHER_BLOCK));
}

/* The control: it shows whether the cases above could notice a missing fence on this GPU. */
CASE(Unit_Ordering_Positive_WithoutFences,
     .summary = "With no fences, a count still never falls. The other outcomes are measured.",
     .calls = "hipLaunchKernel")
{
	const struct outcomes found =
		run_on_device(t, device_bytes(t, BYTES), OTHER_BLOCK, ORDERING_NONE);

	CHECK_EQ(t, found.unfinished, 0);
	CHECK_EQ(t, found.falling_counts, 0);
	test_measure(t, "stale_messages", found.stale_messages, "looks");
	test_measure(t, "missed_by_both", found.missed_by_both, "looks");
}
