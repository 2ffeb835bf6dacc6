/* gpuvet list: the devices that a run would test. */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "report/console.h"
#include "runner/inventory.h"
#include "runner/selection.h"

static const char *or_dash(const char *text)
{
	return *text ? text : "-";
}

static void print_devices(const GArray *devices)
{
	console_line(stdout, "%-5s %-8s %-6s %-8s %-12s %-5s %-10s %-40s %s", "INDEX", "PLATFORM",
		     "GPU-ID", "DEVICEID", "PCI", "UNITS", "MEMORY", "UUID", "NAME");
	for (guint i = 0; i < devices->len; i++) {
		const struct device_info *device = &g_array_index(devices, struct device_info, i);
		g_autofree char *memory = text_bytes((double)device->memory_bytes);
		g_autofree char *pci_device_id =
			device->pci_device_id ? g_strdup_printf("%u", device->pci_device_id)
					      : g_strdup("-");

		console_line(stdout, "%-5u %-8s %-6u %-8s %-12s %-5u %-10s %-40s %s (%s)",
			     device->index, device->platform, device->gpu_id, pci_device_id,
			     or_dash(device->pci_address), device->units, memory,
			     or_dash(device->uuid), device->name, or_dash(device->architecture));
	}
}

/* On standard error, so that the table stays easy to parse. */
static void explain_platforms(const struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->probe_count; i++) {
		const struct platform_probe *probe = &inventory->probes[i];
		g_autofree char *explanation = probe->error ? inventory_explain(probe) : NULL;
		g_autoptr(GError) unlisted = NULL;

		if (explanation)
			console_line(stderr, "not usable (%s): %s",
				     code_facts(problem_code(probe->error))->name, explanation);
		if (!inventory_matches_bus(inventory, i, &unlisted))
			console_warning(unlisted->message);
	}
}

static bool list_devices(const struct inventory *inventory, const char *selection, GError **error)
{
	if (inventory->devices->len) {
		g_autoptr(GArray) devices = select_devices(inventory->devices, selection, error);

		if (!devices)
			return false;
		print_devices(devices);
	}
	explain_platforms(inventory);
	if (inventory_is_whole(inventory, error))
		return true;
	/* The reasons have just been printed. */
	g_free((*error)->message);
	(*error)->message = g_strdup(inventory->devices->len ? "a platform is installed but broken"
							     : "no GPU found");
	return false;
}

int command_list(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	g_autoptr(GOptionContext) parser =
		flags_parser(&flags, "list", NULL, "List the devices that a run would test.");
	g_autoptr(GError) error = NULL;
	struct run_options options;
	struct inventory inventory;
	g_auto(GStrv) operands = flags_parse(parser, arguments, &flags, &options, &error);

	if (!operands)
		return usage_error("%s", error->message);
	if (operands[0])
		return usage_error("list takes only flags; see `gpuvet list --help`");
	inventory_init(&inventory);
	inventory_probe(&inventory, &options);

	const bool is_listed = list_devices(&inventory, options.devices, &error);

	inventory_clear(&inventory);
	children_reap();
	if (is_listed)
		return EXIT_PASS;
	console_error(error);
	return code_facts(problem_code(error))->verdict == VERDICT_FAIL ? EXIT_FAIL : EXIT_ERROR;
}
