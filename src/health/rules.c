#include "health/rules.h"

#include "base/text.h"
#include "platform/pcie.h"

struct rule {
	const char *what;
	enum code fails_if_set;
	bool warns_if_set;
	bool is_level; /* It may fall, which for a count means that a reset cleared it. */
	bool warns_on_rise;
	enum code fails_on_rise;
	/* The rise that only warns: in all, or within `per_s` seconds if that is set. */
	double allowed;
	double per_s;
};

static const struct rule rules[COUNTER_COUNT] = {
	[COUNTER_GPU_LOST] = { "the driver has lost the GPU", .fails_if_set = CODE_GPU_MISSING },
	[COUNTER_RESET_REQUESTED] = { "the driver asks for a reset",
				      .fails_if_set = CODE_RESET_NEEDED },
	[COUNTER_ECC_OFF] = { "ECC is off", .warns_if_set = true },
	[COUNTER_ECC_CORRECTABLE] = { "correctable ECC errors", .warns_on_rise = true },
	[COUNTER_ECC_UNCORRECTABLE] = { "uncorrectable ECC errors", .warns_if_set = true,
					.fails_on_rise = CODE_ECC_ERROR },
	[COUNTER_ECC_DEFERRED] = { "deferred ECC errors", .warns_if_set = true,
				   .fails_on_rise = CODE_ECC_ERROR },
	[COUNTER_ECC_LIFETIME_UNCORRECTABLE] = { "uncorrectable ECC errors in the GPU's life",
						 .warns_if_set = true },
	[COUNTER_ROWS_REMAPPED] = { "remapped memory rows", .warns_if_set = true,
				    .warns_on_rise = true },
	[COUNTER_REMAP_PENDING] = { "a row remap is pending", .fails_if_set = CODE_RESET_NEEDED },
	[COUNTER_REMAP_FAILED] = { "a row remap has failed", .fails_if_set = CODE_MEMORY_WORN_OUT },
	[COUNTER_PAGES_RETIRED] = { "retired memory pages", .warns_if_set = true,
				    .warns_on_rise = true },
	[COUNTER_PAGES_PENDING] = { "bad pages await retirement",
				    .fails_if_set = CODE_RESET_NEEDED },
	[COUNTER_PAGES_UNRESERVABLE] = { "bad pages could not be retired",
					 .fails_if_set = CODE_MEMORY_WORN_OUT },
	[COUNTER_PAGES_STILL_FAILING] = { "over 15 pages have had double-bit errors, one this week",
					  .fails_if_set = CODE_MEMORY_WORN_OUT },
	[COUNTER_SRAM_WORN_OUT] = { "SRAM errors have passed the vendor's threshold",
				    .fails_if_set = CODE_MEMORY_WORN_OUT },
	[COUNTER_MEMORY_UNREPAIRABLE] = { "the memory is beyond repair",
					  .fails_if_set = CODE_MEMORY_WORN_OUT },
	[COUNTER_POWER_LIMIT_CUT_W] = { "the power limit is below its default",
					.warns_if_set = true, .is_level = true,
					.warns_on_rise = true },
	/* A tick is about a millisecond, so this allows 1% of the time. */
	[COUNTER_THERMAL_TICKS] = { "ticks of thermal slowdown", .fails_on_rise = CODE_SLOWDOWN,
				    .allowed = 10, .per_s = 1 },
	[COUNTER_PCIE_REPLAYS] = { "PCIe replays", .fails_on_rise = CODE_LINK_FAULT, .per_s = 60 },
	[COUNTER_PCIE_RECOVERIES] = { "PCIe recoveries", .fails_on_rise = CODE_LINK_FAULT,
				      .allowed = 100 },
	[COUNTER_PCIE_NAKS_SENT] = { "PCIe NAKs sent", .fails_on_rise = CODE_LINK_FAULT,
				     .allowed = 100 },
	[COUNTER_PCIE_NAKS_RECEIVED] = { "PCIe NAKs received", .fails_on_rise = CODE_LINK_FAULT,
					 .allowed = 100 },
	[COUNTER_PEER_LINKS_DOWN] = { "peer links down", .warns_if_set = true, .is_level = true,
				      .fails_on_rise = CODE_LINK_FAULT },
	[COUNTER_PEER_LINK_CORRECTABLE] = { "correctable errors on peer links",
					    .fails_on_rise = CODE_LINK_FAULT, .allowed = 99,
					    .per_s = 1 },
	[COUNTER_PEER_LINK_UNCORRECTABLE] = { "uncorrectable errors on peer links",
					      .warns_if_set = true,
					      .fails_on_rise = CODE_LINK_FAULT },
	[COUNTER_PEER_LINK_REPLAYS] = { "replays on peer links", .warns_on_rise = true },
	[COUNTER_PEER_LINK_RECOVERIES] = { "recoveries of peer links",
					   .fails_on_rise = CODE_LINK_FAULT },
};

