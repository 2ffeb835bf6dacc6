/* The YAML form of a disabled list: groups of tests, each with the targets that it must avoid. */
#include "arch/arch.h"
#include "base/input_file.h"
#include "base/text.h"
#include "input/disabled_forms.h"
#include "input/yaml_map.h"

#include <string.h>

#define DEFINITIONS "definitions.yaml"

enum {
	MAX_TARGETS = 256,
	MAX_TEXT_BYTES = 1024,
	MAX_WARNINGS = 20,
};

static const char *const test_keys[] = { "disabled", "unsupported", "level", "tags", NULL };

struct reader {
	struct disabled_list *list;
	struct yaml_file file;
	GPtrArray *warnings;
	size_t warning_count;
	GQueue maps; /* Of struct yaml_entry: the groups and tests that are still to be read. */
	size_t test_count;
};

static void warn_of_unknown(struct reader *reader, const yaml_node_t *node, const char *kind,
			    const char *const *known)
{
	struct nearest_word nearest = { .typed = yaml_text(node) };

	if (reader->warning_count++ >= MAX_WARNINGS)
		return;
	for (; *known; known++)
		nearest_word_offer(&nearest, *known);

	g_autofree char *quoted = text_quote(nearest.typed);

	g_ptr_array_add(reader->warnings,
			yaml_message(&reader->file, node, "unknown %s %s is ignored%s%s", kind,
				     quoted, nearest.word ? "; the nearest is " : "",
				     nearest.word ? nearest.word : ""));
}

/* NULL for anything else. */
static const char *short_text(const yaml_node_t *node)
{
	return node->type == YAML_SCALAR_NODE && node->data.scalar.length <= MAX_TEXT_BYTES
		       ? yaml_text(node)
		       : NULL;
}

static bool is_null(const yaml_node_t *node)
{
	static const char *const spellings[] = { "", "~", "null", NULL };

	return short_text(node) && g_strv_contains(spellings, short_text(node));
}

static bool is_architecture(const char *name)
{
	struct target target;

	return arch_find(name) ||
	       (target_parse(name, &target, NULL) && strcmp(target.processor, name) == 0);
}

static bool read_target(struct reader *reader, const yaml_node_t *node,
			struct disabled_entry *entry, GError **error)
{
	/* Only the first two are systems on which gpuvet runs. */
	static const char *const systems[] = { "amd_linux",   "nvidia_linux",
					       "amd_windows", "nvidia_windows",
					       "amd_wsl",     "asan",
					       NULL };
	const char *name = short_text(node);

	if (!name || entry->targets->len == MAX_TARGETS)
		return yaml_problem(
			&reader->file, node, error,
			"expected a list of at most %d targets, such as [amd_linux, gfx942]",
			MAX_TARGETS);
	if (strcmp(name, "amd_linux") == 0)
		disabled_entry_add_target(entry, "amd");
	else if (strcmp(name, "nvidia_linux") == 0)
		disabled_entry_add_target(entry, "nvidia");
	else if (g_str_has_prefix(name, "linux_") && is_architecture(name + strlen("linux_")))
		disabled_entry_add_target(entry, name + strlen("linux_"));
	else if (g_strv_contains(systems, name) || g_str_has_prefix(name, "windows_"))
		return true;
	else if (is_architecture(name))
		disabled_entry_add_target(entry, name);
	else
		warn_of_unknown(reader, node, "target", systems);
	reader->list->depends_on_device |= entry->targets->len > 0;
	return true;
}

static bool read_targets(struct reader *reader, const struct yaml_entry *test,
			 const yaml_node_t *targets, const char *reason, GError **error)
{
	const bool is_list = targets->type == YAML_SEQUENCE_NODE;
	const yaml_node_item_t *items = is_list ? targets->data.sequence.items.start : NULL;
	const ptrdiff_t count =
		is_list ? targets->data.sequence.items.top - items : !is_null(targets);

	if (!count)
		return true;

	struct disabled_entry *entry = disabled_list_add(
		reader->list, test->name, yaml_line(&reader->file, test->key), error);

	if (!entry)
		return false;
	entry->reason = g_strdup(reason);
	for (ptrdiff_t i = 0; i < count; i++)
		if (!read_target(reader,
				 is_list ? yaml_file_node(&reader->file, items[i]) : targets, entry,
				 error))
			return false;
	return true;
}

/* The value of "disabled" or "unsupported": targets, or a map of targets and a reason. */
static bool read_exclusion(struct reader *reader, const struct yaml_entry *test,
			   const yaml_node_t *value, GError **error)
{
	if (value->type != YAML_MAPPING_NODE)
		return read_targets(reader, test, value, NULL, error);

	g_autoptr(GArray) keys = yaml_entries(&reader->file, value, error);

	if (!keys)
		return false;

	const struct yaml_entry *targets = yaml_find(keys, "targets");
	const struct yaml_entry *reason = yaml_find(keys, "reason");

	if (!targets)
		return yaml_problem(
			&reader->file, value, error,
			"\"targets\" is missing; add it, with a list such as [amd_linux, gfx942]");
	return read_targets(reader, test, targets->value,
			    reason && !is_null(reason->value) ? short_text(reason->value) : NULL,
			    error);
}

