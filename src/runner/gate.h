/*
 * The health gates: what the monitor and the kernel's log say of each device around its steps.
 * Each reading is judged against the last, so nothing falls between two steps.
 */
#ifndef GPUVET_RUNNER_GATE_H
#define GPUVET_RUNNER_GATE_H

#include "health/kernel_log.h"
#include "health/slowdown.h"
#include "runner/monitor.h"
#include "runner/run_options.h"

struct gate {
	struct gates *gates;
	guint place;
	const struct device_info *device;

	struct sensors sensors;
	double sensors_read_s;
	double series_due_s;
	struct slowdown slowdown;
	uint32_t widest_link; /* In lanes. */

	struct health_reading last; /* Its time is 0 until there is one. */
	struct health_reading answer;
	struct counters reported;
	bool has_reported;
	struct findings findings; /* Not yet reported. */

	const struct step_info *step; /* That it is open for, or NULL. */
	double step_start_s;
	bool is_batch;
	bool involves_peers;
	uint64_t unjudged_steps; /* That have used the device since its last reading. */
};

struct gates {
	struct gate *each; /* In the order of the devices. */
	guint count;
	struct monitor monitor;
	struct kernel_log log;
	struct event_stream *events;
	const struct run_options *options;
	double start_s;
	bool looks_back;
	bool has_lost_gpu; /* One that is not under test. */
	double give_up_s;  /* Set by an interrupt. */
};

void gates_start(struct gates *gates, const GArray *devices, const struct run_options *options,
		 struct event_stream *events);

/* Takes news of gates->monitor.child. */
void gates_hear(struct gates *gates, enum child_news news);

/* Judges what no step has answered for. A device that is found wanting gets a step of its own. */
void gates_finish(struct gates *gates, uint64_t *next_step_id);

/* Unknown once they are stale. */
struct sensors gate_sensors(const struct gate *gate);

/* For a step that only looks at the device, perhaps beside others: a later reading answers for it.
 */
void gates_observe(struct gates *gates, const struct device_info *device);

/* Returns once the step may begin. `step` must last until the gate is closed. */
void gate_open(struct gate *gate, const struct step_info *step, const struct test_case *test_case);

/*
 * Takes the step's own outcome, and adds to its evidence. Returns a message that the caller frees
 * if the gate has something against the device, and may then have changed the code; or else NULL.
 */
char *gate_close(struct gate *gate, enum code *code, const char *message, json_t *evidence);

#endif
