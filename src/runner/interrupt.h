/* Turns Ctrl-C, SIGTERM and a hang-up into something that the parent can poll for. */
#ifndef GPUVET_RUNNER_INTERRUPT_H
#define GPUVET_RUNNER_INTERRUPT_H

void interrupt_watch(void);

/*
 * After that, for a process that prints as it works: once a signal has come, a standard stream
 * whose reader has stalled is given up, since a write to it would never return.
 */
void interrupt_stalled_streams(void);

/* Readable when a signal has come. -1 if signals are not watched. */
int interrupt_descriptor(void);

enum {
	INTERRUPT_BY_WATCH = -1
};

/* Ends the run as a signal would, for a watch that has failed. */
void interrupt_for_watch(void);

/* The first signal that came, INTERRUPT_BY_WATCH, or 0. */
int interrupt_signal(void);

#endif
