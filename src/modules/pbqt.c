/* pbqt: transfers from a device to each of its peers. */
#include "base/text.h"
#include "modules/link/sweep.h"
#include "modules/modules.h"
#include "runner/selection.h"

#include <inttypes.h>
#include <string.h>

enum a2a_mode {
	A2A_COPY,
	A2A_READ,
	A2A_WRITE,
};

struct pbqt_config {
	struct id_list peers;
	uint64_t peer_pci_device_id;
	bool tests_bandwidth, is_two_way, requires_peers;
	int is_all_to_all;
	uint64_t a2a_mode, a2a_gpus;
	bool a2a_direct, includes_self, pulls;
	struct link_config link;
};

static const struct option_word tests[] = { { "p2p", false }, { "alltoall", true }, { 0 } };

#define UINT(field) OPTION_UINT(struct pbqt_config, field)
#define BOOL(field) OPTION_BOOL(struct pbqt_config, field)

static const struct option_spec pbqt_options[] = {
	{ "peers", OPTION_IDS(struct pbqt_config, peers), .fallback = "all",
	  .help = "GPU ids of the destinations. One that is listed must be a direct peer." },
	{ "require_peers", BOOL(requires_peers), .fallback = "false",
	  .help = "Fail, and not just warn, where any pair cannot reach each other directly." },
	{ "peer_deviceid", UINT(peer_pci_device_id), .fallback = "0", .max = 65535,
	  .help = "Keep only destinations with this PCI device id; 0 keeps all." },
	{ "test_bandwidth", BOOL(tests_bandwidth), .fallback = "true",
	  .help = "False only asks which pairs are peers." },
	{ "bidirectional", BOOL(is_two_way), .fallback = "false", .help = "Both ways at once." },
	{ "transferbench_test", OPTION_WORD(struct pbqt_config, is_all_to_all), .words = tests,
	  .fallback = "p2p",
	  .help = "alltoall runs all pairs together, whatever `device` and `peers` say." },
	{ "a2a_mode", UINT(a2a_mode), .fallback = "0", .max = A2A_WRITE,
	  .help = "In alltoall, 0 copies, 1 only reads and 2 only writes." },
	{ "a2a_direct", BOOL(a2a_direct), .fallback = "true",
	  .help = "In alltoall, keep only peers that are one hop apart." },
	{ "a2a_num_gpus", UINT(a2a_gpus), .fallback = "0",
	  .help = "In alltoall, keep only the first so many devices; 0 keeps all." },
	{ "a2a_local", BOOL(includes_self), .fallback = "false",
	  .help = "Also copy within each device. This works in p2p too." },
	{ "use_remote_read", BOOL(pulls), .fallback = "false",
	  .help = "The destination does the copying, and not the source." },
	{ 0 },
};

struct pair {
	struct device *peer;
	struct peer_link link;
	bool is_self;
	double gb_per_s; /* Of the slower way. */
};

static const struct device_info *peer_at(const struct step *step, guint index)
{
	return &g_array_index(step->peers, struct device_info, index);
}

static bool is_in_group(const struct pbqt_config *config, const struct step *step, uint32_t index)
{
	return !config->is_all_to_all || config->a2a_gpus == 0 ||
	       config->a2a_gpus >= step->peers->len ||
	       index < peer_at(step, (guint)config->a2a_gpus)->index;
}

static bool is_destination(const struct pbqt_config *config, const struct step *step,
			   const struct device_info *peer)
{
	if (peer->index == step->info->index)
		return config->includes_self;
	return strcmp(peer->platform, step->info->platform) == 0 &&
	       is_in_group(config, step, peer->index) &&
	       (!config->peers.count || id_list_has(&config->peers, peer->gpu_id)) &&
	       (!config->peer_pci_device_id || config->peer_pci_device_id == peer->pci_device_id);
}

