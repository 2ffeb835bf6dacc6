/* What many runs come to: a verdict for each node and GPU, and what needs attention. */
#ifndef GPUVET_REPORT_SURVEY_H
#define GPUVET_REPORT_SURVEY_H

#include "report/metrics.h"
#include "report/report.h"

enum doubt {
	DOUBT_SLOW,
	DOUBT_REGRESSED,
	DOUBT_FIRMWARE,
	DOUBT_DRIVER,
	DOUBT_LINK,
	DOUBT_POWER_LIMIT,
	DOUBT_UNITS,
	DOUBT_GPU_COUNT,
	DOUBT_COUNT,
};

struct surveyed_gpu {
	struct surveyed_node *node;
	const struct device_record *device; /* From the latest run that read its board. */
	enum verdict verdict;		    /* The heaviest of all its runs. */
	unsigned doubts;		    /* A bit for each enum doubt. */
};

struct surveyed_node {
	const char *name;
	guint place; /* Among the survey's. */
	enum verdict verdict;
	bool has_suspects;
	GPtrArray *runs;     /* Of struct run_record, oldest first. */
	GPtrArray *gpus;     /* Of struct surveyed_gpu, by index. */
	GPtrArray *problems; /* Its own among the survey's. */
};

/*
 * A failure, an error, or a node's skipped GPUs. All that failed on one GPU in one run is one
 * problem, and so are the errors of one code in one run.
 */
struct problem {
	const struct surveyed_node *node; /* NULL if it is of an input. */
	const struct run_record *run;	  /* May be NULL. */
	enum verdict verdict;
	const char *code, *next_step;
	char *message;
	/* Of struct step_record: the first of each code, gravest first, then the rest. May be
	 * empty. */
	GPtrArray *steps;
	guint code_count;
	GPtrArray *gpus; /* Of struct surveyed_gpu. May be empty. */
};

/* What sets some GPUs apart. It changes no verdict. */
struct suspicion {
	enum doubt doubt;
	double weight; /* Of two with one doubt, the heavier comes first. */
	char *message;
	GPtrArray *gpus; /* Of struct surveyed_gpu. */
};

struct warning_group {
	const char *message;
	const struct surveyed_node *first_node;
	uint64_t count;
};

struct survey {
	enum verdict verdict; /* Never a skip. */
	uint64_t node_counts[VERDICT_COUNT], gpu_counts[VERDICT_COUNT];
	uint64_t suspect_count; /* Of GPUs. */
	GPtrArray *nodes;	/* Of struct surveyed_node, by name. */
	GPtrArray *problems;	/* Of struct problem. */
	GPtrArray *suspicions;	/* Of struct suspicion. */
	GPtrArray *warnings;	/* Of struct warning_group, the commonest first. */
	struct metrics metrics;
	const struct baseline *baseline; /* May be NULL. */
	unsigned metrics_in_baseline;
	bool hides_paths;
	GHashTable *gpus_by_device;
};

/* `sources` are read, and outlive the survey. `untested` may be NULL. */
void survey_init(struct survey *survey, const GArray *sources,
		 const struct untested_node *untested);
void survey_clear(struct survey *survey);

/* Puts the worst first, and counts. Call it once nothing more is to be added. */
void survey_rank(struct survey *survey);

struct surveyed_gpu *survey_gpu(const struct survey *survey, const struct device_record *device);

/* `node` may be NULL. The survey owns the result. */
struct problem *survey_add_problem(struct survey *survey, struct surveyed_node *node,
				   enum code code, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Takes over the message and the array. */
void survey_add_suspicion(struct survey *survey, struct suspicion suspicion);

#endif
