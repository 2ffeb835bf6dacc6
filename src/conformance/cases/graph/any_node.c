/* The calls that take a node of any kind. */
#include "conformance/cases/graph/forms.h"

static const struct node_form *const all_forms[] = {
	&kernel_form, &copy_form, &line_copy_form, &to_symbol_form, &from_symbol_form,
	&fill_form,   &host_form, &child_form,	   &record_form,    &wait_form,
};

static struct scene first_scene(struct test *t, const struct node_form *form)
{
	return new_scene(t, form, form->shapes);
}

CASE(Unit_hipGraphNodeGetType_NodeType, .summary = "Each form of node reports its kind.",
     .calls = "hipGraphNodeGetType")
{
	hipGraphNodeType type = hipGraphNodeTypeCount;

	FOR_EACH (form, all_forms)
		CHECK_EQ(t, node_type(t, first_scene(t, *form).node), (*form)->type);
	CHECK_STATUS(t, hipGraphNodeGetType(NULL, &type), hipErrorInvalidValue);
}

static hipGraph_t clone_graph(struct test *t, hipGraph_t original)
{
	hipGraph_t clone = NULL;

	CALL(t, hipGraphClone(&clone, original));
	CHECK(t, clone && clone != original);
	test_defer(t, release_graph, clone);
	return clone;
}

static hipGraphNode_t find_in_clone(struct test *t, hipGraphNode_t original, hipGraph_t clone)
{
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphNodeFindInClone(&node, original, clone));
	CHECK(t, node && node != original);
	return node;
}

CASE(Unit_hipGraphClone_Functional,
     .summary = "A clone has each form of node with its edges, and changes without the original.",
     .calls = "hipGraphClone hipGraphNodeFindInClone")
{
	FOR_EACH (form, all_forms) {
		const struct scene scene = first_scene(t, *form);
		hipGraph_t clone = clone_graph(t, scene.graph);
		hipGraphNode_t node = find_in_clone(t, scene.node, clone);
		hipGraphNode_t before = find_in_clone(t, scene.before, clone);

		CHECK_DEPENDENCIES(t, node, before);
		check_launch(t, &scene, instantiate(t, clone), scene.first);
		set_node(t, node, scene.second);
		check_launch(t, &scene, instantiate(t, clone), scene.second);
		check_launch(t, &scene, instantiate(t, scene.graph), scene.first);
	}
}

CASE(Unit_hipGraphNodeFindInClone_Negative,
     .summary = "Only a node that was cloned, and is still there, is found in a clone.",
     .calls = "hipGraphClone hipGraphNodeFindInClone")
{
	hipGraph_t original = new_graph(t);
	hipGraphNode_t early = add_empty(t, original, NULL);
	hipGraph_t clone = clone_graph(t, original);
	hipGraphNode_t late = add_empty(t, original, early);
	hipGraphNode_t found = NULL;

	CHECK_STATUS(t, hipGraphNodeFindInClone(&found, late, clone), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphNodeFindInClone(&found, early, new_graph(t)), hipErrorInvalidValue);
	CALL(t, hipGraphDestroyNode(find_in_clone(t, early, clone)));
	CHECK_STATUS(t, hipGraphNodeFindInClone(&found, early, clone), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphClone(&clone, NULL), hipErrorInvalidValue);
}

static bool can_be_disabled(const struct node_form *form)
{
	return form->type == hipGraphNodeTypeKernel || form->type == hipGraphNodeTypeMemcpy ||
	       form->type == hipGraphNodeTypeMemset;
}

static unsigned is_enabled(struct test *t, hipGraphExec_t executable, hipGraphNode_t node)
{
	unsigned found = UINT_MAX;

	CALL(t, hipGraphNodeGetEnabled(executable, node, &found));
	return found;
}

