/* The rates of many runs, gathered by device model, case and name. */
#ifndef GPUVET_REPORT_METRICS_H
#define GPUVET_REPORT_METRICS_H

#include "results/record.h"

/* One device in one run. */
struct metric_sample {
	const struct run_record *run;
	const struct device_record *device;
	double value; /* The mean of its rounds. */
	unsigned rounds;
};

/* The middle of some positive values and their scatter, neither of which an outlier moves. */
struct robust_summary {
	double median;
	double spread; /* Of the logarithms: 0.01 is a standard deviation of 1%. */
};

struct metric {
	const char *model, *case_name, *name, *unit; /* Interned. */
	GArray *samples;			     /* Of struct metric_sample. */
	struct robust_summary summary;		     /* Set by metrics_summarise(). */
};

struct metrics {
	GPtrArray *all; /* Of struct metric: once summarised, by model and then by first sample. */
	GHashTable *index;
	/* A GPU's later run replaces its sample. Each node's runs must come together, oldest first.
	 */
	bool keeps_latest;
	bool is_of_baseline;	   /* Rates that failed as lagging are then left out. */
	bool tells_fittings_apart; /* Each `model` is then from device_fitting(). */
	const void *group;	   /* The node, or else the run, whose samples are being added. */
	GHashTable *places;	   /* Of that group's samples, from 1, by metric and device. */
};

void metrics_init(struct metrics *metrics);
void metrics_clear(struct metrics *metrics);

/* Takes the rates of the steps that passed. The samples point into the run. */
void metrics_add_run(struct metrics *metrics, const struct run_record *run);
void metrics_summarise(struct metrics *metrics);

/* NULL if no run has it. */
struct metric *metrics_find(const struct metrics *metrics, const char *model, const char *case_name,
			    const char *name);

/* Of at least one struct metric_sample. */
struct robust_summary robust_summary_of(const GArray *samples);

#endif
