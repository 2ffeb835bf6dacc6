/* Memory that graphs allocate and free. Every case frees what its launches allocated. */
#include "conformance/cases/graph/nodes.h"
#include "conformance/cases/pool/pools.h"

/* Whole blocks of both vendors' allocators. */
#define BLOCK_BYTES (4 * MIB)

/* A graph that allocates a block, and passes data through the block's end. */
struct passage {
	hipGraph_t graph;
	hipGraphNode_t allocation, last;
	uint8_t *block, *end;
	void *source, *result;
};

static hipMemAllocNodeParams block_parameters(const struct test *t)
{
	return (hipMemAllocNodeParams){ .poolProps = pool_properties(t), .bytesize = BLOCK_BYTES };
}

/* Kernels carry the data, since HIP looks up a copy's memory before a launch has mapped it. */
static hipGraphNode_t add_carrier(struct test *t, hipGraph_t graph, hipGraphNode_t after, void *to,
				  const void *from)
{
	return add_kernel(
		t, graph, after, HANDLE(add_words),
		ARGUMENTS(add_words, from, device_bytes(t, KIB), to, KIB / sizeof(uint32_t)));
}

static struct passage new_passage(struct test *t)
{
	hipMemAllocNodeParams parameters = block_parameters(t);
	struct passage passage = { .source = pinned_bytes(t, KIB), .result = pinned_bytes(t, KIB) };

	passage.graph = new_graph(t);
	CALL(t, hipGraphAddMemAllocNode(&passage.allocation, passage.graph, NULL, 0, &parameters));
	CHECK(t, passage.allocation && parameters.dptr);
	passage.block = parameters.dptr;
	passage.end = passage.block + BLOCK_BYTES - KIB;

	hipGraphNode_t inward =
		add_carrier(t, passage.graph, passage.allocation, passage.end, passage.source);

	passage.last = add_carrier(t, passage.graph, inward, passage.result, passage.end);
	return passage;
}

static hipGraphNode_t add_free(struct test *t, hipGraph_t graph, hipGraphNode_t after, void *block)
{
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphAddMemFreeNode(&node, graph, after ? &after : NULL, after != NULL, block));
	CHECK(t, node != NULL);
	return node;
}

static void check_passes(struct test *t, const struct passage *passage, hipGraphExec_t executable)
{
	memcpy(passage->source, random_bytes(t, KIB), KIB);
	run_executable(t, executable);
	CHECK_DATA(t, passage->result, passage->source, KIB);
}

static void free_block(struct test *t, const struct passage *passage)
{
	CALL(t, hipFreeAsync(passage->block, NULL));
	CALL(t, hipStreamSynchronize(NULL));
}

CASE(Unit_hipGraphAddMemAllocNode_Positive_FreeInGraph,
     .summary = "A graph that allocates, uses and frees memory can be launched again and again.",
     .calls = "hipGraphAddMemAllocNode hipGraphAddMemFreeNode", .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipGraphNode_t release = add_free(t, passage.graph, passage.last, passage.block);
	hipGraphExec_t executable = instantiate(t, passage.graph);

	CHECK_EQ(t, node_type(t, passage.allocation), hipGraphNodeTypeMemAlloc);
	CHECK_EQ(t, node_type(t, release), hipGraphNodeTypeMemFree);
	for (int launch = 0; launch < 3; launch++)
		check_passes(t, &passage, executable);
}

CASE(Unit_hipGraphAddMemAllocNode_Positive_FreeOutsideStream,
     .summary = "Memory that a graph does not free outlives the launch, and bars another launch.",
     .calls = "hipGraphAddMemAllocNode hipGraphLaunch", .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipGraphExec_t executable = instantiate(t, passage.graph);

	check_passes(t, &passage, executable);
	CHECK_DEVICE_DATA(t, passage.end, passage.source, KIB);
	CHECK_STATUS(t, hipGraphLaunch(executable, NULL), hipErrorInvalidValue);
	free_block(t, &passage);
}

CASE(Unit_hipGraphAddMemAllocNode_Positive_FreeSeparateGraph,
     .summary = "One graph can read and free the memory that another allocated.",
     .calls = "hipGraphAddMemAllocNode hipGraphAddMemFreeNode", .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	void *seen = pinned_bytes(t, KIB);
	hipGraph_t reader = new_graph(t);

	add_free(t, reader, add_carrier(t, reader, NULL, seen, passage.end), passage.block);
	check_passes(t, &passage, instantiate(t, passage.graph));
	run_graph(t, reader);
	CHECK_DATA(t, seen, passage.source, KIB);
}

