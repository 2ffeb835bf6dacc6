#include "conformance/cases/graph/forms.h"

union kernel_arguments {
	struct add_words addition;
	struct square_words squaring;
};

/* The first job adds the source to the target, and the second squares the target. */
static void plan_kernel(struct test *t, struct job *job)
{
	const uint32_t *source = (const void *)(job->source_data + job->from.x);
	const uint32_t *old = (const void *)(job->initial + job->to.x);
	uint32_t *result = (void *)(job->expected + job->to.x);

	(void)t;
	job->kernel = job->is_second ? HANDLE(square_words) : HANDLE(add_words);
	for (size_t i = 0; i < job->extent.width / sizeof(uint32_t); i++)
		result[i] = job->is_second ? old[i] * old[i] : old[i] + source[i];
}

hipKernelNodeParams kernel_parameters(struct test *t, const struct job *job)
{
	union kernel_arguments *arguments = host_bytes(t, sizeof(*arguments));
	void **list = host_bytes(t, sizeof(*list));
	const uint64_t count = job->extent.width / sizeof(uint32_t);
	uint32_t *words = target_start(job);

	if (job->is_second)
		arguments->squaring = (struct square_words){ words, count };
	else
		arguments->addition = (struct add_words){ words, source_start(job), words, count };
	*list = arguments;
	return (hipKernelNodeParams){ .func = job->kernel,
				      .gridDim = DIM(job->is_second ? 3 : 2),
				      .blockDim = DIM(job->is_second ? 32 : 64),
				      .sharedMemBytes = job->is_second ? 512 : 0,
				      .kernelParams = list };
}

static bool is_same_size(dim3 a, dim3 b)
{
	return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void check_same_launch(struct test *t, const hipKernelNodeParams *found,
			      const hipKernelNodeParams *launch)
{
	const size_t bytes = launch->func == HANDLE(add_words) ? sizeof(struct add_words)
							       : sizeof(struct square_words);

	CHECK_SAME(t, found->func, launch->func);
	CHECK(t, is_same_size(found->gridDim, launch->gridDim));
	CHECK(t, is_same_size(found->blockDim, launch->blockDim));
	CHECK_EQ(t, found->sharedMemBytes, launch->sharedMemBytes);
	CHECK(t, found->kernelParams &&
			 memcmp(found->kernelParams[0], launch->kernelParams[0], bytes) == 0);
}

static void ask_kernel(struct test *t, struct request *r, const struct job *job)
{
	const hipKernelNodeParams launch = kernel_parameters(t, job);
	hipKernelNodeParams found = { 0 };

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(t,
			     hipGraphAddKernelNode(&r->node, r->graph, r->after, r->after_count,
						   &launch),
			     r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphKernelNodeGetParams(r->node, &found), r->answer);
		if (r->answer == hipSuccess)
			check_same_launch(t, &found, &launch);
		break;
	case VERB_SET:
		CHECK_STATUS(t, hipGraphKernelNodeSetParams(r->node, &launch), r->answer);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(t, hipGraphExecKernelNodeSetParams(r->executable, r->node, &launch),
			     r->answer);
		break;
	}
	/* The node must have made its own copy. With these the kernel would do nothing. */
	memset(launch.kernelParams[0], 0, sizeof(union kernel_arguments));
}

const struct node_form kernel_form = {
	"a kernel node",	 hipGraphNodeTypeKernel, .shapes = plain_shapes,
	.flaws = FLAW_NO_KERNEL, .ask = ask_kernel,	 .plan = plan_kernel,
};

ADDER_CASES(kernel_form, hipGraphAddKernelNode, Functional, Negative)
GETTER_CASES(kernel_form, hipGraphKernelNodeGetParams, Functional, Negative)
SETTER_CASES(kernel_form, hipGraphKernelNodeSetParams, Functional, Negative)
EXEC_SETTER_CASES(kernel_form, hipGraphExecKernelNodeSetParams, Functional, Negative)

