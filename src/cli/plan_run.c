#include "cli/plan_run.h"

#include "base/input_file.h"
#include "base/output.h"
#include "base/scratch.h"
#include "base/text.h"
#include "cli/plan_cases.h"
#include "cli/session.h"
#include "cli/transcript.h"
#include "report/console.h"
#include "report/job_summary.h"
#include "results/history.h"
#include "runner/interrupt.h"
#include "runner/inventory.h"
#include "runner/selection.h"

#include <string.h>

/* The devices that jobs of one kind, for GPUs or for the CPU, can have. */
struct hardware {
	GArray *devices; /* NULL until it has been probed. */
	GError *error;
};

struct job_run {
	const struct plan_request *request;
	const struct plan_job *job;
	struct job_summary *summary;
	GArray *devices;
	char *device_list; /* Set if the job takes only some of the machine's. */
	struct run_options options;
	struct job_cases selection;
	GError *refusal;
};

static bool is_wanted(const struct plan_request *request, const struct plan_job *job)
{
	return request->job ? job == request->job : job->is_available;
}

/* Returns the former values, for restore_environment(). */
static GHashTable *apply_environment(const struct plan_job *job)
{
	GHashTable *former = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	for (char **setting = job->environment; *setting; setting++) {
		g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);

		if (!g_hash_table_contains(former, parts[0]))
			g_hash_table_insert(former, g_strdup(parts[0]),
					    g_strdup(g_getenv(parts[0])));
		g_setenv(parts[0], parts[1], TRUE);
	}
	return former;
}

static void restore_environment(GHashTable *former)
{
	GHashTableIter iterator;
	void *name = NULL;
	void *value = NULL;

	g_hash_table_iter_init(&iterator, former);
	while (g_hash_table_iter_next(&iterator, &name, &value)) {
		if (value)
			g_setenv(name, value, TRUE);
		else
			g_unsetenv(name);
	}
	g_hash_table_unref(former);
}

static void select_cases(struct job_run *run, const char *scratch)
{
	struct run_options options = run->options;
	GHashTable *former = apply_environment(run->job);

	if (run->devices)
		options.platform = g_array_index(run->devices, struct device_info, 0).platform;
	run->selection = (struct job_cases){
		.job = run->job,
		.only = run->request->only_case,
		.scratch = scratch,
		.request.allows_hazardous = run->request->allows_hazardous,
	};
	if (!job_cases_select(&run->selection, &options, &run->refusal))
		g_ptr_array_set_size(run->selection.cases, 0);
	restore_environment(former);
}

static void free_job_run(void *item)
{
	struct job_run *run = item;

	job_cases_clear(&run->selection);
	g_clear_pointer(&run->devices, g_array_unref);
	g_clear_error(&run->refusal);
	g_free(run->device_list);
	g_free(run);
}

static struct job_run *add_job_run(GPtrArray *runs, const struct plan_request *request,
				   const struct plan_job *job)
{
	struct job_run *run = g_new(struct job_run, 1);

	*run = (struct job_run){ request, job, .options = *request->options };
	if (plan_job_is_for_cpu(job) && !run->options.platform)
		run->options.platform = "cpu";
	g_ptr_array_add(runs, run);
	return run;
}

static void show_selection(const struct job_run *run)
{
	const GPtrArray *cases = run->selection.cases;

	console_warnings(run->selection.warnings);
	if (run->refusal) {
		console_error(run->refusal);
		return;
	}
	console_line(stdout, "job %s on %s: %u case%s", run->job->name,
		     *run->job->arch ? run->job->arch : "any GPU", cases->len,
		     plural_s(cases->len));
	for (guint i = 0; i < cases->len; i++)
		console_line(stdout, "  %s", ((struct test_case *)cases->pdata[i])->name);
}

int plan_dry_run(const struct plan_request *request)
{
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_job_run);
	int status = EXIT_PASS;

	for (guint i = 0; i < request->plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(request->plan->jobs, i);

		if (!is_wanted(request, job)) {
			if (!request->job)
				console_line(stdout, "job %s: not available", job->name);
			continue;
		}

		struct job_run *run = add_job_run(runs, request, job);

		select_cases(run, NULL);
		show_selection(run);
		if (run->refusal)
			status = EXIT_ERROR;
		g_ptr_array_set_size(runs, 0);
	}
	return status;
}

