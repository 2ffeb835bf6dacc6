/* Hands the kernel's messages to the gates of the devices that they concern. */
#ifndef GPUVET_RUNNER_GATE_LOG_H
#define GPUVET_RUNNER_GATE_LOG_H

#include "runner/gate.h"

/* What is there already is history, unless --since or a resumed run reaches back to it. */
void gates_open_log(struct gates *gates);

void gates_read_log(struct gates *gates);

#endif
