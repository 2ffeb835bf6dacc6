/* gst, and perf as its short form: multiplies matrices flat out, checks every result, and holds the
 * rate to a target. */
#include "base/clock.h"
#include "base/text.h"
#include "modules/gemm/load.h"
#include "modules/gemm/peak.h"
#include "modules/modules.h"
#include "modules/rate_floor.h"
#include "modules/rate_target.h"

#include <inttypes.h>
#include <math.h>

#define UNIT "GFLOPS"

struct gst_config {
	double target_gflops;
	double tolerance;
	uint64_t duration_ms, ramp_ms, log_interval_ms;
	uint64_t max_violations;
	bool has_auto_floor;
	double max_lag;
	struct gemm_config gemm;
};

static const struct option_spec gst_options[] = {
	{ "target_stress", OPTION_REAL(struct gst_config, target_gflops), .required = true,
	  .max = 1e12,
	  .help = "GFLOPS to reach and hold, counting GEMM time only. 0 sets no target." },
	{ "tolerance", OPTION_REAL(struct gst_config, tolerance), .fallback = "0.07", .max = 1,
	  .help = "The share of the target that a sample may miss." },
	{ "duration", OPTION_UINT(struct gst_config, duration_ms), .fallback = "0",
	  .help = "Milliseconds in a round, after which its batch is finished. 0 is one batch." },
	{ "ramp_interval", OPTION_UINT(struct gst_config, ramp_ms), .fallback = "7000",
	  .help = "Milliseconds of the round in which a sample must reach the target." },
	{ "max_violations", OPTION_UINT(struct gst_config, max_violations),
	  .help = "Samples that may fall short once it is reached. By default one, or 5% if more, "
		  "but never all." },
	{ "log_interval", OPTION_UINT(struct gst_config, log_interval_ms), .fallback = "1000",
	  .help = "Milliseconds in a sample." },
	AUTO_FLOOR_OPTION(struct gst_config, has_auto_floor),
	MAX_LAG_OPTION(struct gst_config, max_lag),
	{ 0 },
};

struct round {
	struct step *step;
	const struct gemm_tally *tally;
	struct rate_target judge;
	struct peak_watch *peak; /* Or NULL. */
	double duration_s, sample_s;
	bool ends_with_batch;
	double start_s;
	/* Where the open sample began. */
	struct gemm_tally sampled;
	double sampled_s;
	double latest_gflops;
};

static void close_sample(struct round *round, double elapsed_s)
{
	const bool was_ramping = !round->judge.is_reached && !round->judge.missed_ramp;

	round->latest_gflops = gemm_gflops_since(round->tally, &round->sampled);
	rate_target_add(&round->judge, round->latest_gflops, elapsed_s);
	if (round->peak)
		peak_watch_add(round->peak, round->step, round->tally, NULL);
	if (was_ramping && (round->judge.is_reached || round->judge.missed_ramp))
		step_measure(round->step, "ramp_time", elapsed_s, "s");
	step_sample(round->step, "rate", round->latest_gflops, UNIT);
	round->sampled = *round->tally;
	round->sampled_s = elapsed_s;
}

static bool sample_is_due(const struct round *round, double elapsed_s)
{
	const struct rate_target *judge = &round->judge;
	const bool is_ramping = !judge->is_reached && !judge->missed_ramp;
	/* One long sample would average the warm-up in with the rate that the ramp ends on. */
	const double sample_s = is_ramping && judge->ramp_s > 0
					? fmin(round->sample_s, fmax(judge->ramp_s / 2, 0.25))
					: round->sample_s;
	/* A long sample must not keep a round going that has missed its ramp. */
	const bool settles_ramp =
		is_ramping && elapsed_s >= fmax(fmax(judge->ramp_s, round->duration_s), 1);

	return round->tally->checked_calls > round->sampled.checked_calls &&
	       (settles_ramp || floor(elapsed_s / sample_s) > floor(round->sampled_s / sample_s));
}

/* Where the round stops, if its time is up when so many calls have been queued. */
static uint64_t last_call(const struct round *round, uint64_t queued)
{
	const uint64_t batch = round->tally->calls_per_batch;
	const uint64_t calls = MAX(queued, round->tally->least_calls);

	return round->ends_with_batch && !round->judge.missed_ramp ? divide_up(calls, batch) * batch
								   : calls;
}

static void show_progress(const struct round *round, double elapsed_s)
{
	const struct gemm_tally *tally = round->tally;
	const double left_s = fmax(round->duration_s - elapsed_s, 0);
	const double pace_s = elapsed_s / (double)tally->checked_calls;
	const uint64_t calls =
		last_call(round, tally->queued_calls + (uint64_t)fmin(left_s / pace_s, 1e18));
	const bool has_open_sample = tally->checked_calls > round->sampled.checked_calls;

	step_set_progress(round->step,
			  round->judge.is_reached || left_s == 0
				  ? (double)(calls - tally->checked_calls) * pace_s
				  : left_s,
			  has_open_sample ? gemm_gflops_since(tally, &round->sampled)
					  : round->latest_gflops,
			  UNIT);
}

static bool run_round(struct round *round, struct gemm_load *load, GError **error)
{
	const struct gemm_tally *tally = round->tally;
	double elapsed_s = 0;

	for (;;) {
		const uint64_t limit = elapsed_s < round->duration_s
					       ? UINT64_MAX
					       : last_call(round, tally->queued_calls);

		if (tally->checked_calls >= limit)
			break;
		if (!gemm_load_advance(load, limit, error))
			return false;
		elapsed_s = fmax(clock_now_s() - round->start_s, 1e-6);
		if (sample_is_due(round, elapsed_s))
			close_sample(round, elapsed_s);
		show_progress(round, elapsed_s);
	}
	/* A sliver at the end is too noisy to pass or fail on, unless it is all that there is. */
	if (tally->checked_calls > round->sampled.checked_calls &&
	    (round->judge.samples == 0 ||
	     elapsed_s - round->sampled_s >= fmin(round->sample_s / 2, 1)))
		close_sample(round, elapsed_s);
	step_measure(round->step, "stress_time", elapsed_s, "s");
	step_measure(round->step, "wall_rate", tally->operations / elapsed_s / 1e9, UNIT);
	return true;
}

