/* Reading and changing a graph's structure. */
#include "conformance/cases/graph/nodes.h"

enum {
	BRANCHES = 3
};

/* One kernel feeds three, and a copy joins them. */
struct diamond {
	hipGraph_t graph;
	hipGraphNode_t upload, fork, branches[BRANCHES], join;
};

/* Runs it too, which shows that the edges are obeyed. */
static struct diamond new_diamond(struct test *t)
{
	const size_t all_bytes = BRANCHES * SUM_BYTES;
	struct vector_sum *sum = new_sum(t);
	const uint32_t *terms = random_bytes(t, all_bytes);
	uint32_t *outputs = device_copy(t, terms, all_bytes);
	uint32_t *joined = pinned_bytes(t, all_bytes);
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t upload =
		add_copy(t, graph, NULL, sum->device_terms, sum->terms, 2 * SUM_BYTES);
	struct diamond diamond = { .graph = graph, .upload = upload };

	diamond.fork =
		add_kernel(t, graph, upload, HANDLE(add_words), (void *[]){ &sum->addition });
	for (size_t i = 0; i < BRANCHES; i++) {
		uint32_t *own = outputs + i * SUM_WORDS;

		diamond.branches[i] =
			add_kernel(t, graph, diamond.fork, HANDLE(add_words),
				   ARGUMENTS(add_words, sum->device_result, own, own, SUM_WORDS));
	}
	CALL(t, hipGraphAddMemcpyNode1D(&diamond.join, graph, diamond.branches, BRANCHES, joined,
					outputs, all_bytes, hipMemcpyDeviceToHost));
	run_graph(t, graph);
	for (size_t i = 0; i < BRANCHES; i++)
		CHECK_DATA(t, joined + i * SUM_WORDS,
			   host_sum(t, sum->expected, terms + i * SUM_WORDS, SUM_WORDS), SUM_BYTES);
	return diamond;
}

/* `owner` is a graph or a node. */
typedef void node_query(struct test *t, void *owner, hipGraphNode_t *nodes, size_t *count,
			hipError_t answer);

static void get_nodes(struct test *t, void *graph, hipGraphNode_t *nodes, size_t *count,
		      hipError_t answer)
{
	CHECK_STATUS(t, hipGraphGetNodes(graph, nodes, count), answer);
}

static void get_roots(struct test *t, void *graph, hipGraphNode_t *nodes, size_t *count,
		      hipError_t answer)
{
	CHECK_STATUS(t, hipGraphGetRootNodes(graph, nodes, count), answer);
}

static void get_dependents(struct test *t, void *node, hipGraphNode_t *nodes, size_t *count,
			   hipError_t answer)
{
	CHECK_STATUS(t, hipGraphNodeGetDependentNodes(node, nodes, count), answer);
}

static void get_dependencies(struct test *t, void *node, hipGraphNode_t *nodes, size_t *count,
			     hipError_t answer)
{
	CHECK_STATUS(t, hipGraphNodeGetDependencies(node, nodes, count), answer);
}

/* Room for `count` nodes, each a handle that no graph has. */
static hipGraphNode_t *poisoned_list(struct test *t, size_t count)
{
	hipGraphNode_t *list = host_bytes(t, count * sizeof(hipGraphNode_t));

	for (size_t i = 0; i < count; i++)
		list[i] = (void *)list;
	return list;
}

/* In any order. Spare room is cleared, and what lies beyond it is left alone. */
static void check_lists(struct test *t, node_query *query, void *owner,
			const hipGraphNode_t *expected, size_t all)
{
	size_t count = 0;

	query(t, NULL, NULL, &count, hipErrorInvalidValue);
	query(t, owner, NULL, NULL, hipErrorInvalidValue);
	query(t, owner, NULL, &count, hipSuccess);
	CHECK_EQ(t, count, all);
	for (size_t room = all - 1; room <= all + 1; room++) {
		hipGraphNode_t *nodes = poisoned_list(t, all + 2);

		test_context(t, "room for %zu nodes", room);
		count = room;
		query(t, owner, nodes, &count, hipSuccess);
		CHECK_EQ(t, count, MIN(room, all));
		CHECK_EQ(t, count_among(nodes, count, expected, all), count);
		for (size_t i = count; i < all + 2; i++)
			CHECK_SAME(t, nodes[i], i < room ? NULL : nodes);
	}
}

CASE(Unit_hipGraphGetNodes_Positive_Functional,
     .summary = "A graph's nodes are counted, and listed into arrays of any size.",
     .calls = "hipGraphGetNodes")
{
	const struct diamond d = new_diamond(t);

	check_lists(t, get_nodes, d.graph,
		    NODES(d.upload, d.fork, d.branches[0], d.branches[1], d.branches[2], d.join));
}

