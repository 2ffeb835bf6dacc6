/* From a new graph to its launch. */
#include "conformance/cases/graph/nodes.h"

#include <glib/gstdio.h>

CASE(Unit_hipGraphCreate_Positive_Basic,
     .summary = "A new graph is empty and can be launched; flags are refused.",
     .calls = "hipGraphCreate")
{
	hipGraph_t graph = NULL;

	CALL(t, hipGraphCreate(&graph, 0));
	CHECK(t, graph && graph != new_graph(t));
	test_defer(t, release_graph, graph);
	CHECK_EQ(t, node_count(t, graph), 0);
	run_graph(t, graph);
	CHECK_STATUS(t, hipGraphCreate(&graph, 1), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphCreate(NULL, 0), hipErrorInvalidValue);
}

typedef hipGraphExec_t instantiator(struct test *t, hipGraph_t graph, unsigned long long flags,
				    hipError_t answer);

static hipGraphExec_t instantiate_plainly(struct test *t, hipGraph_t graph,
					  unsigned long long flags, hipError_t answer)
{
	hipGraphExec_t executable = NULL;

	(void)flags;
	CHECK_STATUS(t, hipGraphInstantiate(&executable, graph, NULL, NULL, 0), answer);
	return executable;
}

static hipGraphExec_t instantiate_with_flags(struct test *t, hipGraph_t graph,
					     unsigned long long flags, hipError_t answer)
{
	hipGraphExec_t executable = NULL;

	CHECK_STATUS(t, hipGraphInstantiateWithFlags(&executable, graph, flags), answer);
	return executable;
}

static hipGraphExec_t instantiate_with_parameters(struct test *t, hipGraph_t graph,
						  unsigned long long flags, hipError_t answer)
{
	hipGraphExec_t executable = NULL;
	hipGraphInstantiateParams parameters = { .flags = flags,
						 .errNode_out = (void *)graph,
						 .result_out = hipGraphInstantiateError };

	CHECK_STATUS(t, hipGraphInstantiateWithParams(&executable, graph, &parameters), answer);
	CHECK_EQ(t, parameters.result_out == hipGraphInstantiateSuccess, answer == hipSuccess);
	CHECK(t, answer != hipSuccess || !parameters.errNode_out);
	return executable;
}

/* The graph is destroyed before its executable runs. */
static hipGraphExec_t check_instantiates(struct test *t, instantiator *make,
					 unsigned long long flags)
{
	struct vector_sum *sum = new_sum(t);
	hipGraph_t graph = new_graph(t);

	test_context(t, "flags %llu", flags);
	add_sum(t, graph, sum);

	hipGraphExec_t executable = make(t, graph, flags, hipSuccess);

	CHECK(t, executable != NULL);
	test_defer(t, release_executable, executable);
	release_graph(t, test_disown(t, graph));
	CALL(t, hipDeviceSynchronize());
	CHECK_NO_SUM(t, sum);
	run_executable(t, executable);
	CHECK_SUM(t, sum);
	return executable;
}

static void check_flags(struct test *t, instantiator *make)
{
	static const unsigned long long choices[] = { 0, hipGraphInstantiateFlagAutoFreeOnLaunch };
	const unsigned long long unknown_flag = 1 << 20;

	FOR_EACH (flags, choices) {
		hipGraphExec_t executable = check_instantiates(t, make, *flags);
		unsigned long long found = ULLONG_MAX;

		CALL(t, hipGraphExecGetFlags(executable, &found));
		CHECK_EQ(t, found, *flags);
	}
	/* Not read back: CUDA 13's driver omits this flag, though it does not say so. */
	check_instantiates(t, make, hipGraphInstantiateFlagUseNodePriority);
	make(t, new_graph(t), unknown_flag, hipErrorInvalidValue);
	make(t, NULL, 0, hipErrorInvalidValue);
}

CASE(Unit_hipGraphInstantiate_Basic,
     .summary = "An executable runs nothing until it is launched, and outlives its graph.",
     .calls = "hipGraphInstantiate")
{
	check_instantiates(t, instantiate_plainly, 0);
	instantiate_plainly(t, NULL, 0, hipErrorInvalidValue);
}

CASE(Unit_hipGraphInstantiateWithFlags_DependencyGraph,
     .summary = "An executable works with each flag and reports it; unknown ones are refused.",
     .calls = "hipGraphInstantiateWithFlags hipGraphExecGetFlags")
{
	check_flags(t, instantiate_with_flags);
	CHECK_STATUS(t, hipGraphExecGetFlags(NULL, &(unsigned long long){ 0 }),
		     hipErrorInvalidValue);
}

CASE(Unit_hipGraphInstantiateWithParams_DependencyGraph,
     .summary = "An executable works with each flag, an upload too, and the result says so.",
     .calls = "hipGraphInstantiateWithParams hipGraphExecGetFlags")
{
	check_flags(t, instantiate_with_parameters);
	check_instantiates(t, instantiate_with_parameters, hipGraphInstantiateFlagUpload);
}

