#include "input/plan.h"

#include "arch/arch.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define SUITE_PREFIX "suite."

enum {
	DEFAULT_SUITE_TIMEOUT_S = 300,
	MAX_TIMEOUT_S = 1000000,
	MAX_RETRIES = 100,
	MAX_SUITE_GPUS = 1024,
	MAX_WORDS = 1000,
	MAX_WARNINGS = 100,
};

static const char *const job_keys[] = {
	"name",
	"runs_on",
	"artifact_group",
	"gpu_arch",
	"tests_filters",
	"target_available",
	"extra_docker_args",
	"configs",
	"disabled",
	"environment",
	"timeout",
	"retries",
	NULL,
};

static const char *const suite_keys[] = { "tags", "gpus", "expect", "forbid", "retries", NULL };

struct ini_place plan_job_place(const struct plan_job *job, const char *key)
{
	const struct ini_entry *entry = ini_find(job->section, key);

	return entry ? ini_place_in_value(entry, 0) : job->section->place;
}

static const char *value_of(const struct plan_job *job, const char *key)
{
	const struct ini_entry *entry = ini_find(job->section, key);

	return entry ? entry->value->str : NULL;
}

/* A single value means the same in quotes, as it would in a list. */
static const char *single_value_of(const struct plan_job *job, const char *key)
{
	const char *value = value_of(job, key);

	if (!value || (*value != '"' && *value != '\'') ||
	    strchr(value + 1, *value) != value + strlen(value) - 1)
		return value;
	return g_string_chunk_insert_len(job->plan->unquoted, value + 1, (gssize)strlen(value) - 2);
}

static bool bad_value(const struct plan_job *job, const char *key, const char *remedy,
		      GError **error)
{
	g_autofree char *quoted = text_quote(value_of(job, key));

	return ini_problem(job->plan->path, plan_job_place(job, key), error, "%s cannot be %s; %s",
			   key, quoted, remedy);
}

/* Takes `message`. Every job repeats the keys of [DEFAULT], but one warning is enough. */
static void warn_at(const struct plan_job *job, struct ini_place place, GPtrArray *warnings,
		    char *message)
{
	g_autofree char *warning = g_strdup_printf("%s:%zu:%zu: %s", job->plan->path, place.line,
						   place.column, message);

	g_free(message);
	if (warnings->len < MAX_WARNINGS && !texts_have(warnings, warning))
		g_ptr_array_add(warnings, g_steal_pointer(&warning));
}

static bool read_availability(struct plan_job *job, GError **error)
{
	const char *value = single_value_of(job, "target_available");

	return text_to_bool(value ? value : "true", &job->is_available) ||
	       bad_value(job, "target_available",
			 "write true or false, with any comment on a line of its own", error);
}

static bool read_number(const struct plan_job *job, const char *key, uint64_t min, uint64_t max,
			uint64_t *number, GError **error)
{
	const char *value = single_value_of(job, key);
	g_autofree char *remedy =
		g_strdup_printf("write a whole number from %" PRIu64 " to %" PRIu64, min, max);

	return !value || g_ascii_string_to_unsigned(value, 10, min, max, number, NULL) ||
	       bad_value(job, key, remedy, error);
}

static bool has_few_words(const struct plan_job *job, const char *key, char **words, GError **error)
{
	return g_strv_length(words) <= MAX_WORDS ||
	       ini_problem(job->plan->path, plan_job_place(job, key), error,
			   "%s has more than the limit of %d words; use fewer", key, MAX_WORDS);
}

/* Split as a shell would, but with nothing expanded. */
static bool read_words(const struct plan_job *job, const char *key, char ***words, GError **error)
{
	const char *value = value_of(job, key);

	if (!value || !*value)
		*words = g_strdupv((char *[]){ NULL });
	else if (!g_shell_parse_argv(value, NULL, words, NULL))
		return bad_value(job, key, "write words, and close every quote", error);
	return has_few_words(job, key, *words, error);
}

