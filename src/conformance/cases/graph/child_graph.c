#include "conformance/cases/graph/forms.h"

static void plan_child(struct test *t, struct job *job)
{
	job->child = new_graph(t);
	add_copy(t, job->child, NULL, target_start(job), source_start(job), job->extent.width);
}

static hipGraph_t embedded_graph(struct test *t, hipGraphNode_t node)
{
	hipGraph_t embedded = NULL;

	CALL(t, hipGraphChildGraphNodeGetGraph(node, &embedded));
	CHECK(t, embedded != NULL);
	return embedded;
}

/* Such a node has no setter: its own graph is changed instead. */
static void rewrite_child(struct test *t, hipGraphNode_t node, const struct job *job)
{
	hipGraphNode_t copy = NULL;
	size_t count = 1;

	CALL(t, hipGraphGetNodes(embedded_graph(t, node), &copy, &count));
	CALL(t, hipGraphMemcpyNodeSetParams1D(copy, target_start(job), source_start(job),
					      job->extent.width, hipMemcpyDefault));
}

static void ask_child(struct test *t, struct request *r, const struct job *job)
{
	hipGraph_t found = NULL;

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(t,
			     hipGraphAddChildGraphNode(&r->node, r->graph, r->after, r->after_count,
						       job->child),
			     r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphChildGraphNodeGetGraph(r->node, &found), r->answer);
		break;
	case VERB_SET:
		rewrite_child(t, r->node, job);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(
			t, hipGraphExecChildGraphNodeSetParams(r->executable, r->node, job->child),
			r->answer);
		break;
	}
}

const struct node_form child_form = {
	"a child graph",
	hipGraphNodeTypeGraph,
	.shapes = (const struct shape[]){ { "of one upload", .direction = hipMemcpyHostToDevice },
					  { 0 } },
	.flaws = FLAW_NO_CHILD,
	.hip_checks_kind = true,
	.ask = ask_child,
	.plan = plan_child,
};

ADDER_CASES(child_form, hipGraphAddChildGraphNode, SingleChildNode, Negative)
EXEC_SETTER_CASES(child_form, hipGraphExecChildGraphNodeSetParams, BasicFunc, Negative)

CASE(Unit_hipGraphChildGraphNodeGetGraph_Functional,
     .summary = "A child node holds its own copy of a graph, and changing that changes the node.",
     .calls = "hipGraphChildGraphNodeGetGraph")
{
	const struct scene scene = new_scene(t, &child_form, child_form.shapes);

	CHECK(t, embedded_graph(t, scene.node) != scene.first->child);
	add_empty(t, scene.first->child, NULL);
	CHECK_EQ(t, node_count(t, embedded_graph(t, scene.node)), 1);
	check_works(t, &child_form, VERB_SET);
	check_refuses(t, &child_form, VERB_GET);
}

static hipGraphNode_t add_child(struct test *t, hipGraph_t parent, hipGraph_t child)
{
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphAddChildGraphNode(&node, parent, NULL, 0, child));
	return node;
}

CASE(Unit_hipGraphAddChildGraphNode_Cmplx_NestedGraphs,
     .summary = "A graph that is nested four deep ends before the nodes that wait for it.",
     .calls = "hipGraphAddChildGraphNode")
{
	struct vector_sum *sum = new_sum(t);
	void *passed_on = sum->device_result;
	hipGraph_t graph = new_graph(t);

	add_sum(t, graph, sum);
	for (int depth = 0; depth < 4; depth++) {
		void *next = device_bytes(t, SUM_BYTES);
		hipGraph_t parent = new_graph(t);

		add_copy(t, parent, add_child(t, parent, graph), next, passed_on, SUM_BYTES);
		passed_on = next;
		graph = parent;
	}
	run_graph(t, graph);
	CHECK_SUM(t, sum);
	CHECK_DEVICE_DATA(t, passed_on, sum->expected, SUM_BYTES);
}

CASE(Unit_hipGraphExecChildGraphNodeSetParams_ChildTopology,
     .summary = "A child graph of copies and a kernel is replaced, and only the new one runs.",
     .calls = "hipGraphAddChildGraphNode hipGraphExecChildGraphNodeSetParams")
{
	struct vector_sum *replaced = new_sum(t);
	struct vector_sum *sum = new_sum(t);
	hipGraph_t parent = new_graph(t);
	hipGraph_t child = new_graph(t);
	hipGraph_t replacement = new_graph(t);

	add_sum(t, child, replaced);
	add_sum(t, replacement, sum);

	hipGraphNode_t node = add_child(t, parent, child);
	hipGraphExec_t executable = instantiate(t, parent);

	CALL(t, hipGraphExecChildGraphNodeSetParams(executable, node, replacement));
	run_executable(t, executable);
	CHECK_SUM(t, sum);
	CHECK_NO_SUM(t, replaced);
	add_empty(t, replacement, NULL);
	CHECK_REFUSED(t, hipGraphExecChildGraphNodeSetParams(executable, node, replacement));
}
