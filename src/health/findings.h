/* What the health checks hold against one device. */
#ifndef GPUVET_HEALTH_FINDINGS_H
#define GPUVET_HEALTH_FINDINGS_H

#include "base/codes.h"

#include <jansson.h>

struct findings {
	enum code code;	     /* Of the first problem of the heaviest verdict, or CODE_PASS. */
	GPtrArray *problems; /* Texts, as are the next two. */
	GPtrArray *warnings;
	GPtrArray *history;  /* What predates the run. */
	guint grave_history; /* So many at its start would have failed the run. */
	json_t *evidence;
};

void findings_init(struct findings *findings);
void findings_clear(struct findings *findings);

/* CODE_PASS makes it a warning. Repeats are dropped, and so is all but the start of a flood. */
void findings_add(struct findings *findings, enum code code, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Keeps the last few. A flood of harmless ones does not push out those that are grave. */
void findings_add_history(struct findings *findings, const char *text, bool is_grave);

#endif
