/* Where a run's results are kept. */
#ifndef GPUVET_RESULTS_RESULTS_FILE_H
#define GPUVET_RESULTS_RESULTS_FILE_H

#include "results/ocp.h"

struct results_file {
	struct ocp_writer writer;
	char *path;
};

/*
 * With no path, makes a new file in the user's state folder. It is written from the start, so that
 * it survives a crash of the node.
 */
bool results_file_open(struct results_file *results, const char *path, GError **error);

/* A new name in that folder, which it makes if it can. The caller frees it. */
char *results_state_path(const char *ending);

/* Fails if any line was lost. `results->path` stays valid; the caller frees it. */
bool results_file_close(struct results_file *results, GError **error);

#endif
