/* The conformance cases as the program sees them. They live in a plug-in for each vendor. */
#ifndef GPUVET_CONFORMANCE_CATALOG_H
#define GPUVET_CONFORMANCE_CATALOG_H

#include "runner/step.h"

/* What a case declares. One with type variants has an entry for each. */
struct catalog_entry {
	char *name;	 /* "Unit_hipFreeMultiTDev - int" */
	char *base_name; /* "Unit_hipFreeMultiTDev" */
	char *area;	 /* "memory" */
	char *summary;
	char **calls; /* The API calls that it covers. */
	char **tags;  /* "hw.gpu", "ci.nightly" */
	char **needs; /* In words: "2 GPUs", "managed memory". */
	char *file;   /* From the project's root. */
	uint32_t line;
	bool needs_own_worker; /* It resets the device, or otherwise spoils its process. */
	bool is_hazardous;     /* It can hang a GPU. */
};

/*
 * The struct catalog_entry items of every case, in a fixed order. Needs no GPU and no runtime, and
 * loads nothing into the calling process. The array owns them.
 */
GPtrArray *catalog_read(const struct run_options *options, GError **error);

/* In a worker. It loads the device's runtime. */
const struct catalog_entry *catalog_find(const struct device_info *info, const char *name,
					 GError **error);

/*
 * In a worker, as the body of a case that opens its device itself. An unmet need is
 * CODE_UNSUPPORTED, and a failed check CODE_NONCONFORMING.
 */
bool catalog_run(struct step *step, const char *name, GError **error);

/* After catalog_find() has succeeded. */
const struct suite *catalog_suite(void);

#endif
