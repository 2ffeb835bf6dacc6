#include "report/page_data.h"

#include "base/clock.h"
#include "report/suspects.h"
#include "report/wording.h"
#include "results/ocp.h"

#include <inttypes.h>

/* These keep a page quick to open. docs/reports.md states them, and the page says what it lacks. */
enum {
	MAX_ENTRIES = 5000,
	MAX_SHEETS = 1000,
	SHEET_STEPS = 2, /* More if their codes differ. */
	MAX_WARNINGS = 500,
	MAX_METRICS = 500,
	LISTED_NODES = 12,
	HISTOGRAM_BINS = 48,
};

static json_t *taken_text(char *text)
{
	g_autofree char *owned = text;

	return json_text(owned);
}

json_t *page_time(double time_s)
{
	return taken_text(time_words(time_s));
}

static json_t *commands_of(const struct survey *survey)
{
	g_auto(GStrv) lines = runs_words(survey);
	json_t *entries = json_array();

	for (char **line = lines; *line; line++)
		json_array_append_new(entries, json_text(*line));
	return entries;
}

static json_t *place_of(const struct surveyed_node *node)
{
	return node ? json_integer(node->place) : NULL;
}

static json_t *path_of(const struct survey *survey, const struct run_record *run)
{
	return run && !survey->hides_paths ? json_text(run->path) : NULL;
}

json_t *page_device(const struct device_record *device)
{
	const char *driver = device_setting(device, DOUBT_DRIVER);

	return json_pack(
		"{sIsssssssssssssssssssIsI}", "index", (json_int_t)device->index, "name",
		device->name, "architecture", device->architecture, "address", device->pci_address,
		"uuid", device->uuid, "serial", device->serial, "firmware", device->firmware,
		"driver", *driver ? driver : device->runtime, "link", device->link, "powerLimit",
		device_setting(device, DOUBT_POWER_LIMIT), "units", (json_int_t)device->units,
		"memoryBytes", (json_int_t)device->memory_bytes);
}

static json_t *counters_of(const struct device_record *device)
{
	json_t *counters = json_array();

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (!isnan(device->after.values[counter]))
			json_array_append_new(counters,
					      json_pack("[sII]", counter_name(counter),
							(json_int_t)device->before.values[counter],
							(json_int_t)device->after.values[counter]));
	}
	return counters;
}

/* As texts, since the page's numbers are rounded and JavaScript's lack 64 bits. */
static json_t *evidence_of(json_t *evidence)
{
	json_t *facts = json_array();
	const char *key = NULL;
	json_t *value = NULL;

	json_object_foreach(evidence, key, value)
	{
		json_t *text = json_is_string(value)
				       ? json_incref(value)
				       : taken_text(json_dumps(
						 value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));

		json_array_append_new(facts, json_pack("[so]", key, text));
	}
	return facts;
}

static json_t *sheet_of(const struct problem *problem)
{
	const struct device_record *device =
		((struct step_record *)problem->steps->pdata[0])->device;
	const struct run_record *run = problem->run;
	json_t *steps = json_array();

	for (guint i = 0; i < MIN(problem->steps->len, MAX(problem->code_count, SHEET_STEPS));
	     i++) {
		const struct step_record *step = problem->steps->pdata[i];

		json_array_append_new(steps,
				      json_pack("{sssIssssss?soso}", "name", step->name, "round",
						(json_int_t)step->round, "code", step->code,
						"message", step->message, "replay", step->replay,
						"time", page_time(step->judged_s), "evidence",
						evidence_of(step->evidence)));
	}
	return json_pack("{sosososIsssssssoso}", "device", page_device(device), "counters",
			 counters_of(device), "steps", steps, "stepCount",
			 (json_int_t)problem->steps->len, "host", run->host, "version",
			 run->version, "command", run->command_line, "seed",
			 json_sprintf("%" PRIu64, run->seed), "start", page_time(run->start_s));
}

static json_t *problems_of(const struct survey *survey)
{
	const GPtrArray *problems = survey->problems;
	json_t *entries = json_array();
	unsigned sheets = 0;

	for (guint i = 0; i < MIN(problems->len, MAX_ENTRIES); i++) {
		const struct problem *problem = problems->pdata[i];
		const bool has_sheet = problem->verdict == VERDICT_FAIL && problem->gpus->len &&
				       sheets++ < MAX_SHEETS;

		json_array_append_new(entries,
				      json_pack("{sssosssossso*so*so*so*}", "verdict",
						verdict_name(problem->verdict), "place",
						taken_text(problem_place_words(problem)), "code",
						problem->code, "message",
						json_text(problem->message), "next",
						problem->next_step, "node", place_of(problem->node),
						"run", page_run_id(problem->node, problem->run),
						"path", path_of(survey, problem->run), "sheet",
						has_sheet ? sheet_of(problem) : NULL));
	}
	return entries;
}

static json_t *suspicions_of(const struct survey *survey)
{
	const GPtrArray *suspicions = survey->suspicions;
	json_t *entries = json_array();

	for (guint i = 0; i < MIN(suspicions->len, MAX_ENTRIES); i++) {
		const struct suspicion *suspicion = suspicions->pdata[i];
		const struct surveyed_gpu *first = suspicion->gpus->pdata[0];

		json_array_append_new(
			entries,
			json_pack("{sssosssoso}", "verdict", "suspect", "place",
				  taken_text(gpu_list_words(suspicion->gpus, LISTED_NODES)), "code",
				  doubt_name(suspicion->doubt), "message",
				  json_text(suspicion->message), "node", place_of(first->node)));
	}
	return entries;
}

