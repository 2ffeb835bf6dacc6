/* pesm: watches the PCIe link and the PCI power state while later actions run. */
#include "base/text.h"
#include "modules/inspect/inspect.h"
#include "modules/inspect/link_state.h"
#include "modules/modules.h"
#include "platform/loader.h"
#include "platform/pcie.h"
#include "platform/sysfs.h"

#include <inttypes.h>
#include <string.h>

enum {
	/* Power is averaged over a second, and a link takes a moment to follow the load. */
	SLOW_LOOKS_UNDER_LOAD = 12,
	/* A link that retrains, or a device that falls asleep, is unreadable for a moment. */
	UNREADABLE_LOOKS = 4,
	REPORTED_CHANGES = 100,
};

static const double period_s = 0.25;

struct pesm_config {
	bool monitor;
	uint64_t pause_ms;
};

static const struct option_spec pesm_options[] = {
	{ "monitor", OPTION_BOOL(struct pesm_config, monitor), .fallback = "true",
	  .help = "Start a watch, which lasts until the next pesm action or the end of the run. "
		  "Otherwise the action only stops the last one." },
	{ "debugwait", OPTION_UINT(struct pesm_config, pause_ms), .fallback = "0", .max = 1e12,
	  .help = "Milliseconds to wait before acting." },
	{ 0 },
};

struct link_watch {
	struct step *step;
	const struct platform *platform;
	const char *folder;
	struct pcie_link last, best;
	char power_state[16]; /* Empty if unknown. */
	bool speed_changed, width_changed, power_changed;
	bool has_met_load;
	unsigned changes, slow_looks, unreadable_looks;
};

/* Takes the text. Only the first fault is reported. */
static void find_fault(struct link_watch *watch, char *fault)
{
	if (!watch->step->watch.has_failed)
		inspect_fail_watch(watch->step, CODE_LINK_FAULT, fault);
	g_free(fault);
}

static bool is_under_load(const struct link_watch *watch)
{
	struct sensors sensors = SENSORS_UNKNOWN;

	if (watch->platform->read_sensors)
		watch->platform->read_sensors(watch->step->info, &sensors);
	return sensors.power_w > sensors.power_limit_w / 2;
}

static void take_power_state(struct link_watch *watch, const char *state, bool may_sleep)
{
	if (!state || strcmp(state, "unknown") == 0)
		return;
	watch->step->checked++;
	if (*watch->power_state && strcmp(watch->power_state, state) != 0) {
		watch->power_changed = true;
		if (watch->changes++ < REPORTED_CHANGES)
			step_note(watch->step, "the power state changed to %s", state);
		if (strcmp(state, "D0") != 0 && (!may_sleep || strcmp(state, "error") == 0))
			find_fault(watch,
				   g_strdup_printf("the power state went from %s to %s while the "
						   "device was in use",
						   watch->power_state, state));
	}
	g_strlcpy(watch->power_state, state, sizeof(watch->power_state));
}

static char *describe_drop(const struct link_watch *watch, const char *circumstance)
{
	return g_strdup_printf("the link went from %s x%u to %s x%u%s",
			       link_speed_name(watch->best.generation), watch->best.width,
			       link_speed_name(watch->last.generation), watch->last.width,
			       circumstance);
}

static bool link_has_dropped(const struct link_watch *watch)
{
	return link_state_is_below(&watch->last, watch->best.generation, watch->best.width);
}

static bool has_never_been_whole(const struct link_watch *watch)
{
	return link_state_may_be_faulty(watch->step->info, &watch->best);
}

static void take_link(struct link_watch *watch, struct pcie_link link)
{
	const struct pcie_link before = watch->last.generation ? watch->last : link;

	if (!link.generation || !link.width) {
		if (watch->last.generation && ++watch->unreadable_looks == UNREADABLE_LOOKS)
			find_fault(watch, g_strdup("the link went down"));
		return;
	}
	watch->step->checked++;
	watch->unreadable_looks = 0;
	watch->last = link;
	watch->speed_changed |= link.generation != before.generation;
	watch->width_changed |= link.width != before.width;
	if ((link.generation != before.generation || link.width != before.width) &&
	    watch->changes++ < REPORTED_CHANGES)
		step_note(watch->step, "the link changed to %s x%u",
			  link_speed_name(link.generation), link.width);

	/* AMD's levels can share a speed, and its firmware is free to keep a low one under load. */
	const bool is_chosen = (link_has_dropped(watch) || link.width != watch->best.width) &&
			       pcie_is_power_level(watch->step->info->pci_address, &link);

	/* Other cards give up lanes to save power too, but only along with speed. */
	if (!is_chosen && link.generation == watch->best.generation &&
	    link.generation >= link.max_generation && link.width != watch->best.width)
		find_fault(watch, describe_drop(watch, ""));
	if (!link_has_dropped(watch))
		watch->best = link;

	const bool is_loaded =
		(link_has_dropped(watch) || has_never_been_whole(watch)) && is_under_load(watch);

	watch->has_met_load |= is_loaded;
	watch->slow_looks =
		!is_chosen && link_has_dropped(watch) && is_loaded ? watch->slow_looks + 1 : 0;
	if (watch->slow_looks == SLOW_LOOKS_UNDER_LOAD)
		find_fault(watch, describe_drop(watch, " while the device was under load"));
}

