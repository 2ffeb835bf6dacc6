/* What passes between a worker and the second process that one of its cases starts. */
#ifndef GPUVET_CONFORMANCE_PARTNER_LINK_H
#define GPUVET_CONFORMANCE_PARTNER_LINK_H

#include "conformance/suite.h"

#include <sys/types.h>

/* The program's one argument, when it is started as a partner. */
#define PARTNER_ARGUMENT "--partner-of-a-case"

enum {
	PARTNER_SOCKET = 3
};

/* The first that a partner receives. */
struct partner_request {
	pid_t worker;
	char case_name[256];
	struct device_info info;
	uint64_t seed;
	enum injected_fault inject;
};

enum note_kind {
	NOTE_READY, /* The partner is about to enter its body. */
	NOTE_DATA,
	NOTE_OUTCOME,
};

struct partner_note {
	enum note_kind kind;
	enum code code;	  /* Of an outcome, */
	uint64_t checked; /* with the number of its checks. */
	char content[1024];
};

/* For a step that has no runner to report to. */
extern const struct step_calls silent_step_calls;

/* All that the program does as a partner. Returns only if no worker started it. */
void partner_serve(void);

#endif
