#include "report/check/record.h"

#include "base/text.h"

#include <string.h>

enum {
	MAX_WARNINGS = 20
};

static GPtrArray *names_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

static void names_add(GPtrArray *names, const char *name)
{
	if (!texts_have(names, name))
		g_ptr_array_add(names, g_strdup(name));
}

static void names_remove(GPtrArray *names, const char *name)
{
	guint place = 0;

	if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, &place))
		g_ptr_array_remove_index(names, place);
}

static void free_row(void *own)
{
	struct check_row *row = own;

	g_free(row->busy);
	g_ptr_array_unref(row->passed);
	g_ptr_array_unref(row->unsupported);
	g_free(row);
}

static void free_problem(void *own)
{
	struct check_problem *problem = own;

	g_free(problem->action);
	g_free(problem->message);
	json_decref(problem->evidence);
	g_free(problem->replay);
	g_ptr_array_unref(problem->later_actions);
	g_free(problem);
}

static void free_remark(void *own)
{
	struct check_remark *remark = own;

	g_free(remark->text);
	g_ptr_array_unref(remark->devices);
	g_free(remark);
}

void check_record_init(struct check_record *record)
{
	*record = (struct check_record){
		.rows = g_ptr_array_new_with_free_func(free_row),
		.problems = g_ptr_array_new_with_free_func(free_problem),
		.warnings = g_ptr_array_new_with_free_func(free_remark),
		.passed = names_new(),
		.unsupported = names_new(),
		.troubled = names_new(),
	};
}

void check_record_clear(struct check_record *record)
{
	GPtrArray *const arrays[] = { record->rows,   record->problems,	   record->warnings,
				      record->passed, record->unsupported, record->troubled };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		g_ptr_array_unref(arrays[i]);
	g_free(record->replay);
	*record = (struct check_record){ 0 };
}

static void add_rows(const struct check_record *record, const GArray *devices)
{
	const double unknown = (double)NAN;

	for (guint i = 0; i < devices->len; i++) {
		const struct check_row row = {
			.device = g_array_index(devices, struct device_info, i),
			.verdict = VERDICT_SKIP,
			.units_seen = unknown,
			.units_expected = unknown,
			.bytes_tested = unknown,
			.memory_gb_per_s = unknown,
			.link_gb_per_s = unknown,
			.fp32_gflops = unknown,
			.peak_temperature_c = unknown,
			.passed = names_new(),
			.unsupported = names_new(),
		};

		g_ptr_array_add(record->rows, g_memdup2(&row, sizeof(row)));
	}
}

/* NULL for the host, and for the whole run. */
static struct check_row *row_of(const struct check_record *record, const struct step_info *step)
{
	for (guint i = 0; step && i < record->rows->len; i++) {
		struct check_row *row = g_ptr_array_index(record->rows, i);

		if (row->device.index == step->device->index)
			return row;
	}
	return NULL;
}

static void add_warning(struct check_record *record, const struct check_row *row, const char *text)
{
	struct check_remark *remark = NULL;

	for (guint i = 0; !remark && i < record->warnings->len; i++) {
		struct check_remark *earlier = g_ptr_array_index(record->warnings, i);

		remark = strcmp(earlier->text, text) == 0 ? earlier : NULL;
	}
	if (!remark && record->warnings->len == MAX_WARNINGS) {
		record->has_more_warnings = true;
		return;
	}
	if (!remark) {
		remark = g_new(struct check_remark, 1);
		*remark = (struct check_remark){ g_strdup(text), names_new() };
		g_ptr_array_add(record->warnings, remark);
	}
	g_autofree char *index = row ? g_strdup_printf("%u", row->device.index) : NULL;

	if (index)
		names_add(remark->devices, index);
}

static void take_link(struct check_row *row, const struct event *event)
{
	const struct link_info *link = event->link;

	if (!link->is_headline || !g_str_has_prefix(link->source, "cpu"))
		return;
	row->link_gb_per_s = fmax(row->link_gb_per_s, event->quantity.value);
	if (g_str_has_prefix(link->path, "PCIe"))
		g_strlcpy(row->link, link->path, sizeof(row->link));
}

static void take_measurement(struct check_record *record, struct check_row *row,
			     const struct event *event)
{
	const char *name = event->quantity.name;
	const double value = event->quantity.value;
	const bool is_babel = strcmp(event->step->module, "babel") == 0;

	if (event->link)
		take_link(row, event);
	else if (event->text_value && strcmp(name, "link") == 0 && !*row->link)
		g_strlcpy(row->link, event->text_value, sizeof(row->link));
	else if (strcmp(name, "units_seen") == 0)
		row->units_seen = fmin(row->units_seen, value);
	else if (strcmp(name, "units_expected") == 0)
		row->units_expected = value;
	else if (strcmp(name, "bytes_tested") == 0)
		row->bytes_taken = value;
	else if (strcmp(name, "march_rate") == 0)
		row->bytes_tested = fmax(row->bytes_tested, row->bytes_taken);
	else if (strcmp(name, "triad_mean_rate") == 0)
		row->memory_gb_per_s = value;
	else if (strcmp(name, "mean_rate") == 0 && strcmp(event->step->name, "gemm-fp32") == 0)
		row->fp32_gflops = value;
	else if (strcmp(name, "digests_checked") == 0)
		record->digests += value;
	else if (strcmp(name, "results_checked") == 0 && !is_babel)
		record->gemm_results += value;
	else if (strcmp(name, "bytes_verified") == 0)
		record->link_bytes += value;
}

