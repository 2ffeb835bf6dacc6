#include "results/history.h"

#include "base/text.h"
#include "results/reader.h"

#include <inttypes.h>
#include <string.h>

struct past_step {
	struct step_info info;
	const struct step_record *record;
	GPtrArray *warnings; /* Of the run's own texts. */
};

static char *step_key(const char *name, uint64_t round, const struct device_info *device)
{
	return g_strdup_printf("%d %" PRIu64 " %s", device ? (int)device->index : -1, round, name);
}

static const struct device_info *find_device(const GArray *devices, uint32_t index)
{
	for (guint i = 0; i < devices->len; i++) {
		const struct device_info *device = &g_array_index(devices, struct device_info, i);

		if (device->index == index)
			return device;
	}
	return NULL;
}

static bool check_run(const struct history *history, const char *job, GError **error)
{
	const struct run_record *run = history->run;
	bool is_same = run->devices->len == history->devices->len;

	if (run->damage)
		return set_problem(error, CODE_BAD_INPUT, "%s", run->damage);
	if (strcmp(run->job, job) != 0)
		return set_problem(error, CODE_BAD_INPUT,
				   "it is of another job, or the job's keys, cases or flags have "
				   "changed since");
	for (guint i = 0; is_same && i < run->devices->len; i++) {
		const struct device_record *old = run->devices->pdata[i];
		const struct device_info *now = find_device(history->devices, old->index);

		is_same = now && strcmp(now->uuid, old->uuid) == 0 &&
			  (*now->uuid || strcmp(g_get_host_name(), run->host) == 0);
	}
	return is_same || set_problem(error, CODE_BAD_INPUT, "it was made on other devices");
}

static void free_step(void *step)
{
	g_ptr_array_unref(((struct past_step *)step)->warnings);
	g_free(step);
}

static struct past_step *keep_step(struct history *history, const struct step_record *record)
{
	struct past_step *step = g_new(struct past_step, 1);

	*step = (struct past_step){
		.info = {
			.id = history->steps->len,
			.name = record->name,
			.module = record->module,
			.device = find_device(history->devices, record->device->index),
			.round = record->round,
			.rounds = record->rounds,
			.is_passive = record->is_passive,
			.is_preliminary = record->is_preliminary,
		},
		.record = record,
		.warnings = g_ptr_array_new(),
	};
	g_ptr_array_add(history->steps, step);
	g_hash_table_insert(history->by_key, step_key(record->name, record->round, NULL), step);
	g_hash_table_insert(history->by_key,
			    step_key(record->name, record->round, step->info.device), step);
	return step;
}

/* Whether the step's outcome holds for the resumed run. */
static bool stands(const struct step_record *record, enum code code)
{
	/* A step on the host is short, so it runs again; so does one that was cut off. */
	if (!record->device || code == CODE_INTERRUPTED || code == CODE_INCOMPLETE)
		return false;
	/* Since then a list may have been edited, and another job may have come or gone. */
	return code != CODE_DISABLED && code != CODE_BUSY &&
	       !(record->is_preliminary && code == CODE_PASS);
}

static bool has_rate(const struct step_record *record)
{
	for (guint i = 0; i < record->measurements->len; i++) {
		if (g_array_index(record->measurements, struct measurement_record, i).is_rate)
			return true;
	}
	return false;
}

/* A step of the round that was cut off, in which siblings had yet to be compared; or NULL. */
static const struct step_record *unsettled_round(const struct run_record *run)
{
	const struct step_record *last = NULL;
	bool was_cut_off = !run->has_end || run->verdict == VERDICT_ERROR;

	for (guint i = 0; i < run->steps->len; i++) {
		const struct step_record *record = run->steps->pdata[i];

		was_cut_off |= code_named(record->code) == CODE_INTERRUPTED;
		last = record->device && strcmp(record->module, "health") != 0 ? record : last;
	}
	return was_cut_off && run->devices->len > 1 ? last : NULL;
}

