#include "results/recorder.h"

#include "base/text.h"
#include "results/ocp.h"

#include <string.h>

/* A report's time grows with each of these, times the steps. */
enum {
	MAX_DEVICES = 1024,
	MAX_CODES = 256,
};

static const char *name_at(const json_t *object, const char *key)
{
	return g_intern_string(json_text_at(object, key));
}

static uint64_t count_at(const json_t *object, const char *key)
{
	return (uint64_t)json_integer_value(json_object_get(object, key));
}

static uint32_t index_in(const json_t *object)
{
	return (uint32_t)g_ascii_strtoull(json_text_at(object, "hardwareInfoId"), NULL, 10);
}

/* Moves the run's end up to the artifact's time, and returns that. */
static double note_time(struct run_record *run, const struct artifact *artifact)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(artifact->timestamp, NULL);

	if (time)
		run->end_s = (double)g_date_time_to_unix(time) +
			     (double)g_date_time_get_microsecond(time) / G_USEC_PER_SEC;
	return run->end_s;
}

static void add_device(struct run_record *run, const json_t *hardware, const json_t *facts)
{
	struct device_record *device = run_record_add_device(run);

	device->index = index_in(hardware);
	device->name = name_at(hardware, "name");
	device->architecture = name_at(hardware, "partType");
	device->pci_address = name_at(hardware, "location");
	device->uuid = name_at(hardware, "serialNumber");
	device->platform = name_at(facts, "platform");
	device->runtime = name_at(facts, "driver");
	device->units = (uint32_t)count_at(facts, "units");
	device->memory_bytes = count_at(facts, "memoryBytes");
	device->model = device_model(device->name, device->units);
}

static const char *without_outputs(const char *command_line)
{
	static const char *const outputs[] = { "--results", "--output",	    "--html",
					       "--junit",   "--prometheus", NULL };
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	g_auto(GStrv) words = NULL;

	if (!g_shell_parse_argv(command_line, NULL, &words, NULL))
		return g_intern_string(command_line);
	for (char **word = words; *word; word++) {
		g_autofree char *flag = g_strndup(*word, strcspn(*word, "="));

		if (!g_strv_contains(outputs, flag))
			g_ptr_array_add(kept, *word);
		else if (!strchr(*word, '=') && word[1])
			word++;
	}
	g_ptr_array_add(kept, NULL);

	g_autofree char *command = text_command((const char *const *)kept->pdata);

	return g_intern_string(command);
}

bool recorder_start(struct recorder *recorder, const struct artifact *start, bool wants_detail,
		    GError **error)
{
	const uint64_t format = count_at(json_object_get(start->body, "metadata"), "gpuvetFormat");
	const json_t *parameters = json_object_get(start->body, "parameters");
	const json_t *host = json_object_get(start->body, "dutInfo");
	const json_t *hardware = json_object_get(host, "hardwareInfos");
	const json_t *facts = json_object_get(json_object_get(host, "metadata"), "devices");
	g_autofree char *version = text_quote(json_text_at(start->body, "version"));

	if (format == 0)
		return set_problem(error, CODE_BAD_INPUT, "it is another program's OCP output");
	if (format > RESULTS_FORMAT_VERSION)
		return set_problem(error, CODE_BAD_INPUT,
				   "it is in a newer format; read it with gpuvet %s or later",
				   version);
	if (json_array_size(hardware) > MAX_DEVICES)
		return set_problem(error, CODE_BAD_INPUT,
				   "it has more than the limit of %d devices", MAX_DEVICES);

	struct run_record *run = run_record_new();

	run->has_detail = wants_detail;
	run->host = name_at(host, "dutInfoId");
	run->node = *json_text_at(host, "name") ? name_at(host, "name") : run->host;
	run->version = name_at(start->body, "version");
	run->job = name_at(parameters, "job");
	run->command_line = g_strdup(json_text_at(start->body, "commandLine"));
	run->command = without_outputs(run->command_line);
	run->seed = g_ascii_strtoull(json_text_at(parameters, "seed"), NULL, 10);
	run->start_s = note_time(run, start);
	for (size_t i = 0; i < json_array_size(hardware); i++)
		add_device(run, json_array_get(hardware, i), json_array_get(facts, i));
	*recorder = (struct recorder){ run, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								  NULL) };
	return true;
}

