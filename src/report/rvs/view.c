#include "report/rvs/view.h"

#include "report/console.h"
#include "report/rvs/dialects.h"
#include "report/rvs/tables.h"

#include <string.h>

#define RUN_MODULE "CLI"

/* Some wrappers look only for a module's own words, and here no module speaks. */
#define ANY_MODULES_FAILURE "met: FALSE pass: FALSE"

static void end_plainly(struct rvs_step *step)
{
	if (!step->has_passed)
		rvs_say(step->action, RVS_RESULT, "[GPU:: %5u] " ANY_MODULES_FAILURE, step->gpu_id);
}

static const struct rvs_dialect *find_dialect(const char *module)
{
	static const struct rvs_dialect *const families[] = {
		rvs_load_dialects, rvs_memory_dialects, rvs_link_dialects, rvs_inspection_dialects
	};
	static const struct rvs_dialect plain = { .end = end_plainly };

	for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
		for (const struct rvs_dialect *dialect = families[i]; dialect->module; dialect++) {
			if (strcmp(dialect->module, module) == 0)
				return dialect;
		}
	}
	return &plain;
}

static void free_action(void *own_action)
{
	struct rvs_action *action = own_action;

	g_free(action->name);
	g_free(action->module);
	g_free(action->module_in_capitals);
	json_decref(action->settings);
	json_decref(action->records);
	g_array_unref(action->transfers);
	g_free(action);
}

static void free_step(void *own_step)
{
	struct rvs_step *step = own_step;

	json_decref(step->record);
	json_decref(step->facts);
	json_decref(step->peaks);
	g_free(step);
}

static void print_head(struct rvs_view *view)
{
	if (!view->has_head)
		rvs_print_summary_head(view->devices, view->lacks_gpus, view->rocm_version);
	view->has_head = true;
}

/* In the file's order, so a watch holds back the rows after it. */
static void print_rows(struct rvs_view *view)
{
	print_head(view);
	for (; view->rows_printed < view->actions->len; view->rows_printed++) {
		const struct rvs_action *action =
			g_ptr_array_index(view->actions, view->rows_printed);

		if (!action->has_ended || action->open_steps)
			return;
		if (!action->is_undeclared || action->verdict >= VERDICT_ERROR)
			rvs_print_summary_row(action->name, action->module_in_capitals,
					      action->verdict);
		view->has_failed_row |= action->verdict >= VERDICT_ERROR;
	}
}

static struct rvs_action *add_action(struct rvs_view *view, const struct case_info *info)
{
	struct rvs_action *action = g_new(struct rvs_action, 1);

	*action = (struct rvs_action){
		.name = g_strdup(info->name),
		.module = g_strdup(info->module),
		.module_in_capitals = g_ascii_strup(info->module, -1),
		.settings = json_incref(info->settings),
		.dialect = find_dialect(info->module),
		.log = &view->log,
		.devices = view->devices,
		.records = view->json.file ? json_array() : NULL,
		.transfers = g_array_new(FALSE, FALSE, sizeof(struct rvs_transfer)),
		.verdict = VERDICT_SKIP,
	};
	g_ptr_array_add(view->actions, action);
	return action;
}

static void begin_action(struct rvs_view *view, const struct case_info *info)
{
	struct rvs_action *action = add_action(view, info);

	view->running = action;
	/* Takes its place in the file's order now, though a watch ends later. */
	rvs_json_records(&view->json, action->module, action->name);
	rvs_log_line(&view->log, RVS_RESULT, "Action name :%s", action->name);
	rvs_log_line(&view->log, RVS_RESULT, "Module name :%s", action->module);
}

static void close_action_if_done(struct rvs_view *view, struct rvs_action *action)
{
	if (!action->has_ended || action->open_steps)
		return;
	if (action->verdict != VERDICT_SKIP && action->dialect->end_action)
		action->dialect->end_action(action);
	if (action->verdict >= VERDICT_ERROR)
		rvs_log_error(action->module, action->name, "Action failed to run successfully.");
	if (json_array_size(action->records))
		json_array_extend(rvs_json_records(&view->json, action->module, action->name),
				  action->records);
	json_array_clear(action->records);
	rvs_json_save(&view->json, false);
	if (view->log.is_quiet)
		print_rows(view);
}

/* For a step outside any case: the last look at a device's health. */
static struct rvs_action *add_undeclared_action(struct rvs_view *view, const struct step_info *step)
{
	struct rvs_action *action =
		add_action(view, &(struct case_info){ .name = step->name, .module = step->module });

	action->is_undeclared = action->has_ended = true;
	return action;
}

static void begin_step(struct rvs_view *view, const struct step_info *info)
{
	struct rvs_step *step = g_new(struct rvs_step, 1);

	*step = (struct rvs_step){
		.id = info->id,
		.action = view->running ? view->running : add_undeclared_action(view, info),
		.device = info->device && info->device->index != HOST_INDEX ? info->device : NULL,
		.gpu_id = info->device ? info->device->gpu_id : 0,
		.facts = json_object(),
		.peaks = json_object(),
	};
	g_ptr_array_add(view->steps, step);
	step->action->open_steps++;
	if (step->action->dialect->begin)
		step->action->dialect->begin(step);
}

