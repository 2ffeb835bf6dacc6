#include "conformance/cases/managed/range.h"

static const hipMemRangeAttribute attributes[] = {
	hipMemRangeAttributeReadMostly,
	hipMemRangeAttributePreferredLocation,
	hipMemRangeAttributeAccessedBy,
	hipMemRangeAttributeLastPrefetchLocation,
};

static const hipMemoryAdvise advices[] = {
	hipMemAdviseSetReadMostly,
	hipMemAdviseSetPreferredLocation,
	hipMemAdviseSetAccessedBy,
};

static void check_any_count(struct test *t, size_t bytes)
{
	const size_t counts[] = { 4 * KIB, bytes - 1, bytes };
	struct range range = new_range(t, bytes);

	advise(t, &range, hipMemAdviseSetReadMostly, t->device);
	FOR_EACH (count, counts) {
		test_context(t, "%zu bytes", *count);
		range.bytes = *count;
		CHECK_RANGE(t, &range);
	}
}

CASE(Unit_hipMemRangeGetAttribute_Positive_PartialCount,
     .summary = "Advice on a range shows on any leading part of it.",
     .calls = "hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	check_any_count(t, RANGE_BYTES);
}

CASE(Unit_hipMemRangeGetAttribute_TstCountParam,
     .summary = "Advice shows on any leading part of a range as large as all free device memory.",
     .calls = "hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING, .is_hazardous = true)
{
	if (IS_AMD)
		test_require(t, NEED_HMM);
	check_any_count(t, free_device_bytes(t));
}

CASE(Unit_hipMemRangeGetAttribute_NegativeTests,
     .summary = "Results of the wrong size, null pointers and empty ranges are refused.",
     .calls = "hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	static const size_t wrong_sizes[] = { 0, 6, 7, 27 };
	const void *managed = managed_bytes(t, RANGE_BYTES);
	int out[8];

	FOR_EACH (attribute, attributes) {
		test_context(t, "attribute %d", (int)*attribute);
		CALL(t, hipMemRangeGetAttribute(out, 4, *attribute, managed, RANGE_BYTES));
		FOR_EACH (size, wrong_sizes)
			CHECK_STATUS(t, hipMemRangeGetAttribute(out, *size, *attribute, managed, 4),
				     hipErrorInvalidValue);
		CHECK_REFUSED(t, hipMemRangeGetAttribute(NULL, 4, *attribute, managed, 4));
		CHECK_REFUSED(t, hipMemRangeGetAttribute(out, 4, *attribute, NULL, 4));
		CHECK_REFUSED(t, hipMemRangeGetAttribute(out, 4, *attribute, managed, 0));
		/* HIP leaves this to the kernel's driver, which knows all host memory. */
		if (!IS_AMD)
			CHECK_REFUSED(t, hipMemRangeGetAttribute(out, 4, *attribute,
								 pinned_bytes(t, 4), 4));
	}
}

CASE(Unit_hipMemRangeGetAttribute_AccessedBy1,
     .summary = "Accessed-by lists the device, pads a longer result and writes nothing past it.",
     .calls = "hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	enum {
		UNTOUCHED = 12345
	};
	struct range range = new_range(t, RANGE_BYTES);

	advise(t, &range, hipMemAdviseSetAccessedBy, t->device);
	for (size_t room = 1; room <= 3; room++) {
		int devices[] = { UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED };

		test_context(t, "room for %zu", room);
		CALL(t, hipMemRangeGetAttribute(devices, room * sizeof(int),
						hipMemRangeAttributeAccessedBy, range.words,
						range.bytes));
		CHECK_EQ(t, devices[0], t->device);
		for (size_t i = 1; i < G_N_ELEMENTS(devices); i++)
			CHECK_EQ(t, devices[i], i < room ? hipInvalidDeviceId : UNTOUCHED);
	}
}

