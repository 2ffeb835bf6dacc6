/* Finds the results files among paths and folders, and reads them all. */
#ifndef GPUVET_RESULTS_SOURCES_H
#define GPUVET_RESULTS_SOURCES_H

#include "results/reader.h"

struct results_source {
	char *path;
	GPtrArray *runs; /* NULL until it is read, and after an error. */
	GError *error;
};

/* An empty array of struct results_source. */
GArray *results_sources_new(void);

/*
 * Adds each file, and the results files in and below each folder, once. A folder that has none, or
 * cannot be listed, is added with its error. `paths` ends with NULL.
 */
void results_sources_add(GArray *sources, const char *const *paths);

bool results_sources_have(const GArray *sources, const char *path);

/* Whether it is a plain file that begins as results do. */
bool has_results_header(const char *path);

/* Reads them on all cores; no thread outlives the call. Only a pipe is read with detail. */
void results_sources_read(GArray *sources);

#endif
