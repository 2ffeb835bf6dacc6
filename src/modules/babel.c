/* babel: the memory's bandwidth under the seven BabelStream kernels, with their results verified.
 */
#include "base/clock.h"
#include "base/text.h"
#include "modules/memory/stream.h"
#include "modules/modules.h"
#include "modules/rate_floor.h"

#include <inttypes.h>

enum data_init {
	INIT_CONSTANTS,
	INIT_ZEROS,
	INIT_NORMAL,
};

enum {
	ONCE_LOADS = 1,
	ONCE_STORES = 2,
};

struct babel_config {
	uint64_t elements, test_type, iterations, duration_ms, log_interval_ms;
	bool runs[STREAM_OPS];
	bool in_mebibytes, as_csv, is_sustained;
	uint64_t dwords_per_lane, chunks_per_block, block_threads;
	int data_init, nontemporal;
	struct rate_floor floor;
};

static const struct option_word data_inits[] = {
	{ "default", INIT_CONSTANTS },
	{ "zero_init", INIT_ZEROS },
	{ "gpu_norm_dist", INIT_NORMAL },
	{ "cpu_norm_dist", INIT_NORMAL },
	{ 0 },
};

static const struct option_word nontemporal_modes[] = {
	{ "none", 0 },
	{ "all", ONCE_LOADS | ONCE_STORES },
	{ "read", ONCE_LOADS },
	{ "write", ONCE_STORES },
	{ 0 },
};

#define UINT(field) OPTION_UINT(struct babel_config, field)
#define FLAG(field) OPTION_BOOL(struct babel_config, field), .fallback = "false"

static const struct option_spec babel_options[] = {
	{ "array_size", UINT(elements), .fallback = "33554432", .min = 1,
	  .help = "Elements in each of the three arrays, rounded up to 16 bytes." },
	{ "test_type", UINT(test_type), .fallback = "1", .min = 1, .max = 4,
	  .help = "1 is float and 2 double; 3 and 4 are the same with only triad." },
	{ "num_iter", UINT(iterations), .fallback = "100", .min = 2,
	  .help = "Calls of each kernel. The first is not timed." },
	{ "duration", UINT(duration_ms), .fallback = "0",
	  .help = "Milliseconds to run instead; with `sustained`, for each kernel." },
	{ "read", FLAG(runs[STREAM_READ]), .help = "Sum a. With no kernel chosen, all seven run." },
	{ "write", FLAG(runs[STREAM_WRITE]), .help = "Fill c." },
	{ "copy", FLAG(runs[STREAM_COPY]), .help = "c = a." },
	{ "mul", FLAG(runs[STREAM_MUL]), .help = "c = 0.4 b." },
	{ "add", FLAG(runs[STREAM_ADD]), .help = "c = a + b." },
	{ "triad", FLAG(runs[STREAM_TRIAD]), .help = "c = a + 0.4 b." },
	{ "dot", FLAG(runs[STREAM_DOT]), .help = "Sum the products of a and b." },
	{ "sustained", FLAG(is_sustained),
	  .help = "Run each kernel back to back. Then c is verified after each 50 ms, not each "
		  "call." },
	{ "data_init", OPTION_WORD(struct babel_config, data_init), .words = data_inits,
	  .fallback = "default",
	  .help = "0.1 and 0.2 with their low bits set by address, zeros, or nearly normal values "
		  "made on the device." },
	{ "nontemporal", OPTION_WORD(struct babel_config, nontemporal), .words = nontemporal_modes,
	  .fallback = "all", .help = "Which accesses ask the caches not to keep their data." },
	{ "tb_size", UINT(block_threads), .min = 1, .max = MAX_BLOCK_THREADS,
	  .help = "Threads in a block, rounded up to a multiple of 64. By default 256; but on "
		  "arrays of 32 MiB or more in a GPU's own memory, each kernel that writes first "
		  "tries several sizes and keeps the fastest." },
	{ "dwords_per_lane", UINT(dwords_per_lane), .fallback = "4", .min = 1, .max = 1024,
	  .help = "With the next key, the 32-bit words that a thread writes; at least 4." },
	{ "chunks_per_block", UINT(chunks_per_block), .fallback = "1", .min = 1, .max = 1024,
	  .help = "Multiplies that. Accesses are always 16 bytes." },
	{ "mibibytes", FLAG(in_mebibytes), .help = "Print MiB/s. Results files always have GB/s." },
	{ "o/p_csv", FLAG(as_csv), .help = "Print each kernel's rates as values with commas." },
	{ "log_interval", UINT(log_interval_ms), .fallback = "1000",
	  .help = "No effect: there is a line for each kernel." },
	{ 0 },
};

static const double batch_s = 0.05;

/* A run of calls: so many, or as many as fit in the time. */
struct pace {
	uint64_t wanted, done;
	double duration_s, start_s;
	double later_runs;     /* Of the same length, for the progress bar. */
	double slowest_each_s; /* Until the first has been timed. */
};

