#include "runner/replay.h"

#include <string.h>

char *replay_on(const struct run_options *options, const char *command, const GArray *devices,
		const struct device_info *only, const json_t *evidence)
{
	GString *text = g_string_new(command);
	const char *separator = options->replays_as_rvs ? " -i " : " --devices ";

	if (options->look_back_s > 0 && json_object_get(evidence, "kernel_log") &&
	    !strstr(text->str, " --since "))
		g_string_append_printf(text, " --since @%.0f", options->since_unix_s);
	for (guint i = 0; devices && i < devices->len; i++) {
		const struct device_info *device = &g_array_index(devices, struct device_info, i);

		if (only && device->index != only->index)
			continue;
		if (*device->uuid && !options->replays_as_rvs)
			g_string_append_printf(text, "%s%s", separator, device->uuid);
		else
			g_string_append_printf(text, "%s%u", separator, device->index);
		separator = ",";
	}
	return g_string_free(text, FALSE);
}
