/* What is known so far of an action and its steps, and the means to say it in RVS's words. */
#ifndef GPUVET_REPORT_RVS_ACTION_H
#define GPUVET_REPORT_RVS_ACTION_H

#include "report/rvs/log.h"
#include "results/events.h"

struct rvs_action {
	char *name;
	char *module;
	char *module_in_capitals;
	json_t *settings; /* Or NULL. */
	const struct rvs_dialect *dialect;
	const struct rvs_log *log;
	const GArray *devices;
	json_t *records;   /* NULL if no JSON is wanted, and Jansson then drops what is added. */
	GArray *transfers; /* Of struct rvs_transfer, until their round ends. */
	enum verdict verdict;
	unsigned open_steps;
	bool is_announced;  /* For a dialect with one opening line for all devices. */
	bool is_undeclared; /* No config has it, so it gets a row only if it does not pass. */
	bool has_ended;	    /* A watch's steps stay open after that. */
};

/* Between two ends, in one direction or both. */
struct rvs_transfer {
	uint64_t step_id;
	const struct device_info *device;
	struct link_info link;
	double gb_per_s, seconds;
	unsigned directions;
	bool has_passed;
};

struct rvs_step {
	uint64_t id;
	struct rvs_action *action;
	const struct device_info *device; /* NULL on the host. */
	uint32_t gpu_id;
	json_t *facts;	/* The latest value of each measurement. */
	json_t *peaks;	/* The highest sample of each series. */
	json_t *record; /* Its latest, or NULL. */
	bool has_passed;
};

/* One module's lines and records. Any hook may be NULL. */
struct rvs_dialect {
	const char *module;
	void (*begin)(struct rvs_step *step);
	void (*sample)(struct rvs_step *step, const struct event *event);
	void (*measurement)(struct rvs_step *step, const struct event *event);
	/* Neither of these is called for a skip. */
	void (*end)(struct rvs_step *step);
	void (*end_action)(struct rvs_action *action);
	void (*end_round)(struct rvs_action *action);
};

/* Logs a line that begins with the action's name. */
void rvs_say(const struct rvs_action *action, enum rvs_level level, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

const char *rvs_setting(const struct rvs_action *action, const char *key, const char *otherwise);
bool rvs_switch(const struct rvs_action *action, const char *key, bool otherwise);

/* NaN if it was not measured. */
double rvs_fact(const struct rvs_step *step, const char *name);
double rvs_peak(const struct rvs_step *step, const char *series);

/* Adds a record with the device's ids, which the action owns. */
json_t *rvs_record(struct rvs_step *step);

/* Every value in RVS's JSON is a string. */
void rvs_put(json_t *record, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* "N/A" for NaN. */
void rvs_put_real(json_t *record, const char *key, double value);

static inline const char *rvs_bool(bool value)
{
	return value ? "true" : "false";
}

static inline void rvs_put_pass(json_t *record, bool has_passed)
{
	rvs_put(record, "pass", "%s", rvs_bool(has_passed));
}

#endif
