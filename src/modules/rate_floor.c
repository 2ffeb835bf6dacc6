#include "modules/rate_floor.h"

const struct option_spec rate_floor_options[] = {
	{ "min_rate", OPTION_REAL(struct rate_floor, min_gb_per_s), .fallback = "0", .max = 1e9,
	  .help = "Fail below so many GB/s." },
	{ "min_share", OPTION_REAL(struct rate_floor, min_share), .fallback = "0", .max = 1,
	  .help = "Fail below this share of the theoretical rate. With neither key, a very low "
		  "rate warns." },
	{ "auto_floor", OPTION_BOOL(struct rate_floor, is_automatic), .fallback = "false",
	  .help = "Fail at half of what the device's own bus or link should give." },
	MAX_LAG_OPTION(struct rate_floor, max_lag),
	{ 0 },
};

char *rate_text(double gb_per_s, double theory_gb_per_s)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, gb_per_s < 10 ? "%.3g " BANDWIDTH_UNIT : "%.1f " BANDWIDTH_UNIT,
			gb_per_s);
	if (theory_gb_per_s > 0)
		g_string_append_printf(text, " (%.0f%% of %.0f)", 100 * gb_per_s / theory_gb_per_s,
				       theory_gb_per_s);
	return g_string_free(text, FALSE);
}

bool slowness_is_fault(struct step *step, const char *finding)
{
	const char *excuse = NULL;

	if (step->info->is_partition)
		excuse = "it is a partition";
	else if (step->info->shares_host_memory)
		excuse = "it shares the host's memory and power";
	else if (step->is_starved_of_power)
		excuse = "its power limit is set far below the default";
	if (excuse)
		step_warn(step, "%s, but %s", finding, excuse);
	return !excuse;
}

static void judge_by_theory(const struct rate_floor *floor, struct step *step,
			    const struct measured_rate *rate, const char *text)
{
	const double least = rate->faulty_share * rate->theory_gb_per_s;
	g_autofree char *finding = g_strdup_printf("%s moved only %s", rate->what, text);

	if (floor->is_automatic && rate->gb_per_s < least) {
		if (slowness_is_fault(step, finding))
			step_fail(step, CODE_BELOW_FLOOR,
				  "%s, below the floor of %.1f " BANDWIDTH_UNIT, finding, least);
	} else if (rate->gb_per_s < rate->worrying_share * rate->theory_gb_per_s) {
		step_warn(step, "%s", finding);
	}
}

void rate_floor_judge(const struct rate_floor *floor, struct step *step,
		      const struct measured_rate *rate)
{
	/* Beyond any cache. A timer that stands still would otherwise meet every floor. */
	const double impossible_gb_per_s = 2e5;
	const double least = fmax(floor->min_gb_per_s, floor->min_share * rate->theory_gb_per_s);
	g_autofree char *text = rate_text(rate->gb_per_s, rate->theory_gb_per_s);

	if (rate->gb_per_s > impossible_gb_per_s)
		step_fail(step, CODE_CHECK_BLIND,
			  "%s cannot have moved %s: the device's timer is wrong", rate->what, text);
	else if (rate->gb_per_s < least)
		step_fail(step, CODE_BELOW_FLOOR,
			  "%s moved %s, below the floor of %.1f " BANDWIDTH_UNIT, rate->what, text,
			  least);
	else if (floor->min_share > 0 && rate->theory_gb_per_s == 0)
		step_fail(step, CODE_BAD_INPUT,
			  "the theoretical rate for %s is unknown, so min_share cannot be judged; "
			  "use min_rate",
			  rate->what);
	else if (least == 0 || floor->is_automatic)
		judge_by_theory(floor, step, rate, text);
}

void rate_floor_compare(const struct rate_floor *floor, struct step *step, const char *name,
			double gb_per_s, double theory_gb_per_s)
{
	step_rate(step, (struct quantity){ name, BANDWIDTH_UNIT, gb_per_s },
		  (struct lag_limit){ .max_lag = floor->max_lag, .theory = theory_gb_per_s });
}
