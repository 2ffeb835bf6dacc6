/* Names a plan's results files, and keeps its outputs from harming other files. */
#ifndef GPUVET_CLI_PLAN_OUTPUTS_H
#define GPUVET_CLI_PLAN_OUTPUTS_H

#include "cli/plan_placement.h"

/* Each takes an array of struct job_run. This one comes first. */
void plan_name_results(const GPtrArray *runs);

bool plan_check_reports(const struct plan_request *request, const GPtrArray *runs, GError **error);

/* Unless the plan resumes, discards earlier results. There must be a run. */
bool plan_prepare_results(const struct plan_request *request, const GPtrArray *runs,
			  GError **error);

#endif
