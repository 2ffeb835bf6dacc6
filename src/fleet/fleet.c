#include "fleet/fleet.h"

#include "base/clock.h"
#include "base/output.h"
#include "base/text.h"
#include "fleet/job.h"
#include "fleet/progress.h"
#include "runner/interrupt.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>

enum {
	POLL_MS = 100,
	/* How long a job on idle nodes may queue: some controllers schedule only once a minute. */
	LEAST_QUEUE_S = 90,
	BUSY_SURVEY_INTERVAL_S = 30,
	MAX_NODES_PER_JOB = 512,
	MAX_FAILED_STARTS = 3,
	MAX_FAILED_SURVEYS = 3,
	/* Into how many jobs the nodes are split that may have spoilt one. */
	SUSPECT_COHORTS = 4,
};

struct fleet {
	const struct fleet_options *options;
	struct job_context context;
	struct fleet_progress progress;
	GPtrArray *nodes;
	GPtrArray *jobs;
	unsigned cohorts;
	unsigned failed_surveys;
	double next_survey_s; /* Infinite while no node waits for a job. */
	bool is_stopping;
	bool may_have_left_jobs;
};

static unsigned free_slots(const struct fleet *fleet)
{
	return (unsigned)fleet->options->max_jobs - fleet->jobs->len;
}

static void submit(struct fleet *fleet, GPtrArray *nodes, const struct slurm_node *kind)
{
	const double queue_s = fmax(LEAST_QUEUE_S, fleet->options->wait_s - fleet->context.now_s);
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GError) error = NULL;

	for (guint i = 0; i < nodes->len; i++)
		g_string_append_printf(names, "%s%s", i ? "," : "",
				       ((struct node *)nodes->pdata[i])->name);

	g_auto(GStrv) command =
		slurm_job_command(&fleet->options->slurm, names->str, nodes->len, kind, queue_s);
	struct job *job = job_start(&fleet->context, command, nodes, queue_s, &error);

	if (job)
		g_ptr_array_add(fleet->jobs, job);
	for (guint i = 0; !job && i < nodes->len; i++)
		node_give_up(nodes->pdata[i], "srun could not start: %s", error->message);
}

/* Nodes that find no slot go on waiting. */
static void submit_in_groups(struct fleet *fleet, const GPtrArray *nodes, GHashTable *survey,
			     unsigned most_per_job, unsigned spared_slots)
{
	g_autoptr(GHashTable) open_groups =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) groups =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);

	for (guint i = 0; i < nodes->len; i++) {
		struct node *node = g_ptr_array_index(nodes, i);
		const struct slurm_node *kind = g_hash_table_lookup(survey, node->name);
		char *key = g_strdup_printf("%u %" PRIu64 " %s", node->cohort, kind->gpus,
					    kind->partition);
		GPtrArray *group = g_hash_table_lookup(open_groups, key);

		if (!group || group->len == most_per_job) {
			group = g_ptr_array_new();
			g_ptr_array_add(groups, group);
		}
		g_hash_table_insert(open_groups, key, group);
		g_ptr_array_add(group, node);
	}
	for (guint i = 0; i < groups->len && free_slots(fleet) > spared_slots; i++) {
		GPtrArray *group = g_ptr_array_index(groups, i);

		submit(fleet, group,
		       g_hash_table_lookup(survey, ((struct node *)group->pdata[0])->name));
	}
}

static void submit_waiting(struct fleet *fleet, GHashTable *survey)
{
	const struct fleet_options *options = fleet->options;
	g_autoptr(GPtrArray) ready = g_ptr_array_new();
	g_autoptr(GPtrArray) busy = g_ptr_array_new();

	for (guint i = 0; i < fleet->nodes->len; i++) {
		struct node *node = g_ptr_array_index(fleet->nodes, i);
		const struct slurm_node *known = g_hash_table_lookup(survey, node->name);

		if (node->state != NODE_WAITING)
			continue;
		if (!known)
			node_give_up(node, "Slurm has no such node%s",
				     options->slurm.partition ? " in the partition" : "");
		else if (known->availability == NODE_UNUSABLE)
			node_give_up(node, "unavailable: Slurm has it as %s", known->condition);
		else if (known->availability == NODE_READY)
			g_ptr_array_add(ready, node);
		else if (known->availability == NODE_COMPLETING ||
			 fleet->context.now_s < options->wait_s)
			g_ptr_array_add(busy, node);
		else
			node_give_up(node, "busy: Slurm has it as %s", known->condition);
	}

	/* Where nodes must share jobs, half the slots are kept for those that need another try. */
	const unsigned slots = free_slots(fleet);
	const unsigned jobs = MAX(1, ready->len <= slots ? slots : slots / 2);

	submit_in_groups(fleet, ready, survey,
			 MIN((ready->len + jobs - 1) / jobs, MAX_NODES_PER_JOB), 0);
	/* A busy node queues alone, since a job starts only when all of its nodes are free. */
	submit_in_groups(fleet, busy, survey, 1, (unsigned)options->max_jobs / 4);
}

