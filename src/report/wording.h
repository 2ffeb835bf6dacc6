/* The phrases that every format of a report shares. The caller frees the texts. */
#ifndef GPUVET_REPORT_WORDING_H
#define GPUVET_REPORT_WORDING_H

#include "report/survey.h"

/* "GPU" or "CPU" for all its devices, or "device" if they differ. */
const char *survey_noun(const struct survey *survey);

/* Public, as a code is. */
const char *doubt_name(enum doubt doubt);

/* "2 of 4000 GPUs failed, on 1 node; 3 nodes not fully tested; 496 nodes passed" */
char *verdict_words(const struct survey *survey);

/* "node7 GPUs 0, 1; node9 GPU 3; and 40 more GPUs" */
char *gpu_list_words(const GPtrArray *gpus, unsigned most_nodes);

/* Its node and GPUs, or an empty text. */
char *problem_place_words(const struct problem *problem);

char *rate_words(double value, const char *unit);

/* "2026-01-01 09:30:00 UTC" */
char *time_words(double time_s);

/* What ran and when, a line for each command, so that old results and a lighter level show. */
GStrv runs_words(const struct survey *survey);

struct next_step {
	const char *code, *text;
	const char *verdict; /* Its name, or "suspect". */
};

/* Of struct next_step, each once, the most pressing first. */
GArray *next_steps_of(const struct survey *survey);

#endif
