/* Shows the event stream to a person: live on a terminal, as plain lines in a pipe. */
#ifndef GPUVET_REPORT_CONSOLE_H
#define GPUVET_REPORT_CONSOLE_H

#include "report/live.h"

#include <stdio.h>

struct console {
	struct event_sink sink;
	bool is_live;
	bool has_colour;
	bool has_devices;
	struct live_view live;
	GArray *links;	     /* Of the running round. */
	GPtrArray *failures; /* Repeated at the end, where a long run's reader looks. */
};

/* Whether standard output is a terminal that can redraw lines. */
bool console_is_live(void);
bool console_wants_colour(void);

void console_init(struct console *console);
void console_clear(struct console *console);

/* Prints one line, in which no text can act on the terminal. */
void console_line(FILE *file, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints the verdict's word in capitals, in colour on a terminal. */
void console_verdict(const struct console *console, enum verdict verdict);

/* Its keys and values in one line, which the caller frees. `evidence` may be NULL. */
char *console_evidence_text(json_t *evidence);

/* Its name, PCI address and UUID. The caller frees it. */
char *console_device_identity(const struct device_info *device);

/* Prints "gpuvet: error: ..." on standard error, and the code's next step if it has one. */
void console_problem(enum code code, const char *message);
/* The same for an error. Returns EXIT_ERROR. */
int console_error(const GError *error);
void console_warning(const char *message);
void console_warnings(const GPtrArray *messages);

#endif
