/* The names that a tracing tool asks for. */
#include "conformance/gpu/hip_test.h"

CASE(Unit_hipKernelNameRef_Positive_Basic, .summary = "A module's functions give their names.",
     .calls = "hipKernelNameRef")
{
	const char *const names[] = { "add_words", "square_words" };

	FOR_EACH (name, names)
		CHECK_TEXT(t, hipKernelNameRef(load_function(t, BUNDLE_CASE_KERNELS, *name)),
			   *name);
}

CASE(Unit_hipKernelNameRefByPtr_Positive_Basic, .summary = "A program's kernels give their names.",
     .calls = "hipKernelNameRefByPtr")
{
	CHECK_TEXT(t, hipKernelNameRefByPtr(HANDLE(add_words), new_stream(t)), "add_words");
	CHECK_TEXT(t, hipKernelNameRefByPtr(HANDLE(square_words), NULL), "square_words");
}

CASE(Unit_hipApiName_Positive_Basic,
     .summary = "Common calls each have one number, and a number that is none says so.",
     .calls = "hipApiName", .needs = NEED_AMD)
{
	const uint32_t beyond_last_id = 4096;
	const char *const names[] = { "hipMalloc", "hipMemcpy", "hipLaunchKernel",
				      "hipStreamSynchronize" };

	FOR_EACH (name, names) {
		unsigned numbers = 0;

		test_context(t, "%s", *name);
		for (uint32_t id = 0; id < beyond_last_id; id++)
			numbers += g_strcmp0(hipApiName(id), *name) == 0;
		CHECK_EQ(t, numbers, 1);
	}
	CHECK_TEXT(t, hipApiName(beyond_last_id), "unknown");
}
