#include "conformance/cases/graph/forms.h"

static void copy_on_host(void *own)
{
	const struct job *job = own;

	memcpy(target_start(job), source_start(job), job->extent.width);
}

static void plan_host_call(struct test *t, struct job *job)
{
	(void)t;
	job->function = copy_on_host;
}

hipHostNodeParams host_parameters(const struct job *job)
{
	return (hipHostNodeParams){ job->function, (void *)job };
}

static void ask_host(struct test *t, struct request *r, const struct job *job)
{
	const hipHostNodeParams call = host_parameters(job);
	hipHostNodeParams found = { 0 };

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(
			t, hipGraphAddHostNode(&r->node, r->graph, r->after, r->after_count, &call),
			r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphHostNodeGetParams(r->node, &found), r->answer);
		if (r->answer == hipSuccess)
			CHECK(t, found.fn == call.fn && found.userData == call.userData);
		break;
	case VERB_SET:
		CHECK_STATUS(t, hipGraphHostNodeSetParams(r->node, &call), r->answer);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(t, hipGraphExecHostNodeSetParams(r->executable, r->node, &call),
			     r->answer);
		break;
	}
}

const struct node_form host_form = {
	"a host node",
	hipGraphNodeTypeHost,
	.shapes = (const struct shape[]){ { "on the host", .direction = hipMemcpyHostToHost },
					  { 0 } },
	.flaws = FLAW_NO_FUNCTION,
	.ask = ask_host,
	.plan = plan_host_call,
};

ADDER_CASES(host_form, hipGraphAddHostNode, BasicFunc, Negative)
GETTER_CASES(host_form, hipGraphHostNodeGetParams, Functional, Negative)
SETTER_CASES(host_form, hipGraphHostNodeSetParams, BasicFunc, Negative)
EXEC_SETTER_CASES(host_form, hipGraphExecHostNodeSetParams, BasicFunc, Negative)

/* What a host node saw of a sum when it ran. */
struct witness {
	const struct vector_sum *sum;
	uint32_t seen[SUM_WORDS];
	unsigned calls;
	unsigned wrong_calls;
};

static void look_at_sum(void *own)
{
	struct witness *witness = own;

	memcpy(witness->seen, witness->sum->result, SUM_BYTES);
	witness->calls++;
}

static void must_not_run(void *own)
{
	((struct witness *)own)->wrong_calls++;
}

/* A graph of a sum, to which a host node is yet to be added. */
struct watched_sum {
	hipGraph_t graph;
	hipGraphNode_t last;
	struct witness *witness;
};

static struct watched_sum new_watched_sum(struct test *t)
{
	struct vector_sum *sum = new_sum(t);
	struct watched_sum watched = { .graph = new_graph(t),
				       .witness = host_bytes(t, sizeof(struct witness)) };

	watched.last = add_sum(t, watched.graph, sum);
	watched.witness->sum = sum;
	return watched;
}

static struct watched_sum clone_watched_sum(struct test *t, const struct watched_sum *original)
{
	struct watched_sum clone = { .witness = original->witness };

	CALL(t, hipGraphClone(&clone.graph, original->graph));
	test_defer(t, release_graph, clone.graph);
	CALL(t, hipGraphNodeFindInClone(&clone.last, original->last, clone.graph));
	return clone;
}

static void add_host_node(struct test *t, struct watched_sum *watched, void (*function)(void *),
			  void *data)
{
	hipGraphNode_t after = watched->last;

	CALL(t, hipGraphAddHostNode(&watched->last, watched->graph, &after, 1,
				    &(hipHostNodeParams){ function, data }));
}

static void check_parameters(struct test *t, const struct watched_sum *watched,
			     void (*function)(void *), const void *data)
{
	hipHostNodeParams found = { 0 };

	CALL(t, hipGraphHostNodeGetParams(watched->last, &found));
	CHECK_SAME(t, found.fn, function);
	CHECK_SAME(t, found.userData, data);
}

static void check_node_sees_sum(struct test *t, const struct watched_sum *watched)
{
	struct witness *witness = watched->witness;

	check_parameters(t, watched, look_at_sum, witness);
	run_graph(t, watched->graph);
	CHECK_EQ(t, witness->calls, 1);
	CHECK_EQ(t, witness->wrong_calls, 0);
	CHECK_DATA(t, witness->seen, witness->sum->expected, SUM_BYTES);
}

CASE(Unit_hipGraphHostNodeGetParams_BasicFunc,
     .summary = "A host node's function and data read back as they were added, and it runs.",
     .calls = "hipGraphAddHostNode hipGraphHostNodeGetParams")
{
	struct watched_sum watched = new_watched_sum(t);

	add_host_node(t, &watched, look_at_sum, watched.witness);
	check_node_sees_sum(t, &watched);
}

CASE(Unit_hipGraphHostNodeGetParams_SetParams,
     .summary = "A host node's new function and data read back, and are the ones that run.",
     .calls = "hipGraphHostNodeSetParams hipGraphHostNodeGetParams")
{
	struct watched_sum watched = new_watched_sum(t);

	add_host_node(t, &watched, must_not_run, host_bytes(t, sizeof(struct witness)));
	CALL(t, hipGraphHostNodeSetParams(watched.last,
					  &(hipHostNodeParams){ look_at_sum, watched.witness }));
	check_node_sees_sum(t, &watched);
}

CASE(Unit_hipGraphAddHostNode_ClonedGraphwithHostNode,
     .summary =
	     "A host node added to a clone runs after its dependencies, and not in the original.",
     .calls = "hipGraphClone hipGraphNodeFindInClone hipGraphAddHostNode")
{
	const struct watched_sum original = new_watched_sum(t);
	struct watched_sum clone = clone_watched_sum(t, &original);

	add_host_node(t, &clone, look_at_sum, clone.witness);
	check_node_sees_sum(t, &clone);
	run_graph(t, original.graph);
	CHECK_EQ(t, original.witness->calls, 1);
}

CASE(Unit_hipGraphHostNodeGetParams_ClonedGraphwithHostNode,
     .summary = "A clone's host node starts as the original's, and changes without it.",
     .calls = "hipGraphClone hipGraphHostNodeGetParams hipGraphHostNodeSetParams")
{
	struct watched_sum original = new_watched_sum(t);

	add_host_node(t, &original, must_not_run, original.witness);

	const struct watched_sum clone = clone_watched_sum(t, &original);

	check_parameters(t, &clone, must_not_run, original.witness);
	CALL(t, hipGraphHostNodeSetParams(clone.last,
					  &(hipHostNodeParams){ look_at_sum, clone.witness }));
	check_node_sees_sum(t, &clone);
	check_parameters(t, &original, must_not_run, original.witness);
}