CASE(Unit_hipGraphInstantiateWithFlags_FlagAutoFreeOnLaunch_check,
     .summary = "With automatic freeing, a graph that frees nothing can be launched again.",
     .calls = "hipGraphInstantiateWithFlags", .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipGraphExec_t executable = NULL;

	CALL(t, hipGraphInstantiateWithFlags(&executable, passage.graph,
					     hipGraphInstantiateFlagAutoFreeOnLaunch));
	test_defer(t, release_executable, executable);
	for (int launch = 0; launch < 3; launch++)
		check_passes(t, &passage, executable);
	free_block(t, &passage);
}

CASE(Unit_hipGraphMem_Alloc_Free_NodeGetParams_Functional,
     .summary = "Allocation and free nodes report their memory, and neither passes for the other.",
     .calls = "hipGraphMemAllocNodeGetParams hipGraphMemFreeNodeGetParams",
     .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipGraphNode_t release = add_free(t, passage.graph, passage.last, passage.block);
	hipMemAllocNodeParams found = { .poolProps.location.id = -1 };
	void *freed = NULL;

	CALL(t, hipGraphMemAllocNodeGetParams(passage.allocation, &found));
	CHECK_SAME(t, found.dptr, passage.block);
	CHECK_EQ(t, found.bytesize, BLOCK_BYTES);
	CHECK_EQ(t, found.accessDescCount, 0);
	CHECK_EQ(t, found.poolProps.allocType, hipMemAllocationTypePinned);
	CHECK_EQ(t, found.poolProps.location.type, hipMemLocationTypeDevice);
	CHECK_EQ(t, found.poolProps.location.id, t->device);
	CALL(t, hipGraphMemFreeNodeGetParams(release, (void *)&freed));
	CHECK_SAME(t, freed, passage.block);
	CHECK_STATUS(t, hipGraphMemAllocNodeGetParams(release, &found), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphMemFreeNodeGetParams(passage.allocation, (void *)&freed),
		     hipErrorInvalidValue);
}

CASE(Unit_hipGraphAddMemAllocNode_Negative_Params,
     .summary = "A graph allocates only pinned memory, on a device that exists.",
     .calls = "hipGraphAddMemAllocNode", .needs = NEED_MEMORY_POOLS)
{
	const hipMemAllocNodeParams sound = block_parameters(t);
	hipMemAllocNodeParams flawed[] = { sound, sound, sound };
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t node = NULL;

	flawed[0].poolProps.allocType = hipMemAllocationTypeInvalid;
	flawed[1].poolProps.location.type = hipMemLocationTypeInvalid;
	flawed[2].poolProps.location.id = device_count(t);
	FOR_EACH (parameters, flawed) {
		test_context(t, "flaw %td", parameters - flawed);
		CHECK_STATUS(t, hipGraphAddMemAllocNode(&node, graph, NULL, 0, parameters),
			     hipErrorInvalidValue);
	}
	CHECK_EQ(t, node_count(t, graph), 0);
}

CASE(Unit_hipGraphAddMemFreeNode_Negative_Params,
     .summary = "A graph frees only what a graph allocated, and only once.",
     .calls = "hipGraphAddMemFreeNode", .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipGraphNode_t release = add_free(t, passage.graph, passage.last, passage.block);
	void *const addresses[] = { NULL, device_bytes(t, KIB), passage.block };
	hipGraphNode_t node = NULL;

	FOR_EACH (address, addresses) {
		test_context(t, "address %td", address - addresses);
		CHECK_STATUS(t, hipGraphAddMemFreeNode(&node, passage.graph, &release, 1, *address),
			     hipErrorInvalidValue);
	}
}

CASE(Unit_hipGraphAddMemAllocNode_Negative_NotSupported,
     .summary = "A graph that allocates has one executable at most, no clone, and keeps its nodes.",
     .calls = "hipGraphInstantiateWithFlags hipGraphClone hipGraphDestroyNode",
     .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipGraphExec_t second = NULL;
	hipGraph_t clone = NULL;

	add_free(t, passage.graph, passage.last, passage.block);

	hipGraphExec_t executable = instantiate(t, passage.graph);

	CHECK_STATUS(t, hipGraphInstantiateWithFlags(&second, passage.graph, 0),
		     hipErrorNotSupported);
	CHECK_STATUS(t, hipGraphClone(&clone, passage.graph), hipErrorNotSupported);
	CHECK_REFUSED(t, hipGraphDestroyNode(passage.allocation));
	check_passes(t, &passage, executable);
}

