#include "cli/plan_placement.h"

#include "report/console.h"
#include "runner/inventory.h"
#include "runner/selection.h"

/* The devices that jobs of one kind, for GPUs or for the CPU, can have. */
struct hardware {
	GArray *devices; /* NULL until it has been probed. */
	GError *error;
};

bool plan_wants_job(const struct plan_request *request, const struct plan_job *job)
{
	return request->job ? job == request->job : job->is_available;
}

void job_run_free(void *item)
{
	struct job_run *run = item;

	job_cases_clear(&run->selection);
	g_clear_pointer(&run->devices, g_array_unref);
	g_clear_error(&run->refusal);
	g_free(run->device_list);
	g_free(run->results);
	g_free(run);
}

struct job_run *job_run_add(GPtrArray *runs, const struct plan_request *request,
			    const struct plan_job *job)
{
	struct job_run *run = g_new(struct job_run, 1);

	*run = (struct job_run){ request, job, .options = *request->options };
	if (plan_job_is_for_cpu(job) && !run->options.platform)
		run->options.platform = "cpu";
	g_ptr_array_add(runs, run);
	return run;
}

/* GPUs that are on the bus, with no runtime that sees them, do not make this another machine. */
static void blame_unseen_gpus(const struct inventory *inventory, GError **error)
{
	for (size_t i = 0; i < inventory->probe_count; i++) {
		g_autoptr(GError) unseen = NULL;

		if (inventory_matches_bus(inventory, i, &unseen))
			continue;
		g_clear_error(error);
		g_propagate_error(error, g_steal_pointer(&unseen));
		return;
	}
}

static void probe(struct hardware *hardware, const struct run_options *options)
{
	struct inventory inventory;

	inventory_init(&inventory);
	inventory_probe(&inventory, options);
	if (inventory_is_whole(&inventory, &hardware->error))
		hardware->devices =
			select_devices(inventory.devices, options->devices, &hardware->error);
	else if (problem_code(hardware->error) == CODE_NO_DEVICE)
		blame_unseen_gpus(&inventory, &hardware->error);
	if (!hardware->devices)
		hardware->devices = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	inventory_clear(&inventory);
	children_reap();
}

/* Returns whether the job is to be reported. A broken driver is an error, and no mere misfit. */
static bool place_job(struct job_run *run, struct hardware *hardware)
{
	const struct plan_job *job = run->job;
	g_autoptr(GArray) fitting = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	g_autoptr(GString) indexes = g_string_new(NULL);
	g_autoptr(GString) found = g_string_new(NULL);

	if (!hardware->devices)
		probe(hardware, &run->options);
	for (guint i = 0; i < hardware->devices->len; i++) {
		const struct device_info *device =
			&g_array_index(hardware->devices, struct device_info, i);

		g_string_append_printf(found, "%s%s", i ? ", " : "", device->architecture);
		if (!plan_job_fits(job, device->platform, device->architecture))
			continue;
		g_array_append_vals(fitting, device, 1);
		g_string_append_printf(indexes, "%s%u", indexes->len ? "," : "", device->index);
	}
	if (fitting->len) {
		if (fitting->len < hardware->devices->len)
			run->options.devices = run->device_list = g_strdup(indexes->str);
		run->devices = g_steal_pointer(&fitting);
		return true;
	}

	const struct ini_place place = plan_job_place(job, "gpu_arch");
	const enum code code = hardware->error ? problem_code(hardware->error) : CODE_NO_DEVICE;

	set_problem(&run->refusal, hardware->error ? code : CODE_BAD_INPUT,
		    "%s:%zu:%zu: job %s is for %s, but %s%s", job->plan->path, place.line,
		    place.column, job->name, *job->arch ? job->arch : "a GPU",
		    hardware->error ? "" : "this machine has ",
		    hardware->error ? hardware->error->message : found->str);
	return run->request->job || code != CODE_NO_DEVICE;
}

void plan_place_jobs(const struct plan_request *request, GPtrArray *runs, GPtrArray *summaries)
{
	struct hardware kinds[2] = { 0 };

	for (guint i = 0; i < request->plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(request->plan->jobs, i);

		if (request->job && job != request->job)
			continue;

		struct job_summary *summary = job_summary_new(job->name);

		g_ptr_array_add(summaries, summary);
		if (!plan_wants_job(request, job)) {
			summary->why_not_run = "not available";
			continue;
		}

		struct job_run *run = job_run_add(runs, request, job);

		run->summary = summary;
		if (place_job(run, &kinds[plan_job_is_for_cpu(job)]))
			continue;
		console_line(stderr, "gpuvet: note: %s", run->refusal->message);
		summary->why_not_run = "for another machine";
		g_ptr_array_remove(runs, run);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_clear_pointer(&kinds[i].devices, g_array_unref);
		g_clear_error(&kinds[i].error);
	}
}
