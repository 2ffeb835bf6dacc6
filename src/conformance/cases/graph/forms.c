/* The checks that all forms of node share. */
#include "conformance/cases/graph/forms.h"

const struct shape plain_shapes[] = {
	{ .name = "on the device", .direction = hipMemcpyDeviceToDevice },
	{ 0 },
};

static size_t offset_of(const struct job *job, hipPos at)
{
	return at.x + (at.y + at.z * job->slice_rows) * job->pitch;
}

void *source_start(const struct job *job)
{
	return job->source ? job->source + offset_of(job, job->from) : NULL;
}

void *target_start(const struct job *job)
{
	return job->target ? job->target + offset_of(job, job->to) : NULL;
}

/* The two jobs have boxes of one size in different places, clear of the buffers' ends. */
static void place_box(struct job *job)
{
	const size_t shift = job->is_second;

	if (job->shape->rows) {
		job->pitch = 32;
		job->slice_rows = 8;
		job->extent = (hipExtent){ 20, job->shape->rows, job->shape->slices };
		job->from = (hipPos){ 8, 2 + shift, 2 - shift };
		job->to = (hipPos){ 4 + 4 * shift, 1, 1 };
	} else {
		job->pitch = JOB_BYTES;
		job->slice_rows = 1;
		job->extent = (hipExtent){ 400, 1, 1 };
		job->from = (hipPos){ 112 - 16 * shift, 0, 0 };
		job->to = (hipPos){ 16 + 32 * shift, 0, 0 };
	}
}

static void expect_box(struct job *job)
{
	memcpy(job->expected, job->initial, JOB_BYTES);
	for (size_t z = 0; z < job->extent.depth; z++) {
		for (size_t y = 0; y < job->extent.height; y++) {
			const size_t row = offset_of(job, (hipPos){ 0, y, z });

			memcpy(job->expected + offset_of(job, job->to) + row,
			       job->source_data + offset_of(job, job->from) + row,
			       job->extent.width);
		}
	}
}

static uint8_t *new_buffer(struct test *t, hipMemcpyKind direction, hipMemcpyKind with_host_here)
{
	const bool is_on_host = direction == with_host_here || direction == hipMemcpyHostToHost;

	return is_on_host ? pinned_bytes(t, JOB_BYTES) : device_bytes(t, JOB_BYTES);
}

static struct job *new_job(struct test *t, const struct node_form *form, const struct shape *shape,
			   bool is_second)
{
	struct job *job = host_bytes(t, sizeof(*job));

	*job = (struct job){
		.form = form,
		.shape = shape,
		.is_second = is_second,
		.source = new_buffer(t, shape->direction, hipMemcpyHostToDevice),
		.target = new_buffer(t, shape->direction, hipMemcpyDeviceToHost),
		.element_bytes = shape->element_bytes,
		.source_data = random_bytes(t, JOB_BYTES),
		.initial = random_bytes(t, JOB_BYTES),
		.expected = host_bytes(t, JOB_BYTES),
	};
	/* A fill is then a copy too. */
	for (size_t at = job->element_bytes; job->element_bytes && at < JOB_BYTES; at++)
		job->source_data[at] = job->source_data[at - job->element_bytes];
	place_box(job);
	expect_box(job);
	if (form->plan)
		form->plan(t, job);
	return job;
}

struct scene new_scene(struct test *t, const struct node_form *form, const struct shape *shape)
{
	test_context(t, "%s, %s", form->name, shape->name);

	struct scene scene = { .first = new_job(t, form, shape, false) };

	scene.second = new_job(t, form, shape, true);
	scene.snapshot = device_bytes(t, JOB_BYTES);

	const void *initial = device_copy(t, scene.first->initial, JOB_BYTES);

	scene.graph = new_graph(t);
	scene.before = add_copy(t, scene.graph, NULL, scene.first->target, initial, JOB_BYTES);

	struct request add = { VERB_ADD, scene.graph, .after = &scene.before, .after_count = 1 };

	form->ask(t, &add, scene.first);
	CHECK(t, add.node != NULL);
	scene.node = add.node;
	scene.after = add_copy(t, scene.graph, scene.node, scene.snapshot, scene.first->target,
			       JOB_BYTES);
	return scene;
}

