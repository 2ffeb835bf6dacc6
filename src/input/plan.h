/* A testplan.ini: a list of CI jobs, each with its machine and its choice of cases. */
#ifndef GPUVET_INPUT_PLAN_H
#define GPUVET_INPUT_PLAN_H

#include "external/suite.h"
#include "input/filter.h"
#include "input/ini.h"

struct plan_job {
	const struct plan *plan;
	const struct ini_section *section;
	const char *name;
	bool is_available;
	const char *arch; /* Empty for any GPU. */
	char **configs;	  /* Paths, as are the lists. */
	char **lists;
	char **environment; /* Each is NAME=value. */
	uint64_t timeout_s; /* 0 if the job sets none. */
	uint64_t retries;
	GPtrArray *suites; /* Of struct external_suite. */
};

struct plan {
	char *path;
	char *folder; /* Paths in the plan start here. */
	GPtrArray *sections;
	GPtrArray *jobs;	/* Never empty. */
	GStringChunk *unquoted; /* Values that jobs hold without their quotes. */
};

/* Checks every job, available or not. */
struct plan *plan_load(const char *path, GPtrArray *warnings, GError **error);
void plan_free(struct plan *plan);
typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Its errors and warnings give their place in the plan. */
struct filter *plan_job_filter(const struct plan_job *job, GHashTable *known_tags,
			       GPtrArray *warnings, GError **error);

/* Of that key's value, or of the job's header if it has no such key. */
struct ini_place plan_job_place(const struct plan_job *job, const char *key);

bool plan_job_is_for_cpu(const struct plan_job *job);
bool plan_job_fits(const struct plan_job *job, const char *platform, const char *architecture);

#endif
