/* gpuvet selftest: plants faults, to show that each check finds its own and blames the right place.
 */
#include "cli/check_levels.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/selftest_faults.h"
#include "cli/session.h"
#include "input/config.h"
#include "modules/modules.h"
#include "report/console.h"

/* The console, without what the modules say along the way. */
struct verdicts_view {
	struct event_sink sink;
	struct console console;
};

static void take(struct event_sink *sink, const struct event *event)
{
	struct console *console = &((struct verdicts_view *)sink)->console;

	if (event->kind != EVENT_NOTE && event->kind != EVENT_SAMPLE)
		console->sink.take(&console->sink, event);
}

static int run_selftest(const char *text, const struct flags *flags,
			const struct run_options *options, char **arguments)
{
	struct verdicts_view view = { .sink.take = take };
	struct config config;

	config_parse(&config, selftest_level.name, text, all_modules);
	selftest_plant_faults(config.cases);
	console_init(&view.console);

	const struct session session = {
		.cases = config.cases,
		.warnings = config.warnings,
		.errors = config.errors,
		.view = &view.sink,
	};
	const int status = session_run(&session, options, arguments, flags->results);

	console_clear(&view.console);
	config_clear(&config);
	return status;
}

int command_selftest(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	g_autoptr(GOptionContext) parser = flags_parser(
		&flags, "selftest", "",
		"Plant each kind of fault, and show that its check finds it and blames the right "
		"place.");
	g_autoptr(GError) error = NULL;
	struct run_options options;

	flags_add_for_running(parser, &flags);

	g_auto(GStrv) operands = flags_parse(parser, arguments, &flags, &options, &error);

	if (!operands)
		return usage_error("%s", error->message);
	if (operands[0] || flags.inject || flags.duration)
		return usage_error("selftest chooses its own faults and lengths, so it takes no "
				   "operand, --inject or --duration");

	g_autofree char *text = check_level_text(&selftest_level, options.platform, 0, &error);
	g_autofree char *replay =
		flags_replay(&flags, &options, (const char *[]){ "selftest", NULL });

	if (!text)
		return console_error(error);
	options.replay = replay;
	options.drops_dead_devices = true;
	return run_selftest(text, &flags, &options, arguments);
}
