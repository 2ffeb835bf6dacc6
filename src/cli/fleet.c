/* gpuvet fleet: runs a command on many nodes through Slurm, and reports on them all. */
#include "fleet/fleet.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/fleet_request.h"
#include "fleet/agent.h"
#include "report/baseline.h"
#include "report/console.h"
#include "results/results_file.h"
#include "runner/interrupt.h"

#include <unistd.h>

#define DEFAULT_SILENCE "2m"
#define DEFAULT_MAX_JOBS "128"

enum {
	MOST_JOBS = 1000
};

/* As typed. */
struct fleet_flags {
	char *nodes, *partition, *reservation, *program, *results;
	char *wait, *time_limit, *silence, *max_jobs;
	char *baseline;
	struct report_files reports;
	char **srun_options;
	gboolean is_agent, tells_protocol;
};

static void clear_fleet_flags(struct fleet_flags *own)
{
	char *const texts[] = { own->nodes,    own->partition, own->reservation, own->program,
				own->results,  own->wait,      own->time_limit,	 own->silence,
				own->max_jobs, own->baseline };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	g_strfreev(own->srun_options);
	report_files_clear(&own->reports);
}

typedef struct fleet_flags FleetFlags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FleetFlags, clear_fleet_flags)

static void add_fleet_flags(GOptionContext *parser, struct fleet_flags *own)
{
	const GOptionEntry entries[] = {
		TEXT_FLAG("nodes", own->nodes, "Such as gpu[001-064] (default: the partition's)",
			  "LIST"),
		TEXT_FLAG("partition", own->partition, "Slurm's partition (default: Slurm's)",
			  "NAME"),
		TEXT_FLAG("reservation", own->reservation, "Run in this reservation", "NAME"),
		TEXT_FLAG("wait", own->wait, "Queue this long for busy nodes (default: not at all)",
			  "TIME"),
		TEXT_FLAG("time-limit", own->time_limit, "Of each job (default: the partition's)",
			  "TIME"),
		TEXT_FLAG(
			"silence", own->silence,
			"Give up a node that is silent or hung this long (default: " DEFAULT_SILENCE
			")",
			"TIME"),
		TEXT_FLAG("max-jobs", own->max_jobs,
			  "Slurm jobs at once; further nodes share them (default: " DEFAULT_MAX_JOBS
			  ")",
			  "N"),
		{ "srun", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&own->srun_options,
		  "Add a flag to each srun, as in --srun=--qos=high", "FLAG" },
		TEXT_FLAG("program", own->program, "gpuvet's path on the nodes (default: as here)",
			  "FILE"),
		TEXT_FLAG("results", own->results, "Keep the results in this new or empty folder",
			  "FOLDER"),
		TEXT_FLAG("baseline", own->baseline, "Flag rates that are below these results'",
			  "RESULTS"),
		{ "agent", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &own->is_agent, NULL, NULL },
		{ "protocol", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &own->tells_protocol,
		  NULL, NULL },
		{ 0 },
	};

	g_option_context_add_main_entries(parser, entries, NULL);
	flags_add_for_reports(parser, &own->reports);
	g_option_context_set_strict_posix(parser, TRUE);
}

/* `options` borrows from `own`. */
static bool resolve(struct fleet_flags *own, struct fleet_options *options, GError **error)
{
	if (!own->program)
		own->program = g_file_read_link("/proc/self/exe", error);
	if (!own->program)
		return false;
	*options = (struct fleet_options){
		.slurm = { own->nodes, own->partition, own->reservation, own->srun_options,
			   .program = own->program },
	};
	/* Slurm reads an empty one as any. */
	if (own->partition && !*own->partition)
		return bad_flag("partition", "", "a name from `sinfo`", error);
	for (char **option = own->srun_options; option && *option; option++) {
		if (!g_str_has_prefix(*option, "--") || !(*option)[2])
			return bad_flag("srun", *option, "a long flag, as in --srun=--qos=high",
					error);
	}
	return flag_number("max-jobs", own->max_jobs ? own->max_jobs : DEFAULT_MAX_JOBS, 1,
			   MOST_JOBS, &options->max_jobs, error) &&
	       flag_time("silence", own->silence ? own->silence : DEFAULT_SILENCE,
			 &options->silence_s, error) &&
	       (!own->wait || flag_time("wait", own->wait, &options->wait_s, error)) &&
	       (!own->time_limit ||
		flag_time("time-limit", own->time_limit, &options->slurm.time_limit_s, error));
}

