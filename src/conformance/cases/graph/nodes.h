/* Builds and runs the graphs of the cases. */
#ifndef GPUVET_CONFORMANCE_CASES_GRAPH_NODES_H
#define GPUVET_CONFORMANCE_CASES_GRAPH_NODES_H

#include "conformance/gpu/vector_sum.h"

/* `after` may be NULL. */
hipGraphNode_t add_copy(struct test *t, hipGraph_t graph, hipGraphNode_t after, void *to,
			const void *from, size_t bytes);
hipGraphNode_t add_kernel(struct test *t, hipGraph_t graph, hipGraphNode_t after, void *kernel,
			  void **arguments);
hipGraphNode_t add_empty(struct test *t, hipGraph_t graph, hipGraphNode_t after);

/* Adds the three stages, and returns the last: the copy of the result. */
hipGraphNode_t add_sum(struct test *t, hipGraph_t graph, struct vector_sum *sum);

/* Launches it, and waits. */
void run_executable(struct test *t, hipGraphExec_t executable);
void run_graph(struct test *t, hipGraph_t graph);

size_t node_count(struct test *t, hipGraph_t graph);
hipGraphNodeType node_type(struct test *t, hipGraphNode_t node);

/* An array of the nodes given, and its length. */
#define NODES(...) \
	(hipGraphNode_t[]){ __VA_ARGS__ }, G_N_ELEMENTS(((hipGraphNode_t[]){ __VA_ARGS__ }))

/* The node waits for these and no others. */
#define CHECK_DEPENDENCIES(t, node, ...) check_dependencies(t, node, NODES(__VA_ARGS__))

void check_dependencies(struct test *t, hipGraphNode_t node, const hipGraphNode_t *expected,
			size_t count);

/* How many of the known nodes the list has exactly once. */
size_t count_among(const hipGraphNode_t *list, size_t length, const hipGraphNode_t *known,
		   size_t all);

#endif
