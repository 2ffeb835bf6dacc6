/* When a stream's work is pending, and what waits for what. */
#include "conformance/gpu/vector_sum.h"

static void query_while_held(struct test *t, hipStream_t stream)
{
	struct gate *gate = close_gate(t, stream);

	CHECK_STATUS(t, hipStreamQuery(stream), hipErrorNotReady);
	pause_briefly();
	CHECK_STATUS(t, hipStreamQuery(stream), hipErrorNotReady);
	open_gate(gate);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_STATUS(t, hipStreamQuery(stream), hipSuccess);
}

CASE(Unit_hipStreamQuery_WithPendingWork,
     .summary = "A stream is not ready for as long as its kernel runs, and is ready afterwards.",
     .calls = "hipStreamQuery")
{
	on_each_kind_of_stream(t, query_while_held);
}

static void query_until_done(struct test *t, hipStream_t stream)
{
	const struct vector_sum *sum = new_sum(t);
	hipError_t status = hipErrorNotReady;

	queue_sum(t, sum, stream);
	while (status == hipErrorNotReady)
		status = hipStreamQuery(stream);
	CHECK_STATUS(t, status, hipSuccess);
	CHECK_SUM(t, sum);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_STATUS(t, hipStreamQuery(stream), hipSuccess);
}

CASE(Unit_hipStreamQuery_WithFinishedWork,
     .summary = "A stream becomes ready, and by then its results have arrived.",
     .calls = "hipStreamQuery")
{
	on_each_kind_of_stream(t, query_until_done);
}

static void synchronize_while_held(struct test *t, hipStream_t stream)
{
	const struct vector_sum *sum = new_sum(t);
	struct gate *gate = close_gate(t, stream);

	queue_sum(t, sum, stream);
	open_gate_soon(t, gate);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_SUM(t, sum);
	CHECK_STATUS(t, hipStreamQuery(stream), hipSuccess);
}

CASE(Unit_hipStreamSynchronize_FinishWork,
     .summary = "Synchronising a held stream returns only once its work is done.",
     .calls = "hipStreamSynchronize")
{
	on_each_kind_of_stream(t, synchronize_while_held);
}

/* With no event, the order must come from the streams themselves. */
static void check_consumer_waits(struct test *t, hipStream_t producer, hipStream_t consumer,
				 hipEvent_t event)
{
	const struct vector_sum *sum = new_sum(t);
	struct gate *gate = close_gate(t, producer);

	queue_upload(t, sum, producer);
	if (event) {
		CALL(t, hipEventRecord(event, producer));
		CALL(t, hipStreamWaitEvent(consumer, event, 0));
	}
	queue_result(t, sum, consumer);
	pause_briefly();
	CHECK_STATUS(t, hipStreamQuery(producer), hipErrorNotReady);
	CHECK_STATUS(t, hipStreamQuery(consumer), hipErrorNotReady);
	open_gate(gate);
	CALL(t, hipStreamSynchronize(consumer));
	CHECK_SUM(t, sum);
	CHECK_STATUS(t, hipStreamQuery(consumer), hipSuccess);
}

CASE(Unit_hipStreamSynchronize_NullStreamAndStreamPerThread,
     .summary = "The null stream waits for the per-thread stream, so synchronising it drains both.",
     .calls = "hipStreamSynchronize hipStreamQuery")
{
	check_consumer_waits(t, hipStreamPerThread, NULL, NULL);
	CHECK_STATUS(t, hipStreamQuery(hipStreamPerThread), hipSuccess);
}

CASE(Unit_hipStreamWaitEvent_DifferentStreams,
     .summary = "A stream that waits for another's event does nothing until that has passed.",
     .calls = "hipStreamWaitEvent hipEventRecord")
{
	check_consumer_waits(t, new_stream(t), new_stream(t), new_event(t, hipEventDefault));
}

CASE(Unit_hipStreamPerThread_StrmWaitEvt,
     .summary = "The per-thread stream waits for an event of another stream.",
     .calls = "hipStreamWaitEvent hipEventRecord")
{
	check_consumer_waits(t, new_stream(t), hipStreamPerThread, new_event(t, hipEventDefault));
}
