#include "health/slowdown.h"

#include "base/text.h"

enum {
	FAILING_STREAK = 4,
	/* A slowdown that comes and goes fails with this many readings, if they are a tenth. */
	FAILING_READINGS = 8,
};

static const struct {
	enum throttle_reason reason;
	const char *name;
} faults[] = {
	{ THROTTLE_THERMAL, "thermal" },
	{ THROTTLE_POWER_BRAKE, "power brake" },
	{ THROTTLE_HARDWARE, "hardware" },
};

void slowdown_add(struct slowdown *slowdown, const struct sensors *sensors)
{
	const uint32_t reasons = sensors->throttle_reasons & ~(uint32_t)THROTTLE_POWER_CAP;

	slowdown->readings++;
	slowdown->has_seen_flags |= sensors->knows_throttle_reasons;
	slowdown->blind_streak = slowdown->has_seen_flags && !sensors->knows_throttle_reasons
					 ? slowdown->blind_streak + 1
					 : 0;
	slowdown->longest_blind_streak =
		MAX(slowdown->longest_blind_streak, slowdown->blind_streak);
	if (!sensors->knows_throttle_reasons || !reasons) {
		slowdown->streak = 0;
		return;
	}
	slowdown->slowed_readings++;
	slowdown->streak++;
	slowdown->longest_streak = MAX(slowdown->longest_streak, slowdown->streak);
	slowdown->reasons |= reasons;
	slowdown->hottest_c = fmax(slowdown->hottest_c, sensors->temperature_c);
}

bool slowdown_is_undecided(const struct slowdown *slowdown)
{
	return slowdown->streak > 0 && slowdown->longest_streak < FAILING_STREAK;
}

static void report(const struct slowdown *slowdown, enum code code, struct findings *findings)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
		if (slowdown->reasons & faults[i].reason)
			text_append_item(names, " and ", faults[i].name);
	}
	findings_add(findings, code,
		     "%s slowdown in %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " readings",
		     names->str, slowdown->slowed_readings, slowdown->readings);
	json_object_set_new(findings->evidence, "slowdown", json_string(names->str));
	if (slowdown->hottest_c > 0)
		json_object_set_new(findings->evidence, "slowdown_temperature_c",
				    json_real(slowdown->hottest_c));
}

void slowdown_judge(struct slowdown *slowdown, struct findings *findings)
{
	const bool is_frequent = slowdown->slowed_readings >= FAILING_READINGS &&
				 10 * slowdown->slowed_readings >= slowdown->readings;

	if (is_frequent || slowdown->longest_streak >= FAILING_STREAK)
		report(slowdown, CODE_SLOWDOWN, findings);
	else if (slowdown->slowed_readings > 1)
		report(slowdown, CODE_PASS, findings);
	if (slowdown->longest_blind_streak >= FAILING_STREAK)
		findings_add(findings, CODE_PASS,
			     "the throttle state went unread for a while, so a slowdown may have "
			     "gone unseen");
	*slowdown = (struct slowdown){ .streak = slowdown->streak,
				       .blind_streak = slowdown->blind_streak,
				       .has_seen_flags = slowdown->has_seen_flags };
}
