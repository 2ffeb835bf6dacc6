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

	slump->knows_cap |=
		sensors.knows_throttle_reasons || !isnan(sensors.power_w + sensors.power_limit_w);
	slump->clock_mhz =
		is_capped ? fmin(sensors.clock_mhz, step->info->clock_mhz) : step->info->clock_mhz;
}

/*
 * A capped card reads as idle now and then, and so seems to owe its full clock. But its rate is
 * then no lower than when it met its floor.
 */
static void keep_if_collapse(struct peak_watch *watch)
{
	const double lasting_s = 2;
	const double deep_share = 0.6;
	const struct slump *slump = &watch->slump;

	if (!watch->collapse.samples && slump->samples > 1 && slump->seconds >= lasting_s &&
	    slump->gigaflop / slump->seconds < deep_share * watch->best_fair_gflops)
		watch->collapse = *slump;
}

void peak_watch_add(struct peak_watch *watch, const struct step *step,
		    const struct gemm_tally *tally, const struct sensors *sensors)
{
	const double gflops = gemm_gflops_since(tally, &watch->sampled);
	const double seconds = tally->gemm_s - watch->sampled.gemm_s;
	struct slump longer = watch->slump;

	if (tally->checked_calls == watch->sampled.checked_calls)
		return;
	watch->sampled = *tally;
	longer.clock_mhz = step->info->clock_mhz;
	if (gflops < floor_gflops(step->info, longer.clock_mhz))
		find_owed_clock(&longer, step, sensors);
	longer.floor_gflops = floor_gflops(step->info, longer.clock_mhz);
	if (gflops < longer.floor_gflops) {
		longer.samples++;
		longer.gigaflop += gflops * seconds;
		longer.seconds += seconds;
		watch->slump = longer;
		return;
	}
	watch->best_fair_gflops = fmax(watch->best_fair_gflops, gflops);
	keep_if_collapse(watch);
	watch->slump = (struct slump){ 0 };
}

void peak_watch_judge(struct peak_watch *watch, struct step *step)
{
	const struct slump *slump = watch->best_fair_gflops > 0 ? &watch->collapse : &watch->slump;

	keep_if_collapse(watch);
	if (slump->samples == 0)
		return;

	g_autofree char *finding =
		g_strdup_printf("for %.1f s it gave only %.0f GFLOPS, below the floor of %.0f for "
				"%u units at %.0f MHz",
				slump->seconds, slump->gigaflop / slump->seconds,
				slump->floor_gflops, step->info->units, slump->clock_mhz);

	if (!slump->knows_cap)
		step_warn(step, "%s, but no sensor says whether its power cap is the cause",
			  finding);
	else if (slowness_is_fault(step, finding))
		step_fail(step, CODE_BELOW_FLOOR, "%s", finding);
}
