/* mem: eleven pattern tests over all free memory. */
#include "base/clock.h"
#include "base/text.h"
#include "modules/memory/patterns.h"
#include "modules/modules.h"
#include "modules/rate_floor.h"

#include <inttypes.h>

struct mem_config {
	uint64_t max_bytes;
	bool mapped_memory;
	struct numbers excluded;
	uint64_t num_passes, num_iter;
	uint64_t window_mib;
	uint64_t duration_ms, fade_ms;
	uint64_t block_threads;
	uint64_t log_interval_ms;
	bool stress;
	struct rate_floor floor;

	bool runs[MEMORY_TESTS];
	unsigned test_count;
};

#define UINT(field) OPTION_UINT(struct mem_config, field)

static const struct option_spec mem_options[] = {
	{ "max_memory", OPTION_BYTES(struct mem_config, max_bytes), .min = 4096,
	  .help = "Test no more than this. By default all free memory, or half where it is the "
		  "host's." },
	{ "mapped_memory", OPTION_BOOL(struct mem_config, mapped_memory), .fallback = "false",
	  .help = "Test pinned host memory, from the device." },
	{ "exclude", OPTION_NUMBERS(struct mem_config, excluded), .max = MEMORY_TESTS - 1,
	  .help = "Tests to leave out, counting from 0: 9 is test 10, bit fade." },
	{ "num_passes", UINT(num_passes), .fallback = "1",
	  .help = "Steps of test 1. The first covers all the memory, and each repeat the next "
		  "window." },
	{ "num_iter", UINT(num_iter), .fallback = "1", .help = "The same for test 11." },
	{ "mem_blocks", UINT(window_mib), .fallback = "256", .max = 1e9,
	  .help = "MiB in that window, widened beyond the caches. 0 is all the memory." },
	{ "duration", UINT(duration_ms), .fallback = "60000",
	  .help = "Milliseconds that all repeats together may take; 0 is the default." },
	{ "fade_time", UINT(fade_ms), .fallback = "10000", .max = 1e12,
	  .help = "Milliseconds in each of bit fade's two waits; at most half of `--duration`." },
	{ "thrds_per_blk", UINT(block_threads), .fallback = "64", .min = 1,
	  .max = MAX_BLOCK_THREADS, .help = "Threads in a block, rounded up to a multiple of 64." },
	{ "stress", OPTION_BOOL(struct mem_config, stress), .fallback = "false",
	  .help = "No effect, as in RVS: test 11 runs unless it is excluded." },
	{ "log_interval", UINT(log_interval_ms), .fallback = "1000",
	  .help = "No effect: there is a line for each test." },
	{ 0 },
};

struct round {
	const struct mem_config *config;
	struct region region;
	double repeats_left_s, fade_s;
	GString *failed_tests;
};

static struct repeats plan_repeats(const struct round *round, size_t test)
{
	const struct mem_config *config = round->config;
	const bool stress_repeats = config->runs[TEST_STRESS] && config->num_iter > 1;

	if (test == TEST_WALKING_BIT)
		return (struct repeats){ .wanted = MAX(config->num_passes, 1) - 1,
					 .limit_s =
						 round->repeats_left_s / (stress_repeats ? 2 : 1) };
	if (test == TEST_STRESS)
		return (struct repeats){ .wanted = MAX(config->num_iter, 1) - 1,
					 .limit_s = round->repeats_left_s };
	return (struct repeats){ 0 };
}

static uint64_t window_words(const struct round *round)
{
	const struct region *region = &round->region;
	const uint64_t asked = (round->config->window_mib << 20) / WORD_BYTES;

	return asked ? smaller(larger(asked, region->flusher_words), region->words) : region->words;
}

static void show_progress(const struct round *round, size_t next_test)
{
	const struct region *region = &round->region;
	const double word_s = 2 * WORD_BYTES / region->bytes_per_s;
	double remaining_s = 0;

	for (size_t test = next_test; test < MEMORY_TESTS; test++) {
		const struct repeats repeats = plan_repeats(round, test);

		if (round->config->runs[test])
			remaining_s +=
				memory_tests[test].passes * (double)region->words * word_s +
				fmin((double)repeats.wanted * (double)window_words(round) * word_s,
				     repeats.limit_s) +
				(test == TEST_BIT_FADE ? 2 * round->fade_s : 0);
	}
	if (region->bytes_per_s > 0)
		step_set_progress(region->step, remaining_s, region->bytes_per_s / 1e9,
				  BANDWIDTH_UNIT);
}

static void report_test(struct step *step, size_t test, const struct test_run *run, double seconds,
			const GError *failure)
{
	g_autofree char *time_name = g_strdup_printf("test_%zu_time", test + 1);
	g_autofree char *errors_name = g_strdup_printf("test_%zu_wrong_words", test + 1);
	g_autoptr(GString) text = g_string_new(NULL);

	step_measure(step, time_name, seconds, "s");
	step_measure(step, errors_name, (double)run->region->checker.status.wrong_words, "");
	if (failure)
		g_string_assign(text, failure->message);
	else
		g_string_printf(text, "no errors in %.2f s", seconds);
	if (!failure && run->repeats.wanted)
		g_string_append_printf(text, ", with %" PRIu64 " of %" PRIu64 " repeats",
				       run->repeats.done, run->repeats.wanted);
	step_note(step, "test %zu (%s): %s", test + 1, memory_tests[test].name, text->str);
}

