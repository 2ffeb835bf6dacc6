/* Streams that write a word of memory, or wait for one. */
#include "conformance/gpu/vector_sum.h"

static const unsigned unknown_flags = 0xff00;

static void require_stream_values(struct test *t)
{
	if (!device_attribute(t, hipDeviceAttributeCanUseStreamWaitValue))
		test_skip(t,
			  "needs streams that wait for values, but the device reports no support");
}

CASE(Unit_hipStreamValue_Write,
     .summary = "A stream writes a word of either width in its turn, and nothing beside it.",
     .calls = "hipStreamWriteValue32 hipStreamWriteValue64")
{
	struct words {
		uint32_t before, narrow;
		uint64_t between, wide, after;
	};
	const size_t bytes = sizeof(struct words);
	const struct words *values = random_bytes(t, bytes);
	struct words *expected = random_bytes(t, bytes);
	const void *earlier = pinned_copy(t, expected, bytes);
	struct words *targets[] = { device_bytes(t, bytes), pinned_bytes(t, bytes) };
	hipStream_t stream = new_stream(t);

	require_stream_values(t);
	expected->narrow = values->narrow;
	expected->wide = values->wide;
	FOR_EACH (target, targets) {
		/* A copy between host buffers may wait for the stream. */
		open_gate_soon(t, close_gate(t, stream));
		CALL(t, hipMemcpyAsync(*target, earlier, bytes, hipMemcpyDefault, stream));
		CALL(t, hipStreamWriteValue32(stream, &(*target)->narrow, values->narrow, 0));
		CALL(t, hipStreamWriteValue64(stream, &(*target)->wide, values->wide, 0));
		CALL(t, hipStreamSynchronize(stream));
		CHECK_DEVICE_DATA(t, *target, expected, bytes);
	}
	CHECK_STATUS(t, hipStreamWriteValue32(stream, NULL, 1, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamWriteValue64(stream, NULL, 1, 0), hipErrorInvalidValue);
}

static const struct wait {
	const char *name;
	unsigned condition;
	uint32_t operand, holding, releasing;
	uint32_t low_half; /* Of all three in a wide wait, where the high half then decides. */
} waits[] = {
	{ "at least, and equal", hipStreamWaitValueGte, 100, 99, 100, 0 },
	{ "at least, and more", hipStreamWaitValueGte, 100, 0, 101, 0 },
	{ "equal", hipStreamWaitValueEq, 100, 101, 100, 0 },
	{ "and", hipStreamWaitValueAnd, 0x0f0, 0xf0f, 0x010, 0 },
	{ "nor", hipStreamWaitValueNor, ~0x0f0U, 0x0f0, 0x0e0, UINT32_MAX },
};

static uint64_t in_width(const struct wait *wait, uint32_t value, bool is_wide)
{
	return is_wide ? (uint64_t)value << 32 | wait->low_half : value;
}

static void check_waits(struct test *t, bool is_wide)
{
	/* Little-endian, so a narrow wait watches its low half. */
	void *word = pinned_bytes(t, sizeof(uint64_t));
	volatile uint64_t *watched = word;
	hipStream_t stream = new_stream(t);

	require_stream_values(t);
	/* This skips the case where launches block, and so would never return. */
	open_gate(close_gate(t, stream));
	FOR_EACH (wait, waits) {
		const struct vector_sum *sum = new_sum(t);
		const uint64_t operand = in_width(wait, wait->operand, is_wide);

		test_context(t, "%s", wait->name);
		*watched = in_width(wait, wait->holding, is_wide);
		if (is_wide)
			CALL(t, hipStreamWaitValue64(stream, word, operand, wait->condition,
						     UINT64_MAX));
		else
			CALL(t, hipStreamWaitValue32(stream, word, (uint32_t)operand,
						     wait->condition, UINT32_MAX));
		queue_sum(t, sum, stream);
		pause_briefly();

		/* The wait has no time limit, so it is released before a check can end the case. */
		const hipError_t while_held = hipStreamQuery(stream);

		*watched = in_width(wait, wait->releasing, is_wide);
		CHECK_STATUS(t, while_held, hipErrorNotReady);
		CALL(t, hipStreamSynchronize(stream));
		CHECK_SUM(t, sum);
	}
}

CASE(Unit_hipStreamValue_Wait32_Blocking,
     .summary = "A stream waits until a 32-bit word meets each kind of condition.",
     .calls = "hipStreamWaitValue32")
{
	check_waits(t, false);
	CHECK_STATUS(t,
		     hipStreamWaitValue32(NULL, pinned_bytes(t, KIB), 0, unknown_flags, UINT32_MAX),
		     hipErrorInvalidValue);
}

CASE(Unit_hipStreamValue_Wait64_Blocking,
     .summary = "A stream waits until the high half of a 64-bit word meets each kind of condition.",
     .calls = "hipStreamWaitValue64")
{
	check_waits(t, true);
	CHECK_STATUS(t,
		     hipStreamWaitValue64(NULL, pinned_bytes(t, KIB), 0, unknown_flags, UINT64_MAX),
		     hipErrorInvalidValue);
}