static struct rvs_step *find_step(const struct rvs_view *view, const struct step_info *info)
{
	for (guint i = 0; info && i < view->steps->len; i++) {
		struct rvs_step *step = g_ptr_array_index(view->steps, i);

		if (step->id == info->id)
			return step;
	}
	return NULL;
}

/* The text after the device's id, if there is a device. The caller frees it. */
static char *about(const struct rvs_step *step, const char *text)
{
	return step && step->device ? g_strdup_printf("[GPU:: %5u] %s", step->gpu_id, text)
				    : g_strdup(text);
}

/* Logs what is no verdict. */
static void remark(const struct rvs_view *view, const struct rvs_step *step, enum rvs_level level,
		   const char *label, const char *text)
{
	if (level > view->log.level)
		return;

	const struct rvs_action *action = step ? step->action : view->running;
	g_autofree char *labelled = g_strconcat(label, text, NULL);
	g_autofree char *harmless = rvs_harmless(labelled);
	g_autofree char *line = about(step, harmless);

	rvs_log_line(&view->log, level, "[%s] %s", action ? action->name : RVS_RUN_NAME, line);
}

static void warn(const struct rvs_view *view, const struct rvs_step *step, const char *text)
{
	const struct rvs_action *action = step ? step->action : view->running;
	g_autofree char *line = about(step, text);

	rvs_log_warning(action ? action->module_in_capitals : RUN_MODULE,
			action ? action->name : NULL, line);
	remark(view, step, RVS_INFO, "warning: ", text);
}

static void take_value(const struct rvs_view *view, struct rvs_step *step,
		       const struct event *event)
{
	const struct quantity *quantity = &event->quantity;
	const struct rvs_dialect *dialect = step->action->dialect;

	if (!event->text_value && !isfinite(quantity->value))
		return;

	g_autofree char *text =
		event->text_value ? g_strdup_printf(" %s", event->text_value)
				  : g_strdup_printf(" %g %s", quantity->value, quantity->unit);

	remark(view, step, RVS_DEBUG, quantity->name, text);
	if (event->kind == EVENT_SAMPLE) {
		json_object_set_new(
			step->peaks, quantity->name,
			json_real(fmax(rvs_peak(step, quantity->name), quantity->value)));
		if (dialect->sample)
			dialect->sample(step, event);
		return;
	}
	json_object_set_new(step->facts, quantity->name,
			    event->text_value ? json_string(event->text_value)
					      : json_real(quantity->value));
	if (dialect->measurement)
		dialect->measurement(step, event);
}

static void log_problem(const struct rvs_view *view, const struct rvs_step *step,
			const struct outcome *outcome, const char *problem)
{
	const struct rvs_action *action = step ? step->action : view->running;
	const struct device_info *device = step ? step->device : NULL;
	g_autofree char *identity = device ? console_device_identity(device) : NULL;
	g_autofree char *evidence =
		json_dumps(outcome->evidence, JSON_COMPACT | JSON_REAL_PRECISION(15));
	g_autofree char *headline = about(step, problem);
	const char *const details[][2] = {
		{ "", headline },
		{ "  device: ", identity },
		{ "  evidence: ", evidence },
		{ "  next: ", outcome_next_step(outcome) },
		{ "  replay: ", outcome->replay },
	};

	rvs_log_error(action ? action->module_in_capitals : RUN_MODULE,
		      action ? action->name : NULL, headline);
	for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
		if (details[i][1])
			rvs_log_line(&view->log, RVS_ERROR, "[%s] %s%s",
				     action ? action->name : RVS_RUN_NAME, details[i][0],
				     details[i][1]);
	}
}

static char *describe_problem(const struct outcome *outcome)
{
	return g_strdup_printf("%s: %s", code_facts(outcome->code)->name, outcome->message);
}

static void end_step(struct rvs_view *view, struct rvs_step *step, const struct outcome *outcome)
{
	struct rvs_action *action = step->action;
	const enum verdict verdict = code_facts(outcome->code)->verdict;
	g_autofree char *problem = describe_problem(outcome);

	step->has_passed = verdict == VERDICT_PASS;
	action->verdict = MAX(action->verdict, verdict);
	if (verdict != VERDICT_SKIP && action->dialect->end)
		action->dialect->end(step);
	if (verdict == VERDICT_PASS) {
		remark(view, step, RVS_INFO, "", outcome->message);
	} else if (verdict == VERDICT_SKIP) {
		remark(view, step, RVS_RESULT, "skipped: ", outcome->message);
		rvs_put(rvs_record(step), "skipped", "%s", outcome->message);
	} else {
		if (g_strcmp0(json_string_value(json_object_get(step->record, "pass")), "false") !=
		    0)
			rvs_put_pass(rvs_record(step), false);
		rvs_put(step->record, "err", "%s", problem);
		log_problem(view, step, outcome, problem);
	}
	g_ptr_array_remove(view->steps, step);
	action->open_steps--;
	close_action_if_done(view, action);
}

