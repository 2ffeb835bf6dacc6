#include "cli/plan_cases.h"

#include "base/text.h"
#include "input/tagged_config.h"
#include "modules/modules.h"

#include <string.h>

/* The config of every case of a job. It is one of three kinds. */
struct planned {
	const struct job_cases *selection;
	struct candidate candidate;
	const struct test_case *action;
	const struct external_test *test;
	uint32_t fewest_gpus, most_gpus;
};

struct chooser {
	struct job_cases *selection;
	struct filter *filter;
	GHashTable *name_counts;
};

static bool admits(const struct device_info *device, const void *config, GError **error)
{
	const struct planned *planned = config;
	const struct test_case *action = planned->action;

	return candidate_may_run(&planned->candidate, device->platform, device->architecture,
				 error) &&
	       (!action || !action->admits || action->admits(device, action->config, error));
}

static bool run_planned(struct step *step, const void *config, GError **error)
{
	const struct planned *planned = config;

	if (planned->action)
		return planned->action->body(step, planned->action->config, error);
	if (!planned->test)
		return catalog_run(step, planned->candidate.entry->name, error);
	/* If it ran, a failure of its own would look as if it had caught the fault. */
	if (step->options->inject != INJECT_NONE)
		return set_problem(error, CODE_UNSUPPORTED,
				   "--inject cannot reach the data of another program");
	if (step->peers->len < planned->fewest_gpus)
		return set_problem(error, CODE_UNSUPPORTED, "needs %u GPUs", planned->fewest_gpus);
	return external_run(step, planned->test, planned->most_gpus, planned->selection->scratch,
			    error);
}

static void clear_planned(void *config)
{
	g_ptr_array_unref(((struct planned *)config)->candidate.disabled_by);
}

/* What it shares with a config's action stays the action's. */
static void free_case(void *item)
{
	struct test_case *test_case = item;

	test_case->origin = NULL;
	test_case->settings = NULL;
	test_case->schedule = (struct schedule){ 0 };
	test_case_free(test_case);
}

/* Results, --case and --resume all go by name, so no two cases may share one. */
static char *unique_name(const struct chooser *chooser, const char *name)
{
	guint *count = g_hash_table_lookup(chooser->name_counts, name);
	g_autofree char *unique = g_strdup(name);

	while (g_hash_table_contains(chooser->name_counts, unique)) {
		g_free(unique);
		unique = g_strdup_printf("%s #%u", name, ++*count + 1);
	}
	g_hash_table_insert(chooser->name_counts, g_strdup(unique), g_new0(guint, 1));
	return g_steal_pointer(&unique);
}

struct offer {
	struct test_case model;
	struct planned planned;
	char *const *tags;
	const char *listed_name, *base_name; /* As a disabled list has them. */
};

/* Every case meets the lists, so that no entry looks stale because the filter left its case out. */
static bool consider(const struct chooser *chooser, struct offer *offer, GError **error)
{
	static const struct catalog_entry no_entry;
	struct job_cases *selection = chooser->selection;
	g_autoptr(GPtrArray) disabled_by = g_ptr_array_new();
	g_autofree char *name = unique_name(chooser, offer->model.name);

	if (!disabled_lists_match(selection->lists, offer->listed_name, offer->base_name,
				  disabled_by, error))
		return false;
	if (!filter_selects(chooser->filter, name, offer->tags) ||
	    (selection->only && strcmp(selection->only, name) != 0))
		return true;

	struct test_case *test_case = g_memdup2(&offer->model, sizeof(*test_case));
	struct planned *planned = g_memdup2(&offer->planned, sizeof(*planned));
	const struct catalog_entry *entry = planned->candidate.entry;

	planned->selection = selection;
	planned->candidate = (struct candidate){ &selection->request, entry ? entry : &no_entry,
						 g_steal_pointer(&disabled_by) };
	test_case->name = g_steal_pointer(&name);
	test_case->replay = NULL;
	/* Only a suite's author knows that its failures say nothing of the hardware. */
	test_case->retries =
		planned->test ? planned->test->suite->retries : (uint32_t)selection->job->retries;
	/* An external test keeps its own time, so that its output can be shown. */
	test_case->timeout_s = planned->test ? 0 : (double)selection->job->timeout_s;
	test_case->admits = admits;
	test_case->body = run_planned;
	test_case->config = planned;
	test_case->clear_config = clear_planned;
	g_ptr_array_add(selection->cases, test_case);
	return true;
}

static bool is_multi_gpu(char *const *tags)
{
	return g_strv_contains((const char *const *)tags, "hw.multi_gpu");
}