/* GPUs that are on the bus, with no runtime that sees them, do not make this another machine. */
static void blame_unseen_gpus(const struct inventory *inventory, GError **error)
{
	for (size_t i = 0; i < inventory->probe_count; i++) {
		g_autoptr(GError) unseen = NULL;

		if (inventory_matches_bus(inventory, i, &unseen))
			continue;
		g_clear_error(error);
		g_propagate_error(error, g_steal_pointer(&unseen));
		return;
	}
}

static void probe(struct hardware *hardware, const struct run_options *options)
{
	struct inventory inventory;

	inventory_init(&inventory);
	inventory_probe(&inventory, options);
	if (inventory_is_whole(&inventory, &hardware->error))
		hardware->devices =
			select_devices(inventory.devices, options->devices, &hardware->error);
	else if (problem_code(hardware->error) == CODE_NO_DEVICE)
		blame_unseen_gpus(&inventory, &hardware->error);
	if (!hardware->devices)
		hardware->devices = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	inventory_clear(&inventory);
	children_reap();
}

/* Returns whether the job is to be reported. A broken driver is an error, and no mere misfit. */
static bool place_job(struct job_run *run, struct hardware *hardware)
{
	const struct plan_job *job = run->job;
	g_autoptr(GArray) fitting = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	g_autoptr(GString) indexes = g_string_new(NULL);
	g_autoptr(GString) found = g_string_new(NULL);

	if (!hardware->devices)
		probe(hardware, &run->options);
	for (guint i = 0; i < hardware->devices->len; i++) {
		const struct device_info *device =
			&g_array_index(hardware->devices, struct device_info, i);

		g_string_append_printf(found, "%s%s", i ? ", " : "", device->architecture);
		if (!plan_job_fits(job, device->platform, device->architecture))
			continue;
		g_array_append_vals(fitting, device, 1);
		g_string_append_printf(indexes, "%s%u", indexes->len ? "," : "", device->index);
	}
	if (fitting->len) {
		if (fitting->len < hardware->devices->len)
			run->options.devices = run->device_list = g_strdup(indexes->str);
		run->devices = g_steal_pointer(&fitting);
		return true;
	}

	const struct ini_place place = plan_job_place(job, "gpu_arch");
	const enum code code = hardware->error ? problem_code(hardware->error) : CODE_NO_DEVICE;

	set_problem(&run->refusal, hardware->error ? code : CODE_BAD_INPUT,
		    "%s:%zu:%zu: job %s is for %s, but %s%s", job->plan->path, place.line,
		    place.column, job->name, *job->arch ? job->arch : "a GPU",
		    hardware->error ? "" : "this machine has ",
		    hardware->error ? hardware->error->message : found->str);
	return run->request->job || code != CODE_NO_DEVICE;
}

static void place_jobs(const struct plan_request *request, GPtrArray *runs, GPtrArray *summaries)
{
	struct hardware kinds[2] = { 0 };

	for (guint i = 0; i < request->plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(request->plan->jobs, i);

		if (request->job && job != request->job)
			continue;

		struct job_summary *summary = job_summary_new(job->name);

		g_ptr_array_add(summaries, summary);
		if (!is_wanted(request, job)) {
			summary->why_not_run = "not available";
			continue;
		}

		struct job_run *run = add_job_run(runs, request, job);

		run->summary = summary;
		if (place_job(run, &kinds[plan_job_is_for_cpu(job)]))
			continue;
		console_line(stderr, "gpuvet: note: %s", run->refusal->message);
		summary->why_not_run = "for another machine";
		g_ptr_array_remove(runs, run);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_clear_pointer(&kinds[i].devices, g_array_unref);
		g_clear_error(&kinds[i].error);
	}
}

