/* The forms of a copy node. */
#include "conformance/cases/graph/forms.h"

const struct shape box_shapes[] = {
	{ "a line to the device", .direction = hipMemcpyHostToDevice },
	{ "a line to the host", .direction = hipMemcpyDeviceToHost },
	{ "a line on the device", .direction = hipMemcpyDeviceToDevice },
	{ "a box to the device", hipMemcpyHostToDevice, .rows = 5, .slices = 2 },
	{ "a box to the host", hipMemcpyDeviceToHost, .rows = 5, .slices = 2 },
	{ "a box on the device", hipMemcpyDeviceToDevice, .rows = 5, .slices = 2 },
	{ 0 },
};

hipMemcpy3DParms copy_parameters(const struct job *job)
{
	return (hipMemcpy3DParms){
		.srcPtr = { job->source, job->pitch, job->pitch, job->slice_rows },
		.srcPos = job->from,
		.dstPtr = { job->target, job->pitch, job->pitch, job->slice_rows },
		.dstPos = job->to,
		.extent = job->extent,
		.kind = job->shape->direction,
	};
}

#define HAVE_SAME(a, b, field) (memcmp(&(a)->field, &(b)->field, sizeof((a)->field)) == 0)

static void check_same_copy(struct test *t, const hipMemcpy3DParms *found,
			    const hipMemcpy3DParms *copy)
{
	CHECK(t, !found->srcArray && !found->dstArray);
	CHECK_SAME(t, found->srcPtr.ptr, copy->srcPtr.ptr);
	CHECK_SAME(t, found->dstPtr.ptr, copy->dstPtr.ptr);
	CHECK_EQ(t, found->srcPtr.pitch, copy->srcPtr.pitch);
	CHECK_EQ(t, found->dstPtr.pitch, copy->dstPtr.pitch);
	CHECK_EQ(t, found->srcPtr.ysize, copy->srcPtr.ysize);
	CHECK_EQ(t, found->dstPtr.ysize, copy->dstPtr.ysize);
	CHECK(t, HAVE_SAME(found, copy, srcPos));
	CHECK(t, HAVE_SAME(found, copy, dstPos));
	CHECK(t, HAVE_SAME(found, copy, extent));
	CHECK_EQ(t, found->kind, copy->kind);
}

static void ask_copy(struct test *t, struct request *r, const struct job *job)
{
	hipMemcpy3DParms copy = copy_parameters(job);
	hipMemcpy3DParms found = { 0 };

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(
			t,
			hipGraphAddMemcpyNode(&r->node, r->graph, r->after, r->after_count, &copy),
			r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphMemcpyNodeGetParams(r->node, &found), r->answer);
		if (r->answer == hipSuccess)
			check_same_copy(t, &found, &copy);
		break;
	case VERB_SET:
		CHECK_STATUS(t, hipGraphMemcpyNodeSetParams(r->node, &copy), r->answer);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(t, hipGraphExecMemcpyNodeSetParams(r->executable, r->node, &copy),
			     r->answer);
		break;
	}
}

const struct node_form copy_form = {
	"a copy node",	      hipGraphNodeTypeMemcpy,
	.shapes = box_shapes, .flaws = FLAW_NO_SOURCE | FLAW_NO_TARGET | FLAW_PAST_END,
	.ask = ask_copy,
};

ADDER_CASES(copy_form, hipGraphAddMemcpyNode, Positive_Basic, Negative_Parameters)
GETTER_CASES(copy_form, hipGraphMemcpyNodeGetParams, Functional, Negative_Parameters)
SETTER_CASES(copy_form, hipGraphMemcpyNodeSetParams, Positive_Basic, Negative_Parameters)
EXEC_SETTER_CASES(copy_form, hipGraphExecMemcpyNodeSetParams, Positive_Basic, Negative_Parameters)

static void ask_line_copy(struct test *t, struct request *r, const struct job *job)
{
	void *to = target_start(job);
	const void *from = source_start(job);
	const size_t bytes = job->extent.width;
	const hipMemcpyKind kind = job->shape->direction;

	if (r->verb == VERB_ADD)
		CHECK_STATUS(t,
			     hipGraphAddMemcpyNode1D(&r->node, r->graph, r->after, r->after_count,
						     to, from, bytes, kind),
			     r->answer);
	else if (r->verb == VERB_SET)
		CHECK_STATUS(t, hipGraphMemcpyNodeSetParams1D(r->node, to, from, bytes, kind),
			     r->answer);
	else
		CHECK_STATUS(t,
			     hipGraphExecMemcpyNodeSetParams1D(r->executable, r->node, to, from,
							       bytes, kind),
			     r->answer);
}

static const struct shape line_shapes[] = {
	{ "to the device", .direction = hipMemcpyHostToDevice },
	{ "to the host", .direction = hipMemcpyDeviceToHost },
	{ "on the device", .direction = hipMemcpyDeviceToDevice },
	{ "on the host", .direction = hipMemcpyHostToHost },
	{ "in the direction that its pointers imply", .direction = hipMemcpyDefault },
	{ 0 },
};

