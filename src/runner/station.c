#include "runner/station.h"

#include "base/clock.h"
#include "base/text.h"
#include "runner/case.h"
#include "runner/interrupt.h"
#include "runner/replay.h"

#include <inttypes.h>
#include <string.h>

static void emit(const struct station *station, struct event event)
{
	event.step = &station->step;
	event.step_elapsed_s = clock_now_s() - station->step_start_s;
	event.sensors = station->gate ? gate_sensors(station->gate) : SENSORS_UNKNOWN;
	events_emit(station->events, &event);
}

static void add_conditions(const struct station *station)
{
	const struct sensors sensors =
		station->gate ? gate_sensors(station->gate) : SENSORS_UNKNOWN;

	/* json_real gives NULL for NaN, so unknown sensors drop out. */
	json_object_update_new(station->evidence,
			       json_pack("{so*so*so*}", "power_w", json_real(sensors.power_w),
					 "temperature_c", json_real(sensors.temperature_c),
					 "clock_mhz", json_real(sensors.clock_mhz)));
}

/*
 * Wrong results, hangs, crashes and device faults are not here: once is enough to condemn a GPU.
 * Nor is a timeout, which may be a hang that the limit cut short.
 */
static bool may_be_chance(enum code code)
{
	return code == CODE_TEST_FAILED || code == CODE_OUT_OF_MEMORY || code == CODE_BELOW_FLOOR ||
	       code == CODE_TARGET_MISSED || code == CODE_TARGET_NOT_HELD;
}

/* What may be chance yields to what cannot, or a retry would wipe out both. */
static bool outweighs(enum code code, enum code other)
{
	if (code_facts(code)->verdict != code_facts(other)->verdict)
		return code_facts(code)->verdict > code_facts(other)->verdict;
	return may_be_chance(code) == may_be_chance(other) ? code < other : may_be_chance(other);
}

/* Keeps the graver of two problems, and gives the other as a warning. */
static void keep_gravest(struct station *station, enum code code, const char *message)
{
	g_autoptr(GError) other = g_steal_pointer(&station->failure);
	const enum verdict verdict = code_facts(code)->verdict;
	const enum code earlier = other ? problem_code(other) : CODE_PASS;

	if (other && !outweighs(code, earlier)) {
		station->failure = g_steal_pointer(&other);
		if (verdict >= VERDICT_ERROR)
			emit(station, (struct event){ .kind = EVENT_WARNING, .text = message });
		return;
	}
	set_problem(&station->failure, code, "%s", message);
	if (other)
		emit(station, (struct event){ .kind = EVENT_WARNING, .text = other->message });
}

static char *replay_command(const struct station *station)
{
	const struct test_case *test_case = station->test_case;
	const char *command = test_case->replay ? test_case->replay : station->options->replay;
	const bool needs_others = test_case->uses_peers || station->code == CODE_LAGGING;
	/* On that device alone, a case of several would be skipped. */
	const bool chooses_devices = test_case->any_gpus <= 1 && !test_case->runs_on_host;

	return replay_on(station->options, command, chooses_devices ? station->devices : NULL,
			 needs_others ? NULL : station->device, station->evidence);
}

static bool means_dead(enum code code)
{
	return code == CODE_HANG || code == CODE_CRASH || code == CODE_GPU_MISSING ||
	       code == CODE_DEVICE_FAULT || code == CODE_DRIVER || code == CODE_NOT_BUILT;
}

