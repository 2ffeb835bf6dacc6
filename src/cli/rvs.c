/* rvs: the same program, with the flags and the output of AMD's ROCm Validation Suite. */
#include "base/input_file.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/rvs_actions.h"
#include "cli/rvs_configs.h"
#include "cli/session.h"
#include "modules/modules.h"
#include "report/console.h"
#include "report/rvs/tables.h"
#include "report/rvs/view.h"
#include "runner/inventory.h"

struct output {
	const char *path;
	FILE *file;
	bool is_spoilt;
};

static int give_up(const GError *error)
{
	rvs_log_error("CLI", NULL, error->message);
	return code_facts(problem_code(error))->verdict == VERDICT_FAIL ? EXIT_FAIL : EXIT_ERROR;
}

static void print_key_names(const struct option_spec *specs)
{
	for (; specs->name; specs++)
		printf(" %s", specs->name);
}

static void list_tests(void)
{
	rvs_print_banner();
	puts("Modules available:");
	for (const struct module *const *module = all_modules; *module; module++) {
		printf(" %s:\n\tDescription: %s\n\tInput config. parameters:", (*module)->name,
		       (*module)->summary);
		print_key_names(schedule_options);
		for (const struct option_group *group = (*module)->groups; group->specs; group++)
			print_key_names(group->specs);
		puts("\n\tOutput: log lines, a row of the summary, and JSON records");
	}
}

static int list_gpus(const struct run_options *options)
{
	g_autoptr(GError) error = NULL;
	struct inventory inventory;

	inventory_init(&inventory);
	inventory_probe(&inventory, options);
	rvs_print_banner();
	rvs_print_devices(inventory.devices);

	bool is_whole = true;

	for (size_t i = 0; is_whole && i < inventory.probe_count; i++)
		is_whole = inventory_matches_bus(&inventory, i, &error);
	is_whole = is_whole && inventory_is_whole(&inventory, &error);
	inventory_clear(&inventory);
	children_reap();
	return is_whole ? EXIT_PASS : give_up(error);
}

/* `others` are paths that it must not overwrite; any may be NULL. */
static bool open_output(struct output *output, int how, const char *const others[3], GError **error)
{
	if (!output->path)
		return true;
	for (size_t i = 0; i < 3; i++) {
		if (others[i] && is_same_file(output->path, others[i]))
			return set_problem(error, CODE_USAGE,
					   "%s is named for two purposes; name another file",
					   output->path);
	}
	g_autofree char *folder = g_path_get_dirname(output->path);

	if (output_make_folder(folder, 0777, error))
		output->file = output_open(output->path, how, error);
	if (!output->file)
		g_prefix_error(error, "cannot write %s: ", output->path);
	return output->file != NULL;
}

/* Returns the run's exit status, which a lost line spoils. */
static int close_output(const struct output *output, int status)
{
	if (!output->file)
		return status;

	const bool lost_lines = output->is_spoilt || ferror(output->file);

	if (fclose(output->file) == 0 && !lost_lines)
		return status;

	g_autofree char *text = g_strdup_printf("some of %s could not be written", output->path);

	rvs_log_error("CLI", NULL, text);
	return status == EXIT_PASS ? EXIT_ERROR : status;
}

struct rvs_run {
	char **arguments;
	struct rvs_flags typed;
	struct run_options options;
	const struct flags *flags;
	const char *config_path;
	char *replay;
	struct rvs_actions actions;
	struct rvs_log log;
};

/* Under this name, since `gpuvet run` would honour mem's exclude and the file's choice of GPUs. */
static void update_replay(struct rvs_run *run)
{
	const struct rvs_flags *typed = &run->typed;
	g_autofree char *operand = flags_operand(run->config_path);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	g_strv_builder_add_many(builder, "rvs", "-c", operand, NULL);
	if (typed->actions)
		g_strv_builder_add_many(builder, "-s", typed->actions, NULL);
	if (typed->parallel)
		g_strv_builder_add_many(builder, "-p", *typed->parallel ? typed->parallel : "true",
					NULL);

	g_auto(GStrv) command = g_strv_builder_end(builder);

	g_free(run->replay);
	run->replay = flags_replay(run->flags, &run->options, (const char *const *)command);
	run->options.replay = run->replay;
	run->options.replays_as_rvs = true;
}

/* Gives each repeat of -n the next seed, so that it has new data and replays without the others. */
struct repeat_counter {
	struct event_sink sink;
	struct rvs_run *run;
	guint cases_started;
};