static void add_problem(const struct check_record *record, const struct check_row *row,
			const struct event *event)
{
	const struct outcome *outcome = event->outcome;
	const bool has_failed = code_facts(outcome->code)->verdict == VERDICT_FAIL;

	for (guint i = 0; row && i < record->problems->len; i++) {
		const struct check_problem *earlier = g_ptr_array_index(record->problems, i);

		if (earlier->row == row && earlier->code == outcome->code) {
			if (strcmp(earlier->action, event->step->name) != 0)
				names_add(earlier->later_actions, event->step->name);
			return;
		}
	}
	const struct check_problem problem = {
		.row = row,
		.code = outcome->code,
		.action = event->step ? g_strdup(event->step->name) : NULL,
		.message = g_strdup(outcome->message),
		.evidence = json_incref(outcome->evidence),
		.replay =
			g_strdup(outcome->replay || !has_failed ? outcome->replay : record->replay),
		.may_be_planted = outcome->may_be_planted,
		.later_actions = names_new(),
	};

	g_ptr_array_add(record->problems, g_memdup2(&problem, sizeof(problem)));
}

static void take_outcome(struct check_record *record, struct check_row *row,
			 const struct event *event)
{
	const struct outcome *outcome = event->outcome;
	const enum verdict verdict = code_facts(outcome->code)->verdict;

	if (row && !(verdict == VERDICT_PASS && event->step->is_preliminary))
		row->verdict = MAX(row->verdict, verdict);
	if (row && (outcome->code == CODE_PASS || outcome->code == CODE_UNSUPPORTED))
		names_add(outcome->code == CODE_PASS ? row->passed : row->unsupported,
			  event->step->name);
	if (verdict >= VERDICT_ERROR && event->step)
		names_add(record->troubled, event->step->name);
	if (outcome->code == CODE_INTERRUPTED) {
		record->was_interrupted = true;
	} else if (verdict >= VERDICT_ERROR) {
		add_problem(record, row, event);
	} else if (verdict == VERDICT_PASS) {
		names_add(record->passed, event->step->name);
	} else if (outcome->code == CODE_BUSY && row) {
		g_free(row->busy);
		row->busy = g_strdup(outcome->message);
	} else if (outcome->code == CODE_UNSUPPORTED && event->step) {
		names_add(record->unsupported, event->step->name);
	} else if (outcome->code == CODE_NO_BLAS) {
		g_autofree char *text = g_strconcat(
			"no usable BLAS library, so core's matrix work stands in for the GEMMs: ",
			outcome->message, NULL);

		add_warning(record, row, text);
	} else {
		add_warning(record, row, outcome->message);
	}
}

static bool has_passed_on_model(const struct check_record *record, const char *model,
				const char *action)
{
	for (guint i = 0; i < record->rows->len; i++) {
		const struct check_row *row = g_ptr_array_index(record->rows, i);

		if (strcmp(row->device.name, model) == 0 && texts_have(row->passed, action))
			return true;
	}
	return false;
}

/* What one device of a model can do, all should. */
static void warn_of_lone_skips(struct check_record *record, const struct check_row *row)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < row->unsupported->len; i++) {
		const char *action = g_ptr_array_index(row->unsupported, i);

		if (has_passed_on_model(record, row->device.name, action))
			text_append_item(text, ", ", action);
	}
	if (text->len)
		add_warning(record, row,
			    g_string_prepend(text, "it lacks what its model has: ")->str);
}

static void take_end(struct check_record *record, const struct run_totals *totals)
{
	record->totals = *totals;
	record->was_interrupted |= totals->exit_status > EXIT_SIGNAL_BASE;
	for (guint i = 0; i < record->troubled->len; i++)
		names_remove(record->passed, g_ptr_array_index(record->troubled, i));
	for (guint i = 0; i < record->rows->len; i++) {
		struct check_row *row = g_ptr_array_index(record->rows, i);

		warn_of_lone_skips(record, row);
		/* A signal also cuts short the devices that were waiting their turn. */
		if (record->was_interrupted && !row->busy)
			row->verdict = MAX(row->verdict, VERDICT_ERROR);
		if (row->busy && row->verdict == VERDICT_PASS)
			row->verdict = VERDICT_SKIP;
	}
}

void check_record_take(struct check_record *record, const struct event *event)
{
	struct check_row *row = row_of(record, event->step);
	/* Old messages of the kernel come as notes of the first step. */
	const bool is_history = event->kind == EVENT_NOTE &&
				(!event->step || strcmp(event->step->module, "inventory") == 0);

	if (event->kind == EVENT_RUN_START)
		add_rows(record, event->run->devices);
	else if (event->kind == EVENT_WARNING || is_history)
		add_warning(record, row, event->text);
	else if (event->kind == EVENT_MEASUREMENT && row)
		take_measurement(record, row, event);
	else if (event->kind == EVENT_OUTCOME)
		take_outcome(record, row, event);
	else if (event->kind == EVENT_RUN_END)
		take_end(record, event->totals);
	if (event->kind == EVENT_HEALTH) {
		record->knows_of_log = true;
		record->has_read_log =
			json_is_true(json_object_get(event->health, "kernelLogRead"));
	}
	if (row && (event->kind == EVENT_SENSORS || event->kind == EVENT_OUTCOME))
		row->peak_temperature_c =
			fmax(row->peak_temperature_c, event->sensors.temperature_c);
}
