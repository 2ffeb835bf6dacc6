#include "input/tagged_config.h"

#include "base/input_file.h"
#include "base/installed.h"
#include "base/text.h"

#include <string.h>

enum {
	MAX_TAGS = 1000
};

static char **read_tags(const char *text)
{
	g_autoptr(GRegex) line = g_regex_new("^\\h*+#\\h*+tags\\h*+:\\h*+(\\S.*)$",
					     G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(line, text, 0, &match))
		return NULL;

	g_autofree char *words = g_match_info_fetch(match, 1);

	return text_split_list(g_strstrip(g_strdelimit(words, "\"'", ' ')));
}

static bool name_cases(const struct config *config, const char *path, GError **error)
{
	g_autofree char *stem = g_path_get_basename(path);

	if (config->errors->len)
		return set_problem(error, CODE_BAD_INPUT, "%s", (char *)config->errors->pdata[0]);
	if (g_str_has_suffix(stem, ".conf"))
		*strrchr(stem, '.') = '\0';
	for (guint i = 0; i < config->cases->len; i++) {
		struct test_case *test_case = g_ptr_array_index(config->cases, i);
		g_autofree char *action = test_case->name;

		test_case->name = g_strconcat(stem, "/", action, NULL);
		if (test_case->schedule.rounds == 0)
			return set_problem(
				error, CODE_BAD_INPUT,
				"%s: a plan cannot run an endless action; give it a count",
				test_case->origin);
	}
	return true;
}

struct tagged_config *tagged_config_load(const char *path, const struct module *const *modules,
					 GError **error)
{
	g_autofree char *text = input_read_text(path, error);

	if (!text)
		return NULL;

	struct tagged_config *tagged = g_new(struct tagged_config, 1);

	tagged->tags = read_tags(text);
	config_load(&tagged->config, path, modules);
	if (tagged->tags && g_strv_length(tagged->tags) > MAX_TAGS)
		set_problem(error, CODE_BAD_INPUT, "%s: more than the limit of %d tags; use fewer",
			    path, MAX_TAGS);
	else if (name_cases(&tagged->config, path, error))
		return tagged;
	tagged_config_free(tagged);
	return NULL;
}

void tagged_config_free(void *config)
{
	struct tagged_config *tagged = config;

	config_clear(&tagged->config);
	g_strfreev(tagged->tags);
	g_free(tagged);
}

GPtrArray *shipped_config_paths(GError **error)
{
	g_autofree char *path = installed_data("plan-configs", error);
	g_autoptr(GDir) folder = path ? g_dir_open(path, 0, error) : NULL;

	if (!folder)
		return NULL;

	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (const char *name; (name = g_dir_read_name(folder));) {
		if (g_str_has_suffix(name, ".conf"))
			g_ptr_array_add(paths, g_build_filename(path, name, NULL));
	}
	g_ptr_array_sort(paths, text_order_in_array);
	return paths;
}

char **tags_with_defaults(char *const *tags, char *const *more, bool is_multi_gpu)
{
	char *const *const sets[] = { tags, more };
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();
	bool has_hardware = false;
	bool has_tier = false;

	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
		for (char *const *tag = sets[i]; tag && *tag; tag++) {
			g_strv_builder_add(all, strcmp(*tag, "hw.multigpu") == 0 ? "hw.multi_gpu"
										 : *tag);
			has_hardware |= g_str_has_prefix(*tag, "hw.");
			has_tier |= g_str_has_prefix(*tag, "ci.");
		}
	}
	if (!has_hardware)
		g_strv_builder_add(all, is_multi_gpu ? "hw.multi_gpu" : "hw.gpu");
	if (!has_tier)
		g_strv_builder_add(all, "ci.nightly");
	return g_strv_builder_end(all);
}
