#include "modules/gemm/set_up.h"

#include "base/clock.h"
#include "modules/gemm/evidence.h"
#include "modules/gemm/reference.h"

#include <inttypes.h>
#include <math.h>

static bool time_algorithm(struct engine *engine, uint32_t algorithm, double call_s,
			   double *seconds, GError **error)
{
	const double long_enough_s = 2e-3;
	const double calls = fmin(ceil(long_enough_s / call_s), 64);

	engine->algorithm = algorithm;
	engine_announce(engine, "timing the library's algorithms", calls);
	return engine_time_calls(engine, (uint32_t)calls, seconds, error);
}

/*
 * Gives each algorithm's time as a multiple of the favourite's, and returns how many it timed. The
 * favourite runs before and after each one, since the clock swings as a GPU meets its power limit.
 */
static uint32_t time_algorithms(struct engine *engine, double *costs, GError **error)
{
	const double budget_s = 0.25;
	/* So brief a trial is noisy, and the library's own order is a good prior. */
	const double handicap = 1.02;
	const uint32_t offered =
		MIN(engine->workspace.plan->algorithms, (uint32_t)engine->config->max_algorithms);
	double favourite_s = 1;
	uint32_t count = 1;

	costs[0] = 1;
	/* An algorithm's first call also loads its code, so that one does not count. */
	if (!time_algorithm(engine, 0, favourite_s, &favourite_s, error))
		return 0;

	const double start_s = clock_now_s();

	if (!time_algorithm(engine, 0, favourite_s, &favourite_s, error))
		return 0;
	for (; count < offered && clock_now_s() - start_s + 3 * favourite_s < budget_s; count++) {
		const double before_s = favourite_s;
		double seconds = 0;

		if (!time_algorithm(engine, count, 1, &seconds, error) ||
		    !time_algorithm(engine, count, before_s, &seconds, error) ||
		    !time_algorithm(engine, 0, before_s, &favourite_s, error))
			return 0;
		costs[count] = handicap * seconds / fmin(before_s, favourite_s);
	}
	return count;
}

static bool rank_algorithms(struct set_up *set_up, struct engine *engine, uint64_t seed,
			    GError **error)
{
	/* A much slower algorithm would make a healthy device miss its target. */
	const double slowest_kept = 1.05;
	double costs[MAX_RANKED_ALGORITHMS];

	set_up->ranked_count = 1;
	if (engine->workspace.plan->algorithms == 1 || engine->config->max_algorithms == 1)
		return true;
	engine_announce(engine, "drawing operands", 0);
	draw_operands(&engine->draw, engine->workspace.plan, engine->config, seed, false);

	const uint32_t count =
		engine_fill(engine, 1, error) ? time_algorithms(engine, costs, error) : 0;

	for (uint32_t algorithm = 1; algorithm < count; algorithm++) {
		uint32_t rank = algorithm;

		for (; rank > 0 && costs[set_up->ranked[rank - 1]] > costs[algorithm]; rank--)
			set_up->ranked[rank] = set_up->ranked[rank - 1];
		set_up->ranked[rank] = algorithm;
	}
	while (set_up->ranked_count < count && costs[set_up->ranked[set_up->ranked_count]] <=
						       slowest_kept * costs[set_up->ranked[0]])
		set_up->ranked_count++;
	return count > 0;
}

/* Clears the reference first, so that a call that writes nothing cannot pass. */
static bool compute_reference(struct engine *engine, double *seconds, GError **error)
{
	const struct buffer *reference = &engine->workspace.buffers[BUFFER_REFERENCE];

	return engine->device->platform->memory->clear(engine->device, reference->device,
						       reference->step_bytes, error) &&
	       engine_time_calls(engine, 1, seconds, error);
}

static bool run_exact_call(struct engine *engine, uint64_t seed, GError **error)
{
	const struct draw *draw = &engine->draw;
	struct check_status status;
	double call_s = 0;

	engine_announce(engine, "running the exact call", 1);
	draw_exact_call(&engine->draw, engine->workspace.plan, seed);

	const struct exact_compare job = {
		.result = workspace_matrix(&engine->workspace, GEMM_D, 0),
		.a_shape = draw->shapes[GEMM_A],
		.b_shape = draw->shapes[GEMM_B],
		.c_shape = draw->shapes[GEMM_C],
		.a = draw->recipes[GEMM_A],
		.b = draw->recipes[GEMM_B],
		.c = draw->recipes[GEMM_C],
		.adds_c = engine_problem(engine)->reads_c,
		.status = workspace_address(&engine->workspace, BUFFER_STATUS, 0),
	};

	return engine_fill(engine, 1, error) && compute_reference(engine, &call_s, error) &&
	       engine_reset_status(engine, error) &&
	       engine_launch(engine, QUEUE_MAIN, KERNEL_EXACT_COMPARE, &job,
			     segment_count(&job.result.shape), error) &&
	       engine_read_status(engine, &status, error) &&
	       judge_status(engine, STAGE_EXACT, &status, 1, error);
}