CASE(Unit_hipGraphGetRootNodes_Positive_Functional,
     .summary = "The nodes that wait for none are counted, and listed into arrays of any size.",
     .calls = "hipGraphGetRootNodes")
{
	const struct diamond diamond = new_diamond(t);
	hipGraphNode_t loner = add_empty(t, diamond.graph, NULL);

	check_lists(t, get_roots, diamond.graph, NODES(diamond.upload, loner));
}

CASE(Unit_hipGraphNodeGetDependentNodes_Functional,
     .summary = "A node's three dependents are counted, and listed into arrays of any size.",
     .calls = "hipGraphNodeGetDependentNodes hipGraphAddKernelNode")
{
	const struct diamond diamond = new_diamond(t);

	check_lists(t, get_dependents, diamond.fork, diamond.branches, BRANCHES);
}

CASE(Unit_hipGraphNodeGetDependencies_Functional,
     .summary = "A node's three dependencies are counted, and listed into arrays of any size.",
     .calls = "hipGraphNodeGetDependencies hipGraphAddKernelNode")
{
	const struct diamond diamond = new_diamond(t);

	check_lists(t, get_dependencies, diamond.join, diamond.branches, BRANCHES);
}

/* The graph has just these edges, in any order. */
static void check_edges(struct test *t, hipGraph_t graph, const hipGraphNode_t *from,
			const hipGraphNode_t *to, size_t all)
{
	size_t count = SIZE_MAX;
	hipGraphNode_t *found_from = poisoned_list(t, all + 1);
	hipGraphNode_t *found_to = poisoned_list(t, all + 1);

	CALL(t, hipGraphGetEdges(graph, NULL, NULL, &count));
	CHECK_EQ(t, count, all);
	count = all + 1;
	CALL(t, hipGraphGetEdges(graph, found_from, found_to, &count));
	CHECK_EQ(t, count, all);
	CHECK(t, !found_from[all] && !found_to[all]);
	for (size_t edge = 0; edge < all; edge++) {
		size_t times = 0;

		for (size_t i = 0; i < all; i++)
			times += found_from[i] == from[edge] && found_to[i] == to[edge];
		CHECK_EQ(t, times, 1);
	}
}

CASE(Unit_hipGraphGetEdges_Positive_Functional,
     .summary = "Each edge is listed once, with both its ends; half a list is refused.",
     .calls = "hipGraphGetEdges")
{
	const struct diamond d = new_diamond(t);
	const hipGraphNode_t *branch = d.branches;
	hipGraphNode_t from[] = {
		d.upload, d.fork, d.fork, d.fork, branch[0], branch[1], branch[2]
	};
	hipGraphNode_t to[] = { d.fork, branch[0], branch[1], branch[2], d.join, d.join, d.join };
	size_t count = G_N_ELEMENTS(from);

	check_edges(t, d.graph, from, to, count);
	CHECK_STATUS(t, hipGraphGetEdges(NULL, from, to, &count), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphGetEdges(d.graph, NULL, to, &count), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphGetEdges(d.graph, from, NULL, &count), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphGetEdges(d.graph, from, to, NULL), hipErrorInvalidValue);
}

enum {
	WRITERS = 3
};

/* Nodes without edges, each of which writes its own data to one target. The last to run wins. */
struct writers {
	hipGraph_t graph;
	hipGraphNode_t nodes[WRITERS];
	const void *data[WRITERS];
	void *target;
};

static struct writers new_writers(struct test *t)
{
	struct writers writers = { .graph = new_graph(t), .target = device_bytes(t, KIB) };

	for (size_t i = 0; i < WRITERS; i++) {
		writers.data[i] = random_bytes(t, KIB);
		writers.nodes[i] = add_copy(t, writers.graph, NULL, writers.target,
					    device_copy(t, writers.data[i], KIB), KIB);
	}
	return writers;
}

static void check_last_writer(struct test *t, const struct writers *writers, size_t last)
{
	run_graph(t, writers->graph);
	CHECK_DEVICE_DATA(t, writers->target, writers->data[last], KIB);
}