CASE(Unit_hipGraphInstantiate_InvalidCyclicGraph,
     .summary = "A graph with a cycle cannot be instantiated until the cycle is cut.",
     .calls = "hipGraphInstantiate hipGraphInstantiateWithFlags hipGraphInstantiateWithParams")
{
	static instantiator *const ways[] = { instantiate_plainly, instantiate_with_flags,
					      instantiate_with_parameters };
	struct vector_sum *sum = new_sum(t);
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t first = add_empty(t, graph, add_sum(t, graph, sum));
	hipGraphNode_t last = add_empty(t, graph, add_empty(t, graph, first));

	CALL(t, hipGraphAddDependencies(graph, &last, &first, 1));
	FOR_EACH (make, ways)
		(*make)(t, graph, 0, hipErrorInvalidValue);
	CALL(t, hipGraphRemoveDependencies(graph, &last, &first, 1));
	run_graph(t, graph);
	CHECK_SUM(t, sum);
}

CASE(Unit_hipGraphLaunch_Functional_MultipleLaunch,
     .summary = "Each launch runs once, in order with the other work of any kind of stream.",
     .calls = "hipGraphLaunch")
{
	const hipStream_t streams[] = { new_stream(t), NULL, hipStreamPerThread };
	const uint32_t launches = 5;

	FOR_EACH (stream, streams) {
		const struct vector_sum *sum = new_sum(t);
		uint32_t *total = sum->device_result;
		hipGraph_t graph = new_graph(t);

		test_context(t, "stream %td", stream - streams);
		add_kernel(t, graph, NULL, HANDLE(add_words),
			   ARGUMENTS(add_words, total, sum->device_terms, total, SUM_WORDS));
		for (size_t i = 0; i < SUM_WORDS; i++)
			sum->expected[i] = launches * sum->terms[i];

		hipGraphExec_t executable = instantiate(t, graph);
		struct gate *gate = close_gate(t, *stream);

		queue_upload(t, sum, *stream);
		for (uint32_t i = 0; i < launches; i++)
			CALL(t, hipGraphLaunch(executable, *stream));
		CALL(t,
		     hipMemcpyAsync(sum->result, total, SUM_BYTES, hipMemcpyDeviceToHost, *stream));
		pause_briefly();
		open_gate(gate);
		CALL(t, hipStreamSynchronize(*stream));
		CHECK_SUM(t, sum);
	}
	CHECK_STATUS(t, hipGraphLaunch(NULL, streams[0]), hipErrorInvalidValue);
}

static size_t occurrences(const char *text, const char *word)
{
	size_t count = 0;

	for (const char *at = strstr(text, word); at; at = strstr(at + 1, word))
		count++;
	return count;
}

CASE(Unit_hipGraphDebugDotPrint_Functional,
     .summary = "The DOT file of a graph has its kernel, copies and edges; a bad path is an error.",
     .calls = "hipGraphDebugDotPrint")
{
	const char *folder = temporary_folder(t);
	g_autofree char *path = g_build_filename(folder, "graph.dot", NULL);
	g_autofree char *text = NULL;
	hipGraph_t graph = new_graph(t);

	add_sum(t, graph, new_sum(t));
	CALL(t, hipGraphDebugDotPrint(graph, path, 0));
	CHECK(t, g_file_get_contents(path, &text, NULL, NULL));
	g_unlink(path);
	CHECK(t, g_str_has_prefix(text, "digraph"));
	CHECK_EQ(t, occurrences(text, "add_words"), 1);
	CHECK_EQ(t, occurrences(text, "MEMCPY"), 2);
	CHECK_EQ(t, occurrences(text, "->"), 2);
	CHECK_STATUS(t, hipGraphDebugDotPrint(graph, folder, 0), hipErrorOperatingSystem);
	CHECK_STATUS(t, hipGraphDebugDotPrint(NULL, path, 0), hipErrorInvalidValue);
}

static void check_roots_wait(struct test *t, hipStream_t stream)
{
	const size_t roots = 3;
	const size_t bytes = 4 * KIB;
	const void *words = random_bytes(t, bytes);
	const void *source = pinned_copy(t, words, bytes);
	void *input = device_bytes(t, bytes);
	uint8_t *outputs = device_bytes(t, roots * bytes);
	hipStream_t producer = new_stream(t);
	hipEvent_t produced = new_event(t, hipEventDisableTiming);
	hipGraph_t graph = new_graph(t);

	for (size_t i = 0; i < roots; i++)
		add_copy(t, graph, NULL, outputs + i * bytes, input, bytes);

	hipGraphExec_t executable = instantiate(t, graph);
	struct gate *gate = close_gate(t, producer);

	CALL(t, hipMemcpyAsync(input, source, bytes, hipMemcpyHostToDevice, producer));
	CALL(t, hipEventRecord(produced, producer));
	CALL(t, hipStreamWaitEvent(stream, produced, 0));
	open_gate_soon(t, gate);
	CALL(t, hipGraphLaunch(executable, stream));
	CALL(t, hipStreamSynchronize(stream));
	for (size_t i = 0; i < roots; i++)
		CHECK_DEVICE_DATA(t, outputs + i * bytes, words, bytes);
}

CASE(Unit_hipGraphLaunch_Positive_RootsWait,
     .summary = "Every root of a graph waits for an event that its stream waits for.",
     .calls = "hipGraphLaunch")
{
	on_each_kind_of_stream(t, check_roots_wait);
}
