/* Which devices a run, and each of its cases, applies to. */
#ifndef GPUVET_RUNNER_SELECTION_H
#define GPUVET_RUNNER_SELECTION_H

#include "platform/device_info.h"
#include "runner/case.h"

/*
 * The devices that a --devices list of indexes, UUIDs and PCI addresses names; with no list, all.
 * An item that names none is an error.
 */
GArray *select_devices(const GArray *devices, const char *list, GError **error);

bool has_gpu_id(const GArray *devices, uint64_t gpu_id);

/* Fails with CODE_DEVICE_MISSING if the schedule names a device that the node lacks. */
bool schedule_devices_exist(const struct schedule *schedule, const GArray *devices, GError **error);

bool schedule_includes(const struct schedule *schedule, const struct device_info *device);

#endif
