/*
 * The results of a command's runs, kept for its report flags. The results file will not
 * do: it may be a pipe, or be missing, and a plan has one for each job.
 */
#ifndef GPUVET_CLI_TRANSCRIPT_H
#define GPUVET_CLI_TRANSCRIPT_H

#include "base/spool.h"
#include "report/report.h"
#include "results/ocp.h"

struct transcript {
	const struct report_files *files;
	struct ocp_writer writer; /* Has no file if no report is wanted. */
	struct spool spool;
	unsigned run_count;
};

/* `files` may be NULL. */
bool transcript_open(struct transcript *transcript, const struct report_files *files,
		     GError **error);

/* For the events of one more run. NULL if no report is wanted. */
struct event_sink *transcript_next_run(struct transcript *transcript);

/*
 * Writes the reports. Returns the command's exit status, made an error if one cannot be written.
 * `shortfall` says what kept part of the work from running at all, or is NULL.
 */
int transcript_close(struct transcript *transcript, int status, const char *shortfall);

#endif