CASE(Unit_hipGraphAddKernelNode_Positive_DynamicSharedMemory,
     .summary = "A kernel node gets the grid and the dynamic shared memory that it asks for.",
     .calls = "hipGraphAddKernelNode")
{
	const uint32_t count = 4 * REVERSE_STATIC_WORDS;
	const size_t bytes = count * sizeof(uint32_t);
	const uint32_t *data = random_bytes(t, bytes);
	const uint32_t *reversed = host_reversal(t, data, count);
	uint32_t *words = device_copy(t, data, bytes);
	const hipKernelNodeParams launch = {
		.func = HANDLE(reverse_in_shared),
		.gridDim = DIM(1),
		.blockDim = DIM(BLOCK_THREADS),
		.sharedMemBytes = (count - REVERSE_STATIC_WORDS) * (unsigned)sizeof(uint32_t),
		.kernelParams = ARGUMENTS(reverse_in_shared, words, count)
	};
	hipGraph_t graph = new_graph(t);
	hipGraphNode_t node = NULL;

	CALL(t, hipGraphAddKernelNode(&node, graph, NULL, 0, &launch));
	run_graph(t, graph);
	CHECK_DEVICE_DATA(t, words, reversed, bytes);
}

static hipGraphNode_t new_kernel_node(struct test *t)
{
	return new_scene(t, &kernel_form, plain_shapes).node;
}

static hipKernelNodeAttrValue attribute_of(struct test *t, hipGraphNode_t node,
					   hipKernelNodeAttrID attribute)
{
	hipKernelNodeAttrValue value;

	memset(&value, 0x5a, sizeof(value));
	CALL(t, hipGraphKernelNodeGetAttribute(node, attribute, &value));
	return value;
}

static void set_cooperative(struct test *t, hipGraphNode_t node, int is_cooperative)
{
	const hipKernelNodeAttrValue value = { .cooperative = is_cooperative };

	CALL(t, hipGraphKernelNodeSetAttribute(node, hipKernelNodeAttributeCooperative, &value));
}

static int is_cooperative(struct test *t, hipGraphNode_t node)
{
	return attribute_of(t, node, hipKernelNodeAttributeCooperative).cooperative;
}

CASE(Unit_hipGraphKernelNodeSetAttribute_Positive_Cooperative,
     .summary =
	     "A kernel node is not cooperative until it is made so, and can be made plain again.",
     .calls = "hipGraphKernelNodeSetAttribute hipGraphKernelNodeGetAttribute",
     .needs = NEED_COOPERATIVE_LAUNCH)
{
	const struct scene scene = new_scene(t, &kernel_form, plain_shapes);

	CHECK_EQ(t, is_cooperative(t, scene.node), 0);
	set_cooperative(t, scene.node, 1);
	CHECK_EQ(t, is_cooperative(t, scene.node), 1);
	set_cooperative(t, scene.node, 0);
	CHECK_EQ(t, is_cooperative(t, scene.node), 0);
	check_launch(t, &scene, instantiate(t, scene.graph), scene.first);
}

/* HIP 7.2 compares a priority with the wrong ends of its range, and so refuses all. */
CASE(Unit_hipGraphKernelNodeSetAttribute_Positive_Priority,
     .summary = "A kernel node's priority reads back, and a graph that obeys it works.",
     .calls = "hipGraphKernelNodeSetAttribute hipGraphKernelNodeGetAttribute",
     .needs = NEED_PRIORITIES)
{
	const hipKernelNodeAttrID attribute = hipKernelNodeAttributePriority;
	const struct scene scene = new_scene(t, &kernel_form, plain_shapes);
	hipKernelNodeAttrValue highest = { 0 };
	hipGraphExec_t executable = NULL;

	CALL(t, hipDeviceGetStreamPriorityRange(&(int){ 0 }, &highest.priority));
	CALL(t, hipGraphKernelNodeSetAttribute(scene.node, attribute, &highest));
	CHECK_EQ(t, attribute_of(t, scene.node, attribute).priority, highest.priority);
	CALL(t, hipGraphInstantiateWithFlags(&executable, scene.graph,
					     hipGraphInstantiateFlagUseNodePriority));
	test_defer(t, release_executable, executable);
	check_launch(t, &scene, executable, scene.first);
}

/* As large as the device allows, which on AMD is empty. */
static hipAccessPolicyWindow window_on(struct test *t, const struct job *job)
{
	const size_t most_bytes = (size_t)device_properties(t)->accessPolicyMaxWindowSize;

	if (!IS_AMD && !most_bytes)
		test_skip(t, "needs caching windows, but the device reports no support");
	return (hipAccessPolicyWindow){ .base_ptr = job->target,
					.num_bytes = MIN(JOB_BYTES, most_bytes),
					.hitRatio = 0.5F,
					.hitProp = hipAccessPropertyStreaming,
					.missProp = hipAccessPropertyNormal };
}