CASE(Unit_hipGraphNodeSetEnabled_Functional_Basic,
     .summary = "A disabled kernel, copy or fill does nothing, and works again once enabled.",
     .calls = "hipGraphNodeSetEnabled hipGraphNodeGetEnabled")
{
	FOR_EACH (form, all_forms) {
		if (!can_be_disabled(*form))
			continue;

		const struct scene scene = first_scene(t, *form);
		hipGraphExec_t executable = instantiate(t, scene.graph);

		CHECK_EQ(t, is_enabled(t, executable, scene.node), 1);
		for (unsigned enabled = 0; enabled <= 1; enabled++) {
			CALL(t, hipGraphNodeSetEnabled(executable, scene.node, enabled));
			CHECK_EQ(t, is_enabled(t, executable, scene.node), enabled);
			CHECK_EQ(t, is_enabled(t, executable, scene.after), 1);
			check_launch(t, &scene, executable, enabled ? scene.first : NULL);
		}
	}
}

CASE(Unit_hipGraphNodeSetEnabled_Negative_Functional,
     .summary = "Other kinds of node, and nodes of other graphs, cannot be disabled.",
     .calls = "hipGraphNodeSetEnabled hipGraphNodeGetEnabled")
{
	FOR_EACH (form, all_forms) {
		const struct scene scene = first_scene(t, *form);
		hipGraphExec_t executable = instantiate(
			t, can_be_disabled(*form) ? clone_graph(t, scene.graph) : scene.graph);
		unsigned found = 0;

		CHECK_STATUS(t, hipGraphNodeSetEnabled(executable, scene.node, 0),
			     hipErrorInvalidValue);
		CHECK_STATUS(t, hipGraphNodeGetEnabled(executable, scene.node, &found),
			     hipErrorInvalidValue);
	}
}

/* Returns the node at fault. */
static hipGraphNode_t check_update(struct test *t, hipGraphExec_t executable, hipGraph_t graph,
				   hipGraphExecUpdateResult expected)
{
	const bool is_possible = expected == hipGraphExecUpdateSuccess;
	hipGraphExecUpdateResult result = hipGraphExecUpdateError;
	hipGraphNode_t at_fault = NULL;

	CHECK_STATUS(t, hipGraphExecUpdate(executable, graph, &at_fault, &result),
		     is_possible ? hipSuccess : hipErrorGraphExecUpdateFailure);
	CHECK_EQ(t, result, expected);
	return at_fault;
}

static void check_updates(struct test *t, const struct node_form *form)
{
	const struct scene scene = first_scene(t, form);
	hipGraphExec_t executable = instantiate(t, scene.graph);
	hipGraph_t other = clone_graph(t, scene.graph);

	set_node(t, find_in_clone(t, scene.node, other), scene.second);
	check_update(t, executable, other, hipGraphExecUpdateSuccess);
	check_launch(t, &scene, executable, scene.second);
	check_update(t, executable, scene.graph, hipGraphExecUpdateSuccess);
	check_launch(t, &scene, executable, scene.first);
}

CASE(Unit_hipGraphExecUpdate_Functional,
     .summary = "An executable takes on the parameters of another graph of the same structure.",
     .calls = "hipGraphExecUpdate")
{
	FOR_EACH (form, all_forms) {
		if (*form != &child_form && *form != &to_symbol_form)
			check_updates(t, *form);
	}
}

/* A case of its own, since HIP 7.2 reports success and goes on launching the old child. */
CASE(Unit_hipGraphExecUpdate_Functional_ChildGraph,
     .summary = "An update reaches the nodes of a child graph.", .calls = "hipGraphExecUpdate")
{
	check_updates(t, &child_form);
}

/* A case of its own, since HIP 7.2 swaps the variable and the source, and so refuses. */
CASE(Unit_hipGraphExecUpdate_Functional_ToSymbol,
     .summary = "An update points a copy at another variable.", .calls = "hipGraphExecUpdate")
{
	check_updates(t, &to_symbol_form);
}

CASE(Unit_hipGraphExecUpdate_Negative_CountDiffer,
     .summary = "An update from a graph with one more node fails, and changes nothing.",
     .calls = "hipGraphExecUpdate")
{
	const struct scene scene = first_scene(t, &kernel_form);
	hipGraphExec_t executable = instantiate(t, scene.graph);

	set_node(t, scene.node, scene.second);
	add_empty(t, scene.graph, scene.after);
	CHECK_SAME(t,
		   check_update(t, executable, scene.graph, hipGraphExecUpdateErrorTopologyChanged),
		   NULL);
	check_launch(t, &scene, executable, scene.first);
}

