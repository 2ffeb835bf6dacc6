#include "modules/rate_target.h"

#include <inttypes.h>
#include <math.h>

static double least_rate(const struct rate_target *judge)
{
	return judge->target * (1 - judge->tolerance);
}

void rate_target_add(struct rate_target *judge, double rate, double end_s)
{
	const bool is_enough = rate >= least_rate(judge);

	judge->samples++;
	if (judge->is_reached) {
		judge->held_samples++;
		if (!is_enough)
			judge->lowest_dip = judge->dips++ ? fmin(judge->lowest_dip, rate) : rate;
	} else if (!judge->missed_ramp) {
		judge->best_in_ramp = fmax(judge->best_in_ramp, rate);
		judge->is_reached = is_enough;
		judge->missed_ramp = !is_enough && end_s >= judge->ramp_s;
	}
}

bool rate_target_judge(const struct rate_target *judge, struct step *step, const char *coverage,
		       GError **error)
{
	/* The only sample is no dip: it is the rate that was held. */
	const uint64_t usual = judge->held_samples > 1 ? MAX(1, judge->held_samples / 20) : 0;
	const uint64_t allowed = judge->max_dips == UINT_ABSENT ? usual : judge->max_dips;

	if (!judge->is_reached) {
		step_evidence(step,
			      json_pack("{sfsfsf}", "target", judge->target, "least",
					least_rate(judge), "best", round(judge->best_in_ramp)));
		return set_problem(
			error, CODE_TARGET_MISSED,
			"the ramp's best rate was %.0f %s, short of the target of %.15g less "
			"%.3g%%; %s",
			floor(judge->best_in_ramp), judge->unit, judge->target,
			100 * judge->tolerance, coverage);
	}
	if (judge->dips == 0)
		return true;

	g_autofree char *dips = g_strdup_printf(
		"%" PRIu64 " of %" PRIu64 " samples after the ramp fell short of %.0f %s, down to "
		"%.0f, with %" PRIu64 " allowed",
		judge->dips, judge->held_samples, least_rate(judge), judge->unit,
		floor(judge->lowest_dip), allowed);

	if (judge->dips <= allowed) {
		step_warn(step, "%s", dips);
		return true;
	}
	step_evidence(step, json_pack("{sfsfsfsI}", "target", judge->target, "least",
				      least_rate(judge), "lowest", round(judge->lowest_dip), "dips",
				      (json_int_t)judge->dips));
	return set_problem(error, CODE_TARGET_NOT_HELD, "%s; %s", dips, coverage);
}
