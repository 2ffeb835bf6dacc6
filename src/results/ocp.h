/* Writes the event stream as OCP diagnostic output 2.0. docs/results.md describes the mapping. */
#ifndef GPUVET_RESULTS_OCP_H
#define GPUVET_RESULTS_OCP_H

#include "results/events.h"

#include <stdio.h>

/* Raised only when a reader of earlier files would misread new ones. */
enum {
	RESULTS_FORMAT_VERSION = 1
};

struct ocp_writer {
	struct event_sink sink;
	FILE *file;
	uint64_t sequence;
	GArray *open_series;
	int write_errno; /* Of the first write that failed, after which nothing is written. */
};

/* The file stays the caller's. */
void ocp_writer_init(struct ocp_writer *writer, FILE *file);
void ocp_writer_clear(struct ocp_writer *writer);

/* Slurm's name for this host, or else its own. */
const char *results_node_name(void);

/* A JSON string that stays valid whatever bytes `text` holds. */
json_t *json_text(const char *text);

/* What both ends support, such as "PCIe 5 x16". Interned, and empty if unknown. */
const char *link_capability(const struct pcie_link *link);

/* The `board` of the extension gpuvet.health. */
json_t *json_board(const struct board *board, const struct pcie_link *link,
		   const struct sensors *sensors);

#endif
