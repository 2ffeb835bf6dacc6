#include "modules/link/sweep.h"

#include "base/clock.h"
#include "base/text.h"
#include "modules/inspect/link_state.h"
#include "platform/pcie.h"

#include <inttypes.h>

enum {
	LATENCY_PROBES = 16,
	LINK_READINGS = 3,
	WAKING_LINK_READINGS = 1000,
};

struct sweep {
	struct link_step *shared;
	struct transfer *transfers;
	size_t count;
	double end_s;
	double slowest_bytes_per_s; /* Of large blocks; a guess at first. */
	struct pcie_link pcie;
	unsigned link_readings;
	double sample_due_s, sampled_gb_per_s;
	double wall_s;		     /* Of the last copies, from the first start to the last end. */
	struct size_totals together; /* Likewise, of all timed copies of the largest size. */
};

double transfer_gb_per_s(const struct transfer *transfer)
{
	const struct size_totals *totals = &transfer->sizes[transfer->config->sizes.count - 1];

	return totals->bytes / totals->seconds / 1e9;
}

/* While copies are in flight, because an idle link drops to a lower generation. */
static void read_link(struct sweep *sweep)
{
	const struct device *device = sweep->shared->step->device;
	struct pcie_link now = { 0 };
	/* One that is still waking gets more looks. */
	const unsigned most_readings = sweep->pcie.generation < sweep->pcie.max_generation
					       ? WAKING_LINK_READINGS
					       : LINK_READINGS;

	if (!device->platform->read_link || device->info.shares_host_memory ||
	    sweep->link_readings >= most_readings)
		return;
	sweep->link_readings++;
	device->platform->read_link(&device->info, &now);
	if (pcie_gb_per_s(now.generation, now.width) >=
	    pcie_gb_per_s(sweep->pcie.generation, sweep->pcie.width))
		sweep->pcie = now;
}

/* All transfers copy at once, and are verified only when all are done. `seconds` has one for each.
 */
static bool copy_together(struct sweep *sweep, uint64_t size, uint64_t copies, double *seconds,
			  GError **error)
{
	struct step *step = sweep->shared->step;
	const double bytes = (double)(size * copies);

	step_heartbeat(step, "copying",
		       10 * bytes * (double)sweep->count / sweep->slowest_bytes_per_s);

	const double start_s = clock_now_s();

	for (size_t i = 0; i < sweep->count; i++) {
		if (!transfer_start(&sweep->transfers[i], size, copies, error))
			return false;
	}
	if (size == largest_block(sweep->shared->config))
		read_link(sweep);
	for (size_t i = 0; i < sweep->count; i++) {
		if (!transfer_wait(&sweep->transfers[i], &seconds[i], error))
			return false;
	}
	sweep->wall_s = fmax(clock_now_s() - start_s, 1e-6);
	for (size_t i = 0; i < sweep->count; i++) {
		const struct link_info *link = &sweep->transfers[i].link;

		if (transfer_verify(&sweep->transfers[i], size * copies, error))
			continue;
		g_prefix_error(error, "from %s to %s in blocks of %" PRIu64 " bytes, ",
			       link->source, link->destination, size);
		step_evidence(step, json_pack("{sssssI}", "source", link->source, "destination",
					      link->destination, "block_bytes", (json_int_t)size));
		return false;
	}
	step->checked += copies * sweep->count;
	sweep->shared->bytes_verified += bytes * (double)sweep->count;
	return true;
}

static uint64_t copies_with_room(const struct sweep *sweep, uint64_t size)
{
	uint64_t copies = MAX_QUEUED_COPIES;

	for (size_t i = 0; i < sweep->count; i++)
		copies = smaller(copies, sweep->transfers[i].bytes / size);
	return copies;
}

static bool run_calls(struct sweep *sweep, size_t size_index, uint64_t calls, bool is_timed,
		      GError **error)
{
	const struct link_step *shared = sweep->shared;
	const uint64_t size = shared->config->sizes.items[size_index];
	const uint64_t together = copies_with_room(sweep, size);
	const bool is_forced = shared->step->options->duration_s > 0;
	g_autofree double *seconds = g_new(double, sweep->count);

	for (uint64_t done = 0;
	     done < calls && !(done && is_forced && clock_now_s() >= sweep->end_s);) {
		const uint64_t copies = smaller(calls - done, together);

		if (!copy_together(sweep, size, copies, seconds, error))
			return false;
		done += copies;
		if (is_timed && size == largest_block(sweep->shared->config)) {
			sweep->together.bytes += (double)(size * copies * sweep->count);
			sweep->together.seconds += sweep->wall_s;
		}
		sweep->sampled_gb_per_s = 0;
		for (size_t i = 0; is_timed && i < sweep->count; i++) {
			sweep->transfers[i].sizes[size_index].bytes += (double)(size * copies);
			sweep->transfers[i].sizes[size_index].seconds += seconds[i];
			sweep->sampled_gb_per_s += (double)(size * copies) / seconds[i] / 1e9;
		}
	}
	return true;
}