static bool listed_peers_exist(const struct pbqt_config *config, const struct step *step,
			       GError **error)
{
	/* --devices leaves some out on purpose. */
	for (size_t i = 0; !step->options->devices && i < config->peers.count; i++) {
		if (!has_gpu_id(step->peers, config->peers.ids[i]))
			return set_problem(error, CODE_DEVICE_MISSING,
					   "peers lists GPU id %" PRIu64 ", which no device has",
					   config->peers.ids[i]);
	}
	return true;
}

static bool connect_pair(const struct step *step, const struct device_info *info, struct pair *pair,
			 GError **error)
{
	const struct platform *platform = step->device->platform;
	struct peer_link back = { 0 };

	*pair = (struct pair){ .peer = device_open(platform, info, error),
			       .is_self = info->index == step->info->index };
	if (!pair->peer || pair->is_self || !platform->connect)
		return pair->peer != NULL;
	if (!platform->connect(step->device, info, &pair->link, error) ||
	    !platform->connect(pair->peer, step->info, &back, error))
		return false;
	if (back.kind == PEER_NONE)
		pair->link = back;
	return true;
}

static bool is_indirect(const struct pair *pair)
{
	return !pair->is_self && pair->link.kind == PEER_NONE;
}

static const char *path_name(const struct pair *pair)
{
	static const char *const names[] = {
		[PEER_NONE] = "through the host",
		[PEER_PCIE] = "PCIe",
		[PEER_NVLINK] = "NVLink",
		[PEER_XGMI] = "xGMI",
	};

	return pair->is_self ? "local" : names[pair->link.kind];
}

/* Only a copy can go through the host, and an all-to-all may want none that does. */
static bool is_left_out(const struct pbqt_config *config, const struct pair *pair)
{
	return config->is_all_to_all &&
	       (is_indirect(pair) ? config->a2a_direct || config->a2a_mode != A2A_COPY
				  : config->a2a_direct && pair->link.hops > 1);
}

static void judge_pair(const struct pbqt_config *config, struct step *step, const struct pair *pair)
{
	g_autofree char *names =
		g_strdup_printf("gpu%u and gpu%u", step->info->index, pair->peer->info.index);
	struct link_info link = { .is_indirect = is_indirect(pair) };

	g_snprintf(link.source, sizeof(link.source), "gpu%u", step->info->index);
	g_snprintf(link.destination, sizeof(link.destination), "gpu%u", pair->peer->info.index);
	g_strlcpy(link.path, path_name(pair), sizeof(link.path));
	step_measure_link(step, &link, "link_hops", link.is_indirect ? 0 : pair->link.hops, "");
	if (!is_indirect(pair) && !config->tests_bandwidth)
		step_note(step, "%s are peers (%s)", names, path_name(pair));
	else if (is_indirect(pair) && (config->requires_peers || config->peers.count))
		step_fail(step, CODE_NOT_PEERS, "%s cannot reach each other directly", names);
	else if (is_indirect(pair))
		step_warn(step, "%s are not peers, so %s", names,
			  is_left_out(config, pair) ? "no copy between them is tested"
						    : "copies between them go through the host");
}

static bool find_pairs(const struct pbqt_config *config, struct step *step, GArray *pairs,
		       GError **error)
{
	for (guint i = 0; i < step->peers->len; i++) {
		struct pair pair;

		if (!is_destination(config, step, peer_at(step, i)))
			continue;
		step_heartbeat(step, "opening a peer", start_up_allowance_s(step->options));
		if (!connect_pair(step, peer_at(step, i), &pair, error))
			return false;
		judge_pair(config, step, &pair);
		if (!is_left_out(config, &pair))
			g_array_append_val(pairs, pair);
	}
	return true;
}

