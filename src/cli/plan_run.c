#include "cli/plan_run.h"

#include "base/output.h"
#include "base/scratch.h"
#include "base/text.h"
#include "cli/plan_outputs.h"
#include "cli/session.h"
#include "cli/transcript.h"
#include "report/console.h"
#include "results/history.h"
#include "runner/case.h"
#include "runner/interrupt.h"

#include <string.h>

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
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(job_run_free);
	int status = EXIT_PASS;

	for (guint i = 0; i < request->plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(request->plan->jobs, i);

		if (!plan_wants_job(request, job)) {
			if (!request->job)
				console_line(stdout, "job %s: not available", job->name);
			continue;
		}

		struct job_run *run = job_run_add(runs, request, job);

		select_cases(run, NULL);
		show_selection(run);
		if (run->refusal)
			status = EXIT_ERROR;
		g_ptr_array_set_size(runs, 0);
	}
	return status;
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

/* With no `case_name`, of the whole job. */
static char *replay_of(const struct job_run *run, const char *case_name)
{
	g_autofree char *path = flags_operand(run->job->plan->path);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	g_strv_builder_add_many(builder, "plan", path, "--job", run->job->name, NULL);
	if (case_name)
		g_strv_builder_add_many(builder, "--case", case_name, NULL);
	if (run->request->allows_hazardous)
		g_strv_builder_add(builder, "--hazardous");

	g_auto(GStrv) command = g_strv_builder_end(builder);

	return flags_replay(run->request->flags, &run->options, (const char *const *)command);
}

static void add_replays(const struct job_run *run)
{
	for (guint i = 0; i < run->selection.cases->len; i++) {
		struct test_case *test_case = g_ptr_array_index(run->selection.cases, i);

		/* A watch sees nothing without the cases that ran beside it. */
		test_case->replay = replay_of(run, test_case->watch ? run->request->only_case
								    : test_case->name);
	}
}

/* Each part alone has the samples of its steps, so none replaces another. */
static char *unused_suffix(const char *path)
{
	for (unsigned part = 1;; part++) {
		g_autofree char *suffix = part > 1 ? g_strdup_printf(".%u.interrupted", part)
						   : g_strdup(".interrupted");
		g_autofree char *kept = g_strconcat(path, suffix, NULL);

		if (!g_file_test(kept, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&suffix);
	}
}

static struct history *take_history(const struct job_run *run, const char *identity, GError **error)
{
	const char *path = run->results;

	if (run->refusal) {
		g_propagate_error(error, g_error_copy(run->refusal));
		return NULL;
	}

	g_autoptr(History) history = history_load(path, identity, run->devices, error);
	g_autofree char *suffix = unused_suffix(path);

	/* The session starts the file anew, and may itself be killed before it has copied all. */
	if (!history || output_add_suffix(path, suffix, error))
		return g_steal_pointer(&history);
	g_prefix_error(error, "cannot keep %s as %s%s: ", path, path, suffix);
	return NULL;
}

static int run_job(struct job_run *run, struct transcript *transcript)
{
	const struct plan_request *request = run->request;
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	g_autofree char *identity = run->refusal ? NULL : identify(run);
	g_autoptr(History) history = NULL;
	g_autoptr(GError) error = NULL;

	console_line(stdout, "job %s", run->job->name);
	/* Of several jobs, the later ones may never have begun. */
	if (request->resumes && g_file_test(run->results, G_FILE_TEST_EXISTS)) {
		history = take_history(run, identity, &error);
		if (!history)
			return console_error(error);
		run->options.history = history;
		run->options.seed = history->seed;
		console_line(stdout, "resuming: %u step%s kept from %s, and not run again",
			     history->steps->len, history->steps->len == 1 ? " is" : "s are",
			     run->results);
	}

	g_autofree char *replay = replay_of(run, request->only_case);

	run->options.replay = replay;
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
	const int status = session_run(&session, &run->options, request->arguments, run->results);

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
						   : run_job(run, transcript);

		job_summary_settle(run->summary, own);
		status = heavier_status(status, own);
	}
	return status;
}

int plan_run(const struct plan_request *request)
{
	g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(job_summary_free);
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(job_run_free);
	g_autoptr(GError) error = NULL;
	struct transcript transcript = { 0 };
	int status = EXIT_ERROR;

	plan_place_jobs(request, runs, summaries);
	plan_name_results(runs);

	const bool is_ready = plan_check_reports(request, runs, &error) &&
			      transcript_open(&transcript, &request->flags->reports, &error) &&
			      runs->len && plan_prepare_results(request, runs, &error);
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
