/* What a capture records. */
#include "conformance/cases/capture/capture.h"

hipStreamCaptureStatus capture_status(struct test *t, hipStream_t stream)
{
	hipStreamCaptureStatus status = (hipStreamCaptureStatus)99;

	CALL(t, hipStreamIsCapturing(stream, &status));
	return status;
}

void begin_capture(struct test *t, hipStream_t stream, hipStreamCaptureMode mode)
{
	CALL(t, hipStreamBeginCapture(stream, mode));
	CHECK_EQ(t, capture_status(t, stream), hipStreamCaptureStatusActive);
}

hipGraph_t end_capture(struct test *t, hipStream_t stream)
{
	hipGraph_t graph = NULL;

	CALL(t, hipStreamEndCapture(stream, &graph));
	CHECK(t, graph != NULL);
	test_defer(t, release_graph, graph);
	CHECK_EQ(t, capture_status(t, stream), hipStreamCaptureStatusNone);
	return graph;
}

void order_streams(struct test *t, hipStream_t stream, hipEvent_t event, hipStream_t waiter)
{
	CALL(t, hipEventRecord(event, stream));
	CALL(t, hipStreamWaitEvent(waiter, event, 0));
}

/* Nothing ran while it was captured, and the graph then gives the sum. */
static void check_captured_sum(struct test *t, hipGraph_t graph, const struct vector_sum *sum)
{
	CALL(t, hipDeviceSynchronize());
	CHECK_NO_SUM(t, sum);
	CHECK_DEVICE_DATA(t, sum->device_terms, host_bytes(t, SUM_BYTES), SUM_BYTES);
	run_graph(t, graph);
	CHECK_SUM(t, sum);
}

CASE(Unit_hipStreamBeginCapture_Positive_Functional,
     .summary = "In each mode, captured work does not run until its graph is launched.",
     .calls = "hipStreamBeginCapture hipStreamEndCapture hipStreamIsCapturing")
{
	static const hipStreamCaptureMode modes[] = { hipStreamCaptureModeGlobal,
						      hipStreamCaptureModeThreadLocal,
						      hipStreamCaptureModeRelaxed };
	const hipStream_t streams[] = { new_stream(t), hipStreamPerThread };

	FOR_EACH (stream, streams) {
		FOR_EACH (mode, modes) {
			const struct vector_sum *sum = new_sum(t);

			test_context(t, "stream %td, mode %d", stream - streams, (int)*mode);
			begin_capture(t, *stream, *mode);
			queue_sum(t, sum, *stream);

			hipGraph_t graph = end_capture(t, *stream);

			CHECK_EQ(t, node_count(t, graph), 3);
			check_captured_sum(t, graph, sum);
		}
	}
}