/* How many to queue next; 0 at the end. The first is a warm-up, so there are at least two. */
static uint64_t next_batch(const struct pace *pace, struct step *step, uint64_t most)
{
	const double elapsed_s = clock_now_s() - pace->start_s;
	const double each_s = pace->done ? elapsed_s / (double)pace->done : pace->slowest_each_s;
	const double whole_s =
		pace->duration_s > 0 ? pace->duration_s : each_s * (double)pace->wanted;
	const double left = pace->duration_s > 0 ? ceil((pace->duration_s - elapsed_s) / each_s)
						 : (double)(pace->wanted - pace->done);

	if (pace->done)
		step_set_progress(step, fmax(whole_s - elapsed_s, 0) + pace->later_runs * whole_s,
				  (double)NAN, "");
	step_heartbeat(step, "streaming", 10 * fmax(each_s, batch_s));
	if (pace->done < 2)
		return 1;
	return (uint64_t)fmax(0, fmin(left, fmin(ceil(batch_s / each_s), (double)most)));
}

static bool run_in_turn(struct stream *stream, const struct babel_config *config, struct pace pace,
			GError **error)
{
	pace.start_s = clock_now_s();
	for (;;) {
		const uint64_t batch = next_batch(&pace, stream->step, STREAM_BATCH / STREAM_OPS);

		if (batch == 0)
			return true;
		for (uint64_t i = 0; i < batch * STREAM_OPS; i++) {
			if (config->runs[i % STREAM_OPS] &&
			    !stream_queue(stream, (enum stream_op)(i % STREAM_OPS), 1,
					  pace.done == 0, error))
				return false;
		}
		if (!stream_collect(stream, error))
			return false;
		pace.done += batch;
	}
}

static bool run_sustained(struct stream *stream, enum stream_op op, struct pace pace,
			  GError **error)
{
	const uint64_t most_queued = 1000;

	pace.start_s = clock_now_s();
	for (;;) {
		const uint64_t batch = next_batch(&pace, stream->step, most_queued);

		if (batch == 0)
			return true;
		if (!stream_queue(stream, op, batch, pace.done == 0, error) ||
		    !stream_collect(stream, error))
			return false;
		pace.done += batch;
	}
}

static unsigned count_kernels(const struct babel_config *config)
{
	unsigned count = 0;

	for (size_t op = 0; op < STREAM_OPS; op++)
		count += config->runs[op];
	return count;
}

static bool tune_kernels(struct stream *stream, const struct babel_config *config, GError **error)
{
	const double least_array_bytes = 0x1p25;

	/* The CPU has no blocks, and short calls cannot tell one size from another. */
	if (config->block_threads != UINT_ABSENT || stream->step->info->shares_host_memory ||
	    stream_bytes_moved(stream, STREAM_READ) < least_array_bytes)
		return true;
	for (enum stream_op op = STREAM_READ; op < STREAM_OPS; op++) {
		if (config->runs[op] && !stream_tune(stream, op, error))
			return false;
	}
	return true;
}

static bool run_kernels(struct stream *stream, const struct babel_config *config, GError **error)
{
	const double slowest_bytes_per_s = 1e9;
	const double forced_s = stream->step->options->duration_s;
	const double runs = config->is_sustained ? count_kernels(config) : 1;
	struct pace pace = {
		.wanted = config->iterations,
		.duration_s = forced_s > 0 ? forced_s / runs : (double)config->duration_ms / 1000,
		.later_runs = runs - 1,
		.slowest_each_s = stream_bytes_moved(stream, STREAM_TRIAD) / slowest_bytes_per_s,
	};

	if (!config->is_sustained)
		return run_in_turn(stream, config, pace, error);
	for (enum stream_op op = STREAM_READ; op < STREAM_OPS; op++) {
		if (config->runs[op] && !run_sustained(stream, op, pace, error))
			return false;
		pace.later_runs -= config->runs[op];
	}
	return true;
}

static void print_rates(struct step *step, const struct babel_config *config, const char *name,
			const double gb_per_s[3])
{
	const double scale = config->in_mebibytes ? 1e9 / 0x1p20 : 1;
	const char *unit = config->in_mebibytes ? "MiB/s" : BANDWIDTH_UNIT;
	const double theory = step->info->memory_gb_per_s;
	g_autofree char *share = theory > 0 ? g_strdup_printf(" (%.1f%% of the theoretical rate)",
							      100 * gb_per_s[0] / theory)
					    : g_strdup("");

	if (config->as_csv)
		step_note(step, "%s,%.3f,%.3f,%.3f,%s", name, gb_per_s[0] * scale,
			  gb_per_s[1] * scale, gb_per_s[2] * scale, unit);
	else
		step_note(step, "%-5s best %.1f %s%s, mean %.1f, worst %.1f", name,
			  gb_per_s[0] * scale, unit, share, gb_per_s[1] * scale,
			  gb_per_s[2] * scale);
}

