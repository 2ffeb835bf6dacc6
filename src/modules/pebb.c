/* pebb: transfers between each of the host's NUMA nodes and a device. */
#include "modules/link/host_nodes.h"
#include "modules/link/sweep.h"
#include "modules/modules.h"

struct pebb_config {
	bool host_to_device, device_to_host;
	int source_memory, destination_memory;
	struct link_config link;
};

static const struct option_word memories[] = {
	{ "null", PLACE_NOWHERE },
	{ "cpu", PLACE_HOST },
	{ "gpu", PLACE_DEVICE },
	{ 0 },
};

static const struct option_spec pebb_options[] = {
	{ "host_to_device", OPTION_BOOL(struct pebb_config, host_to_device), .fallback = "true",
	  .help = "With the next key true as well, both ways at once. Both false is this way." },
	{ "device_to_host", OPTION_BOOL(struct pebb_config, device_to_host), .fallback = "true",
	  .help = "The other way." },
	{ "source_memory", OPTION_WORD(struct pebb_config, source_memory), .words = memories,
	  .fallback = "null",
	  .help = "With transferbench, where data comes from; null only writes." },
	{ "destination_memory", OPTION_WORD(struct pebb_config, destination_memory),
	  .words = memories, .fallback = "null",
	  .help = "With transferbench, where it goes; null only reads." },
	{ 0 },
};

static bool is_two_way(const struct pebb_config *config)
{
	return config->host_to_device && config->device_to_host;
}

static struct transfer plan_transfer(const struct pebb_config *config, struct device *device,
				     uint32_t node, bool is_reverse)
{
	const struct place source = { (enum place_kind)config->source_memory, device, node };
	const struct place destination = { (enum place_kind)config->destination_memory, device,
					   node };
	struct transfer transfer = {
		.from = is_reverse ? destination : source,
		.to = is_reverse ? source : destination,
		.driver = device,
		.queue = is_reverse ? QUEUE_SIDE : QUEUE_MAIN,
		.crosses_pcie = source.kind == PLACE_HOST || destination.kind == PLACE_HOST,
	};

	g_strlcpy(transfer.link.path, transfer.crosses_pcie ? "host link" : "local",
		  sizeof(transfer.link.path));
	return transfer;
}

/* A GPU on the host's own fabric shares its memory; any other is on PCIe. */
static bool has_link_type(const struct device_info *info, uint64_t link_type)
{
	const bool is_on_fabric = info->shares_host_memory && *info->pci_address;

	return link_type == 0 || link_type == (is_on_fabric ? LINK_TYPE_XGMI : LINK_TYPE_PCIE);
}

/* A far node is slowed by the host's own links, so floors spare it and only half as much warns. */
static void keep_nearer(struct transfer *best, const struct transfer *next)
{
	struct transfer farther = *next;

	if (!best->step || transfer_gb_per_s(next) > transfer_gb_per_s(best)) {
		farther = *best;
		*best = *next;
	}
	if (farther.step) {
		farther.worrying_share /= 2;
		transfer_judge(&farther, &(struct rate_floor){ 0 }, 1);
	}
}

static bool run_pebb(struct step *step, const void *own_config, GError **error)
{
	const struct pebb_config *config = own_config;
	const size_t ways = is_two_way(config) ? 2 : 1;

	if (!has_link_type(step->info, config->link.link_type))
		return set_problem(error, CODE_UNSUPPORTED,
				   "its link to the host is not of link_type %u",
				   (unsigned)config->link.link_type);

	g_autoptr(GArray) nodes = host_nodes(error);

	if (!nodes)
		return false;

	struct link_step link_step = { .step = step,
				       .config = &config->link,
				       .sweeps_left = nodes->len };
	g_autoptr(GString) summary = g_string_new(NULL);
	struct transfer best[2] = { 0 };
	struct rate_floor floor = config->link.floor;

	/* Then the buffers of some GPUs may be on their far socket. */
	if (step->info->is_in_vm || !host_nodes_can_be_chosen())
		floor.max_lag *= 3;
	for (guint i = 0; i < nodes->len; i++) {
		const uint32_t node = g_array_index(nodes, uint32_t, i);
		struct transfer transfers[2] = { plan_transfer(config, step->device, node, false),
						 plan_transfer(config, step->device, node, true) };

		if (!link_sweep(&link_step, transfers, ways, error))
			return false;
		for (size_t way = 0; way < ways; way++)
			keep_nearer(&best[way], &transfers[way]);
	}
	/* Each device is judged, and compared with its siblings, from the node that is nearest to
	 * it. */
	for (size_t way = 0; way < ways; way++) {
		g_autofree char *speed =
			rate_text(transfer_gb_per_s(&best[way]), best[way].theory_gb_per_s);

		transfer_judge(&best[way], &floor, 1);
		rate_floor_compare(&floor, step, way ? "best_return_rate" : "best_rate",
				   transfer_gb_per_s(&best[way]), best[way].theory_gb_per_s);
		g_string_append_printf(summary, "%s%s to %s %s", way ? ", " : "",
				       best[way].link.source, best[way].link.destination, speed);
	}
	return link_step_pass(&link_step, summary->str);
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct pebb_config *config = test_case->config;
	struct link_config *link = &config->link;
	const bool is_outward = config->host_to_device || !config->device_to_host;

	/* A short measurement can fall in a moment when the host's memory is busy. */
	test_case->retries = link->floor.is_automatic ? 2 : 0;
	if (test_case->schedule.parallel && link->b2b_block_size)
		link->sizes = (struct numbers){ { link->b2b_block_size }, 1 };
	if (!link_config_finish(link, test_case, source, error))
		return false;
	if (link->link_type && link->link_type != LINK_TYPE_PCIE &&
	    link->link_type != LINK_TYPE_XGMI)
		return option_problem(source, "link_type", error,
				      "there is no such link_type; use 2 for PCIe or 4 for xGMI");
	if (!link->is_transferbench) {
		if (config->source_memory != PLACE_NOWHERE ||
		    config->destination_memory != PLACE_NOWHERE)
			option_warn(source, "source_memory",
				    "source_memory and destination_memory are ignored without "
				    "\"transfer_method: transferbench\"");
		config->source_memory = is_outward ? PLACE_HOST : PLACE_DEVICE;
		config->destination_memory = is_outward ? PLACE_DEVICE : PLACE_HOST;
	}
	if (config->source_memory == PLACE_NOWHERE && config->destination_memory == PLACE_NOWHERE)
		return option_problem(
			source, "transfer_method", error,
			"both ends are null; set source_memory or destination_memory");
	return link->executor == EXECUTOR_KERNEL ||
	       (config->source_memory != PLACE_NOWHERE &&
		config->destination_memory != PLACE_NOWHERE) ||
	       option_problem(source, "executor", error, "a copy engine needs two ends; use gfx");
}

static char *describe(const void *own_config, double forced_s)
{
	const struct pebb_config *config = own_config;
	g_autofree char *sweep = link_config_describe(&config->link, forced_s);

	return g_strdup_printf("%s to %s%s %s", memories[config->source_memory].word,
			       memories[config->destination_memory].word,
			       is_two_way(config) ? " and back" : "", sweep);
}

static const struct option_group groups[] = {
	{ pebb_options, 0 },
	{ link_options, offsetof(struct pebb_config, link) },
	{ rate_floor_options, offsetof(struct pebb_config, link.floor) },
	{ 0 },
};

MODULE(pebb) = {
	.name = "pebb",
	.summary = "Measures transfers between the host and each device, and verifies every copy.",
	.config_size = sizeof(struct pebb_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_pebb,
};