static bool run_gst(struct step *step, const void *own_config, GError **error)
{
	const struct gst_config *config = own_config;
	g_autoptr(GemmLoad) load = gemm_load_new(step, &config->gemm, error);

	if (!load)
		return false;

	const double forced_s = step->options->duration_s;
	struct peak_watch peak = { 0 };
	struct round round = {
		.step = step,
		.peak = config->has_auto_floor ? &peak : NULL,
		.tally = gemm_load_tally(load),
		.judge = { .target = config->target_gflops,
			   .tolerance = config->tolerance,
			   .ramp_s = (double)config->ramp_ms / 1000,
			   .max_dips = config->max_violations,
			   .unit = UNIT },
		.duration_s = chosen_duration_s(forced_s, config->duration_ms),
		.sample_s = (double)MAX(config->log_interval_ms, 1) / 1000,
		.ends_with_batch = forced_s <= 0,
		.start_s = clock_now_s(),
	};

	if (!run_round(&round, load, error))
		return false;
	if (!(round.tally->gemm_s > 0))
		return set_problem(
			error, CODE_CHECK_BLIND,
			"the GEMMs cannot have taken no time: the device's timer is wrong");

	/* In less, the clocks are still rising. */
	const double shortest_steady_s = 0.05;
	const double mean_gflops = gemm_gflops_since(round.tally, &(struct gemm_tally){ 0 });
	g_autofree char *coverage = gemm_load_report(load);

	step_rate(step, (struct quantity){ "mean_rate", UNIT, mean_gflops },
		  (struct lag_limit){ .max_lag = config->max_lag,
				      .is_rough = round.tally->gemm_s < shortest_steady_s });
	peak_watch_judge(&peak, step);
	step_measure(step, "target_rate", config->target_gflops, UNIT);
	if (!rate_target_judge(&round.judge, step, coverage, error))
		return false;
	if (config->target_gflops == 0)
		return step_pass(step, "%.0f " UNIT "; %s", mean_gflops, coverage);
	return step_pass(step, "%.0f " UNIT " against a target of %.15g; %s", mean_gflops,
			 config->target_gflops, coverage);
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct gst_config *config = test_case->config;

	return gemm_config_finish(&config->gemm, source, error) &&
	       (!config->has_auto_floor || peak_watch_suits(&config->gemm, source, error));
}

static char *describe(const void *own_config, double forced_s)
{
	const struct gst_config *config = own_config;
	const uint64_t calls = config->gemm.hot_calls;
	g_autofree char *gemm = gemm_describe(&config->gemm.problem);
	GString *text = g_string_new(gemm);

	if (forced_s > 0)
		g_string_append_printf(text, " for %g s", forced_s);
	else if (config->duration_ms)
		g_string_append_printf(text, " for %g s in batches of %" PRIu64 " call%s",
				       (double)config->duration_ms / 1000, calls, plural_s(calls));
	else
		g_string_append_printf(text, " for %" PRIu64 " call%s", calls, plural_s(calls));
	if (config->target_gflops > 0)
		g_string_append_printf(text, ", target %.15g " UNIT, config->target_gflops);
	return g_string_free(text, FALSE);
}

static const struct option_group groups[] = {
	{ gst_options, 0 },
	{ gemm_size_options, offsetof(struct gst_config, gemm) },
	{ gemm_options, offsetof(struct gst_config, gemm) },
	{ 0 },
};

MODULE(gst) = {
	.name = "gst",
	.summary = "Multiplies matrices flat out, checks every result, and holds the rate to a "
		   "target.",
	.config_size = sizeof(struct gst_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_gst,
};

static const struct option_spec perf_options[] = {
	{ "target_stress", OPTION_REAL(struct gst_config, target_gflops), .required = true,
	  .max = 1e12, .help = "GFLOPS that the batch must average, counting GEMM time only." },
	{ "tolerance", OPTION_REAL(struct gst_config, tolerance), .fallback = "0.1", .max = 1,
	  .help = "The share of the target that it may miss." },
	{ "duration", OPTION_UINT(struct gst_config, duration_ms),
	  .help = "No effect, as in RVS." },
	{ "ramp_interval", OPTION_UINT(struct gst_config, ramp_ms), .help = "Likewise." },
	{ "max_violations", OPTION_UINT(struct gst_config, max_violations), .help = "Likewise." },
	{ "log_interval", OPTION_UINT(struct gst_config, log_interval_ms), .help = "Likewise." },
	{ 0 },
};

/* One batch, which is one sample. */
static bool finish_perf(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct gst_config *config = test_case->config;

	config->duration_ms = 0;
	config->ramp_ms = config->log_interval_ms = UINT64_MAX;
	return finish_case(test_case, source, error);
}

static const struct option_group perf_groups[] = {
	{ perf_options, 0 },
	{ gemm_size_options, offsetof(struct gst_config, gemm) },
	{ gemm_options, offsetof(struct gst_config, gemm) },
	{ 0 },
};

MODULE(perf) = {
	.name = "perf",
	.summary = "Times one batch of checked GEMMs against a target.",
	.config_size = sizeof(struct gst_config),
	.groups = perf_groups,
	.finish_case = finish_perf,
	.describe = describe,
	.run = run_gst,
};