static void add_to_digest(GChecksum *digest, const char *text)
{
	text = text ? text : "";
	g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Old results count only for the same keys, cases and flags. */
static char *identify(const struct job_run *run)
{
	const GPtrArray *entries = run->job->section->entries;
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

	add_to_digest(digest, GPUVET_VERSION);
	add_to_digest(digest, run->request->flags->duration);
	add_to_digest(digest, run->request->flags->inject);
	add_to_digest(digest, run->request->allows_hazardous ? "hazardous" : NULL);
	for (guint i = 0; i < entries->len; i++) {
		add_to_digest(digest, ((struct ini_entry *)entries->pdata[i])->key);
		add_to_digest(digest, ((struct ini_entry *)entries->pdata[i])->value->str);
	}
	for (guint i = 0; i < run->selection.cases->len; i++) {
		const struct test_case *test_case = g_ptr_array_index(run->selection.cases, i);
		g_autofree char *settings = json_dumps(test_case->settings, JSON_SORT_KEYS);

		add_to_digest(digest, test_case->name);
		add_to_digest(digest, settings);
	}
	return g_strdup_printf("%s@%.16s", run->job->name, g_checksum_get_string(digest));
}

static void add_replays(const struct job_run *run)
{
	g_autofree char *path = flags_operand(run->job->plan->path);

	for (guint i = 0; i < run->selection.cases->len; i++) {
		struct test_case *test_case = g_ptr_array_index(run->selection.cases, i);
		const char *const command[] = { "plan",
						path,
						"--job",
						run->job->name,
						"--case",
						test_case->name,
						run->request->allows_hazardous ? "--hazardous"
									       : NULL,
						NULL };

		test_case->replay = flags_replay(run->request->flags, &run->options, command);
	}
}

/* With several jobs, results.jsonl becomes results.2.jsonl for the plan's second. */
static char *results_path_for(const struct job_run *run, bool is_only_job)
{
	const char *path = run->request->flags->results;
	guint index = 0;

	if (!path || is_only_job)
		return g_strdup(path);

	const char *dot = strrchr(path, '.');
	const char *extension = dot && !strchr(dot, '/') ? dot : path + strlen(path);

	g_ptr_array_find(run->job->plan->jobs, run->job, &index);
	return g_strdup_printf("%.*s.%u%s", (int)(extension - path), path, index + 1, extension);
}

static struct history *take_history(const struct job_run *run, const char *path,
				    const char *identity, GError **error)
{
	if (run->refusal) {
		g_propagate_error(error, g_error_copy(run->refusal));
		return NULL;
	}

	g_autoptr(History) history = history_load(path, identity, run->devices, error);

	/* The session starts the file anew, and may itself be killed before it has copied all. */
	if (!history || output_add_suffix(path, ".interrupted", error))
		return g_steal_pointer(&history);
	g_prefix_error(error, "cannot keep %s as %s.interrupted: ", path, path);
	return NULL;
}

static int run_job(struct job_run *run, bool is_only_job, struct transcript *transcript)
{
	const struct plan_request *request = run->request;
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	g_autofree char *results = results_path_for(run, is_only_job);
	g_autofree char *identity = run->refusal ? NULL : identify(run);
	g_autoptr(History) history = NULL;
	g_autoptr(GError) error = NULL;

	console_line(stdout, "job %s", run->job->name);
	/* Of several jobs, the later ones may never have begun. */
	if (request->resumes && g_file_test(results, G_FILE_TEST_EXISTS)) {
		history = take_history(run, results, identity, &error);
		if (!history)
			return console_error(error);
		run->options.history = history;
		run->options.seed = history->seed;
	}
	if (!run->refusal)
		add_replays(run);
	if (run->device_list && !run->refusal)
		g_ptr_array_add(
			run->selection.warnings,
			g_strdup_printf("job %s is for %s, so it leaves other devices untested",
					run->job->name, run->job->arch));

	const struct session session = {
		.cases = run->refusal ? none : run->selection.cases,
		.warnings = run->selection.warnings ? run->selection.warnings : none,
		.refusal = run->refusal,
		.job = identity,
		.chose_devices = !request->options->devices,
		.watcher = &run->summary->sink,
		.transcript = transcript,
	};
	GHashTable *former = apply_environment(run->job);
	const int status = session_run(&session, &run->options, request->arguments, results);

	restore_environment(former);
	return status;
}

/* A signal outranks a fail, which outranks an error. */
static int heavier_status(int first, int second)
{
	if (MAX(first, second) < EXIT_SIGNAL_BASE && (first == EXIT_FAIL || second == EXIT_FAIL))
		return EXIT_FAIL;
	return MAX(first, second);
}

static bool is_input_of(const struct plan *plan, const char *path)
{
	bool is_input = is_same_file(path, plan->path);

	for (guint i = 0; i < plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(plan->jobs, i);

		is_input |= is_among_files(path, job->configs) || is_among_files(path, job->lists);
	}
	return is_input;
}

static bool results_spare_inputs(const struct plan *plan, const GPtrArray *runs, GError **error)
{
	for (guint i = 0; i < runs->len; i++) {
		g_autofree char *path = results_path_for(runs->pdata[i], runs->len == 1);

		if (path && is_input_of(plan, path))
			return set_problem(error, CODE_USAGE,
					   "--results would overwrite %s, which the plan reads; "
					   "name another file",
					   path);
	}
	return true;
}

static bool reports_spare_others(const struct plan_request *request, const GPtrArray *runs,
				 GError **error)
{
	const struct report_files *reports = &request->flags->reports;
	const char *const paths[] = { reports->html, reports->junit, reports->prometheus };

	for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
		if (paths[i] && (is_input_of(request->plan, paths[i]) ||
				 job_summaries_would_replace(request->output_folder, paths[i])))
			return set_problem(error, CODE_USAGE,
					   "a report would overwrite %s, which the plan reads or "
					   "writes; name another file",
					   paths[i]);
	}
	for (guint i = 0; i < runs->len; i++) {
		g_autofree char *results = results_path_for(runs->pdata[i], runs->len == 1);

		if (!report_files_check(reports, results, error))
			return false;
	}
	return true;
}