static void end_step(struct station *station, enum code code, const char *message)
{
	g_autofree char *replay = NULL;
	g_autoptr(GError) setback = g_steal_pointer(&station->setback);
	/* A claim that ends in any other way has not shown that the device is ours to load. */
	const bool is_taken = station->test_case->claims_gpu && code != CODE_PASS;

	/* Only a pass makes up for an earlier attempt; a skip or an error does not hide a fail. */
	if (setback && code != CODE_PASS &&
	    code_facts(code)->verdict < code_facts(problem_code(setback))->verdict) {
		code = problem_code(setback);
		message = setback->message;
	}
	const struct planted_fault *planted = station->test_case->planted;
	g_autofree char *judged =
		planted ? planted->judge(planted, &code, message, station->evidence) : NULL;

	message = judged ? judged : message;

	g_autofree char *gated =
		station->gate ? gate_close(station->gate, &code, message, station->evidence) : NULL;

	station->code = code;
	station->verdict = code_facts(code)->verdict;
	if (station->verdict == VERDICT_FAIL) {
		add_conditions(station);
		replay = replay_command(station);
	}
	station->has_failed |= station->verdict >= VERDICT_ERROR;
	station->is_set_aside |=
		is_taken || (station->options->drops_dead_devices && means_dead(code));
	/* Its context may be spoilt, so the next case gets a new one. */
	if (station->verdict >= VERDICT_ERROR || station->step_spoils_worker ||
	    station->is_set_aside)
		child_kill(&station->worker);
	station->worker.deadline_s = 0;
	station->is_busy = station->is_meeting = false;

	const struct outcome outcome = {
		.code = code,
		.message = gated ? gated : message,
		.evidence = json_object_size(station->evidence) ? station->evidence : NULL,
		.replay = replay,
	};

	emit(station, (struct event){ .kind = EVENT_OUTCOME, .outcome = &outcome });
	g_clear_pointer(&station->evidence, json_decref);
}

/* For a step whose worker can no longer speak for itself. */
static void end_step_early(struct station *station, const GError *error)
{
	const uint64_t checked = station->heartbeat.heartbeat.checked;
	g_autofree char *message = g_strdup_printf(
		"%s, after %.1f s and at least %" PRIu64 " checked result%s", error->message,
		clock_now_s() - station->step_start_s, checked, plural_s(checked));

	keep_gravest(station, problem_code(error), message);

	g_autoptr(GError) gravest = g_steal_pointer(&station->failure);

	end_step(station, problem_code(gravest), gravest->message);
}

static void begin_attempt(struct station *station)
{
	const GArray *peers = station->peers ? station->peers : station->devices;
	g_autoptr(GError) error = NULL;

	station->attempt_start_s = clock_now_s();
	if (!station->worker.pid &&
	    !inventory_start_worker(station->inventory, station->device, station->options,
				    &station->worker, &error)) {
		end_step(station, problem_code(error), error->message);
		return;
	}
	station->worker.deadline_s = station->attempt_start_s + station->options->hang_timeout_s +
				     start_up_allowance_s(station->options);
	for (guint i = 0; station->test_case->uses_peers && i < peers->len; i++)
		message_send(
			station->worker.socket,
			&(struct message){ .kind = MESSAGE_DEVICE,
					   .device = g_array_index(peers, struct device_info, i) });
	if (station->gate) {
		station->job.health = station->gate->last;
		station->job.power_limit_w = station->gate->sensors.power_limit_w;
	}
	/* If the worker has died, the next poll says so. */
	message_send(station->worker.socket,
		     &(struct message){ .kind = MESSAGE_RUN, .job = station->job });
}

static bool claim(struct station *station, GError **error)
{
	station->is_claimed = gpu_lock_take(&station->lock, station->device, station->events);
	return station->is_claimed ||
	       set_problem(error, CODE_BUSY, "another gpuvet process is using it");
}

void station_start(struct station *station, struct inventory *inventory,
		   const struct step_info *step, const struct job *job)
{
	g_autoptr(GError) error = NULL;
	const struct test_case *test_case = job->test_case;
	const bool is_admitted = (!test_case->admits ||
				  test_case->admits(station->device, test_case->config, &error)) &&
				 (!test_case->claims_gpu || claim(station, &error));

	station->step_spoils_worker = is_admitted && test_case->needs_own_worker;
	if (station->step_spoils_worker && station->worker_is_used) {
		child_kill(&station->worker);
		children_reap();
	}
	station->is_busy = true;
	station->worker_is_used |= is_admitted;
	station->test_case = test_case;
	station->inventory = inventory;
	station->job = *job;
	station->attempt = 1;
	station->step = *step;
	station->step_start_s = clock_now_s();
	station->heartbeat = (struct message){ .text = "starting" };
	station->evidence = json_object();

	emit(station, (struct event){ .kind = EVENT_STEP_START });
	if (is_admitted && !test_case->only_observes && station->gate)
		gate_open(station->gate, &station->step, test_case);
	if (is_admitted)
		begin_attempt(station);
	else
		end_step(station, problem_code(error), error->message);
}

