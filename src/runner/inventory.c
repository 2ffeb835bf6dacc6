#include "runner/inventory.h"

#include "base/clock.h"
#include "base/text.h"
#include "health/access.h"
#include "health/bus.h"
#include "platform/platform.h"
#include "runner/interrupt.h"

#include <string.h>

void inventory_init(struct inventory *inventory)
{
	*inventory = (struct inventory){
		.devices = g_array_new(FALSE, FALSE, sizeof(struct device_info)),
	};
}

void inventory_clear(struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->probe_count; i++) {
		child_kill(&inventory->probes[i].worker);
		g_clear_error(&inventory->probes[i].error);
	}
	g_array_unref(inventory->devices);
	*inventory = (struct inventory){ 0 };
}

static bool receive_devices(struct child *worker, GArray *devices, GError **error)
{
	struct message message;

	while (!interrupt_signal()) {
		enum child_news news = CHILD_NOTHING;

		children_poll(&worker, 1, &news);
		if (news == CHILD_HUNG || news == CHILD_DIED)
			return child_lost(worker, news, "listing the devices", error);
		if (news == CHILD_NOTHING || !message_receive(worker->socket, &message))
			continue;
		if (message.kind == MESSAGE_OUTCOME)
			return message.code == CODE_PASS ||
			       set_problem(error, message.code, "%s", message.text);
		g_array_append_val(devices, message.device);
	}
	return set_problem(error, CODE_INTERRUPTED, "interrupted while listing the devices");
}

static int by_address(const void *first, const void *second)
{
	const struct device_info *a = first;
	const struct device_info *b = second;
	const int order = strcmp(a->pci_address, b->pci_address);

	return order ? order : (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

void inventory_probe(struct inventory *inventory, const struct run_options *options)
{
	static const char *const gpu_platforms[MAX_PLATFORMS] = { "nvidia", "amd" };

	inventory->start_s = clock_now_s();
	inventory->probe_count = options->platform ? 1 : MAX_PLATFORMS;
	for (size_t i = 0; i < inventory->probe_count; i++) {
		struct platform_probe *probe = &inventory->probes[i];

		probe->name = options->platform ? options->platform : gpu_platforms[i];
		if (!worker_start(&probe->worker, probe->name, options, &probe->error))
			continue;
		message_send(probe->worker.socket, &(struct message){ .kind = MESSAGE_LIST });
		probe->worker.deadline_s =
			clock_now_s() + options->hang_timeout_s + start_up_allowance_s(options);
	}
	for (size_t i = 0; i < inventory->probe_count; i++) {
		struct platform_probe *probe = &inventory->probes[i];

		if (!probe->error &&
		    !receive_devices(&probe->worker, inventory->devices, &probe->error))
			child_kill(&probe->worker);
	}
	g_array_sort(inventory->devices, by_address);
	for (guint i = 0; i < inventory->devices->len; i++)
		g_array_index(inventory->devices, struct device_info, i).index = i;
}

static bool runtime_sees_nothing(const struct platform_probe *probe)
{
	return strcmp(probe->error->message, RUNTIME_SEES_NOTHING) == 0;
}

char *inventory_explain(const struct platform_probe *probe)
{
	const char *message = probe->error->message;

	if (!runtime_sees_nothing(probe) && problem_code(probe->error) != CODE_DRIVER)
		return g_strdup_printf("%s: %s", probe->name, message);

	g_autofree char *obstacle = access_obstacle(probe->name);
	const char *mask = bus_mask_in_force(probe->name);

	if (obstacle)
		return g_strdup_printf("%s: %s; %s", probe->name, message, obstacle);
	if (mask && runtime_sees_nothing(probe))
		return g_strdup_printf("%s: %s under %s=%s", probe->name, message, mask,
				       g_getenv(mask));
	return g_strdup_printf("%s: %s", probe->name, message);
}

bool inventory_is_whole(const struct inventory *inventory, GError **error)
{
	g_autoptr(GString) reasons = g_string_new(NULL);
	enum code code = CODE_NOT_BUILT;

	for (size_t i = 0; i < inventory->probe_count; i++) {
		const struct platform_probe *probe = &inventory->probes[i];

		/* Images for mixed fleets carry a runtime that has no driver to talk to. */
		if (!probe->error || bus_rules_out(probe->name, inventory->devices))
			continue;

		const enum code reason = problem_code(probe->error);
		g_autofree char *explanation = inventory_explain(probe);

		if (reason != CODE_NO_DEVICE && reason != CODE_NOT_BUILT)
			return set_problem(error, reason, "%s", explanation);
		if (reason == CODE_NO_DEVICE)
			code = CODE_NO_DEVICE;
		text_append_item(reasons, "; ", explanation);
	}
	return inventory->devices->len > 0 ||
	       set_problem(error, code, "no GPU found (%s)", reasons->str);
}

bool inventory_matches_bus(const struct inventory *inventory, size_t probe_index, GError **error)
{
	const struct platform_probe *probe = &inventory->probes[probe_index];
	const enum code reason = probe->error ? problem_code(probe->error) : CODE_PASS;
	const bool has_runtime = !probe->error || runtime_sees_nothing(probe);

	/* A runtime that is broken is an error already, and says nothing of the GPUs. */
	if (reason != CODE_PASS && reason != CODE_NO_DEVICE && reason != CODE_NOT_BUILT)
		return true;

	g_autofree char *missing = bus_missing_gpus(probe->name, inventory->devices, has_runtime);

	if (!missing)
		return true;
	if (has_runtime)
		return set_problem(error, CODE_GPU_MISSING,
				   "%s: on the PCI bus, but not seen by the runtime: %s",
				   probe->name, missing);
	return set_problem(error, reason == CODE_NOT_BUILT ? reason : CODE_LIBRARY_MISSING,
			   "%s: on the PCI bus, but not tested: %s; %s", probe->name, missing,
			   probe->error->message);
}

bool inventory_start_worker(struct inventory *inventory, const struct device_info *device,
			    const struct run_options *options, struct child *worker, GError **error)
{
	for (size_t i = 0; i < inventory->probe_count; i++) {
		struct platform_probe *probe = &inventory->probes[i];

		if (probe->worker.pid && strcmp(probe->name, device->platform) == 0) {
			*worker = probe->worker;
			probe->worker = (struct child){ 0 };
			return true;
		}
	}
	return worker_start(worker, device->platform, options, error);
}
