/* peqt: reports a device's PCIe capabilities, and holds them to the config's patterns. */
#include "base/text.h"
#include "input/pattern.h"
#include "modules/inspect/capabilities.h"
#include "modules/inspect/inspect.h"
#include "modules/inspect/link_state.h"
#include "modules/modules.h"

#include <string.h>

#define SPEED_NOW "link_stat_cur_speed"
#define WIDTH_NOW "link_stat_neg_width"

struct request {
	const char *name;
	const char *text;      /* Of the pattern. */
	const GRegex *pattern; /* NULL only reports the value. */
};

struct peqt_config {
	GPtrArray *entries;
	GArray *requests;
};

static const struct option_spec peqt_options[] = {
	{ "capability", OPTION_MAP(struct peqt_config, entries),
	  .help = "What to report, each with nothing or a regular expression that the whole value "
		  "must match. The names are `link_cap_max_speed`, `link_cap_max_width`, "
		  "`link_stat_cur_speed`, `link_stat_neg_width`, `slot_pwr_limit_value`, "
		  "`slot_physical_num`, `bus_id`, `device_id`, `vendor_id`, `kernel_driver`, "
		  "`dev_serial_num`, `atomic_op_routing`, `atomic_op_32_completer`, "
		  "`atomic_op_64_completer` and `atomic_op_128_CAS_completer`; with none, all of "
		  "these. A power budget is STATE_TYPE_RAIL: `D0` to `D3`; `PMEAux`, `Auxiliary`, "
		  "`Idle`, `Sustained` or `Maximum`; `Power_12V`, `Power_3_3V`, `Power_1_5V_1_8V` "
		  "or `Thermal`." },
	{ 0 },
};

struct inspection {
	struct step *step;
	struct capability_sources sources;
	bool link_may_be_idle; /* It is slow, and could not be loaded. */
	GString *wrong, *unjudged;
	uint64_t matched;
};

static const struct request *find_request(const struct peqt_config *config, const char *name)
{
	for (guint i = 0; i < config->requests->len; i++) {
		const struct request *request = &g_array_index(config->requests, struct request, i);

		if (strcmp(request->name, name) == 0)
			return request;
	}
	return NULL;
}

static bool test_request(const struct request *request, const char *value, bool *matches,
			 GError **error)
{
	bool has_answer = pattern_test(request->pattern, value, matches, error);

	/* AMD's configs write "any speed" as \d+ GT/s. No link runs at 2 GT/s. */
	if (has_answer && !*matches && strcmp(value, link_speed_name(1)) == 0)
		has_answer = pattern_test(request->pattern, "2 GT/s", matches, error);
	if (!has_answer)
		g_prefix_error(error, "%s: ", request->name);
	return has_answer;
}

static bool inspect_capability(struct inspection *inspection, const struct request *request,
			       GError **error)
{
	g_autofree char *value = capability_read(&inspection->sources, request->name);
	const bool is_known = strcmp(value, CAPABILITY_UNKNOWN) != 0;
	bool matches = false;

	step_measure_text(inspection->step, request->name, value);
	step_note(inspection->step, "%s %s", request->name, value);
	inspection->step->checked += is_known;
	if (!request->pattern)
		return true;
	if (!test_request(request, value, &matches, error))
		return false;

	g_autofree char *quoted = text_quote(request->text);

	if (!is_known)
		remarks_add(inspection->unjudged, "%s cannot be read, which may need root",
			    request->name);
	else if (matches)
		inspection->matched++;
	else if (!inspection->link_may_be_idle || !g_str_has_prefix(request->name, "link_stat_"))
		remarks_add(inspection->wrong, "%s is %s, which does not match %s", request->name,
			    value, quoted);
	return true;
}

/* A device that another job holds cannot be loaded, which says nothing against its link. */
static bool wake_slow_link(struct inspection *inspection, GError **error)
{
	struct pcie_link *link = &inspection->sources.link;
	g_autoptr(GError) reason = NULL;

	if (!link_state_is_slow(inspection->step->info, link) ||
	    link_state_wake(inspection->step, link->max_generation, link->max_width, link, &reason))
		return true;
	if (code_facts(problem_code(reason))->verdict == VERDICT_FAIL) {
		g_propagate_error(error, g_steal_pointer(&reason));
		return false;
	}
	inspection->link_may_be_idle = true;
	remarks_add(inspection->unjudged,
		    "the link is slow or idle, and cannot be loaded to tell which: %s",
		    reason->message);
	return true;
}

static bool pattern_allows(const struct request *request, const char *value)
{
	bool matches = false;

	return request && request->pattern && test_request(request, value, &matches, NULL) &&
	       matches;
}

/* The capabilities are of the device's own hop, so a slow one nearer the host shows only here. */
static bool judge_link(const struct inspection *inspection, const struct peqt_config *config,
		       GError **error)
{
	const struct pcie_link *link = &inspection->sources.link;

	if (inspection->link_may_be_idle || !link_state_is_slow(inspection->step->info, link))
		return true;

	const char *speed = link_speed_name(link->generation);
	g_autofree char *width = g_strdup_printf("x%u", link->width);
	g_autofree char *finding = g_strdup_printf(
		"under load the link to the host runs at %s %s, but can do %s x%u", speed, width,
		link_speed_name(link->max_generation), link->max_width);

	if ((link->generation < link->max_generation &&
	     !pattern_allows(find_request(config, SPEED_NOW), speed)) ||
	    (link->width < link->max_width &&
	     !pattern_allows(find_request(config, WIDTH_NOW), width)))
		return set_problem(error, CODE_LINK_FAULT, "%s", finding);
	step_warn(inspection->step, "%s; the config's patterns allow that", finding);
	return true;
}

