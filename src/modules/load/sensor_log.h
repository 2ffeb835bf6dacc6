/* Reads a device's sensors on a thread of its own, so that readings fall during long calls too. */
#ifndef GPUVET_MODULES_LOAD_SENSOR_LOG_H
#define GPUVET_MODULES_LOAD_SENSOR_LOG_H

#include "platform/platform.h"

struct reading {
	double time_s;
	struct sensors sensors;
};

struct sensor_log {
	const struct device *device;
	double period_s;
	GAsyncQueue *readings;
	GAsyncQueue *stop;
	GThread *thread;
};

/* The first reading is there when this returns. A device without sensors gives unknown ones. */
void sensor_log_start(struct sensor_log *log, const struct device *device, double period_s);

/* Takes one last reading. Those not yet taken remain. */
void sensor_log_stop(struct sensor_log *log);
void sensor_log_clear(struct sensor_log *log);

/* False if there is no new one. */
bool sensor_log_take(struct sensor_log *log, struct reading *reading);

/* Of the known values among readings. */
struct tally {
	uint64_t count;
	double sum, lowest, highest;
	uint64_t misses, misses_in_a_row, most_misses_in_a_row; /* The unknown ones. */
};

void tally_add(struct tally *tally, double value);

/* Each is NaN for an empty tally. */
double tally_mean(const struct tally *tally);
double tally_lowest(const struct tally *tally);
double tally_highest(const struct tally *tally);

/* Whether a sensor left too much of the log unread to be judged by. */
bool sensor_fell_silent(const struct sensor_log *log, const struct tally *tally);

#endif
