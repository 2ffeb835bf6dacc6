#include "modules/gemm/peak.h"

#include "modules/rate_floor.h"

/* No GPU has fewer than 64. NVIDIA's have had twice that since sm_86. */
static double fp32_lanes_per_unit(const struct device_info *info)
{
	const char prefix[] = "sm_";
	const bool is_wide =
		g_str_has_prefix(info->architecture, prefix) &&
		g_ascii_strtoull(info->architecture + sizeof(prefix) - 1, NULL, 10) >= 86;

	return is_wide ? 128 : 64;
}

/* A library reaches three quarters of the peak at best, so this is about half of a healthy rate. */
static double floor_gflops(const struct device_info *info, double clock_mhz)
{
	const double least_share = 0.4;

	return least_share * 2 * info->units * fp32_lanes_per_unit(info) * clock_mhz / 1000;
}

bool peak_watch_suits(const struct gemm_config *config, const struct option_source *source,
		      GError **error)
{
	return config->problem.format[GEMM_A] == FORMAT_FP32 ||
	       option_problem(source, "auto_floor", error,
			      "auto_floor needs fp32, since only that has a peak that is known");
}

/* A card at its power limit owes only the clock that it can afford. */
static void find_owed_clock(struct slump *slump, const struct step *step,
			    const struct sensors *given)
{
	const struct platform *platform = step->device->platform;
	struct sensors sensors = given ? *given : SENSORS_UNKNOWN;

	if (!given && platform->read_sensors)
		platform->read_sensors(step->info, &sensors);

	const bool is_capped = (sensors.throttle_reasons & THROTTLE_POWER_CAP) ||
			       sensors.power_w >= 0.9 * sensors.power_limit_w;

	slump->knows_cap =
		sensors.knows_throttle_reasons || !isnan(sensors.power_w + sensors.power_limit_w);
	slump->clock_mhz =
		is_capped ? fmin(sensors.clock_mhz, step->info->clock_mhz) : step->info->clock_mhz;
}

/* One sample is not enough: by the last one's reading, a capped device is idle again. */
static bool has_collapsed(const struct peak_watch *watch)
{
	const double lasting_s = 2;

	return watch->has_fair_sample && watch->slump.samples > 1 &&
	       watch->slump.seconds >= lasting_s;
}

void peak_watch_add(struct peak_watch *watch, const struct step *step,
		    const struct gemm_tally *tally, const struct sensors *sensors)
{
	struct slump *slump = &watch->slump;
	const double gflops = gemm_gflops_since(tally, &watch->sampled);

	if (tally->checked_calls == watch->sampled.checked_calls || has_collapsed(watch))
		return;
	slump->samples++;
	slump->seconds += tally->gemm_s - watch->sampled.gemm_s;
	slump->best_gflops = fmax(slump->best_gflops, gflops);
	slump->clock_mhz = step->info->clock_mhz;
	watch->sampled = *tally;
	if (gflops < floor_gflops(step->info, slump->clock_mhz))
		find_owed_clock(slump, step, sensors);
	slump->floor_gflops = floor_gflops(step->info, slump->clock_mhz);
	if (gflops < slump->floor_gflops)
		return;
	watch->has_fair_sample = true;
	*slump = (struct slump){ 0 };
}

void peak_watch_judge(const struct peak_watch *watch, struct step *step)
{
	const struct slump *slump = &watch->slump;

	if (watch->has_fair_sample ? !has_collapsed(watch) : slump->samples == 0)
		return;

	g_autofree char *finding = g_strdup_printf(
		"%s %.0f GFLOPS, below the floor of %.0f for %u units at %.0f MHz",
		watch->has_fair_sample ? "under sustained load it fell to" : "it reached only",
		slump->best_gflops, slump->floor_gflops, step->info->units, slump->clock_mhz);

	if (!slump->knows_cap)
		step_warn(step, "%s, but no sensor says whether its power cap is the cause",
			  finding);
	else if (slowness_is_fault(step, finding))
		step_fail(step, CODE_BELOW_FLOOR, "%s", finding);
}