static bool add_transfer(const struct pbqt_config *config, const struct step *step,
			 const struct pair *pair, bool is_reverse, GArray *transfers,
			 GError **error)
{
	struct device *source = is_reverse ? pair->peer : step->device;
	struct device *destination = is_reverse ? step->device : pair->peer;
	const enum a2a_mode mode =
		config->is_all_to_all ? (enum a2a_mode)config->a2a_mode : A2A_COPY;
	struct transfer transfer = {
		.from = { mode == A2A_WRITE ? PLACE_NOWHERE : PLACE_DEVICE, source, 0 },
		.to = { mode == A2A_READ ? PLACE_NOWHERE : PLACE_DEVICE, destination, 0 },
		.driver = device_open(source->platform,
				      &(config->pulls ? destination : source)->info, error),
		.link.is_indirect = is_indirect(pair),
		.crosses_pcie = pair->link.kind == PEER_PCIE,
	};

	if (!transfer.driver)
		return false;
	g_strlcpy(transfer.link.path, path_name(pair), sizeof(transfer.link.path));
	g_snprintf(transfer.link.source, sizeof(transfer.link.source), "gpu%u", source->info.index);
	g_snprintf(transfer.link.destination, sizeof(transfer.link.destination), "gpu%u",
		   destination->info.index);
	g_array_append_val(transfers, transfer);
	return true;
}

/* A fabric's theoretical rate is unknown, but links of one kind should be alike. */
static void warn_of_slow_pairs(struct step *step, const GArray *pairs)
{
	/* Some boards join pairs by one link and others by four. */
	const double far_below = 0.2;

	for (guint i = 0; i < pairs->len; i++) {
		const struct pair *pair = &g_array_index(pairs, struct pair, i);
		double fastest = 0;

		for (guint j = 0; j < pairs->len; j++) {
			const struct pair *other = &g_array_index(pairs, struct pair, j);

			if (other->is_self == pair->is_self &&
			    other->link.kind == pair->link.kind &&
			    other->link.hops == pair->link.hops)
				fastest = fmax(fastest, other->gb_per_s);
		}
		if (pair->gb_per_s < far_below * fastest)
			step_warn(step,
				  "the link to gpu%u moved only %.3g " BANDWIDTH_UNIT
				  ", where another like it moved %.3g",
				  pair->peer->info.index, pair->gb_per_s, fastest);
	}
}

static bool measure_pairs(const struct pbqt_config *config, struct link_step *link_step,
			  const GArray *pairs, GError **error)
{
	struct step *step = link_step->step;
	const guint together = step->is_parallel ? pairs->len : 1;
	const guint ways = config->is_two_way ? 2 : 1;
	double slowest = (double)INFINITY;
	double total = 0;

	link_step->sweeps_left = pairs->len / together;
	for (guint first = 0; first < pairs->len; first += together) {
		g_autoptr(GArray) transfers = g_array_new(FALSE, FALSE, sizeof(struct transfer));

		for (guint i = first; i < first + together; i++) {
			const struct pair *pair = &g_array_index(pairs, struct pair, i);

			if (!add_transfer(config, step, pair, false, transfers, error) ||
			    (config->is_two_way &&
			     !add_transfer(config, step, pair, true, transfers, error)))
				return false;
		}
		if (!link_sweep(link_step, &g_array_index(transfers, struct transfer, 0),
				transfers->len, error))
			return false;
		for (guint i = 0; i < transfers->len; i++) {
			const struct transfer *transfer =
				&g_array_index(transfers, struct transfer, i);
			struct pair *pair = &g_array_index(pairs, struct pair, first + i / ways);
			const double gb_per_s = transfer_gb_per_s(transfer);

			/* In a parallel round the peers' own steps send over the same PCIe link. */
			transfer_judge(transfer, &config->link.floor,
				       step->is_parallel ? transfers->len : 1);
			pair->gb_per_s = i % ways ? fmin(pair->gb_per_s, gb_per_s) : gb_per_s;

			slowest = fmin(slowest, gb_per_s);
			total += gb_per_s;
		}
	}
	g_autofree char *speed = rate_text(slowest, 0);
	g_autoptr(GString) summary = g_string_new(NULL);

	g_string_printf(summary, "at least %s to %u destination%s", speed, pairs->len,
			plural_s(pairs->len));
	if (step->is_parallel) {
		/* Copies that the device made one after another each have the full rate. */
		const double together_rate = fmin(total, link_step->together_gb_per_s);

		step_measure(step, "total_rate", together_rate, BANDWIDTH_UNIT);
		g_string_append_printf(summary, ", %.1f " BANDWIDTH_UNIT " together",
				       together_rate);
	}
	warn_of_slow_pairs(step, pairs);
	/* By the mean, since the slowest link of every device leads to the same slow one. */
	rate_floor_compare(&config->link.floor, step, "mean_rate", total / pairs->len / ways, 0);
	return link_step_pass(link_step, summary->str);
}