static bool inspect_all(struct inspection *inspection, const struct peqt_config *config,
			GError **error)
{
	struct step *step = inspection->step;
	const bool asks_for_link =
		find_request(config, SPEED_NOW) || find_request(config, WIDTH_NOW);

	if (asks_for_link && !wake_slow_link(inspection, error))
		return false;
	for (guint i = 0; i < config->requests->len; i++) {
		if (!inspect_capability(inspection,
					&g_array_index(config->requests, struct request, i), error))
			return false;
	}
	if (inspection->wrong->len)
		return set_problem(error, CODE_NOT_AS_REQUIRED, "%s", inspection->wrong->str);
	if (asks_for_link && !judge_link(inspection, config, error))
		return false;
	if (inspection->unjudged->len)
		return set_problem(error, CODE_UNSUPPORTED, "%s", inspection->unjudged->str);
	if (step->checked == 0)
		return set_problem(error, CODE_UNSUPPORTED,
				   "none of the capabilities can be read, which may need root");
	if (inspection->matched == 0)
		return step_pass(step, "%u of %u capabilities read, with no pattern to match",
				 (unsigned)step->checked, config->requests->len);
	return step_pass(step, "%u of %u capabilities read, %u pattern%s matched",
			 (unsigned)step->checked, config->requests->len,
			 (unsigned)inspection->matched, plural_s(inspection->matched));
}

static bool run_peqt(struct step *step, const void *config, GError **error)
{
	g_autofree char *folder = inspect_pci_folder(step, error);

	if (!folder)
		return false;
	step_heartbeat(step, "reading the PCI registers", 0);

	g_autoptr(GString) wrong = g_string_new(NULL);
	g_autoptr(GString) unjudged = g_string_new(NULL);
	struct inspection inspection = {
		.step = step,
		.sources = { .folder = folder, .link = link_state_read(step) },
		.wrong = wrong,
		.unjudged = unjudged,
	};

	config_space_open(&inspection.sources.space, folder);

	const bool passed = inspect_all(&inspection, config, error);

	config_space_close(&inspection.sources.space);
	return passed;
}

static bool add_request(GArray *requests, const struct option_entry *entry,
			const struct option_source *source, GError **error)
{
	struct request request = { entry->name, entry->text, NULL };
	g_autoptr(GError) reason = NULL;

	if (!capability_exists(entry->name)) {
		struct nearest_word nearest = { .typed = entry->name };

		for (size_t i = 0; capability_name(i); i++)
			nearest_word_offer(&nearest, capability_name(i));
		return inspect_unknown_entry(source, entry, "capability", nearest.word, error);
	}
	if (*entry->text)
		request.pattern = pattern_compile(entry->text, &reason);
	if (reason) {
		g_autofree char *quoted = text_quote(entry->text);

		if (reason->domain != G_REGEX_ERROR)
			return yaml_problem(source->file, entry->place, error,
					    "%s cannot be %s: %s", entry->name, quoted,
					    reason->message);

		/* GLib puts the whole pattern before its reason. */
		const char *cause = g_strrstr(reason->message, ": ");

		return yaml_problem(source->file, entry->place, error,
				    "%s cannot be %s, which is no regular expression%s",
				    entry->name, quoted, cause ? cause : "");
	}
	g_array_append_val(requests, request);
	return true;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct peqt_config *config = test_case->config;
	const guint count = config->entries ? config->entries->len : 0;

	inspect_schedule(test_case);
	test_case->schedule.lists_intersect = true;
	config->requests = g_array_new(FALSE, FALSE, sizeof(struct request));
	for (size_t i = 0; count == 0 && capability_name(i); i++)
		g_array_append_vals(config->requests,
				    &(struct request){ .name = capability_name(i) }, 1);
	for (guint i = 0; i < count; i++) {
		if (!add_request(config->requests, g_ptr_array_index(config->entries, i), source,
				 error))
			return false;
	}
	return config->requests->len ||
	       option_problem(source, "capability", error,
			      "capability has no known name; see `gpuvet help peqt`");
}

static char *describe(const void *own_config, double forced_s)
{
	const GArray *requests = ((const struct peqt_config *)own_config)->requests;
	unsigned patterns = 0;

	(void)forced_s;
	for (guint i = 0; i < requests->len; i++)
		patterns += g_array_index(requests, struct request, i).pattern != NULL;
	return g_strdup_printf("%u capabilit%s, %u with a pattern", requests->len,
			       requests->len == 1 ? "y" : "ies", patterns);
}

static void clear_config(void *own_config)
{
	struct peqt_config *config = own_config;

	g_clear_pointer(&config->requests, g_array_unref);
	g_clear_pointer(&config->entries, g_ptr_array_unref);
}

static const struct option_group groups[] = { { peqt_options, 0 }, { 0 } };

MODULE(peqt) = {
	.name = "peqt",
	.summary = "Reports PCIe capabilities, matches them with patterns, and checks the link.",
	.config_size = sizeof(struct peqt_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_peqt,
	.clear_config = clear_config,
};
