/* runtime: a few conformance cases, as one action of a config. */
#include "base/text.h"
#include "conformance/catalog.h"
#include "modules/modules.h"

#include <inttypes.h>

struct runtime_config {
	GStrv cases;
};

static const struct option_spec runtime_options[] = {
	{ "cases", OPTION_NAMES(struct runtime_config, cases), .required = true,
	  .help = "From `gpuvet test --list`: none that is hazardous, or that resets the device." },
	{ 0 },
};

static bool may_run(const struct step *step, const char *name, GError **error)
{
	const struct catalog_entry *entry = catalog_find(step->info, name, error);

	return entry && (!(entry->is_hazardous || entry->needs_own_worker) ||
			 set_problem(error, CODE_BAD_INPUT, "run %s with `gpuvet test`", name));
}

static bool run_cases_of(struct step *step, char *const *cases, GError **error)
{
	uint64_t checked = 0;
	unsigned passed = 0;

	for (; *cases; cases++) {
		g_autoptr(GError) problem = NULL;

		if (!may_run(step, *cases, error))
			return false;
		if (catalog_run(step, *cases, &problem)) {
			if (step->checked == 0)
				return set_problem(error, CODE_CHECK_BLIND, "%s checked nothing",
						   *cases);
			checked += step->checked;
			passed++;
		} else if (problem_code(problem) == CODE_UNSUPPORTED) {
			step_note(step, "%s %s", *cases, problem->message);
		} else {
			step_evidence(step, json_pack("{ss}", "case", *cases));
			g_propagate_prefixed_error(error, g_steal_pointer(&problem),
						   "%s: ", *cases);
			return false;
		}
	}
	if (passed == 0)
		return set_problem(error, CODE_UNSUPPORTED, "none of its cases applies");
	step->checked = checked;
	step_measure(step, "cases_passed", passed, "");
	return step_pass(step, "%" PRIu64 " check%s held in %u case%s", checked, plural_s(checked),
			 passed, plural_s(passed));
}

static bool run_runtime(struct step *step, const void *config, GError **error)
{
	const struct run_options *options = step->options;
	struct run_options own = *options;

	/* As in the other modules that are no GEMMs, any fault is a flipped bit. */
	own.inject = options->inject == INJECT_NONE ? INJECT_NONE : INJECT_BITFLIP;
	step->options = &own;

	const bool passed =
		run_cases_of(step, ((const struct runtime_config *)config)->cases, error);

	step->options = options;
	return passed;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	const struct runtime_config *config = test_case->config;

	return (config->cases && config->cases[0]) ||
	       option_problem(source, "cases", error, "cases is empty; name at least one");
}

static char *describe(const void *config, double forced_s)
{
	(void)forced_s;
	return g_strjoinv(", ", ((const struct runtime_config *)config)->cases);
}

static void clear_config(void *config)
{
	g_strfreev(((struct runtime_config *)config)->cases);
}

MODULE(runtime) = {
	.name = "runtime",
	.summary = "Runs conformance cases, to show that the HIP or CUDA runtime works.",
	.config_size = sizeof(struct runtime_config),
	.groups = (const struct option_group[]){ { runtime_options, 0 }, { 0 } },
	.finish_case = finish_case,
	.describe = describe,
	.run = run_runtime,
	.clear_config = clear_config,
};