static void ask_about(struct test *t, enum verb verb, hipGraphExec_t executable,
		      hipGraphNode_t node, const struct job *job)
{
	job->form->ask(t, &(struct request){ verb, .executable = executable, .node = node }, job);
}

void set_node(struct test *t, hipGraphNode_t node, const struct job *job)
{
	ask_about(t, VERB_SET, NULL, node, job);
}

static void reset(struct test *t, const struct job *job)
{
	CALL(t, hipMemcpy(job->source, job->source_data, JOB_BYTES, hipMemcpyDefault));
	CALL(t, hipMemcpy(job->target, job->initial, JOB_BYTES, hipMemcpyDefault));
	CALL(t, hipStreamSynchronize(NULL));
}

void check_launch(struct test *t, const struct scene *scene, hipGraphExec_t executable,
		  const struct job *done)
{
	const struct job *first = scene->first;
	const struct job *second = scene->second;
	const uint8_t *first_result = done == first ? first->expected : first->initial;
	const uint8_t *second_result = done == second ? second->expected : second->initial;

	reset(t, first);
	reset(t, second);
	if (first->form->watch)
		first->form->watch(t, executable, done, done == first ? second : first);
	else
		run_executable(t, executable);
	CHECK_DEVICE_DATA(t, first->target, first_result, JOB_BYTES);
	CHECK_DEVICE_DATA(t, second->target, second_result, JOB_BYTES);
	CHECK_DEVICE_DATA(t, scene->snapshot, first_result, JOB_BYTES);
}

static void check_added(struct test *t, const struct scene *scene)
{
	hipGraphExec_t executable = instantiate(t, scene->graph);

	CHECK_DEPENDENCIES(t, scene->node, scene->before);
	check_launch(t, scene, executable, scene->first);
	check_launch(t, scene, executable, scene->first);
}

static void check_read_back(struct test *t, const struct scene *scene)
{
	ask_about(t, VERB_GET, NULL, scene->node, scene->first);
	set_node(t, scene->node, scene->second);
	ask_about(t, VERB_GET, NULL, scene->node, scene->second);
}

static void check_set(struct test *t, const struct scene *scene)
{
	hipGraphExec_t earlier = instantiate(t, scene->graph);

	set_node(t, scene->node, scene->second);
	check_launch(t, scene, instantiate(t, scene->graph), scene->second);
	check_launch(t, scene, earlier, scene->first);
}

/* CUDA promises to update only copies of one dimension, and before 12.6 only such fills. */
static bool can_update(struct test *t, const struct job *job)
{
	int driver = 0;

	if (IS_AMD || !job->shape->rows)
		return true;
	CALL(t, hipDriverGetVersion(&driver));
	return job->form->type == hipGraphNodeTypeMemset && driver >= 12060;
}

static void check_set_instantiated(struct test *t, const struct scene *scene)
{
	if (!can_update(t, scene->first))
		return;

	hipGraphExec_t executable = instantiate(t, scene->graph);

	check_launch(t, scene, executable, scene->first);
	ask_about(t, VERB_SET_INSTANTIATED, executable, scene->node, scene->second);
	check_launch(t, scene, executable, scene->second);
	check_launch(t, scene, instantiate(t, scene->graph), scene->first);
}

void check_works(struct test *t, const struct node_form *form, enum verb verb)
{
	static void (*const checks[])(struct test *, const struct scene *) = {
		[VERB_ADD] = check_added,
		[VERB_GET] = check_read_back,
		[VERB_SET] = check_set,
		[VERB_SET_INSTANTIATED] = check_set_instantiated,
	};

	FOR_EACH_SHAPE (shape, form) {
		const struct scene scene = new_scene(t, form, shape);

		checks[verb](t, &scene);
	}
}

static void ask_in_vain(struct test *t, const char *why, struct request request,
			const struct job *job)
{
	test_context(t, "%s, %s", job->form->name, why);
	job->form->ask(t, &request, job);
}

