/* core: hunts silent corruption unit by unit. */
#include "arch/arch.h"
#include "base/clock.h"
#include "base/text.h"
#include "kernels/random.h"
#include "modules/core/accuse.h"
#include "modules/modules.h"

#include <inttypes.h>

enum {
	/* The hardware picks the units, so reaching a certain one may take some rounds. */
	EXTRA_ROUNDS = 32,
};

struct core_config {
	uint64_t duration_ms, swing_ms, steps, planted_faults;
	GStrv work_names;
	uint32_t works;
};

#define UINT(field) OPTION_UINT(struct core_config, field)

static const struct option_spec core_options[] = {
	{ "duration", UINT(duration_ms), .fallback = "0",
	  .help = "Milliseconds to go on for, each round on new data. 0 is one round." },
	{ "works", OPTION_NAMES(struct core_config, work_names),
	  .help = "The kinds of work to run, such as `fp32 shared matrix_int8`; `matrix` is every "
		  "matrix one. By default all that the device has." },
	{ "swing_interval", UINT(swing_ms), .fallback = "0", .max = 60000,
	  .help = "Milliseconds of load, and then as many of rest, in step on all devices. A round "
		  "is never cut short. 0 is a steady load." },
	{ "steps", UINT(steps), .fallback = "0", .max = 65536,
	  .help = "The length of each work in a round. 0 is 1024 on a GPU, and 16 on the CPU." },
	{ "planted_faults", UINT(planted_faults), .fallback = "0",
	  .help = "Afterwards, plant so many wrong bits in turn, each in a random work on a random "
		  "unit. Each must be traced to both." },
	{ 0 },
};

static bool run_clean_round(struct hunt *hunt, uint32_t works, GError **error)
{
	struct round_outcome outcome;

	return hunt_round(hunt, works, NULL, &outcome, error) &&
	       (!outcome.wrong_works || report_wrong_round(hunt, &outcome, error));
}

/* Rests end on multiples of the period by the host's clock, which puts all devices in step. */
static bool rest_if_due(struct step *step, double swing_s, double end_s)
{
	const double now_s = clock_now_s();
	const double phase_s = swing_s > 0 ? fmod(now_s, 2 * swing_s) : 0;
	const double rest_s = fmin(2 * swing_s - phase_s, end_s - now_s);

	if (phase_s <= swing_s || rest_s <= 0)
		return false;
	step_heartbeat(step, "resting", rest_s);
	clock_sleep_s(rest_s);
	return true;
}

static bool run_for_duration(struct hunt *hunt, const struct core_config *config, GError **error)
{
	const double end_s = clock_now_s() + chosen_duration_s(hunt->step->options->duration_s,
							       config->duration_ms);

	do {
		step_set_progress(hunt->step, fmax(end_s - clock_now_s(), 0), (double)NAN, "");
		if (!run_clean_round(hunt, hunt->works, error))
			return false;
		hunt->rests += rest_if_due(hunt->step, (double)config->swing_ms / 1000, end_s);
	} while (clock_now_s() < end_s);
	return true;
}

static bool reach_every_unit(struct hunt *hunt, GError **error)
{
	for (uint32_t i = 0; i < EXTRA_ROUNDS && hunt_unfinished_works(hunt); i++) {
		if (!run_clean_round(hunt, hunt_unfinished_works(hunt), error))
			return false;
	}
	if (hunt->facts.hidden_by)
		return set_problem(error, CODE_UNITS_UNSEEN, "%s lets only %u units be tested",
				   hunt->facts.hidden_by, hunt->seen_at_all.count);
	if (!hunt_unfinished_works(hunt))
		return true;

	const int work = g_bit_nth_lsf(hunt_unfinished_works(hunt), -1);

	return set_problem(error, CODE_UNITS_UNSEEN, "only %u of %u units ran the %s work",
			   hunt->seen[work].count, hunt_units(hunt), work_names[work]);
}

