/* pulse: swings a device between full load and rest, by the load alone. */
#include "base/clock.h"
#include "base/text.h"
#include "modules/load/drive.h"
#include "modules/modules.h"

#include <inttypes.h>

struct pulse_config {
	double rate_hz, high_share, max_temperature_c, min_swing_share;
	uint64_t sample_ms;
	double unused_real;
	uint64_t unused_number;
	int unused_word;
	bool unused_flag;
	struct drive_config drive;
};

static const struct option_word verify_modes[] = {
	{ "diff", 0 }, { "crc", 0 }, { "both", 0 }, { "full", 0 }, { "none", 0 }, { 0 },
};

#define REAL(field) OPTION_REAL(struct pulse_config, field)
#define UINT(field) OPTION_UINT(struct pulse_config, field)

static const struct option_spec pulse_options[] = {
	{ "pulse_rate", REAL(rate_hz), .fallback = "2", .min = 0.001, .max = 1000,
	  .help = "Pulses a second. Each phase lasts at least 10 ms, and the load at least one "
		  "call." },
	{ "high_phase_ratio", REAL(high_share), .fallback = "0.5", .max = 1,
	  .help = "The share of a pulse that is under load." },
	{ "min_swing", REAL(min_swing_share), .fallback = "0", .max = 1,
	  .help = "Fail if a pulse's mean swing is less than this share of the power limit." },
	{ "max_temp_c", REAL(max_temperature_c), .fallback = "105", .max = 200,
	  .help = "Reaching this stops the load, and fails; 0 is no limit." },
	{ "sample_interval", UINT(sample_ms), .fallback = "100",
	  .help = "The most milliseconds between readings. A pulse gets at least 20, 5 ms or more "
		  "apart." },
	{ "verify_mode", OPTION_WORD(struct pulse_config, unused_word), .words = verify_modes,
	  .help = "No effect: every result is checked, bit for bit." },
	{ "tolerance", REAL(unused_real), .help = "Likewise." },
	{ "halt_on_error", OPTION_BOOL(struct pulse_config, unused_flag),
	  .help = "No effect: a wrong result always stops the load." },
	{ "workload_iterations", UINT(unused_number),
	  .help = "No effect: sensors are read during the load." },
	{ "gpu_sync_wait", UINT(unused_number), .help = "No effect, as in RVS." },
	{ 0 },
};

struct round {
	const struct pulse_config *config;
	struct drive drive;
	double high_s, low_s;
	uint64_t pulses;
	struct tally swings, power, temperature;
	double limit_w;
};

static void close_pulse(struct round *round)
{
	struct step *step = round->drive.step;
	struct tally power = { 0 };
	struct tally temperature = { 0 };
	struct reading reading;

	while (sensor_log_take(&round->drive.sensors, &reading)) {
		tally_add(&power, reading.sensors.power_w);
		tally_add(&round->power, reading.sensors.power_w);
		tally_add(&temperature, reading.sensors.temperature_c);
		tally_add(&round->temperature, reading.sensors.temperature_c);
		round->limit_w = fmax(round->limit_w, reading.sensors.power_limit_w);
	}
	round->pulses++;
	tally_add(&round->swings, tally_highest(&power) - tally_lowest(&power));
	if (power.count) {
		step_sample(step, "high_power", power.highest, "W");
		step_sample(step, "low_power", power.lowest, "W");
	}
	if (temperature.count)
		step_sample(step, "temperature", temperature.highest, "C");
}

/* Pulses begin on multiples of their period by the host's clock, which puts all devices in step. */
static void rest_until_next_pulse(const struct round *round)
{
	const double period_s = round->high_s + round->low_s;
	const double start_s = ceil((clock_now_s() + round->low_s / 2) / period_s) * period_s;
	const double rest_s =
		fmin(start_s - clock_now_s(), fmax(drive_remaining_s(&round->drive), round->low_s));

	step_heartbeat(round->drive.step, "resting", rest_s);
	clock_sleep_s(rest_s);
}

static bool load_one_pulse(struct round *round, GError **error)
{
	const struct gemm_tally *tally = gemm_load_tally(round->drive.gemms);
	const double end_s = clock_now_s() + round->high_s;

	/* The first call gives the pace. */
	if (tally->checked_calls == 0 && !drive_calls(&round->drive, 1, error))
		return false;

	const double calls = rint((end_s - clock_now_s()) / tally->wall_s_per_call);

	return drive_calls(&round->drive, tally->checked_calls + (uint64_t)fmax(calls, 1), error);
}

