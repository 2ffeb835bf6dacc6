#include "conformance/cases/graph/nodes.h"

hipGraphNode_t add_copy(struct test *t, hipGraph_t graph, hipGraphNode_t after, void *to,
			const void *from, size_t bytes)
{
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphAddMemcpyNode1D(&node, graph, after ? &after : NULL, after != NULL, to,
					from, bytes, hipMemcpyDefault));
	return node;
}

hipGraphNode_t add_kernel(struct test *t, hipGraph_t graph, hipGraphNode_t after, void *kernel,
			  void **arguments)
{
	const hipKernelNodeParams launch = { .func = kernel,
					     .gridDim = DIM(GRID_BLOCKS),
					     .blockDim = DIM(BLOCK_THREADS),
					     .kernelParams = arguments };
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphAddKernelNode(&node, graph, after ? &after : NULL, after != NULL, &launch));
	return node;
}

hipGraphNode_t add_empty(struct test *t, hipGraph_t graph, hipGraphNode_t after)
{
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphAddEmptyNode(&node, graph, after ? &after : NULL, after != NULL));
	return node;
}

hipGraphNode_t add_sum(struct test *t, hipGraph_t graph, struct vector_sum *sum)
{
	hipGraphNode_t upload =
		add_copy(t, graph, NULL, sum->device_terms, sum->terms, 2 * SUM_BYTES);
	hipGraphNode_t addition =
		add_kernel(t, graph, upload, HANDLE(add_words), (void *[]){ &sum->addition });

	return add_copy(t, graph, addition, sum->result, sum->device_result, SUM_BYTES);
}

void run_executable(struct test *t, hipGraphExec_t executable)
{
	hipStream_t stream = new_stream(t);

	CALL(t, hipGraphLaunch(executable, stream));
	CALL(t, hipStreamSynchronize(stream));
}

void run_graph(struct test *t, hipGraph_t graph)
{
	run_executable(t, instantiate(t, graph));
}

size_t node_count(struct test *t, hipGraph_t graph)
{
	size_t count = SIZE_MAX;

	CALL(t, hipGraphGetNodes(graph, NULL, &count));
	return count;
}

hipGraphNodeType node_type(struct test *t, hipGraphNode_t node)
{
	hipGraphNodeType type = hipGraphNodeTypeCount;

	CALL(t, hipGraphNodeGetType(node, &type));
	return type;
}

size_t count_among(const hipGraphNode_t *list, size_t length, const hipGraphNode_t *known,
		   size_t all)
{
	size_t found = 0;

	for (size_t k = 0; k < all; k++) {
		size_t times = 0;

		for (size_t i = 0; i < length; i++)
			times += list[i] == known[k];
		found += times == 1;
	}
	return found;
}

void check_dependencies(struct test *t, hipGraphNode_t node, const hipGraphNode_t *expected,
			size_t count)
{
	size_t found = count + 1;
	hipGraphNode_t *list = host_bytes(t, found * sizeof(hipGraphNode_t));

	CALL(t, hipGraphNodeGetDependencies(node, list, &found));
	CHECK_EQ(t, found, count);
	CHECK_EQ(t, count_among(list, found, expected, count), count);
}
