/* idle: claims a device for the rest of the run, unless someone else's job is on it. */
#include "base/clock.h"
#include "base/text.h"
#include "modules/memory/blocks.h"
#include "modules/modules.h"
#include "platform/loader.h"

/* A driver takes a moment to clear up after a job that has just ended. */
enum {
	LOOKS = 6
};
static const double between_looks_s = 0.2;

static bool has_no_jobs(struct step *step, GError **error)
{
	const struct platform *platform = platform_load(step->info->platform, error);

	if (!platform)
		return false;
	/* Once an earlier action has opened it, we would count ourselves. */
	if (!platform->count_jobs || step->device)
		return true;
	for (int look = 1; platform->count_jobs(step->info) > 0; look++) {
		if (look == LOOKS)
			return set_problem(error, CODE_BUSY, "another process is computing on it");
		clock_sleep_s(between_looks_s);
	}
	return true;
}

static bool opens(struct step *step, GError **error)
{
	g_autoptr(GError) refusal = NULL;

	if (step_open_device(step, &refusal))
		return true;
	if (problem_code(refusal) == CODE_OUT_OF_MEMORY)
		return set_problem(error, CODE_BUSY, "its memory is too full to open it: %s",
				   refusal->message);
	g_propagate_error(error, g_steal_pointer(&refusal));
	return false;
}

static bool run_idle(struct step *step, const void *config, GError **error)
{
	const struct device_info *info = step->info;
	/* The host's own work takes from memory that is shared. */
	const uint64_t least = info->shares_host_memory ? 0 : least_free_when_idle(info);
	uint64_t room = 0;

	(void)config;
	if (!has_no_jobs(step, error) || !opens(step, error))
		return false;
	for (int look = 0; look == 0 || (look < LOOKS && room < least); look++) {
		clock_sleep_s(look ? between_looks_s : 0);
		if (!step->device->platform->memory->available(step->device, &room, error))
			return false;
	}
	g_autofree char *free_text = text_bytes((double)room);
	g_autofree char *fitted_text = text_bytes((double)info->memory_bytes);

	step_measure(step, "free_bytes", (double)room, "B");
	if (room < least)
		return set_problem(error, CODE_BUSY,
				   "only %s is free of its %s, so another process holds the rest",
				   free_text, fitted_text);
	step->checked++;
	return step_pass(step, "no other job is seen, and %s of %s can be used", free_text,
			 fitted_text);
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	(void)source;
	(void)error;
	test_case->claims_gpu = true;
	test_case->opens_device_itself = true;
	test_case->schedule.rounds = 1;
	test_case->schedule.wait_ms = 0;
	return true;
}

static char *describe(const void *config, double forced_s)
{
	(void)config;
	(void)forced_s;
	return g_strdup("leave out a device that is busy, and claim the others");
}

MODULE(idle) = {
	.name = "idle",
	.summary =
		"Leaves a busy device out of all later actions, and claims an idle one for them.",
	.groups = (const struct option_group[]){ { 0 } },
	.finish_case = finish_case,
	.describe = describe,
	.run = run_idle,
};