static void add_evidence(struct findings *findings, enum counter counter, const char *suffix,
			 double value)
{
	g_autofree char *key = g_strconcat(counter_name(counter), suffix, NULL);

	json_object_set_new(findings->evidence, key, json_integer((json_int_t)value));
}

static void fail_if_set(const struct counters *now, enum code code, struct findings *findings)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (rules[counter].fails_if_set != code || !(now->values[counter] > 0))
			continue;
		findings_add(findings, code, "%s", rules[counter].what);
		add_evidence(findings, counter, "", now->values[counter]);
	}
}

void judge_state(const struct counters *now, struct findings *findings)
{
	const double retired = now->values[COUNTER_PAGES_RETIRED];
	const double allowed = now->values[COUNTER_PAGES_ALLOWED];

	/* The gravest goes first, since the first gives the code and so the next step. */
	fail_if_set(now, CODE_MEMORY_WORN_OUT, findings);
	if (retired > allowed) {
		findings_add(findings, CODE_MEMORY_WORN_OUT,
			     "%.0f memory pages are retired, of %.0f allowed", retired, allowed);
		add_evidence(findings, COUNTER_PAGES_RETIRED, "", retired);
	}
	fail_if_set(now, CODE_GPU_MISSING, findings);
	fail_if_set(now, CODE_RESET_NEEDED, findings);
}

static void warn_of_few_pages_left(const struct counters *now, struct findings *findings)
{
	const double retired = now->values[COUNTER_PAGES_RETIRED];
	const double allowed = now->values[COUNTER_PAGES_ALLOWED];

	if (retired >= 0.9 * allowed && retired <= allowed)
		findings_add(findings, CODE_PASS,
			     "%.0f of the %.0f pages that may be retired are gone; plan an RMA",
			     retired, allowed);
}

void judge_past(const struct counters *first, struct findings *findings)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (rules[counter].warns_if_set && first->values[counter] > 0)
			findings_add(findings, CODE_PASS, "from before the run: %s (%s %.0f)",
				     rules[counter].what, counter_name(counter),
				     first->values[counter]);
	}
	warn_of_few_pages_left(first, findings);
}

void judge_latecomers(const struct counters *before, const struct counters *after,
		      struct findings *findings)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct rule *rule = &rules[counter];

		if (!isnan(before->values[counter]) || !rule->warns_if_set ||
		    !(after->values[counter] > 0))
			continue;
		findings_add(
			findings,
			rule->fails_on_rise == CODE_PASS ? CODE_PASS : CODE_HEALTH_UNKNOWN,
			"%s (%s %.0f), which may be new, as no earlier reading had that counter",
			rule->what, counter_name(counter), after->values[counter]);
	}
}

double counter_rise(const struct counters *before, const struct counters *after,
		    enum counter counter)
{
	const double rise = after->values[counter] - before->values[counter];