static bool empty_file(const char *path, GError **error)
{
	FILE *file = output_open(path, O_TRUNC, error);

	return file && (fclose(file) == 0 || output_failed(error));
}

/* If this run were interrupted, --resume would take an earlier run's results for its own. */
static bool discard_old_results(const GPtrArray *runs, GError **error)
{
	for (guint i = 0; i < runs->len; i++) {
		g_autofree char *path = results_path_for(runs->pdata[i], runs->len == 1);

		if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    !(runs->len == 1 ? empty_file(path, error) : output_remove(path, error))) {
			g_prefix_error(error, "cannot replace %s: ", path);
			return false;
		}
	}
	return true;
}

/* Starting afresh under a mistaken name would lose the failures in the real files. */
static bool has_first_results(const GPtrArray *runs, GError **error)
{
	g_autofree char *path = results_path_for(runs->pdata[0], runs->len == 1);

	return g_file_test(path, G_FILE_TEST_EXISTS) ||
	       set_problem(error, CODE_BAD_INPUT,
			   "cannot resume from %s: there is no such file; give the same --results "
			   "and --job as before",
			   path);
}

static int run_jobs(const GPtrArray *runs, const char *scratch, struct transcript *transcript)
{
	int status = EXIT_PASS;

	/* All before any runs, while Ctrl-C still simply ends the program. */
	for (guint i = 0; i < runs->len; i++) {
		struct job_run *run = g_ptr_array_index(runs, i);

		if (!run->refusal)
			select_cases(run, scratch);
	}
	for (guint i = 0; i < runs->len; i++) {
		struct job_run *run = g_ptr_array_index(runs, i);
		const int own = interrupt_signal() ? EXIT_SIGNAL_BASE + interrupt_signal()
						   : run_job(run, runs->len == 1, transcript);

		job_summary_settle(run->summary, own);
		status = heavier_status(status, own);
	}
	return status;
}

int plan_run(const struct plan_request *request)
{
	g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(job_summary_free);
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_job_run);
	g_autoptr(GError) error = NULL;
	struct transcript transcript = { 0 };
	int status = EXIT_ERROR;

	place_jobs(request, runs, summaries);

	const bool is_ready = reports_spare_others(request, runs, &error) &&
			      transcript_open(&transcript, &request->flags->reports, &error) &&
			      runs->len && results_spare_inputs(request->plan, runs, &error) &&
			      (request->resumes ? has_first_results(runs, &error)
						: discard_old_results(runs, &error));
	g_autofree char *scratch = is_ready ? scratch_make(&error) : NULL;

	if (scratch) {
		status = run_jobs(runs, scratch, &transcript);
		scratch_remove(scratch);
	} else if (!error) {
		set_problem(&error, CODE_BAD_INPUT, "%s: no available job fits this machine",
			    request->plan->path);
	}
	if (error)
		console_error(error);

	const char *shortfall =
		transcript.run_count < runs->len ? "a job of the plan never began" : NULL;

	status = transcript_close(&transcript, status, error ? error->message : shortfall);
	g_clear_error(&error);
	if (job_summaries_write(summaries, request->output_folder, &error))
		return status;
	console_error(error);
	return heavier_status(status, EXIT_ERROR);
}
