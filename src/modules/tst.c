/* tst: heats a device, and fails if it gets too hot. */
#include "base/clock.h"
#include "modules/gemm/peak.h"
#include "modules/load/drive.h"
#include "modules/modules.h"

struct tst_config {
	double target_c, throttle_c;
	uint64_t sample_ms;
	bool has_auto_floor;
	double unused_real;
	uint64_t unused_number;
	bool unused_flag;
	struct drive_config drive;
};

#define NO_EFFECT .help = "No effect, as in RVS."

static const struct option_spec tst_options[] = {
	{ "target_temp", OPTION_REAL(struct tst_config, target_c), .required = true, .max = 1000,
	  .help = "Degrees Celsius that the load should reach. Staying below only warns." },
	{ "throttle_temp", OPTION_REAL(struct tst_config, throttle_c), .required = true, .min = 1,
	  .max = 1000, .help = "Reaching this stops the load, and fails." },
	{ "sample_interval", OPTION_UINT(struct tst_config, sample_ms), .fallback = "1000",
	  .help = "Milliseconds in a sample, which is the highest of readings 100 ms apart." },
	AUTO_FLOOR_OPTION(struct tst_config, has_auto_floor),
	{ "tolerance", OPTION_REAL(struct tst_config, unused_real), NO_EFFECT },
	{ "ramp_interval", OPTION_UINT(struct tst_config, unused_number), NO_EFFECT },
	{ "max_violations", OPTION_UINT(struct tst_config, unused_number), NO_EFFECT },
	{ "targettemp_met", OPTION_BOOL(struct tst_config, unused_flag), NO_EFFECT },
	{ 0 },
};

struct temperatures {
	struct tally junction, edge;
};

struct round {
	const struct tst_config *config;
	struct drive drive;
	struct temperatures all, sample;
	double sample_due_s;
	struct sensors latest;
	struct peak_watch peak;
};

static void add_reading(struct temperatures *temperatures, const struct sensors *sensors)
{
	tally_add(&temperatures->junction, sensors->temperature_c);
	tally_add(&temperatures->edge, sensors->edge_temperature_c);
}

static void take_readings(struct round *round, bool is_end)
{
	struct step *step = round->drive.step;
	struct reading reading;

	while (sensor_log_take(&round->drive.sensors, &reading)) {
		add_reading(&round->all, &reading.sensors);
		add_reading(&round->sample, &reading.sensors);
		round->latest = reading.sensors;
	}
	if (round->sample.junction.count == 0 || (!is_end && clock_now_s() < round->sample_due_s))
		return;
	if (round->config->has_auto_floor)
		peak_watch_add(&round->peak, step, gemm_load_tally(round->drive.gemms),
			       &round->latest);
	step_sample(step, "temperature", round->sample.junction.highest, "C");
	if (round->sample.edge.count)
		step_sample(step, "edge_temperature", round->sample.edge.highest, "C");
	round->sample = (struct temperatures){ 0 };
	round->sample_due_s = clock_now_s() + (double)round->config->sample_ms / 1000;
}

static bool judge(struct round *round, const char *coverage, GError **error)
{
	const struct tst_config *config = round->config;
	struct step *step = round->drive.step;
	const double peak_c = tally_highest(&round->all.junction);

	step_measure(step, "target_temperature", config->target_c, "C");
	step_measure(step, "throttle_temperature", config->throttle_c, "C");
	step_measure(step, "peak_temperature", peak_c, "C");
	step_measure(step, "peak_edge_temperature", tally_highest(&round->all.edge), "C");
	if (!judge_temperature(step, peak_c, config->throttle_c, error) ||
	    !drive_needs_sensor(&round->drive, "temperature", &round->all.junction, coverage,
				error))
		return false;
	peak_watch_judge(&round->peak, step);
	if (peak_c < config->target_c)
		step_warn(step,
			  "it stayed below the target of %.15g C, so it was not tested that hot",
			  config->target_c);
	return step_pass(step, "peak %.0f C against a limit of %.15g; %s", peak_c,
			 config->throttle_c, coverage);
}

static bool run_round(struct round *round, GError **error)
{
	round->sample_due_s = round->drive.start_s + (double)round->config->sample_ms / 1000;
	do {
		if (!drive_advance(&round->drive, error))
			return false;
		take_readings(round, false);
	} while (drive_remaining_s(&round->drive) > 0 &&
		 !(tally_highest(&round->all.junction) >= round->config->throttle_c));

	g_autofree char *coverage = drive_finish(&round->drive, error);

	take_readings(round, true);
	return coverage && judge(round, coverage, error);
}

static bool run_tst(struct step *step, const void *config, GError **error)
{
	const double sensor_period_s = 0.1;
	struct round round = { .config = config };
	const bool passed =
		drive_open(&round.drive, step, &round.config->drive, sensor_period_s, error) &&
		run_round(&round, error);

	drive_close(&round.drive);
	return passed;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct tst_config *config = test_case->config;

	return drive_config_finish(&config->drive, source, error) &&
	       (!config->has_auto_floor || peak_watch_suits(&config->drive.gemm, source, error));
}

static char *describe(const void *own_config, double forced_s)
{
	const struct tst_config *config = own_config;
	g_autofree char *load = drive_describe(&config->drive, forced_s);

	return g_strdup_printf("%s, target %.15g C, limit %.15g C", load, config->target_c,
			       config->throttle_c);
}

static const struct option_group groups[] = {
	{ tst_options, 0 },
	DRIVE_GROUPS(struct tst_config),
	{ 0 },
};

MODULE(tst) = {
	.name = "tst",
	.summary = "Heats a device, checks every result, and fails if it gets too hot.",
	.config_size = sizeof(struct tst_config),
	.groups = groups,
	.defaults = (const struct option_default[]){ DRIVE_DEFAULTS, { 0 } },
	.finish_case = finish_case,
	.describe = describe,
	.run = run_tst,
};
