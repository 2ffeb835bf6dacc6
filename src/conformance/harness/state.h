/* What the harness keeps about a running case. */
#ifndef GPUVET_CONFORMANCE_HARNESS_STATE_H
#define GPUVET_CONFORMANCE_HARNESS_STATE_H

#include "conformance/harness/registry.h"
#include "conformance/suite.h"

#include <stdatomic.h>

struct test_state {
	struct test test;
	const struct case_variant *variant;
	const struct step_calls *calls;
	/* Copied from the step, which the other threads of a failed case outlive. */
	struct device_info info;
	uint64_t seed;
	bool injects_bitflip, has_chosen_devices;

	_Atomic uint64_t checked;
	_Atomic uint64_t bytes_compared;
	_Atomic uint64_t draws;

	GMutex lock; /* Guards the rest. */
	GCond ended;
	struct step *step; /* NULL once the case has ended. */
	GError *problem;
	char context[160];
	GSList *resources;
};

void resources_release(struct test *t);

/* Before and after the body. They do nothing for a case that has no partner. */
void partner_start(struct test *t);
void partner_finish(struct test *t);

const struct catalog_entry *partner_entry(const struct catalog_entry *entry);

#endif