static bool may_retry(const struct station *station, enum code code)
{
	const struct test_case *test_case = station->test_case;
	/* A rate that is met once the others have finished is not the one that was asked for. */
	const bool is_alone = !test_case->schedule.parallel || station->job.devices_in_round == 1;

	return station->attempt <= test_case->retries && !interrupt_signal() && is_alone &&
	       may_be_chance(code);
}

static void retry(struct station *station, enum code code, const char *message)
{
	g_autofree char *warning =
		g_strdup_printf("attempt %u: %s: %s; trying again", station->attempt,
				code_facts(code)->name, message);

	if (!station->setback ||
	    code_facts(code)->verdict > code_facts(problem_code(station->setback))->verdict) {
		g_clear_error(&station->setback);
		set_problem(&station->setback, code, "%s", message);
	}
	emit(station, (struct event){ .kind = EVENT_WARNING, .text = warning });
	json_object_clear(station->evidence);
	g_array_set_size(station->rates, 0);
	child_kill(&station->worker);
	children_reap();
	station->attempt++;
	begin_attempt(station);
}

static void end_attempt(struct station *station)
{
	g_autoptr(GError) gravest = g_steal_pointer(&station->failure);
	const enum code code = problem_code(gravest);
	const char *message = gravest->message;
	g_autofree char *flaky = NULL;

	if (may_retry(station, code)) {
		retry(station, code, message);
		return;
	}
	if (station->setback && code == CODE_PASS) {
		flaky = g_strdup_printf("flaky, passed on attempt %u: %s", station->attempt,
					message);
		json_object_set_new(station->evidence, FLAKY_EVIDENCE,
				    json_integer(station->attempt));
	}
	end_step(station, code, flaky ? flaky : message);
}

/* At once, since a faulty GPU may take the node down before the step ends. */
static void record_finding(const struct station *station, const struct message *failure)
{
	const struct outcome finding = { .code = failure->code, .message = failure->text };

	if (code_facts(failure->code)->verdict == VERDICT_FAIL && !station->test_case->planted &&
	    !may_retry(station, failure->code))
		emit(station, (struct event){ .kind = EVENT_FINDING, .outcome = &finding });
}

/* Otherwise a baseline of another model or level would look like one that was met. */
static void look_up_in_baseline(struct station *station, const struct sibling_rate *rate)
{
	const struct usual_rates *baseline = station->options->baseline;

	if (!baseline)
		return;

	const bool is_there = !isnan(baseline->find(baseline, rate, station->step.name));

	station->has_met_baseline |= is_there;
	if (is_there || rate->limit.max_lag == 0 || station->has_missed_baseline)
		return;

	g_autofree char *text = g_strdup_printf("the baseline lacks rates for this model, such as "
						"%s of %s, so they are not held to it",
						rate->name, station->step.name);

	station->has_missed_baseline = true;
	emit(station, (struct event){ .kind = EVENT_WARNING, .text = text });
}

static void take_rate(struct station *station, const struct message *message)
{
	const struct sibling_rate rate = sibling_rate_of(station->device, &station->job, message);

	look_up_in_baseline(station, &rate);
	g_array_append_val(station->rates, rate);
}

