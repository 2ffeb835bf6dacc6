#include "cli/catalog_data.h"

#include "arch/arch.h"
#include "base/input_file.h"
#include "base/installed.h"
#include "cli/plan_cases.h"
#include "input/tagged_config.h"
#include "modules/modules.h"
#include "results/ocp.h"

#include <string.h>

char *catalog_resource(const char *name, GError **error)
{
	g_autofree char *relative = g_strconcat("catalog/", name, NULL);
	g_autofree char *path = installed_data(relative, error);

	return path ? input_read_text(path, error) : NULL;
}

static json_t *texts(char *const *strings)
{
	json_t *array = json_array();

	for (; strings && *strings; strings++)
		json_array_append_new(array, json_text(*strings));
	return array;
}

static json_t *describe_case(const struct catalog_entry *entry, json_t *errors)
{
	return json_pack("{sosososososososisb}", "name", json_text(entry->name), "area",
			 json_text(entry->area), "summary", json_text(entry->summary), "calls",
			 texts(entry->calls), "expectedErrors",
			 errors ? json_incref(errors) : json_array(), "needs", texts(entry->needs),
			 "tags", texts(entry->tags), "line", (int)entry->line, "hazardous",
			 entry->is_hazardous);
}

/* The needs that the architecture table can answer, in the harness's words. */
static const char *unmet_need(const struct catalog_entry *entry, const struct arch *arch)
{
	const bool is_nvidia = g_str_has_prefix(arch->name, "sm_");
	const struct {
		const char *need;
		bool is_met;
	} known[] = {
		{ "arrays and textures", arch->features & ARCH_TEXTURES },
		{ "fine-grained memory", arch->features & ARCH_FINE_GRAINED_MEMORY },
		{ "access to pageable memory (HMM)", arch->features & ARCH_HMM },
		{ "a generic target", is_nvidia || arch->generic_target },
		{ "AMD's runtime", !is_nvidia },
	};

	for (size_t i = 0; entry->needs && i < G_N_ELEMENTS(known); i++) {
		if (!known[i].is_met && g_strv_contains((const char **)entry->needs, known[i].need))
			return known[i].need;
	}
	return NULL;
}

static const char *platform_of(const struct arch *arch)
{
	return g_str_has_prefix(arch->name, "sm_") ? "nvidia" : "amd";
}

static json_t *cell(const char *state, const char *reason)
{
	return json_pack("{ssso}", "state", state, "reason", json_text(reason));
}

static json_t *judge_on_job(const struct candidate *candidate, const struct plan_job *job)
{
	g_autoptr(GString) reasons = g_string_new(NULL);
	g_autoptr(GError) refusal = NULL;
	const char *state = "runs";
	unsigned fitting = 0;
	unsigned running = 0;

	for (size_t i = 0; arch_at(i); i++) {
		const struct arch *arch = arch_at(i);
		const char *need = unmet_need(candidate->entry, arch);

		if (!plan_job_fits(job, platform_of(arch), arch->name))
			continue;
		fitting++;
		if (!candidate_may_run(candidate, platform_of(arch), arch->name, &refusal)) {
			state = "disabled";
			g_string_append_printf(reasons, "%s: %s\n", arch->name, refusal->message);
			g_clear_error(&refusal);
		} else if (need) {
			state = "unsupported";
			g_string_append_printf(reasons, "%s: needs %s\n", arch->name, need);
		} else {
			running++;
		}
	}
	if (fitting)
		return cell(running && running < fitting ? "partly" : state,
			    g_strchomp(reasons->str));
	if (!plan_job_is_for_cpu(job))
		return cell("unknown", "gpuvet's table lacks this architecture");
	if (candidate->entry->calls)
		return cell("unsupported", "needs a GPU");
	return candidate_may_run(candidate, "cpu", "", &refusal)
		       ? cell("runs", "")
		       : cell("disabled", refusal->message);
}

static bool add_column(json_t *cases, const GPtrArray *entries, const struct plan_job *job,
		       char *const *list_paths, GPtrArray *warnings, GError **error)
{
	static const struct test_request request;
	g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(disabled_list_free);
	g_autoptr(GHashTable) tags = tags_known_with(entries);

	g_autoptr(Filter) filter = plan_job_filter(job, tags, warnings, error);

	if (!filter || !load_disabled_lists(job->lists, lists, warnings, error) ||
	    !load_disabled_lists(list_paths, lists, warnings, error))
		return false;
	for (guint i = 0; i < entries->len; i++) {
		const struct catalog_entry *entry = g_ptr_array_index(entries, i);
		g_autoptr(GPtrArray) found = g_ptr_array_new();

		if (!disabled_lists_match(lists, entry->name, entry->base_name, found, error))
			return false;
		json_array_append_new(
			json_object_get(json_array_get(cases, i), "targets"),
			filter_selects(filter, entry->name, entry->tags)
				? judge_on_job(&(struct candidate){ &request, entry, found }, job)
				: cell("unselected", "the job's filter leaves it out"));
	}
	return true;
}