	if (isnan(rise))
		return 0;
	if (rise >= 0)
		return rise;
	return rules[counter].is_level ? 0 : after->values[counter];
}

/* The replays that PCIe's bit error rate of 1e-12 explains. An unknown link counts as 5 x16. */
static double replays_allowed_per_s(const struct pcie_link *link)
{
	const double gb_per_s = pcie_gb_per_s(link->max_generation, link->max_width);

	return (gb_per_s > 0 ? gb_per_s : pcie_gb_per_s(5, 16)) * 8e9 * 1e-12;
}

static double allowed_rise(enum counter counter, const struct pcie_link *link, double seconds)
{
	const struct rule *rule = &rules[counter];

	if (rule->per_s == 0)
		return rule->allowed;

	const double rate = counter == COUNTER_PCIE_REPLAYS ? replays_allowed_per_s(link)
							    : rule->allowed / rule->per_s;

	/* One event in a short step says little of a rate. */
	return rate * fmax(seconds, rule->per_s);
}

bool has_lost_lanes(uint32_t widest, const struct health_reading *now)
{
	const struct pcie_link *link = &now->link;

	return link->width > 0 && link->width < MIN(widest, link->max_width) &&
	       link->generation >= link->max_generation && !now->link_is_power_level;
}

uint32_t judge_lanes(uint32_t widest, const struct health_reading *now, struct findings *findings)
{
	if (!has_lost_lanes(widest, now))
		return MAX(widest, now->link.width);
	findings_add(findings, CODE_LINK_FAULT, "the PCIe link went from %u lanes to %u", widest,
		     now->link.width);
	return now->link.width;
}

void judge_change(const struct health_reading *before, const struct health_reading *after,
		  struct findings *findings)
{
	const double seconds = after->time_s - before->time_s;

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct rule *rule = &rules[counter];
		const double rise = counter_rise(&before->counters, &after->counters, counter);
		const double old = before->counters.values[counter];
		const double new = after->counters.values[counter];

		if (rise == 0 || (!rule->warns_on_rise && rule->fails_on_rise == CODE_PASS))
			continue;

		const enum code code = rise > allowed_rise(counter, &after->link, seconds)
					       ? rule->fails_on_rise
					       : CODE_PASS;

		findings_add(findings, code, "%s: %.0f more in %.1f s (from %.0f to %.0f)",
			     rule->what, rise, seconds, old, new);
		add_evidence(findings, counter, "_before", old);
		add_evidence(findings, counter, "_after", new);
		if (counter == COUNTER_PAGES_RETIRED)
			warn_of_few_pages_left(&after->counters, findings);
	}
}

void judge_gap(const struct counters *before, const struct counters *after,
	       struct findings *findings)
{
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct rule *rule = &rules[counter];

		if (rule->fails_on_rise == CODE_PASS || rule->allowed > 0 || rule->per_s > 0 ||
		    counter_rise(before, after, counter) == 0)
			continue;
		findings_add(findings, rule->fails_on_rise,
			     "%s: from %.0f to %.0f since the run was cut off", rule->what,
			     before->values[counter], after->values[counter]);
		add_evidence(findings, counter, "_before", before->values[counter]);
		add_evidence(findings, counter, "_after", after->values[counter]);
	}
}

bool judge_silence(const struct counters *before, const struct counters *after,
		   struct findings *findings)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const bool can_fail = rules[counter].fails_if_set != CODE_PASS ||
				      rules[counter].fails_on_rise != CODE_PASS;

		if (can_fail && !isnan(before->values[counter]) && isnan(after->values[counter]))
			text_append_item(names, ", ", counter_name(counter));
	}
	/* Of a lost GPU that goes without saying. */
	if (names->len && findings && !(after->values[COUNTER_GPU_LOST] > 0))
		findings_add(findings, CODE_HEALTH_UNKNOWN, "the driver no longer reports %s",
			     names->str);
	return names->len > 0;
}
