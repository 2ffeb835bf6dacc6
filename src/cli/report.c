/* gpuvet report: summarises results files. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "report/console.h"

int command_report(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	g_autofree char *baseline_path = NULL;
	const GOptionEntry entries[] = {
		TEXT_FLAG("baseline", baseline_path,
			  "Flag rates that are below these earlier results", "RESULTS"),
		{ 0 },
	};
	g_autoptr(GOptionContext) parser = command_parser(
		"report", "RESULTS...",
		"Summarise results files, or folders of them, with the bad GPUs first.");
	g_autoptr(GError) error = NULL;

	flags_add_for_reports(parser, &flags.reports);
	g_option_context_add_main_entries(parser, entries, NULL);

	g_auto(GStrv) operands = command_parse(parser, arguments, &error);

	if (!operands)
		return usage_error("%s", error->message);
	if (!operands[0])
		return usage_error(
			"report takes results files or folders; see `gpuvet report --help`");

	g_autoptr(Baseline) baseline = baseline_path ? baseline_load(baseline_path, &error) : NULL;

	if (error)
		return console_error(error);
	return report_make(&(struct report_request){
		.paths = (const char *const *)operands,
		.baseline = baseline,
		.files = &flags.reports,
	});
}
