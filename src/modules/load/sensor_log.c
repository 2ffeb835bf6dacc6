#include "modules/load/sensor_log.h"

#include "base/clock.h"

static void read_once(const struct sensor_log *log)
{
	struct reading *reading = g_new(struct reading, 1);

	reading->sensors = SENSORS_UNKNOWN;
	if (log->device->platform->read_sensors)
		log->device->platform->read_sensors(&log->device->info, &reading->sensors);
	reading->time_s = clock_now_s();
	g_async_queue_push(log->readings, reading);
}

static void *keep_reading(void *context)
{
	const struct sensor_log *log = context;

	for (bool is_last = false; !is_last; read_once(log))
		is_last = g_async_queue_timeout_pop(log->stop,
						    (guint64)(log->period_s * G_USEC_PER_SEC));
	return NULL;
}

void sensor_log_start(struct sensor_log *log, const struct device *device, double period_s)
{
	*log = (struct sensor_log){
		.device = device,
		.period_s = period_s,
		.readings = g_async_queue_new_full(g_free),
		.stop = g_async_queue_new(),
	};
	read_once(log);
	log->thread = g_thread_new("sensors", keep_reading, log);
}

void sensor_log_stop(struct sensor_log *log)
{
	if (!log->thread)
		return;
	g_async_queue_push(log->stop, log);
	g_thread_join(g_steal_pointer(&log->thread));
}

void sensor_log_clear(struct sensor_log *log)
{
	sensor_log_stop(log);
	g_clear_pointer(&log->readings, g_async_queue_unref);
	g_clear_pointer(&log->stop, g_async_queue_unref);
}

bool sensor_log_take(struct sensor_log *log, struct reading *reading)
{
	g_autofree struct reading *next = g_async_queue_try_pop(log->readings);

	if (next)
		*reading = *next;
	return next != NULL;
}

void tally_add(struct tally *tally, double value)
{
	if (isnan(value)) {
		tally->misses++;
		tally->misses_in_a_row++;
		tally->most_misses_in_a_row =
			MAX(tally->most_misses_in_a_row, tally->misses_in_a_row);
		return;
	}
	tally->misses_in_a_row = 0;
	tally->lowest = tally->count ? fmin(tally->lowest, value) : value;
	tally->highest = tally->count ? fmax(tally->highest, value) : value;
	tally->sum += value;
	tally->count++;
}

double tally_mean(const struct tally *tally)
{
	return tally->count ? tally->sum / (double)tally->count : (double)NAN;
}

double tally_lowest(const struct tally *tally)
{
	return tally->count ? tally->lowest : (double)NAN;
}

double tally_highest(const struct tally *tally)
{
	return tally->count ? tally->highest : (double)NAN;
}

bool sensor_fell_silent(const struct sensor_log *log, const struct tally *tally)
{
	const double longest_gap_s = 2;

	return tally->misses > tally->count ||
	       (double)tally->most_misses_in_a_row * log->period_s >= longest_gap_s;
}
