#include "modules/memory/stream.h"

#include "modules/device_work.h"

#include <inttypes.h>

enum array {
	ARRAY_A,
	ARRAY_B,
	ARRAY_C,
};

const char *stream_op_name(enum stream_op op)
{
	static const char *const names[STREAM_OPS] = { "read", "write", "copy", "mul",
						       "add",  "triad", "dot" };

	return names[op];
}

static double array_bytes(const struct stream *stream)
{
	return (double)stream->request.words * WORD_BYTES;
}

double stream_bytes_moved(const struct stream *stream, enum stream_op op)
{
	static const double arrays[STREAM_OPS] = { 1, 1, 2, 2, 3, 3, 2 };

	return arrays[op] * array_bytes(stream);
}

static bool is_sum(enum stream_op op)
{
	return op == STREAM_READ || op == STREAM_DOT;
}

static bool launch(const struct stream *stream, enum kernel kernel, enum stream_op op,
		   GError **error)
{
	const struct stream_request *request = &stream->request;
	struct device *device = stream->request.device;
	const struct stream_run run = {
		.inputs = request->inputs,
		.op = op,
		.a = stream->arrays[ARRAY_A],
		.b = stream->arrays[ARRAY_B],
		.c = stream->arrays[ARRAY_C],
		.words = request->words,
		.loads_once = request->loads_once,
		.stores_once = request->stores_once,
		.totals = stream->totals,
	};
	const uint64_t block_words =
		(uint64_t)stream->block_threads[op] * request->words_per_thread;
	/* A sum ends with atomic additions, so it takes few, long-lived waves. */
	const struct grid grid = {
		.block_threads = stream->block_threads[op],
		.blocks = is_sum(op) ? request->sum_blocks : divide_up(request->words, block_words),
		.max_waves = divide_up(request->words, LARGEST_WAVE),
	};

	return device->platform->queue->launch(device, QUEUE_MAIN, kernel, &run, grid, error);
}

/* Writes an operation's result to an array, or verifies it there. */
static bool pass(struct stream *stream, enum array array, enum stream_op op, bool reads,
		 enum pass_writes writes, GError **error)
{
	const struct stream_pass job = {
		.range = { .from = reads ? stream->arrays[array] : NULL,
			   .to = stream->arrays[array],
			   .words = stream->request.words,
			   .first_offset = array * stream->request.words * WORD_BYTES,
			   .writes = writes },
		.pattern = { stream->request.inputs, op },
	};

	return checker_stream_pass(&stream->checker, job, error);
}

/* Reads the totals, and zeroes them for the next time. */
static bool take_totals(struct stream *stream, struct stream_sums *sums, GError **error)
{
	struct device *device = stream->request.device;
	struct stream_totals totals = { 0 };

	if (!device_copy(device, &totals, stream->totals, sizeof(totals), error))
		return false;
	*sums = (struct stream_sums){ coverage_total(&totals.checksum),
				      (double)(int64_t)coverage_total(&totals.dot) * DOT_UNIT };
	return device->platform->memory->clear(device, stream->totals, sizeof(totals), error);
}

static bool allocate(struct stream *stream, GError **error)
{
	struct device *device = stream->request.device;
	const struct memory_ops *memory = device->platform->memory;
	const double needed = G_N_ELEMENTS(stream->arrays) * array_bytes(stream);
	uint64_t room = 0;

	if (!memory->available(device, &room, error))
		return false;
	if (needed > (double)room)
		return does_not_fit(device, "the arrays", needed, (double)room, error);
	for (size_t i = 0; i < G_N_ELEMENTS(stream->arrays); i++) {
		stream->arrays[i] =
			memory->allocate(device, MEMORY_DEVICE, (size_t)array_bytes(stream), error);
		if (!stream->arrays[i])
			return false;
	}
	for (struct stream_call *call = stream->calls; call < stream->calls + STREAM_BATCH;
	     call++) {
		call->start = device->platform->queue->marker_new(device, error);
		call->end = call->start ? device->platform->queue->marker_new(device, error) : NULL;
		if (!call->end)
			return false;
	}
	stream->totals = memory->allocate(device, MEMORY_DEVICE, sizeof(*stream->totals), error);
	return stream->totals &&
	       memory->clear(device, stream->totals, sizeof(*stream->totals), error) &&
	       memory->clear(device, stream->arrays[ARRAY_C], (size_t)array_bytes(stream), error) &&
	       checker_open(&stream->checker, device, (uint64_t)needed, error);
}