CASE(Unit_hipMemRangeGetAttribte_3,
     .summary = "Advice on half of a range shows on that half, and on neither the other nor the "
		"whole.",
     .calls = "hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	const struct range whole = new_range(t, RANGE_BYTES);
	const struct range second = unadvised_range(whole.words + RANGE_WORDS / 2, RANGE_BYTES / 2);
	struct range first = unadvised_range(whole.words, RANGE_BYTES / 2);

	FOR_EACH (advice, advices) {
		advise(t, &first, *advice, t->device);
		CHECK_RANGE(t, &first);
		CHECK_RANGE(t, &second);
		CHECK_RANGE(t, &whole);
	}
}

CASE(Unit_hipMemRangeGetAttribute_4,
     .summary = "With one kind of advice set on a new range, the other kinds read as unset.",
     .calls = "hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	FOR_EACH (advice, advices) {
		struct range range = new_range(t, RANGE_BYTES);

		advise(t, &range, *advice, t->device);
		CHECK_RANGE(t, &range);
	}
}

CASE(Unit_hipMemRangeGetAttribute_PrefetchAndGtAttr,
     .summary = "The last prefetch location is none, then the GPU, then the CPU.",
     .calls = "hipMemPrefetchAsync hipMemRangeGetAttribute", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	CHECK_RANGE(t, &range);
	prefetch(t, &range, t->device);
	CHECK_RANGE(t, &range);
	prefetch(t, &range, hipCpuDeviceId);
	CHECK_RANGE(t, &range);
}

/* A question about all the attributes at once. */
struct survey {
	hipMemRangeAttribute attributes[G_N_ELEMENTS(attributes)];
	int values[G_N_ELEMENTS(attributes)];
	void *answers[G_N_ELEMENTS(attributes)];
	size_t sizes[G_N_ELEMENTS(attributes)];
};

static struct survey *new_survey(struct test *t)
{
	struct survey *survey = host_bytes(t, sizeof(*survey));

	for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
		survey->attributes[i] = attributes[i];
		survey->values[i] = INT_MAX;
		survey->answers[i] = &survey->values[i];
		survey->sizes[i] = sizeof(int);
	}
	return survey;
}

static void check_survey(struct test *t, const struct range *range)
{
	struct survey *survey = new_survey(t);

	CALL(t, hipMemRangeGetAttributes(survey->answers, survey->sizes, survey->attributes,
					 G_N_ELEMENTS(attributes), range->words, range->bytes));
	CHECK_EQ(t, survey->values[0], range->is_read_mostly);
	CHECK_EQ(t, survey->values[1], range->preferred_location);
	CHECK_EQ(t, survey->values[2], range->accessed_by);
	CHECK_EQ(t, survey->values[3], range->last_prefetch);
}

CASE(Unit_hipMemRangeGetAttributes_Positive_Basic,
     .summary = "One call gives all four attributes, as advice and a prefetch change them in turn.",
     .calls = "hipMemRangeGetAttributes", .needs = NEED_MANAGED_PAGING)
{
	struct range range = new_range(t, RANGE_BYTES);

	check_survey(t, &range);
	FOR_EACH (advice, advices) {
		advise(t, &range, *advice, t->device);
		check_survey(t, &range);
	}
	prefetch(t, &range, hipCpuDeviceId);
	check_survey(t, &range);
}

CASE(Unit_hipMemRangeGetAttributes_Negative_Parameters,
     .summary = "An empty range, device memory and a result of the wrong size are refused.",
     .calls = "hipMemRangeGetAttributes", .needs = NEED_MANAGED_PAGING)
{
	const void *managed = managed_bytes(t, RANGE_BYTES);
	const struct {
		const char *fault;
		const void *memory;
		size_t bytes, last_size;
	} rows[] = {
		{ "an empty range", managed, 0, sizeof(int) },
		{ "device memory", device_bytes(t, KIB), KIB, sizeof(int) },
		{ "a short result", managed, KIB, sizeof(int) - 1 },
	};

	FOR_EACH (row, rows) {
		struct survey *survey = new_survey(t);

		test_context(t, "%s", row->fault);
		survey->sizes[G_N_ELEMENTS(attributes) - 1] = row->last_size;
		CHECK_STATUS(t,
			     hipMemRangeGetAttributes(survey->answers, survey->sizes,
						      survey->attributes, G_N_ELEMENTS(attributes),
						      row->memory, row->bytes),
			     hipErrorInvalidValue);
	}
}