static uint64_t graph_memory(struct test *t, hipGraphMemAttributeType attribute)
{
	uint64_t bytes = UINT64_MAX;

	CALL(t, hipDeviceGetGraphMemAttribute(t->device, attribute, &bytes));
	return bytes;
}

static const struct counter {
	hipGraphMemAttributeType current, high;
} counters[] = {
	{ hipGraphMemAttrUsedMemCurrent, hipGraphMemAttrUsedMemHigh },
	{ hipGraphMemAttrReservedMemCurrent, hipGraphMemAttrReservedMemHigh },
};

/* The counters are the whole process's, so only a new worker knows what they must be. */
CASE(Unit_hipDeviceGetGraphMemAttribute_Functional,
     .summary = "The counters rise with a launch, fall with a trim, and their peaks can be reset.",
     .calls = "hipDeviceGetGraphMemAttribute hipDeviceSetGraphMemAttribute hipDeviceGraphMemTrim",
     .needs = NEED_MEMORY_POOLS, .needs_own_worker = true)
{
	FOR_EACH (counter, counters) {
		CHECK_EQ(t, graph_memory(t, counter->current), 0);
		CHECK_EQ(t, graph_memory(t, counter->high), 0);
	}

	const struct passage passage = new_passage(t);

	check_passes(t, &passage, instantiate(t, passage.graph));
	CALL(t, hipDeviceGraphMemTrim(t->device));
	CHECK_DEVICE_DATA(t, passage.end, passage.source, KIB);
	FOR_EACH (counter, counters)
		CHECK_GE(t, graph_memory(t, counter->current), BLOCK_BYTES);
	free_block(t, &passage);
	CALL(t, hipDeviceGraphMemTrim(t->device));
	FOR_EACH (counter, counters) {
		CHECK_EQ(t, graph_memory(t, counter->current), 0);
		CHECK_GE(t, graph_memory(t, counter->high), BLOCK_BYTES);
		CALL(t, hipDeviceSetGraphMemAttribute(t->device, counter->high, &(uint64_t){ 0 }));
		CHECK_EQ(t, graph_memory(t, counter->high), 0);
	}
}

CASE(Unit_hipDeviceSetGraphMemAttribute_Negative_Parameters,
     .summary = "Only a peak can be set, only to 0, and only on a device that exists.",
     .calls = "hipDeviceGetGraphMemAttribute hipDeviceSetGraphMemAttribute hipDeviceGraphMemTrim",
     .needs = NEED_MEMORY_POOLS)
{
	const int absent = device_count(t);
	uint64_t zero = 0;
	uint64_t bytes = 1;

	FOR_EACH (counter, counters) {
		CHECK_STATUS(t, hipDeviceSetGraphMemAttribute(t->device, counter->current, &zero),
			     hipErrorInvalidValue);
		CHECK_STATUS(t, hipDeviceSetGraphMemAttribute(t->device, counter->high, &bytes),
			     hipErrorInvalidValue);
		CHECK_STATUS(t, hipDeviceSetGraphMemAttribute(absent, counter->high, &zero),
			     hipErrorInvalidDevice);
		CHECK_STATUS(t, hipDeviceGetGraphMemAttribute(absent, counter->high, &bytes),
			     hipErrorInvalidDevice);
	}
	CHECK_STATUS(t,
		     hipDeviceGetGraphMemAttribute(t->device, (hipGraphMemAttributeType)99, &bytes),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipDeviceGraphMemTrim(absent), hipErrorInvalidDevice);
}

CASE(Unit_hipGraphUpload_Functional,
     .summary = "An upload runs nothing, and the launch after it works.", .calls = "hipGraphUpload",
     .needs = NEED_MEMORY_POOLS)
{
	const struct passage passage = new_passage(t);
	hipStream_t stream = new_stream(t);

	add_free(t, passage.graph, passage.last, passage.block);
	memcpy(passage.source, random_bytes(t, KIB), KIB);
	CALL(t, hipDeviceGraphMemTrim(t->device));

	const uint64_t before = graph_memory(t, hipGraphMemAttrReservedMemCurrent);
	hipGraphExec_t executable = instantiate(t, passage.graph);

	CALL(t, hipGraphUpload(executable, stream));
	CALL(t, hipStreamSynchronize(stream));
	CHECK_DATA(t, passage.result, host_bytes(t, KIB), KIB);
	/* CUDA's upload backs the graph's allocations. HIP's has nothing to do. */
	CHECK(t, graph_memory(t, hipGraphMemAttrReservedMemCurrent) > before || IS_AMD);
	check_passes(t, &passage, executable);
	CHECK_STATUS(t, hipGraphUpload(NULL, stream), hipErrorInvalidValue);
}