/* A later gpuvet may have codes that this one lacks: for those, `otherwise` stands. */
static void judge(struct step_record *step, const char *code_name, enum verdict otherwise,
		  const char *message)
{
	const enum code code = code_named(code_name);
	const char *next_step = code < CODE_COUNT ? code_facts(code)->next_step : NULL;
	const enum verdict verdict = code < CODE_COUNT ? code_facts(code)->verdict : otherwise;

	/* Nothing undoes a failure. */
	if (verdict < step->verdict)
		return;
	if (verdict > step->verdict || !step->message)
		step->judged_s = step->end_s;
	step->verdict = verdict;
	step->code = g_intern_string(code_name);
	step->next_step = g_intern_string(next_step ? next_step : "");
	g_free(step->message);
	step->message = g_strdup(message);
}

static void take_outcome(struct step_record *step, const json_t *outcome)
{
	enum verdict verdict = VERDICT_ERROR;

	for (enum verdict named = 0; named < VERDICT_COUNT; named++) {
		if (strcmp(verdict_name(named), json_text_at(outcome, "verdict")) == 0)
			verdict = named;
	}
	judge(step, json_text_at(outcome, "code"), verdict, json_text_at(outcome, "message"));
	if (*json_text_at(outcome, "nextStep"))
		step->next_step = name_at(outcome, "nextStep");
	step->has_outcome = true;
	step->replay = g_strdup(json_string_value(json_object_get(outcome, "replay")));
	if (json_object_size(json_object_get(outcome, "evidence")))
		step->evidence = json_incref(json_object_get(outcome, "evidence"));
}

static void take_health(struct device_record *device, const json_t *health)
{
	const json_t *totals = json_object_get(health, "totals");
	const json_t *rises = json_object_get(health, "rises");
	const json_t *board = json_object_get(health, "board");

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const double total = json_number_at(totals, counter_name(counter));

		if (!json_is_integer(json_object_get(totals, counter_name(counter))))
			continue;
		if (isnan(device->before.values[counter]))
			device->before.values[counter] =
				total - (double)count_at(rises, counter_name(counter));
		device->after.values[counter] = total;
	}
	if (!board)
		return;
	device->has_board = true;
	device->serial = name_at(board, "serial");
	device->firmware = name_at(board, "firmware");
	device->driver = name_at(board, "driver");
	device->link = name_at(board, "link");
	device->power_limit_w = json_number_at(board, "powerLimitW");
}

static const char *take_facts(const struct run_record *run, struct step_record *step,
			      const json_t *facts)
{
	const uint32_t index = index_in(facts);

	step->module = name_at(facts, "module");
	step->round = count_at(facts, "round");
	step->rounds = count_at(facts, "rounds");
	step->is_passive = json_is_true(json_object_get(facts, "passive"));
	step->is_preliminary = json_is_true(json_object_get(facts, "preliminary"));
	if (!json_object_get(facts, "hardwareInfoId"))
		return NULL;
	for (guint i = 0; i < run->devices->len && !step->device; i++) {
		if (((const struct device_record *)run->devices->pdata[i])->index == index)
			step->device = run->devices->pdata[i];
	}
	return step->device ? NULL : "names a device that the run lacks";
}

static const char *take_extension(struct run_record *run, struct step_record *step,
				  const struct artifact *artifact)
{
	const char *name = json_text_at(artifact->body, "name");
	const json_t *content = json_object_get(artifact->body, "content");

	if (strcmp(name, "gpuvet.step") == 0)
		return take_facts(run, step, content);
	if (strcmp(name, "gpuvet.health") == 0 && step->device)
		take_health((struct device_record *)step->device, content);
	if (strcmp(name, "gpuvet.finding") == 0) {
		step->end_s = note_time(run, artifact);
		judge(step, json_text_at(content, "code"), VERDICT_FAIL,
		      json_text_at(content, "message"));
	}
	if (strcmp(name, "gpuvet.outcome") == 0 && !step->has_outcome) {
		step->end_s = note_time(run, artifact);
		take_outcome(step, content);
		/* Nearly all steps pass, and a fleet has millions. */
		if (step->verdict == VERDICT_PASS && !run->has_detail)
			g_clear_pointer(&step->message, g_free);
	}
	return NULL;
}