static bool does_any_wait(const struct fleet *fleet)
{
	for (guint i = 0; i < fleet->nodes->len; i++) {
		if (((const struct node *)fleet->nodes->pdata[i])->state == NODE_WAITING)
			return true;
	}
	return false;
}

static void give_up_waiting(struct fleet *fleet, const char *reason)
{
	for (guint i = 0; i < fleet->nodes->len; i++) {
		struct node *node = g_ptr_array_index(fleet->nodes, i);

		if (node->state == NODE_WAITING)
			node_give_up(node, "%s", reason);
	}
}

static void schedule(struct fleet *fleet)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GHashTable) survey = slurm_survey(&fleet->options->slurm, &error);

	fleet->failed_surveys = survey ? 0 : fleet->failed_surveys + 1;
	if (survey)
		submit_waiting(fleet, survey);
	else if (fleet->failed_surveys >= MAX_FAILED_SURVEYS)
		give_up_waiting(fleet, error->message);
	fleet->next_survey_s = does_any_wait(fleet) ? fleet->context.now_s + BUSY_SURVEY_INTERVAL_S
						    : (double)INFINITY;
}

static void give_up_on_job(const struct job *job, struct node *node, const char *what_happened)
{
	g_autofree char *own = slurm_complaint(job->messages->str, node->name);
	g_autofree char *any = slurm_complaint(job->messages->str, NULL);
	const char *complaint = own ? own : any;

	node->was_lost = true;
	node_give_up(node, "%s%s%s", what_happened, complaint ? ": " : "",
		     complaint ? complaint : "");
}

/* Those that greeted are sound, and stay together. The rest are split, to isolate the cause. */
static void settle_unstarted(struct fleet *fleet, const struct job *job)
{
	const bool is_final = job->nodes->len == 1 || slurm_refused_job(job->messages->str);
	const unsigned first_cohort = fleet->cohorts + 1;

	fleet->cohorts += 1 + SUSPECT_COHORTS;
	for (guint i = 0; i < job->nodes->len; i++) {
		struct node *node = g_ptr_array_index(job->nodes, i);

		if (node_is_done(node))
			continue;
		node->cohort =
			first_cohort + (node->state == NODE_GREETED ? 0 : 1 + i % SUSPECT_COHORTS);
		if (is_final || ++node->failed_starts == MAX_FAILED_STARTS ||
		    !node_start_over(node))
			give_up_on_job(job, node, "its job did not start");
	}
}

/*
 * srun may abort a whole job over one node. The bystanders run again, but not the cause: it might
 * pass, and so hide that it went down under the test.
 */
static void settle_unfinished(struct fleet *fleet, const struct job *job)
{
	const unsigned first_cohort = fleet->cohorts + 1;

	fleet->cohorts += SUSPECT_COHORTS;
	for (guint i = 0; i < job->nodes->len; i++) {
		struct node *node = g_ptr_array_index(job->nodes, i);

		if (node_is_done(node))
			continue;
		if (slurm_aborted_for_another(job->messages->str, node->task) && !node->was_rerun &&
		    node_start_over(node)) {
			node->was_rerun = true;
			node->cohort = first_cohort + i % SUSPECT_COHORTS;
			fleet_progress_say(
				&fleet->progress,
				"%s runs again, since srun aborted the job that it shared",
				node->name);
		} else {
			give_up_on_job(job, node, "lost in mid-run");
		}
	}
}

