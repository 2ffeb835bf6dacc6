#include "cli/rvs_actions.h"

#include "base/text.h"
#include "modules/modules.h"

#include <string.h>

enum {
	MAX_RUNS_OF_ACTIONS = 1000000
};

/* A chosen action, and how many cases and errors the config had before it. */
struct seen_action {
	json_t *settings;
	guint cases, errors;
};

struct editor {
	struct config_editor base;
	const struct config *config;
	GStrv choices; /* Of -s. Empty for all. */
	bool *is_found;
	bool chooses_by_position;
	yaml_node_t parallel; /* Of no type without -p. */
	GArray *seen;
};

/* Numbers may also be parted by spaces, which a name may hold. */
static GStrv split_list(const char *list, bool has_names)
{
	g_auto(GStrv) words = g_strsplit_set(list ? list : "", has_names ? "," : ", ", -1);
	g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

	for (char **word = words; *word; word++) {
		if (*g_strstrip(*word))
			g_strv_builder_add(kept, *word);
	}
	return g_strv_builder_end(kept);
}

static bool parse_whole(const char *text, uint64_t *number)
{
	return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, number, NULL);
}

static const char *setting(const json_t *settings, const char *key)
{
	const char *text = json_string_value(json_object_get(settings, key));

	return text && *text ? text : "?";
}

static bool is_chosen(struct editor *editor, size_t position, const char *name)
{
	bool is_listed = !editor->choices[0];

	for (size_t i = 0; editor->choices[i]; i++) {
		uint64_t number = 0;

		if (editor->chooses_by_position
			    ? parse_whole(editor->choices[i], &number) && number == position
			    : strcmp(editor->choices[i], name) == 0)
			is_listed = editor->is_found[i] = true;
	}
	return is_listed;
}

static void remove_key(GArray *entries, const char *key)
{
	const struct yaml_entry *entry = yaml_find(entries, key);

	if (entry)
		g_array_remove_index(
			entries, (guint)(entry - &g_array_index(entries, struct yaml_entry, 0)));
}

static bool edit(struct config_editor *base, size_t position, GArray *entries)
{
	struct editor *editor = (struct editor *)base;
	const struct seen_action seen = { json_object(), editor->config->cases->len,
					  editor->config->errors->len };
	const struct yaml_entry parallel = { "parallel", &editor->parallel, &editor->parallel };

	for (guint i = 0; i < entries->len; i++) {
		const struct yaml_entry *entry = &g_array_index(entries, struct yaml_entry, i);

		json_object_set_new(seen.settings, entry->name,
				    json_string(yaml_text(entry->value)));
	}
	if (!is_chosen(editor, position, setting(seen.settings, "name"))) {
		json_decref(seen.settings);
		return false;
	}
	g_array_append_val(editor->seen, seen);
	/* Wrappers need a line for each of the eleven tests, and RVS runs them all. */
	if (strcmp(setting(seen.settings, "module"), "mem") == 0)
		remove_key(entries, "exclude");
	if (editor->parallel.type) {
		remove_key(entries, parallel.name);
		g_array_append_val(entries, parallel);
	}
	return true;
}

static bool refuse(const struct device_info *device, const void *message, GError **error)
{
	(void)device;
	return set_problem(error, CODE_BAD_INPUT, "%s", (const char *)message);
}

/* Gives an action that could not be read its lines, and its row in the summary. */
static struct test_case *stand_in(const json_t *settings, const char *message)
{
	struct test_case *test_case = g_new(struct test_case, 1);

	*test_case = (struct test_case){
		.name = g_strdup(setting(settings, "name")),
		.module = g_intern_string(setting(settings, "module")),
		.schedule.rounds = 1,
		.admits = refuse,
		.config = g_strdup(message),
	};
	return test_case;
}

static void collect_cases(struct rvs_actions *actions, const GArray *seen)
{
	const struct config *config = &actions->config;
	const guint good_cases = config->cases->len;

	for (guint i = 0; i < seen->len; i++) {
		const struct seen_action *action = &g_array_index(seen, struct seen_action, i);
		struct test_case *test_case = NULL;

		if (action->cases < (i + 1 < seen->len ? action[1].cases : good_cases)) {
			test_case = g_ptr_array_index(config->cases, action->cases);
		} else {
			test_case = stand_in(action->settings,
					     g_ptr_array_index(config->errors, action->errors));
			g_ptr_array_add(config->cases, test_case);
		}
		test_case->settings = action->settings;
		g_ptr_array_add(actions->cases, test_case);
	}
}