const struct node_form line_copy_form = {
	"a 1D copy node",
	hipGraphNodeTypeMemcpy,
	.shapes = line_shapes,
	.flaws = FLAW_NO_SOURCE | FLAW_NO_TARGET | FLAW_EMPTY | FLAW_PAST_END,
	.ask = ask_line_copy,
};

ADDER_CASES(line_copy_form, hipGraphAddMemcpyNode1D, Positive_Basic, Negative_Parameters)
SETTER_CASES(line_copy_form, hipGraphMemcpyNodeSetParams1D, Positive_Basic, Negative_Parameters)
EXEC_SETTER_CASES(line_copy_form, hipGraphExecMemcpyNodeSetParams1D, Positive_Basic,
		  Negative_Parameters)

/* The first job has the global variable, and the second the constant one. Returns its address. */
static void *take_variable(struct test *t, struct job *job)
{
	void *address = NULL;

	job->symbol = job->is_second ? HANDLE(constant_words) : HANDLE(global_words);
	CALL(t, hipGetSymbolAddress(&address, job->symbol));
	return address;
}

static void plan_to_symbol(struct test *t, struct job *job)
{
	job->target = take_variable(t, job);
}

static void ask_to_symbol(struct test *t, struct request *r, const struct job *job)
{
	const void *from = source_start(job);
	const size_t bytes = job->extent.width;
	const hipMemcpyKind kind = job->shape->direction;

	if (r->verb == VERB_ADD)
		CHECK_STATUS(t,
			     hipGraphAddMemcpyNodeToSymbol(&r->node, r->graph, r->after,
							   r->after_count, job->symbol, from, bytes,
							   job->to.x, kind),
			     r->answer);
	else if (r->verb == VERB_SET)
		CHECK_STATUS(t,
			     hipGraphMemcpyNodeSetParamsToSymbol(r->node, job->symbol, from, bytes,
								 job->to.x, kind),
			     r->answer);
	else
		CHECK_STATUS(t,
			     hipGraphExecMemcpyNodeSetParamsToSymbol(r->executable, r->node,
								     job->symbol, from, bytes,
								     job->to.x, kind),
			     r->answer);
}

static const struct shape to_symbol_shapes[] = {
	{ "from the host", .direction = hipMemcpyHostToDevice },
	{ "from the device", .direction = hipMemcpyDeviceToDevice },
	{ 0 },
};

const struct node_form to_symbol_form = {
	"a copy to a variable",
	hipGraphNodeTypeMemcpy,
	.shapes = to_symbol_shapes,
	.flaws = FLAW_NO_SOURCE | FLAW_NO_SYMBOL | FLAW_EMPTY | FLAW_PAST_END,
	.ask = ask_to_symbol,
	.plan = plan_to_symbol,
};

ADDER_CASES(to_symbol_form, hipGraphAddMemcpyNodeToSymbol, Positive_Basic, Negative_Parameters)
SETTER_CASES(to_symbol_form, hipGraphMemcpyNodeSetParamsToSymbol, Positive_Basic,
	     Negative_Parameters)
EXEC_SETTER_CASES(to_symbol_form, hipGraphExecMemcpyNodeSetParamsToSymbol, Positive_Basic,
		  Negative_Parameters)

static void plan_from_symbol(struct test *t, struct job *job)
{
	job->source = take_variable(t, job);
}

static void ask_from_symbol(struct test *t, struct request *r, const struct job *job)
{
	void *to = target_start(job);
	const size_t bytes = job->extent.width;
	const hipMemcpyKind kind = job->shape->direction;

	if (r->verb == VERB_ADD)
		CHECK_STATUS(t,
			     hipGraphAddMemcpyNodeFromSymbol(&r->node, r->graph, r->after,
							     r->after_count, to, job->symbol, bytes,
							     job->from.x, kind),
			     r->answer);
	else if (r->verb == VERB_SET)
		CHECK_STATUS(t,
			     hipGraphMemcpyNodeSetParamsFromSymbol(r->node, to, job->symbol, bytes,
								   job->from.x, kind),
			     r->answer);
	else
		CHECK_STATUS(t,
			     hipGraphExecMemcpyNodeSetParamsFromSymbol(r->executable, r->node, to,
								       job->symbol, bytes,
								       job->from.x, kind),
			     r->answer);
}

static const struct shape from_symbol_shapes[] = {
	{ "to the host", .direction = hipMemcpyDeviceToHost },
	{ "to the device", .direction = hipMemcpyDeviceToDevice },
	{ 0 },
};

const struct node_form from_symbol_form = {
	"a copy from a variable",
	hipGraphNodeTypeMemcpy,
	.shapes = from_symbol_shapes,
	.flaws = FLAW_NO_TARGET | FLAW_NO_SYMBOL | FLAW_EMPTY | FLAW_PAST_END,
	.ask = ask_from_symbol,
	.plan = plan_from_symbol,
};

ADDER_CASES(from_symbol_form, hipGraphAddMemcpyNodeFromSymbol, Positive_Basic, Negative_Parameters)
SETTER_CASES(from_symbol_form, hipGraphMemcpyNodeSetParamsFromSymbol, Positive_Basic,
	     Negative_Parameters)
EXEC_SETTER_CASES(from_symbol_form, hipGraphExecMemcpyNodeSetParamsFromSymbol, Positive_Basic,
		  Negative_Parameters)