/* A comma or a bracket would otherwise be part of a tag, which no filter could then name. */
static bool read_tags(const struct plan_job *job, const char *key, char ***tags, GError **error)
{
	g_auto(GStrv) words = NULL;

	if (!read_words(job, key, &words, error))
		return false;

	g_autofree char *joined = g_strjoinv(" ", words);

	*tags = text_split_list(joined);
	return has_few_words(job, key, *tags, error);
}

/* A file's name or a variable's value may hold a comma, so none is taken for a separator. */
static bool read_list(const struct plan_job *job, const char *key, char ***words, GError **error)
{
	const char *value = value_of(job, key);

	if (value && (*value == '[' || g_str_has_prefix(value + strspn(value, "\n"), "- ") ||
		      (strstr(value, ", ") && !strpbrk(value, "'\""))))
		return bad_value(
			job, key,
			"separate the words by spaces alone, and quote one that ends in a comma",
			error);
	return read_words(job, key, words, error);
}

static bool read_paths(const struct plan_job *job, const char *key, char ***paths, GError **error)
{
	if (!read_list(job, key, paths, error))
		return false;
	for (char **path = *paths; *path; path++) {
		if (g_path_is_absolute(*path))
			continue;

		g_autofree char *relative = *path;

		*path = g_build_filename(job->plan->folder, relative, NULL);
	}
	return true;
}