static bool keep_steps(struct history *history, GError **error)
{
	const struct run_record *run = history->run;
	g_autoptr(GHashTable) by_record = g_hash_table_new(NULL, NULL);
	const struct step_record *unsettled = unsettled_round(run);

	for (guint i = 0; i < run->steps->len; i++) {
		struct step_record *record = run->steps->pdata[i];
		const enum code code = code_named(record->code);

		if (code == CODE_COUNT)
			return set_problem(error, CODE_BAD_INPUT, "a step is damaged");
		if (!stands(record, code) ||
		    (unsettled && code == CODE_PASS && record->name == unsettled->name &&
		     record->round == unsettled->round && has_rate(record)))
			continue;
		g_hash_table_insert(by_record, record, keep_step(history, record));
	}
	for (guint i = 0; i < run->warnings->len; i++) {
		const struct warning_record *warning =
			&g_array_index(run->warnings, struct warning_record, i);
		const struct past_step *step = g_hash_table_lookup(by_record, warning->step);

		if (step)
			g_ptr_array_add(step->warnings, warning->message);
	}
	return true;
}

struct history *history_load(const char *path, const char *job, const GArray *devices,
			     GError **error)
{
	g_autoptr(History) history = g_new(struct history, 1);
	g_autoptr(GPtrArray) runs = results_read_file(path, true, error);

	*history = (struct history){
		.devices = g_array_copy((GArray *)devices),
		.steps = g_ptr_array_new_with_free_func(free_step),
		.by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	if (runs && runs->len > 1) {
		set_problem(error, CODE_BAD_INPUT, "it holds more than one run");
	} else if (runs) {
		history->run = g_ptr_array_steal_index(runs, 0);
		history->seed = history->run->seed;
		history->start_s = history->run->start_s;
		if (check_run(history, job, error) && keep_steps(history, error))
			return g_steal_pointer(&history);
	}
	g_prefix_error(error, "cannot resume from %s: ", path);
	return NULL;
}

void history_free(struct history *history)
{
	g_hash_table_unref(history->by_key);
	g_ptr_array_unref(history->steps);
	g_array_unref(history->devices);
	run_record_free(history->run);
	g_free(history);
}

static void replay_step(const struct past_step *step, struct event_stream *events)
{
	const struct step_record *record = step->record;
	const struct outcome outcome = { .code = code_named(record->code),
					 .message = record->message,
					 .evidence = record->evidence,
					 .replay = record->replay };
	const struct event start = { .kind = EVENT_STEP_START,
				     .step = &step->info,
				     .sensors = SENSORS_UNKNOWN };
	struct event event = start;

	events_emit(events, &start);
	event.kind = EVENT_WARNING;
	for (guint i = 0; i < step->warnings->len; i++) {
		event.text = step->warnings->pdata[i];
		events_emit(events, &event);
	}
	event = start;
	event.kind = EVENT_MEASUREMENT;
	for (guint i = 0; i < record->measurements->len; i++) {
		const struct measurement_record *old =
			&g_array_index(record->measurements, struct measurement_record, i);

		event.quantity = (struct quantity){ old->name, old->unit, old->value };
		event.text_value = old->text;
		event.is_rate = old->is_rate;
		if (!old->link)
			events_emit(events, &event);
	}
	event = start;
	event.kind = EVENT_OUTCOME;
	event.outcome = &outcome;
	events_emit(events, &event);
}

void history_replay(const struct history *history, const GPtrArray *fresh_warnings,
		    struct event_stream *events)
{
	for (guint i = 0; i < history->run->warnings->len; i++) {
		const struct warning_record *warning =
			&g_array_index(history->run->warnings, struct warning_record, i);

		if (!warning->step && !texts_have(fresh_warnings, warning->message))
			events_emit_warning(events, "%s", warning->message);
	}
	for (guint i = 0; i < history->run->problems->len; i++) {
		const struct step_record *problem = history->run->problems->pdata[i];

		if (problem->verdict == VERDICT_FAIL)
			events_emit_problem(events, code_named(problem->code), problem->message);
	}
	for (guint i = 0; i < history->steps->len; i++)
		replay_step(history->steps->pdata[i], events);
}

const struct counters *history_counters(const struct history *history,
					const struct device_info *device)
{
	for (guint i = 0; history && i < history->run->devices->len; i++) {
		const struct device_record *old = history->run->devices->pdata[i];

		if (old->index == device->index)
			return &old->after;
	}
	return NULL;
}

bool history_has(const struct history *history, const char *name, uint64_t round,
		 const struct device_info *device, enum verdict *verdict)
{
	if (!history)
		return false;

	g_autofree char *key = step_key(name, round, device);
	const struct past_step *step = g_hash_table_lookup(history->by_key, key);

	if (step && verdict)
		*verdict = step->record->verdict;
	return step != NULL;
}