static double temperature_limit(const struct pulse_config *config)
{
	return config->max_temperature_c > 0 ? config->max_temperature_c : (double)INFINITY;
}

static bool judge_swing(const struct round *round, const char *coverage, GError **error)
{
	/* A load that moves the power by less than this tests nothing of the supply. */
	const double least_share = 0.1;
	struct step *step = round->drive.step;
	const double peak_w = round->power.highest;
	const double swing_w = tally_mean(&round->swings);
	const double range_w = peak_w - fmin(round->power.lowest, round->drive.at_rest.power_w);
	const double wanted_w = round->config->min_swing_share * round->limit_w;

	step_measure(step, "mean_swing", swing_w, "W");
	step_measure(step, "power_limit", round->limit_w, "W");
	if (swing_w < wanted_w)
		return set_problem(error, CODE_TARGET_MISSED,
				   "the power swung by %.0f W, short of %.0f; %s", swing_w,
				   wanted_w, coverage);
	/* A partition's sensor is its whole GPU's. */
	if (range_w < least_share * peak_w && !step->info->is_partition)
		return set_problem(error, CODE_TARGET_MISSED,
				   "the load moved the power by only %.0f of %.0f W; %s", range_w,
				   peak_w, coverage);
	if (round->config->min_swing_share > 0 && isnan(wanted_w))
		return set_problem(error, CODE_UNSUPPORTED, "its power limit cannot be read; %s",
				   coverage);
	/* Over the whole round it did move, so the sensor may only be averaging the pulses away. */
	if (swing_w < least_share * peak_w)
		step_warn(step, "within a pulse the sensor shows a swing of only %.0f W", swing_w);
	return step_pass(step, "%" PRIu64 " pulse%s with a mean swing of %.0f W, up to %.0f W; %s",
			 round->pulses, plural_s(round->pulses), swing_w, peak_w, coverage);
}

static bool run_round(struct round *round, GError **error)
{
	struct step *step = round->drive.step;
	const double limit_c = temperature_limit(round->config);

	rest_until_next_pulse(round);
	do {
		if (!load_one_pulse(round, error))
			return false;
		rest_until_next_pulse(round);
		close_pulse(round);
	} while (drive_remaining_s(&round->drive) > 0 &&
		 !(tally_highest(&round->temperature) >= limit_c));

	g_autofree char *coverage = drive_finish(&round->drive, error);

	if (!coverage)
		return false;
	step_measure(step, "pulses", (double)round->pulses, "");
	return judge_temperature(step, tally_highest(&round->temperature), limit_c, error) &&
	       drive_needs_sensor(&round->drive, "power", &round->power, coverage, error) &&
	       judge_swing(round, coverage, error) &&
	       (isinf(limit_c) || drive_needs_sensor(&round->drive, "temperature",
						     &round->temperature, coverage, error));
}

static bool run_pulse(struct step *step, const void *own_config, GError **error)
{
	const double shortest_phase_s = 0.01;
	const struct pulse_config *config = own_config;
	struct round round = {
		.config = config,
		.high_s = fmax(config->high_share / config->rate_hz, shortest_phase_s),
		.low_s = fmax((1 - config->high_share) / config->rate_hz, shortest_phase_s),
		.limit_w = (double)NAN,
	};
	const double sensor_period_s = fmax(
		fmin((double)config->sample_ms / 1000, (round.high_s + round.low_s) / 20), 0.005);
	const bool passed =
		drive_open(&round.drive, step, &config->drive, sensor_period_s, error) &&
		run_round(&round, error);

	drive_close(&round.drive);
	return passed;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	return drive_config_finish(&((struct pulse_config *)test_case->config)->drive, source,
				   error);
}

static char *describe(const void *own_config, double forced_s)
{
	const struct pulse_config *config = own_config;
	g_autofree char *load = drive_describe(&config->drive, forced_s);

	return g_strdup_printf("%s, in pulses at %g Hz", load, config->rate_hz);
}

static const struct option_group groups[] = {
	{ pulse_options, 0 },
	DRIVE_GROUPS(struct pulse_config),
	{ 0 },
};

static const struct option_default defaults[] = {
	DRIVE_DEFAULTS, { "matrix_size", "4096" }, { "alpha", "2" }, { "beta", "-1" }, { 0 },
};

MODULE(pulse) = {
	.name = "pulse",
	.summary = "Swings devices between full load and rest, in step, and checks every result.",
	.config_size = sizeof(struct pulse_config),
	.groups = groups,
	.defaults = defaults,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_pulse,
};
