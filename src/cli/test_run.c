#include "cli/test_run.h"

#include "cli/session.h"
#include "report/console.h"
#include "runner/case.h"

#include <inttypes.h>

static bool admits(const struct device_info *device, const void *config, GError **error)
{
	return candidate_may_run(config, device->platform, device->architecture, error);
}

static bool run_candidate(struct step *step, const void *config, GError **error)
{
	return catalog_run(step, ((const struct candidate *)config)->entry->name, error);
}

static char *replay_of(const struct candidate *candidate, const struct flags *flags,
		       const struct run_options *options)
{
	const struct test_request *request = candidate->request;
	g_autofree char *rounds = g_strdup_printf("%" PRIu64, request->rounds);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	g_strv_builder_add_many(builder, "test", candidate->entry->name, NULL);
	if (candidate->entry->is_hazardous)
		g_strv_builder_add(builder, "--hazardous");
	/* Each round has data of its own. */
	if (request->rounds > 1)
		g_strv_builder_add_many(builder, "--repeat", rounds, NULL);
	/* Otherwise a list in the environment would skip it. */
	if (request->only_disabled)
		g_strv_builder_add(builder, "--only-disabled");
	for (guint i = 0; request->only_disabled && i < request->list_paths->len; i++)
		g_strv_builder_add_many(builder, "--disabled",
					g_ptr_array_index(request->list_paths, i), NULL);

	g_auto(GStrv) command = g_strv_builder_end(builder);

	return flags_replay(flags, options, (const char *const *)command);
}

static struct test_case *make_case(const struct candidate *candidate, const struct flags *flags,
				   const struct run_options *options)
{
	struct test_case *test_case = g_new(struct test_case, 1);

	*test_case = (struct test_case){
		.name = g_strdup(candidate->entry->name),
		.module = "conformance",
		.schedule = { .parallel = true, .rounds = candidate->request->rounds },
		.opens_device_itself = true,
		.needs_own_worker =
			candidate->entry->needs_own_worker || candidate->request->is_isolated,
		.replay = replay_of(candidate, flags, options),
		.admits = admits,
		.body = run_candidate,
		.config = g_memdup2(candidate, sizeof(*candidate)),
	};
	return test_case;
}

static void keep_disabled_cases(GPtrArray *cases, const GArray *devices, GError **error)
{
	for (guint i = cases->len; i-- > 0;) {
		const struct test_case *test_case = g_ptr_array_index(cases, i);
		bool is_disabled = false;

		for (guint j = 0; j < devices->len; j++) {
			const struct device_info *device =
				&g_array_index(devices, struct device_info, j);

			is_disabled |= candidate_disabler(test_case->config, device->platform,
							  device->architecture) != NULL;
		}
		if (!is_disabled)
			g_ptr_array_remove_index(cases, i);
	}
	if (!cases->len)
		set_problem(error, CODE_USAGE,
			    "no list disables a selected case on these devices, so --only-disabled "
			    "has nothing to run");
}

/* Finds the disabled cases that passed every round on every device for which they are disabled. */
struct recovery {
	struct event_sink sink;
	const GPtrArray *cases;
	guint device_count;
	GHashTable *cleared; /* For each name, the devices that have nothing against it. */
};

static void show_recovered(const struct recovery *recovery)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (guint i = 0; i < recovery->cases->len; i++) {
		const struct test_case *test_case = g_ptr_array_index(recovery->cases, i);
		const guint *cleared = g_hash_table_lookup(recovery->cleared, test_case->name);

		if (cleared && *cleared == recovery->device_count)
			g_ptr_array_add(names, test_case->name);
	}
	console_line(stdout, "Disabled cases that now pass: %u of %u", names->len,
		     recovery->cases->len);
	for (guint i = 0; i < names->len; i++)
		console_line(stdout, "  %s", (const char *)g_ptr_array_index(names, i));
}

static void watch_recovery(struct event_sink *sink, const struct event *event)
{
	struct recovery *recovery = (struct recovery *)sink;
	const struct step_info *step = event->step;

	if (event->kind == EVENT_RUN_START)
		recovery->device_count = event->run->devices->len;
	if (event->kind == EVENT_RUN_END && recovery->device_count && recovery->cases->len)
		show_recovered(recovery);
	if (event->kind != EVENT_OUTCOME || !step)
		return;
	if (event->outcome->code != CODE_NOT_SELECTED &&
	    (event->outcome->code != CODE_PASS || step->round < step->rounds))
		return;

	guint *cleared = g_hash_table_lookup(recovery->cleared, step->name);

	if (!cleared) {
		cleared = g_new0(guint, 1);
		g_hash_table_insert(recovery->cleared, g_strdup(step->name), cleared);
	}
	(*cleared)++;
}

int test_run(const struct test_request *request, const struct flags *flags,
	     const struct run_options *options, char **arguments)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(test_case_free);
	g_autoptr(GHashTable) cleared =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct recovery recovery = { .sink.take = watch_recovery,
				     .cases = cases,
				     .cleared = cleared };
	g_autoptr(GError) refusal = NULL;
	struct test_choice choice;

	if (test_choice_make(&choice, request, options, &refusal))
		for (guint i = 0; i < choice.chosen->len; i++)
			g_ptr_array_add(cases, make_case(g_ptr_array_index(choice.chosen, i), flags,
							 options));
	if (flags->duration)
		g_ptr_array_add(choice.warnings,
				g_strdup("--duration does not change a conformance case; use "
					 "--repeat for a longer run"));

	const struct session session = {
		.cases = cases,
		.warnings = choice.warnings,
		.refusal = refusal,
		.narrow = request->only_disabled ? keep_disabled_cases : NULL,
		.watcher = request->only_disabled ? &recovery.sink : NULL,
	};
	/* For a fault that the gates find after the last case. */
	g_autofree char *replay = flags_replay(
		flags, options,
		(const char *[]){ "test", request->allows_hazardous ? "--hazardous" : NULL, NULL });
	struct run_options replayable = *options;

	replayable.replay = replay;

	const int status = session_run(&session, &replayable, arguments, flags->results);

	test_choice_clear(&choice);
	return status;
}
