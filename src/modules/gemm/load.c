#include "modules/gemm/load.h"

#include "base/clock.h"
#include "base/text.h"
#include "modules/core/accuse.h"
#include "modules/gemm/inject.h"
#include "modules/gemm/pipeline.h"
#include "modules/gemm/set_up.h"

#include <inttypes.h>
#include <math.h>

struct gemm_load {
	struct engine engine;
	struct set_up set_up;
	struct pipeline pipeline;
	double redraw_due_s;
};

static bool draw(struct gemm_load *load, GError **error)
{
	const struct gemm_config *config = load->engine.config;
	const double usual_interval_s = 5;
	const double start_s = clock_now_s();

	if (!set_up_draw(&load->set_up, &load->engine, error))
		return false;
	pipeline_restart(&load->pipeline);

	const double end_s = clock_now_s();

	if (config->redraw_interval_ms)
		load->redraw_due_s = end_s + (double)config->redraw_interval_ms / 1000;
	else if (config->copy_matrix) /* Never so often that drawing crowds out the load. */
		load->redraw_due_s = end_s + fmax(usual_interval_s, 10 * (end_s - start_s));
	else
		load->redraw_due_s = (double)INFINITY;
	return true;
}

static bool advance(struct gemm_load *load, uint64_t call_limit, GError **error)
{
	const struct gemm_tally *tally = &load->pipeline.tally;
	const char *activity = load->pipeline.is_warming_up ? "warming up" : "multiplying";
	/* Behind so long a call the host's delay is nothing, and queueing ahead would overrun. */
	const double long_call_s = 0.2;

	if (tally->queued_calls < call_limit && tally->checked_calls > 0 &&
	    clock_now_s() >= load->redraw_due_s &&
	    (!pipeline_collect(&load->pipeline, 0, error) || !draw(load, error)))
		return false;
	if (tally->wall_s_per_call > 0)
		step_heartbeat(load->engine.step, activity,
			       10 * PIPELINE_CHUNKS * fmax(tally->wall_s_per_call, chunk_s));
	else
		engine_announce(&load->engine, activity, 1);
	if (tally->queued_calls < call_limit &&
	    !pipeline_queue(&load->pipeline, call_limit - tally->queued_calls, error))
		return false;

	const bool queues_ahead = tally->queued_calls < call_limit && tally->wall_s_per_call > 0 &&
				  tally->wall_s_per_call < long_call_s;

	return pipeline_collect(&load->pipeline, queues_ahead ? PIPELINE_CHUNKS - 1 : 0, error);
}

bool gemm_load_advance(struct gemm_load *load, uint64_t call_limit, GError **error)
{
	return advance(load, call_limit, error) || look_for_faulty_unit(load->engine.step, error);
}

static bool warm_up(struct gemm_load *load, GError **error)
{
	const struct gemm_config *config = load->engine.config;
	const uint64_t slices = load->engine.workspace.slices;
	const uint64_t calls = (MAX(config->warm_calls, 1) - 1) * slices;
	const struct gemm_tally start = { .calls_per_batch = config->hot_calls * slices };

	load->pipeline.tally = start;
	load->pipeline.is_warming_up = true;
	while (load->pipeline.tally.checked_calls < calls) {
		if (!advance(load, calls, error))
			return false;
	}
	load->pipeline.is_warming_up = false;
	load->pipeline.tally = start;
	return true;
}

static void announce_plan(const struct gemm_load *load)
{
	const struct workspace *workspace = &load->engine.workspace;
	g_autofree char *gemm = gemm_describe(&workspace->plan->problem);

	if (workspace->slices > 1)
		step_note(load->engine.step,
			  "%s on %s: each call is taken in %" PRIu64 " such slices", gemm,
			  workspace->plan->library, workspace->slices);
	else
		step_note(load->engine.step, "%s on %s", gemm, workspace->plan->library);
}

struct gemm_load *gemm_load_new(struct step *step, const struct gemm_config *config, GError **error)
{
	g_autoptr(GemmLoad) load = g_new0(struct gemm_load, 1);
	/* By the sizes and not by the clock, so that a seed always picks the same call. */
	const double operations_before_fault = 1e11;

	if (!engine_open(&load->engine, step, config, error) ||
	    !pipeline_open(&load->pipeline, &load->engine, error))
		return NULL;
	announce_plan(load);
	inject_announce(&load->engine);
	if (!draw(load, error) || !warm_up(load, error)) {
		look_for_faulty_unit(step, error);
		return NULL;
	}
	inject_choose_call(
		&load->engine,
		(uint64_t)fmin((double)load->pipeline.tally.calls_per_batch,
			       fmin(1000, 3 + operations_before_fault /
							  engine_operations(&load->engine))));
	load->pipeline.tally.least_calls = MAX(load->engine.faulty_call, 1);
	return g_steal_pointer(&load);
}

void gemm_load_free(struct gemm_load *load)
{
	/* With work in the queue it has failed, and its worker is about to end. Freeing could hang.
	 */
	if (load->pipeline.chunks_queued != load->pipeline.chunks_collected)
		return;
	pipeline_close(&load->pipeline);
	engine_close(&load->engine);
	g_free(load);
}

const struct gemm_tally *gemm_load_tally(const struct gemm_load *load)
{
	return &load->pipeline.tally;
}

static const char *method(const struct gemm_load *load)
{
	if (load->set_up.needs_exact_sums)
		return "on integers with exact sums, as the library's order of summing can vary";
	if (load->engine.draw.has_substitutes)
		return "on integers with exact sums, as the configured ones would overflow";
	return "on the configured data";
}

double gemm_gflops_since(const struct gemm_tally *tally, const struct gemm_tally *earlier)
{
	return (tally->operations - earlier->operations) /
	       fmax(tally->gemm_s - earlier->gemm_s, 1e-9) / 1e9;
}

char *gemm_load_report(const struct gemm_load *load)
{
	struct step *step = load->engine.step;
	const uint64_t calls = load->pipeline.tally.checked_calls;
	GString *text = g_string_new(NULL);

	step_measure(step, "results_checked", (double)calls, "");
	step_measure(step, "elements_checked",
		     (double)calls * (double)engine_elements(&load->engine), "");
	step_measure(step, "draws", (double)load->set_up.draws, "");
	step_measure(step, "algorithm", load->engine.algorithm, "");
	step_measure(step, "reference_tolerance_used", 100 * load->set_up.tolerance_used, "%");
	g_string_printf(text, "%" PRIu64 " result%s checked bit for bit %s", calls, plural_s(calls),
			method(load));
	if (load->engine.config->error_inject) {
		step_measure(step, "injected_errors_caught", (double)load->pipeline.planted, "");
		g_string_append_printf(text, "; caught %" PRIu64 " of %" PRIu64 " injected errors",
				       load->pipeline.planted, load->pipeline.planted);
	}
	return g_string_free(text, FALSE);
}
