/* gpuvet test: runs the conformance cases, or lists them. */
#include "arch/arch.h"
#include "base/input_file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/test_run.h"
#include "report/console.h"

#include <string.h>

enum {
	MAX_COUNT = 1000000000
};

/* As typed. Filters are arrays so that a second one is noticed, and not put in the first's place.
 */
struct test_flags {
	char **keywords, **tags, **disabled;
	char *arch, *repeat, *shard;
	gboolean list, list_unmatched, only_disabled, hazardous, isolate, shuffle;
};

static void clear_test_flags(struct test_flags *own)
{
	g_strfreev(own->keywords);
	g_strfreev(own->tags);
	g_strfreev(own->disabled);
	g_free(own->arch);
	g_free(own->repeat);
	g_free(own->shard);
}

typedef struct test_flags TestFlags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestFlags, clear_test_flags)

static void add_test_flags(GOptionContext *parser, struct test_flags *own)
{
	const GOptionEntry entries[] = {
		{ "keywords", 'k', 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&own->keywords,
		  "Select by tags and parts of names, such as 'Graph and not Memcpy'", "EXPR" },
		{ "tags", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&own->tags,
		  "Select by tags only, such as 'ci.nightly and hw.gpu'", "EXPR" },
		{ "disabled", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&own->disabled,
		  "Skip the cases in a hip-tests list; adds to $" LIST_VARIABLE, "FILE" },
		SWITCH_FLAG("only-disabled", own->only_disabled,
			    "Run just the disabled cases, and say which now pass"),
		SWITCH_FLAG("hazardous", own->hazardous, "Also run the cases that can hang a GPU"),
		SWITCH_FLAG("isolate", own->isolate, "Give each case a process of its own"),
		TEXT_FLAG("repeat", own->repeat, "Run each case N times, or until it does not pass",
			  "N"),
		SWITCH_FLAG("shuffle", own->shuffle, "Run in an order drawn from --seed"),
		TEXT_FLAG("shard", own->shard, "Run the Ith of N equal shares, from 1", "I/N"),
		SWITCH_FLAG("list", own->list, "Print the names that would run, with no GPU"),
		TEXT_FLAG("arch", own->arch, "With --list: for this architecture, such as gfx942",
			  "NAME"),
		SWITCH_FLAG("list-unmatched", own->list_unmatched,
			    "Print the lists' entries that match no case"),
		{ 0 },
	};

	g_option_context_add_main_entries(parser, entries, NULL);
}

static bool parse_shard(const char *text, struct test_request *request, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text ? text : "1/1", "/", 2);

	return (g_strv_length(parts) == 2 &&
		flag_number("shard", parts[1], 1, MAX_COUNT, &request->shards, NULL) &&
		flag_number("shard", parts[0], 1, request->shards, &request->shard, NULL)) ||
	       bad_flag("shard", text, "I/N with I from 1 to N, such as 1/4", error);
}

static void add_list_path(GPtrArray *paths, const char *path)
{
	if (!texts_have(paths, path))
		g_ptr_array_add(paths, (void *)path);
}

/* Says what is wrong with the flags taken together, or returns NULL. */
static const char *find_conflict(const struct test_flags *own, const struct flags *flags,
				 const GPtrArray *list_paths)
{
	if ((own->keywords && own->keywords[1]) || (own->tags && own->tags[1]))
		return "-k and -m are each taken once; join the expressions with \"and\" or \"or\"";
	if (own->arch && !own->list)
		return "--arch goes with --list; a run takes each device's own architecture";
	if (own->list && own->list_unmatched)
		return "--list and --list-unmatched print different lists; give one of them";
	if ((own->list || own->list_unmatched) && flags_name_outputs(flags))
		return "a listing runs nothing, so it has no results; leave out --results and the "
		       "report flags";
	if ((own->only_disabled || own->list_unmatched) && !list_paths->len)
		return "--only-disabled and --list-unmatched need a list; add --disabled FILE";
	for (guint i = 0; flags->results && i < list_paths->len; i++)
		if (is_same_file(flags->results, g_ptr_array_index(list_paths, i)))
			return "--results would overwrite a disabled list; name another file";
	for (guint i = 0; i < list_paths->len; i++)
		if (report_files_replace(&flags->reports, g_ptr_array_index(list_paths, i)))
			return "a report would overwrite a disabled list; name another file";
	return NULL;
}

/* `request` borrows from the flags and the environment. */
static bool resolve(const struct test_flags *own, const struct flags *flags,
		    struct test_request *request, GError **error)
{
	const char *inherited = g_getenv(LIST_VARIABLE);

	for (char **path = own->disabled; path && *path; path++)
		add_list_path(request->list_paths, *path);
	if (inherited && *inherited)
		add_list_path(request->list_paths, inherited);

	const char *conflict = find_conflict(own, flags, request->list_paths);