CASE(Unit_hipGraphKernelNodeSetAttribute_Positive_AccessPolicyWindow,
     .summary = "A kernel node's caching window reads back, and does not change its result.",
     .calls = "hipGraphKernelNodeSetAttribute hipGraphKernelNodeGetAttribute")
{
	const hipKernelNodeAttrID attribute = hipKernelNodeAttributeAccessPolicyWindow;
	const struct scene scene = new_scene(t, &kernel_form, plain_shapes);
	const hipAccessPolicyWindow window = window_on(t, scene.first);

	CALL(t, hipGraphKernelNodeSetAttribute(
			scene.node, attribute,
			&(hipKernelNodeAttrValue){ .accessPolicyWindow = window }));

	const hipAccessPolicyWindow found =
		attribute_of(t, scene.node, attribute).accessPolicyWindow;

	CHECK_SAME(t, found.base_ptr, window.base_ptr);
	CHECK_EQ(t, found.num_bytes, window.num_bytes);
	CHECK_EQ(t, found.hitRatio, window.hitRatio);
	CHECK_EQ(t, found.hitProp, window.hitProp);
	CHECK_EQ(t, found.missProp, window.missProp);
	check_launch(t, &scene, instantiate(t, scene.graph), scene.first);
}

CASE(Unit_hipGraphKernelNodeSetAttribute_Negative_Parameters,
     .summary = "Unknown attributes, and nodes that are no kernels, are refused.",
     .calls = "hipGraphKernelNodeSetAttribute hipGraphKernelNodeGetAttribute")
{
	const struct scene scene = new_scene(t, &kernel_form, plain_shapes);
	const struct {
		const char *why;
		hipGraphNode_t node;
		hipKernelNodeAttrID attribute;
	} misuses[] = {
		{ "no node", NULL, hipKernelNodeAttributeCooperative },
		{ "a copy node", scene.before, hipKernelNodeAttributeCooperative },
		{ "an unknown attribute", scene.node, (hipKernelNodeAttrID)INT_MAX },
	};

	FOR_EACH (misuse, misuses) {
		hipKernelNodeAttrValue value = { 0 };

		test_context(t, "%s", misuse->why);
		CHECK_STATUS(
			t, hipGraphKernelNodeSetAttribute(misuse->node, misuse->attribute, &value),
			hipErrorInvalidValue);
		CHECK_STATUS(
			t, hipGraphKernelNodeGetAttribute(misuse->node, misuse->attribute, &value),
			hipErrorInvalidValue);
	}
}

CASE(Unit_hipGraphKernelNodeSetAttribute_Negative_AccessPolicyWindow,
     .summary = "A window with an impossible ratio, or whose misses persist, is refused.",
     .calls = "hipGraphKernelNodeSetAttribute")
{
	const struct scene scene = new_scene(t, &kernel_form, plain_shapes);
	const hipKernelNodeAttrValue sound = { .accessPolicyWindow = window_on(t, scene.first) };
	hipKernelNodeAttrValue windows[] = { sound, sound, sound };

	windows[0].accessPolicyWindow.hitRatio = -0.5F;
	windows[1].accessPolicyWindow.hitRatio = 1.5F;
	windows[2].accessPolicyWindow.missProp = hipAccessPropertyPersisting;
	FOR_EACH (window, windows) {
		test_context(t, "window %td", window - windows);
		CHECK_STATUS(t,
			     hipGraphKernelNodeSetAttribute(
				     scene.node, hipKernelNodeAttributeAccessPolicyWindow, window),
			     hipErrorInvalidValue);
	}
}

CASE(Unit_hipGraphKernelNodeCopyAttributes_Functional,
     .summary = "Attributes are copied from the first node to the second, and not back.",
     .calls = "hipGraphKernelNodeCopyAttributes", .needs = NEED_COOPERATIVE_LAUNCH)
{
	hipGraphNode_t source = new_kernel_node(t);
	hipGraphNode_t target = new_kernel_node(t);

	set_cooperative(t, source, 1);
	CHECK_STATUS(t, hipGraphKernelNodeCopyAttributes(source, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGraphKernelNodeCopyAttributes(NULL, target), hipErrorInvalidValue);
	CALL(t, hipGraphKernelNodeCopyAttributes(source, target));
	CHECK_EQ(t, is_cooperative(t, target), 1);
	CHECK_EQ(t, is_cooperative(t, source), 1);
}