CASE(Unit_hipStreamBeginCapture_Positive_Multiplestrms,
     .summary = "Captures that overlap in time each get only their own stream's work.",
     .calls = "hipStreamBeginCapture hipStreamEndCapture")
{
	const hipStream_t streams[] = { new_stream(t), new_stream(t), new_stream(t) };
	const struct vector_sum *sums[] = { new_sum(t), new_sum(t), new_sum(t) };
	hipGraph_t graphs[G_N_ELEMENTS(streams)];

	for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
		begin_capture(t, streams[i], hipStreamCaptureModeGlobal);
		queue_upload(t, sums[i], streams[i]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
		queue_result(t, sums[i], streams[i]);
		graphs[i] = end_capture(t, streams[i]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
		check_captured_sum(t, graphs[i], sums[i]);
}

struct capture_info {
	hipStreamCaptureStatus status;
	unsigned long long id;
	hipGraph_t graph;
	const hipGraphNode_t *last; /* The nodes that the next will wait for. */
	size_t last_count;
};

static struct capture_info capture_info(struct test *t, hipStream_t stream)
{
	struct capture_info info = { .status = hipStreamCaptureStatusInvalidated,
				     .id = ULLONG_MAX,
				     .last_count = SIZE_MAX };

	CALL(t, hipStreamGetCaptureInfo_v2(stream, &info.status, &info.id, &info.graph, &info.last,
					   &info.last_count));
	return info;
}

static void check_last_nodes(struct test *t, hipStream_t stream, const hipGraphNode_t *nodes,
			     size_t count)
{
	const struct capture_info info = capture_info(t, stream);

	CHECK_EQ(t, info.last_count, count);
	CHECK_EQ(t, count_among(info.last, count, nodes, count), count);
}

static hipGraphNode_t last_node(struct test *t, hipStream_t stream)
{
	const struct capture_info info = capture_info(t, stream);

	CHECK_EQ(t, info.last_count, 1);
	return info.last[0];
}

/* Captures the upload of one of a sum's two terms. */
static hipGraphNode_t capture_term(struct test *t, const struct vector_sum *sum, size_t term,
				   hipStream_t stream)
{
	const size_t at = term * SUM_WORDS;

	CALL(t, hipMemcpyAsync(sum->device_terms + at, sum->terms + at, SUM_BYTES,
			       hipMemcpyHostToDevice, stream));
	return last_node(t, stream);
}

/* Captures the rest of a sum, whose kernel must wait for just these nodes. */
static void capture_result(struct test *t, const struct vector_sum *sum, hipStream_t stream,
			   const hipGraphNode_t *after, size_t count)
{
	hipGraphNode_t kernel = NULL;

	check_last_nodes(t, stream, after, count);
	queue_result(t, sum, stream);
	CALL(t, hipGraphNodeGetDependencies(last_node(t, stream), &kernel, &(size_t){ 1 }));
	CHECK_EQ(t, node_type(t, kernel), hipGraphNodeTypeKernel);
	check_dependencies(t, kernel, after, count);
}

CASE(Unit_hipStreamBeginCapture_Positive_InterStrmEventSync_Flags,
     .summary = "An event draws another stream into a capture, and its work becomes a branch.",
     .calls = "hipStreamBeginCapture hipStreamEndCapture hipStreamIsCapturing")
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t origin = new_stream(t);
	hipStream_t branch = new_stream(t);
	hipEvent_t fork = new_event(t, hipEventDisableTiming);
	hipEvent_t join = new_event(t, hipEventDefault);

	begin_capture(t, origin, hipStreamCaptureModeGlobal);
	CHECK_EQ(t, capture_status(t, branch), hipStreamCaptureStatusNone);
	order_streams(t, origin, fork, branch);
	CHECK_EQ(t, capture_status(t, branch), hipStreamCaptureStatusActive);

	hipGraphNode_t first = capture_term(t, sum, 0, origin);
	hipGraphNode_t second = capture_term(t, sum, 1, branch);

	check_dependencies(t, second, NULL, 0);
	order_streams(t, branch, join, origin);
	capture_result(t, sum, origin, NODES(first, second));

	hipGraph_t graph = end_capture(t, origin);

	CHECK_EQ(t, capture_status(t, branch), hipStreamCaptureStatusNone);
	check_captured_sum(t, graph, sum);
}

static void double_first_word(void *words)
{
	*(uint32_t *)words *= 2;
}

CASE(Unit_hipStreamBeginCapture_Positive_captureComplexGraph,
     .summary =
	     "An allocation, a fill, kernels, a free and a host call become nodes of their kinds.",
     .calls = "hipStreamBeginCapture hipStreamEndCapture", .needs = NEED_MEMORY_POOLS)
{
	const uint32_t filled = 0x03030303;
	uint32_t *result = pinned_bytes(t, sizeof(*result));
	uint32_t *term = device_bytes(t, sizeof(*term));
	hipStream_t stream = new_stream(t);
	void *scratch = NULL;

	begin_capture(t, stream, hipStreamCaptureModeGlobal);
	CALL(t, hipMallocAsync(&scratch, KIB, stream));
	CHECK_EQ(t, node_type(t, last_node(t, stream)), hipGraphNodeTypeMemAlloc);
	CALL(t, hipMemsetAsync(term, 3, sizeof(*term), stream));
	CHECK_EQ(t, node_type(t, last_node(t, stream)), hipGraphNodeTypeMemset);
	LAUNCH(t, stream, add_words, term, term, scratch, 1);
	LAUNCH(t, stream, add_words, scratch, term, result, 1);
	CHECK_EQ(t, node_type(t, last_node(t, stream)), hipGraphNodeTypeKernel);
	CALL(t, hipFreeAsync(scratch, stream));
	CHECK_EQ(t, node_type(t, last_node(t, stream)), hipGraphNodeTypeMemFree);
	CALL(t, hipLaunchHostFunc(stream, double_first_word, result));
	CHECK_EQ(t, node_type(t, last_node(t, stream)), hipGraphNodeTypeHost);

	hipGraphExec_t executable = instantiate(t, end_capture(t, stream));

	for (int launch = 0; launch < 2; launch++) {
		*result = 0;
		run_executable(t, executable);
		CHECK_DATA(t, result, &(uint32_t){ 2 * 3 * filled }, sizeof(*result));
	}
}

CASE(Unit_hipStreamBeginCaptureToGraph_CaptureDepGraph,
     .summary = "A capture can add to a graph, after the nodes that it is given.",
     .calls = "hipStreamBeginCaptureToGraph")
{
	const hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t upload =
		add_copy(t, graph, NULL, sum->device_terms, sum->terms, 2 * SUM_BYTES);
	hipGraph_t ended = NULL;

	CHECK_STATUS(t, hipStreamBeginCaptureToGraph(stream, NULL, NULL, NULL, 0, mode),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipStreamBeginCaptureToGraph(stream, graph, NULL, NULL, 1, mode),
		     hipErrorInvalidValue);
	CALL(t, hipStreamBeginCaptureToGraph(stream, graph, &upload, NULL, 1, mode));
	CHECK_EQ(t, capture_status(t, stream), hipStreamCaptureStatusActive);
	capture_result(t, sum, stream, &upload, 1);
	CALL(t, hipStreamEndCapture(stream, &ended));
	CHECK_SAME(t, ended, graph);
	check_captured_sum(t, graph, sum);
}

static unsigned long long capture_id(struct test *t, hipStream_t stream,
				     hipStreamCaptureStatus expected)
{
	hipStreamCaptureStatus status = hipStreamCaptureStatusInvalidated;
	unsigned long long id = ULLONG_MAX;

	CALL(t, hipStreamGetCaptureInfo(stream, &status, &id));
	CHECK_EQ(t, status, expected);
	return id;
}

CASE(Unit_hipStreamGetCaptureInfo_Positive_UniqueID,
     .summary = "Each capture has an id of its own, which all of its streams report.",
     .calls = "hipStreamGetCaptureInfo hipStreamGetCaptureInfo_v2")
{
	hipStream_t origin = new_stream(t);
	hipStream_t branch = new_stream(t);
	hipEvent_t fork = new_event(t, hipEventDisableTiming);
	unsigned long long ids[3];

	FOR_EACH (id, ids) {
		capture_id(t, origin, hipStreamCaptureStatusNone);
		begin_capture(t, origin, hipStreamCaptureModeGlobal);
		order_streams(t, origin, fork, branch);
		*id = capture_id(t, origin, hipStreamCaptureStatusActive);
		CHECK_EQ(t, capture_id(t, branch, hipStreamCaptureStatusActive), *id);
		CHECK_EQ(t, capture_info(t, origin).id, *id);
		for (const unsigned long long *earlier = ids; earlier < id; earlier++)
			CHECK_NE(t, *earlier, *id);
		end_capture(t, origin);
	}
}

CASE(Unit_hipStreamGetCaptureInfo_v2_Positive_Functional,
     .summary = "A capture reports its graph, and the node that the next will wait for.",
     .calls = "hipStreamGetCaptureInfo_v2")
{
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);

	CHECK_EQ(t, capture_info(t, stream).status, hipStreamCaptureStatusNone);
	begin_capture(t, stream, hipStreamCaptureModeGlobal);

	const struct capture_info info = capture_info(t, stream);

	CHECK_EQ(t, info.status, hipStreamCaptureStatusActive);
	CHECK_EQ(t, info.last_count, 0);

	hipGraphNode_t first = capture_term(t, sum, 0, stream);
	hipGraphNode_t second = capture_term(t, sum, 1, stream);

	CHECK_DEPENDENCIES(t, second, first);
	CHECK_SAME(t, end_capture(t, stream), info.graph);
}