static void settle(struct fleet *fleet, const struct job *job)
{
	fleet->may_have_left_jobs |= job->endings_tried > 0;
	if (fleet->is_stopping) {
		for (guint i = 0; i < job->nodes->len; i++) {
			if (!node_is_done(job->nodes->pdata[i]))
				node_give_up(job->nodes->pdata[i], "the fleet was stopped");
		}
		return;
	}
	(job->has_begun ? settle_unfinished : settle_unstarted)(fleet, job);
	/* Jobs tend to end together, and one survey will do for them all. */
	if (does_any_wait(fleet))
		fleet->next_survey_s = fmin(fleet->next_survey_s, fleet->context.now_s + 2);
}

static void stop(struct fleet *fleet)
{
	fleet->is_stopping = true;
	fleet->next_survey_s = INFINITY;
	fleet_progress_say(&fleet->progress, "stopping %u job%s", fleet->jobs->len,
			   plural_s(fleet->jobs->len));
	give_up_waiting(fleet, "the fleet was stopped");
	for (guint i = 0; i < fleet->jobs->len; i++)
		job_stop(g_ptr_array_index(fleet->jobs, i));
}

static void serve_jobs(struct fleet *fleet)
{
	const guint count = fleet->jobs->len;
	g_autofree struct pollfd *polled = g_new(struct pollfd, (size_t)JOB_STREAMS * count);

	for (size_t i = 0; i < count; i++)
		job_watch(g_ptr_array_index(fleet->jobs, i), &polled[JOB_STREAMS * i]);
	poll(polled, (nfds_t)JOB_STREAMS * count, POLL_MS);
	for (guint i = count; i-- > 0;) {
		struct job *job = g_ptr_array_index(fleet->jobs, i);

		if (job_serve(job, &polled[(size_t)JOB_STREAMS * i]))
			continue;
		settle(fleet, job);
		g_ptr_array_remove_index_fast(fleet->jobs, i);
	}
}

/* By now the controller may know why a node was lost. */
static void add_slurms_view(const struct fleet *fleet)
{
	g_autoptr(GHashTable) survey = NULL;

	for (guint i = 0; i < fleet->nodes->len; i++) {
		struct node *node = g_ptr_array_index(fleet->nodes, i);

		if (!node->was_lost)
			continue;
		if (!survey)
			survey = slurm_survey(&fleet->options->slurm, NULL);
		if (!survey)
			return;

		const struct slurm_node *known = g_hash_table_lookup(survey, node->name);

		if (known && known->availability == NODE_UNUSABLE)
			node_give_up(node, "%s; Slurm now has it as %s", node->reason,
				     known->condition);
	}
}

static void follow(struct fleet *fleet, const struct results_folder *folder)
{
	double before_s = clock_now_s();

	while (fleet->jobs->len || isfinite(fleet->next_survey_s)) {
		if (!fleet->is_stopping && (interrupt_signal() || folder->error))
			stop(fleet);
		if (fleet->context.now_s >= fleet->next_survey_s && free_slots(fleet))
			schedule(fleet);
		fleet_progress_show(&fleet->progress, fleet->nodes);
		serve_jobs(fleet);

		const double now_s = clock_now_s();

		fleet->context.now_s += fmin(now_s - before_s, 1);
		before_s = now_s;
	}
}

/* Each job takes three. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = MAX(limit.rlim_cur, MIN(limit.rlim_max, 4096));
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

void fleet_run(const struct fleet_options *options, char **node_names, const char *request,
	       struct results_folder *folder)
{
	g_autofree char *log_path = g_build_filename(folder->path, "slurm.log", NULL);
	FILE *log = output_open(log_path, O_TRUNC, &folder->error);

	if (!log) {
		g_prefix_error(&folder->error, "cannot write %s: ", log_path);
		return;
	}

	g_autoptr(GString) request_line = g_string_new(request);
	g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
	g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
	struct fleet fleet = {
		.options = options,
		.context = { request_line, log, options->silence_s },
		.nodes = nodes,
		.jobs = jobs,
	};

	allow_many_descriptors();
	interrupt_watch();
	interrupt_stalled_streams();
	for (char **name = node_names; *name; name++)
		g_ptr_array_add(nodes, node_new(*name, folder));
	fleet_progress_init(&fleet.progress);
	follow(&fleet, folder);
	fleet_progress_clear(&fleet.progress);
	if (fleet.may_have_left_jobs)
		slurm_cancel_jobs(&options->slurm);
	add_slurms_view(&fleet);
	(void)fclose(log);
}