static void take_measurement(const struct run_record *run, struct step_record *step,
			     const json_t *body)
{
	json_t *metadata = json_object_get(body, "metadata");
	const bool is_rate = json_is_true(json_object_get(metadata, "compared"));

	if (!is_rate && !run->has_detail)
		return;

	const struct measurement_record measurement = {
		.name = name_at(body, "name"),
		.unit = name_at(body, "unit"),
		.value = json_number_at(body, "value"),
		.is_rate = is_rate,
		.text = g_strdup(json_string_value(json_object_get(body, "value"))),
		.link = json_object_get(metadata, "source") ? json_incref(metadata) : NULL,
	};

	g_array_append_val(step->measurements, measurement);
}

static void take_sample(struct run_record *run, struct step_record *step,
			const struct artifact *artifact)
{
	const char *series = json_text_at(artifact->body, "measurementSeriesId");
	const json_t *sensors = json_object_get(artifact->body, "metadata");
	const double time_s = note_time(run, artifact);
	const struct rate_point rate = { time_s, json_number_at(artifact->body, "value") };
	const struct sensor_point point = { time_s, json_number_at(sensors, "powerW"),
					    json_number_at(sensors, "temperatureC"),
					    json_number_at(sensors, "clockMHz") };

	if (step->device && g_str_has_suffix(series, ".sensors"))
		g_array_append_val(step->device->sensors, point);
	if (step->rates && g_str_has_suffix(series, ".rate"))
		g_array_append_val(step->rates, rate);
}

static void take_log(struct run_record *run, const struct step_record *step, const json_t *log)
{
	if (strcmp(json_text_at(log, "severity"), "WARNING") != 0)
		return;

	const struct warning_record warning = { step, g_strdup(json_text_at(log, "message")) };

	g_array_append_val(run->warnings, warning);
}

/* The outcome repeats it, unless the file ends between the two. */
static void take_diagnosis(struct run_record *run, struct step_record *step,
			   const struct artifact *artifact)
{
	if (strcmp(json_text_at(artifact->body, "type"), "FAIL") != 0)
		return;
	step->end_s = note_time(run, artifact);
	judge(step, json_text_at(artifact->body, "verdict"), VERDICT_FAIL,
	      json_text_at(artifact->body, "message"));
}

static const char *take_of_step(struct recorder *recorder, const struct artifact *artifact)
{
	struct run_record *run = recorder->run;
	struct step_record *step = g_hash_table_lookup(recorder->open_steps, artifact->step_id);
	const json_t *body = artifact->body;
	const char *kind = artifact->kind;
	const bool is_start = strcmp(kind, "testStepStart") == 0;
	const char *fault = step || is_start ? NULL : "belongs to a step that never started";

	/* A failure counts even if the start of its step is lost. */
	if (!step || is_start) {
		step = step_record_add(run->steps);
		step->name = g_intern_string(is_start ? json_text_at(body, "name") : "unknown");
		step->start_s = step->end_s = note_time(run, artifact);
		g_hash_table_insert(recorder->open_steps, g_strdup(artifact->step_id), step);
	}
	if (strcmp(kind, "extension") == 0) {
		const char *own = take_extension(run, step, artifact);

		return own ? own : fault;
	}
	if (strcmp(kind, "measurement") == 0)
		take_measurement(run, step, body);
	else if (strcmp(kind, "log") == 0)
		take_log(run, step, body);
	else if (strcmp(kind, "diagnosis") == 0)
		take_diagnosis(run, step, artifact);
	else if (run->has_detail && strcmp(kind, "measurementSeriesElement") == 0)
		take_sample(run, step, artifact);
	else if (run->has_detail && strcmp(kind, "measurementSeriesStart") == 0 && !step->rates &&
		 strcmp(json_text_at(body, "name"), "rate") == 0) {
		step->rates = g_array_new(FALSE, FALSE, sizeof(struct rate_point));
		step->rate_unit = name_at(body, "unit");
	}
	return fault;
}

