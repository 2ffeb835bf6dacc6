/* Finds the devices that are slower than others of their model, in one round or in a baseline. */
#ifndef GPUVET_RUNNER_SIBLINGS_H
#define GPUVET_RUNNER_SIBLINGS_H

#include "runner/message.h"
#include "runner/run_options.h"

struct sibling_rate {
	const struct device_info *device;
	char name[40];
	char unit[16];
	double value;
	struct lag_limit limit;
	double power_limit_w;
	struct pcie_link link;
	bool is_only_reference; /* It is of an earlier round. */
};

GArray *sibling_rates_new(void);
/* Takes a MESSAGE_RATE. */
struct sibling_rate sibling_rate_of(const struct device_info *device, const struct job *job,
				    const struct message *message);

/* A device that dropped out of a repeated round must not take the others' yardstick with it. */
void sibling_rates_fill_in(GArray *rates, const GArray *earlier);

struct lag {
	struct sibling_rate rate;
	double reference;
	const char *against; /* "its siblings" or "the baseline" */
	bool is_over_limit;  /* Otherwise it is only worth a warning. */
};

/* Of struct lag, at most one for each rate. `baseline` may be NULL. */
GArray *lags_find(const GArray *rates, const char *case_name, const struct usual_rates *baseline);

/* Whether one of `lags` is over its limit; if `like` is not NULL, with its device and rate. */
bool lags_break_limit(const GArray *lags, const struct lag *like);

/* The caller frees these. */
char *lag_text(const struct lag *lag);
json_t *lag_evidence(const struct lag *lag);

#endif
