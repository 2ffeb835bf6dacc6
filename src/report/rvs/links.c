/* pebb and pbqt. Transfers are numbered "i of n", so their lines wait for the round's end. */
#include "report/rvs/dialects.h"
#include "report/rvs/tables.h"

#include <string.h>

/* The weights that AMD's driver usually gives a hop. */
enum {
	PCIE_DISTANCE = 20,
	FABRIC_DISTANCE = 15,
};

static struct rvs_transfer *transfer_at(const struct rvs_action *action, guint index)
{
	return &g_array_index(action->transfers, struct rvs_transfer, index);
}

/* The number in "gpu3" or "cpu1". */
static uint32_t end_number(const char *end)
{
	return (uint32_t)g_ascii_strtoull(end + strcspn(end, G_CSET_DIGITS), NULL, 10);
}

static const struct device_info *end_device(const struct rvs_action *action, const char *end)
{
	const struct device_info *device = &g_array_index(action->devices, struct device_info, 0);

	for (guint i = 1; i < action->devices->len && device->index != end_number(end); i++)
		device++;
	return device;
}

static char *device_label(const struct device_info *device)
{
	return g_strdup_printf("[GPU:: %u - %5u - %s]", rvs_node_id(device), device->gpu_id,
			       rvs_address(device));
}

static char *pair_label(const struct rvs_action *action, const struct link_info *link)
{
	g_autofree char *source = device_label(end_device(action, link->source));
	g_autofree char *destination = device_label(end_device(action, link->destination));

	return g_strjoin(" ", source, destination, NULL);
}

