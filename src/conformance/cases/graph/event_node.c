/* Nodes that record an event, and nodes that wait for one. */
#include "conformance/cases/graph/forms.h"

static void plan_event(struct test *t, struct job *job)
{
	job->event = new_event(t, job->is_second ? hipEventDisableTiming : hipEventDefault);
	memcpy(job->expected, job->initial, JOB_BYTES);
}

static void ask_record(struct test *t, struct request *r, const struct job *job)
{
	hipEvent_t found = NULL;

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(t,
			     hipGraphAddEventRecordNode(&r->node, r->graph, r->after,
							r->after_count, job->event),
			     r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphEventRecordNodeGetEvent(r->node, &found), r->answer);
		CHECK(t, r->answer != hipSuccess || found == job->event);
		break;
	case VERB_SET:
		CHECK_STATUS(t, hipGraphEventRecordNodeSetEvent(r->node, job->event), r->answer);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(
			t, hipGraphExecEventRecordNodeSetEvent(r->executable, r->node, job->event),
			r->answer);
		break;
	}
}

/* While the launch is held, its event is pending and the other is not. */
static void watch_record(struct test *t, hipGraphExec_t executable, const struct job *done,
			 const struct job *undone)
{
	hipStream_t stream = new_stream(t);
	struct gate *gate = close_gate(t, stream);

	CALL(t, hipGraphLaunch(executable, stream));
	pause_briefly();
	CHECK_STATUS(t, hipEventQuery(done->event), hipErrorNotReady);
	CHECK_STATUS(t, hipEventQuery(undone->event), hipSuccess);
	open_gate(gate);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_STATUS(t, hipEventQuery(done->event), hipSuccess);
}

const struct node_form record_form = {
	"a record node",	hipGraphNodeTypeEventRecord, .shapes = plain_shapes,
	.flaws = FLAW_NO_EVENT, .hip_checks_kind = true,     .ask = ask_record,
	.plan = plan_event,	.watch = watch_record,
};

ADDER_CASES(record_form, hipGraphAddEventRecordNode, Functional_Simple, Negative)
GETTER_CASES(record_form, hipGraphEventRecordNodeGetEvent, Functional, Negative)
SETTER_CASES(record_form, hipGraphEventRecordNodeSetEvent, SetEventProperty, Negative)
EXEC_SETTER_CASES(record_form, hipGraphExecEventRecordNodeSetEvent, Functional, Negative)

static void ask_wait(struct test *t, struct request *r, const struct job *job)
{
	hipEvent_t found = NULL;

	switch (r->verb) {
	case VERB_ADD:
		CHECK_STATUS(t,
			     hipGraphAddEventWaitNode(&r->node, r->graph, r->after, r->after_count,
						      job->event),
			     r->answer);
		break;
	case VERB_GET:
		CHECK_STATUS(t, hipGraphEventWaitNodeGetEvent(r->node, &found), r->answer);
		CHECK(t, r->answer != hipSuccess || found == job->event);
		break;
	case VERB_SET:
		CHECK_STATUS(t, hipGraphEventWaitNodeSetEvent(r->node, job->event), r->answer);
		break;
	case VERB_SET_INSTANTIATED:
		CHECK_STATUS(t,
			     hipGraphExecEventWaitNodeSetEvent(r->executable, r->node, job->event),
			     r->answer);
		break;
	}
}

/* The launch cannot end while its event is held in another stream. */
static void watch_wait(struct test *t, hipGraphExec_t executable, const struct job *done,
		       const struct job *undone)
{
	hipStream_t held = new_stream(t);
	hipStream_t stream = new_stream(t);

	CALL(t, hipEventRecord(undone->event, held));

	struct gate *gate = close_gate(t, held);

	CALL(t, hipEventRecord(done->event, held));
	CALL(t, hipGraphLaunch(executable, stream));
	pause_briefly();
	CHECK_STATUS(t, hipStreamQuery(stream), hipErrorNotReady);
	open_gate(gate);
	CALL(t, hipStreamSynchronize(stream));
}

const struct node_form wait_form = {
	"a wait node",		hipGraphNodeTypeWaitEvent, .shapes = plain_shapes,
	.flaws = FLAW_NO_EVENT, .hip_checks_kind = true,   .ask = ask_wait,
	.plan = plan_event,	.watch = watch_wait,
};

ADDER_CASES(wait_form, hipGraphAddEventWaitNode, Functional_Simple, Negative)
GETTER_CASES(wait_form, hipGraphEventWaitNodeGetEvent, Functional, Negative)
SETTER_CASES(wait_form, hipGraphEventWaitNodeSetEvent, SetProp, Negative)
EXEC_SETTER_CASES(wait_form, hipGraphExecEventWaitNodeSetEvent, SetAndVerifyMemory, Negative)
