/* What a case's body works with, inside a worker. Bodies print nothing: they report through this.
 */
#ifndef GPUVET_RUNNER_STEP_H
#define GPUVET_RUNNER_STEP_H

#include "platform/platform.h"
#include "runner/message.h"
#include "runner/run_options.h"

#include <jansson.h>

struct step {
	const struct device_info *info;
	struct device *device; /* May be NULL if the case opens it itself. */
	const struct run_options *options;
	uint64_t seed; /* The same on every device, so that a run replays on one. */
	uint32_t devices_in_round;
	bool is_parallel; /* They run at once, and not in turn. */
	const GArray
		*peers; /* Of struct device_info, this device included, if the case uses peers. */
	const struct health_reading *health; /* From before the step. Its time is 0 if unknown. */
	/* Its power limit is set below two thirds of the default, which may halve any rate. */
	bool is_starved_of_power;
	/* Results compared so far. A step that has none cannot pass. */
	uint64_t checked;

	int socket;
	struct message heartbeat;
	double heartbeat_sent_s;
	double expected_end_s; /* NaN if unknown. */
	char *summary;
	struct {
		double detach_s; /* When later cases may start; infinite once they have been told.
				  */
		bool is_stopped, was_interrupted, has_failed;
		char stopper[260];
	} watch;
};

/*
 * Says that the worker is alive and what it does next, such as "running the exact call". It counts
 * as hung if silent for longer than the hang timeout and `allowance_s` together.
 */
void step_heartbeat(struct step *step, const char *activity, double allowance_s);

/* Sets what the following heartbeats show. */
void step_set_progress(struct step *step, double remaining_s, double rate, const char *unit);

void step_note(struct step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
void step_warn(struct step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
void step_sample(struct step *step, const char *name, double value, const char *unit);
void step_measure(struct step *step, const char *name, double value, const char *unit);
void step_measure_text(struct step *step, const char *name, const char *value);

/* Says where --inject has put its fault, under the name of the evidence that should blame it. */
void step_planted(struct step *step, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A measurement that the runner also compares with the same model's other devices. */
void step_rate(struct step *step, struct quantity rate, struct lag_limit limit);
void step_measure_link(struct step *step, const struct link_info *link, const char *name,
		       double value, const char *unit);

/* Waits until every running step has come to such a point, or has ended. */
void step_meet(struct step *step);

/* For a case that opens the device itself, and turns out to need it. The worker keeps it open. */
bool step_open_device(struct step *step, GError **error);

/* Frame a watch. Later cases wait for its first `duration_s`. */
void step_watch_begin(struct step *step, double duration_s);
void step_watch_end(struct step *step);

/* Sleeps between looks, and wakes for a last one when the watch is stopped. False after that. */
bool step_watch_pause(struct step *step, double seconds);

/* Adds the strings and numbers of a JSON object to the outcome, and takes the object. */
void step_evidence(struct step *step, json_t *facts);

/*
 * Fails the step, or makes it an error, and lets it go on to measure the rest. Nothing that happens
 * later can undo that, not even an interrupt.
 */
void step_fail(struct step *step, enum code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* States what was covered. Returns true. */
bool step_pass(struct step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
