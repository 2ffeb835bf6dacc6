#include "runner/gate.h"

#include "base/clock.h"
#include "base/text.h"
#include "results/history.h"
#include "results/ocp.h"
#include "runner/case.h"
#include "runner/gate_log.h"
#include "runner/interrupt.h"
#include "runner/replay.h"

#include <inttypes.h>

/* A reading this recent serves as the start of the next step. */
static const double fresh_s = 1;
/* Conformance cases are far quicker than a reading, so they share one for this long. */
static const double batch_s = 5;

static void emit(const struct gate *gate, struct event event)
{
	event.step = gate->step;
	event.step_elapsed_s = clock_now_s() - gate->step_start_s;
	event.sensors = gate_sensors(gate);
	events_emit(gate->gates->events, &event);
}

struct sensors gate_sensors(const struct gate *gate)
{
	const double stale_s = 2;

	return gate->sensors_read_s > 0 && clock_now_s() - gate->sensors_read_s < stale_s
		       ? gate->sensors
		       : SENSORS_UNKNOWN;
}

/* Closely while the devices warm up; then sparsely enough for a run of days. */
static void record_sensors(struct gate *gate)
{
	const double now_s = clock_now_s();

	if (!gate->step || now_s < gate->series_due_s)
		return;
	gate->series_due_s = now_s + (now_s - gate->gates->start_s < 300 ? 1 : 10);
	emit(gate, (struct event){ .kind = EVENT_SENSORS });
}

void gates_hear(struct gates *gates, enum child_news news)
{
	struct message message;

	if (!monitor_hear(&gates->monitor, news, &message))
		return;

	struct gate *gate = &gates->each[message.reading.place];

	if (message.kind == MESSAGE_COUNTERS) {
		gate->answer = message.reading.health;
		return;
	}
	gate->sensors = message.reading.sensors;
	gate->sensors_read_s = message.reading.health.time_s;
	if (gate->step || gate->unjudged_steps)
		slowdown_add(&gate->slowdown, &gate->sensors);
	record_sensors(gate);
}

/* Waits a moment for the monitor. False if there is no use in waiting for this device. */
static bool listen_for(struct gate *gate)
{
	const double grace_s = 0.3;
	struct gates *gates = gate->gates;
	struct child *monitor = &gates->monitor.child;
	enum child_news news = CHILD_NOTHING;

	if (interrupt_signal() && gates->give_up_s == 0)
		gates->give_up_s = clock_now_s() + grace_s;
	if (gates->monitor.losses[gate->place] ||
	    (gates->give_up_s > 0 && clock_now_s() > gates->give_up_s))
		return false;
	children_poll(&monitor, 1, &news);
	gates_hear(gates, news);
	return true;
}

static bool fetch_counters(struct gate *gate)
{
	struct monitor *monitor = &gate->gates->monitor;
	unsigned asked = 0;

	gate->answer.time_s = 0;
	while (gate->answer.time_s == 0) {
		if (asked != monitor->starts && !monitor->losses[gate->place])
			monitor_ask(monitor, gate->place);
		asked = monitor->starts;
		if (!listen_for(gate))
			return false;
	}
	return true;
}

static void judge_answer(struct gate *gate)
{
	struct counters *now = &gate->answer.counters;

	judge_state(now, &gate->findings);
	gate->widest_link = judge_lanes(gate->widest_link, &gate->answer, &gate->findings);
	if (gate->last.time_s == 0) {
		const struct counters *earlier =
			history_counters(gate->gates->options->history, gate->device);

		if (earlier)
			judge_gap(earlier, now, &gate->findings);
		judge_past(now, &gate->findings);
		gate->reported = *now;
	} else {
		judge_change(&gate->last, &gate->answer, &gate->findings);
		judge_silence(&gate->last.counters, now, &gate->findings);
		judge_latecomers(&gate->last.counters, now, &gate->findings);
	}
	/* A counter that answers again is judged from its last known value. */
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (isnan(now->values[counter]))
			now->values[counter] = gate->last.counters.values[counter];
	}
	gate->last = gate->answer;
}

static void admit_loss(struct gate *gate)
{
	const char *loss = gate->gates->monitor.losses[gate->place];

	if (loss)
		findings_add(&gate->findings, CODE_HEALTH_UNKNOWN, "%s", loss);
}

static bool knows_any(const struct counters *counters)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (!isnan(counters->values[counter]))
			return true;
	}
	return false;
}

/* One refusal may be chance; and a link's speed and width are read apart, as it may be changing. */
static bool needs_second_look(const struct gate *gate)
{
	return (gate->last.time_s == 0 && !knows_any(&gate->answer.counters)) ||
	       judge_silence(&gate->last.counters, &gate->answer.counters, NULL) ||
	       has_lost_lanes(gate->widest_link, &gate->answer);
}

