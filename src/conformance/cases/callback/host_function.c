/* Host code that runs in a stream's order. */
#include "conformance/gpu/vector_sum.h"

#include <stdatomic.h>

/* The host takes the result of the work before it, and hands it to the copy after it. */
struct relay {
	const struct vector_sum *sum;
	void *handed, *target;
	struct gate *gate;
	atomic_uint runs;
	hipStream_t told_stream;
	hipError_t told_status;
};

static struct relay *begin_relay(struct test *t, hipStream_t stream)
{
	struct relay *relay = host_bytes(t, sizeof(*relay));

	relay->sum = new_sum(t);
	relay->handed = pinned_bytes(t, SUM_BYTES);
	relay->target = device_bytes(t, SUM_BYTES);
	relay->told_status = hipErrorNotReady;
	relay->gate = close_gate(t, stream);
	queue_sum(t, relay->sum, stream);
	return relay;
}

static void hand_over(void *own)
{
	struct relay *relay = own;

	relay->runs++;
	pause_briefly();
	memcpy(relay->handed, relay->sum->result, SUM_BYTES);
}

static void end_relay(struct test *t, struct relay *relay, hipStream_t stream)
{
	CALL(t, hipMemcpyAsync(relay->target, relay->handed, SUM_BYTES, hipMemcpyHostToDevice,
			       stream));
	pause_briefly();
	CHECK_EQ(t, relay->runs, 0);
	open_gate(relay->gate);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_EQ(t, relay->runs, 1);
	CHECK_DEVICE_DATA(t, relay->target, relay->sum->expected, SUM_BYTES);
}

static void relay_by_function(struct test *t, hipStream_t stream)
{
	struct relay *relay = begin_relay(t, stream);

	CALL(t, hipLaunchHostFunc(stream, hand_over, relay));
	end_relay(t, relay, stream);
}

CASE(Unit_hipLaunchHostFunc_streams,
     .summary = "A host function runs once, after the work before it and before the work after it.",
     .calls = "hipLaunchHostFunc")
{
	on_each_kind_of_stream(t, relay_by_function);
	CHECK_STATUS(t, hipLaunchHostFunc(NULL, NULL, NULL), hipErrorInvalidValue);
}

static void note_and_hand_over(hipStream_t stream, hipError_t status, void *own)
{
	struct relay *relay = own;

	relay->told_stream = stream;
	relay->told_status = status;
	hand_over(relay);
}

static void relay_by_callback(struct test *t, hipStream_t stream)
{
	struct relay *relay = begin_relay(t, stream);

	CALL(t, hipStreamAddCallback(stream, note_and_hand_over, relay, 0));
	end_relay(t, relay, stream);
	CHECK_STATUS(t, relay->told_status, hipSuccess);
	/* HIP names the stream that stands behind the per-thread one. */
	if (stream != hipStreamPerThread)
		CHECK_SAME(t, relay->told_stream, stream);
	CHECK_STATUS(t, hipStreamAddCallback(stream, note_and_hand_over, relay, 1U << 30),
		     hipErrorInvalidValue);
}

CASE(Unit_hipStreamAddCallback_ParamTst_Positive,
     .summary =
	     "A callback runs once in its stream's order, and is told the stream and its status.",
     .calls = "hipStreamAddCallback")
{
	on_each_kind_of_stream(t, relay_by_callback);
	CHECK_STATUS(t, hipStreamAddCallback(NULL, NULL, NULL, 0), hipErrorInvalidValue);
}