/* The quickest copy of one word, each transfer alone. */
static bool probe_latency(const struct sweep *sweep, GError **error)
{
	for (size_t i = 0; i < sweep->count; i++) {
		struct sweep alone = *sweep;

		alone.transfers = &sweep->transfers[i];
		alone.count = 1;
		alone.transfers->latency_s = (double)INFINITY;
		for (int probe = 0; probe < LATENCY_PROBES; probe++) {
			double seconds = 0;

			if (!copy_together(&alone, WORD_BYTES, 1, &seconds, error))
				return false;
			alone.transfers->latency_s = fmin(alone.transfers->latency_s, seconds);
		}
	}
	return true;
}

static void show_progress(struct sweep *sweep)
{
	const struct link_step *shared = sweep->shared;
	const double interval_s = (double)shared->config->log_interval_ms / 1000;
	const double now_s = clock_now_s();

	if (shared->share_s > 0)
		step_set_progress(shared->step,
				  fmax(sweep->end_s - now_s, 0) +
					  (double)shared->sweeps_left * shared->share_s,
				  sweep->sampled_gb_per_s, BANDWIDTH_UNIT);
	if (interval_s > 0 && now_s >= sweep->sample_due_s) {
		step_sample(shared->step, "rate", sweep->sampled_gb_per_s, BANDWIDTH_UNIT);
		sweep->sample_due_s = now_s + interval_s;
	}
}

static bool run_sweeps(struct sweep *sweep, GError **error)
{
	const struct link_config *config = sweep->shared->config;
	bool is_first = true;

	step_meet(sweep->shared->step);
	sweep->end_s = clock_now_s() + sweep->shared->share_s;
	sweep->sample_due_s = clock_now_s() + (double)config->log_interval_ms / 1000;
	for (; is_first || clock_now_s() < sweep->end_s; is_first = false) {
		for (size_t size = 0; size < config->sizes.count; size++) {
			if ((is_first &&
			     !run_calls(sweep, size, config->warm_calls, false, error)) ||
			    !run_calls(sweep, size, config->hot_calls, true, error))
				return false;
		}
		sweep->slowest_bytes_per_s = 1e9 * sweep->sampled_gb_per_s / (double)sweep->count;
		show_progress(sweep);
	}
	sweep->shared->together_gb_per_s = sweep->together.bytes / sweep->together.seconds / 1e9;
	return probe_latency(sweep, error);
}

/* The share of the theoretical rate below which a healthy link would not fall. */
static double worrying_share(const struct sweep *sweep)
{
	const uint64_t large_bytes = UINT64_C(16) << 20;

	const struct link_config *config = sweep->shared->config;
	const struct step *step = sweep->shared->step;
	const bool has_company =
		sweep->count > 1 || (step->is_parallel && step->devices_in_round > 1);

	if (largest_block(config) < large_bytes ||
	    (config->executor == EXECUTOR_KERNEL && config->copy_blocks < HOST_LINK_BLOCKS))
		return 0;
	/* Devices may share a switch, and both directions the host's memory. */
	return has_company ? 0.2 : 0.45;
}

/* A light load may not wake a link that is saving power, so it is given a heavy one. */
static bool judge_link(const struct sweep *sweep, GError **error)
{
	struct link_step *shared = sweep->shared;
	struct pcie_link link = sweep->pcie;
	bool crosses_pcie = false;

	for (size_t i = 0; i < sweep->count; i++)
		crosses_pcie |= sweep->transfers[i].crosses_pcie;
	if (!crosses_pcie || shared->has_judged_link ||
	    !link_state_is_slow(shared->step->info, &link))
		return true;
	shared->has_judged_link = true;
	if (worrying_share(sweep) == 0 && link_state_may_be_faulty(shared->step->info, &link) &&
	    !link_state_wake(shared->step, link.max_generation, link.max_width, &link, error))
		return false;

	g_autofree char *fault = link_state_fault(shared->step, &link);

	if (fault)
		step_fail(shared->step, CODE_LINK_FAULT, "%s", fault);
	return true;
}