/* One term is captured, and the other is a node added by hand. */
static void check_updated_dependencies(struct test *t, unsigned flags)
{
	const bool replaces = flags == hipStreamSetCaptureDependencies;
	const struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);
	hipGraphNode_t uploads[2];

	begin_capture(t, stream, hipStreamCaptureModeGlobal);
	uploads[1] = capture_term(t, sum, 1, stream);
	uploads[0] = add_copy(t, capture_info(t, stream).graph, replaces ? uploads[1] : NULL,
			      sum->device_terms, sum->terms, SUM_BYTES);
	CALL(t, hipStreamUpdateCaptureDependencies(stream, uploads, 1, flags));
	capture_result(t, sum, stream, uploads, replaces ? 1 : 2);
	check_captured_sum(t, end_capture(t, stream), sum);
}

CASE(Unit_hipStreamAddCaptureDependencies_Positive_Functional,
     .summary = "The next captured node can be made to wait for another node as well.",
     .calls = "hipStreamUpdateCaptureDependencies hipStreamGetCaptureInfo_v2")
{
	check_updated_dependencies(t, hipStreamAddCaptureDependencies);
}

CASE(Unit_hipStreamSetCaptureDependencies_Positive_Functional,
     .summary = "The next captured node can be made to wait for another node instead.",
     .calls = "hipStreamUpdateCaptureDependencies hipStreamGetCaptureInfo_v2")
{
	check_updated_dependencies(t, hipStreamSetCaptureDependencies);
}