CASE(Unit_hipGraphRemoveDependencies_Positive_ChangeComputeFunc,
     .summary = "As edges are added and removed, the same nodes run in every order.",
     .calls = "hipGraphAddDependencies hipGraphRemoveDependencies")
{
	static const size_t orders[][WRITERS] = { { 2, 1, 0 }, { 0, 1, 2 }, { 2, 0, 1 },
						  { 1, 2, 0 }, { 0, 2, 1 }, { 1, 0, 2 } };
	const struct writers writers = new_writers(t);

	FOR_EACH (row, orders) {
		const size_t *order = *row;
		hipGraphNode_t chain[WRITERS];

		test_context(t, "in the order %zu, %zu, %zu", order[0], order[1], order[2]);
		for (size_t i = 0; i < WRITERS; i++)
			chain[i] = writers.nodes[order[i]];
		CALL(t, hipGraphAddDependencies(writers.graph, chain, chain + 1, 2));
		check_edges(t, writers.graph, chain, chain + 1, 2);
		check_last_writer(t, &writers, order[2]);
		CALL(t, hipGraphRemoveDependencies(writers.graph, chain, chain + 1, 1));
		check_edges(t, writers.graph, chain + 1, chain + 2, 1);
		CALL(t, hipGraphRemoveDependencies(writers.graph, chain + 1, chain + 2, 1));
	}
}

CASE(Unit_hipGraphAddDependencies_Negative_Parameters,
     .summary = "An edge cannot be added twice, nor one that loops or leaves the graph.",
     .calls = "hipGraphAddDependencies")
{
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t first = add_empty(t, graph, NULL);
	hipGraphNode_t second = add_empty(t, graph, first);
	hipGraphNode_t stranger = add_empty(t, new_graph(t), NULL);
	const struct {
		const char *why;
		const hipGraphNode_t *from, *to;
	} edges[] = {
		{ "again", &first, &second },
		{ "to itself", &first, &first },
		{ "to another graph", &first, &stranger },
		{ "from another graph", &stranger, &first },
		{ "from nowhere", NULL, &first },
		{ "to nowhere", &first, NULL },
	};

	FOR_EACH (edge, edges) {
		test_context(t, "%s", edge->why);
		CHECK_STATUS(t, hipGraphAddDependencies(graph, edge->from, edge->to, 1),
			     hipErrorInvalidValue);
		check_edges(t, graph, &first, &second, 1);
	}
}

CASE(Unit_hipGraphRemoveDependencies_Negative_Parameters,
     .summary = "Only an edge that the graph has can be removed, and only once.",
     .calls = "hipGraphRemoveDependencies")
{
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t first = add_empty(t, graph, NULL);
	hipGraphNode_t second = add_empty(t, graph, first);

	CHECK_STATUS(t, hipGraphRemoveDependencies(graph, &second, &first, 1),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphRemoveDependencies(new_graph(t), &first, &second, 1),
		     hipErrorInvalidValue);
	check_edges(t, graph, &first, &second, 1);
	CALL(t, hipGraphRemoveDependencies(graph, &first, &second, 1));
	CHECK_STATUS(t, hipGraphRemoveDependencies(graph, &first, &second, 1),
		     hipErrorInvalidValue);
}

CASE(Unit_hipGraphDestroyNode_DestroyDependencyNode,
     .summary = "A destroyed node takes its edges with it, and no longer runs.",
     .calls = "hipGraphDestroyNode")
{
	const struct writers writers = new_writers(t);

	CALL(t, hipGraphAddDependencies(writers.graph, writers.nodes, writers.nodes + 1, 2));
	CALL(t, hipGraphDestroyNode(writers.nodes[2]));
	CHECK_EQ(t, node_count(t, writers.graph), 2);
	check_edges(t, writers.graph, writers.nodes, writers.nodes + 1, 1);
	check_last_writer(t, &writers, 1);
	CHECK_STATUS(t, hipGraphDestroyNode(NULL), hipErrorInvalidValue);
}

CASE(Unit_hipGraphAddEmptyNode_BarrierFunc,
     .summary = "An empty node holds its dependents until all its dependencies have run.",
     .calls = "hipGraphAddEmptyNode")
{
	const struct writers writers = new_writers(t);
	hipGraphNode_t barrier = NULL;

	CHECK_STATUS(t, hipGraphAddEmptyNode(&barrier, NULL, NULL, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphAddEmptyNode(&barrier, writers.graph, NULL, 1),
		     hipErrorInvalidValue);
	CALL(t, hipGraphAddEmptyNode(&barrier, writers.graph, writers.nodes + 1, 2));
	CHECK_EQ(t, node_type(t, barrier), hipGraphNodeTypeEmpty);
	CHECK_DEPENDENCIES(t, barrier, writers.nodes[1], writers.nodes[2]);
	CALL(t, hipGraphAddDependencies(writers.graph, &barrier, writers.nodes, 1));
	check_last_writer(t, &writers, 0);
}
