#include "conformance/gpu/vector_sum.h"
#include "conformance/harness/partner.h"

CASE(Unit_hipEventIpc,
     .summary =
	     "Interprocess events order work, keep no time, and cannot be opened by their maker.",
     .calls = "hipEventCreateWithFlags hipEventRecord hipEventSynchronize hipEventQuery "
	      "hipIpcGetEventHandle hipIpcOpenEventHandle")
{
	hipEvent_t start = new_event(t, hipEventInterprocess | hipEventDisableTiming);
	hipEvent_t end = new_event(t, hipEventInterprocess | hipEventDisableTiming);
	hipStream_t stream = new_stream(t);
	const struct vector_sum *sum = new_sum(t);
	hipEvent_t refused = NULL;
	hipIpcEventHandle_t handle;
	float elapsed_ms = 0;

	CALL(t, hipEventRecord(start, stream));
	open_gate_soon(t, close_gate(t, stream));
	queue_sum(t, sum, stream);
	CALL(t, hipEventRecord(end, stream));
	CALL(t, hipEventSynchronize(end));
	CHECK_SUM(t, sum);
	CHECK_STATUS(t, hipEventQuery(start), hipSuccess);
	CHECK_STATUS(t, hipEventQuery(end), hipSuccess);
	CHECK_REFUSED(t, hipEventElapsedTime(&elapsed_ms, start, end));

	CALL(t, hipIpcGetEventHandle(&handle, end));
	CHECK_STATUS(t, hipIpcOpenEventHandle(&refused, handle), hipErrorInvalidContext);
	CHECK_STATUS(t, hipEventCreateWithFlags(&refused, hipEventInterprocess),
		     hipErrorInvalidValue);
}

static void watch_event(struct test *t)
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);
	hipIpcEventHandle_t handle;
	hipEvent_t event = NULL;

	partner_meet(t);
	partner_receive(t, &handle, sizeof(handle));
	CALL(t, hipIpcOpenEventHandle(&event, handle));
	CHECK(t, event);
	test_defer(t, release_event, event);
	CHECK_STATUS(t, hipEventQuery(event), hipErrorNotReady);
	/* The gate opens a moment after this, since HIP 6 waits for the event on the host. */
	partner_meet(t);
	CALL(t, hipStreamWaitEvent(stream, event, 0));
	queue_sum(t, sum, stream);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_STATUS(t, hipEventQuery(event), hipSuccess);
	CHECK_SUM(t, sum);
}

CASE(Unit_hipIpcEventHandle_Functional,
     .summary = "Another process sees an event pending while its work is held, and waits for it.",
     .calls = "hipIpcGetEventHandle hipIpcOpenEventHandle", .needs = NEED_SHARED_DEVICE,
     .partner = watch_event)
{
	hipEvent_t event = new_event(t, hipEventInterprocess | hipEventDisableTiming);
	hipStream_t stream = new_stream(t);
	hipIpcEventHandle_t handle = { 0 };

	CHECK_REFUSED(t, hipIpcGetEventHandle(&handle, new_event(t, hipEventDisableTiming)));
	CALL(t, hipIpcGetEventHandle(&handle, event));
	partner_meet(t);

	struct gate *gate = close_gate(t, stream);

	CALL(t, hipEventRecord(event, stream));
	partner_send(t, &handle, sizeof(handle));
	partner_meet(t);
	open_gate_soon(t, gate);
	CALL(t, hipStreamSynchronize(stream));
}
