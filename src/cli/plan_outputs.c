#include "cli/plan_outputs.h"

#include "base/input_file.h"
#include "base/output.h"

#include <string.h>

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

void plan_name_results(const GPtrArray *runs)
{
	for (guint i = 0; i < runs->len; i++) {
		struct job_run *run = g_ptr_array_index(runs, i);

		run->results = results_path_for(run, runs->len == 1);
	}
}

static const char *results_of(const GPtrArray *runs, guint place)
{
	return ((const struct job_run *)runs->pdata[place])->results;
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
		const char *path = results_of(runs, i);

		if (path && is_input_of(plan, path))
			return set_problem(error, CODE_USAGE,
					   "--results would overwrite %s, which the plan reads; "
					   "name another file",
					   path);
	}
	return true;
}

bool plan_check_reports(const struct plan_request *request, const GPtrArray *runs, GError **error)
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
		if (!report_files_check(reports, results_of(runs, i), error))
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
		const char *path = results_of(runs, i);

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
	const char *path = results_of(runs, 0);

	return g_file_test(path, G_FILE_TEST_EXISTS) ||
	       set_problem(error, CODE_BAD_INPUT,
			   "cannot resume from %s: there is no such file; give the same --results "
			   "and --job as before",
			   path);
}

bool plan_prepare_results(const struct plan_request *request, const GPtrArray *runs, GError **error)
{
	return results_spare_inputs(request->plan, runs, error) &&
	       (request->resumes ? has_first_results(runs, error)
				 : discard_old_results(runs, error));
}
