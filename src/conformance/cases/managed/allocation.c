#include "conformance/cases/managed/range.h"
#include "conformance/cases/memory/pointers.h"
#include "conformance/gpu/vector_sum.h"

CASE(Unit_hipMallocManaged_CoherentTstWthAdvise,
     .summary = "What a kernel writes to managed memory reaches the host when it synchronises.",
     .calls = "hipMallocManaged", .needs = NEED_MANAGED_MEMORY)
{
	static const unsigned attachments[] = { hipMemAttachGlobal, hipMemAttachHost };
	/* Only a GPU that takes page faults may touch memory that is attached to the host. */
	const bool pages = device_attribute(t, hipDeviceAttributeConcurrentManagedAccess);

	for (size_t i = 0; i < (pages ? G_N_ELEMENTS(attachments) : 1); i++) {
		void *word = NULL;

		test_context(t, "flags %u", attachments[i]);
		CALL(t, hipMallocManaged(&word, sizeof(uint32_t), attachments[i]));
		test_defer(t, release_device, word);

		struct range range = unadvised_range(word, sizeof(uint32_t));

		if (IS_AMD)
			advise(t, &range, hipMemAdviseSetCoarseGrain, t->device);
		check_range_is_usable(t, &range);
	}
}

CASE(Unit_hipMallocManaged_Advanced,
     .summary = "A sum of advised and prefetched managed vectors is right, and events time it.",
     .calls = "hipMallocManaged hipMemAdvise hipMemPrefetchAsync", .needs = NEED_MANAGED_PAGING)
{
	struct range terms[] = { new_range(t, SUM_BYTES), new_range(t, SUM_BYTES) };
	struct range sum = new_range(t, SUM_BYTES);
	hipEvent_t start = new_event(t, hipEventDefault);
	hipEvent_t end = new_event(t, hipEventDefault);
	float elapsed_ms = -1;

	FOR_EACH (term, terms)
		memcpy(term->words, random_bytes(t, SUM_BYTES), SUM_BYTES);

	const uint32_t *expected = host_sum(t, terms[0].words, terms[1].words, SUM_WORDS);

	FOR_EACH (term, terms) {
		advise(t, term, hipMemAdviseSetReadMostly, t->device);
		prefetch(t, term, t->device);
		CHECK_RANGE(t, term);
	}
	CALL(t, hipEventRecord(start, NULL));
	LAUNCH(t, NULL, add_words, terms[0].words, terms[1].words, sum.words, SUM_WORDS);
	CALL(t, hipEventRecord(end, NULL));
	prefetch(t, &sum, hipCpuDeviceId);
	CHECK_DATA(t, sum.words, expected, SUM_BYTES);
	CALL(t, hipEventElapsedTime(&elapsed_ms, start, end));
	CHECK_GT(t, elapsed_ms, 0);
}

static void check_last_byte_is_managed(struct test *t, size_t bytes)
{
	const uint8_t *memory = managed_bytes(t, bytes);

	CHECK_EQ(t, memory_type(t, memory + bytes - 1), hipMemoryTypeManaged);
}

CASE(Unit_hipMallocManaged_Positive_PointerType,
     .summary = "A managed allocation is reported as managed, up to its last byte.",
     .calls = "hipMallocManaged hipPointerGetAttributes", .needs = NEED_MANAGED_MEMORY)
{
	check_last_byte_is_managed(t, RANGE_BYTES + 1);
}

CASE(Unit_hipMallocManaged_OverSubscription,
     .summary = "More managed memory can be allocated than the device has free.",
     .calls = "hipMallocManaged", .needs = NEED_MANAGED_PAGING, .is_hazardous = true)
{
	if (IS_AMD)
		test_require(t, NEED_HMM);
	check_last_byte_is_managed(t, free_device_bytes(t) + 1);
}

CASE(Unit_hipMallocManaged_Negative,
     .summary = "A null result, and flags that are not exactly one attachment, are refused.",
     .calls = "hipMallocManaged", .needs = NEED_MANAGED_MEMORY)
{
	void *memory = NULL;

	CHECK_STATUS(t, hipMallocManaged(NULL, KIB, hipMemAttachGlobal), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMallocManaged(&memory, KIB, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMallocManaged(&memory, KIB, hipMemAttachGlobal | hipMemAttachHost),
		     hipErrorInvalidValue);
}
