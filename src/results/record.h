/*
 * What a results file says of one run. No text in it is NULL, unless marked: an unknown one is
 * empty. The `const char *` ones are interned, so equal texts have one address.
 */
#ifndef GPUVET_RESULTS_RECORD_H
#define GPUVET_RESULTS_RECORD_H

#include "base/codes.h"
#include "platform/counters.h"

#include <jansson.h>
#include <stdint.h>

/* Times are seconds since 1970. A reading that is unknown is NaN. */
struct sensor_point {
	double time_s;
	double power_w, temperature_c, clock_mhz;
};

struct rate_point {
	double time_s;
	double value;
};

struct device_record {
	uint32_t index;
	uint32_t units;
	uint64_t memory_bytes;
	const char *name, *architecture, *platform;
	const char *model; /* The name and the units, since partitions of one name differ. */
	const char *uuid, *pci_address;
	const char *runtime; /* "CUDA 12.8" */
	bool has_board;	     /* Without it, the next five are unknown. */
	const char *serial, *firmware;
	const char *driver; /* The kernel driver's version. */
	const char *link;   /* What both ends of its PCIe link support: "PCIe 5 x16". */
	double power_limit_w;
	struct counters before, after;
	GArray *sensors; /* Of struct sensor_point. Empty without detail. */
};

struct measurement_record {
	const char *name, *unit;
	double value;
	bool is_rate; /* Devices of one model should match in it, and higher is better. */
	char *text;   /* NULL for a number. */
	json_t *link; /* The metadata of a link's figure, or NULL. */
};

/* One round of one case on one device; or, with an empty name, a problem of the whole run. */
struct step_record {
	const char *name, *module;
	const struct device_record *device; /* NULL on the host. */
	uint64_t round, rounds;
	bool is_passive;     /* It puts no work on the device, so a busy one may pass it. */
	bool is_preliminary; /* It only prepares for others, so its pass is none for the device. */
	double start_s, end_s;
	double judged_s; /* When it came to its verdict. */
	/* Without an outcome, the verdict is that of a failure found so far, or else an error. */
	bool has_outcome;
	enum verdict verdict;
	const char *code, *next_step;
	char *message;	      /* NULL for a pass that was read without detail. */
	char *replay;	      /* May be NULL. */
	json_t *evidence;     /* May be NULL. */
	GArray *measurements; /* Of struct measurement_record. Only rates without detail. */
	GArray *rates;	      /* Of struct rate_point, with detail. May be NULL. */
	const char *rate_unit;
};

struct warning_record {
	const struct step_record *step; /* NULL for the whole run. */
	char *message;
};

struct run_record {
	char *path; /* May be NULL. */
	unsigned place_in_file;
	bool has_detail;
	const char *host;
	const char *node; /* The scheduler's name for the host, or else the host's own. */
	const char *version, *job;
	char *command_line;
	const char *command; /* That, less the flags that name its outputs. */
	uint64_t seed;
	double start_s, end_s;
	GPtrArray *devices;  /* Of struct device_record. */
	GPtrArray *steps;    /* Of struct step_record, in the order of their starts. */
	GPtrArray *problems; /* Of struct step_record. */
	GArray *warnings;    /* Of struct warning_record. */
	bool has_end;
	char *damage; /* The first line that is wrong or missing, or NULL. */
	/* The heaviest of the run's own and its steps'. At least an error if it is incomplete. */
	enum verdict verdict;
};

struct run_record *run_record_new(void);
void run_record_free(void *run);

/* The run owns what these return. */
struct device_record *run_record_add_device(struct run_record *run);
struct step_record *step_record_add(GPtrArray *steps_or_problems);

static inline bool run_is_complete(const struct run_record *run)
{
	return run->has_end && !run->damage;
}

/* Its first step that was skipped since the device was busy, or NULL. `device` may be NULL for any.
 */
const struct step_record *run_busy_step(const struct run_record *run,
					const struct device_record *device);

/* NULL if the step has none of that name. */
const struct measurement_record *step_measurement(const struct step_record *step, const char *name);

/* The `model` of a device_record. */
const char *device_model(const char *name, uint32_t units);

/* A model in one kind of slot and at one power limit, which set its rates by design. Interned. */
const char *device_fitting(const char *model, const char *link, double power_limit_w);

#endif
