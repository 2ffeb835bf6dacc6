/* gpuvet run: runs a config, or shows what it would run. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/session.h"
#include "input/config.h"
#include "modules/modules.h"
#include "report/console.h"

#include <inttypes.h>

static void append_ids(GString *text, const char *label, const struct id_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		if (i == 0)
			text_append_item(text, " and ", label);
		g_string_append_printf(text, " %" PRIu64, list->ids[i]);
	}
}

static char *describe_schedule(const struct schedule *schedule)
{
	GString *text = g_string_new(NULL);

	append_ids(text, "GPU ids", &schedule->gpu_ids);
	append_ids(text, "indexes", &schedule->indexes);
	if (!text->len)
		g_string_assign(text, "all devices");
	if (schedule->pci_device_id)
		g_string_append_printf(text, " with PCI device id %" PRIu64,
				       schedule->pci_device_id);
	g_string_append(text, schedule->parallel ? " at once" : " in turn");
	if (schedule->rounds == 0)
		g_string_append(text, ", endlessly");
	else if (schedule->rounds > 1)
		g_string_append_printf(text, ", %" PRIu64 " rounds", schedule->rounds);
	return g_string_free(text, FALSE);
}

static int dry_run(const struct config *config, const struct run_options *options)
{
	console_warnings(config->warnings);
	for (guint i = 0; i < config->errors->len; i++)
		console_problem(CODE_BAD_INPUT, g_ptr_array_index(config->errors, i));
	for (guint i = 0; i < config->cases->len; i++) {
		const struct test_case *test_case = g_ptr_array_index(config->cases, i);
		const struct module *module = module_find(all_modules, test_case->module);
		g_autofree char *schedule = test_case->runs_on_host
						    ? g_strdup("the host")
						    : describe_schedule(&test_case->schedule);
		g_autofree char *work = module->describe(test_case->config, options->duration_s);

		console_line(stdout, "%s: %s on %s: %s", test_case->name, module->name, schedule,
			     work);
	}
	return config->errors->len ? EXIT_ERROR : EXIT_PASS;
}

int command_run(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	gboolean is_dry = FALSE;
	const GOptionEntry entries[] = {
		SWITCH_FLAG("dry-run", is_dry,
			    "Check the file and show what would run, with no device"),
		{ 0 },
	};
	g_autoptr(GOptionContext) parser =
		flags_parser(&flags, "run", "FILE", "Run a config in the format of AMD's RVS.");
	g_autoptr(GError) error = NULL;
	struct run_options options;
	struct config config;

	flags_add_for_running(parser, &flags);
	g_option_context_add_main_entries(parser, entries, NULL);

	g_auto(GStrv) operands = flags_parse(parser, arguments, &flags, &options, &error);

	if (!operands)
		return usage_error("%s", error->message);
	if (g_strv_length(operands) != 1)
		return usage_error("run takes one config file; see `gpuvet run --help`");
	if (!flags_spare_input(&flags, operands[0], "the config", &error))
		return usage_error("%s", error->message);
	if (is_dry && report_files_are_wanted(&flags.reports))
		return usage_error("--dry-run runs nothing, so it has nothing to report");

	g_autofree char *path = flags_operand(operands[0]);
	g_autofree char *replay =
		flags_replay(&flags, &options, (const char *[]){ "run", path, NULL });

	options.replay = replay;
	config_load(&config, operands[0], all_modules);

	const struct session session = {
		.cases = config.cases,
		.warnings = config.warnings,
		.errors = config.errors,
	};
	const int status = is_dry ? dry_run(&config, &options)
				  : session_run(&session, &options, arguments, flags.results);

	config_clear(&config);
	return status;
}
