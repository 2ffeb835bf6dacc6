#include "platform/pcie.h"

#include "platform/sysfs.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	double gigatransfers;
	double coding;
} generations[] = {
	{ 2.5, 0.8 },	     { 5, 0.8 },	  { 8, 128.0 / 130 },	{ 16, 128.0 / 130 },
	{ 32, 128.0 / 130 }, { 64, 242.0 / 256 }, { 128, 242.0 / 256 },
};

double pcie_gb_per_s(uint32_t generation, uint32_t width)
{
	if (generation < 1 || generation > G_N_ELEMENTS(generations))
		return 0;
	return generations[generation - 1].gigatransfers * generations[generation - 1].coding *
	       width / 8;
}

static double read_number(const char *folder, const char *prefix, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/%s_link_%s", folder, prefix, name);
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtod(text, NULL) : 0;
}

struct hop {
	uint32_t generation, width; /* Both 0 if unknown. */
};

static struct hop read_hop(const char *folder, const char *prefix)
{
	const double speed = read_number(folder, prefix, "speed");
	const double lanes = read_number(folder, prefix, "width");

	/* Functions without a link of their own report 0, 63 or 255 lanes. */
	if (lanes < 1 || lanes > 32)
		return (struct hop){ 0 };
	for (uint32_t found = 1; found <= G_N_ELEMENTS(generations); found++) {
		if (speed == generations[found - 1].gigatransfers)
			return (struct hop){ found, (uint32_t)lanes };
	}
	return (struct hop){ 0 };
}

/* Speed and width are agreed apart: a 4 x8 card in a 3 x16 slot can only do 3 x8. */
static struct hop common_ground(struct hop lower, struct hop upper)
{
	if (!lower.width || !upper.width)
		return upper;
	return (struct hop){ MIN(lower.generation, upper.generation),
			     MIN(lower.width, upper.width) };
}

static void keep_weakest(struct hop hop, uint32_t *generation, uint32_t *width)
{
	if (hop.width && (!*width || pcie_gb_per_s(hop.generation, hop.width) <
					     pcie_gb_per_s(*generation, *width))) {
		*generation = hop.generation;
		*width = hop.width;
	}
}

struct pcie_link pcie_read_link(const char *sysfs, const char *address)
{
	g_autofree char *entry = sysfs_pci_folder(sysfs, address);
	char *folder = realpath(entry, NULL);
	struct pcie_link link = { 0 };
	struct hop most = { 0 };
	bool is_upper_end = false;

	/*
	 * Each folder above a device's own is the bridge that it hangs from. A switch is two
	 * bridges, so the folders are by turns the lower and the upper end of a link.
	 */
	for (char *cut = folder ? folder + strlen(folder) : NULL; cut; cut = strrchr(folder, '/')) {
		*cut = '\0';
		most = is_upper_end ? common_ground(most, read_hop(folder, "max"))
				    : read_hop(folder, "max");
		is_upper_end = !is_upper_end;
		keep_weakest(read_hop(folder, "current"), &link.generation, &link.width);
		keep_weakest(most, &link.max_generation, &link.max_width);
	}
	free(folder);
	return link;
}

/* Lines such as "1: 5.0GT/s, x4 156Mhz *". */
bool pcie_is_power_level(const char *address, const struct pcie_link *link)
{
	if (!*address || link->generation < 1 || link->generation > G_N_ELEMENTS(generations))
		return false;

	g_autofree char *folder = sysfs_pci_folder(SYSFS, address);
	g_autofree char *levels = sysfs_text(folder, "pp_dpm_pcie");
	g_autofree char *pattern =
		g_strdup_printf(": %g(\\.0)?GT/s, x%u\\b",
				generations[link->generation - 1].gigatransfers, link->width);

	return levels && g_regex_match_simple(pattern, levels, 0, 0);
}