static const char *interface(const struct link_info *link)
{
	static const char *const names[][2] = {
		{ "PCIe", "PCIe" },
		{ "xGMI", "XGMI" },
		{ "NVLink", "NVLink" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (g_str_has_prefix(link->path, names[i][0]))
			return names[i][1];
	}
	return "";
}

/* The way back follows the way out, and RVS gives their sum. */
static void collect_transfer(struct rvs_step *step, const struct event *event, bool is_two_way)
{
	GArray *transfers = step->action->transfers;

	if (!event->link || !event->link->is_headline)
		return;
	for (guint i = 0; is_two_way && i < transfers->len; i++) {
		struct rvs_transfer *outward = transfer_at(step->action, i);

		if (outward->step_id == step->id && outward->directions == 1) {
			outward->gb_per_s += event->quantity.value;
			outward->directions++;
			return;
		}
	}
	const struct rvs_transfer transfer = {
		.step_id = step->id,
		.device = step->device,
		.link = *event->link,
		.gb_per_s = event->quantity.value,
		.seconds = fmax(rvs_fact(step, "link_time"), 0),
		.directions = 1,
	};

	g_array_append_val(transfers, transfer);
}

static void settle_transfers(struct rvs_step *step)
{
	for (guint i = 0; i < step->action->transfers->len; i++) {
		if (transfer_at(step->action, i)->step_id == step->id)
			transfer_at(step->action, i)->has_passed = step->has_passed;
	}
}

/* Steps that run at once report in any order. */
static int by_step(const void *first, const void *second)
{
	const struct rvs_transfer *a = first;
	const struct rvs_transfer *b = second;

	return (a->step_id > b->step_id) - (a->step_id < b->step_id);
}

static void record_transfer(const struct rvs_action *action, const struct rvs_transfer *transfer,
			    const char *source_key, uint32_t source, uint32_t destination)
{
	json_t *record = json_object();

	rvs_put(record, source_key, "%u", source);
	rvs_put(record, "dstgpu", "%u", destination);
	rvs_put(record, "intf", "%s", interface(&transfer->link));
	if (transfer->directions)
		rvs_put(record, "throughput", "%.3f GBps", transfer->gb_per_s);
	else
		rvs_put(record, "throughput", "NA");
	rvs_put_pass(record, transfer->has_passed);
	json_array_append_new(action->records, record);
}

static void pebb_measurement(struct rvs_step *step, const struct event *event)
{
	collect_transfer(step, event,
			 rvs_switch(step->action, "host_to_device", true) &&
				 rvs_switch(step->action, "device_to_host", true));
}

static void pebb_end_round(struct rvs_action *action)
{
	const bool asks_to_host = rvs_switch(action, "device_to_host", true);
	const bool asks_to_device = rvs_switch(action, "host_to_device", true) || !asks_to_host;

	g_array_sort(action->transfers, by_step);
	for (guint i = 0; i < action->transfers->len; i++) {
		const struct rvs_transfer *transfer = transfer_at(action, i);
		const struct link_info *link = &transfer->link;
		const bool leaves_host = g_str_has_prefix(link->source, "cpu");
		const char *host = leaves_host ? link->source : link->destination;
		/* With transferbench the two ends set the way, whatever the switches say. */
		const bool has_one_way = transfer->directions == 1 &&
					 leaves_host != g_str_has_prefix(link->destination, "cpu");
		const bool to_device = has_one_way ? leaves_host : asks_to_device;
		const bool to_host = has_one_way ? !leaves_host : asks_to_host;
		const uint32_t node = g_str_has_prefix(host, "cpu") ? end_number(host) : 0;
		g_autofree char *gpu = device_label(transfer->device);

		rvs_say(action, RVS_RESULT, "pcie-bandwidth [CPU:: %u] %s distance:%d PCIe:%d",
			node, gpu, PCIE_DISTANCE, PCIE_DISTANCE);
		rvs_say(action, RVS_RESULT,
			"pcie-bandwidth [%2u/%u] [CPU:: %u] %s h2d::%s d2h::%s %.3f GBps duration: "
			"%f secs",
			i + 1, action->transfers->len, node, gpu, rvs_bool(to_device),
			rvs_bool(to_host), transfer->gb_per_s, transfer->seconds);
		record_transfer(action, transfer, "srccpu", node, transfer->device->gpu_id);
	}
}

static bool is_all_to_all(const struct rvs_action *action)
{
	return g_ascii_strcasecmp(rvs_setting(action, "transferbench_test", ""), "alltoall") == 0;
}

static void report_peers(struct rvs_step *step, const struct link_info *link, double hops)
{
	struct rvs_action *action = step->action;
	g_autofree char *pair = pair_label(action, link);
	const char *type = interface(link);
	const double distance =
		hops * (strcmp(type, "PCIe") == 0 ? PCIE_DISTANCE : FABRIC_DISTANCE);
	const struct rvs_transfer unmeasured = { step->id, step->device, .link = *link };

	if (link->is_indirect)
		rvs_say(action, RVS_RESULT, "p2p %s peers:false distance:-1", pair);
	else if (*type)
		rvs_say(action, RVS_RESULT, "p2p %s peers:true distance:%.0f %s:%.0f", pair,
			distance, type, distance);
	if (!rvs_switch(action, "test_bandwidth", true))
		g_array_append_val(action->transfers, unmeasured);
}

static void pbqt_measurement(struct rvs_step *step, const struct event *event)
{
	if (strcmp(event->quantity.name, "link_hops") == 0)
		report_peers(step, event->link, event->quantity.value);
	else
		collect_transfer(step, event,
				 rvs_switch(step->action, "bidirectional", false) &&
					 !is_all_to_all(step->action));
}

static void say_all_to_all_totals(const struct rvs_action *action)
{
	const guint count = action->transfers->len;
	double own = 0, total = 0;
	unsigned devices = 0;

	for (guint i = 0; i < count; i++) {
		const struct rvs_transfer *transfer = transfer_at(action, i);

		own += transfer->gb_per_s;
		if (i + 1 < count && transfer[1].step_id == transfer->step_id)
			continue;

		g_autofree char *gpu = device_label(transfer->device);

		rvs_say(action, RVS_RESULT,
			"a2a-gpu-bandwidth %s Aggregate peer bandwidth: %.3f GBps", gpu, own);
		total += own;
		own = 0;
		devices++;
	}
	if (total > 0)
		rvs_say(action, RVS_RESULT,
			"a2a-bandwidth [%u GPUs][%u p2p transfers] Aggregate bandwidth: %.3f GBps",
			devices, count, total);
}

static void pbqt_end_round(struct rvs_action *action)
{
	const guint count = action->transfers->len;

	g_array_sort(action->transfers, by_step);
	for (guint i = 0; i < count; i++) {
		const struct rvs_transfer *transfer = transfer_at(action, i);
		const struct link_info *link = &transfer->link;
		g_autofree char *pair = pair_label(action, link);
		const char *detour = link->is_indirect ? " (through the host)" : "";

		if (transfer->directions && is_all_to_all(action))
			rvs_say(action, RVS_RESULT, "a2a-p2p-bandwidth[%2u/%u] %s %.3f GBps%s",
				i + 1, count, pair, transfer->gb_per_s, detour);
		else if (transfer->directions)
			rvs_say(action, RVS_RESULT,
				"p2p-bandwidth[%2u/%u] %s bidirectional: %s %.3f GBps duration: %f "
				"secs%s",
				i + 1, count, pair, rvs_bool(transfer->directions == 2),
				transfer->gb_per_s, transfer->seconds, detour);
		record_transfer(action, transfer, "srcgpu", transfer->device->gpu_id,
				end_device(action, link->destination)->gpu_id);
	}
	if (is_all_to_all(action) && rvs_switch(action, "test_bandwidth", true))
		say_all_to_all_totals(action);
}

const struct rvs_dialect rvs_link_dialects[] = {
	{ "pebb", .measurement = pebb_measurement, .end = settle_transfers,
	  .end_round = pebb_end_round },
	{ "pbqt", .measurement = pbqt_measurement, .end = settle_transfers,
	  .end_round = pbqt_end_round },
	{ 0 },
};
