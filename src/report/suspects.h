/* Finds GPUs that passed, but differ from their model's others or from its past. */
#ifndef GPUVET_REPORT_SUSPECTS_H
#define GPUVET_REPORT_SUSPECTS_H

#include "report/baseline.h"
#include "report/survey.h"

void find_slow_gpus(struct survey *survey);

/* A baseline that shares no rate with the survey is a problem. */
void find_regressions(struct survey *survey, const struct baseline *baseline);

/* In firmware, driver, link, power limit, units or the number of GPUs in the node. */
void find_odd_gpus(struct survey *survey);

/* One of the first five, as a text. Empty if it is unknown. */
const char *device_setting(const struct device_record *device, enum doubt doubt);

#endif
