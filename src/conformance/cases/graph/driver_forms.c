/* The driver API's forms of copy and fill nodes. */
#include "conformance/cases/graph/forms.h"

/* These calls take a context, and HIP deprecates every way to get one. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#if defined(HIP_VERSION_MAJOR) && HIP_VERSION_MAJOR < 7
typedef HIP_MEMSET_NODE_PARAMS driver_fill;
#else
typedef hipMemsetParams driver_fill;
#endif

static hipCtx_t current_context(struct test *t)
{
	hipCtx_t context = NULL;

	CALL(t, hipCtxGetCurrent(&context));
	return context;
}

static HIP_MEMCPY3D driver_copy(const struct job *job)
{
	const bool is_from_host = job->shape->direction == hipMemcpyHostToDevice;
	const bool is_to_host = job->shape->direction == hipMemcpyDeviceToHost;

	return (HIP_MEMCPY3D){
		.srcMemoryType = is_from_host ? hipMemoryTypeHost : hipMemoryTypeDevice,
		.srcHost = is_from_host ? job->source : NULL,
		.srcDevice = is_from_host ? NULL : job->source,
		.srcXInBytes = job->from.x,
		.srcY = job->from.y,
		.srcZ = job->from.z,
		.srcPitch = job->pitch,
		.srcHeight = job->slice_rows,
		.dstMemoryType = is_to_host ? hipMemoryTypeHost : hipMemoryTypeDevice,
		.dstHost = is_to_host ? job->target : NULL,
		.dstDevice = is_to_host ? NULL : job->target,
		.dstXInBytes = job->to.x,
		.dstY = job->to.y,
		.dstZ = job->to.z,
		.dstPitch = job->pitch,
		.dstHeight = job->slice_rows,
		.WidthInBytes = job->extent.width,
		.Height = job->extent.height,
		.Depth = job->extent.depth,
	};
}

static void ask_driver_copy(struct test *t, struct request *r, const struct job *job)
{
	const HIP_MEMCPY3D copy = driver_copy(job);
	hipCtx_t context = current_context(t);

	if (r->verb == VERB_ADD)
		CHECK_STATUS(t,
			     hipDrvGraphAddMemcpyNode(&r->node, r->graph, r->after, r->after_count,
						      &copy, context),
			     r->answer);
	else if (r->verb == VERB_SET)
		CHECK_STATUS(t, hipDrvGraphMemcpyNodeSetParams(r->node, &copy), r->answer);
	else
		CHECK_STATUS(
			t,
			hipDrvGraphExecMemcpyNodeSetParams(r->executable, r->node, &copy, context),
			r->answer);
}

static const struct node_form driver_copy_form = {
	"the driver's copy node", hipGraphNodeTypeMemcpy,
	.shapes = box_shapes,	  .flaws = FLAW_NO_SOURCE | FLAW_NO_TARGET | FLAW_PAST_END,
	.ask = ask_driver_copy,
};

ADDER_CASES(driver_copy_form, hipDrvGraphAddMemcpyNode, Positive_Basic, Negative_Parameters)
SETTER_CASES(driver_copy_form, hipDrvGraphMemcpyNodeSetParams, Positive_Basic, Negative_Parameters)
EXEC_SETTER_CASES(driver_copy_form, hipDrvGraphExecMemcpyNodeSetParams, Positive_Basic,
		  Negative_Parameters)

static void ask_driver_fill(struct test *t, struct request *r, const struct job *job)
{
	const hipMemsetParams plain = fill_parameters(job);
	const driver_fill fill = { .dst = plain.dst,
				   .pitch = plain.pitch,
				   .value = plain.value,
				   .elementSize = plain.elementSize,
				   .width = plain.width,
				   .height = plain.height };
	hipCtx_t context = current_context(t);

	if (r->verb == VERB_ADD)
		CHECK_STATUS(t,
			     hipDrvGraphAddMemsetNode(&r->node, r->graph, r->after, r->after_count,
						      &fill, context),
			     r->answer);
	else
		CHECK_STATUS(
			t,
			hipDrvGraphExecMemsetNodeSetParams(r->executable, r->node, &fill, context),
			r->answer);
}

static const struct node_form driver_fill_form = {
	"the driver's fill node",
	hipGraphNodeTypeMemset,
	.shapes = fill_shapes,
	.flaws = FLAW_NO_TARGET | FLAW_EMPTY | FLAW_PAST_END | FLAW_ODD_ELEMENT,
	.ask = ask_driver_fill,
};

ADDER_CASES(driver_fill_form, hipDrvGraphAddMemsetNode, Positive_Basic, Negative_Parameters)
EXEC_SETTER_CASES(driver_fill_form, hipDrvGraphExecMemsetNodeSetParams, Positive_Basic,
		  Negative_Parameters)
