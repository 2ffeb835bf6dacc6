#include "modules/inspect/link_state.h"

#include "base/clock.h"
#include "modules/device_work.h"
#include "platform/loader.h"
#include "platform/pcie.h"

#include <string.h>

enum {
	WAKE_BYTES = 4 << 20,
	WAKE_LOOKS = 20,
};

struct pcie_link link_state_read(const struct step *step)
{
	const struct platform *platform = platform_load(step->info->platform, NULL);
	struct pcie_link link = { 0 };
	struct pcie_link before;
	int tries = 3;

	if (!platform || !platform->read_link)
		return link;
	/* Speed and width are read apart, so a change between the two gives a pair that never was.
	 */
	do {
		before = link;
		platform->read_link(step->info, &link);
	} while (--tries && memcmp(&before, &link, sizeof(link)) != 0);
	return link;
}

bool link_state_is_below(const struct pcie_link *link, uint32_t generation, uint32_t width)
{
	const double rate = pcie_gb_per_s(link->generation, link->width);

	return rate > 0 && rate < pcie_gb_per_s(generation, width);
}

/* Hosts do give a guest's card half its lanes, or a slot that is one generation older. */
static bool may_suit_hidden_slot(const struct device_info *info, const struct pcie_link *link)
{
	return info->is_in_vm &&
	       pcie_gb_per_s(link->generation, link->width) >=
		       0.49 * pcie_gb_per_s(link->max_generation, link->max_width);
}

bool link_state_is_slow(const struct device_info *info, const struct pcie_link *link)
{
	/* An APU's link is made up. */
	return !info->shares_host_memory &&
	       link_state_is_below(link, link->max_generation, link->max_width);
}

bool link_state_may_be_faulty(const struct device_info *info, const struct pcie_link *link)
{
	return link_state_is_slow(info, link) && !may_suit_hidden_slot(info, link);
}

char *link_state_fault(struct step *step, const struct pcie_link *link)
{
	if (!link_state_is_slow(step->info, link))
		return NULL;

	g_autofree char *text = g_strdup_printf(
		"under load the link is PCIe %u x%u, though it is capable of %u x%u",
		link->generation, link->width, link->max_generation, link->max_width);

	if (!may_suit_hidden_slot(step->info, link))
		return g_steal_pointer(&text);
	step_warn(step, "%s; a virtual machine cannot see whether the slot is", text);
	return NULL;
}

static bool copy_a_while(struct step *step, void *to, const void *from, GError **error)
{
	const double end_s = clock_now_s() + 0.1;

	step_heartbeat(step, "waking the link", 0.1);
	do {
		if (!device_copy(step->device, to, from, WAKE_BYTES, error))
			return false;
	} while (clock_now_s() < end_s);
	return true;
}

bool link_state_wake(struct step *step, uint32_t generation, uint32_t width, struct pcie_link *link,
		     GError **error)
{
	if (!step_open_device(step, error))
		return false;

	struct device *device = step->device;
	const struct memory_ops *memory = device->platform->memory;
	void *from = memory->allocate(device, MEMORY_HOST, WAKE_BYTES, error);
	void *to = from ? memory->allocate(device, MEMORY_DEVICE, WAKE_BYTES, error) : NULL;
	bool works = to != NULL;

	for (int look = 0; works && look < WAKE_LOOKS; look++) {
		works = copy_a_while(step, to, from, error);
		*link = link_state_read(step);
		if (link->generation && !link_state_is_below(link, generation, width))
			break;
	}
	if (to)
		memory->release(device, MEMORY_DEVICE, to);
	if (from)
		memory->release(device, MEMORY_HOST, from);
	return works;
}

const char *link_speed_name(uint32_t generation)
{
	static const char *const names[] = { "Unknown speed", "2.5 GT/s", "5 GT/s",  "8 GT/s",
					     "16 GT/s",	      "32 GT/s",  "64 GT/s", "128 GT/s" };

	return names[generation < G_N_ELEMENTS(names) ? generation : 0];
}