/* Memory is many times faster than a link, so such an upload outlasts the check. */
static bool precedes_long_upload(const struct engine *engine)
{
	const struct buffer *buffers = engine->workspace.buffers;
	const uint64_t least_speed_ratio = 8;

	return engine->config->copy_matrix && engine->config->hot_calls == 1 &&
	       least_speed_ratio * (buffers[BUFFER_A].step_bytes + buffers[BUFFER_B].step_bytes) >=
		       buffers[BUFFER_REFERENCE].step_bytes;
}

/*
 * A check that is short beside its GEMM runs during the next one, on the units that its last tiles
 * leave idle. A longer one would eat into the time that is counted as the GEMM's, unless an upload
 * comes first.
 */
static bool compute_and_digest(struct engine *engine, GError **error)
{
	const double short_share = 0.05;
	double call_s = 0;
	double check_s = 0;

	if (!compute_reference(engine, &call_s, error) ||
	    !engine_record_digests(engine, &check_s, error))
		return false;
	engine->check_queue = check_s <= short_share * call_s || precedes_long_upload(engine)
				      ? QUEUE_SIDE
				      : QUEUE_MAIN;
	return true;
}

static bool make_reference(struct set_up *set_up, struct engine *engine, uint64_t seed,
			   GError **error)
{
	engine_announce(engine, "making the reference", 1);
	draw_operands(&engine->draw, engine->workspace.plan, engine->config, seed,
		      set_up->needs_exact_sums);
	return engine_fill(engine, engine->workspace.sets, error) &&
	       compute_and_digest(engine, error) &&
	       verify_reference(engine, &set_up->tolerance_used, error);
}

static bool run_trial(struct engine *engine, struct check_status *status, GError **error)
{
	const struct digest_compare job = {
		.outputs = workspace_address(&engine->workspace, BUFFER_OUTPUTS, 0),
		.output_count = 1,
		.rotated_mask = 1,
	};

	engine_announce(engine, "trying rotated operands", 2);
	return engine_reset_status(engine, error) &&
	       engine_call(engine, 1, job.outputs, SET_UP_CALL, error) &&
	       engine_compare(engine, QUEUE_MAIN, job, error) &&
	       engine_read_status(engine, status, error);
}

static bool differs_only_by_rounding(const struct check_status *status)
{
	return status->slight.elements && !status->gross.elements && !status->unstable.elements;
}

/*
 * An algorithm is to blame for a difference only if it is within rounding and comes back, bit for
 * bit, when both calls are repeated. Anything else is the hardware's.
 */
static bool test_order(struct engine *engine, bool *depends_on_position, GError **error)
{
	struct check_status first;
	struct check_status second;

	*depends_on_position = false;
	if (engine->draw.sums_are_exact)
		return true;
	if (engine->workspace.plan->splitting_algorithms >> engine->algorithm & 1) {
		*depends_on_position = true;
		return true;
	}
	if (!run_trial(engine, &first, error))
		return false;
	if (!differs_only_by_rounding(&first))
		return judge_status(engine, STAGE_TRIAL, &first, 1, error);
	if (!compute_and_digest(engine, error) || !run_trial(engine, &second, error))
		return false;
	*depends_on_position =
		differs_only_by_rounding(&second) && second.slight_print == first.slight_print;
	return *depends_on_position || (judge_status(engine, STAGE_TRIAL, &second, 1, error) &&
					judge_status(engine, STAGE_TRIAL, &first, 1, error));
}

bool set_up_draw(struct set_up *set_up, struct engine *engine, GError **error)
{
	const uint64_t seed = random_bits(engine->step->seed, set_up->draws++);
	const uint64_t columns = engine_problem(engine)->n;
	/* Odd, so that a column changes its place within any tile; and far, so that it changes
	 * tile. */
	const uint64_t rotation = (columns / 4 + seed % divide_up(columns, 2)) | 1;
	uint32_t proven = UINT32_MAX;

	engine->rotation = rotation < columns ? rotation : columns > 1;
	set_up->needs_exact_sums |= engine->workspace.plan->order_varies;
	if (set_up->ranked_count == 0 && !rank_algorithms(set_up, engine, seed, error))
		return false;
	for (bool depends_on_position = true; depends_on_position;) {
		engine->algorithm = set_up->ranked[set_up->rank];
		if (engine->algorithm != proven && !run_exact_call(engine, ~seed, error))
			return false;
		proven = engine->algorithm;
		if (!make_reference(set_up, engine, seed, error) ||
		    !test_order(engine, &depends_on_position, error))
			return false;
		if (depends_on_position && set_up->draws > 1)
			step_warn(engine->step,
				  "on draw %" PRIu64 ", low bits came to depend on their position, "
				  "which they had not before",
				  set_up->draws);
		if (depends_on_position && ++set_up->rank == set_up->ranked_count) {
			set_up->rank = 0;
			set_up->needs_exact_sums = true;
		}
	}
	return engine_reset_status(engine, error) && workspace_download(&engine->workspace, error);
}