static bool read_test(struct reader *reader, const struct yaml_entry *test, const GArray *keys,
		      GError **error)
{
	reader->test_count++;
	if (!short_text(test->key))
		return yaml_problem(&reader->file, test->key, error,
				    "a name longer than the limit of %d bytes; shorten it",
				    MAX_TEXT_BYTES);
	for (guint i = 0; i < keys->len; i++) {
		const struct yaml_entry *key = &g_array_index(keys, struct yaml_entry, i);
		const bool excludes =
			strcmp(key->name, "disabled") == 0 || strcmp(key->name, "unsupported") == 0;

		if (excludes && !read_exclusion(reader, test, key->value, error))
			return false;
		if (!g_strv_contains(test_keys, key->name))
			warn_of_unknown(reader, key->key, "key", test_keys);
	}
	return true;
}

static void queue_members(struct reader *reader, const GArray *members, bool is_top)
{
	for (guint i = 0; i < members->len; i++) {
		const struct yaml_entry *member = &g_array_index(members, struct yaml_entry, i);

		if (is_top && (member->key->start_mark.line < reader->file.prelude_lines ||
			       strcmp(member->name, "definitions") == 0))
			continue;
		if (member->value->type == YAML_MAPPING_NODE)
			g_queue_push_tail(&reader->maps, g_memdup2(member, sizeof(*member)));
		else if (!is_null(member->value))
			warn_of_unknown(reader, member->key, "key", test_keys);
	}
}

/* Groups have been nested in several ways, so a test is known by its keys and not by its depth. */
static bool read_map(struct reader *reader, const struct yaml_entry *map, GError **error)
{
	g_autoptr(GArray) members = yaml_entries(&reader->file, map->value, error);

	if (!members)
		return false;
	for (const char *const *key = test_keys; *key && map->key; key++)
		if (yaml_find(members, *key))
			return read_test(reader, map, members, error);
	queue_members(reader, members, !map->key);
	return true;
}

static bool read_document(struct reader *reader, GError **error)
{
	const yaml_node_t *root = yaml_file_root(&reader->file);
	bool ok = !root || root->type != YAML_MAPPING_NODE ||
		  read_map(reader, &(struct yaml_entry){ .value = root }, error);

	while (ok && reader->maps.length) {
		g_autofree struct yaml_entry *map = g_queue_pop_head(&reader->maps);

		ok = read_map(reader, map, error);
	}
	g_queue_clear_full(&reader->maps, g_free);
	if (ok && !reader->test_count)
		return input_problem(
			reader->list->path, 1, error,
			"no test is listed; write JSON with a \"DisabledTests\" array, or YAML "
			"such as \"group: {NAME: {disabled: [amd_linux]}}\"");
	return ok;
}

/* hip-tests keeps it beside the group files, or in the folder above them. */
static char *find_definitions(const char *path)
{
	static const char *const places[] = { DEFINITIONS, "../" DEFINITIONS };
	g_autofree char *folder = g_path_get_dirname(path);

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *candidate = g_build_filename(folder, places[i], NULL);

		if (input_exists(candidate))
			return g_steal_pointer(&candidate);
	}
	return NULL;
}

/* Turns "---" and "..." into comments. Between two texts that are joined they would part anchors
 * from aliases. */
static char *without_document_marks(const char *text)
{
	char *copy = g_strdup(text);

	for (char *line = copy; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
		if (strncmp(line, "---", 3) != 0 && strncmp(line, "...", 3) != 0)
			continue;
		/* The terminator counts as a match. */
		if (strchr("#\n", line[3 + strspn(line + 3, " \t")]))
			*line = '#';
	}
	return copy;
}

static bool parse_after_definitions(struct reader *reader, const char *text,
				    const char *definitions_path, GError **error)
{
	/* Levels disable nothing, so a group file that was copied alone needs only their names. */
	static const char levels[] =
		"definitions: [&level_0 {level: 0}, &level_1 {level: 1}, &level_2 {level: 2}, "
		"&level_3 {level: 3}, &level_4 {level: 4}, "
		"&level_default {level: [0, 1, 2]}, &level_stress {level: [3, 4]}, &level_all "
		"{level: [0, 1, 2, 3, 4]}]";
	g_autofree char *definitions =
		definitions_path ? input_read_text(definitions_path, error) : g_strdup(levels);

	if (!definitions)
		return false;

	g_autofree char *first = without_document_marks(definitions);
	g_autofree char *second = without_document_marks(text);
	const struct yaml_prelude prelude = { definitions_path ? definitions_path : DEFINITIONS,
					      first };
	g_autoptr(GError) failure = NULL;

	if (yaml_file_parse(&reader->file, reader->list->path, second, &prelude, &failure))
		return true;
	return set_problem(error, CODE_BAD_INPUT, "%s%s", failure->message,
			   reader->file.lacks_anchor ? ", or in a " DEFINITIONS
						       " in this folder or the one above"
						     : "");
}

bool disabled_read_yaml(struct disabled_list *list, const char *text, GPtrArray *warnings,
			GError **error)
{
	struct reader reader = {
		.list = list,
		.warnings = warnings,
	};
	g_autofree char *definitions_path = find_definitions(list->path);
	g_autoptr(GError) failure = NULL;
	const bool stands_alone = yaml_file_parse(&reader.file, list->path, text, NULL, &failure);

	if (!stands_alone && !reader.file.lacks_anchor) {
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	if (!stands_alone && !parse_after_definitions(&reader, text, definitions_path, error))
		return false;

	const bool ok = read_document(&reader, error);

	if (reader.warning_count > MAX_WARNINGS)
		g_ptr_array_add(warnings,
				g_strdup_printf("%s: %zu more unknown words are ignored",
						list->path, reader.warning_count - MAX_WARNINGS));
	yaml_file_clear(&reader.file);
	return ok;
}
