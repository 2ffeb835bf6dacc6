/* The config keys that pebb and pbqt share. */
#ifndef GPUVET_MODULES_LINK_CONFIG_H
#define GPUVET_MODULES_LINK_CONFIG_H

#include "modules/rate_floor.h"

enum executor {
	EXECUTOR_DMA,
	EXECUTOR_KERNEL,
};

/* The values of the link_type key. */
enum {
	LINK_TYPE_PCIE = 2,
	LINK_TYPE_XGMI = 4,
};

struct link_config {
	struct numbers sizes; /* In bytes: whole words, distinct, and ascending once finished. */
	uint64_t duration_ms, log_interval_ms;
	uint64_t hot_calls, warm_calls;
	int is_transferbench;
	int executor;
	uint64_t copy_blocks; /* UINT_ABSENT for enough to fill the link. */
	uint64_t copy_depth;
	uint64_t link_type;
	uint64_t b2b_block_size;
	bool b2b;
	struct rate_floor floor;
};

static inline uint64_t largest_block(const struct link_config *config)
{
	return config->sizes.items[config->sizes.count - 1];
}

extern const struct option_spec link_options[];

/* Also gives the case the schedule that RVS's link modules have. */
bool link_config_finish(struct link_config *config, struct test_case *test_case,
			const struct option_source *source, GError **error);

/* Such as "by copy engine, 20 sizes up to 512.0 MiB, for 10 s". The caller frees it. */
char *link_config_describe(const struct link_config *config, double forced_s);

#endif