/* An earlier run's files would be reported as this one's. */
static char *make_folder(const char *wanted, GError **error)
{
	g_autofree char *path = wanted ? flags_operand(wanted) : results_state_path("-fleet");
	g_autoptr(GError) reason = NULL;

	if (!output_make_folder(path, 0777, &reason)) {
		set_problem(error, CODE_SYSTEM, "cannot make %s: %s; give another with --results",
			    path, reason->message);
		return NULL;
	}

	g_autoptr(GDir) folder = g_dir_open(path, 0, error);

	if (folder && g_dir_read_name(folder))
		set_problem(error, CODE_USAGE, "%s is not empty; give --results a new folder",
			    path);
	return *error ? NULL : g_steal_pointer(&path);
}

static int run_and_report(const struct fleet_flags *own, struct fleet_options *options,
			  char **arguments, char **command, const char *request)
{
	g_autofree char *fleet_command = command_as_typed(arguments);
	g_autofree char *node_command = command_as_typed(command);
	g_autofree char *job_name =
		g_strdup_printf("gpuvet-%08x%08x", g_random_int(), g_random_int());
	g_autoptr(GError) error = NULL;
	/* A bad one is better found now than after hours of testing. */
	g_autoptr(Baseline) baseline = own->baseline ? baseline_load(own->baseline, &error) : NULL;
	g_autoptr(GHashTable) survey = error ? NULL : slurm_survey(&options->slurm, &error);
	g_auto(GStrv) nodes = survey ? slurm_chosen_nodes(&options->slurm, survey, &error) : NULL;
	g_autofree char *path = nodes ? make_folder(own->results, &error) : NULL;
	struct results_folder folder = { path, fleet_command, node_command, NULL };

	/* Only now, since a report may be wanted inside the folder. */
	if (path && !report_files_check(&own->reports, NULL, &error)) {
		rmdir(path);
		g_clear_pointer(&path, g_free);
	}
	if (path) {
		const guint count = g_strv_length(nodes);

		options->slurm.job_name = job_name;
		console_line(stdout, "%u node%s, in jobs named %s; results go to %s", count,
			     plural_s(count), job_name, path);
		fleet_run(options, nodes, request, &folder);
		error = folder.error;
	}
	if (error)
		console_error(error);
	if (!path)
		return EXIT_ERROR;

	const int status = report_make(&(struct report_request){
		.paths = (const char *[]){ path, NULL },
		.baseline = baseline,
		.files = &own->reports,
	});

	console_line(stdout, "results: %s", path);
	if (interrupt_signal())
		return EXIT_SIGNAL_BASE + interrupt_signal();
	return error && status == EXIT_PASS ? EXIT_ERROR : status;
}

int command_fleet(char **arguments)
{
	g_auto(FleetFlags) own = { 0 };
	g_autoptr(GOptionContext) parser = command_parser(
		"fleet", "-- COMMAND...",
		"Run check, run, test, plan or selftest on many nodes through Slurm, "
		"and compare them.");
	g_autoptr(GError) error = NULL;
	struct fleet_options options;

	add_fleet_flags(parser, &own);

	g_auto(GStrv) command = command_parse(parser, arguments, &error);

	if (!command || !resolve(&own, &options, &error))
		return usage_error("%s", error->message);
	if (own.tells_protocol)
		return puts(FLEET_PROTOCOL) == EOF ? EXIT_ERROR : EXIT_PASS;
	if (own.is_agent)
		return agent_serve(fleet_request_run);
	if (!*command)
		return usage_error("fleet needs a command, as in `gpuvet fleet -- check quick`");
	slurm_clean_environment();

	g_autofree char *request = fleet_request_prepare(command, options.silence_s, &own.reports);

	return request ? run_and_report(&own, &options, arguments, command, request) : EXIT_ERROR;
}
