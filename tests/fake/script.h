/*
 * The fake platform's script, from GPUVET_FAKE. Its words are settings and rules:
 *
 *   devices=2 memory=1000000 algorithms=3     What the platform offers.
 *   [DEVICE:]CALL[/ALGORITHM][@N|@N-M|@N-]=ACTION[:NUMBER]
 *
 * A rule acts on the Nth such call of a worker, counting from 1; with no @, on all of them.
 * Each file lists its own calls and actions; table.c has those that all of platform.h shares.
 * In a gst round of one algorithm, GEMMs 1, 2 and 3 are the exact, reference and trial calls.
 */
#ifndef GPUVET_TESTS_FAKE_SCRIPT_H
#define GPUVET_TESTS_FAKE_SCRIPT_H

#include "base/codes.h"

#include <stdint.h>

uint64_t script_setting(const char *name, uint64_t otherwise);

struct scripted_call {
	const char *name;
	uint32_t device;
	uint32_t algorithm;
	uint64_t number;
};

/* Counts the call. */
struct scripted_call script_next(const char *name, uint32_t device);
/* Counts each device's calls apart, since the monitor serves them all. */
struct scripted_call script_next_of_device(const char *name, uint32_t device);

/* Whether a rule gives the call this action. `argument` may be NULL. */
bool script_says(const struct scripted_call *call, const char *action, double *argument);

/*
 * Carries out the actions that any call can have: hang, crash, exit, sleep:MS, fail, and shell,
 * which runs the command in GPUVET_FAKE_SHELL.
 */
bool script_disturb(const struct scripted_call *call, enum code failure, GError **error);

#endif
