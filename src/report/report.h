/* The way in to reports: from results files to a summary, the files asked for and an exit status.
 */
#ifndef GPUVET_REPORT_REPORT_H
#define GPUVET_REPORT_REPORT_H

#include "report/baseline.h"

/* Each may be NULL. */
struct report_files {
	char *html, *junit, *prometheus;
};

/* A node that should have given a verdict. It may have left part of its results all the same. */
struct untested_node {
	const char *name;
	const char *reason; /* "it is down" */
};

struct report_request {
	const char *const *paths; /* Results files and folders. Ends with NULL; may be empty. */
	const struct baseline *baseline; /* May be NULL. */
	const struct report_files *files;
};

/* Prints the summary and any problem. Returns 0 only if every node passed and all was written. */
int report_make(const struct report_request *request);

/*
 * Only writes the files, for a run that has shown its own verdict. `path` is scratch, so no report
 * names it. It or `untested` may be NULL. Prints any problem.
 */
bool report_own_run(const char *path, const struct untested_node *untested,
		    const struct report_files *files);

/*
 * For before a long run: fails unless each file can be written, is none of the others, and would
 * replace neither `results`, which may be NULL, nor any results file.
 */
bool report_files_check(const struct report_files *files, const char *results, GError **error);

/* The flag, such as "html", of the file that would replace `input`; or NULL. */
const char *report_files_replace(const struct report_files *files, const char *input);

static inline bool report_files_are_wanted(const struct report_files *files)
{
	return files->html || files->junit || files->prometheus;
}

void report_files_clear(struct report_files *files);

#endif