static json_t *next_steps_for_page(const struct survey *survey)
{
	g_autoptr(GArray) steps = next_steps_of(survey);
	json_t *entries = json_array();

	for (guint i = 0; i < steps->len; i++) {
		const struct next_step *step = &g_array_index(steps, struct next_step, i);

		json_array_append_new(entries, json_pack("{ssssss}", "verdict", step->verdict,
							 "code", step->code, "text", step->text));
	}
	return entries;
}

static json_t *warnings_of(const GPtrArray *warnings)
{
	json_t *entries = json_array();

	for (guint i = 0; i < MIN(warnings->len, MAX_WARNINGS); i++) {
		const struct warning_group *group = warnings->pdata[i];

		json_array_append_new(
			entries, json_pack("{sIssss}", "count", (json_int_t)group->count, "node",
					   group->first_node->name, "message", group->message));
	}
	return entries;
}

static const char *state_of(enum verdict verdict, bool is_suspect)
{
	return verdict == VERDICT_PASS && is_suspect ? "suspect" : verdict_name(verdict);
}

/* Arrays, not objects: there may be tens of thousands. */
static json_t *nodes_of(const struct survey *survey)
{
	json_t *entries = json_array();

	for (guint i = 0; i < survey->nodes->len; i++) {
		const struct surveyed_node *node = survey->nodes->pdata[i];
		const struct run_record *latest =
			node->runs->len ? node->runs->pdata[node->runs->len - 1] : NULL;

		json_array_append_new(
			entries, json_pack("[ssIo?]", node->name,
					   state_of(node->verdict, node->has_suspects),
					   (json_int_t)node->runs->len, path_of(survey, latest)));
	}
	return entries;
}

/* The bins span a few spreads either side of the median, and the outer two take the rest. */
static json_t *distribution_of(const struct survey *survey, const struct metric *metric)
{
	const double median = metric->summary.median;
	const double reach = fmin(1, fmax(0.1, 8 * metric->summary.spread));
	json_int_t counts[2][HISTOGRAM_BINS] = { 0 };
	json_t *bins = json_array();
	struct baseline_entry past = { .median = (double)NAN };
	double lowest = median;
	double highest = median;

	for (guint i = 0; i < metric->samples->len; i++) {
		const struct metric_sample *sample =
			&g_array_index(metric->samples, struct metric_sample, i);
		const double bin =
			HISTOGRAM_BINS * (0.5 + (sample->value / median - 1) / (2 * reach));
		const unsigned slow = 1U << DOUBT_SLOW | 1U << DOUBT_REGRESSED;
		const bool is_slow = survey_gpu(survey, sample->device)->doubts & slow;

		counts[is_slow][(size_t)fmin(fmax(bin, 0), HISTOGRAM_BINS - 1)]++;
		lowest = fmin(lowest, sample->value);
		highest = fmax(highest, sample->value);
	}
	for (size_t i = 0; i < HISTOGRAM_BINS; i++)
		json_array_append_new(bins, json_pack("[II]", counts[0][i], counts[1][i]));
	if (survey->baseline)
		baseline_find(survey->baseline, metric->model, NULL, metric->case_name,
			      metric->name, &past);
	return json_pack("{sssssssssIsfsfsfsfsfso*so}", "model", metric->model, "case",
			 metric->case_name, "name", metric->name, "unit", metric->unit, "count",
			 (json_int_t)metric->samples->len, "median", median, "spread",
			 metric->summary.spread, "lowest", lowest, "highest", highest, "reach",
			 reach, "baseline", json_real(past.median), "bins", bins);
}

static json_t *distributions_of(const struct survey *survey)
{
	json_t *entries = json_array();

	for (guint i = 0; i < MIN(survey->metrics.all->len, MAX_METRICS); i++)
		json_array_append_new(entries,
				      distribution_of(survey, survey->metrics.all->pdata[i]));
	return entries;
}

static json_t *counts_of(const uint64_t *counts)
{
	json_t *named = json_object();

	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		json_object_set_new(named, verdict_name(verdict),
				    json_integer((json_int_t)counts[verdict]));
	return named;
}

json_t *page_data(const struct survey *survey)
{
	json_t *totals = json_pack(
		"{sIsIsIsIsIsoso}", "problems", (json_int_t)survey->problems->len, "suspicions",
		(json_int_t)survey->suspicions->len, "suspects", (json_int_t)survey->suspect_count,
		"warnings", (json_int_t)survey->warnings->len, "metrics",
		(json_int_t)survey->metrics.all->len, "nodes", counts_of(survey->node_counts),
		"gpus", counts_of(survey->gpu_counts));

	return json_pack("{sosssssosssososososososososo}", "commands", commands_of(survey), "noun",
			 survey_noun(survey), "version", GPUVET_VERSION, "written",
			 page_time(clock_unix_s()), "verdict", verdict_name(survey->verdict),
			 "words", taken_text(verdict_words(survey)), "totals", totals, "nextSteps",
			 next_steps_for_page(survey), "problems", problems_of(survey), "suspicions",
			 suspicions_of(survey), "warnings", warnings_of(survey->warnings), "nodes",
			 nodes_of(survey), "metrics", distributions_of(survey), "runs",
			 page_details(survey));
}
