#include "runner/gate_log.h"

#include "base/clock.h"
#include "health/bus.h"
#include "health/kernel_rules.h"
#include "results/history.h"

/* It has no gate, and the comparison with the bus cannot notice it. */
static void report_vanished_gpu(struct gates *gates, const struct kernel_message *message)
{
	struct device_info lost = { 0 };

	if (gates->has_lost_gpu || !kernel_message_loses_gpu(message, &lost) ||
	    bus_has(lost.pci_address))
		return;
	for (guint i = 0; i < gates->count; i++) {
		if (kernel_message_names(message, gates->each[i].device))
			return;
	}

	g_autofree char *logged = kernel_message_dated(message);
	g_autofree char *text =
		g_strdup_printf("the GPU at %s has left the PCI bus: %s", lost.pci_address, logged);

	gates->has_lost_gpu = true;
	/* Whoever names devices asks for a verdict on those alone. */
	if (gates->options->devices || bus_mask_in_force(lost.platform))
		events_emit_warning(gates->events, "%s", text);
	else
		events_emit_problem(gates->events, CODE_GPU_MISSING, text);
}

/* Messages from before `history_ends_s` are history. */
static void read_log(struct gates *gates, double history_ends_s)
{
	const double whole_since_s = gates->log.whole_since_s;
	struct kernel_message message;

	while (kernel_log_next(&gates->log, &message)) {
		if (message.time_s >= history_ends_s)
			report_vanished_gpu(gates, &message);
		for (guint i = 0; i < gates->count; i++) {
			struct gate *gate = &gates->each[i];
			/* Some conformance cases make a fault on purpose. */
			const enum message_age age =
				gate->step && !gate->is_batch ? AGE_OUR_WORK : AGE_RECENT;

			judge_kernel_message(&message,
					     message.time_s < history_ends_s ? AGE_HISTORY : age,
					     gate->device, &gate->findings);
		}
	}
	if (gates->log.whole_since_s <= fmax(whole_since_s, history_ends_s))
		return;
	for (guint i = 0; i < gates->count; i++) {
		if (*gates->each[i].device->pci_address)
			findings_add(&gates->each[i].findings, CODE_PASS,
				     "the kernel has overwritten part of the log to be checked");
	}
}

void gates_read_log(struct gates *gates)
{
	read_log(gates, 0);
}

void gates_open_log(struct gates *gates)
{
	const struct run_options *options = gates->options;
	g_autoptr(GError) error = NULL;

	if (!kernel_log_open(&gates->log, &error) && gates->looks_back) {
		g_prefix_error(&error, "--since needs the kernel's log: ");
		events_emit_problem(gates->events, CODE_HEALTH_UNKNOWN, error->message);
	}

	/* The log's clock drifts from ours, so by default history is whatever is there already. */
	const double look_back_s =
		fmax(options->look_back_s,
		     options->history ? clock_unix_s() - options->history->start_s : 0);

	read_log(gates, look_back_s > 0 ? gates->start_s - look_back_s : (double)INFINITY);
}