static void announce(const struct stream *stream, const char *activity)
{
	const double slowest_bytes_per_s = 1e8;

	step_heartbeat(stream->step, activity,
		       start_up_allowance_s(stream->step->options) +
			       array_bytes(stream) / slowest_bytes_per_s);
}

bool stream_open(struct stream *stream, struct step *step, const struct stream_request *request,
		 GError **error)
{
	*stream = (struct stream){ .step = step, .request = *request };
	for (size_t op = 0; op < STREAM_OPS; op++)
		stream->block_threads[op] = request->block_threads;
	announce(stream, "filling the arrays");
	return allocate(stream, error) &&
	       pass(stream, ARRAY_A, STREAM_READ, false, WRITES_ALL, error) &&
	       pass(stream, ARRAY_B, STREAM_DOT, false, WRITES_ALL, error) &&
	       launch(stream, KERNEL_STREAM_REFERENCE, STREAM_READ, error) &&
	       take_totals(stream, &stream->sums[STREAM_READ], error) &&
	       launch(stream, KERNEL_STREAM_REFERENCE, STREAM_DOT, error) &&
	       take_totals(stream, &stream->sums[STREAM_DOT], error) &&
	       ((stream->sums[STREAM_READ].checksum && stream->sums[STREAM_DOT].checksum) ||
		set_problem(error, CODE_CHECK_BLIND,
			    "the device did not compute the expected sums"));
}

void stream_close(struct stream *stream)
{
	struct device *device = stream->request.device;

	for (size_t i = 0; i < G_N_ELEMENTS(stream->arrays) && stream->arrays[i]; i++)
		device->platform->memory->release(device, MEMORY_DEVICE, stream->arrays[i]);
	if (stream->totals)
		device->platform->memory->release(device, MEMORY_DEVICE, stream->totals);
	for (struct stream_call *call = stream->calls; call < stream->calls + STREAM_BATCH;
	     call++) {
		g_clear_pointer(&call->start, device->platform->queue->marker_free);
		g_clear_pointer(&call->end, device->platform->queue->marker_free);
	}
	checker_close(&stream->checker);
}

static bool inject_once(struct stream *stream, enum array array, GError **error)
{
	return !inject_is_due(stream->step, &stream->has_injected) ||
	       inject_bitflip(stream->step, stream->request.device, stream->arrays[array],
			      (uint64_t)array_bytes(stream), array * (uint64_t)array_bytes(stream),
			      error);
}

bool stream_queue(struct stream *stream, enum stream_op op, uint64_t repeats, bool is_warm_up,
		  GError **error)
{
	struct device *device = stream->request.device;
	const struct queue_ops *queue = device->platform->queue;
	struct stream_call *call = &stream->calls[stream->call_count++];

	*call = (struct stream_call){ op, repeats, is_warm_up, call->start, call->end };
	if ((is_sum(op) && !inject_once(stream, ARRAY_A, error)) ||
	    !queue->mark(device, QUEUE_MAIN, call->start, error))
		return false;
	for (uint64_t i = 0; i < repeats; i++) {
		if (!launch(stream, is_sum(op) ? KERNEL_STREAM_SUM : KERNEL_STREAM_MAP, op, error))
			return false;
	}
	stream->expected.checksum += repeats * stream->sums[op].checksum;
	stream->expected.dot += (double)repeats * stream->sums[op].dot;
	stream->queued_dots += op == STREAM_DOT ? repeats : 0;
	return queue->mark(device, QUEUE_MAIN, call->end, error) &&
	       (is_sum(op) || (inject_once(stream, ARRAY_C, error) &&
			       pass(stream, ARRAY_C, op, true, WRITES_ALL, error)));
}

/* A wrong input spoils every result, so it is the better explanation. */
static bool blame_inputs(struct stream *stream, GError **error)
{
	return checker_reset(&stream->checker, error) &&
	       pass(stream, ARRAY_A, STREAM_READ, true, WRITES_NOTHING, error) &&
	       pass(stream, ARRAY_B, STREAM_DOT, true, WRITES_NOTHING, error) &&
	       checker_collect(&stream->checker, CODE_MEMORY_ERROR, stream->step, error);
}