CASE(Unit_hipGraphExecUpdate_Negative_Dependent_NodesDiffer,
     .summary = "An update from a graph with one more edge fails.", .calls = "hipGraphExecUpdate")
{
	const struct scene scene = first_scene(t, &kernel_form);
	hipGraphExec_t executable = instantiate(t, scene.graph);

	CALL(t, hipGraphAddDependencies(scene.graph, &scene.before, &scene.after, 1));
	CHECK_SAME(t,
		   check_update(t, executable, scene.graph, hipGraphExecUpdateErrorTopologyChanged),
		   scene.after);
}

CASE(Unit_hipGraphExecUpdate_Negative_NodeType_Changed,
     .summary = "An update that would turn a kernel into a fill fails, and names the node.",
     .calls = "hipGraphExecUpdate")
{
	hipGraphExec_t executable = instantiate(t, first_scene(t, &kernel_form).graph);
	const struct scene other = first_scene(t, &fill_form);

	CHECK_SAME(t,
		   check_update(t, executable, other.graph, hipGraphExecUpdateErrorNodeTypeChanged),
		   other.node);
}

/* CUDA's members of the union are later versions of the typed calls' structures. */
static void describe(struct test *t, const struct job *job, hipGraphNodeParams *any)
{
	memset(any, 0, sizeof(*any));
	any->type = job->form->type;
	if (any->type == hipGraphNodeTypeKernel) {
		const hipKernelNodeParams launch = kernel_parameters(t, job);

		memcpy(&any->kernel, &launch, sizeof(launch));
	} else if (any->type == hipGraphNodeTypeMemset) {
		const hipMemsetParams fill = fill_parameters(job);

		memcpy(&any->memset, &fill, sizeof(fill));
	} else if (any->type == hipGraphNodeTypeHost) {
		const hipHostNodeParams call = host_parameters(job);

		memcpy(&any->host, &call, sizeof(call));
	} else {
		any->memcpy.copyParams = copy_parameters(job);
	}
}

static void ask_any(struct test *t, struct request *r, const struct job *job)
{
	hipGraphNodeParams any;

	describe(t, job, &any);
	if (r->verb == VERB_ADD)
		CHECK_STATUS(t, hipGraphAddNode(&r->node, r->graph, r->after, r->after_count, &any),
			     r->answer);
	else if (r->verb == VERB_SET)
		CHECK_STATUS(t, hipGraphNodeSetParams(r->node, &any), r->answer);
	else
		CHECK_STATUS(t, hipGraphExecNodeSetParams(r->executable, r->node, &any), r->answer);
}

static void check_untyped_call(struct test *t, enum verb verb)
{
	const struct node_form forms[] = { kernel_form, copy_form, fill_form, host_form };

	FOR_EACH (typed, forms) {
		struct node_form form = *typed;

		form.ask = ask_any;
		/* HIP does not look for a missing kernel or function in all of these calls. */
		form.flaws &= FLAW_NO_SOURCE | FLAW_NO_TARGET | FLAW_PAST_END;
		check_works(t, &form, verb);
		check_refuses(t, &form, verb);
	}
}

CASE(Unit_hipGraphAddNode_Positive_Basic,
     .summary = "The call for any kind adds kernels, copies, fills and host nodes that work.",
     .calls = "hipGraphAddNode")
{
	check_untyped_call(t, VERB_ADD);
}

CASE(Unit_hipGraphNodeSetParams_Positive_Basic,
     .summary = "The setter for any kind changes kernels, copies, fills and host nodes.",
     .calls = "hipGraphNodeSetParams")
{
	check_untyped_call(t, VERB_SET);
}

CASE(Unit_hipGraphExecNodeSetParams_Positive_Basic,
     .summary = "The setter for any kind changes the nodes of an executable graph.",
     .calls = "hipGraphExecNodeSetParams")
{
	check_untyped_call(t, VERB_SET_INSTANTIATED);
}
