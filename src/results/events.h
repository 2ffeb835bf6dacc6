/* The one stream of what happens in a run. The results file and the console are both views of it.
 */
#ifndef GPUVET_RESULTS_EVENTS_H
#define GPUVET_RESULTS_EVENTS_H

#include "base/codes.h"
#include "platform/device_info.h"

#include <jansson.h>

/* One round of one case on one device. */
struct step_info {
	uint64_t id;
	const char *name;
	const char *module;
	const struct device_info *device;
	uint64_t round;	 /* From 1. */
	uint64_t rounds; /* 0 if endless. */
	bool is_watch;	 /* It stays open while later cases run. */
	bool is_passive; /* It puts no work on the device, so a busy one may pass it. */
	/* It only prepares for other cases, so its pass is none for the device or the run. */
	bool is_preliminary;
};

struct case_info {
	const char *name;
	const char *module;
	json_t *settings; /* Its keys as a user wrote them, or NULL. */
	bool was_interrupted;
};

struct run_info {
	const char *command_line;
	uint64_t seed;
	const GArray *devices; /* Of struct device_info: those under test. */
	const char *job;       /* Names a plan's job and all that defines it, or is NULL. */
	const char *node;      /* NULL unless a fleet writes for a node that did not. */
};

struct quantity {
	const char *name;
	const char *unit;
	double value;
};

/* What a measurement of a transfer was made on. */
struct link_info {
	char source[16], destination[16]; /* "cpu0", "gpu3" */
	char path[32];			  /* "PCIe 5 x16", "through the host" */
	bool is_indirect;
	uint64_t block_bytes;
	bool is_headline; /* The one figure that stands for the link. */
};

/* A pass on retry has the number of its attempt in the evidence, under this key. */
#define FLAKY_EVIDENCE "flaky_attempt"

struct outcome {
	enum code code;
	const char *message;
	json_t *evidence;    /* An object, or NULL. */
	const char *replay;  /* A command, or NULL. */
	bool may_be_planted; /* The stream sets it. */
};

/* The code whose advice applies: a wrong GEMM that core has traced to a unit needs no retest. */
enum code advice_for(enum code code, const json_t *evidence);

/* NULL where there is nothing to do, or the message says it. */
const char *outcome_next_step(const struct outcome *outcome);

struct run_totals {
	uint64_t counts[VERDICT_COUNT];
	enum verdict verdict;
	int exit_status;
};

enum event_kind {
	EVENT_RUN_START, /* run */
	EVENT_STEP_START,
	EVENT_NOTE,	   /* text */
	EVENT_WARNING,	   /* text */
	EVENT_PROGRESS,	   /* text, quantity, remaining_s, sensors. Not stored. */
	EVENT_SAMPLE,	   /* quantity, sensors: one of a series */
	EVENT_MEASUREMENT, /* quantity; link if it is of one; text_value if it is no number */
	EVENT_SENSORS,	   /* sensors: one of their own series */
	EVENT_HEALTH,	   /* health */
	EVENT_FINDING,	   /* outcome: a failure in a step that goes on */
	EVENT_OUTCOME,	   /* outcome. Ends its step; with no step it concerns the whole run. */
	EVENT_ROUND_END,   /* text, the case's name. Not stored. */
	EVENT_CASE_START,  /* case_info. Not stored. */
	EVENT_CASE_END,	   /* case_info. Not stored. */
	EVENT_RUN_END,	   /* totals */
};

/* Valid only while a sink is taking it. The kinds above say which fields are set. */
struct event {
	enum event_kind kind;
	const struct step_info *step;
	double step_elapsed_s;
	const char *text;
	struct quantity quantity;
	const char *text_value; /* With it, the quantity has only a name. */
	const struct link_info *link;
	bool is_rate;	    /* A measurement that devices of one model should match. */
	double remaining_s; /* NaN if unknown. */
	struct sensors sensors;
	json_t *health; /* The counters' totals and rises. */
	const struct run_info *run;
	const struct case_info *case_info;
	const struct outcome *outcome;
	const struct run_totals *totals;
};

struct event_sink {
	void (*take)(struct event_sink *sink, const struct event *event);
};

struct event_stream {
	struct event_sink *sinks[4]; /* Any may be NULL. */
	struct run_totals totals;
	bool expects_unsupported; /* So such skips are not counted. */
	bool plants_faults;
	bool has_tested; /* A step has passed that is not preliminary. */
};

void events_emit(struct event_stream *stream, const struct event *event);

/* Gives a warning that belongs to no step. */
void events_emit_warning(struct event_stream *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reports an outcome that belongs to no step. */
void events_emit_problem(struct event_stream *stream, enum code code, const char *message);

/* Judges the run and ends the stream. `signal_number` is what interrupted it, or 0. */
const struct run_totals *events_end(struct event_stream *stream, bool strict, int signal_number);

enum exit_status {
	EXIT_PASS = 0,
	EXIT_FAIL = 1,
	EXIT_ERROR = 2,
	EXIT_SIGNAL_BASE = 128,
};

#endif
