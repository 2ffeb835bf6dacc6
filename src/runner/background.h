/* Steps that take no turn on a device: watches, which outlast their case, and steps on the host. */
#ifndef GPUVET_RUNNER_BACKGROUND_H
#define GPUVET_RUNNER_BACKGROUND_H

#include "runner/case.h"
#include "runner/station.h"

struct background {
	GPtrArray *stations;   /* One for each step, each with a worker of its own. */
	const GArray *devices; /* All that are under test. */
	struct station *turns; /* The runner's stations, one for each of those. */
	const struct run_options *options;
	struct event_stream *events;
	uint64_t *steps_started;
	/* The runner's. `hear` waits a moment, and calls background_hear(). */
	void (*start)(void *runner, const struct test_case *test_case, struct station *station);
	void (*hear)(void *runner);
	void *runner;
};

/* Serves the running steps without waiting. */
void background_hear(struct background *background);

void background_run_on_host(struct background *background, const struct test_case *test_case);

/*
 * Stops the watches of the case's module, then starts its own on the devices of the `selected`
 * stations. Returns when they let later cases go on; false if it had nothing to start or stop.
 */
bool background_run_watch(struct background *background, const struct test_case *test_case,
			  const GPtrArray *selected);

/* Stops the watches of a device, or with NULL of all. The devices' workers must be idle. */
void background_stop(struct background *background, const struct device_info *device);

#endif