static void take_message(struct station *station, const struct message *message)
{
	struct event event = {
		.text = message->text,
		.quantity = { message->quantity.name, message->quantity.unit,
			      message->quantity.value },
	};

	switch (message->kind) {
	case MESSAGE_HEARTBEAT:
		station->heartbeat = *message;
		station->worker.deadline_s = clock_now_s() + station->options->hang_timeout_s +
					     message->heartbeat.allowance_s;
		event.kind = EVENT_PROGRESS;
		event.remaining_s = message->heartbeat.remaining_s;
		break;
	case MESSAGE_NOTE:
		event.kind = EVENT_NOTE;
		break;
	case MESSAGE_WARNING:
		event.kind = EVENT_WARNING;
		break;
	case MESSAGE_SAMPLE:
		event.kind = EVENT_SAMPLE;
		break;
	case MESSAGE_RATE:
		take_rate(station, message);
		event.kind = EVENT_MEASUREMENT;
		event.is_rate = message->lag_limit.max_lag > 0 || !message->lag_limit.is_rough;
		break;
	case MESSAGE_TEXT_VALUE:
		event.kind = EVENT_MEASUREMENT;
		event.text_value = message->text;
		if (station->test_case->planted &&
		    g_str_has_prefix(event.quantity.name, PLANTED_PREFIX))
			json_object_set_new(station->evidence, event.quantity.name,
					    json_string(message->text));
		break;
	case MESSAGE_MEASUREMENT:
	case MESSAGE_LINK:
		event.kind = EVENT_MEASUREMENT;
		event.link = message->kind == MESSAGE_LINK ? &message->link : NULL;
		break;
	case MESSAGE_MEET:
		/* The deadlines of those that it waits for bound its wait. */
		station->is_meeting = true;
		station->worker.deadline_s = 0;
		return;
	case MESSAGE_DETACH:
		station->is_detached = true;
		return;
	case MESSAGE_EVIDENCE:
		json_object_update_new(station->evidence, json_loads(message->text, 0, NULL));
		return;
	case MESSAGE_FAILURE:
		record_finding(station, message);
		keep_gravest(station, message->code, message->text);
		return;
	case MESSAGE_OUTCOME:
		/* The last word on a failure is the fuller one. */
		if (station->failure && problem_code(station->failure) == message->code)
			g_clear_error(&station->failure);
		keep_gravest(station, message->code, message->text);
		end_attempt(station);
		return;
	default:
		return;
	}
	emit(station, event);
}

static void end_if_overdue(struct station *station)
{
	const double limit_s = station->test_case->timeout_s;
	g_autoptr(GError) error = NULL;

	if (!station->is_busy || limit_s <= 0 ||
	    clock_now_s() - station->attempt_start_s < limit_s ||
	    child_has_message(&station->worker))
		return;
	set_problem(&error, CODE_TIMEOUT, "stopped at the limit of %g s while %s", limit_s,
		    station->heartbeat.text);
	end_step_early(station, error);
}

void station_hear(struct station *station, enum child_news news)
{
	g_autoptr(GError) error = NULL;
	struct message message;

	if (news == CHILD_NOTHING) {
		end_if_overdue(station);
		return;
	}
	if (news == CHILD_MESSAGE && message_receive(station->worker.socket, &message)) {
		take_message(station, &message);
		end_if_overdue(station);
		return;
	}
	child_lost(&station->worker, news, station->heartbeat.text, &error);
	end_step_early(station, error);
}

void station_condemn(struct station *station, const struct step_info *step, const GError *problem,
		     json_t *evidence)
{
	station->step = *step;
	station->step_start_s = clock_now_s();
	station->evidence = evidence;
	emit(station, (struct event){ .kind = EVENT_STEP_START });
	end_step(station, problem_code(problem), problem->message);
}

void station_release(struct station *station)
{
	station->is_meeting = false;
	station->worker.deadline_s = clock_now_s() + station->options->hang_timeout_s +
				     station->heartbeat.heartbeat.allowance_s;
	message_send(station->worker.socket, &(struct message){ .kind = MESSAGE_MEET });
}

void station_interrupt(struct station *station, int signal_number)
{
	g_autoptr(GError) error = NULL;

	/* What it has already said may be a wrong result, which must not be lost. */
	while (station->is_busy && child_has_message(&station->worker))
		station_hear(station, CHILD_MESSAGE);
	if (!station->is_busy)
		return;
	if (signal_number == INTERRUPT_BY_WATCH)
		set_problem(&error, CODE_INTERRUPTED, "stopped by a failed watch while %s",
			    station->heartbeat.text);
	else
		set_problem(&error, CODE_INTERRUPTED, "stopped by SIG%s while %s",
			    sigabbrev_np(signal_number), station->heartbeat.text);
	end_step_early(station, error);
}
