/* Finds which jobs of a plan fit this machine, and on which of its devices. */
#ifndef GPUVET_CLI_PLAN_PLACEMENT_H
#define GPUVET_CLI_PLAN_PLACEMENT_H

#include "cli/plan_cases.h"
#include "cli/plan_run.h"
#include "report/job_summary.h"

struct job_run {
	const struct plan_request *request;
	const struct plan_job *job;
	struct job_summary *summary;
	GArray *devices;
	char *device_list; /* Set if the job takes only some of the machine's. */
	char *results;	   /* Its results file, or NULL. */
	struct run_options options;
	struct job_cases selection;
	GError *refusal;
};

bool plan_wants_job(const struct plan_request *request, const struct plan_job *job);

/* `runs` frees it, with job_run_free(). */
struct job_run *job_run_add(GPtrArray *runs, const struct plan_request *request,
			    const struct plan_job *job);
void job_run_free(void *item);

/* Adds a summary for each job, and a run for each that is to run or to report its refusal. */
void plan_place_jobs(const struct plan_request *request, GPtrArray *runs, GPtrArray *summaries);

#endif