static struct fault draw_fault(const struct hunt *hunt, uint64_t number)
{
	const uint64_t seed = random_bits(~hunt->step->seed, number);
	struct fault fault = { .bits = random_bits(seed, 0) };

	for (uint64_t i = 2; i == 2 || !(hunt->works >> fault.work & 1); i++)
		fault.work = (enum work)random_below(random_bits(seed, i), WORK_COUNT);

	const struct unit_set *seen = &hunt->seen[fault.work];

	fault.unit = unit_set_member(seen, random_below(random_bits(seed, 1), seen->count));
	return fault;
}

/* The round that takes the fault is judged as any other is. */
static bool plant(struct hunt *hunt, const struct fault *fault, struct round_outcome *outcome,
		  GError **error)
{
	for (uint32_t i = 0; i < EXTRA_ROUNDS; i++) {
		if (!hunt_round(hunt, hunt->works, fault, outcome, error))
			return false;
		if (outcome->fault_was_planted)
			return true;
		if (outcome->wrong_works)
			return report_wrong_round(hunt, outcome, error);
	}
	return set_problem(error, CODE_UNITS_UNSEEN, "no block stayed on unit %u to take a fault",
			   fault->unit);
}

static bool inject(struct hunt *hunt, GError **error)
{
	const struct fault fault = draw_fault(hunt, 0);
	struct round_outcome outcome;

	step_planted(hunt->step, "unit", "%u", fault.unit);
	step_planted(hunt->step, "work", "%s", work_names[fault.work]);
	return plant(hunt, &fault, &outcome, error) &&
	       (!outcome.wrong_works || report_wrong_round(hunt, &outcome, error));
}

static bool trace_planted_faults(struct hunt *hunt, uint64_t count, GError **error)
{
	for (uint64_t number = 1; number <= count; number++) {
		const struct fault fault = draw_fault(hunt, number);
		struct round_outcome outcome;
		const struct unit_set *blamed = &outcome.blame.units;

		if (!plant(hunt, &fault, &outcome, error))
			return false;
		if (outcome.wrong_works == 1U << fault.work && blamed->count == 1 &&
		    unit_set_has(blamed, fault.unit))
			continue;

		g_autofree char *works = works_text(outcome.wrong_works);
		g_autofree char *units = unit_set_text(blamed, 200);

		return set_problem(error, CODE_CHECK_BLIND,
				   "fault %" PRIu64
				   " was planted in the %s work on unit %u, but the "
				   "check found works [%s] and units [%s] wrong",
				   number, work_names[fault.work], fault.unit, works, units);
	}
	if (count)
		step_measure(hunt->step, "planted_faults_traced", (double)count, "");
	return true;
}

static void state_coverage(const struct hunt *hunt)
{
	struct step *step = hunt->step;
	g_autofree char *units = unit_set_text(&hunt->seen_at_all, sizeof(step->heartbeat.text));
	g_autofree char *works = works_text(hunt->works);

	step_measure(step, "units_seen", hunt->seen_at_all.count, "");
	step_measure(step, "units_expected", hunt->facts.units, "");
	step_measure_text(step, "unit_ids", units);
	step_measure_text(step, "works", works);
	step_measure(step, "rounds", (double)hunt->rounds, "");
	step_measure(step, "rests", (double)hunt->rests, "");
	step_measure(step, "digests_checked", (double)step->checked, "");
}

static bool pass(const struct hunt *hunt, const struct core_config *config)
{
	const uint32_t units = hunt->seen_at_all.count;
	const unsigned works = (unsigned)__builtin_popcount(hunt->works);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%u of %u unit%s got %u kind%s of work right in %" PRIu64 " round%s",
			units, hunt->facts.units, plural_s(hunt->facts.units), works,
			plural_s(works), hunt->rounds - config->planted_faults,
			plural_s(hunt->rounds - config->planted_faults));
	if (config->planted_faults)
		g_string_append_printf(text, "; traced %" PRIu64 " of %" PRIu64 " planted faults",
				       config->planted_faults, config->planted_faults);
	return step_pass(hunt->step, "%s", text->str);
}

