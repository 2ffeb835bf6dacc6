/* gpuvet plan: runs a testplan.ini, or prints its CI matrix. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/plan_run.h"
#include "report/console.h"
#include "report/job_summary.h"

#include <string.h>

struct plan_flags {
	char *job, *only_case, *output;
	gboolean matrix, dry_run, resume, hazardous;
};

static void clear_plan_flags(struct plan_flags *own)
{
	g_free(own->job);
	g_free(own->only_case);
	g_free(own->output);
}

typedef struct plan_flags PlanFlags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanFlags, clear_plan_flags)

static void add_plan_flags(GOptionContext *parser, struct plan_flags *own)
{
	const GOptionEntry entries[] = {
		TEXT_FLAG("job", own->job, "Run this job, or refuse if it is for other hardware",
			  "NAME"),
		TEXT_FLAG("case", own->only_case, "Run only this case of the job", "NAME"),
		TEXT_FLAG("output", own->output,
			  "Where counts.json and summary.md go (default: here)", "FOLDER"),
		SWITCH_FLAG("resume", own->resume,
			    "Finish the interrupted job in the --results file"),
		SWITCH_FLAG("hazardous", own->hazardous, "Also run the cases that can hang a GPU"),
		SWITCH_FLAG("dry-run", own->dry_run,
			    "Check the plan and show what each job selects, with no device"),
		SWITCH_FLAG("matrix", own->matrix, "Print the CI matrix, for $GITHUB_OUTPUT"),
		{ 0 },
	};

	g_option_context_add_main_entries(parser, entries, NULL);
}

static json_t *matrix_entry(const struct plan_job *job)
{
	json_t *target = json_pack("{ss}", "name", job->name);

	for (guint i = 0; i < job->section->entries->len; i++) {
		const struct ini_entry *entry = g_ptr_array_index(job->section->entries, i);

		json_object_set_new(target, entry->key, json_string(entry->value->str));
	}
	/* Workflows know no other word for it. */
	if (!job->is_available)
		json_object_set_new(target, "target_available", json_string("false"));
	return target;
}

static void print_matrix(const struct plan *plan)
{
	json_auto_t *targets = json_array();
	json_auto_t *skipped = json_array();

	for (guint i = 0; i < plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(plan->jobs, i);

		json_array_append_new(targets, matrix_entry(job));
		if (!job->is_available)
			json_array_append_new(skipped, json_string(job->name));
	}

	g_autofree char *targets_text = json_dumps(targets, JSON_ENSURE_ASCII);
	g_autofree char *skipped_text = json_dumps(skipped, JSON_ENSURE_ASCII);

	printf("targets=%s\nskipped_targets=%s\n", targets_text, skipped_text);
}

static bool find_job(const char *name, struct plan_request *request, GError **error)
{
	const struct plan *plan = request->plan;
	struct nearest_word nearest = { .typed = name };
	g_autofree char *quoted = text_quote(name);

	for (guint i = 0; i < plan->jobs->len; i++) {
		request->job = g_ptr_array_index(plan->jobs, i);
		if (strcmp(request->job->name, name) == 0)
			return true;
		nearest_word_offer(&nearest, request->job->name);
	}
	return set_problem(error, CODE_USAGE, "%s has no job %s; %s%s", plan->path, quoted,
			   nearest.word ? "the nearest is " : "--dry-run shows its jobs",
			   nearest.word ? nearest.word : "");
}

/* Says what is wrong with the flags taken together, or returns NULL. */
static const char *find_conflict(const struct plan_flags *own, const struct flags *flags,
				 char **operands)
{
	if (g_strv_length(operands) != 1)
		return "plan takes one plan file; see `gpuvet plan --help`";
	if (own->matrix && (own->job || own->dry_run))
		return "--matrix prints every job; leave out --job and --dry-run";
	if ((own->matrix || own->dry_run) &&
	    (flags_name_outputs(flags) || own->resume || own->output))
		return "--matrix and --dry-run run nothing; leave out --results, --resume, "
		       "--output and the report flags";
	if (own->resume && !flags->results)
		return "--resume needs the interrupted run's file; add --results FILE";
	if (own->only_case && !own->job)
		return "--case goes with --job";

	return NULL;
}

static struct plan *load(const char *path, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct plan *plan = plan_load(path, warnings, error);

	console_warnings(warnings);
	return plan;
}

int command_plan(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	g_auto(PlanFlags) own = { 0 };
	g_autoptr(GOptionContext) parser = flags_parser(
		&flags, "plan", "FILE", "Run the jobs of a testplan.ini that fit this machine.");
	g_autoptr(GError) error = NULL;
	struct run_options options;

	flags_add_for_running(parser, &flags);
	add_plan_flags(parser, &own);

	g_auto(GStrv) operands = flags_parse(parser, arguments, &flags, &options, &error);
	const char *conflict = operands ? find_conflict(&own, &flags, operands) : error->message;

	if (!operands || conflict)
		return usage_error("%s", conflict);

	const char *folder = own.output ? own.output : ".";
	const bool is_ready = own.matrix || own.dry_run || job_summaries_prepare(folder, &error);
	g_autoptr(Plan) plan = is_ready ? load(operands[0], &error) : NULL;
	struct plan_request request = {
		.plan = plan,
		.only_case = own.only_case,
		.output_folder = folder,
		.resumes = own.resume,
		.allows_hazardous = own.hazardous,
		.flags = &flags,
		.options = &options,
		.arguments = arguments,
	};

	if (!plan || (own.job && !find_job(own.job, &request, &error)))
		return console_error(error);
	if (own.matrix) {
		print_matrix(plan);
		return EXIT_PASS;
	}
	if (request.job && !request.job->is_available)
		console_warning("the plan marks this job as not available");
	return own.dry_run ? plan_dry_run(&request) : plan_run(&request);
}
