/* What a conformance plug-in exports. */
#ifndef GPUVET_CONFORMANCE_SUITE_H
#define GPUVET_CONFORMANCE_SUITE_H

#include "conformance/catalog.h"

/* The program exports no symbols, so it hands the plug-in those of step.h. */
struct step_calls {
	void (*heartbeat)(struct step *step, const char *activity, double allowance_s);
	void (*warn)(struct step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
	void (*measure)(struct step *step, const char *name, double value, const char *unit);
	bool (*pass)(struct step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
};

struct suite {
	/* Of struct catalog_entry, which the suite keeps. Calls no runtime. */
	const GPtrArray *(*entries)(void);
	/* The platform has loaded its runtime. After a fail or an error, the process must end. */
	bool (*run)(const struct catalog_entry *entry, struct step *step,
		    const struct step_calls *calls, GError **error);
	/* In a second process: an entry whose body is the partner of this one. */
	const struct catalog_entry *(*partner_of)(const struct catalog_entry *entry);
};

#define SUITE_SYMBOL "gpuvet_suite"
extern __attribute__((visibility("default"))) const struct suite gpuvet_suite;

#endif