static bool judge_sums(struct stream *stream, GError **error)
{
	/* Waves round their sums to DOT_UNIT, and add in an order that depends on the grid. */
	const double words = (double)stream->request.words;
	const double tolerance = (double)stream->queued_dots * (words * 0x1p-40 + 0x1p-3);
	const struct stream_sums expected = stream->expected;
	struct stream_sums sums;

	stream->expected = (struct stream_sums){ 0 };
	stream->queued_dots = 0;
	if (!take_totals(stream, &sums, error))
		return false;
	if (sums.checksum != expected.checksum)
		return set_problem(error, CODE_MEMORY_ERROR,
				   "read and dot gave the checksum 0x%016" PRIx64
				   ", not 0x%016" PRIx64,
				   sums.checksum, expected.checksum);
	return fabs(sums.dot - expected.dot) <= tolerance + fabs(expected.dot) * 0x1p-26 ||
	       set_problem(error, CODE_WRONG_RESULT, "the dots total %.12g, not %.12g", sums.dot,
			   expected.dot);
}

static bool judge_results(struct stream *stream, GError **error)
{
	g_autoptr(GError) failure = NULL;
	g_autoptr(GError) input_failure = NULL;

	if (checker_collect(&stream->checker, CODE_MEMORY_ERROR, stream->step, &failure) &&
	    judge_sums(stream, &failure))
		return true;
	if (problem_code(failure) == CODE_MEMORY_ERROR && !blame_inputs(stream, &input_failure) &&
	    problem_code(input_failure) == CODE_MEMORY_ERROR)
		g_propagate_prefixed_error(error, g_steal_pointer(&input_failure), "in an input, ");
	else
		g_propagate_error(error, g_steal_pointer(&failure));
	return false;
}

bool stream_collect(struct stream *stream, GError **error)
{
	const struct queue_ops *queue = stream->request.device->platform->queue;
	const size_t count = stream->call_count;

	stream->call_count = 0;
	if (count == 0)
		return true;
	if (!queue->wait(stream->calls[count - 1].end, error) || !judge_results(stream, error))
		return false;
	for (const struct stream_call *call = stream->calls; call < stream->calls + count; call++) {
		struct stream_times *times = &stream->times[call->op];
		double seconds = 0;

		if (!queue->elapsed(call->start, call->end, &seconds, error))
			return false;
		stream->step->checked += is_sum(call->op) ? call->repeats : 1;
		if (call->is_warm_up)
			continue;

		const double each_s = fmax(seconds / (double)call->repeats, 1e-9);

		times->shortest_s = times->calls ? fmin(times->shortest_s, each_s) : each_s;
		times->longest_s = fmax(times->longest_s, each_s);
		times->total_s += each_s * (double)call->repeats;
		times->calls += call->repeats;
	}
	return true;
}

bool stream_tune(struct stream *stream, enum stream_op op, GError **error)
{
	/* The size sets how many loads are in flight: an H100 likes fewer than an H200. */
	static const uint32_t sizes[] = { 128, 256, 512, 768, 1024 };
	/* So that one stall cannot rule out a size. */
	const size_t tries = 2;
	const struct queue_ops *queue = stream->request.device->platform->queue;
	double shortest_s = (double)INFINITY;

	if (is_sum(op))
		return true;
	announce(stream, "trying sizes of blocks");
	for (size_t i = 0; i < tries * G_N_ELEMENTS(sizes); i++) {
		stream->block_threads[op] = sizes[i % G_N_ELEMENTS(sizes)];
		if (!stream_queue(stream, op, 1, true, error))
			return false;
	}
	if (!stream_collect(stream, error))
		return false;
	for (size_t i = 0; i < tries * G_N_ELEMENTS(sizes); i++) {
		double seconds = 0;

		if (!queue->elapsed(stream->calls[i].start, stream->calls[i].end, &seconds, error))
			return false;
		if (seconds < shortest_s)
			stream->block_threads[op] = sizes[i % G_N_ELEMENTS(sizes)];
		shortest_s = fmin(shortest_s, seconds);
	}
	return true;
}
