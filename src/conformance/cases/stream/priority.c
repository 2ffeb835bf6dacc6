#include "conformance/gpu/vector_sum.h"

struct lane {
	int asked, granted;
	hipStream_t stream;
	hipEvent_t start, end;
	struct vector_sum *sum;
};

/* A priority is only a hint to the scheduler, so which stream ends first is not checked. */
CASE(Unit_hipStreamCreateWithPriority_ValidateWithEvents,
     .summary = "Streams keep their priorities, clamped to the range, and all finish their work.",
     .calls = "hipStreamCreateWithPriority hipStreamGetPriority hipDeviceGetStreamPriorityRange "
	      "hipEventElapsedTime",
     .needs = NEED_PRIORITIES)
{
	int least = 0;
	int greatest = 0;

	CALL(t, hipDeviceGetStreamPriorityRange(&least, &greatest));
	CHECK_LT(t, greatest, least);

	const int middle = (least + greatest) / 2;
	struct lane lanes[] = {
		{ .asked = least + 1, .granted = least },
		{ .asked = least, .granted = least },
		{ .asked = middle, .granted = middle },
		{ .asked = greatest, .granted = greatest },
		{ .asked = greatest - 1, .granted = greatest },
	};

	FOR_EACH (lane, lanes) {
		int priority = INT_MAX;

		test_context(t, "priority %d", lane->asked);
		CALL(t,
		     hipStreamCreateWithPriority(&lane->stream, hipStreamNonBlocking, lane->asked));
		test_defer(t, release_stream, lane->stream);
		CALL(t, hipStreamGetPriority(lane->stream, &priority));
		CHECK_EQ(t, priority, lane->granted);
		lane->start = new_event(t, hipEventDefault);
		lane->end = new_event(t, hipEventDefault);
		lane->sum = new_sum(t);
	}
	FOR_EACH (lane, lanes) {
		CALL(t, hipEventRecord(lane->start, lane->stream));
		queue_sum(t, lane->sum, lane->stream);
		CALL(t, hipEventRecord(lane->end, lane->stream));
	}
	FOR_EACH (lane, lanes) {
		float elapsed_ms = -1;

		test_context(t, "priority %d", lane->asked);
		CALL(t, hipEventSynchronize(lane->end));
		CHECK_SUM(t, lane->sum);
		CALL(t, hipEventElapsedTime(&elapsed_ms, lane->start, lane->end));
		CHECK_GT(t, elapsed_ms, 0);
	}
}