/* Wrong words do not stop the round: which tests see them says what kind of fault it is. */
static bool run_test(struct round *round, size_t test, GError **error)
{
	struct step *step = round->region.step;
	struct test_run run = {
		.region = &round->region,
		.seed = random_bits(step->seed, test),
		.window_words = window_words(round),
		.fade_s = round->fade_s,
		.repeats = plan_repeats(round, test),
	};
	g_autofree char *activity = g_strdup_printf("running test %zu", test + 1);
	g_autoptr(GError) failure = NULL;
	const double start_s = clock_now_s();

	show_progress(round, test);
	round->region.activity = activity;
	if (!memory_tests[test].run(&run, &failure) && problem_code(failure) != CODE_MEMORY_ERROR) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	round->repeats_left_s -= run.repeats.spent_s;
	report_test(step, test, &run, clock_now_s() - start_s, failure);
	if (!failure)
		return true;
	if (round->failed_tests->len == 0)
		step_fail(step, CODE_MEMORY_ERROR, "in test %zu, %s", test + 1, failure->message);
	g_string_append_printf(round->failed_tests, "%s%zu", round->failed_tests->len ? " " : "",
			       test + 1);
	step_evidence(step, json_pack("{ss}", "failed_tests", round->failed_tests->str));
	return true;
}

static bool judge(const struct round *round)
{
	const struct region *region = &round->region;
	struct step *step = region->step;
	const bool on_host = region->kind == MEMORY_HOST;
	const double bytes = (double)region->words * WORD_BYTES;
	const double least_share = region->words >= region->flusher_words ? 0.5 : 0;
	const struct measured_rate rate = {
		.what = "memory",
		.gb_per_s = region->march_s > 0 ? region->march_bytes / region->march_s / 1e9
						: region->bytes_per_s / 1e9,
		.theory_gb_per_s = on_host ? 0 : step->info->memory_gb_per_s,
		.worrying_share = least_share,
		.faulty_share = least_share,
	};
	g_autofree char *size = text_bytes(bytes);
	g_autofree char *speed = rate_text(rate.gb_per_s, rate.theory_gb_per_s);
	g_autofree char *share =
		on_host ? g_strdup("of host memory")
			: g_strdup_printf("(%.1f%% of the device)",
					  100 * bytes / (double)step->info->memory_bytes);

	rate_floor_compare(&round->config->floor, step, "march_rate", rate.gb_per_s,
			   rate.theory_gb_per_s);
	step_measure(step, "slowest_march_rate", region->slowest_march_gb_per_s, BANDWIDTH_UNIT);
	rate_floor_judge(&round->config->floor, step, &rate);

	return step_pass(step, "%u of %d tests over %s %s found no error, at %s",
			 round->config->test_count, MEMORY_TESTS, size, share, speed);
}

static bool run_tests(struct round *round, GError **error)
{
	struct step *step = round->region.step;

	step_measure(step, "bytes_tested", (double)round->region.words * WORD_BYTES, "B");
	for (size_t test = 0; test < MEMORY_TESTS; test++) {
		if (round->config->runs[test] && !run_test(round, test, error))
			return false;
	}
	/* Wrong words have failed the step already, and leave no rate to judge. */
	return round->failed_tests->len ? step_pass(step, "the tests ran") : judge(round);
}

static bool run_mem(struct step *step, const void *own_config, GError **error)
{
	const struct mem_config *config = own_config;
	const double forced_s = step->options->duration_s;
	const struct region_request request = {
		.on_host = config->mapped_memory,
		.max_bytes = config->max_bytes,
		.block_threads =
			(uint32_t)divide_up(config->block_threads, LARGEST_WAVE) * LARGEST_WAVE,
	};
	g_autoptr(GString) failed_tests = g_string_new(NULL);
	struct round round = {
		.config = config,
		.repeats_left_s = chosen_duration_s(forced_s, config->duration_ms),
		.fade_s = fmin((double)config->fade_ms / 1000,
			       forced_s > 0 ? forced_s / 2 : (double)INFINITY),
		.failed_tests = failed_tests,
	};
	const bool passed =
		region_open(&round.region, step, &request, error) && run_tests(&round, error);

	region_close(&round.region);
	return passed;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct mem_config *config = test_case->config;
	const struct id_list excluded = { config->excluded.items, config->excluded.count };

	if (config->duration_ms == 0)
		config->duration_ms = 60000;
	for (size_t test = 0; test < MEMORY_TESTS; test++) {
		config->runs[test] = !id_list_has(&excluded, test);
		config->test_count += config->runs[test];
	}
	return config->test_count > 0 ||
	       option_problem(source, "exclude", error, "every test is excluded; leave one in");
}

static char *describe(const void *own_config, double forced_s)
{
	const struct mem_config *config = own_config;
	g_autofree char *cap = text_bytes((double)config->max_bytes);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%u of %d tests over ", config->test_count, MEMORY_TESTS);
	if (config->max_bytes != UINT_ABSENT)
		g_string_append_printf(text, "at most %s of ", cap);
	g_string_append(text, config->mapped_memory ? "pinned host memory" : "free memory");
	if (config->num_passes > 1 || config->num_iter > 1)
		g_string_append_printf(text, ", with repeats for up to %g s",
				       chosen_duration_s(forced_s, config->duration_ms));
	return g_string_free(text, FALSE);
}

static const struct option_group groups[] = {
	{ mem_options, 0 },
	{ rate_floor_options, offsetof(struct mem_config, floor) },
	{ 0 },
};

MODULE(mem) = {
	.name = "mem",
	.summary = "Runs eleven pattern tests over all free memory.",
	.config_size = sizeof(struct mem_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_mem,
};