static void name_pcie_path(const struct sweep *sweep, struct transfer *transfer)
{
	const struct pcie_link *pcie = &sweep->pcie;
	const double now = pcie_gb_per_s(pcie->generation, pcie->width);

	if (!transfer->crosses_pcie || now == 0)
		return;
	/* By what the link should do, so that one that has trained down shows as slow. */
	transfer->theory_gb_per_s = fmax(pcie_gb_per_s(pcie->max_generation, pcie->max_width), now);
	g_snprintf(transfer->link.path, sizeof(transfer->link.path), "PCIe %u x%u",
		   pcie->generation, pcie->width);
}

static char *name_of(const struct transfer *transfer)
{
	return g_strdup_printf("%s to %s", transfer->link.source, transfer->link.destination);
}

void transfer_judge(const struct transfer *transfer, const struct rate_floor *floor, size_t sharers)
{
	g_autofree char *what = name_of(transfer);
	/* A guest cannot see the hops above its card, which may be two generations older. */
	const double hidden_hops = transfer->step->info->is_in_vm ? 0.25 : 1;
	const struct measured_rate rate = { what, transfer_gb_per_s(transfer),
					    transfer->theory_gb_per_s / (double)sharers,
					    transfer->worrying_share,
					    transfer->worrying_share * hidden_hops };

	rate_floor_judge(floor, transfer->step, &rate);
}

static void report(const struct sweep *sweep, struct transfer *transfer)
{
	struct link_step *shared = sweep->shared;
	const struct numbers *sizes = &shared->config->sizes;
	g_autofree char *what = name_of(transfer);
	g_autoptr(GString) by_size = g_string_new(NULL);

	name_pcie_path(sweep, transfer);
	transfer->worrying_share = worrying_share(sweep);

	struct link_info link = transfer->link;
	g_autofree char *speed = rate_text(transfer_gb_per_s(transfer), transfer->theory_gb_per_s);

	link.block_bytes = WORD_BYTES;
	step_measure_link(shared->step, &link, "link_latency", transfer->latency_s * 1e6, "us");
	link.block_bytes = largest_block(shared->config);
	step_measure_link(shared->step, &link, "link_time",
			  transfer->sizes[sizes->count - 1].seconds, "s");
	for (size_t i = 0; i < sizes->count; i++) {
		const double gb_per_s = transfer->sizes[i].bytes / transfer->sizes[i].seconds / 1e9;
		g_autofree char *size = text_bytes((double)sizes->items[i]);

		link.block_bytes = sizes->items[i];
		link.is_headline = i + 1 == sizes->count;
		step_measure_link(shared->step, &link, "link_rate", gb_per_s, BANDWIDTH_UNIT);
		g_string_append_printf(by_size, "%s%s %.3g", i ? ", " : "", size, gb_per_s);
	}
	step_note(shared->step, "%s (%s): %s, latency %.1f us", what, link.path, speed,
		  transfer->latency_s * 1e6);
	if (sizes->count > 1)
		step_note(shared->step, "%s in " BANDWIDTH_UNIT " by size: %s", what, by_size->str);
}

bool link_sweep(struct link_step *link_step, struct transfer *transfers, size_t count,
		GError **error)
{
	struct step *step = link_step->step;
	const double forced_s = step->options->duration_s;
	const double round_s = chosen_duration_s(forced_s, link_step->config->duration_ms);
	struct sweep sweep = { link_step, transfers, count, .slowest_bytes_per_s = 1e8 };
	bool is_whole = true;

	if (link_step->share_s == 0)
		link_step->share_s = round_s / (double)link_step->sweeps_left /
				     (step->is_parallel ? 1 : step->devices_in_round);
	link_step->sweeps_left--;
	for (size_t i = 0; is_whole && i < count; i++) {
		step_heartbeat(step, "preparing buffers", start_up_allowance_s(step->options));
		is_whole = transfer_open(&transfers[i], step, link_step->config, count, error);
	}
	is_whole = is_whole && run_sweeps(&sweep, error) && judge_link(&sweep, error);
	for (size_t i = 0; i < count; i++) {
		if (is_whole)
			report(&sweep, &transfers[i]);
		transfer_close(&transfers[i]);
	}
	return is_whole;
}

bool link_step_pass(const struct link_step *link_step, const char *summary)
{
	struct step *step = link_step->step;
	g_autofree char *bytes = text_bytes(link_step->bytes_verified);

	step_measure(step, "bytes_verified", link_step->bytes_verified, "B");
	return step_pass(step, "%s; %" PRIu64 " copies verified, %s in all", summary, step->checked,
			 bytes);
}