static bool count_peers(struct step *step, const GArray *pairs, GError **error)
{
	for (guint i = 0; i < pairs->len; i++)
		step->checked += !is_indirect(&g_array_index(pairs, struct pair, i));
	if (step->checked == 0)
		return set_problem(error, CODE_UNSUPPORTED, "it has no peer");
	return step_pass(
		step, "%" PRIu64 " of %u destination%s can be reached directly; no data was moved",
		step->checked, pairs->len, plural_s(pairs->len));
}

static bool run_pbqt(struct step *step, const void *own_config, GError **error)
{
	const struct pbqt_config *config = own_config;
	struct link_step link_step = { .step = step, .config = &config->link };
	g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));

	if (!is_in_group(config, step, step->info->index))
		return set_problem(error, CODE_NOT_SELECTED,
				   "it is not among the first a2a_num_gpus devices");
	if (!listed_peers_exist(config, step, error) || !find_pairs(config, step, pairs, error))
		return false;
	if (pairs->len == 0)
		return set_problem(error, CODE_UNSUPPORTED, "%s",
				   step->peers->len == 1
					   ? "only one device is under test, so it has no peer"
					   : "the config and its links leave it no peer");
	return config->tests_bandwidth ? measure_pairs(config, &link_step, pairs, error)
				       : count_peers(step, pairs, error);
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct pbqt_config *config = test_case->config;
	struct schedule *schedule = &test_case->schedule;
	const struct rate_floor *floor = &config->link.floor;

	/* What it opens on its peers would otherwise hold their memory during later cases. */
	test_case->needs_own_worker = true;
	test_case->uses_peers = true;
	if (config->is_all_to_all) {
		schedule->parallel = true;
		schedule->gpu_ids.count = schedule->indexes.count = config->peers.count = 0;
		/* Each pair is met from both of its ends already. */
		config->is_two_way = false;
	}
	if (!config->tests_bandwidth && (floor->min_gb_per_s > 0 || floor->min_share > 0))
		return option_problem(
			source, "test_bandwidth", error,
			"min_rate and min_share need a rate to judge; set test_bandwidth to true");
	return link_config_finish(&config->link, test_case, source, error) &&
	       (!config->is_all_to_all || config->a2a_mode == A2A_COPY ||
		config->link.executor == EXECUTOR_KERNEL ||
		option_problem(source, "a2a_mode", error,
			       "a copy engine can only copy; use \"executor: gfx\""));
}

static void clear_config(void *config)
{
	g_free(((struct pbqt_config *)config)->peers.ids);
}

static char *describe(const void *own_config, double forced_s)
{
	const struct pbqt_config *config = own_config;
	g_autofree char *sweep = link_config_describe(&config->link, forced_s);

	if (!config->tests_bandwidth)
		return g_strdup("which devices are peers");
	return g_strdup_printf("%s%s %s", config->is_all_to_all ? "all to all" : "to each peer",
			       config->is_two_way ? " and back" : "", sweep);
}

static const struct option_group groups[] = {
	{ pbqt_options, 0 },
	{ link_options, offsetof(struct pbqt_config, link) },
	{ rate_floor_options, offsetof(struct pbqt_config, link.floor) },
	{ 0 },
};

MODULE(pbqt) = {
	.name = "pbqt",
	.summary = "Measures transfers between devices, and verifies every copy.",
	.config_size = sizeof(struct pbqt_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_pbqt,
	.clear_config = clear_config,
};
