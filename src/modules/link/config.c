#include "modules/link/config.h"

#include "base/text.h"
#include "kernels/memory_kernels.h"

#include <stdlib.h>

static const struct option_word methods[] = { { "native", false },
					      { "transferbench", true },
					      { 0 } };
static const struct option_word executors[] = { { "dma", EXECUTOR_DMA },
						{ "gfx", EXECUTOR_KERNEL },
						{ 0 } };

#define UINT(field) OPTION_UINT(struct link_config, field)

const struct option_spec link_options[] = {
	{ "duration", UINT(duration_ms), .fallback = "10000",
	  .help = "Milliseconds in a round, shared by transfers that take turns. 0 is one sweep." },
	{ "log_interval", UINT(log_interval_ms), .fallback = "1000",
	  .help = "Milliseconds between samples; 0 is none." },
	{ "block_size", OPTION_NUMBERS(struct link_config, sizes), .fallback = "all", .min = 1,
	  .max = 0x1p40,
	  .help = "Sizes to sweep, in bytes, rounded up to 16. `all` is the powers of two from 1 "
		  "KiB to 512 MiB. The largest gives the link's rate." },
	{ "hot_calls", UINT(hot_calls), .fallback = "1",
	  .help = "Timed copies of each size; 0 is 1." },
	{ "warm_calls", UINT(warm_calls), .fallback = "1",
	  .help = "Untimed copies of each size, in the first sweep; 0 is 1." },
	{ "transfer_method", OPTION_WORD(struct link_config, is_transferbench), .words = methods,
	  .fallback = "native",
	  .help = "transferbench takes the first `block_size` alone, and changes the next two "
		  "defaults." },
	{ "executor", OPTION_WORD(struct link_config, executor), .words = executors,
	  .help = "A copy engine or a copy kernel. By default dma, or gfx with transferbench." },
	{ "subexecutor", UINT(copy_blocks), .min = 1, .max = 65536,
	  .help = "Blocks of that kernel. By default 16 to or from the host, one for each unit "
		  "between devices, or 1 with transferbench." },
	{ "gfx_unroll", UINT(copy_depth), .fallback = "4", .min = 1, .max = COPY_DEPTH,
	  .help = "16-byte words that each of its threads has in flight." },
	{ "link_type", UINT(link_type), .fallback = "0",
	  .help = "In pebb, 2 keeps only PCIe and 4 only xGMI. As in RVS, pbqt ignores it." },
	{ "b2b_block_size", UINT(b2b_block_size), .fallback = "0", .max = 0x1p40,
	  .help = "In a parallel pebb, the one size to stream." },
	{ "b2b", OPTION_BOOL(struct link_config, b2b), .fallback = "false",
	  .help = "No effect: buffers are always kept between copies." },
	{ 0 },
};

static int by_size(const void *first, const void *second)
{
	const uint64_t a = *(const uint64_t *)first;
	const uint64_t b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

static void tidy_sizes(struct numbers *sizes)
{
	size_t kept = 0;

	qsort(sizes->items, sizes->count, sizeof(sizes->items[0]), by_size);
	for (size_t i = 0; i < sizes->count; i++) {
		const uint64_t size = divide_up(sizes->items[i], WORD_BYTES) * WORD_BYTES;

		if (kept == 0 || size != sizes->items[kept - 1])
			sizes->items[kept++] = size;
	}
	sizes->count = kept;
}

bool link_config_finish(struct link_config *config, struct test_case *test_case,
			const struct option_source *source, GError **error)
{
	struct numbers *sizes = &config->sizes;

	test_case->schedule.lists_intersect = true;
	test_case->schedule.starts_at_once = true;
	test_case->schedule.rounds = MAX(test_case->schedule.rounds, 1);
	config->hot_calls = MAX(config->hot_calls, 1);
	config->warm_calls = MAX(config->warm_calls, 1);
	if (config->executor == WORD_ABSENT)
		config->executor = config->is_transferbench ? EXECUTOR_KERNEL : EXECUTOR_DMA;
	if (config->is_transferbench && sizes->count == 0)
		return option_problem(source, "transfer_method", error,
				      "transferbench needs a size; add block_size");
	if (config->is_transferbench) {
		sizes->count = 1;
		config->copy_blocks = config->copy_blocks == UINT_ABSENT ? 1 : config->copy_blocks;
	}
	if (sizes->count == 0) {
		for (uint64_t size = 1024; size <= UINT64_C(512) << 20; size *= 2)
			sizes->items[sizes->count++] = size;
	}
	tidy_sizes(sizes);
	return true;
}

char *link_config_describe(const struct link_config *config, double forced_s)
{
	const double duration_s = chosen_duration_s(forced_s, config->duration_ms);
	g_autofree char *largest = text_bytes((double)largest_block(config));
	GString *text = g_string_new(config->executor == EXECUTOR_DMA ? "by copy engine, "
								      : "by copy kernel, ");

	if (config->sizes.count > 1)
		g_string_append_printf(text, "%zu sizes up to ", config->sizes.count);
	g_string_append(text, largest);
	if (duration_s > 0)
		g_string_append_printf(text, ", for %g s", duration_s);
	return g_string_free(text, FALSE);
}