static bool read_environment(struct plan_job *job, GError **error)
{
	static const char *const masks[] = { "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
					     "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
					     "CUDA_DEVICE_ORDER",    NULL };

	if (!read_list(job, "environment", &job->environment, error))
		return false;
	for (char **setting = job->environment; *setting; setting++) {
		const size_t length = strspn(*setting, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
		g_autofree char *name = g_strndup(*setting, length);

		if (!length || g_ascii_isdigit(*name) || (*setting)[length] != '=')
			return bad_value(job, "environment",
					 "write NAME=value, in quotes if it has a space", error);
		if (g_strv_contains(masks, name))
			return bad_value(job, "environment",
					 "which GPUs are visible is up to whoever starts gpuvet",
					 error);
	}
	return true;
}

static void free_suite(void *item)
{
	struct external_suite *suite = item;

	g_free(suite->name);
	g_free(suite->origin);
	g_strfreev(suite->command);
	g_strfreev(suite->tags);
	g_free(suite);
}

static const char *read_phrase(const struct plan_job *job, const char *suite_key,
			       const char *suffix)
{
	g_autofree char *key = g_strconcat(suite_key, suffix, NULL);
	const char *value = single_value_of(job, key);

	return value && *value ? value : NULL;
}

static bool read_suite(struct plan_job *job, const struct ini_entry *entry, GError **error)
{
	g_autofree char *tags_key = g_strconcat(entry->key, ".tags", NULL);
	g_autofree char *gpus_key = g_strconcat(entry->key, ".gpus", NULL);
	g_autofree char *retries_key = g_strconcat(entry->key, ".retries", NULL);
	struct external_suite *suite = g_new(struct external_suite, 1);
	const char *gpus_text = single_value_of(job, gpus_key);
	g_auto(GStrv) words = NULL;
	uint64_t gpus = 0;
	uint64_t retries = 0;

	*suite = (struct external_suite){
		.name = g_strdup(entry->key + strlen(SUITE_PREFIX)),
		.origin = g_strdup_printf("%s:%zu:%zu", job->plan->path, entry->place.line,
					  entry->place.column),
		.folder = job->plan->folder,
		.expect = read_phrase(job, entry->key, ".expect"),
		.forbid = read_phrase(job, entry->key, ".forbid"),
		.timeout_s = job->timeout_s ? (double)job->timeout_s : DEFAULT_SUITE_TIMEOUT_S,
	};
	g_ptr_array_add(job->suites, suite);
	if (!read_words(job, entry->key, &words, error))
		return false;
	suite->framework = words[0] && words[1] ? framework_named(words[0]) : NULL;
	if (!suite->framework)
		return bad_value(job, entry->key,
				 "write " FRAMEWORK_NAMES ", and then the program or the tree",
				 error);
	suite->command = g_strdupv(words + 1);
	if (gpus_text && g_ascii_strcasecmp(gpus_text, "all") == 0)
		gpus = ALL_GPUS;
	else if (!read_number(job, gpus_key, 1, MAX_SUITE_GPUS, &gpus, error))
		return false;
	if (!read_number(job, retries_key, 0, MAX_RETRIES, &retries, error))
		return false;
	suite->gpus = (uint32_t)gpus;
	suite->retries = (uint32_t)retries;
	return read_tags(job, tags_key, &suite->tags, error);
}

/* A slip here would drop a test or a check, so it is an error and no warning. */
static bool read_suite_key(struct plan_job *job, const struct ini_entry *entry, GError **error)
{
	const char *name = entry->key + strlen(SUITE_PREFIX);
	const char *end = name + strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_-");
	g_autofree char *owner = g_strndup(entry->key, (size_t)(end - entry->key));

	if (end > name && !*end)
		return read_suite(job, entry, error);
	if (end == name || *end != '.' || !g_strv_contains(suite_keys, end + 1))
		return ini_problem(
			job->plan->path, entry->place, error,
			"write suite.NAME, with ASCII letters, digits, _ and - in the name; "
			"then .tags, .gpus, .expect, .forbid or .retries may follow");
	return ini_find(job->section, owner) || ini_problem(job->plan->path, entry->place, error,
							    "the job has no key %s; add it", owner);
}

static void warn_of_traps(const struct plan_job *job, const struct ini_entry *entry,
			  GPtrArray *warnings)
{
	const char *value = entry->value->str;
	struct nearest_word nearest = { .typed = entry->key };
	g_autofree char *quoted = text_quote(entry->key);

	for (const char *const *key = job_keys; *key; key++)
		nearest_word_offer(&nearest, *key);
	if (!g_strv_contains(job_keys, entry->key) && !g_str_has_prefix(entry->key, SUITE_PREFIX))
		warn_at(job, entry->place, warnings,
			g_strdup_printf("gpuvet has no key %s, so it only goes into the matrix%s%s",
					quoted, nearest.word ? "; the nearest is " : "",
					nearest.word ? nearest.word : ""));
	if (strstr(value, " #"))
		warn_at(job, entry->place, warnings,
			g_strdup("a comment needs a line of its own; this \"#\" is in the value"));
	if (strchr(value, '\n') &&
	    g_regex_match_simple("\\n([a-z][\\w.-]* ?[=:]|\\[)", value, 0, 0))
		warn_at(job, entry->place, warnings,
			g_strdup("a line below looks like a key or a header, but is indented "
				 "deeper, so it continues this value"));
}

static bool is_family(const char *name)
{
	for (size_t i = 0; arch_at(i); i++) {
		if (arch_in_family(arch_at(i), name))
			return true;
	}
	return false;
}

static void read_arch(struct plan_job *job, GPtrArray *warnings)
{
	const char *value = single_value_of(job, "gpu_arch");
	struct target target;

	job->arch = value ? value : "";
	if (*job->arch && !plan_job_is_for_cpu(job) && !is_family(job->arch) &&
	    !target_parse(job->arch, &target, NULL))
		warn_at(job, plan_job_place(job, "gpu_arch"), warnings,
			g_strdup("this is no target, no family that gpuvet knows, and not cpu, so "
				 "the job fits no machine"));
}

bool plan_job_is_for_cpu(const struct plan_job *job)
{
	return strcmp(job->arch, "cpu") == 0;
}

bool plan_job_fits(const struct plan_job *job, const char *platform, const char *architecture)
{
	const struct arch *arch = arch_find(architecture);
	struct target target;

	if (plan_job_is_for_cpu(job) || strcmp(platform, "cpu") == 0)
		return strcmp(job->arch, platform) == 0;
	return !*job->arch || (arch && arch_in_family(arch, job->arch)) ||
	       (target_parse(job->arch, &target, NULL) &&
		strcmp(target.processor, architecture) == 0);
}

/* Takes a message of the filter's parser, and leaves `message` at what follows its column. */
static struct ini_place place_in_filter(const struct ini_entry *entry, char **message)
{
	const uint64_t column = g_ascii_strtoull(*message + strlen("column "), message, 10);

	*message += strlen(": ");
	return ini_place_in_value(entry, column - 1);
}

struct filter *plan_job_filter(const struct plan_job *job, GHashTable *known_tags,
			       GPtrArray *warnings, GError **error)
{
	const struct ini_entry *entry = ini_find(job->section, "tests_filters");
	g_autofree char *text = g_strdelimit(g_strdup(entry ? entry->value->str : ""), "\n", ' ');
	g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) failure = NULL;
	struct filter *filter = filter_parse(text, FILTER_TAGS, known_tags, notes, &failure);

	if (!filter) {
		char *message = failure->message;
		const struct ini_place place = place_in_filter(entry, &message);

		ini_problem(job->plan->path, place, error, "%s", message);
	}
	for (guint i = 0; warnings && i < notes->len; i++) {
		char *message = g_ptr_array_index(notes, i);
		const struct ini_place place = place_in_filter(entry, &message);

		warn_at(job, place, warnings, g_strdup(message));
	}
	return filter;
}

