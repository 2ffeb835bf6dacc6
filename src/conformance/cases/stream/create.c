/* Making, describing and destroying streams. */
#include "conformance/gpu/vector_sum.h"

static unsigned flags_of(struct test *t, hipStream_t stream)
{
	unsigned flags = UINT_MAX;

	CALL(t, hipStreamGetFlags(stream, &flags));
	return flags;
}

CASE(Unit_hipStreamCreate_default,
     .summary = "A plain stream has no flags and no priority, and waits for the null stream.",
     .calls = "hipStreamCreate")
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = NULL;
	int priority = INT_MAX;

	CALL(t, hipStreamCreate(&stream));
	CHECK(t, stream);
	test_defer(t, release_stream, stream);
	CHECK_EQ(t, flags_of(t, stream), hipStreamDefault);
	CALL(t, hipStreamGetPriority(stream, &priority));
	CHECK_EQ(t, priority, 0);

	struct gate *gate = close_gate(t, NULL);

	queue_upload(t, sum, NULL);
	queue_result(t, sum, stream);
	open_gate_soon(t, gate);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_SUM(t, sum);
	CHECK_STATUS(t, hipStreamCreate(NULL), hipErrorInvalidValue);
}

CASE(Unit_hipStreamGetFlags_Basic,
     .summary = "A stream keeps the flags that it was made with, and unknown ones are refused.",
     .calls = "hipStreamCreateWithFlags hipStreamCreateWithPriority hipStreamGetFlags")
{
	const unsigned choices[] = { hipStreamDefault, hipStreamNonBlocking };
	const unsigned unknown = 1U << 30;
	hipStream_t stream = NULL;

	FOR_EACH (flags, choices) {
		hipStream_t plain = NULL;
		hipStream_t ranked = NULL;

		CALL(t, hipStreamCreateWithFlags(&plain, *flags));
		CALL(t, hipStreamCreateWithPriority(&ranked, *flags, 0));
		CHECK(t, plain && ranked && plain != ranked);
		test_defer(t, release_stream, plain);
		test_defer(t, release_stream, ranked);
		CHECK_EQ(t, flags_of(t, plain), *flags);
		CHECK_EQ(t, flags_of(t, ranked), *flags);
	}
	CHECK_STATUS(t, hipStreamCreateWithFlags(&stream, unknown), hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamCreateWithPriority(&stream, unknown, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamGetFlags(new_stream(t), NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamGetPriority(new_stream(t), NULL), hipErrorInvalidValue);
}

static void check_device_of(struct test *t, hipStream_t stream)
{
	hipDevice_t device = -1;

	CALL(t, hipStreamGetDevice(stream, &device));
	CHECK_EQ(t, device, t->device);
	CHECK_EQ(t, hipGetStreamDeviceId(stream), t->device);
}

CASE(Unit_hipStreamGetDevice_Usecase, .summary = "Every kind of stream names its device.",
     .calls = "hipStreamGetDevice hipGetStreamDeviceId")
{
	on_each_kind_of_stream(t, check_device_of);
	CHECK_STATUS(t, hipStreamGetDevice(new_stream(t), NULL), hipErrorInvalidValue);
}

CASE(Unit_hipStreamGetDevice_SetDiffDevice,
     .summary = "A stream stays with its device when another becomes current.",
     .calls = "hipStreamGetDevice hipGetStreamDeviceId", .needs = NEED_TWO_GPUS)
{
	hipStream_t stream = new_stream(t);

	CALL(t, hipSetDevice(next_device(t)));
	check_device_of(t, stream);
}

CASE(Unit_hipStreamDestroy_WithPendingWork,
     .summary = "A destroyed stream finishes its work, and the built-in ones cannot be destroyed.",
     .calls = "hipStreamDestroy")
{
	const struct vector_sum *sum = new_sum(t);
	hipEvent_t done = new_event(t, hipEventDefault);
	hipStream_t stream = test_disown(t, new_stream(t));
	struct gate *gate = close_gate(t, stream);

	queue_sum(t, sum, stream);
	CALL(t, hipEventRecord(done, stream));
	/* HIP waits for the work, and CUDA does not. */
	open_gate_soon(t, gate);
	CALL(t, hipStreamDestroy(stream));
	CALL(t, hipEventSynchronize(done));
	CHECK_SUM(t, sum);
	CHECK_STATUS(t, hipStreamDestroy(NULL), hipErrorInvalidHandle);
	CHECK_STATUS(t, hipStreamDestroy(hipStreamPerThread), hipErrorInvalidHandle);
}

CASE(Unit_hipExtStreamGetCUMask_verifyDefaultAndCustomMask,
     .summary = "A stream that is kept to some compute units names them, and does its work.",
     .calls = "hipExtStreamCreateWithCUMask hipExtStreamGetCUMask", .needs = NEED_AMD)
{
	enum {
		WORDS = 32
	};
	const struct vector_sum *sum = new_sum(t);
	uint32_t mask[WORDS] = { 0 };
	uint32_t found[WORDS] = { 0 };
	hipStream_t stream = NULL;

	CHECK_STATUS(t, hipExtStreamCreateWithCUMask(&stream, 0, mask), hipErrorInvalidValue);
	CHECK_STATUS(t, hipExtStreamGetCUMask(NULL, 0, mask), hipErrorInvalidValue);
	CALL(t, hipExtStreamGetCUMask(NULL, WORDS, mask));

	mask[0] &= ~2U;
	CALL(t, hipExtStreamCreateWithCUMask(&stream, WORDS, mask));
	test_defer(t, release_stream, stream);
	CALL(t, hipExtStreamGetCUMask(stream, WORDS, found));
	CHECK_DATA(t, found, mask, sizeof(mask));
	queue_sum(t, sum, stream);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_SUM(t, sum);
}

CASE(Unit_hipStreamAttachMemAsync_Positive_Basic,
     .summary =
	     "Managed memory keeps its data through each attachment, which must be of all of it.",
     .calls = "hipStreamAttachMemAsync", .needs = NEED_MANAGED_MEMORY)
{
	const unsigned attachments[] = { hipMemAttachSingle, hipMemAttachGlobal };
	hipStream_t stream = new_stream(t);
	uint32_t *words = managed_bytes(t, SUM_BYTES);

	FOR_EACH (attachment, attachments) {
		const uint32_t *terms = random_bytes(t, SUM_BYTES);

		test_context(t, "flags %u", *attachment);
		memcpy(words, terms, SUM_BYTES);
		CALL(t, hipStreamAttachMemAsync(stream, words, 0, *attachment));
		LAUNCH(t, stream, add_words, words, words, words, SUM_WORDS);
		CALL(t, hipStreamAttachMemAsync(stream, words, 0, hipMemAttachHost));
		CALL(t, hipStreamSynchronize(stream));
		CHECK_DATA(t, words, host_sum(t, terms, terms, SUM_WORDS), SUM_BYTES);
	}
	test_context(t, "refusals");
	CHECK_STATUS(t, hipStreamAttachMemAsync(stream, words, KIB, hipMemAttachGlobal),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamAttachMemAsync(stream, words, 0, 1U << 30), hipErrorInvalidValue);
	CHECK_REFUSED(t, hipStreamAttachMemAsync(NULL, words, 0, hipMemAttachSingle));
}
