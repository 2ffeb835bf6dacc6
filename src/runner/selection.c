#include "runner/selection.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* Takes 1d:00.0 as lspci prints it, 0000:1d:00.0 as sysfs does, and nvidia-smi's longer domain. */
static bool names_address(const char *item, const char *address)
{
	const char *item_bus = strchr(item, ':');
	const char *bus = strchr(address, ':');
	char *end = NULL;

	if (!item_bus || !bus)
		return false;

	const uint64_t domain = g_ascii_strtoull(address, NULL, 16);

	if (!strchr(item_bus + 1, ':'))
		return domain == 0 && g_ascii_strcasecmp(item, bus + 1) == 0;
	return g_ascii_strtoull(item, &end, 16) == domain && end == item_bus &&
	       g_ascii_strcasecmp(item_bus, bus) == 0;
}

static bool names_device(const char *item, const struct device_info *device)
{
	guint64 index = 0;

	if (g_ascii_string_to_unsigned(item, 10, 0, G_MAXUINT64, &index, NULL))
		return index == device->index;
	return (*item && g_ascii_strcasecmp(item, device->uuid) == 0) ||
	       names_address(item, device->pci_address);
}

GArray *select_devices(const GArray *devices, const char *list, GError **error)
{
	g_auto(GStrv) items = g_strsplit(list ? list : "", ",", -1);
	g_autofree bool *named = g_new0(bool, devices->len + 1);

	for (char **item = items; *item; item++) {
		bool found = false;

		g_strstrip(*item);
		for (guint i = 0; i < devices->len; i++) {
			if (names_device(*item, &g_array_index(devices, struct device_info, i)))
				named[i] = found = true;
		}
		if (!found) {
			g_autofree char *quoted = text_quote(*item);

			set_problem(error, CODE_USAGE,
				    "--devices: %s is not the index, UUID or PCI address of any "
				    "device; see `gpuvet list`",
				    quoted);
			return NULL;
		}
	}
	GArray *selected = g_array_new(FALSE, FALSE, sizeof(struct device_info));

	for (guint i = 0; i < devices->len; i++) {
		if (!list || named[i])
			g_array_append_val(selected, g_array_index(devices, struct device_info, i));
	}
	return selected;
}

bool has_gpu_id(const GArray *devices, uint64_t gpu_id)
{
	for (guint i = 0; i < devices->len; i++) {
		if (g_array_index(devices, struct device_info, i).gpu_id == gpu_id)
			return true;
	}
	return false;
}

bool schedule_devices_exist(const struct schedule *schedule, const GArray *devices, GError **error)
{
	for (size_t i = 0; i < schedule->gpu_ids.count; i++) {
		if (!has_gpu_id(devices, schedule->gpu_ids.ids[i]))
			return set_problem(error, CODE_DEVICE_MISSING,
					   "no device has GPU id %" PRIu64,
					   schedule->gpu_ids.ids[i]);
	}
	for (size_t i = 0; i < schedule->indexes.count; i++) {
		if (schedule->indexes.ids[i] >= devices->len)
			return set_problem(error, CODE_DEVICE_MISSING,
					   "no device has index %" PRIu64 "; there %s %u",
					   schedule->indexes.ids[i],
					   devices->len == 1 ? "is" : "are", devices->len);
	}
	return true;
}

bool schedule_includes(const struct schedule *schedule, const struct device_info *device)
{
	if (schedule->pci_device_id && schedule->pci_device_id != device->pci_device_id)
		return false;
	if (schedule->lists_intersect && schedule->gpu_ids.count && schedule->indexes.count)
		return id_list_has(&schedule->gpu_ids, device->gpu_id) &&
		       id_list_has(&schedule->indexes, device->index);
	/* As in RVS, a list in one key beats `all` in the other. */
	return (!schedule->gpu_ids.count && !schedule->indexes.count) ||
	       id_list_has(&schedule->gpu_ids, device->gpu_id) ||
	       id_list_has(&schedule->indexes, device->index);
}