/* An older driver or compiler leaves the device an image with fewer works. */
static void warn_of_missing_fp8(const struct hunt *hunt, const struct core_config *config)
{
	const struct arch *arch = arch_find(hunt->step->info->architecture);

	if (arch && arch->matrix_traits & (MATRIX_FP8_OCP | MATRIX_FP8_FNUZ) &&
	    (config->works & ~hunt->works) >> WORK_MATRIX_E4M3 & 1)
		step_warn(hunt->step,
			  "no kernel that the driver accepts has %s's fp8 matrix instructions, so "
			  "they are not tested",
			  arch->name);
}

static uint32_t works_named(const char *name)
{
	uint32_t works = 0;

	for (enum work work = 0; work < WORK_COUNT; work++) {
		if (g_ascii_strcasecmp(name, work_names[work]) == 0 ||
		    (work_is_matrix(work) && g_ascii_strcasecmp(name, "matrix") == 0))
			works |= 1U << work;
	}
	return works;
}

static void warn_of_absent_works(const struct hunt *hunt, const struct core_config *config)
{
	for (char **name = config->work_names; name && *name; name++) {
		if (!(works_named(*name) & hunt->works))
			step_warn(hunt->step, "the device has no %s work, so that is not tested",
				  *name);
	}
}

static bool run_hunt(struct hunt *hunt, const struct core_config *config, GError **error)
{
	warn_of_missing_fp8(hunt, config);
	warn_of_absent_works(hunt, config);

	const bool passed = run_for_duration(hunt, config, error) &&
			    reach_every_unit(hunt, error) &&
			    trace_planted_faults(hunt, config->planted_faults, error) &&
			    (hunt->step->options->inject == INJECT_NONE || inject(hunt, error));

	state_coverage(hunt);
	return passed && pass(hunt, config);
}

static bool run_core(struct step *step, const void *own_config, GError **error)
{
	const struct core_config *config = own_config;
	struct hunt hunt;
	const bool passed = hunt_open(&hunt, step, config->works, (uint32_t)config->steps, error) &&
			    run_hunt(&hunt, config, error);

	hunt_close(&hunt);
	return passed;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct core_config *config = test_case->config;
	g_autofree char *all = works_text(ALL_WORKS);

	config->works = config->work_names ? 0 : ALL_WORKS;
	for (char **name = config->work_names; name && *name; name++) {
		g_autofree char *quoted = text_quote(*name);

		if (!works_named(*name))
			return option_problem(source, "works", error, "%s is not one of: %s",
					      quoted, all);
		config->works |= works_named(*name);
	}
	return config->works || option_problem(source, "works", error, "names no work");
}

static char *describe(const void *own_config, double forced_s)
{
	const struct core_config *config = own_config;
	const double duration_s = chosen_duration_s(forced_s, config->duration_ms);
	g_autofree char *works = works_text(config->works);
	GString *text = g_string_new(config->works == ALL_WORKS ? "every kind of work" : works);

	g_string_append(text, " on every unit");
	if (duration_s > 0)
		g_string_append_printf(text, " for %g s", duration_s);
	if (config->swing_ms)
		g_string_append_printf(text, ", in swings of %" PRIu64 " ms", config->swing_ms);
	if (config->planted_faults)
		g_string_append_printf(text, ", then %" PRIu64 " planted fault%s",
				       config->planted_faults, plural_s(config->planted_faults));
	return g_string_free(text, FALSE);
}

static void clear_config(void *config)
{
	g_strfreev(((struct core_config *)config)->work_names);
}

static const struct option_group groups[] = { { core_options, 0 }, { 0 } };

MODULE(core) = {
	.name = "core",
	.summary = "Runs the same work on every compute unit, and names any that gets it wrong.",
	.config_size = sizeof(struct core_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_core,
	.clear_config = clear_config,
};
