#include "cli/fleet_request.h"

#include "base/input_file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/session.h"
#include "fleet/protocol.h"
#include "report/console.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	MAX_INPUT_BYTES = 16 << 20
};

/* The rehearsing child's. */
static struct {
	struct request request;
	const struct report_files *reports;
	int pipe;
} rehearsal;

static const struct command *find_command(const char *name)
{
	static const char *const write_results[] = { "check", "run",	  "test",
						     "plan",  "selftest", NULL };

	for (const struct command *command = all_commands; command->name; command++) {
		if (strcmp(command->name, name) == 0 && g_strv_contains(write_results, name))
			return command;
	}
	return NULL;
}

static bool is_plan(char *const *command)
{
	return strcmp(command[0], "plan") == 0;
}

/* The flags come first, where no "--" can make operands of them. */
static int run_with_flags(char **command, const char *const *flags)
{
	const struct command *found = find_command(command[0]);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	g_strv_builder_add(builder, command[0]);
	g_strv_builder_addv(builder, (const char **)flags);
	g_strv_builder_addv(builder, (const char **)command + 1);

	g_auto(GStrv) arguments = g_strv_builder_end(builder);

	return found ? found->run(arguments) : usage_error("this gpuvet lacks that command");
}

int fleet_request_run(char **command, const char *typed_in, const char *scratch)
{
	g_autofree char *results = g_build_filename(scratch, "results.jsonl", NULL);

	/* Suites are programs, and do not travel. A node that has the folder may have them. */
	if (is_plan(command) && chdir(typed_in) != 0)
		console_warning("this node lacks the folder in which the fleet was started");
	return run_with_flags(command, (const char *[]){ "--results", results,
							 is_plan(command) ? "--output" : NULL,
							 scratch, NULL });
}

static bool is_flag(const char *word, const char *const *names)
{
	g_autofree char *name = g_strndup(word, strcspn(word, "="));

	return g_strv_contains(names, name);
}

static bool suits_a_fleet(char **command)
{
	static const char *const fleets_own[] = { "--results",	  "--html",	"--junit",
						  "--prometheus", "--baseline", NULL };
	static const char *const local[] = { "--output", "--resume", "--dry-run", "--matrix",
					     NULL };
	g_autofree char *name = text_quote(command[0]);

	if (!find_command(command[0]))
		return !usage_error("a fleet runs check, run, test, plan or selftest, not %s",
				    name);
	for (char **word = command; *word && strcmp(*word, "--") != 0; word++) {
		const int length = (int)strcspn(*word, "=");

		if (is_flag(*word, fleets_own))
			return !usage_error(
				"%.*s names a file that the nodes may not share; give it to "
				"fleet itself, before the \"--\"",
				length, *word);
		if (is_flag(*word, local))
			return !usage_error("%.*s cannot be used on a fleet; leave it out", length,
					    *word);
	}
	return true;
}

static int judge_inputs(void)
{
	GHashTableIter iterator;
	void *path = NULL;
	void *bytes = NULL;
	size_t total_bytes = 0;

	g_hash_table_iter_init(&iterator, rehearsal.request.inputs);
	while (g_hash_table_iter_next(&iterator, &path, &bytes)) {
		const char *flag = report_files_replace(rehearsal.reports, path);

		if (flag)
			return usage_error("--%s would overwrite %s, an input; name another file",
					   flag, (const char *)path);
		total_bytes += g_bytes_get_size(bytes);
	}
	if (total_bytes > MAX_INPUT_BYTES)
		return usage_error(
			"the command's files exceed a fleet's limit of %d MiB; run fewer "
			"at once",
			MAX_INPUT_BYTES >> 20);
	return EXIT_PASS;
}

G_GNUC_NORETURN static void end_rehearsal(int status)
{
	if (status == EXIT_PASS)
		status = judge_inputs();
	if (status == EXIT_PASS &&
	    dprintf(rehearsal.pipe, "%s", request_format(&rehearsal.request)) < 0)
		status = EXIT_ERROR;
	_exit(status);
}

static int judge_session(const struct session *session)
{
	const guint errors = session->errors ? session->errors->len : 0;

	console_warnings(session->warnings);
	if (session->refusal)
		console_error(session->refusal);
	for (guint i = 0; i < errors; i++)
		console_problem(CODE_BAD_INPUT, g_ptr_array_index(session->errors, i));
	end_rehearsal(session->refusal || errors ? EXIT_ERROR : EXIT_PASS);
}

G_GNUC_NORETURN static void rehearse(char **command, double silence_s, int pipe)
{
	rehearsal.request =
		(struct request){ command, g_get_current_dir(), silence_s, input_copies_new() };
	rehearsal.pipe = pipe;
	input_use_copies(rehearsal.request.inputs);
	session_divert(judge_session);
	if (!freopen("/dev/null", "w", stdout))
		_exit(EXIT_ERROR);
	/* A plan looks for devices before it reads its configs. */
	if (is_plan(command))
		end_rehearsal(run_with_flags(command, (const char *[]){ "--dry-run", NULL }));
	_exit(run_with_flags(command, (const char *[]){ NULL }));
}

char *fleet_request_prepare(char **command, double silence_s, const struct report_files *reports)
{
	int ends[2];
	int status = 0;

	if (!suits_a_fleet(command))
		return NULL;
	rehearsal.reports = reports;
	signal(SIGCHLD, SIG_DFL);
	fflush(stdout);

	const pid_t child = g_unix_open_pipe(ends, FD_CLOEXEC, NULL) ? fork() : -1;

	if (child < 0) {
		console_problem(CODE_SYSTEM, "cannot start a process");
		return NULL;
	}
	if (child == 0)
		rehearse(command, silence_s, ends[1]);
	close(ends[1]);

	g_autoptr(GIOChannel) channel = g_io_channel_unix_new(ends[0]);
	g_autofree char *line = NULL;
	gsize length = 0;

	g_io_channel_set_close_on_unref(channel, TRUE);
	g_io_channel_read_to_end(channel, &line, &length, NULL);
	waitpid(child, &status, 0);
	if (status == 0 && length)
		return g_steal_pointer(&line);
	usage_error("%s, so no node was started",
		    status ? "the command is not ready to run" : "the command tests nothing");
	return NULL;
}