static bool offer_config(const struct chooser *chooser, const struct tagged_config *tagged,
			 GError **error)
{
	for (guint i = 0; i < tagged->config.cases->len; i++) {
		const struct test_case *action = g_ptr_array_index(tagged->config.cases, i);
		g_auto(GStrv) tags = tags_with_defaults(tagged->tags, NULL, action->uses_peers);
		struct offer offer = {
			*action, { .action = action }, tags, action->name, action->name
		};

		if (!consider(chooser, &offer, error))
			return false;
	}
	return true;
}

static bool offer_conformance(const struct chooser *chooser, const struct catalog_entry *entry,
			      GError **error)
{
	/* Such a case picks its second GPU itself, and leaves a context there. */
	const bool takes_all = is_multi_gpu(entry->tags);
	struct offer offer = {
		.model = {
			.name = entry->name,
			.module = "conformance",
			.schedule.rounds = 1,
			.any_gpus = takes_all ? ALL_GPUS : 1,
			.opens_device_itself = true,
			.needs_own_worker = entry->needs_own_worker || takes_all,
		},
		.planned.candidate.entry = entry,
		.tags = entry->tags,
		.listed_name = entry->name,
		.base_name = entry->base_name,
	};

	return consider(chooser, &offer, error);
}

static bool offer_test(const struct chooser *chooser, const struct external_test *test,
		       GError **error)
{
	const struct external_suite *suite = test->suite;
	g_auto(GStrv) tags = tags_with_defaults(suite->tags, test->labels, suite->gpus > 1);
	g_autofree char *name = g_strconcat(suite->name, *test->name ? "/" : "", test->name, NULL);
	const char *listed_name = *test->name ? test->name : name;
	/* Catch2 names the types of a template "NAME - type". */
	const char *type = strstr(listed_name, " - ");
	g_autofree char *base_name =
		g_strndup(listed_name, type ? (size_t)(type - listed_name) : strlen(listed_name));
	const uint32_t usual_gpus = is_multi_gpu(tags) ? 2 : 1;
	const uint32_t gpus = suite->gpus ? suite->gpus : usual_gpus;
	struct offer offer = {
		.model = {
			.name = name,
			.module = "external",
			.schedule.rounds = 1,
			.any_gpus = test->runs_alone ? ALL_GPUS : gpus,
			.uses_peers = true,
			.opens_device_itself = true,
			/* A used worker holds a context, which would share the test's GPU. */
			.needs_own_worker = true,
		},
		.planned = { .test = test, .fewest_gpus = gpus == ALL_GPUS ? usual_gpus : gpus,
			     .most_gpus = gpus },
		.tags = tags,
		.listed_name = listed_name,
		.base_name = base_name,
	};

	return consider(chooser, &offer, error);
}

bool load_disabled_lists(char *const *paths, GPtrArray *lists, GPtrArray *warnings, GError **error)
{
	const char *inherited = g_getenv(LIST_VARIABLE);
	g_autoptr(GPtrArray) all = g_ptr_array_new();

	for (; paths && *paths; paths++)
		g_ptr_array_add(all, *paths);
	if (inherited && *inherited)
		g_ptr_array_add(all, (void *)inherited);
	for (guint i = 0; i < all->len; i++) {
		struct disabled_list *list = disabled_list_load(all->pdata[i], warnings, error);

		if (!list)
			return false;
		g_ptr_array_add(lists, list);
	}
	return true;
}

static bool load_config(struct job_cases *selection, const char *path, GError **error)
{
	struct tagged_config *tagged = tagged_config_load(path, all_modules, error);

	if (!tagged)
		return false;
	g_ptr_array_add(selection->configs, tagged);
	for (guint i = 0; i < tagged->config.warnings->len; i++)
		g_ptr_array_add(selection->warnings, g_strdup(tagged->config.warnings->pdata[i]));
	return true;
}

static bool blame_key(const struct plan_job *job, const char *key, GError **error)
{
	const struct ini_place place = plan_job_place(job, key);

	g_prefix_error(error, "%s:%zu:%zu: ", job->plan->path, place.line, place.column);
	return false;
}

