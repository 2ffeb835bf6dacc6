/* What may not be done to a capture, or during one. */
#include "conformance/cases/capture/capture.h"

/* After a misuse. Whether the capture has survived it is not promised. */
static void abandon_capture(struct test *t, hipStream_t stream)
{
	hipGraph_t graph = NULL;

	if (hipStreamEndCapture(stream, &graph) == hipSuccess)
		release_graph(t, graph);
	(void)hipGetLastError();
}

static void check_invalidated(struct test *t, hipStream_t stream)
{
	hipGraph_t graph = (void *)stream;

	CHECK_EQ(t, capture_status(t, stream), hipStreamCaptureStatusInvalidated);
	CHECK_STATUS(t, hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
	CHECK_SAME(t, graph, NULL);
}

CASE(Unit_hipStreamBeginCapture_Negative_Parameters,
     .summary = "No capture begins on the null stream, in an unknown mode, or within another.",
     .calls = "hipStreamBeginCapture")
{
	const hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
	hipStream_t stream = new_stream(t);

	CHECK_STATUS(t, hipStreamBeginCapture(NULL, mode), hipErrorStreamCaptureUnsupported);
	CHECK_STATUS(t, hipStreamBeginCapture(stream, (hipStreamCaptureMode)99),
		     hipErrorInvalidValue);
	begin_capture(t, stream, mode);
	CHECK_STATUS(t, hipStreamBeginCapture(stream, mode), hipErrorIllegalState);
	abandon_capture(t, stream);
}

/* Returns the branch, which has work of its own. */
static hipStream_t begin_forked_capture(struct test *t, hipStream_t origin)
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t branch = new_stream(t);
	hipEvent_t fork = new_event(t, hipEventDisableTiming);

	begin_capture(t, origin, hipStreamCaptureModeGlobal);
	queue_upload(t, sum, origin);
	order_streams(t, origin, fork, branch);
	queue_result(t, sum, branch);
	return branch;
}

CASE(Unit_hipStreamEndCapture_Negative_Parameters,
     .summary = "A capture can be ended only on the stream where it began.",
     .calls = "hipStreamEndCapture")
{
	hipStream_t origin = new_stream(t);
	hipGraph_t graph = NULL;

	CHECK_STATUS(t, hipStreamEndCapture(origin, &graph), hipErrorIllegalState);
	CHECK_STATUS(t, hipStreamEndCapture(NULL, &graph), hipErrorIllegalState);

	hipStream_t branch = begin_forked_capture(t, origin);

	CHECK_STATUS(t, hipStreamEndCapture(branch, &graph), hipErrorStreamCaptureUnmatched);
	abandon_capture(t, origin);
}

CASE(Unit_hipStreamBeginCapture_Negative_EndingCapwhenCapInProg,
     .summary = "A capture cannot end with a branch that has not joined it again.",
     .calls = "hipStreamEndCapture")
{
	hipStream_t origin = new_stream(t);
	hipGraph_t graph = NULL;

	begin_forked_capture(t, origin);
	CHECK_STATUS(t, hipStreamEndCapture(origin, &graph), hipErrorStreamCaptureUnjoined);
}

static void end_relaxed_capture(struct test *t, unsigned index, void *stream)
{
	(void)index;
	CHECK_EQ(t, node_count(t, end_capture(t, stream)), 3);
}

static void end_strict_capture(struct test *t, unsigned index, void *stream)
{
	hipGraph_t graph = NULL;

	(void)index;
	CHECK_STATUS(t, hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureWrongThread);
}

CASE(Unit_hipStreamEndCapture_Negative_Thread,
     .summary = "Only a relaxed capture can be ended by another thread.",
     .calls = "hipStreamEndCapture")
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);

	begin_capture(t, stream, hipStreamCaptureModeRelaxed);
	queue_sum(t, sum, stream);
	run_threads(t, 1, end_relaxed_capture, stream);
	begin_capture(t, stream, hipStreamCaptureModeThreadLocal);
	run_threads(t, 1, end_strict_capture, stream);
	abandon_capture(t, stream);
}

CASE(Unit_hipStreamBeginCapture_Negative_CheckingSyncDuringCapture,
     .summary = "Waiting for captured work, or asking about it, is refused and breaks the capture.",
     .calls = "hipStreamBeginCapture hipStreamEndCapture hipStreamIsCapturing")
{
	enum {
		STREAM_WAIT,
		STREAM_QUERY,
		DEVICE_WAIT,
		EVENT_QUERY,
		OFFENCES
	};
	const hipError_t unsupported = hipErrorStreamCaptureUnsupported;
	const struct vector_sum *sum = new_sum(t);

	for (int offence = 0; offence < OFFENCES; offence++) {
		hipStream_t stream = new_stream(t);
		hipEvent_t event = new_event(t, hipEventDefault);

		begin_capture(t, stream, hipStreamCaptureModeGlobal);
		queue_sum(t, sum, stream);
		CALL(t, hipEventRecord(event, stream));
		if (offence == STREAM_WAIT)
			CHECK_STATUS(t, hipStreamSynchronize(stream), unsupported);
		else if (offence == STREAM_QUERY)
			CHECK_STATUS(t, hipStreamQuery(stream), unsupported);
		else if (offence == DEVICE_WAIT)
			CHECK_STATUS(t, hipDeviceSynchronize(), unsupported);
		else
			CHECK_STATUS(t, hipEventQuery(event), hipErrorCapturedEvent);
		test_context(t, "after offence %d", offence);
		CHECK_STATUS(t, hipMemsetAsync(sum->device_result, 0, SUM_BYTES, stream),
			     hipErrorStreamCaptureInvalidated);
		check_invalidated(t, stream);
	}
	CALL(t, hipDeviceSynchronize());
	CHECK_NO_SUM(t, sum);
}

