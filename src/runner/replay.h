/* Completes the command that repeats a failure, with what only the failure can tell. */
#ifndef GPUVET_RUNNER_REPLAY_H
#define GPUVET_RUNNER_REPLAY_H

#include "platform/device_info.h"
#include "runner/run_options.h"

#include <glib.h>
#include <jansson.h>

/*
 * Selects `devices`, unless that is NULL; or of them `only`, unless that is. If the evidence is
 * from the kernel's log, it looks back as far as this run did. The caller frees it.
 */
char *replay_on(const struct run_options *options, const char *command, const GArray *devices,
		const struct device_info *only, const json_t *evidence);

#endif
