#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "conformance/partner_link.h"
#include "report/console.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct command all_commands[] = {
	{ "check", "[LEVEL]", "Tell whether this node's GPUs can be trusted", command_check },
	{ "run", "FILE", "Run a config in the format of AMD's RVS", command_run },
	{ "test", "", "Check that the HIP or CUDA runtime behaves as promised", command_test },
	{ "plan", "FILE", "Run a testplan.ini, or print its CI matrix", command_plan },
	{ "fleet", "-- CMD", "Run one of those on many nodes through Slurm", command_fleet },
	{ "report", "RESULTS", "Summarise results: as a page, JUnit or Prometheus",
	  command_report },
	{ "catalog", "", "Describe every case, as a page or as JSON", command_catalog },
	{ "selftest", "", "Plant faults, and show that each check finds its own",
	  command_selftest },
	{ "list", "", "List the devices", command_list },
	{ "arch", "NAME", "Show the facts of an architecture", command_arch },
	{ "occupancy", "", "Show how many blocks of a kernel fit, and why", command_occupancy },
	{ "rvs", "", "Run with the options and output of AMD's RVS", command_rvs },
	{ 0 },
};

static int dispatch(char **arguments)
{
	static const char *const help_words[] = { "help", "--help", "-h", NULL };
	struct nearest_word nearest = { .typed = arguments[0] };

	if (!arguments[0])
		return usage_error("a command is needed; see `gpuvet help`");
	if (g_strv_contains(help_words, arguments[0]))
		return command_help(arguments);
	if (strcmp(arguments[0], "--version") == 0) {
		puts(GPUVET_VERSION);
		return EXIT_PASS;
	}
	if (strcmp(arguments[0], PARTNER_ARGUMENT) == 0)
		partner_serve();
	for (const struct command *command = all_commands; command->name; command++) {
		if (strcmp(arguments[0], command->name) == 0)
			return command->run(arguments);
		nearest_word_offer(&nearest, command->name);
	}
	nearest_word_offer(&nearest, "help");
	nearest_word_offer(&nearest, "--version");

	g_autofree char *quoted = text_quote(arguments[0]);

	return usage_error("there is no command %s; %s `gpuvet %s`", quoted,
			   nearest.word ? "try" : "see", nearest.word ? nearest.word : "help");
}

static int run_by_name(char **argv)
{
	g_autofree char *name = g_path_get_basename(argv[0] ? argv[0] : "");

	if (strcmp(name, "rvs") != 0)
		return dispatch(argv + (argv[0] != NULL));
	argv[0] = "rvs";
	return command_rvs(argv);
}

/* At exit, since GLib exits by itself after --help. */
static void check_output(int status, void *unused)
{
	(void)unused;
	if (fflush(stdout) == 0 && !ferror(stdout))
		return;
	console_problem(CODE_SYSTEM, "some of the standard output could not be written");
	if (status == EXIT_PASS)
		_exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
	(void)argc;
	/* A closed standard stream would hand its number, and so its text, to the results file. */
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
		if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			return EXIT_ERROR;
	}
	/* When the reader of a pipe leaves, the run still ends with its verdict and its results. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* With none, GLib would look for programs in the working directory. */
	if (!g_getenv("PATH") || !*g_getenv("PATH"))
		g_setenv("PATH", "/usr/local/bin:/usr/bin:/bin", TRUE);
	setlocale(LC_CTYPE, "");
	on_exit(check_output, NULL);
	return run_by_name(argv);
}
