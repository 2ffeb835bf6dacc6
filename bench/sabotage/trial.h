/* What the runner and the hooks share about one run of one case. */
#ifndef GPUVET_BENCH_SABOTAGE_TRIAL_H
#define GPUVET_BENCH_SABOTAGE_TRIAL_H

#include <glib.h>
#include <stdbool.h>

enum lie {
	LIE_NONE,
	LIE_NOTHING, /* Reports success and does nothing, where the call would have worked. */
	LIE_WRONG,   /* Works, and then spoils one output. */
	LIE_SHORT,   /* Works on one byte, element or row less than it was asked to. */
	LIE_ACCEPT,  /* Reports success where the runtime refused. */
};

/* What a case has done with one of the calls that it declares. */
struct call_record {
	GString *statuses; /* '+' for each success and '-' for each refusal, in order. */
	unsigned outputs;  /* A bit for each slot that the call has written. */
	bool has_data;	   /* One of those is more than a handle, and could reach a kernel. */
};

struct trial {
	char **declared;
	const char *call;
	enum lie lie;
	unsigned slot;		     /* For LIE_WRONG and LIE_SHORT. */
	const char *honest_statuses; /* Of the call, from a run without the lie. */
	bool stops_launches;	     /* After the lie, a kernel could get a wild address. */
	void (*on_first_lie)(void);

	GMutex lock; /* Guards the rest. */
	bool has_lied;
	size_t invocations;
	GHashTable *records; /* By the name of a declared call. */
	GHashTable *made;    /* The name of every call, the harness's too. */
};

/* The next case takes part in this trial, which must outlive its threads. */
#define TRIAL_SYMBOL "gpuvet_trial"
extern __attribute__((visibility("default"))) struct trial *gpuvet_trial;

#endif