static bool load_sources(struct job_cases *selection, const struct run_options *options,
			 GError **error)
{
	const struct plan_job *job = selection->job;
	g_autoptr(GPtrArray) shipped = shipped_config_paths(error);

	if (!shipped)
		return false;
	if (!load_disabled_lists(job->lists, selection->lists, selection->warnings, error))
		return blame_key(job, "disabled", error);
	for (guint i = 0; i < shipped->len; i++) {
		if (!load_config(selection, shipped->pdata[i], error))
			return false;
	}
	for (char **path = job->configs; *path; path++) {
		if (!load_config(selection, *path, error))
			return blame_key(job, "configs", error);
	}
	for (guint i = 0; i < job->suites->len; i++) {
		GPtrArray *tests = external_list(job->suites->pdata[i], error);

		if (!tests)
			return false;
		g_ptr_array_add(selection->listings, tests);
	}
	/* The CPU platform has no runtime to hold to them. */
	selection->catalog =
		plan_job_is_for_cpu(job) ? g_ptr_array_new() : catalog_read(options, error);
	return selection->catalog != NULL;
}

static void add_tags(GHashTable *known, char *const *tags)
{
	for (; tags && *tags; tags++)
		g_hash_table_add(known, *tags);
}

static GHashTable *known_tags(const struct job_cases *selection)
{
	GHashTable *known = tags_known_with(selection->catalog);

	for (guint i = 0; i < selection->configs->len; i++)
		add_tags(known, ((struct tagged_config *)selection->configs->pdata[i])->tags);

	for (guint i = 0; i < selection->listings->len; i++) {
		const GPtrArray *tests = g_ptr_array_index(selection->listings, i);

		add_tags(known, ((struct external_suite *)selection->job->suites->pdata[i])->tags);
		for (guint j = 0; j < tests->len; j++)
			add_tags(known, ((struct external_test *)tests->pdata[j])->labels);
	}
	return known;
}

/* What a job adds by name, its author expects to run. */
static void warn_if_unused(struct job_cases *selection, guint count_before, const char *source)
{
	if (selection->cases->len == count_before && !selection->only)
		g_ptr_array_add(
			selection->warnings,
			g_strdup_printf("job %s adds %s, but its filter selects none of that",
					selection->job->name, source));
}

static bool offer_all(const struct chooser *chooser, GError **error)
{
	struct job_cases *selection = chooser->selection;
	const guint shipped = selection->configs->len - g_strv_length(selection->job->configs);

	for (guint i = 0; i < selection->configs->len; i++) {
		const guint before = selection->cases->len;

		if (!offer_config(chooser, selection->configs->pdata[i], error))
			return false;
		if (i >= shipped)
			warn_if_unused(selection, before, selection->job->configs[i - shipped]);
	}
	for (guint i = 0; i < selection->catalog->len; i++) {
		if (!offer_conformance(chooser, selection->catalog->pdata[i], error))
			return false;
	}
	for (guint i = 0; i < selection->listings->len; i++) {
		const GPtrArray *tests = g_ptr_array_index(selection->listings, i);
		const struct external_suite *suite = g_ptr_array_index(selection->job->suites, i);
		const guint before = selection->cases->len;

		for (guint j = 0; j < tests->len; j++) {
			if (!offer_test(chooser, tests->pdata[j], error))
				return false;
		}
		warn_if_unused(selection, before, suite->name);
	}
	return true;
}

bool job_cases_select(struct job_cases *selection, const struct run_options *options,
		      GError **error)
{
	const struct plan_job *job = selection->job;

	selection->cases = g_ptr_array_new_with_free_func(free_case);
	selection->warnings = g_ptr_array_new_with_free_func(g_free);
	selection->lists = g_ptr_array_new_with_free_func(disabled_list_free);
	selection->configs = g_ptr_array_new_with_free_func(tagged_config_free);
	selection->listings = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	if (!load_sources(selection, options, error))
		return false;

	g_autoptr(GHashTable) tags = known_tags(selection);
	g_autoptr(Filter) filter = plan_job_filter(job, tags, selection->warnings, error);
	g_autoptr(GHashTable) name_counts =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	if (!filter || !offer_all(&(struct chooser){ selection, filter, name_counts }, error))
		return false;
	warn_of_unmatched(selection->lists, "", selection->warnings);
	return selection->cases->len ||
	       ini_problem(job->plan->path, plan_job_place(job, "tests_filters"), error,
			   "job %s selects none of the %u cases%s", job->name,
			   g_hash_table_size(name_counts),
			   selection->only ? " that has the name given to --case"
					   : "; `gpuvet catalog` shows their tags");
}

void job_cases_clear(struct job_cases *selection)
{
	GPtrArray *const arrays[] = { selection->cases,	  selection->warnings, selection->lists,
				      selection->configs, selection->listings, selection->catalog };

	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
		if (arrays[i])
			g_ptr_array_unref(arrays[i]);
	}
	*selection = (struct job_cases){ 0 };
}
