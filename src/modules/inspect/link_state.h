/* The PCIe link as it is when idle, and as it is with traffic on it. */
#ifndef GPUVET_MODULES_INSPECT_LINK_STATE_H
#define GPUVET_MODULES_INSPECT_LINK_STATE_H

#include "runner/step.h"

/* Zeros where the platform cannot tell. */
struct pcie_link link_state_read(const struct step *step);

/* False if either side is unknown. */
bool link_state_is_below(const struct pcie_link *link, uint32_t generation, uint32_t width);

/* Whether it is below what both of its ends support. */
bool link_state_is_slow(const struct device_info *info, const struct pcie_link *link);

/*
 * An idle link slows down to save power, so only traffic shows whether it can do better. Opens the
 * device and copies to it until the link is no longer below that, or two seconds have passed.
 */
bool link_state_wake(struct step *step, uint32_t generation, uint32_t width, struct pcie_link *link,
		     GError **error);

/* Whether it would be at fault, should traffic not lift it. */
bool link_state_may_be_faulty(const struct device_info *info, const struct pcie_link *link);

/*
 * For a link that was read under traffic: says what is wrong with it, or gives NULL. It only warns
 * of what may be the limit of a slot that cannot be seen. The caller frees it.
 */
char *link_state_fault(struct step *step, const struct pcie_link *link);

/* Such as "16 GT/s", as RVS spells it. */
const char *link_speed_name(uint32_t generation);

#endif
