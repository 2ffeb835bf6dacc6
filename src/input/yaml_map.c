#include "input/yaml_map.h"

#include "base/text.h"

#include <string.h>

const struct yaml_entry *yaml_find(const GArray *entries, const char *name)
{
	for (guint i = 0; i < entries->len; i++) {
		const struct yaml_entry *entry = &g_array_index(entries, struct yaml_entry, i);

		if (strcmp(entry->name, name) == 0)
			return entry;
	}
	return NULL;
}

struct map_reader {
	const struct yaml_file *file;
	GArray *entries;
	GHashTable *places; /* In `entries`, from 1, by name. */
	GPtrArray *maps;    /* The first, then those that `<<` names, nearest first. */
};

static bool queue_merges(struct map_reader *reader, const yaml_node_t *value, GError **error)
{
	const bool is_list = value->type == YAML_SEQUENCE_NODE;
	const yaml_node_item_t *items = is_list ? value->data.sequence.items.start : NULL;
	const ptrdiff_t count = is_list ? value->data.sequence.items.top - items : 1;

	for (ptrdiff_t i = 0; i < count; i++) {
		const yaml_node_t *map = is_list ? yaml_file_node(reader->file, items[i]) : value;

		if (map->type != YAML_MAPPING_NODE)
			return yaml_problem(reader->file, map, error,
					    "\"<<\" merges only maps; give it the alias of one");
		g_ptr_array_add(reader->maps, (void *)map);
	}
	return true;
}

static bool is_blank(const yaml_node_t *node)
{
	return g_strcmp0(yaml_text(node), "") == 0;
}

static bool read_pair(struct map_reader *reader, const yaml_node_t *map,
		      const yaml_node_pair_t *pair, GError **error)
{
	const yaml_node_t *key = yaml_file_node(reader->file, pair->key);
	const struct yaml_entry entry = { yaml_text(key), key,
					  yaml_file_node(reader->file, pair->value) };

	if (!entry.name)
		return yaml_problem(reader->file, key, error, "a key must be plain text");
	if (strcmp(entry.name, "<<") == 0)
		return queue_merges(reader, entry.value, error);

	const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->places, entry.name));

	if (!place) {
		g_array_append_val(reader->entries, entry);
		g_hash_table_insert(reader->places, (void *)entry.name,
				    GUINT_TO_POINTER(reader->entries->len));
		return true;
	}

	const struct yaml_entry *first =
		&g_array_index(reader->entries, struct yaml_entry, place - 1);

	/* AMD's gpup configs list one name twice, and with no values nothing is lost. */
	if (map != g_ptr_array_index(reader->maps, 0) ||
	    (is_blank(entry.value) && is_blank(first->value)))
		return true;

	g_autofree char *quoted = text_quote(entry.name);

	return yaml_problem(
		reader->file, key, error,
		"%s was already set on line %zu; keep one of them, or start a new entry "
		"with \"- \"",
		quoted, yaml_line(reader->file, first->key));
}

GArray *yaml_entries(const struct yaml_file *file, const yaml_node_t *map, GError **error)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct yaml_entry));
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) maps = g_ptr_array_new();
	struct map_reader reader = { file, entries, places, maps };

	g_ptr_array_add(maps, (void *)map);
	for (guint i = 0; i < maps->len; i++) {
		const yaml_node_t *next = g_ptr_array_index(maps, i);

		for (const yaml_node_pair_t *pair = next->data.mapping.pairs.start;
		     pair < next->data.mapping.pairs.top; pair++) {
			if (!read_pair(&reader, next, pair, error))
				return NULL;
		}
	}
	return g_steal_pointer(&entries);
}