static void take_reading(struct gate *gate)
{
	const bool has_answer =
		fetch_counters(gate) && (!needs_second_look(gate) || fetch_counters(gate));

	if (has_answer)
		judge_answer(gate);
	else if (interrupt_signal())
		findings_add(&gate->findings, CODE_INTERRUPTED,
			     "a signal came before the health counters were read");
	admit_loss(gate);
	gates_read_log(gate->gates);
}

static void judge_steps(struct gate *gate)
{
	take_reading(gate);
	while (slowdown_is_undecided(&gate->slowdown) && listen_for(gate))
		continue;
	admit_loss(gate);
	slowdown_judge(&gate->slowdown, &gate->findings);
	gate->unjudged_steps = 0;
}

static void admit_blind_spots(struct gate *gate)
{
	if (!knows_any(&gate->last.counters))
		findings_add(&gate->findings, CODE_PASS,
			     "no health counter of this device can be read");
	else if (!gate->sensors.knows_throttle_reasons &&
		 isnan(gate->last.counters.values[COUNTER_THERMAL_TICKS]))
		findings_add(&gate->findings, CODE_PASS,
			     "the throttle state cannot be read, so a slowdown would go unseen");
}

static void emit_counters(struct gate *gate)
{
	json_t *totals = json_object();
	json_t *rises = json_object();

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const double total = gate->last.counters.values[counter];
		const double rise = counter_rise(&gate->reported, &gate->last.counters, counter);

		if (!isnan(total))
			json_object_set_new(totals, counter_name(counter),
					    json_integer((json_int_t)total));
		if (rise > 0)
			json_object_set_new(rises, counter_name(counter),
					    json_integer((json_int_t)rise));
	}
	if (!gate->has_reported && gate->last.time_s > 0)
		admit_blind_spots(gate);

	const bool is_news = !gate->has_reported || json_object_size(rises) > 0;
	json_t *health = json_pack("{sososb}", "totals", totals, "rises", rises, "kernelLogRead",
				   gate->gates->log.descriptor >= 0);

	if (!gate->has_reported && gate->last.time_s > 0)
		json_object_set_new(
			health, "board",
			json_board(&gate->last.board, &gate->last.link, &gate->sensors));
	if (is_news)
		emit(gate, (struct event){ .kind = EVENT_HEALTH, .health = health });
	json_decref(health);
	gate->reported = gate->last.counters;
	gate->has_reported = true;
}

static void emit_texts(const struct gate *gate, enum event_kind kind, const GPtrArray *texts)
{
	for (guint i = 0; i < texts->len; i++)
		emit(gate, (struct event){ .kind = kind, .text = g_ptr_array_index(texts, i) });
}

/* Returns the problems as a text, or NULL if there are none. */
static char *report(struct gate *gate, enum code *code, json_t *evidence)
{
	struct findings *findings = &gate->findings;

	/* The CPU has no address, and no counters to miss. */
	if (*gate->device->pci_address)
		emit_counters(gate);
	emit_texts(gate, EVENT_NOTE, findings->history);
	emit_texts(gate, EVENT_WARNING, findings->warnings);

	char *summary = findings->problems->len ? texts_join(findings->problems, "; ") : NULL;

	if (summary && code_facts(findings->code)->verdict > code_facts(*code)->verdict)
		*code = findings->code;
	if (code_facts(*code)->verdict >= VERDICT_ERROR)
		json_object_update_missing(evidence, findings->evidence);
	findings_clear(findings);
	findings_init(findings);
	return summary;
}

static void bring_up_to_date(struct gate *gate, bool joins_batch)
{
	if (gate->step || (joins_batch && gate->unjudged_steps))
		return;
	if (gate->last.time_s == 0 || clock_now_s() - gate->last.time_s > fresh_s ||
	    (gate->is_batch && gate->unjudged_steps))
		take_reading(gate);
}

void gates_observe(struct gates *gates, const struct device_info *device)
{
	for (guint i = 0; i < gates->count; i++) {
		if (gates->each[i].device->index != device->index)
			continue;
		bring_up_to_date(&gates->each[i], false);
		gates->each[i].unjudged_steps++;
	}
}

void gate_open(struct gate *gate, const struct step_info *step, const struct test_case *test_case)
{
	const bool is_batch = test_case->opens_device_itself;

	for (guint i = 0; test_case->uses_peers && i < gate->gates->count; i++)
		bring_up_to_date(&gate->gates->each[i], is_batch);
	bring_up_to_date(gate, is_batch);
	gates_read_log(gate->gates);
	/* So that even the shortest step has seen the flags. */
	if (!gate->unjudged_steps) {
		const struct sensors sensors = gate_sensors(gate);

		slowdown_add(&gate->slowdown, &sensors);
	}
	gate->is_batch = is_batch;
	gate->involves_peers = test_case->uses_peers;
	gate->step = step;
	gate->step_start_s = clock_now_s();
	record_sensors(gate);
}

