/* iet: loads a device flat out, and holds its power to a target. */
#include "base/clock.h"
#include "modules/load/drive.h"
#include "modules/modules.h"

struct iet_config {
	double target_w, target_share, tolerance;
	uint64_t ramp_ms, sample_ms, max_violations;
	bool runs_gemms, unused;
	struct drive_config drive;
};

#define UINT(field) OPTION_UINT(struct iet_config, field)
#define REAL(field) OPTION_REAL(struct iet_config, field)
#define BOOL(field) OPTION_BOOL(struct iet_config, field)

static const struct option_spec iet_options[] = {
	{ "target_power", REAL(target_w), .fallback = "0", .max = 1e6,
	  .help = "Watts that the peak must reach, and 90% of which the mean must hold. This key "
		  "or the next is required." },
	{ "target_share", REAL(target_share), .fallback = "0", .max = 2,
	  .help = "The same, as a share of the device's own power limit." },
	{ "tolerance", REAL(tolerance), .fallback = "0", .max = 1,
	  .help = "The share of the target that may be missed." },
	{ "ramp_interval", UINT(ramp_ms), .fallback = "5000",
	  .help = "Milliseconds left out of the mean; at most half of the round." },
	{ "sample_interval", UINT(sample_ms), .fallback = "1000",
	  .help = "Milliseconds in a sample, which is the mean of readings 50 ms apart." },
	{ "cp_workload", BOOL(runs_gemms), .fallback = "true", .help = "Run GEMMs." },
	{ "bw_workload", BOOL(drive.reads_memory), .fallback = "false",
	  .help = "Read memory, beside the GEMMs if both are on." },
	{ "wg_count", UINT(drive.read_blocks), .fallback = "80", .min = 1, .max = 65536,
	  .help = "The reads cover 32 MiB for each. Beside GEMMs it is also their number of "
		  "blocks." },
	{ "nt_loads", BOOL(drive.loads_once), .fallback = "false",
	  .help = "The reads ask the caches not to keep their data." },
	{ "max_violations", UINT(max_violations), .fallback = "0",
	  .help = "No effect: the mean decides." },
	{ "targetpower_met", BOOL(unused), .fallback = "false", .help = "No effect, as in RVS." },
	{ 0 },
};

struct round {
	const struct iet_config *config;
	struct drive drive;
	struct tally all, held, sample;
	double sample_due_s;
	double limit_w;
};

static void take_readings(struct round *round, bool is_end)
{
	struct drive *drive = &round->drive;
	const double ramp_s = fmin((double)round->config->ramp_ms / 1000, drive->duration_s / 2);
	struct reading reading;

	while (sensor_log_take(&drive->sensors, &reading)) {
		tally_add(&round->all, reading.sensors.power_w);
		tally_add(&round->sample, reading.sensors.power_w);
		if (reading.time_s >= drive->start_s + ramp_s)
			tally_add(&round->held, reading.sensors.power_w);
		round->limit_w = fmax(round->limit_w, reading.sensors.power_limit_w);
	}
	if (round->sample.count == 0 || (!is_end && clock_now_s() < round->sample_due_s))
		return;
	step_sample(drive->step, "power", tally_mean(&round->sample), "W");
	round->sample = (struct tally){ 0 };
	round->sample_due_s = clock_now_s() + (double)round->config->sample_ms / 1000;
}