/* Such as a missing GPU. */
static void take_stepless_outcome(struct rvs_view *view, const struct outcome *outcome)
{
	struct rvs_action *action = view->running;
	const enum verdict verdict = code_facts(outcome->code)->verdict;
	g_autofree char *problem = describe_problem(outcome);
	json_t *record = json_object();

	if (verdict >= VERDICT_ERROR) {
		log_problem(view, NULL, outcome, problem);
		rvs_log_line(&view->log, RVS_RESULT, "[%s] " ANY_MODULES_FAILURE,
			     action ? action->name : RVS_RUN_NAME);
		rvs_put_pass(record, false);
		rvs_put(record, "err", "%s", problem);
	} else {
		remark(view, NULL, RVS_RESULT, "skipped: ", outcome->message);
		rvs_put(record, "skipped", "%s", outcome->message);
	}
	if (!action && !view->devices->len && !view->lacks_gpus &&
	    outcome->code != CODE_BAD_INPUT && outcome->code != CODE_INTERRUPTED) {
		view->lacks_gpus = true;
		rvs_log_plain(&view->log, RVS_NO_GPUS);
	}
	if (action)
		action->verdict = MAX(action->verdict, verdict);
	json_array_append_new(action ? action->records : view->run_records, record);
}

static void end_action(struct rvs_view *view, const struct case_info *info)
{
	struct rvs_action *action = view->running;

	/* The signal may have come between two steps that passed. */
	if (info->was_interrupted && action->verdict < VERDICT_ERROR)
		take_stepless_outcome(view, &(struct outcome){ .code = CODE_INTERRUPTED,
							       .message = "a signal came" });
	action->has_ended = true;
	view->running = NULL;
	close_action_if_done(view, action);
}

static void end_round(struct rvs_action *action)
{
	if (action->dialect->end_round)
		action->dialect->end_round(action);
	g_array_set_size(action->transfers, 0);
}

static void end_run(struct rvs_view *view, const struct run_totals *totals)
{
	if (totals->exit_status > EXIT_SIGNAL_BASE)
		take_stepless_outcome(view,
				      &(struct outcome){ .code = CODE_INTERRUPTED,
							 .message = "the run is incomplete" });
	if (json_array_size(view->run_records))
		json_array_extend(rvs_json_records(&view->json, "cli", RVS_RUN_NAME),
				  view->run_records);
	rvs_json_save(&view->json, true);
	/* After a config that cannot be read, nobody has looked for GPUs. */
	if (!view->devices->len && !view->lacks_gpus && !view->actions->len)
		return;
	print_rows(view);
	if (totals->verdict >= VERDICT_ERROR && !view->has_failed_row)
		rvs_print_summary_row(RVS_RUN_NAME, RUN_MODULE, totals->verdict);
	rvs_print_summary_foot();
}

static void take(struct event_sink *sink, const struct event *event)
{
	struct rvs_view *view = (struct rvs_view *)sink;
	struct rvs_step *step = find_step(view, event->step);

	switch (event->kind) {
	case EVENT_RUN_START:
		g_array_append_vals(view->devices, event->run->devices->data,
				    event->run->devices->len);
		break;
	case EVENT_CASE_START:
		begin_action(view, event->case_info);
		break;
	case EVENT_STEP_START:
		begin_step(view, event->step);
		break;
	case EVENT_NOTE:
		remark(view, step, RVS_INFO, "", event->text);
		break;
	case EVENT_WARNING:
		warn(view, step, event->text);
		break;
	case EVENT_FINDING: /* The outcome tells of it. */
		break;
	case EVENT_PROGRESS:
		remark(view, step, RVS_TRACE, "", event->text);
		break;
	case EVENT_SAMPLE:
	case EVENT_MEASUREMENT:
		if (step)
			take_value(view, step, event);
		break;
	case EVENT_OUTCOME:
		if (step)
			end_step(view, step, event->outcome);
		else
			take_stepless_outcome(view, event->outcome);
		break;
	case EVENT_ROUND_END:
		if (view->running)
			end_round(view->running);
		break;
	case EVENT_CASE_END:
		end_action(view, event->case_info);
		break;
	case EVENT_RUN_END:
		end_run(view, event->totals);
		break;
	case EVENT_SENSORS:
	case EVENT_HEALTH:
		break;
	}
	fflush(stdout);
}

void rvs_view_init(struct rvs_view *view, const struct rvs_log *log, FILE *json_file,
		   const char *rocm_version)
{
	*view = (struct rvs_view){
		.sink.take = take,
		.log = *log,
		.rocm_version = rocm_version,
		.devices = g_array_new(FALSE, FALSE, sizeof(struct device_info)),
		.actions = g_ptr_array_new_with_free_func(free_action),
		.steps = g_ptr_array_new_with_free_func(free_step),
		.run_records = json_array(),
	};
	rvs_json_init(&view->json, json_file);
}

void rvs_view_clear(struct rvs_view *view)
{
	rvs_json_clear(&view->json);
	json_decref(view->run_records);
	g_ptr_array_unref(view->steps);
	g_ptr_array_unref(view->actions);
	g_array_unref(view->devices);
	*view = (struct rvs_view){ 0 };
}
