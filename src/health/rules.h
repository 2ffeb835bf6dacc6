/* Judges a device by its counters. */
#ifndef GPUVET_HEALTH_RULES_H
#define GPUVET_HEALTH_RULES_H

#include "health/findings.h"
#include "platform/counters.h"
#include "platform/device_info.h"

struct health_reading {
	double time_s;
	struct counters counters;
	struct pcie_link link;
	bool link_is_power_level; /* The firmware may have chosen its width. */
	struct board board;
};

/* What fails whenever it is seen, however old it is. */
void judge_state(const struct counters *now, struct findings *findings);

/* Warns of what a first reading shows of the device's past and of its settings. */
void judge_past(const struct counters *first, struct findings *findings);

/* Judges the counters that answer for the first time after work has been done. */
void judge_latecomers(const struct counters *before, const struct counters *after,
		      struct findings *findings);

void judge_change(const struct health_reading *before, const struct health_reading *after,
		  struct findings *findings);

/* For counters from before a gap of unknown use: only those of which any rise fails. */
void judge_gap(const struct counters *before, const struct counters *after,
	       struct findings *findings);

/* A link saves power by its width only along with its speed, or at a level that amdgpu lists. */
bool has_lost_lanes(uint32_t widest, const struct health_reading *now);

/* Returns the `widest` for the next reading, so that a loss fails once. */
uint32_t judge_lanes(uint32_t widest, const struct health_reading *now, struct findings *findings);

/* 0 if either reading is unknown. */
double counter_rise(const struct counters *before, const struct counters *after,
		    enum counter counter);

/* Whether a counter that can fail the device has stopped answering. `findings` may be NULL. */
bool judge_silence(const struct counters *before, const struct counters *after,
		   struct findings *findings);

#endif