struct allocation_rule {
	hipStreamCaptureMode capture_mode, thread_mode;
	bool is_other_thread;
	bool is_allowed;
};

static void allocate_by_rule(struct test *t, unsigned index, void *own)
{
	const struct allocation_rule *rule = own;
	hipStreamCaptureMode mode = rule->thread_mode;
	void *memory = NULL;

	(void)index;
	CALL(t, hipThreadExchangeStreamCaptureMode(&mode));
	CHECK_EQ(t, mode, hipStreamCaptureModeGlobal);
	CHECK_STATUS(t, hipMalloc(&memory, KIB),
		     rule->is_allowed ? hipSuccess : hipErrorStreamCaptureUnsupported);
	if (rule->is_allowed)
		test_defer(t, release_device, memory);
	CALL(t, hipThreadExchangeStreamCaptureMode(&mode));
	CHECK_EQ(t, mode, rule->thread_mode);
}

CASE(Unit_hipThreadExchangeStreamCaptureMode_Positive_Functional,
     .summary = "The modes of a capture and of a thread decide whether the thread may allocate.",
     .calls = "hipThreadExchangeStreamCaptureMode hipStreamBeginCapture")
{
	const hipStreamCaptureMode global = hipStreamCaptureModeGlobal;
	const hipStreamCaptureMode local = hipStreamCaptureModeThreadLocal;
	const hipStreamCaptureMode relaxed = hipStreamCaptureModeRelaxed;
	struct allocation_rule rules[] = {
		{ global, global, .is_allowed = false },
		{ global, local, .is_allowed = false },
		{ global, relaxed, .is_allowed = true },
		{ local, global, .is_allowed = false },
		{ relaxed, global, .is_allowed = true },
		{ global, global, .is_other_thread = true, .is_allowed = false },
		{ global, local, .is_other_thread = true, .is_allowed = true },
		{ local, global, .is_other_thread = true, .is_allowed = true },
	};

	FOR_EACH (rule, rules) {
		hipStream_t stream = new_stream(t);

		test_context(t, "capture mode %d, %s thread in mode %d", (int)rule->capture_mode,
			     rule->is_other_thread ? "another" : "its", (int)rule->thread_mode);
		begin_capture(t, stream, rule->capture_mode);
		if (rule->is_other_thread)
			run_threads(t, 1, allocate_by_rule, rule);
		else
			allocate_by_rule(t, 0, rule);
		if (rule->is_allowed)
			end_capture(t, stream);
		else
			check_invalidated(t, stream);
	}
	/* CUDA documents no refusal. */
	if (IS_AMD)
		CHECK_STATUS(t, hipThreadExchangeStreamCaptureMode(&(hipStreamCaptureMode){ 99 }),
			     hipErrorInvalidValue);
}

CASE(Unit_hipStreamIsCapturing_Negative_Parameters,
     .summary = "The null stream cannot be asked about while a stream that it waits for captures.",
     .calls = "hipStreamIsCapturing hipStreamGetCaptureInfo hipStreamGetCaptureInfo_v2")
{
	const hipError_t implicit = hipErrorStreamCaptureImplicit;
	hipStream_t independent = new_stream(t);
	hipStream_t blocking = NULL;
	hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
	unsigned long long id = 0;

	CALL(t, hipStreamCreateWithFlags(&blocking, 0));
	test_defer(t, release_stream, blocking);
	CHECK_STATUS(t, hipStreamIsCapturing(blocking, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamGetCaptureInfo(blocking, NULL, &id), hipErrorInvalidValue);
	begin_capture(t, independent, hipStreamCaptureModeGlobal);
	CHECK_EQ(t, capture_status(t, NULL), hipStreamCaptureStatusNone);
	end_capture(t, independent);
	begin_capture(t, blocking, hipStreamCaptureModeGlobal);
	CHECK_STATUS(t, hipStreamIsCapturing(NULL, &status), implicit);
	CHECK_STATUS(t, hipStreamGetCaptureInfo(NULL, &status, &id), implicit);
	CHECK_STATUS(t, hipStreamGetCaptureInfo_v2(NULL, &status, &id, NULL, NULL, NULL), implicit);
	end_capture(t, blocking);
}

CASE(Unit_hipStreamUpdateCaptureDependencies_Negative_Parameters,
     .summary = "Dependencies change only during a capture, with a list and a known flag.",
     .calls = "hipStreamUpdateCaptureDependencies")
{
	const unsigned replace = hipStreamSetCaptureDependencies;
	hipStream_t stream = new_stream(t);

	CHECK_STATUS(t, hipStreamUpdateCaptureDependencies(stream, NULL, 0, replace),
		     hipErrorIllegalState);
	begin_capture(t, stream, hipStreamCaptureModeGlobal);
	CHECK_STATUS(t, hipStreamUpdateCaptureDependencies(stream, NULL, 1, replace),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamUpdateCaptureDependencies(stream, NULL, 0, 99),
		     hipErrorInvalidValue);
	abandon_capture(t, stream);
}