static void count_repeats(struct event_sink *sink, const struct event *event)
{
	struct repeat_counter *counter = (struct repeat_counter *)sink;
	struct rvs_run *run = counter->run;

	if (event->kind != EVENT_CASE_START || ++counter->cases_started <= run->actions.per_repeat)
		return;
	counter->cases_started = 1;
	run->options.seed++;
	update_replay(run);
}

static int run_session(struct rvs_run *run, struct output *json)
{
	struct repeat_counter counter = { .sink.take = count_repeats, .run = run };
	g_autofree char *rocm = rocm_version();
	struct rvs_view view;
	const struct session session = {
		.cases = run->actions.cases,
		.warnings = run->actions.config.warnings,
		.errors = run->actions.config.errors,
		.narrow = run->typed.gpus ? rvs_actions_settle_gpus : NULL,
		.watcher = &counter.sink,
		.view = &view.sink,
		.names_devices = run->typed.gpus != NULL,
		.may_skip_all = true,
	};

	rvs_view_init(&view, &run->log, json->file, rocm);

	const int status = session_run(&session, &run->options, run->arguments, run->typed.results);

	json->is_spoilt = view.json.is_spoilt;
	rvs_view_clear(&view);
	return status;
}

static int run_with_outputs(struct rvs_run *run)
{
	const struct rvs_flags *typed = &run->typed;
	g_autofree char *usual_json =
		g_strdup_printf("/var/tmp/rvs_%" G_GINT64_FORMAT ".json", g_get_real_time() / 1000);
	const bool has_usual_json = typed->json && !*typed->json;
	struct output log = { .path = typed->log };
	struct output json = { .path = has_usual_json ? usual_json : typed->json };
	const char *const taken[][2] = { { run->config_path, "the config" },
					 { log.path, "the log" },
					 { json.path, "the JSON" } };
	g_autoptr(GError) error = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(taken) && !error; i++) {
		if (taken[i][0])
			flags_spare_input(run->flags, taken[i][0], taken[i][1], &error);
	}
	/* Anyone can write in /var/tmp, so a file that is there already is not ours to follow. */
	if (error ||
	    !open_output(&log, typed->append ? O_APPEND : O_TRUNC,
			 (const char *[]){ run->config_path, json.path, typed->results }, &error) ||
	    !open_output(&json, has_usual_json ? O_EXCL : O_TRUNC,
			 (const char *[]){ run->config_path, log.path, typed->results }, &error))
		return close_output(&log, give_up(error));
	if (json.file)
		console_line(stdout, "Json log file created at %s", json.path);
	run->log.file = log.file;
	return close_output(&log, close_output(&json, run_session(run, &json)));
}

static bool read_log_flags(struct rvs_run *run, GError **error)
{
	uint64_t level = RVS_ERROR;

	if (!flag_number("debugLevel", run->typed.debug_level, RVS_NONE, RVS_TRACE, &level, error))
		return false;
	run->log.level = run->typed.verbose ? RVS_TRACE : (enum rvs_level)level;
	run->log.is_quiet = run->typed.quiet != NULL;
	return true;
}

static int run_config(struct rvs_run *run, const struct flags *flags)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = rvs_find_config(&run->typed, &run->options, &error);

	if (!path)
		return give_up(error);

	run->flags = flags;
	run->config_path = path;
	update_replay(run);

	const int status = rvs_actions_load(&run->actions, path, &run->typed, &error)
				   ? run_with_outputs(run)
				   : give_up(error);

	rvs_actions_clear(&run->actions);
	g_clear_pointer(&run->replay, g_free);
	return status;
}

int command_rvs(char **arguments)
{
	struct rvs_run run = { .arguments = arguments };
	g_auto(Flags) flags = { 0 };
	g_autoptr(GError) error = NULL;

	if (!rvs_flags_parse(&run.typed, arguments, &error) || !read_log_flags(&run, &error) ||
	    !rvs_flags_resolve(&run.typed, &flags, &run.options, &error))
		return give_up(error);
	if (run.typed.help)
		rvs_flags_print_help();
	else if (run.typed.version)
		puts(RVS_VERSION);
	else if (run.typed.list_tests)
		list_tests();
	else
		return run.typed.list_gpus ? list_gpus(&run.options) : run_config(&run, &flags);
	return EXIT_PASS;
}
