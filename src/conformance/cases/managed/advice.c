#include "conformance/cases/managed/range.h"

static const struct {
	hipMemoryAdvise set, unset;
} advices[] = {
	{ hipMemAdviseSetReadMostly, hipMemAdviseUnsetReadMostly },
	{ hipMemAdviseSetPreferredLocation, hipMemAdviseUnsetPreferredLocation },
	{ hipMemAdviseSetAccessedBy, hipMemAdviseUnsetAccessedBy },
};

CASE(Unit_hipMemAdvise_TstFlags,
     .summary = "Each kind of advice shows once it is set, and is gone once it is unset.",
     .calls = "hipMemAdvise hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	FOR_EACH (advice, advices) {
		advise(t, &range, advice->set, t->device);
		CHECK_RANGE(t, &range);
		advise(t, &range, advice->unset, t->device);
		CHECK_RANGE(t, &range);
	}
}

CASE(Unit_hipMemAdvise_TstFlgOverrideEffect,
     .summary = "Setting or unsetting one kind of advice leaves the other kinds as they were.",
     .calls = "hipMemAdvise hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	FOR_EACH (advice, advices) {
		advise(t, &range, advice->set, t->device);
		CHECK_RANGE(t, &range);
	}
	FOR_EACH (advice, advices) {
		advise(t, &range, advice->unset, t->device);
		CHECK_RANGE(t, &range);
	}
}

CASE(Unit_hipMemAdvise_PrefrdLoc,
     .summary = "A preferred location outlasts a kernel, and does not stop a prefetch elsewhere.",
     .calls = "hipMemAdvise hipMemPrefetchAsync", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetPreferredLocation, hipCpuDeviceId);
	check_range_is_usable(t, &range);
	CHECK_RANGE(t, &range);
	prefetch(t, &range, t->device);
	CHECK_RANGE(t, &range);
}

CASE(Unit_hipMemAdvise_ReadMostly,
     .summary = "Read-mostly memory can be written, keeps the advice through a prefetch, and takes "
		"it whatever device is named.",
     .calls = "hipMemAdvise hipMemPrefetchAsync", .needs = NEED_MANAGED_PAGING)
{
	static const int no_devices[] = { 99, -12 };
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetReadMostly, t->device);
	check_range_is_usable(t, &range);
	prefetch(t, &range, t->device);
	CHECK_RANGE(t, &range);
	/* Both sides now hold a copy, which a write must invalidate. */
	check_range_is_usable(t, &range);
	FOR_EACH (device, no_devices) {
		test_context(t, "naming device %d", *device);
		advise(t, &range, hipMemAdviseUnsetReadMostly, *device);
		CHECK_RANGE(t, &range);
		advise(t, &range, hipMemAdviseSetReadMostly, *device);
		CHECK_RANGE(t, &range);
	}
}

CASE(Unit_hipMemAdvise_TstAccessedByFlg,
     .summary = "Accessed-by advice does not count as a prefetch.",
     .calls = "hipMemAdvise hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetAccessedBy, t->device);
	CHECK_RANGE(t, &range);
}

CASE(Unit_hipMemAdvise_TstAccessedByFlg4,
     .summary = "A kernel's results are right with accessed-by advice, and once it is unset.",
     .calls = "hipMemAdvise", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetAccessedBy, t->device);
	check_range_is_usable(t, &range);
	CHECK_RANGE(t, &range);
	advise(t, &range, hipMemAdviseUnsetAccessedBy, t->device);
	check_range_is_usable(t, &range);
	CHECK_RANGE(t, &range);
}

CASE(Unit_hipMemAdvise_TstMemAdvisePrefrdLoc,
     .summary = "A preferred location does not count as a prefetch.",
     .calls = "hipMemAdvise hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetPreferredLocation, t->device);
	CHECK_RANGE(t, &range);
}

CASE(Unit_hipMemAdvise_TstMemAdviseMultiFlag,
     .summary = "Read-mostly advice and a preferred location hold together.",
     .calls = "hipMemAdvise hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetReadMostly, t->device);
	advise(t, &range, hipMemAdviseSetPreferredLocation, t->device);
	CHECK_RANGE(t, &range);
	check_range_is_usable(t, &range);
}

CASE(Unit_hipMemAdvise_TstSetUnsetPrfrdLoc,
     .summary =
	     "The preferred location is the GPU, then the CPU, then none, as it is set and unset.",
     .calls = "hipMemAdvise hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	const int locations[] = { t->device, hipCpuDeviceId };
	struct range range = new_range(t, RANGE_BYTES);

	FOR_EACH (location, locations) {
		advise(t, &range, hipMemAdviseSetPreferredLocation, *location);
		CHECK_RANGE(t, &range);
	}
	advise(t, &range, hipMemAdviseUnsetPreferredLocation, t->device);
	CHECK_RANGE(t, &range);
}

CASE(Unit_hipMemAdvise_Negative_Parameters,
     .summary = "Advice on no bytes, or for a device that does not exist, is refused and not kept.",
     .calls = "hipMemAdvise", .needs = NEED_MANAGED_PAGING)
{
	const struct range range = new_range(t, RANGE_BYTES);

	FOR_EACH (advice, advices) {
		test_context(t, "advice %d", (int)advice->set);
		CHECK_STATUS(t, hipMemAdvise(range.words, 0, advice->set, t->device),
			     hipErrorInvalidValue);
		if (advice->set != hipMemAdviseSetReadMostly)
			CHECK_REFUSED(t, hipMemAdvise(range.words, range.bytes, advice->set,
						      device_count(t)));
		CHECK_RANGE(t, &range);
	}
}

CASE(Unit_hipMemPrefetchAsync_Negative_Parameters,
     .summary =
	     "A prefetch of no bytes, or to a device that does not exist, is refused and not kept.",
     .calls = "hipMemPrefetchAsync", .needs = NEED_MANAGED_PAGING)
{
	const struct range range = new_range(t, RANGE_BYTES);

	CHECK_STATUS(t, hipMemPrefetchAsync(range.words, 0, t->device, NULL), hipErrorInvalidValue);
	CHECK_REFUSED(t, hipMemPrefetchAsync(range.words, range.bytes, device_count(t), NULL));
	CHECK_RANGE(t, &range);
}