static bool add_config(GPtrArray *entries, const char *path, GError **error)
{
	struct tagged_config *tagged = tagged_config_load(path, all_modules, error);
	g_autofree char *file_name = g_path_get_basename(path);

	if (!tagged)
		return false;
	for (guint i = 0; i < tagged->config.cases->len; i++) {
		const struct test_case *action = g_ptr_array_index(tagged->config.cases, i);
		const struct module *module = module_find(all_modules, action->module);
		g_autofree char *work = module->describe(action->config, 0);
		struct catalog_entry *entry = g_new(struct catalog_entry, 1);

		/* Of the kind that the array frees. With no calls, it needs no HIP runtime. */
		*entry = (struct catalog_entry){
			.name = g_strdup(action->name),
			.base_name = g_strdup(action->name),
			.area = g_strdup("hardware"),
			.summary = g_strdup_printf("%s Here: %s.", module->summary, work),
			.tags = tags_with_defaults(tagged->tags, NULL, action->uses_peers),
			.needs = action->uses_peers ? g_strsplit("2 GPUs", ",", 1) : NULL,
			.file = g_strconcat("data/plan-configs/", file_name, NULL),
			.line = (uint32_t)g_ascii_strtoull(strrchr(action->origin, ':') + 1, NULL,
							   10),
		};
		g_ptr_array_add(entries, entry);
	}
	tagged_config_free(tagged);
	return true;
}

static json_t *listed_calls(char *listing)
{
	json_t *calls = json_array();

	while (listing) {
		const char *call = strsep(&listing, "\n");

		if (*call && *call != '#')
			json_array_append_new(calls, json_string(call));
	}
	return calls;
}

static json_t *uncovered_calls(const GPtrArray *entries, const json_t *calls)
{
	g_autoptr(GHashTable) covered = g_hash_table_new(g_str_hash, g_str_equal);
	json_t *uncovered = json_array();

	for (guint i = 0; i < entries->len; i++) {
		char **call = ((struct catalog_entry *)entries->pdata[i])->calls;

		for (; call && *call; call++)
			g_hash_table_add(covered, *call);
	}
	for (size_t i = 0; i < json_array_size(calls); i++) {
		json_t *call = json_array_get(calls, i);

		if (!g_hash_table_contains(covered, json_string_value(call)))
			json_array_append(uncovered, call);
	}
	return uncovered;
}

json_t *catalog_data(const struct plan *plan, char *const *list_paths,
		     const struct run_options *options, GPtrArray *warnings, GError **error)
{
	g_autofree char *calls = catalog_resource("hip-calls.txt", error);
	g_autofree char *errors_text =
		calls ? catalog_resource("expected-errors.json", error) : NULL;
	g_autoptr(GPtrArray) paths = errors_text ? shipped_config_paths(error) : NULL;
	g_autoptr(GPtrArray) entries = paths ? catalog_read(options, error) : NULL;

	if (!entries)
		return NULL;

	json_auto_t *errors = json_loads(errors_text, 0, NULL);
	json_auto_t *listed = listed_calls(calls);
	json_auto_t *cases = json_array();
	json_auto_t *targets = json_array();

	for (guint i = 0; i < paths->len; i++) {
		if (!add_config(entries, paths->pdata[i], error))
			return NULL;
	}
	for (guint i = 0; i < entries->len; i++) {
		const struct catalog_entry *entry = g_ptr_array_index(entries, i);
		json_t *described = describe_case(entry, json_object_get(errors, entry->base_name));

		json_object_update_new(
			described, json_pack("{sos[]}", "file", json_text(entry->file), "targets"));
		json_array_append_new(cases, described);
	}
	for (guint i = 0; plan && i < plan->jobs->len; i++) {
		const struct plan_job *job = g_ptr_array_index(plan->jobs, i);

		if (!add_column(cases, entries, job, list_paths, warnings, error))
			return NULL;
		json_array_append_new(targets,
				      json_pack("{sssssb}", "name", job->name, "arch", job->arch,
						"available", job->is_available));
	}
	return json_pack("{sssOsOsOso}", "version", GPUVET_VERSION, "targets", targets, "cases",
			 cases, "calls", listed, "uncoveredCalls",
			 uncovered_calls(entries, listed));
}
