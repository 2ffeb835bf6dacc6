/* Holds a rate of fp32 GEMMs to what the device's own units and clock should give. */
#ifndef GPUVET_MODULES_GEMM_PEAK_H
#define GPUVET_MODULES_GEMM_PEAK_H

#include "modules/gemm/load.h"

#define AUTO_FLOOR_OPTION(owner, field)                                                          \
	{ "auto_floor", OPTION_BOOL(owner, field), .fallback = "false",                          \
	  .help = "For large fp32 GEMMs: fail unless the rate reaches 40% of what the device's " \
		  "units and clock allow, and holds it." }

/* Samples in a row that were below their floors. */
struct slump {
	uint64_t samples;
	double gigaflop, seconds;
	bool knows_cap; /* Whether or not the device is at its power limit. */
	double floor_gflops, clock_mhz;
};

/* A zeroed one has seen no sample. */
struct peak_watch {
	struct gemm_tally sampled;
	double best_fair_gflops;      /* 0 until a sample reaches its floor. */
	struct slump slump, collapse; /* The open one, and the first that lasted and was deep. */
};

/* Refuses the key for a format whose peak is unknown. */
bool peak_watch_suits(const struct gemm_config *config, const struct option_source *source,
		      GError **error);

/*
 * Takes the calls since the last time as a sample. Call it while the load runs: a slow sample needs
 * the clock, which is read then if `sensors` is NULL.
 */
void peak_watch_add(struct peak_watch *watch, const struct step *step,
		    const struct gemm_tally *tally, const struct sensors *sensors);

/* Fails the step, which goes on, if no sample reached its floor, or if a slump lasted. */
void peak_watch_judge(struct peak_watch *watch, struct step *step);

#endif