	if (conflict)
		return set_problem(error, CODE_USAGE, "%s", conflict);
	request->keywords = own->keywords ? own->keywords[0] : "";
	request->tags = own->tags ? own->tags[0] : "";
	request->only_disabled = own->only_disabled;
	request->allows_hazardous = own->hazardous;
	request->is_isolated = own->isolate;
	request->is_shuffled = own->shuffle;
	request->rounds = 1;
	return flag_number("repeat", own->repeat, 1, MAX_COUNT, &request->rounds, error) &&
	       parse_shard(own->shard, request, error);
}

/* Fills in the platform and the architecture that a listing is for, where they are known. */
static bool imagine_device(const char *arch, const char *platform, struct device_info *device,
			   GError **error)
{
	struct target target;

	g_strlcpy(device->platform, platform ? platform : "", sizeof(device->platform));
	if (!arch)
		return true;

	g_autofree char *quoted = text_quote(arch);

	if (!target_parse(arch, &target, error)) {
		g_prefix_error(error, "--arch cannot be %s: ", quoted);
		return false;
	}

	const bool is_nvidia = g_str_has_prefix(target.processor, "sm_");

	if (g_strcmp0(platform, is_nvidia ? "amd" : "nvidia") == 0)
		return set_problem(error, CODE_USAGE,
				   "%s is not an architecture of --platform %s; leave that out",
				   quoted, platform);
	if (!arch_find(target.processor)) {
		g_autofree char *warning = g_strdup_printf(
			"%s is not among the architectures that `gpuvet arch` lists", quoted);

		console_warning(warning);
	}
	g_strlcpy(device->platform, is_nvidia ? "nvidia" : "amd", sizeof(device->platform));
	g_strlcpy(device->architecture, target.processor, sizeof(device->architecture));
	return true;
}

static void warn_of_missing_arch(const GPtrArray *lists)
{
	for (guint i = 0; i < lists->len; i++) {
		const struct disabled_list *list = g_ptr_array_index(lists, i);
		g_autofree char *warning = g_strdup_printf(
			"%s has entries for particular devices; add --arch to apply them",
			list->path);

		if (list->depends_on_device)
			console_warning(warning);
	}
}

static bool print_names(const struct test_choice *choice, const struct device_info *device,
			GError **error)
{
	unsigned printed = 0;
	unsigned hazardous = 0;

	if (!*device->architecture)
		warn_of_missing_arch(choice->lists);
	for (guint i = 0; i < choice->chosen->len; i++) {
		const struct candidate *candidate = g_ptr_array_index(choice->chosen, i);
		const bool is_disabled = candidate_disabler(candidate, device->platform,
							    device->architecture) != NULL;

		if (candidate_may_run(candidate, device->platform, device->architecture, NULL)) {
			console_line(stdout, "%s", candidate->entry->name);
			printed++;
		} else if (is_disabled == candidate->request->only_disabled) {
			hazardous++;
		}
	}
	if (hazardous)
		console_line(stderr, "gpuvet: note: --hazardous would add %u case%s", hazardous,
			     plural_s(hazardous));
	return printed || set_problem(error, CODE_USAGE,
				      "no selected case would run; check the disabled lists, "
				      "--only-disabled and --hazardous");
}

static void print_unmatched(const GPtrArray *lists)
{
	for (guint i = 0; i < lists->len; i++) {
		const struct disabled_list *list = g_ptr_array_index(lists, i);

		for (guint j = 0; j < list->entries->len; j++) {
			const struct disabled_entry *entry = g_ptr_array_index(list->entries, j);

			if (!entry->has_matched)
				console_line(stdout, "%s:%zu: %s", list->path, entry->line,
					     entry->text);
		}
	}
}

static int print_listing(const struct test_flags *own, const struct test_request *request,
			 const struct run_options *options)
{
	g_autoptr(GError) error = NULL;
	struct device_info device = { 0 };
	struct test_choice choice;

	if (!imagine_device(own->arch, options->platform, &device, &error))
		return usage_error("%s", error->message);

	bool ok = test_choice_make(&choice, request, options, &error);

	console_warnings(choice.warnings);
	if (ok && own->list_unmatched)
		print_unmatched(choice.lists);
	else if (ok)
		ok = print_names(&choice, &device, &error);
	test_choice_clear(&choice);
	return ok ? EXIT_PASS : console_error(error);
}

int command_test(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	g_auto(TestFlags) own = { 0 };
	g_autoptr(GOptionContext) parser =
		flags_parser(&flags, "test", "[NAME...]",
			     "Check that the HIP or CUDA runtime behaves as its API promises.");
	g_autoptr(GPtrArray) list_paths = g_ptr_array_new();
	g_autoptr(GError) error = NULL;
	struct run_options options;

	flags_add_for_running(parser, &flags);
	add_test_flags(parser, &own);

	g_auto(GStrv) names = flags_parse(parser, arguments, &flags, &options, &error);
	struct test_request request = { .names = names, .list_paths = list_paths };

	if (!names || !resolve(&own, &flags, &request, &error))
		return usage_error("%s", error->message);
	if (own.list || own.list_unmatched)
		return print_listing(&own, &request, &options);
	return test_run(&request, &flags, &options, arguments);
}
