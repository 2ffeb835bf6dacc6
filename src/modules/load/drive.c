#include "modules/load/drive.h"

#include "base/clock.h"

#include <inttypes.h>

#define SIZE(field) OPTION_UINT(struct drive_config, gemm.field), .fallback = "0", .max = INT32_MAX

const struct option_spec drive_options[] = {
	{ "duration", OPTION_UINT(struct drive_config, duration_ms), .fallback = "10000",
	  .help = "Milliseconds in a round; 0 is a second." },
	{ "log_interval", OPTION_UINT(struct drive_config, log_interval_ms), .fallback = "1000",
	  .help = "No effect: `sample_interval`, or each pulse, gives the lines." },
	{ "matrix_size", OPTION_UINT(struct drive_config, matrix_size), .fallback = "5760",
	  .min = 1, .max = INT32_MAX,
	  .help = "Stands in for any of the three sizes below that is 0. In iet they count only "
		  "together." },
	{ "matrix_size_a", SIZE(m), .help = "m, the rows of A and D." },
	{ "matrix_size_b", SIZE(n), .help = "n, the columns of B and D." },
	{ "matrix_size_c", SIZE(k), .help = "k, the length of each sum." },
	{ 0 },
};

bool drive_config_finish(struct drive_config *config, const struct option_source *source,
			 GError **error)
{
	struct gemm_config *gemm = &config->gemm;
	/* In RVS's tst the first size alone gives a square. */
	const uint64_t side = !yaml_find(source->entries, "matrix_size") && gemm->m
				      ? gemm->m
				      : config->matrix_size;

	config->duration_ms = config->duration_ms ? config->duration_ms : 1000;
	gemm->m = gemm->m ? gemm->m : side;
	gemm->n = gemm->n ? gemm->n : side;
	gemm->k = gemm->k ? gemm->k : side;
	return gemm_config_finish(gemm, source, error);
}

char *drive_describe(const struct drive_config *config, double forced_s)
{
	g_autofree char *gemm = gemm_describe(&config->gemm.problem);
	GString *text = g_string_new(config->skips_gemms ? "" : gemm);

	if (config->reads_memory)
		g_string_append(text, text->len ? " beside memory reads" : "memory reads");
	g_string_append_printf(text, " for %g s", chosen_duration_s(forced_s, config->duration_ms));
	return g_string_free(text, FALSE);
}

static bool open_reads(struct drive *drive, const struct drive_config *config, GError **error)
{
	const uint64_t block_bytes = UINT64_C(32) << 20;
	struct step *step = drive->step;
	const struct platform *platform = step->device->platform;
	/* Beside the GEMMs it needs queues of its own, and must leave them most of the units. */
	struct stream_request request = {
		.device = config->skips_gemms ? step->device
					      : device_open(platform, step->info, error),
		.inputs = { .is_normal = true, .seed = step->seed },
		.loads_once = config->loads_once,
		.block_threads = MAX_BLOCK_THREADS,
		.sum_blocks = config->skips_gemms ? 0 : config->read_blocks,
	};
	uint64_t room = 0;

	if (!request.device || !platform->memory->available(request.device, &room, error))
		return false;
	request.words = divide_up(smaller(config->read_blocks * block_bytes, room / 8), WORD_BYTES);
	drive->reads = g_new(struct stream, 1);
	return stream_open(drive->reads, step, &request, error) &&
	       stream_queue(drive->reads, STREAM_READ, 1, false, error) &&
	       stream_collect(drive->reads, error);
}

bool drive_open(struct drive *drive, struct step *step, const struct drive_config *config,
		double sensor_period_s, GError **error)
{
	*drive = (struct drive){
		.step = step,
		.at_rest = SENSORS_UNKNOWN,
		.duration_s = chosen_duration_s(step->options->duration_s, config->duration_ms),
	};
	if (step->device->platform->read_sensors)
		step->device->platform->read_sensors(step->info, &drive->at_rest);
	if (config->reads_memory && !open_reads(drive, config, error))
		return false;
	if (!config->skips_gemms) {
		drive->gemms = gemm_load_new(step, &config->gemm, error);
		if (!drive->gemms)
			return false;
	}
	step_meet(step);
	drive->start_s = clock_now_s();
	sensor_log_start(&drive->sensors, step->device, sensor_period_s);
	return true;
}