static bool choices_exist(const struct editor *editor, const char *path, GError **error)
{
	/* A file that cannot be read has an error of its own. */
	if (editor->seen->len == 0 && editor->config->errors->len)
		return true;
	for (size_t i = 0; editor->choices[i]; i++) {
		g_autofree char *quoted = text_quote(editor->choices[i]);

		if (!editor->is_found[i])
			return set_problem(error, CODE_USAGE, "-s: %s has no action %s %s", path,
					   editor->chooses_by_position ? "at position" : "named",
					   quoted);
	}
	return true;
}

static bool load_chosen(struct rvs_actions *actions, const char *path,
			const struct rvs_flags *typed, GError **error)
{
	const bool has_positions =
		typed->actions && !typed->actions[strspn(typed->actions, ", " G_CSET_DIGITS)];
	g_auto(GStrv) choices = split_list(typed->actions, !has_positions);
	g_autofree bool *is_found = g_new0(bool, g_strv_length(choices) + 1);
	g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(struct seen_action));
	g_autofree char *parallel =
		g_strdup(typed->parallel && *typed->parallel ? typed->parallel : "true");
	struct editor editor = {
		.base.edit = edit,
		.config = &actions->config,
		.choices = choices,
		.is_found = is_found,
		.chooses_by_position = has_positions,
		.parallel = { .type = typed->parallel ? YAML_SCALAR_NODE : YAML_NO_NODE,
			      .data.scalar = { (yaml_char_t *)parallel, strlen(parallel),
					       YAML_PLAIN_SCALAR_STYLE } },
		.seen = seen,
	};

	if (strcmp(parallel, "true") != 0 && strcmp(parallel, "false") != 0)
		return bad_flag("parallel", parallel, "true or false", error);
	if (typed->actions && !choices[0])
		return bad_flag("selectActions", typed->actions, "names or positions, with commas",
				error);
	config_load_edited(&actions->config, path, all_modules, &editor.base);
	actions->config.editor = NULL;
	collect_cases(actions, seen);
	return choices_exist(&editor, path, error);
}

static void replace_ids(struct id_list *list, const uint64_t *ids, size_t count)
{
	g_free(list->ids);
	*list = (struct id_list){ g_memdup2(ids, count * sizeof(*ids)), count };
}

static bool choose_gpus(const GPtrArray *cases, const char *list, GError **error)
{
	g_auto(GStrv) items = split_list(list, false);
	const size_t count = g_strv_length(items);
	g_autofree uint64_t *ids = g_new(uint64_t, count);
	bool is_valid = count > 0 || !list;

	for (size_t i = 0; i < count; i++)
		is_valid &= parse_whole(items[i], &ids[i]);
	if (!is_valid)
		return bad_flag("indexes", list, "indexes or GPU ids, with commas", error);
	for (guint i = 0; count && i < cases->len; i++) {
		struct test_case *test_case = g_ptr_array_index(cases, i);

		replace_ids(&test_case->schedule.gpu_ids, ids, count);
		replace_ids(&test_case->schedule.indexes, NULL, 0);
	}
	return true;
}

bool rvs_actions_load(struct rvs_actions *actions, const char *path, const struct rvs_flags *typed,
		      GError **error)
{
	uint64_t repeats = 1;

	*actions = (struct rvs_actions){ .cases = g_ptr_array_new() };
	if (!load_chosen(actions, path, typed, error) ||
	    !choose_gpus(actions->cases, typed->gpus, error))
		return false;

	const guint count = actions->cases->len;

	actions->per_repeat = count;
	if (!flag_number("numTimes", typed->repeats, 1, MAX_RUNS_OF_ACTIONS / MAX(count, 1),
			 &repeats, error))
		return false;
	for (guint i = count; i < count * repeats; i++)
		g_ptr_array_add(actions->cases, g_ptr_array_index(actions->cases, i - count));
	return true;
}

void rvs_actions_clear(struct rvs_actions *actions)
{
	if (actions->config.cases)
		config_clear(&actions->config);
	g_clear_pointer(&actions->cases, g_ptr_array_unref);
}

void rvs_actions_settle_gpus(GPtrArray *cases, const GArray *devices, GError **error)
{
	(void)error;
	for (guint i = 0; i < cases->len; i++) {
		struct schedule *schedule = &((struct test_case *)cases->pdata[i])->schedule;
		bool are_indexes = schedule->gpu_ids.count > 0;

		for (size_t j = 0; j < schedule->gpu_ids.count; j++)
			are_indexes &= schedule->gpu_ids.ids[j] < devices->len;
		if (are_indexes) {
			schedule->indexes = schedule->gpu_ids;
			schedule->gpu_ids = (struct id_list){ 0 };
		}
	}
}
