/* The host's side of the relay kernels, whose result is wrong if a barrier lets a thread by. */
#ifndef GPUVET_CONFORMANCE_CASES_KERNEL_RELAY_H
#define GPUVET_CONFORMANCE_CASES_KERNEL_RELAY_H

#include "conformance/gpu/hip_test.h"
#include "conformance/kernels/threads.h"

void relay_on_host(struct test *t, uint32_t *words, uint32_t threads, uint32_t rounds);

#endif