char *gate_close(struct gate *gate, enum code *code, const char *message, json_t *evidence)
{
	const uint64_t earlier_steps = gate->is_batch ? gate->unjudged_steps : 0;
	const enum code own_code = *code;
	g_autofree char *summary = NULL;

	if (!gate->step)
		return NULL;
	for (guint i = 0; gate->involves_peers && i < gate->gates->count; i++)
		gate->gates->each[i].unjudged_steps++;
	if (gate->is_batch && code_facts(own_code)->verdict < VERDICT_ERROR &&
	    !gate->findings.problems->len && clock_now_s() - gate->last.time_s < batch_s) {
		gate->unjudged_steps++;
		/* The first reading is reported even if no case lasts until the next. */
		if (!gate->has_reported)
			summary = report(gate, code, evidence);
	} else {
		judge_steps(gate);
		summary = report(gate, code, evidence);
	}
	gate->step = NULL;
	if (!summary)
		return NULL;

	g_autofree char *scope =
		earlier_steps ? g_strdup_printf(", in this case or the %" PRIu64 " before it",
						earlier_steps)
			      : g_strdup("");

	if (*code == own_code)
		return g_strdup_printf("%s; also%s: %s", message, scope, summary);
	return g_strdup_printf("%s%s; the step itself gave %s: %s", summary, scope,
			       code_facts(own_code)->name, message);
}

/* With no step to hold them, they go to the run. */
static void emit_texts_for_run(const struct gate *gate, enum event_kind kind,
			       const GPtrArray *texts)
{
	for (guint i = 0; i < texts->len; i++) {
		g_autofree char *text = g_strdup_printf("device %u: %s", gate->device->index,
							(const char *)g_ptr_array_index(texts, i));

		emit(gate, (struct event){ .kind = kind, .text = text });
	}
}

static void finish_gate(struct gate *gate, uint64_t *next_step_id)
{
	const uint64_t steps = gate->unjudged_steps;

	judge_steps(gate);
	if (gate->findings.problems->len == 0) {
		emit_texts_for_run(gate, EVENT_NOTE, gate->findings.history);
		emit_texts_for_run(gate, EVENT_WARNING, gate->findings.warnings);
		return;
	}
	const struct step_info step = {
		.id = (*next_step_id)++,
		.name = "health",
		.module = "health",
		.device = gate->device,
		.round = 1,
		.rounds = 1,
	};
	struct outcome outcome = { .code = CODE_PASS, .evidence = json_object() };

	gate->step = &step;
	gate->step_start_s = clock_now_s();
	emit(gate, (struct event){ .kind = EVENT_STEP_START });

	g_autofree char *summary = report(gate, &outcome.code, outcome.evidence);
	g_autofree char *message = g_strdup_printf(
		"%s, in the last %" PRIu64 " step%s that used it", summary, steps, plural_s(steps));
	const struct run_options *options = gate->gates->options;
	/* The work that harmed it may have been a peer's. */
	g_autofree char *replay = replay_on(options, options->replay,
					    options->devices ? gate->gates->monitor.devices : NULL,
					    NULL, outcome.evidence);

	outcome.message = steps ? message : summary;
	outcome.replay = replay;
	emit(gate, (struct event){ .kind = EVENT_OUTCOME, .outcome = &outcome });
	json_decref(outcome.evidence);
	gate->step = NULL;
}

void gates_finish(struct gates *gates, uint64_t *next_step_id)
{
	gates_read_log(gates);
	for (guint i = 0; i < gates->count; i++) {
		struct gate *gate = &gates->each[i];

		if (gate->unjudged_steps ||
		    (gate->findings.problems->len &&
		     (gate->has_reported || gates->looks_back || gates->options->history)))
			finish_gate(gate, next_step_id);
	}
	monitor_stop(&gates->monitor);
	kernel_log_close(&gates->log);
	for (guint i = 0; i < gates->count; i++)
		findings_clear(&gates->each[i].findings);
	g_free(gates->each);
	*gates = (struct gates){ 0 };
}

void gates_start(struct gates *gates, const GArray *devices, const struct run_options *options,
		 struct event_stream *events)
{
	/* Management libraries take seconds to start on a large node, whatever the hang timeout. */
	const double start_up_s = 5;

	*gates = (struct gates){
		.each = g_new0(struct gate, devices->len),
		.count = devices->len,
		.events = events,
		.options = options,
		.start_s = clock_now_s(),
		.looks_back = options->look_back_s > 0,
	};
	for (guint i = 0; i < devices->len; i++) {
		struct gate *gate = &gates->each[i];

		gate->gates = gates;
		gate->place = i;
		gate->device = &g_array_index(devices, struct device_info, i);
		gate->reported = gate->last.counters = counters_unknown();
		findings_init(&gate->findings);
	}
	monitor_start(&gates->monitor, devices, options->hang_timeout_s + start_up_s);
	gates_open_log(gates);
}