static enum verdict verdict_of_end(const json_t *end)
{
	const char *result = json_text_at(end, "result");
	const char *status = json_text_at(end, "status");

	if (strcmp(result, "FAIL") == 0)
		return VERDICT_FAIL;
	if (strcmp(status, "COMPLETE") == 0 && strcmp(result, "PASS") == 0)
		return VERDICT_PASS;
	return strcmp(status, "SKIP") == 0 ? VERDICT_SKIP : VERDICT_ERROR;
}

const char *recorder_take(struct recorder *recorder, const struct artifact *artifact)
{
	struct run_record *run = recorder->run;
	const char *fault = run->has_end ? "follows the end of the run" : NULL;

	if (!artifact->body)
		return fault;
	if (artifact->step_id) {
		const char *own = take_of_step(recorder, artifact);

		return fault ? fault : own;
	}
	if (strcmp(artifact->kind, "log") == 0) {
		take_log(run, NULL, artifact->body);
	} else if (strcmp(artifact->kind, "error") == 0) {
		struct step_record *problem = step_record_add(run->problems);

		judge(problem, json_text_at(artifact->body, "symptom"), VERDICT_ERROR,
		      json_text_at(artifact->body, "message"));
		problem->start_s = problem->end_s = note_time(run, artifact);
		problem->has_outcome = true;
	} else if (strcmp(artifact->kind, "testRunEnd") == 0) {
		note_time(run, artifact);
		run->has_end = true;
		run->verdict = MAX(run->verdict, verdict_of_end(artifact->body));
	}
	return fault;
}

/* Steps past the limit lose their codes, but keep their verdicts. */
static void limit_codes(struct run_record *run)
{
	g_autoptr(GHashTable) codes = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < run->steps->len; i++) {
		struct step_record *step = run->steps->pdata[i];

		if (g_hash_table_size(codes) < MAX_CODES)
			g_hash_table_add(codes, (void *)step->code);
		if (g_hash_table_contains(codes, step->code))
			continue;
		step->code = g_intern_static_string("unknown");
		if (!run->damage)
			run->damage = g_strdup_printf("they have more than the limit of %d codes",
						      MAX_CODES);
	}
}

struct run_record *recorder_finish(struct recorder *recorder)
{
	struct run_record *run = recorder->run;
	/* Steps that only prepare may have passed in such a run. */
	const bool has_ended_as_skip = run->has_end && run->verdict == VERDICT_SKIP;
	bool has_checked = false;

	limit_codes(run);
	for (guint i = 0; i < run->steps->len; i++) {
		struct step_record *step = run->steps->pdata[i];

		if (!step->has_outcome)
			step->end_s = run->end_s;
		if (!step->has_outcome && step->verdict < VERDICT_ERROR)
			judge(step, code_facts(CODE_INCOMPLETE)->name, VERDICT_ERROR,
			      "the results end before this step does");
		run->verdict = MAX(run->verdict, step->verdict);
		has_checked |= step->verdict != VERDICT_SKIP;
	}
	if (run->verdict == VERDICT_PASS && (!has_checked || has_ended_as_skip))
		run->verdict = VERDICT_SKIP;
	for (guint i = 0; i < run->problems->len; i++)
		run->verdict = MAX(run->verdict,
				   ((const struct step_record *)run->problems->pdata[i])->verdict);
	if (!run_is_complete(run))
		run->verdict = MAX(run->verdict, VERDICT_ERROR);
	g_hash_table_unref(recorder->open_steps);
	*recorder = (struct recorder){ 0 };
	return run;
}