static bool judge(const struct stream *stream, const struct babel_config *config)
{
	/* A call this short is mostly its own start. */
	const double long_enough_s = 50e-6;
	struct step *step = stream->step;
	const double theory = step->info->memory_gb_per_s;
	double slowest = (double)INFINITY;

	for (enum stream_op op = STREAM_READ; op < STREAM_OPS; op++) {
		const struct stream_times *times = &stream->times[op];
		const char *name = stream_op_name(op);
		const double gb = stream_bytes_moved(stream, op) / 1e9;

		if (!config->runs[op])
			continue;

		const double rates[] = { gb / times->shortest_s,
					 gb * (double)times->calls / times->total_s,
					 gb / times->longest_s };
		const double least_share = gb > long_enough_s * theory ? 0.5 : 0;
		/* One stall of the host can halve the mean of a few calls, but not the best. */
		const double faulty_share = rates[0] < least_share * theory ? least_share : 0;
		const struct measured_rate rate = { name, rates[1], theory, least_share,
						    faulty_share };
		g_autofree char *best_name = g_strconcat(name, "_best_rate", NULL);
		g_autofree char *mean_name = g_strconcat(name, "_mean_rate", NULL);
		g_autofree char *worst_name = g_strconcat(name, "_worst_rate", NULL);
		g_autofree char *calls_name = g_strconcat(name, "_timed_calls", NULL);

		print_rates(step, config, name, rates);
		step_measure(step, best_name, rates[0], BANDWIDTH_UNIT);
		rate_floor_compare(&config->floor, step, mean_name, rates[1], theory);
		step_measure(step, worst_name, rates[2], BANDWIDTH_UNIT);
		step_measure(step, calls_name, (double)times->calls, "");
		rate_floor_judge(&config->floor, step, &rate);
		slowest = fmin(slowest, rates[1]);
	}
	step_measure(step, "array_bytes", stream_bytes_moved(stream, STREAM_READ), "B");
	step_measure(step, "results_checked", (double)step->checked, "");

	g_autofree char *speed = rate_text(slowest, theory);
	g_autofree char *size = text_bytes(stream_bytes_moved(stream, STREAM_READ));

	return step_pass(step, "at least %s; %" PRIu64 " results verified on arrays of %s", speed,
			 step->checked, size);
}

static bool is_double(const struct babel_config *config)
{
	return config->test_type % 2 == 0;
}

static bool run_babel(struct step *step, const void *own_config, GError **error)
{
	const struct babel_config *config = own_config;
	const double one = config->data_init == INIT_ZEROS ? 0 : 1;
	const struct stream_request request = {
		.device = step->device,
		.inputs = { .is_double = is_double(config),
			    .is_normal = config->data_init == INIT_NORMAL,
			    .seed = step->seed,
			    .constants = { 0.1 * one, 0.2 * one },
			    .scalar = 0.4 },
		.words = divide_up(config->elements, is_double(config) ? 2 : 4),
		.loads_once = config->nontemporal & ONCE_LOADS,
		.stores_once = config->nontemporal & ONCE_STORES,
		.block_threads =
			config->block_threads == UINT_ABSENT
				? BLOCK_THREADS
				: (uint32_t)divide_up(config->block_threads, LARGEST_WAVE) *
					  LARGEST_WAVE,
		.words_per_thread =
			(uint32_t)larger(config->dwords_per_lane * config->chunks_per_block / 4, 1),
	};
	struct stream stream;
	const bool passed = stream_open(&stream, step, &request, error) &&
			    tune_kernels(&stream, config, error) &&
			    run_kernels(&stream, config, error) && judge(&stream, config);

	stream_close(&stream);
	return passed;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct babel_config *config = test_case->config;
	const bool runs_all = count_kernels(config) == 0;

	(void)source;
	(void)error;
	for (enum stream_op op = STREAM_READ; op < STREAM_OPS; op++)
		config->runs[op] =
			config->test_type > 2 ? op == STREAM_TRIAD : runs_all || config->runs[op];
	return true;
}

static char *describe(const void *own_config, double forced_s)
{
	const struct babel_config *config = own_config;
	const double duration_s = chosen_duration_s(forced_s, config->duration_ms);
	GString *text = g_string_new(NULL);

	for (enum stream_op op = STREAM_READ; op < STREAM_OPS; op++) {
		if (config->runs[op])
			text_append_item(text, ", ", stream_op_name(op));
	}
	g_string_append_printf(text, " over %" PRIu64 " %s", config->elements,
			       is_double(config) ? "doubles" : "floats");
	if (duration_s > 0)
		g_string_append_printf(text, " for %g s", duration_s);
	else
		g_string_append_printf(text, ", %" PRIu64 " times", config->iterations);
	return g_string_free(text, FALSE);
}

static const struct option_group groups[] = {
	{ babel_options, 0 },
	{ rate_floor_options, offsetof(struct babel_config, floor) },
	{ 0 },
};

MODULE(babel) = {
	.name = "babel",
	.summary =
		"Measures the memory's bandwidth with seven kernels, and verifies their results.",
	.config_size = sizeof(struct babel_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_babel,
};