static bool judge(const struct round *round, const char *coverage, GError **error)
{
	const double held_share = 0.9;
	const struct iet_config *config = round->config;
	struct step *step = round->drive.step;
	const double target_w =
		config->target_share > 0
			? fmax(config->target_w, config->target_share * round->limit_w)
			: config->target_w;
	const double least_w = target_w * (1 - config->tolerance);
	const double peak_w = tally_highest(&round->all);
	const double mean_w = tally_mean(&round->held);

	if (!drive_needs_sensor(&round->drive, "power", &round->all, coverage, error) ||
	    !drive_needs_sensor(&round->drive, "power", &round->held, coverage, error))
		return false;
	if (config->target_share > 0 && isnan(round->limit_w))
		return set_problem(error, CODE_UNSUPPORTED, "its power limit cannot be read; %s",
				   coverage);
	step_measure(step, "target_power", target_w, "W");
	step_measure(step, "power_limit", round->limit_w, "W");
	step_measure(step, "peak_power", peak_w, "W");
	step_measure(step, "mean_power", mean_w, "W");
	if (peak_w >= least_w && mean_w >= held_share * least_w)
		return step_pass(step, "peak %.0f W and mean %.0f W against a target of %.0f; %s",
				 peak_w, mean_w, target_w, coverage);
	step_evidence(step,
		      json_pack("{sfsfsfso*}", "target_w", target_w, "peak_w", rint(peak_w),
				"mean_w", rint(mean_w), "limit_w", json_real(round->limit_w)));
	if (peak_w < least_w)
		return set_problem(error, CODE_TARGET_MISSED,
				   "the power peaked at %.1f W, short of %.1f; %s", peak_w, least_w,
				   coverage);
	return set_problem(error, CODE_TARGET_NOT_HELD,
			   "the mean power after the ramp was %.1f W, short of %.1f; %s", mean_w,
			   held_share * least_w, coverage);
}

static bool run_round(struct round *round, GError **error)
{
	round->sample_due_s = round->drive.start_s + (double)round->config->sample_ms / 1000;
	do {
		if (!drive_advance(&round->drive, error))
			return false;
		take_readings(round, false);
	} while (drive_remaining_s(&round->drive) > 0);

	g_autofree char *coverage = drive_finish(&round->drive, error);

	take_readings(round, true);
	return coverage && judge(round, coverage, error);
}

static bool run_iet(struct step *step, const void *config, GError **error)
{
	const double sensor_period_s = 0.05;
	struct round round = { .config = config, .limit_w = (double)NAN };
	const bool passed =
		drive_open(&round.drive, step, &round.config->drive, sensor_period_s, error) &&
		run_round(&round, error);

	drive_close(&round.drive);
	return passed;
}

/* RVS has this rule, and its power targets were set under it. */
static void drop_partial_sizes(struct gemm_config *gemm, const struct option_source *source)
{
	const int given = (gemm->m > 0) + (gemm->n > 0) + (gemm->k > 0);

	if (given == 0 || given == 3)
		return;
	option_warn(source, "matrix_size_a",
		    "matrix_size_a, _b and _c count only together, so matrix_size is used");
	gemm->m = gemm->n = gemm->k = 0;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct iet_config *config = test_case->config;

	if (!yaml_find(source->entries, "target_power") &&
	    !yaml_find(source->entries, "target_share"))
		return option_problem(
			source, "target_power", error,
			"target_power is missing; add it, in watts, or add target_share");
	if (!config->runs_gemms && !config->drive.reads_memory)
		return option_problem(source, "cp_workload", error,
				      "there is no load; set cp_workload or bw_workload to true");
	config->drive.skips_gemms = !config->runs_gemms;
	/* The second pair of queues lasts as long as the worker. */
	test_case->needs_own_worker = config->runs_gemms && config->drive.reads_memory;
	drop_partial_sizes(&config->drive.gemm, source);
	return drive_config_finish(&config->drive, source, error);
}

static char *describe(const void *own_config, double forced_s)
{
	const struct iet_config *config = own_config;
	g_autofree char *load = drive_describe(&config->drive, forced_s);

	if (config->target_share > 0)
		return g_strdup_printf("%s, target %g%% of the power limit", load,
				       100 * config->target_share);
	return g_strdup_printf("%s, target %.15g W", load, config->target_w);
}

static const struct option_group groups[] = {
	{ iet_options, 0 },
	DRIVE_GROUPS(struct iet_config),
	{ 0 },
};

MODULE(iet) = {
	.name = "iet",
	.summary = "Loads a device flat out, checks every result, and holds its power to a target.",
	.config_size = sizeof(struct iet_config),
	.groups = groups,
	.defaults = (const struct option_default[]){ DRIVE_DEFAULTS, { 0 } },
	.finish_case = finish_case,
	.describe = describe,
	.run = run_iet,
};
