#include "modules/gemm/engine.h"

#include "modules/device_work.h"
#include "modules/gemm/inject.h"

#include <math.h>

/* Every device does fp32, so a library that has no such GEMM for it does not know the device. */
static bool lacks_library(const struct gemm_config *config, enum code code)
{
	return code == CODE_LIBRARY_MISSING ||
	       (code == CODE_UNSUPPORTED && config->problem.format[GEMM_A] == FORMAT_FP32);
}

bool engine_open(struct engine *engine, struct step *step, const struct gemm_config *config,
		 GError **error)
{
	struct device *device = step->device;

	*engine = (struct engine){ .step = step, .device = device, .config = config };
	step_heartbeat(step, "loading the library and allocating memory",
		       start_up_allowance_s(step->options));
	if (!workspace_open(&engine->workspace, device, config, error)) {
		if (config->skips_without_blas && lacks_library(config, problem_code(*error)))
			(*error)->code = CODE_NO_BLAS;
		return false;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(engine->timer); i++) {
		engine->timer[i] = device->platform->queue->marker_new(device, error);
		if (!engine->timer[i])
			return false;
	}
	return true;
}

void engine_close(struct engine *engine)
{
	workspace_close(&engine->workspace);
	for (size_t i = 0; i < G_N_ELEMENTS(engine->timer); i++)
		g_clear_pointer(&engine->timer[i], engine->device->platform->queue->marker_free);
}

uint64_t engine_elements(const struct engine *engine)
{
	const struct gemm_problem *gemm = engine_problem(engine);

	return gemm->m * gemm->n * gemm->batch;
}

double engine_operations(const struct engine *engine)
{
	return 2 * (double)engine_elements(engine) * (double)engine_problem(engine)->k;
}

void engine_announce(const struct engine *engine, const char *activity, double calls)
{
	/* Rates that the slowest healthy compute unit, and the slowest host, beat with ease. */
	const double unit_operations_per_s = 1e9;
	const double elements_per_s = 1e7;
	const struct gemm_problem *gemm = engine_problem(engine);
	const double units = MAX(engine->device->info.units, 1);
	const double call_s = engine->call_s > 0
				      ? 10 * engine->call_s
				      : engine_operations(engine) / unit_operations_per_s / units;
	const double drawn =
		(double)engine->workspace.sets * (double)gemm->batch *
		((double)(gemm->m + gemm->n) * (double)gemm->k + (double)(gemm->m * gemm->n));
	const double sampled = (double)SAMPLE_COUNT * (double)gemm->k;

	step_heartbeat(engine->step, activity,
		       calls * call_s + (drawn / units + sampled) / elements_per_s);
}

bool engine_launch(const struct engine *engine, enum queue_id queue, enum kernel kernel,
		   const void *arguments, uint64_t waves, GError **error)
{
	const uint64_t waves_in_block = 8;
	/* Beside GEMMs, blocks must be short-lived: those that got in first would keep a GEMM out.
	 */
	const struct grid grid = {
		.max_waves = waves,
		.blocks = queue == QUEUE_SIDE ? divide_up(waves, waves_in_block) : 0,
	};

	return engine->device->platform->queue->launch(engine->device, queue, kernel, arguments,
						       grid, error);
}

bool engine_fill(const struct engine *engine, uint64_t sets, GError **error)
{
	const uint64_t elements_per_wave = 2048;

	for (enum gemm_operand operand = GEMM_A; operand < GEMM_D; operand++) {
		const uint64_t copies = MIN(engine->workspace.buffers[operand].copies, sets);

		for (uint64_t set = 0; set < copies; set++) {
			const struct matrix_fill job = {
				.matrix = workspace_matrix(&engine->workspace, operand, set),
				.recipe = engine->draw.recipes[operand],
				.rotation = operand != GEMM_A && set % 2 ? engine->rotation : 0,
			};

			if (!engine_launch(
				    engine, QUEUE_MAIN, KERNEL_MATRIX_FILL, &job,
				    divide_up(element_span(&job.matrix.shape), elements_per_wave),
				    error))
				return false;
		}
	}
	return true;
}

bool engine_call(const struct engine *engine, uint64_t set, void *output, uint64_t call,
		 GError **error)
{
	const struct workspace *workspace = &engine->workspace;
	const struct gemm_call gemm = {
		.algorithm = engine->algorithm,
		.alpha = engine->draw.alpha,
		.beta = engine->draw.beta,
		.elements = { workspace_address(workspace, BUFFER_A, set),
			      workspace_address(workspace, BUFFER_B, set),
			      workspace_address(workspace, BUFFER_C, set), output },
		.scales = { workspace_address(workspace, BUFFER_A_SCALES, set),
			    workspace_address(workspace, BUFFER_B_SCALES, set) },
	};

	return inject_skips_call(engine, call) ||
	       (engine->device->platform->gemm->run(workspace->plan, &gemm, error) &&
		inject_fault(engine, output, call, error));
}

static bool start_timer(const struct engine *engine, GError **error)
{
	return engine->device->platform->queue->mark(engine->device, QUEUE_MAIN, engine->timer[0],
						     error);
}

static bool stop_timer(const struct engine *engine, double *seconds, GError **error)
{
	const struct queue_ops *queue = engine->device->platform->queue;

	return queue->mark(engine->device, QUEUE_MAIN, engine->timer[1], error) &&
	       queue->wait(engine->timer[1], error) &&
	       queue->elapsed(engine->timer[0], engine->timer[1], seconds, error);
}

bool engine_time_calls(struct engine *engine, uint32_t count, double *seconds, GError **error)
{
	void *reference = workspace_address(&engine->workspace, BUFFER_REFERENCE, 0);

	if (!start_timer(engine, error))
		return false;
	for (uint32_t i = 0; i < count; i++) {
		if (!engine_call(engine, 0, reference, SET_UP_CALL, error))
			return false;
	}
	if (!stop_timer(engine, seconds, error))
		return false;
	*seconds = fmax(*seconds / count, 1e-9);
	engine->call_s = fmax(engine->call_s, *seconds);
	return true;
}

bool engine_record_digests(const struct engine *engine, double *seconds, GError **error)
{
	return start_timer(engine, error) &&
	       engine_compare(engine, QUEUE_MAIN, (struct digest_compare){ .output_count = 0 },
			      error) &&
	       stop_timer(engine, seconds, error);
}

bool engine_compare(const struct engine *engine, enum queue_id queue, struct digest_compare job,
		    GError **error)
{
	const struct workspace *workspace = &engine->workspace;

	job.reference = workspace_matrix(workspace, GEMM_D, 0);
	job.digests = workspace_address(workspace, BUFFER_DIGESTS, 0);

	job.output_step_bytes = workspace->buffers[BUFFER_OUTPUTS].step_bytes;
	job.rotation = engine->rotation;
	job.sum_tolerance = engine->draw.sum_tolerance;
	job.status = workspace_address(workspace, BUFFER_STATUS, 0);
	return engine_launch(engine, queue, KERNEL_DIGEST_COMPARE, &job,
			     segment_count(&job.reference.shape) * MAX(job.output_count, 1), error);
}

bool engine_reset_status(const struct engine *engine, GError **error)
{
	return engine->device->platform->memory->clear(
		engine->device, workspace_address(&engine->workspace, BUFFER_STATUS, 0),
		sizeof(struct check_status), error);
}

bool engine_read_status(const struct engine *engine, struct check_status *status, GError **error)
{
	return device_copy(engine->device, status,
			   workspace_address(&engine->workspace, BUFFER_STATUS, 0), sizeof(*status),
			   error);
}
