#ifndef GPUVET_PLATFORM_PCIE_H
#define GPUVET_PLATFORM_PCIE_H

#include "platform/device_info.h"

/* The weakest hop between a device and the host, since a GPU may sit behind bridges of its own. */
struct pcie_link pcie_read_link(const char *sysfs, const char *address);

/* One way, after line coding but before packet headers. 0 if either is unknown. */
double pcie_gb_per_s(uint32_t generation, uint32_t width);

/* Whether amdgpu lists this speed and width among the levels that its firmware moves between. */
bool pcie_is_power_level(const char *address, const struct pcie_link *link);

#endif
