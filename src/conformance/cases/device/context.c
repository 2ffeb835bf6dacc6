/* Each thread's stack of contexts. HIP has one context for a device, under every name. */
#include "conformance/gpu/hip_test.h"

/* HIP deprecates all of these calls. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static hipCtx_t current_context(struct test *t)
{
	hipCtx_t context = NULL;

	CALL(t, hipCtxGetCurrent(&context));
	CHECK(t, context);
	return context;
}

static hipCtx_t pop_context(struct test *t)
{
	hipCtx_t context = NULL;

	CALL(t, hipCtxPopCurrent(&context));
	return context;
}

/* Selecting a device puts its context on CUDA's stack, but not on HIP's. */
static void check_only_primary_is_left(struct test *t, hipCtx_t primary)
{
	hipCtx_t none = NULL;

	CHECK_SAME(t, current_context(t), primary);
	if (!IS_AMD)
		CHECK_SAME(t, pop_context(t), primary);
	CHECK_STATUS(t, hipCtxPopCurrent(&none), hipErrorInvalidContext);
	CALL(t, hipSetDevice(t->device));
	CHECK_SAME(t, current_context(t), primary);
}

CASE(Unit_hipCtxCreate_Positive_Stack,
     .summary = "A new context is current and usable, can be popped and pushed, and leaves the "
		"stack when destroyed.",
     .calls = "hipCtxCreate hipCtxDestroy hipCtxPushCurrent hipCtxPopCurrent hipSetDevice",
     .needs = NEED_SHARED_DEVICE)
{
	hipCtx_t primary = current_context(t);
	hipCtx_t created = NULL;
	const void *data = random_bytes(t, KIB);

	CALL(t, hipCtxCreate(&created, 0, t->device));
	CHECK_SAME(t, current_context(t), created);
	if (!IS_AMD)
		CHECK(t, created != primary);

	void *memory = test_disown(t, device_copy(t, data, KIB));

	CHECK_SAME(t, pop_context(t), created);
	check_only_primary_is_left(t, primary);
	CALL(t, hipCtxPushCurrent(created));
	CHECK_SAME(t, current_context(t), created);
	CHECK_DEVICE_DATA(t, memory, data, KIB);
	CALL(t, hipFree(memory));
	CALL(t, hipCtxDestroy(created));
	check_only_primary_is_left(t, primary);

	CHECK_REFUSED(t, hipCtxCreate(&created, 0, device_count(t)));
	CHECK_REFUSED(t, hipCtxPushCurrent(NULL));
	CHECK_REFUSED(t, hipCtxDestroy(NULL));
}

CASE(Unit_hipDevicePrimaryCtxRetain_Positive_Basic,
     .summary = "The primary context is the runtime's own, and survives a retain and a release.",
     .calls = "hipDevicePrimaryCtxRetain hipDevicePrimaryCtxRelease")
{
	const void *data = random_bytes(t, KIB);
	const void *memory = device_copy(t, data, KIB);
	hipCtx_t primary = NULL;

	CALL(t, hipDevicePrimaryCtxRetain(&primary, t->device));
	CHECK_SAME(t, primary, current_context(t));
	CALL(t, hipDevicePrimaryCtxRelease(t->device));
	CHECK_DEVICE_DATA(t, memory, data, KIB);
	CHECK_STATUS(t, hipDevicePrimaryCtxRetain(&primary, device_count(t)),
		     hipErrorInvalidDevice);
	CHECK_STATUS(t, hipDevicePrimaryCtxRelease(device_count(t)), hipErrorInvalidDevice);
}

static int primary_is_active(struct test *t)
{
	unsigned flags = 0;
	int is_active = -1;

	CALL(t, hipDevicePrimaryCtxGetState(t->device, &flags, &is_active));
	return is_active;
}

CASE(Unit_hipDevicePrimaryCtxRelease_Positive_LastReference,
     .summary = "Releasing the primary context for the last time frees its memory, and a further "
		"release is refused.",
     .calls = "hipDevicePrimaryCtxRelease", .needs_own_worker = true)
{
	const unsigned most_references = 16;
	unsigned released = 0;

	CHECK_STATUS(t, hipDevicePrimaryCtxRelease(-1), hipErrorInvalidDevice);
	if (IS_AMD)
		test_skip(t, "needs a primary context that counts its users, but HIP's does not");

	void *memory = test_disown(t, device_bytes(t, KIB));
	hipCtx_t primary = NULL;

	/* These references are the runtime's, which gets them back below. */
	while (released < most_references && hipDevicePrimaryCtxRelease(t->device) == hipSuccess)
		released++;
	CHECK_STATUS(t, hipDevicePrimaryCtxRelease(t->device), hipErrorInvalidContext);
	CHECK_EQ(t, primary_is_active(t), 0);
	CALL(t, hipDevicePrimaryCtxRetain(&primary, t->device));
	CHECK_EQ(t, primary_is_active(t), 1);
	CALL(t, hipDevicePrimaryCtxRelease(t->device));
	CHECK_EQ(t, primary_is_active(t), 0);
	for (unsigned i = 0; i < released; i++)
		CALL(t, hipDevicePrimaryCtxRetain(&primary, t->device));
	CALL(t, hipSetDevice(t->device));
	CHECK_STATUS(t, hipFree(memory), hipErrorInvalidValue);
}