static bool read_job(struct plan_job *job, GPtrArray *warnings, GError **error)
{
	read_arch(job, warnings);
	if (!read_availability(job, error) ||
	    !read_number(job, "timeout", 1, MAX_TIMEOUT_S, &job->timeout_s, error) ||
	    !read_number(job, "retries", 0, MAX_RETRIES, &job->retries, error) ||
	    !read_paths(job, "configs", &job->configs, error) ||
	    !read_paths(job, "disabled", &job->lists, error) || !read_environment(job, error))
		return false;
	for (guint i = 0; i < job->section->entries->len; i++) {
		const struct ini_entry *entry = g_ptr_array_index(job->section->entries, i);

		if (warnings->len < MAX_WARNINGS)
			warn_of_traps(job, entry, warnings);
		if (g_str_has_prefix(entry->key, SUITE_PREFIX) &&
		    !read_suite_key(job, entry, error))
			return false;
	}

	/* Only its syntax: which words are tags is known once the cases are. */
	g_autoptr(GHashTable) tags = filter_standard_tags();
	g_autoptr(Filter) filter = plan_job_filter(job, tags, NULL, error);

	return filter != NULL;
}

static void free_job(void *item)
{
	struct plan_job *job = item;

	g_strfreev(job->configs);
	g_strfreev(job->lists);
	g_strfreev(job->environment);
	g_ptr_array_unref(job->suites);
	g_free(job);
}

struct plan *plan_load(const char *path, GPtrArray *warnings, GError **error)
{
	GPtrArray *sections = ini_load(path, error);

	if (!sections)
		return NULL;

	g_autoptr(Plan) plan = g_new(struct plan, 1);

	*plan = (struct plan){ g_strdup(path), g_path_get_dirname(path), sections,
			       g_ptr_array_new_with_free_func(free_job), g_string_chunk_new(256) };
	for (guint i = 0; i < sections->len; i++) {
		const struct ini_section *section = g_ptr_array_index(sections, i);
		struct plan_job *job = g_new(struct plan_job, 1);

		*job = (struct plan_job){ plan, section, section->name,
					  .suites = g_ptr_array_new_with_free_func(free_suite) };
		g_ptr_array_add(plan->jobs, job);
		if (!read_job(job, warnings, error))
			return NULL;
	}
	if (sections->len)
		return g_steal_pointer(&plan);
	ini_problem(path, (struct ini_place){ 1, 1 }, error,
		    "the plan has no job; add a section such as [nightly]");
	return NULL;
}

void plan_free(struct plan *plan)
{
	g_ptr_array_unref(plan->jobs);
	g_ptr_array_unref(plan->sections);
	g_string_chunk_free(plan->unquoted);
	g_free(plan->folder);
	g_free(plan->path);
	g_free(plan);
}
