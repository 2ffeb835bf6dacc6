/* What the command line decides for a whole run. */
#ifndef GPUVET_RUNNER_RUN_OPTIONS_H
#define GPUVET_RUNNER_RUN_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Faults that --inject plants in device data, behind the checker's back. */
enum injected_fault {
	INJECT_NONE,
	/* In one call. */
	INJECT_BITFLIP,
	INJECT_NAN,
	INJECT_STALE,
	/* In every call, the reference included. */
	INJECT_ELEMENT,
	INJECT_TILE,
	INJECT_ROW,
};

/* INJECT_TILE repeats after so many rows and columns. */
enum {
	TILE_SIDE = 128
};

struct device_info;

/* Repeats a run's cases. The first rotation is always whole. */
struct rotation {
	double duration_s; /* After it no case starts. */
	/* Called before each rotation, counting from 0. It may change the seed. */
	void (*begin)(struct rotation *rotation, uint64_t number);
};

struct sibling_rate;

/* What healthy devices of a model have given before. */
struct usual_rates {
	/* NaN if unknown. */
	double (*find)(const struct usual_rates *rates, const struct sibling_rate *rate,
		       const char *case_name);
};

struct run_options {
	const char *platform; /* NULL for every GPU platform. */
	const char *devices;  /* NULL for all. */
	double duration_s;    /* 0 leaves each case its own. */
	double hang_timeout_s;
	double look_back_s;  /* How far before the run the kernel's log counts. */
	double since_unix_s; /* The same as a moment, since an age would mean another one later. */
	uint64_t
		seed; /* It and `replay` may change as a case starts, so read them for each step. */
	bool strict;
	bool drops_dead_devices; /* One that hangs, crashes or will not start gets no more cases. */
	struct rotation *rotation;	    /* Or NULL. */
	const struct usual_rates *baseline; /* Or NULL. */
	enum injected_fault inject;
	const struct report_files *reports; /* Or NULL. */
	const struct history *history;	    /* Steps that need not run again, or NULL. */
	/* The command that repeats this run, seed included, without any choice of devices. */
	const char *replay;
	bool replays_as_rvs; /* Whose flag for devices differs. */
};

/* --duration, which is 0 if absent, outranks a config's. */
static inline double chosen_duration_s(double forced_s, uint64_t configured_ms)
{
	return forced_s > 0 ? forced_s : (double)configured_ms / 1000;
}

/* What loading a driver or a large library may take beyond the hang timeout. */
static inline double start_up_allowance_s(const struct run_options *options)
{
	return 3 * options->hang_timeout_s;
}

#endif
