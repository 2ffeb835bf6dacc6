/* Runs transfers together over every block size, and reports and judges their rates. */
#ifndef GPUVET_MODULES_LINK_SWEEP_H
#define GPUVET_MODULES_LINK_SWEEP_H

#include "modules/link/transfer.h"

/* What the sweeps of one step share. Zero the rest. */
struct link_step {
	struct step *step;
	const struct link_config *config;
	size_t sweeps_left; /* They take turns, and share the step's time. */

	double share_s;
	double bytes_verified;
	double together_gb_per_s; /* Of the last sweep's transfers, by the wall clock. */
	bool has_judged_link;
};

/* Opens and closes the transfers, whose findings remain. */
bool link_sweep(struct link_step *link_step, struct transfer *transfers, size_t count,
		GError **error);

/* Of the largest size. */
double transfer_gb_per_s(const struct transfer *transfer);

/* States the coverage after `summary`. Returns true. */
bool link_step_pass(const struct link_step *link_step, const char *summary);

/* `sharers` transfers share its link in its direction. */
void transfer_judge(const struct transfer *transfer, const struct rate_floor *floor,
		    size_t sharers);

#endif
