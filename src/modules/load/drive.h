/* Drives a device for its power or its heat: with checked GEMMs, checked reads, or both. */
#ifndef GPUVET_MODULES_LOAD_DRIVE_H
#define GPUVET_MODULES_LOAD_DRIVE_H

#include "modules/gemm/load.h"
#include "modules/load/sensor_log.h"
#include "modules/memory/stream.h"

struct drive_config {
	uint64_t duration_ms, log_interval_ms;
	uint64_t matrix_size;
	struct gemm_config gemm;
	/* A module that has no keys for these leaves them. */
	bool skips_gemms, reads_memory, loads_once;
	uint64_t read_blocks;
};

extern const struct option_spec drive_options[];

/* For the tables of a module whose config has a field named `drive`. Uploads would idle the device.
 */
#define DRIVE_GROUPS(owner)                               \
	{ drive_options, offsetof(owner, drive) },        \
	{                                                 \
		gemm_options, offsetof(owner, drive.gemm) \
	}
#define DRIVE_DEFAULTS { "copy_matrix", "false" }

bool drive_config_finish(struct drive_config *config, const struct option_source *source,
			 GError **error);

/* Such as "fp64 8640 x 8640 x 8640 NT for 50 s". The caller frees it. */
char *drive_describe(const struct drive_config *config, double forced_s);

struct drive {
	struct step *step;
	struct gemm_load *gemms; /* Either load may be NULL. */
	struct stream *reads;
	struct sensor_log sensors;
	struct sensors at_rest; /* Before the load was set up. */
	double start_s, duration_s;
};

/* Sets the load up, waits for the round's other devices, and starts the clock and the sensors. */
bool drive_open(struct drive *drive, struct step *step, const struct drive_config *config,
		double sensor_period_s, GError **error);
void drive_close(struct drive *drive);

/* Keeps the device busy for a moment, and shows the progress. False on a failure. */
bool drive_advance(struct drive *drive, GError **error);

/* Runs GEMMs until so many have been checked in all. */
bool drive_calls(struct drive *drive, uint64_t calls, GError **error);

double drive_remaining_s(const struct drive *drive);

/* Checks what is still queued, and stops the sensors. Returns the coverage; the caller frees it. */
char *drive_finish(struct drive *drive, GError **error);

/* A sensor that never answered gives a skip, and one that fell silent an error. */
bool drive_needs_sensor(const struct drive *drive, const char *name, const struct tally *tally,
			const char *coverage, GError **error);

/* Fails at or above the limit, with the evidence. */
bool judge_temperature(struct step *step, double temperature_c, double limit_c, GError **error);

#endif