void drive_close(struct drive *drive)
{
	sensor_log_clear(&drive->sensors);
	g_clear_pointer(&drive->gemms, gemm_load_free);
	if (drive->reads)
		stream_close(drive->reads);
	g_clear_pointer(&drive->reads, g_free);
}

double drive_remaining_s(const struct drive *drive)
{
	return drive->start_s + drive->duration_s - clock_now_s();
}

static void show_progress(const struct drive *drive)
{
	step_set_progress(drive->step, fmax(drive_remaining_s(drive), 0), (double)NAN, "");
}

/* As many as last while the host waits for the GEMMs. */
static bool queue_reads(struct drive *drive, GError **error)
{
	const double least_s = 0.04;
	const double most_calls = 1000;
	const struct stream_times *times = &drive->reads->times[STREAM_READ];
	const double each_s = times->total_s / (double)times->calls;
	const double wanted_s =
		fmax(drive->gemms ? gemm_load_tally(drive->gemms)->wall_s_per_call : 0, least_s);

	if (!drive->gemms)
		step_heartbeat(drive->step, "reading memory", 10 * fmax(wanted_s, each_s));
	return stream_queue(drive->reads, STREAM_READ,
			    (uint64_t)fmin(ceil(wanted_s / each_s), most_calls), false, error);
}

bool drive_advance(struct drive *drive, GError **error)
{
	show_progress(drive);
	return (!drive->reads || queue_reads(drive, error)) &&
	       (!drive->gemms || gemm_load_advance(drive->gemms, UINT64_MAX, error)) &&
	       (!drive->reads || stream_collect(drive->reads, error));
}

bool drive_calls(struct drive *drive, uint64_t calls, GError **error)
{
	show_progress(drive);
	while (gemm_load_tally(drive->gemms)->checked_calls < calls) {
		if (!gemm_load_advance(drive->gemms, calls, error))
			return false;
	}
	return true;
}

char *drive_finish(struct drive *drive, GError **error)
{
	const struct gemm_tally *tally = drive->gemms ? gemm_load_tally(drive->gemms) : NULL;

	/* While the queue is still full, so that the last reading is one under load. */
	sensor_log_stop(&drive->sensors);
	if (tally && !drive_calls(drive, MAX(tally->queued_calls, tally->least_calls), error))
		return NULL;

	g_autofree char *gemms = tally ? gemm_load_report(drive->gemms) : NULL;
	GString *text = g_string_new(gemms);

	if (drive->reads)
		g_string_append_printf(text, "%s%" PRIu64 " reads of memory verified",
				       gemms ? "; " : "", drive->reads->times[STREAM_READ].calls);
	return g_string_free(text, FALSE);
}

bool drive_needs_sensor(const struct drive *drive, const char *name, const struct tally *tally,
			const char *coverage, GError **error)
{
	if (tally->count == 0)
		return set_problem(error, CODE_UNSUPPORTED, "its %s cannot be read; %s", name,
				   coverage);
	return !sensor_fell_silent(&drive->sensors, tally) ||
	       set_problem(error, CODE_HEALTH_UNKNOWN,
			   "its %s went unread %" PRIu64 " of %" PRIu64 " times; %s", name,
			   tally->misses, tally->misses + tally->count, coverage);
}

bool judge_temperature(struct step *step, double temperature_c, double limit_c, GError **error)
{
	if (!(temperature_c >= limit_c))
		return true;
	step_evidence(step,
		      json_pack("{sfsf}", "peak_temperature_c", temperature_c, "limit_c", limit_c));
	return set_problem(error, CODE_OVERHEATED, "it reached %.0f C, against a limit of %.15g C",
			   temperature_c, limit_c);
}
