/* What `gpuvet check` keeps of a run's events, for its answer. It does not grow with the run. */
#ifndef GPUVET_REPORT_CHECK_RECORD_H
#define GPUVET_REPORT_CHECK_RECORD_H

#include "results/events.h"

/* A figure that was not measured is NaN. */
struct check_row {
	struct device_info device;
	enum verdict verdict;
	char *busy; /* Why no work was put on it, or NULL. */
	double units_seen, units_expected;
	double bytes_taken; /* By the latest memory test, which may not have finished. */
	double bytes_tested, memory_gb_per_s, link_gb_per_s, fp32_gflops;
	double peak_temperature_c;
	char link[32];
	GPtrArray *passed, *unsupported; /* The names of its actions that gave that. */
};

/* The first outcome of one code on one device. */
struct check_problem {
	const struct check_row *row; /* NULL for the whole node. */
	enum code code;
	char *action; /* NULL for the whole run. */
	char *message;
	json_t *evidence; /* May be NULL. */
	char *replay;	  /* May be NULL. */
	bool may_be_planted;
	GPtrArray *later_actions; /* That gave the same code. */
};

/* One text, and the devices of which it was said. */
struct check_remark {
	char *text;
	GPtrArray *devices; /* Their indexes, as texts. */
};

struct check_record {
	GPtrArray *rows, *problems, *warnings;
	bool has_more_warnings;
	char *replay; /* Of the whole run, for a failure that has none of its own. It owns this. */
	/* The names of actions. At the end, none that gave a failure or an error has passed. */
	GPtrArray *passed, *unsupported, *troubled;
	bool was_interrupted;
	double digests, gemm_results, link_bytes;
	bool knows_of_log, has_read_log;
	struct run_totals totals;
};

void check_record_init(struct check_record *record);
void check_record_clear(struct check_record *record);
void check_record_take(struct check_record *record, const struct event *event);

#endif