static void look(struct link_watch *watch)
{
	const bool was_asleep = inspect_is_asleep(watch->step);
	g_autofree char *state = sysfs_text(watch->folder, "power_state");
	/* Reading the link would wake the device. */
	const struct pcie_link link = was_asleep ? watch->last : link_state_read(watch->step);
	const bool may_sleep = was_asleep || inspect_is_asleep(watch->step);

	take_power_state(watch, state, may_sleep);
	if (!may_sleep)
		take_link(watch, link);
}

/* A link that only saved power comes back with traffic. */
static bool check_recovery(struct link_watch *watch, GError **error)
{
	struct pcie_link link = { 0 };

	if (watch->step->watch.has_failed || watch->step->watch.was_interrupted ||
	    (!link_has_dropped(watch) && !watch->unreadable_looks))
		return true;
	if (!link_state_wake(watch->step, watch->best.generation, watch->best.width, &link,
			     error)) {
		g_prefix_error(
			error,
			"the link has dropped, and cannot be loaded to see if it recovers: ");
		return false;
	}
	take_link(watch, link);
	if (watch->unreadable_looks)
		find_fault(watch, g_strdup("the link went down"));
	else if (link_has_dropped(watch))
		find_fault(watch, describe_drop(watch, ", and traffic did not bring it back"));
	return true;
}

/* A link that was slow from the start never drops. An idle one is left in peace. */
static bool check_slow_start(struct link_watch *watch, GError **error)
{
	struct pcie_link link = watch->best;

	if (watch->step->watch.has_failed || watch->step->watch.was_interrupted ||
	    !watch->has_met_load || !has_never_been_whole(watch))
		return true;
	if (!link_state_wake(watch->step, link.max_generation, link.max_width, &link, error)) {
		/* The load may be a job that holds the device. */
		if (code_facts(problem_code(*error))->verdict != VERDICT_FAIL) {
			(*error)->code = CODE_UNSUPPORTED;
			g_prefix_error(
				error,
				"the link is slow, and cannot be loaded to see if it wakes: ");
		}
		return false;
	}
	take_link(watch, link);

	char *fault = link_state_fault(watch->step, &link);

	if (fault)
		find_fault(watch, fault);
	return true;
}

static bool run_pesm(struct step *step, const void *config, GError **error)
{
	g_autofree char *folder = inspect_pci_folder(step, error);
	const struct platform *platform =
		folder ? platform_load(step->info->platform, error) : NULL;
	struct link_watch watch = { .step = step, .platform = platform, .folder = folder };

	(void)config;
	if (!platform)
		return false;
	step_watch_begin(step, 0);
	do {
		look(&watch);
	} while (step_watch_pause(step, period_s));

	const bool is_judged = check_recovery(&watch, error) && check_slow_start(&watch, error);

	step_watch_end(step);
	step_measure_text(step, "speed_change", watch.speed_changed ? "true" : "false");
	step_measure_text(step, "width_change", watch.width_changed ? "true" : "false");
	step_measure_text(step, "power_change", watch.power_changed ? "true" : "false");
	if (!is_judged)
		return false;
	if (!watch.best.generation)
		return set_problem(error, CODE_UNSUPPORTED,
				   "the link cannot be read, or the device slept throughout");
	return step_pass(step, "the link held %s x%u%s", link_speed_name(watch.best.generation),
			 watch.best.width, watch.changes ? ", except to save power" : "");
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	const struct pesm_config *config = test_case->config;

	(void)source;
	(void)error;
	inspect_schedule(test_case);
	test_case->schedule.parallel = true;
	test_case->schedule.lists_intersect = true;
	test_case->schedule.wait_ms = config->pause_ms;
	test_case->watch = config->monitor ? WATCH_STARTS : WATCH_STOPS;
	return true;
}

static char *describe(const void *config, double forced_s)
{
	(void)forced_s;
	return g_strdup(((const struct pesm_config *)config)->monitor
				? "watches the link and the power state beside later actions"
				: "stops the watch");
}

static const struct option_group groups[] = { { pesm_options, 0 }, { 0 } };

MODULE(pesm) = {
	.name = "pesm",
	.summary = "Watches the PCIe link and the power state while later actions run.",
	.config_size = sizeof(struct pesm_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_pesm,
};
