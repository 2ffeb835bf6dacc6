/* inventory: judges a device by what its driver says, and never opens it. */
#include "base/text.h"
#include "modules/modules.h"
#include "runner/step.h"

/*
 * An idle link saves power by its speed, and some cards by their width as well. So lost lanes are
 * certain only at full speed, and only where the slot can be seen.
 */
static void judge_link(struct step *step, const struct pcie_link *link, const char *path)
{
	g_autofree char *text = g_strdup_printf("the link is %s, though it is capable of %u x%u",
						path, link->max_generation, link->max_width);

	if (link->width >= link->max_width || step->health->link_is_power_level)
		return;
	if (link->generation < link->max_generation)
		step_warn(step, "while idle, %s", text);
	else if (step->info->is_in_vm)
		step_warn(step, "%s; a virtual machine cannot see whether the slot is", text);
	else
		step_fail(step, CODE_LINK_FAULT, "%s", text);
}

static bool run_inventory(struct step *step, const void *config, GError **error)
{
	const struct device_info *info = step->info;
	const struct pcie_link *link = &step->health->link;
	g_autofree char *memory = text_bytes((double)info->memory_bytes);
	g_autoptr(GString) text = g_string_new(NULL);
	unsigned counters = 0;

	(void)config;
	if (!info->units || !info->memory_bytes)
		return set_problem(error, CODE_DRIVER,
				   "the runtime lists it, but cannot describe it");
	g_string_printf(text, "%u units and %s", info->units, memory);
	if (link->width && !info->shares_host_memory) {
		g_autofree char *path =
			g_strdup_printf("PCIe %u x%u", link->generation, link->width);

		step_measure_text(step, "link", path);
		g_string_append_printf(text, " on %s", path);
		judge_link(step, link, path);
	}
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		counters += isnan(step->health->counters.values[counter]) ? 0 : 1;
	step_measure(step, "counters_read", counters, "");
	step->checked = 1 + counters;
	return step_pass(step, "%s; %u health counter%s read", text->str, counters,
			 plural_s(counters));
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	(void)source;
	(void)error;
	test_case->takes_no_lock = true;
	test_case->opens_device_itself = true;
	test_case->schedule.wait_ms = 0;
	return true;
}

static char *describe(const void *config, double forced_s)
{
	(void)config;
	(void)forced_s;
	return g_strdup("identity, link, counters and the kernel's log");
}

MODULE(inventory) = {
	.name = "inventory",
	.summary = "Judges a device's link, counters and kernel messages, without opening it.",
	.groups = (const struct option_group[]){ { 0 } },
	.finish_case = finish_case,
	.describe = describe,
	.run = run_inventory,
};
