/* The steps that an interrupted run finished, read back from its results file. */
#ifndef GPUVET_RESULTS_HISTORY_H
#define GPUVET_RESULTS_HISTORY_H

#include "results/events.h"

struct history {
	uint64_t seed;
	double start_s; /* Since 1970. */
	GArray *devices;
	GPtrArray *steps;
	GHashTable *by_key;
	struct run_record *run;
};

/* Fails unless the file is of this job, as run_info names it, on these devices. */
struct history *history_load(const char *path, const char *job, const GArray *devices,
			     GError **error);
void history_free(struct history *history);
typedef struct history History;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Emits the steps again, with ids from 0, and the run's warnings but for the fresh ones. */
void history_replay(const struct history *history, const GPtrArray *fresh_warnings,
		    struct event_stream *events);

/* The last that were recorded; NULL if `history` is. */
const struct counters *history_counters(const struct history *history,
					const struct device_info *device);

/* Whether the step was finished, and how. `history` may be NULL; a NULL `device` is any. */
bool history_has(const struct history *history, const char *name, uint64_t round,
		 const struct device_info *device, enum verdict *verdict);

#endif
