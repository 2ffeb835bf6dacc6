/* Keeps a device multiplying at full speed, with every result checked. docs/checking.md has why. */
#ifndef GPUVET_MODULES_GEMM_LOAD_H
#define GPUVET_MODULES_GEMM_LOAD_H

#include "modules/gemm/config.h"
#include "runner/step.h"

typedef struct gemm_load GemmLoad;

/* Where a config's call is taken in slices, each slice counts as a call here. */
struct gemm_tally {
	uint64_t queued_calls;
	uint64_t checked_calls;
	double operations;	/* Of the checked calls. */
	double gemm_s;		/* Their time on the device, without checks or uploads. */
	double wall_s_per_call; /* Lately, with them. 0 until a call has been checked. */
	uint64_t calls_per_batch;
	uint64_t least_calls; /* Stopping before so many would leave --inject's fault unplanted. */
};

/* Returns once the reference is proven and the warm-up calls are done. */
struct gemm_load *gemm_load_new(struct step *step, const struct gemm_config *config,
				GError **error);
void gemm_load_free(struct gemm_load *load);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GemmLoad, gemm_load_free)

/*
 * Queues a few hundredths of a second of calls, but no more than `call_limit` in all, and collects
 * those queued before. Once the limit is reached, none is left unchecked.
 */
bool gemm_load_advance(struct gemm_load *load, uint64_t call_limit, GError **error);

const struct gemm_tally *gemm_load_tally(const struct gemm_load *load);

/* By GEMM time alone. */
double gemm_gflops_since(const struct gemm_tally *tally, const struct gemm_tally *earlier);

/* Records the coverage as measurements, and returns it as a phrase. The caller frees it. */
char *gemm_load_report(const struct gemm_load *load);

#endif