/* Returns the flaw in words. */
static const char *spoil(struct job *job, enum flaw flaw, hipError_t *answer)
{
	switch (flaw) {
	case FLAW_NO_SOURCE:
		job->source = NULL;
		return "no source";
	case FLAW_NO_TARGET:
		job->target = NULL;
		return "no target";
	case FLAW_EMPTY:
		job->extent.width = 0;
		return "no bytes";
	case FLAW_PAST_END:
		job->from.x = job->to.x = JOB_BYTES - 16;
		return "past the end of its memory";
	case FLAW_ODD_ELEMENT:
		job->element_bytes = 3;
		return "elements of 3 bytes";
	case FLAW_NO_SYMBOL:
		job->symbol = NULL;
		*answer = hipErrorInvalidSymbol;
		return "no variable";
	case FLAW_NO_KERNEL:
		job->kernel = NULL;
		/* HIP sees a missing argument, and CUDA an unknown kernel. */
		*answer = BY_VENDOR(hipErrorInvalidValue, hipErrorInvalidDeviceFunction);
		return "no kernel";
	case FLAW_NO_FUNCTION:
		job->function = NULL;
		return "no function";
	case FLAW_NO_EVENT:
		job->event = NULL;
		return "no event";
	case FLAW_NO_CHILD:
		job->child = NULL;
		return "no child";
	}
	g_assert_not_reached();
}

static void offer_flaws(struct test *t, const struct request *sound, const struct job *good)
{
	for (unsigned flaw = 1; flaw <= good->form->flaws; flaw <<= 1) {
		if (!(good->form->flaws & flaw))
			continue;

		struct job bad = *good;
		struct request request = *sound;
		const char *why = spoil(&bad, flaw, &request.answer);

		ask_in_vain(t, why, request, &bad);
	}
}

static void offer_bad_places(struct test *t, const struct scene *scene, struct request request)
{
	const hipGraphNode_t twice[] = { scene->before, scene->before };
	hipGraphNode_t stranger = add_empty(t, new_graph(t), NULL);
	const struct {
		const char *why;
		hipGraph_t graph;
		const hipGraphNode_t *after;
		size_t after_count;
	} places[] = {
		{ "no graph", NULL, NULL, 0 },
		{ "no list of dependencies", scene->graph, NULL, 1 },
		{ "a dependency in another graph", scene->graph, &stranger, 1 },
		{ "the same dependency twice", scene->graph, twice, 2 },
	};

	FOR_EACH (place, places) {
		request.graph = place->graph;
		request.after = place->after;
		request.after_count = place->after_count;
		ask_in_vain(t, place->why, request, scene->second);
	}
}

static void offer_bad_nodes(struct test *t, const struct scene *scene, struct request request,
			    hipGraphNode_t empty)
{
	const struct job *job = scene->second;

	request.node = NULL;
	ask_in_vain(t, "no node", request, job);
	request.node = empty;
	if (!IS_AMD || job->form->hip_checks_kind)
		ask_in_vain(t, "a node of another kind", request, job);
	if (request.verb != VERB_SET_INSTANTIATED)
		return;
	request.node = new_scene(t, job->form, job->shape).node;
	ask_in_vain(t, "a node of another graph", request, job);
	request.node = scene->node;
	request.executable = NULL;
	ask_in_vain(t, "no executable", request, job);
}

void check_refuses(struct test *t, const struct node_form *form, enum verb verb)
{
	const struct scene scene = new_scene(t, form, form->shapes);
	hipGraphNode_t empty = add_empty(t, scene.graph, scene.after);
	const struct request request = { verb, scene.graph,
					 .executable = instantiate(t, scene.graph),
					 .node = scene.node, .answer = hipErrorInvalidValue };

	if (verb != VERB_GET)
		offer_flaws(t, &request, scene.second);
	if (verb != VERB_ADD)
		offer_bad_nodes(t, &scene, request, empty);
	test_context(t, "%s, after the refusals", form->name);
	check_launch(t, &scene,
		     verb == VERB_SET_INSTANTIATED ? request.executable
						   : instantiate(t, scene.graph),
		     scene.first);
	/* Last, since HIP leaves such a node in the graph although it reports the error. */
	if (verb == VERB_ADD)
		offer_bad_places(t, &scene, request);
}
