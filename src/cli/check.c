/* gpuvet check: a verdict on this node's GPUs, with no config to write. */
#include "base/input_file.h"
#include "base/text.h"
#include "cli/check_levels.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/session.h"
#include "input/config.h"
#include "kernels/random.h"
#include "modules/modules.h"
#include "report/baseline.h"
#include "report/check/view.h"
#include "results/ocp.h"
#include "runner/siblings.h"

#include <string.h>

struct check_flags {
	char *expect_gpus, *only, *baseline;
	gboolean is_brief, prints;
};

struct baseline_rates {
	struct usual_rates base;
	struct baseline *baseline;
};

struct check {
	struct rotation rotation; /* First, so that its callback finds the rest. */
	const struct flags *flags;
	const struct check_flags *own;
	struct run_options options;
	uint64_t first_seed, expected_gpus;
	const struct check_level *level; /* NULL for a user's file. */
	char *operand;
	struct config config;
	char *replay;
	struct baseline_rates rates;
};

static double find_usual_rate(const struct usual_rates *rates, const struct sibling_rate *rate,
			      const char *case_name)
{
	const char *model = device_model(rate->device->name, rate->device->units);
	const char *fitting =
		device_fitting(model, link_capability(&rate->link), rate->power_limit_w);
	struct baseline_entry entry;

	return baseline_find(((const struct baseline_rates *)rates)->baseline, model, fitting,
			     case_name, rate->name, &entry)
		       ? entry.median
		       : (double)NAN;
}

static bool load_baseline(struct check *check, GError **error)
{
	const char *results = check->flags->results;

	if (!check->own->baseline)
		return true;
	check->rates = (struct baseline_rates){ { find_usual_rate },
						baseline_load(check->own->baseline, error) };
	check->options.baseline = &check->rates.base;
	return check->rates.baseline &&
	       (!results || !baseline_has_file(check->rates.baseline, results) ||
		set_problem(error, CODE_USAGE,
			    "--results would overwrite the baseline; name another file"));
}

/* With no `test_case`, of the whole run. */
static char *replay_of(const struct check *check, const struct test_case *test_case)
{
	const char *action = test_case ? test_case->name : check->own->only;
	g_autofree char *since = g_strdup_printf("@%.0f", check->options.since_unix_s);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	g_strv_builder_add_many(builder, "check", check->operand, NULL);
	if (action)
		g_strv_builder_add_many(builder, "--only", action, NULL);
	if (!test_case && check->own->expect_gpus)
		g_strv_builder_add_many(builder, "--expect-gpus", check->own->expect_gpus, NULL);
	/* Old messages count against the first step, and would keep any other from its work. */
	if (check->flags->since &&
	    (!test_case || test_case == g_ptr_array_index(check->config.cases, 0)))
		g_strv_builder_add_many(builder, "--since", since, NULL);
	if (check->own->baseline)
		g_strv_builder_add_many(builder, "--baseline", check->own->baseline, NULL);

	g_auto(GStrv) command = g_strv_builder_end(builder);

	return flags_replay(check->flags, &check->options, (const char *const *)command);
}

/* Each rotation is a first one with another seed, so its failures replay at once. */
static void begin_rotation(struct rotation *rotation, uint64_t number)
{
	struct check *check = (struct check *)rotation;

	check->options.seed =
		number ? random_bits(check->first_seed, number) >> 32 : check->first_seed;
	g_free(check->replay);
	check->options.replay = check->replay = replay_of(check, NULL);
	for (guint i = 0; i < check->config.cases->len; i++) {
		struct test_case *test_case = g_ptr_array_index(check->config.cases, i);

		g_free(test_case->replay);
		/* A watch sees nothing without the actions that ran beside it. */
		test_case->replay = replay_of(check, test_case->watch ? NULL : test_case);
	}
}

/* A claim stays, since it keeps the work off a device that is busy. */
static bool keep_only(GPtrArray *cases, const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new("one of:");
	bool is_found = false;

	for (guint i = 0; i < cases->len; i++) {
		const struct test_case *test_case = g_ptr_array_index(cases, i);

		is_found |= strcmp(test_case->name, name) == 0;
		g_string_append_printf(names, " %s", test_case->name);
	}
	if (!is_found)
		return bad_flag("only", name, names->str, error);
	is_found = false;
	for (guint i = cases->len; i-- > 0;) {
		const struct test_case *test_case = g_ptr_array_index(cases, i);
		const bool is_named = strcmp(test_case->name, name) == 0;

		is_found |= is_named;
		if (!is_named && !(is_found && test_case->claims_gpu))
			g_ptr_array_remove_index(cases, i);
	}
	return true;
}

static bool choose_level(struct check *check, const char *operand, GError **error)
{
	struct nearest_word nearest = { .typed = operand };

	for (const struct check_level *level = check_levels; level->name; level++) {
		if (strcmp(operand, level->name) == 0)
			check->level = level;
		nearest_word_offer(&nearest, level->name);
	}
	check->operand = flags_operand(operand);
	if (check->level || input_exists(operand))
		return true;

	g_autofree char *quoted = text_quote(operand);

	return set_problem(error, CODE_USAGE, "%s is neither a level nor a file; use %s", quoted,
			   nearest.word ? nearest.word : "passive, quick, standard or burn-in");
}

