/* The parent's side of one device: its worker, its running step, and that step's events. */
#ifndef GPUVET_RUNNER_STATION_H
#define GPUVET_RUNNER_STATION_H

#include "results/events.h"
#include "runner/gate.h"
#include "runner/gpu_lock.h"
#include "runner/inventory.h"
#include "runner/siblings.h"

struct station {
	const struct device_info *device;
	const GArray *devices; /* All that are under test. */
	const GArray *peers;   /* Those of them that its step holds, or NULL for all. */
	const struct run_options *options;
	struct event_stream *events;
	struct child worker;
	struct gpu_lock lock;
	struct gate *gate;

	bool is_busy;
	bool is_meeting;
	bool is_detached;  /* Its step is a watch that later cases need not wait for. */
	bool is_set_aside; /* It gets no more cases. */
	bool is_claimed;   /* It keeps its lock until the run ends. */
	bool has_failed;   /* In any step so far; an error counts. */
	bool has_met_baseline, has_missed_baseline; /* Whether it had a rate, and lacked one. */
	bool worker_is_used;
	bool step_spoils_worker;
	const struct test_case *test_case;
	struct inventory *inventory;
	struct job job;
	uint32_t attempt; /* From 1. */
	double attempt_start_s;
	GError *setback; /* The heaviest outcome of the attempts before. */
	struct step_info step;
	double step_start_s;
	struct message heartbeat; /* The latest. */
	GError *failure;	  /* The gravest that the step has gone on after. */
	json_t *evidence;
	enum code code;
	enum verdict verdict; /* Of the last step to end. */
	GArray *rates;	      /* Its struct sibling_rate items. */
};

/* If the case refuses the device, or no worker starts, the step has ended when this returns. */
void station_start(struct station *station, struct inventory *inventory,
		   const struct step_info *step, const struct job *job);

void station_hear(struct station *station, enum child_news news);

/* Gives a verdict that took no work on the device as a step of its own. Takes the evidence. */
void station_condemn(struct station *station, const struct step_info *step, const GError *problem,
		     json_t *evidence);

/* Lets a meeting worker go on. */
void station_release(struct station *station);

/* Ends the running step as interrupted. */
void station_interrupt(struct station *station, int signal_number);

#endif
