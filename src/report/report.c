#include "report/report.h"

#include "base/input_file.h"
#include "base/whole_file.h"
#include "report/console.h"
#include "report/formats.h"
#include "report/suspects.h"
#include "results/sources.h"

#include <stddef.h>

static const struct format {
	const char *flag;
	size_t path_offset;
	bool (*write)(const struct survey *survey, FILE *file, GError **error);
} formats[] = {
	{ "prometheus", offsetof(struct report_files, prometheus), prometheus_write },
	{ "junit", offsetof(struct report_files, junit), junit_write },
	{ "html", offsetof(struct report_files, html), html_write },
};

static const char *path_of(const struct report_files *files, const struct format *format)
{
	return *(char *const *)((const char *)files + format->path_offset);
}

const char *report_files_replace(const struct report_files *files, const char *input)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *path = path_of(files, &formats[i]);

		if (path && whole_file_would_replace(path, input))
			return formats[i].flag;
	}
	return NULL;
}

static const char *what_it_would_replace(const char *path, const char *results)
{
	if (results && whole_file_would_replace(path, results))
		return "the file of --results";
	if (is_same_file(path, "/dev/stdout") || is_same_file(path, "/dev/stderr"))
		return "the file that the program prints to";
	/* As a glob after the flag would have it. */
	return has_results_header(path) ? "a results file" : NULL;
}

/* Whoever types a dash expects standard output, and would miss the file of that name. */
static bool names_file(const char *flag, const char *path, GError **error)
{
	return g_strcmp0(path, "-") != 0 ||
	       set_problem(
		       error, CODE_USAGE,
		       "--%s cannot be \"-\", since standard output has the verdict; name a file",
		       flag);
}

bool report_files_check(const struct report_files *files, const char *results, GError **error)
{
	if (!names_file("results", results, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *path = path_of(files, &formats[i]);
		const char *flag = formats[i].flag;

		if (!path)
			continue;
		if (!names_file(flag, path, error))
			return false;

		const char *first_flag = report_files_replace(files, path);
		const char *victim = what_it_would_replace(path, results);

		if (first_flag && first_flag != flag)
			return set_problem(error, CODE_USAGE, "--%s and --%s name the same file",
					   flag, first_flag);
		if (victim)
			return set_problem(error, CODE_USAGE,
					   "--%s would overwrite %s, %s; name another file", flag,
					   path, victim);
		/* A fleet's node may be about to write it, and a folder's report would read it. */
		if (g_str_has_suffix(path, ".jsonl"))
			return set_problem(
				error, CODE_USAGE,
				"--%s cannot be %s, which is a name for results; name another file",
				flag, path);
		if (!whole_file_can_write(path, error))
			return false;
	}
	return true;
}

void report_files_clear(struct report_files *files)
{
	g_free(files->html);
	g_free(files->junit);
	g_free(files->prometheus);
	*files = (struct report_files){ 0 };
}

static bool spares_inputs(const struct report_files *files, const GArray *sources,
			  const struct baseline *baseline, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *path = path_of(files, &formats[i]);

		if (path && (results_sources_have(sources, path) ||
			     (baseline && baseline_has_file(baseline, path))))
			return set_problem(error, CODE_USAGE,
					   "--%s would overwrite %s, an input; name another file",
					   formats[i].flag, path);
	}
	return true;
}

/* One that fails does not hold up the others. */
static bool write_files(const struct survey *survey, const struct report_files *files)
{
	bool are_written = true;

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *path = path_of(files, &formats[i]);
		g_auto(WholeFile) file = { 0 };
		g_autoptr(GError) error = NULL;

		if (!path || (whole_file_open(&file, path, &error) &&
			      formats[i].write(survey, file.stream, &error) &&
			      whole_file_commit(&file, &error)))
			continue;
		console_error(error);
		are_written = false;
	}
	return are_written;
}

static void take_survey(struct survey *survey, GArray *sources,
			const struct untested_node *untested, const struct baseline *baseline)
{
	results_sources_read(sources);
	survey_init(survey, sources, untested);
	find_slow_gpus(survey);
	if (baseline)
		find_regressions(survey, baseline);
	find_odd_gpus(survey);
	survey_rank(survey);
}

int report_make(const struct report_request *request)
{
	g_autoptr(GArray) sources = results_sources_new();
	g_autoptr(GError) error = NULL;
	struct survey survey;

	results_sources_add(sources, request->paths);
	if (!spares_inputs(request->files, sources, request->baseline, &error) ||
	    !report_files_check(request->files, NULL, &error))
		return console_error(error);
	take_survey(&survey, sources, NULL, request->baseline);
	summary_print(&survey);
	fflush(stdout);

	const bool are_written = write_files(&survey, request->files);
	const enum verdict verdict = survey.verdict;

	survey_clear(&survey);
	if (verdict == VERDICT_FAIL)
		return EXIT_FAIL;
	return verdict == VERDICT_PASS && are_written ? EXIT_PASS : EXIT_ERROR;
}

bool report_own_run(const char *path, const struct untested_node *untested,
		    const struct report_files *files)
{
	g_autoptr(GArray) sources = results_sources_new();
	struct survey survey;

	results_sources_add(sources, (const char *[]){ path, NULL });
	take_survey(&survey, sources, untested, NULL);
	survey.hides_paths = true;
	fflush(stdout);

	const bool are_written = write_files(&survey, files);

	survey_clear(&survey);
	return are_written;
}
