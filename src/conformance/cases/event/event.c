/* Events: when they are ready, what they time, and what they refuse. */
#include "conformance/gpu/vector_sum.h"

#include "base/clock.h"

static void check_marks_work(struct test *t, hipEvent_t event)
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);
	struct gate *gate = close_gate(t, stream);

	queue_sum(t, sum, stream);
	CALL(t, hipEventRecord(event, stream));
	pause_briefly();
	CHECK_STATUS(t, hipEventQuery(event), hipErrorNotReady);
	open_gate_soon(t, gate);
	CALL(t, hipEventSynchronize(event));
	CHECK_SUM(t, sum);
	CHECK_STATUS(t, hipEventQuery(event), hipSuccess);
}

CASE(Unit_hipEventCreate_Positive,
     .summary = "An event is ready until recorded, and then each time once its work is done.",
     .calls = "hipEventCreate hipEventRecord hipEventQuery hipEventSynchronize")
{
	hipEvent_t event = NULL;

	CALL(t, hipEventCreate(&event));
	CHECK(t, event);
	test_defer(t, release_event, event);
	CHECK_STATUS(t, hipEventQuery(event), hipSuccess);
	CHECK_STATUS(t, hipEventSynchronize(event), hipSuccess);
	check_marks_work(t, event);
	test_context(t, "recorded again");
	check_marks_work(t, event);
	CHECK_STATUS(t, hipEventCreate(NULL), hipErrorInvalidValue);
}

CASE(Unit_hipEventCreateWithFlags_Positive,
     .summary = "An event with any flags marks its work, and unknown flags are refused.",
     .calls = "hipEventCreateWithFlags")
{
	const unsigned choices[] = { hipEventDefault, hipEventBlockingSync, hipEventDisableTiming,
				     hipEventBlockingSync | hipEventDisableTiming };
	hipEvent_t refused = NULL;

	FOR_EACH (flags, choices) {
		test_context(t, "flags %u", *flags);
		check_marks_work(t, new_event(t, *flags));
	}
	CHECK_STATUS(t, hipEventCreateWithFlags(&refused, 1U << 20), hipErrorInvalidValue);
}

CASE(Unit_hipEventRecord_Negative, .summary = "Every call that takes an event refuses a null one.",
     .calls = "hipEventRecord hipEventQuery hipEventSynchronize hipEventDestroy hipStreamWaitEvent")
{
	hipStream_t stream = new_stream(t);

	CHECK_STATUS(t, hipEventRecord(NULL, stream), hipErrorInvalidHandle);
	CHECK_STATUS(t, hipEventQuery(NULL), hipErrorInvalidHandle);
	CHECK_STATUS(t, hipEventSynchronize(NULL), hipErrorInvalidHandle);
	CHECK_STATUS(t, hipStreamWaitEvent(stream, NULL, 0), hipErrorInvalidHandle);
	CHECK_REFUSED(t, hipEventDestroy(NULL));
}

CASE(Unit_hipEventDestroy_WithWaitingStream,
     .summary = "A stream waits for what an event had marked, though it is recorded again and "
		"destroyed.",
     .calls = "hipEventDestroy hipStreamWaitEvent")
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t producer = new_stream(t);
	hipStream_t consumer = new_stream(t);
	hipStream_t idle = new_stream(t);
	hipEvent_t event = test_disown(t, new_event(t, hipEventDisableTiming));
	struct gate *gate = close_gate(t, producer);

	queue_upload(t, sum, producer);
	CALL(t, hipEventRecord(event, producer));
	CHECK_STATUS(t, hipStreamWaitEvent(consumer, event, 1U << 30), hipErrorInvalidValue);
	CALL(t, hipStreamWaitEvent(consumer, event, 0));
	CALL(t, hipEventRecord(event, idle));
	queue_result(t, sum, consumer);
	open_gate_soon(t, gate);
	CALL(t, hipEventDestroy(event));
	CALL(t, hipStreamSynchronize(consumer));
	CHECK_SUM(t, sum);
}

/* The event passes between the two readings of the host's clock, however slow the host is. */
struct mark {
	hipEvent_t event;
	double before_ms, after_ms;
};

static struct mark mark_now(struct test *t)
{
	struct mark mark = { new_event(t, hipEventDefault), 1e3 * clock_now_s(), 0 };

	CALL(t, hipEventRecord(mark.event, NULL));
	CALL(t, hipEventSynchronize(mark.event));
	mark.after_ms = 1e3 * clock_now_s();
	pause_briefly();
	return mark;
}

static double ms_between(struct test *t, const struct mark *start, const struct mark *end)
{
	const double clocks_may_differ = 0.1;
	float elapsed_ms = -1;

	CALL(t, hipEventElapsedTime(&elapsed_ms, start->event, end->event));
	CHECK_GE(t, elapsed_ms, (end->before_ms - start->after_ms) * (1 - clocks_may_differ));
	CHECK_LE(t, elapsed_ms, (end->after_ms - start->before_ms) * (1 + clocks_may_differ));
	return (double)elapsed_ms;
}

CASE(Unit_hipEventElapsedTime,
     .summary = "The time between events agrees with the host's clock, and adds up.",
     .calls = "hipEventElapsedTime hipEventRecord")
{
	const struct mark first = mark_now(t);
	const struct mark second = mark_now(t);
	const struct mark third = mark_now(t);
	const double parts_ms = ms_between(t, &first, &second) + ms_between(t, &second, &third);
	const double whole_ms = ms_between(t, &first, &third);

	CHECK_LE(t, ABS(whole_ms - parts_ms), whole_ms / 100);
}

CASE(Unit_hipEventElapsedTime_NotReady_Negative,
     .summary =
	     "No time is given for an event that is unrecorded, pending, or made without timing.",
     .calls = "hipEventElapsedTime")
{
	hipEvent_t start = new_event(t, hipEventDefault);
	hipEvent_t end = new_event(t, hipEventDefault);
	hipEvent_t untimed = new_event(t, hipEventDisableTiming);
	hipStream_t stream = new_stream(t);
	float elapsed_ms = 0;

	CALL(t, hipEventRecord(start, stream));
	CALL(t, hipEventRecord(untimed, stream));
	CALL(t, hipStreamSynchronize(stream));
	CHECK_STATUS(t, hipEventElapsedTime(&elapsed_ms, start, end), hipErrorInvalidHandle);
	CHECK_STATUS(t, hipEventElapsedTime(&elapsed_ms, start, untimed), hipErrorInvalidHandle);
	close_gate(t, stream);
	CALL(t, hipEventRecord(end, stream));
	CHECK_STATUS(t, hipEventElapsedTime(&elapsed_ms, start, end), hipErrorNotReady);
}
