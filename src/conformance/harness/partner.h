/*
 * For a case that declares a `.partner`: a second body, which runs beside the first in a new
 * process, on the same GPU and with the same seed. The case fails if either does, and its resources
 * outlive the partner's. The hang timeout covers both. A partner's warnings and measurements are
 * not reported.
 */
#ifndef GPUVET_CONFORMANCE_HARNESS_PARTNER_H
#define GPUVET_CONFORMANCE_HARNESS_PARTNER_H

#include "conformance/harness/test.h"

/* Each body may call these, from its own thread. */
void partner_send(struct test *t, const void *data, size_t bytes);
void partner_receive(struct test *t, void *data, size_t bytes);

/* The harness closes the descriptor, on both sides, after the body. */
void partner_give_descriptor(struct test *t, int descriptor);
int partner_take_descriptor(struct test *t);

/* Returns once the other body has called it too. */
void partner_meet(struct test *t);

#endif
