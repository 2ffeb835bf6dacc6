#include "conformance/cases/graph/forms.h"

const struct shape fill_shapes[] = {
	{ "a line of bytes", hipMemcpyDeviceToDevice, .element_bytes = 1 },
	{ "a line of half words", hipMemcpyDeviceToDevice, .element_bytes = 2 },
	{ "a line of words", hipMemcpyDeviceToDevice, .element_bytes = 4 },
	{ "rows of bytes", hipMemcpyDeviceToDevice, .element_bytes = 1, .rows = 5, .slices = 1 },
	{ 0 },
};

/* HIP 6.4 and 7.2 accept new rows only in memory that was allocated with a pitch. */
static void plan_fill(struct test *t, struct job *job)
{
	void *memory = NULL;
	size_t pitch = 0;

	if (!job->shape->rows)
		return;
	CALL(t, hipMallocPitch(&memory, &pitch, JOB_BYTES, job->slice_rows));
	test_defer(t, release_device, memory);
	job->target = memory;
}

hipMemsetParams fill_parameters(const struct job *job)
{
	hipMemsetParams fill = { .dst = target_start(job),
				 .pitch = job->pitch,
				 .elementSize = job->element_bytes,
				 .width = job->extent.width / job->element_bytes,
				 .height = job->extent.height };

	memcpy(&fill.value, job->source_data, job->element_bytes);
	return fill;
}

static void check_same_fill(struct test *t, const hipMemsetParams *found,
			    const hipMemsetParams *fill)
{
	CHECK_SAME(t, found->dst, fill->dst);
	CHECK_EQ(t, found->value, fill->value);
	CHECK_EQ(t, found->elementSize, fill->elementSize);
	CHECK_EQ(t, found->width, fill->width);
	CHECK_EQ(t, found->height, fill->height);
	if (fill->height > 1)
		CHECK_EQ(t, found->pitch, fill->pitch);
}

static void ask_fill(struct test *t, struct request *r, const struct job *job)
{
	const hipMemsetParams fill = fill_parameters(job);
	hipMemsetParams found = { 0 };

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(
			t,
			hipGraphAddMemsetNode(&r->node, r->graph, r->after, r->after_count, &fill),
			r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphMemsetNodeGetParams(r->node, &found), r->answer);
		if (r->answer == hipSuccess)
			check_same_fill(t, &found, &fill);
		break;
	case VERB_SET:
		CHECK_STATUS(t, hipGraphMemsetNodeSetParams(r->node, &fill), r->answer);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(t, hipGraphExecMemsetNodeSetParams(r->executable, r->node, &fill),
			     r->answer);
		break;
	}
}

const struct node_form fill_form = {
	"a fill node",
	hipGraphNodeTypeMemset,
	.shapes = fill_shapes,
	.flaws = FLAW_NO_TARGET | FLAW_EMPTY | FLAW_PAST_END | FLAW_ODD_ELEMENT,
	.ask = ask_fill,
	.plan = plan_fill,
};

ADDER_CASES(fill_form, hipGraphAddMemsetNode, Positive_Basic, Negative_Parameters)
GETTER_CASES(fill_form, hipGraphMemsetNodeGetParams, Functional, Negative_Parameters)
SETTER_CASES(fill_form, hipGraphMemsetNodeSetParams, Positive_Basic, Negative_Parameters)
EXEC_SETTER_CASES(fill_form, hipGraphExecMemsetNodeSetParams, Positive_Basic, Negative_Parameters)

/* A case of its own, since HIP 7.2 writes each row on to the next multiple of 16 elements. */
CASE(Unit_hipGraphAddMemsetNode_Positive_WideElementRows,
     .summary = "A fill of several rows of half words or words stops at the end of each row.",
     .calls = "hipGraphAddMemsetNode")
{
	struct node_form form = fill_form;

	form.shapes = (const struct shape[]){
		{ "rows of half words", hipMemcpyDeviceToDevice, .element_bytes = 2, .rows = 5,
		  .slices = 1 },
		{ "rows of words", hipMemcpyDeviceToDevice, .element_bytes = 4, .rows = 5,
		  .slices = 1 },
		{ 0 },
	};
	check_works(t, &form, VERB_ADD);
}

CASE(Unit_hipGraphExecMemsetNodeSetParams_Negative_Updating_Non1D_Node,
     .summary = "An instantiated fill of several rows cannot be given another width or height.",
     .calls = "hipGraphExecMemsetNodeSetParams")
{
	const struct shape *rows = &fill_shapes[3];
	const struct scene scene = new_scene(t, &fill_form, rows);
	hipGraphExec_t executable = instantiate(t, scene.graph);
	hipMemsetParams resized[] = { fill_parameters(scene.second),
				      fill_parameters(scene.second) };

	resized[0].width--;
	resized[1].height--;
	FOR_EACH (fill, resized)
		CHECK_STATUS(t, hipGraphExecMemsetNodeSetParams(executable, scene.node, fill),
			     hipErrorInvalidValue);
	check_launch(t, &scene, executable, scene.first);
}
