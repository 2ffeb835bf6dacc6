/* Compares the GPUs on the PCI bus with those that a runtime lists. It only reads sysfs. */
#ifndef GPUVET_HEALTH_BUS_H
#define GPUVET_HEALTH_BUS_H

#include <glib.h>
#include <stdbool.h>

/*
 * The addresses of the platform's GPUs that `devices`, of struct device_info, lacks for no known
 * reason, as one text that the caller frees; or NULL. Without a runtime, display adapters are
 * taken to be there for their displays.
 */
char *bus_missing_gpus(const char *platform, const GArray *devices, bool has_runtime);

bool bus_has(const char *address);

/* The name of a visibility mask that is set for the platform, or NULL. */
const char *bus_mask_in_force(const char *platform);

/* Whether the bus shows that the host has `devices`, and no GPU of the platform's vendor. */
bool bus_rules_out(const char *platform, const GArray *devices);

#endif
