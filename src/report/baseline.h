/* Earlier results that later rates are held to. Higher is better in every one of them. */
#ifndef GPUVET_REPORT_BASELINE_H
#define GPUVET_REPORT_BASELINE_H

#include "results/record.h"

struct baseline;

struct baseline_entry {
	double median;
	double floor; /* A rate below this has regressed. */
};

/* From a file or a folder. Fails if any file is unreadable, or no step in it passed with a rate. */
struct baseline *baseline_load(const char *path, GError **error);
void baseline_free(struct baseline *baseline);
typedef struct baseline Baseline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/*
 * `model` is from device_model(). `fitting` is NULL or from device_fitting(); if the baseline has
 * devices like that, only they count. False if it has no such rate.
 */
bool baseline_find(const struct baseline *baseline, const char *model, const char *fitting,
		   const char *case_name, const char *metric, struct baseline_entry *entry);

/* Whether writing to `path` would replace a file of the baseline. */
bool baseline_has_file(const struct baseline *baseline, const char *path);

#endif