static bool read_request(struct check *check, char *const *operands, GError **error)
{
	const struct flags *flags = check->flags;
	const uint64_t most_gpus = 4096;

	if (operands[0] && operands[1])
		return set_problem(error, CODE_USAGE,
				   "check takes one level or file; see `gpuvet check --help`");
	if (!choose_level(check, operands[0] ? operands[0] : "quick", error) ||
	    !flag_number("expect-gpus", check->own->expect_gpus, 1, most_gpus,
			 &check->expected_gpus, error))
		return false;
	if (!check->level && check->own->prints)
		return set_problem(error, CODE_USAGE, "--print takes a level, not a file");
	if (check->own->prints && report_files_are_wanted(&flags->reports))
		return set_problem(error, CODE_USAGE,
				   "--print runs nothing, so it has nothing to report");
	if (!check->level && !flags_spare_input(flags, operands[0], "the config", error))
		return false;
	/* Here --duration is the whole run's, and each action keeps its own. */
	check->rotation = (struct rotation){ check->options.duration_s, begin_rotation };
	if (!flags->duration && check->level)
		check->rotation.duration_s = check->level->duration_s;
	check->options.duration_s = 0;
	if (check->rotation.duration_s > 0 && !check->own->only)
		check->options.rotation = &check->rotation;
	check->options.drops_dead_devices = true;
	check->first_seed = check->options.seed;
	return true;
}

/* One action's pass is not the level's. A file's names may be too long for the last line. */
static const char *title_of(const struct check *check)
{
	if (!check->level)
		return "check";
	return check->own->only ? check->own->only : check->level->name;
}

static int run_config(struct check *check, char **arguments)
{
	const struct config *config = &check->config;
	g_autoptr(GError) error = NULL;
	struct check_view view;

	if (check->own->only && !config->errors->len &&
	    !keep_only(config->cases, check->own->only, &error))
		return usage_error("%s", error->message);
	/* The action that is wrong may be the one that would have kept a busy device out. */
	if (config->errors->len)
		g_ptr_array_set_size(config->cases, 0);
	begin_rotation(&check->rotation, 0);
	check_view_init(&view, title_of(check), check->own->is_brief,
			check->options.rotation ? check->rotation.duration_s : 0);
	view.record.replay = g_strdup(check->replay);

	const struct session session = {
		.cases = config->cases,
		.warnings = config->warnings,
		.errors = config->errors,
		.view = &view.sink,
		.expects_unsupported = true,
		.expected_gpus = check->expected_gpus,
	};
	const int status = session_run(&session, &check->options, arguments, check->flags->results);

	check_view_clear(&view);
	return status;
}

static int run_check(struct check *check, char **arguments)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *text = check->level
					? check_level_text(check->level, check->options.platform,
							   check->rotation.duration_s, &error)
					: NULL;

	if (error || !load_baseline(check, &error))
		return console_error(error);
	if (text && check->own->prints) {
		fputs(text, stdout);
		return EXIT_PASS;
	}
	if (text)
		config_parse(&check->config, check->operand, text, all_modules);
	else
		config_load(&check->config, check->operand, all_modules);

	const int status = run_config(check, arguments);

	config_clear(&check->config);
	return status;
}

int command_check(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	struct check_flags own = { 0 };
	const GOptionEntry entries[] = {
		SWITCH_FLAG("brief", own.is_brief, "Print one line of at most 80 characters"),
		TEXT_FLAG("expect-gpus", own.expect_gpus, "Fail if the runtime sees fewer", "N"),
		TEXT_FLAG("baseline", own.baseline,
			  "Hold rates to those of a results file or folder", "RESULTS"),
		TEXT_FLAG("only", own.only, "Run just this action of the level, once", "ACTION"),
		SWITCH_FLAG("print", own.prints, "Print the level's config, and run nothing"),
		{ 0 },
	};
	g_autoptr(GOptionContext) parser = flags_parser(
		&flags, "check", "[LEVEL|FILE]",
		"Tell whether this node's GPUs can be trusted.\n\n"
		"  passive    Inventory, counters, link and kernel log. Opens no GPU\n"
		"  quick      Also all memory, every unit, every GEMM format and the link "
		"(default)\n"
		"  standard   Also ten memory tests, sustained power and heat, swings, peer links\n"
		"  burn-in    All of it in rotation, on fresh seeds, for 4h\n\n"
		"Here --duration is how long the level is repeated.");
	g_autoptr(GError) error = NULL;
	struct check check = { .flags = &flags, .own = &own };

	flags_add_for_running(parser, &flags);
	g_option_context_add_main_entries(parser, entries, NULL);

	g_auto(GStrv) operands = flags_parse(parser, arguments, &flags, &check.options, &error);
	const int status = operands && read_request(&check, operands, &error)
				   ? run_check(&check, arguments)
				   : usage_error("%s", error->message);

	g_free(check.operand);
	g_free(check.replay);
	g_free(own.expect_gpus);
	g_free(own.only);
	g_free(own.baseline);
	g_clear_pointer(&check.rates.baseline, baseline_free);
	return status;
}
