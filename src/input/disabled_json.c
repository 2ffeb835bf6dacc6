/* The JSON forms of a disabled list. Plain JSON passes through the preprocessor unchanged. */
#include "base/input_file.h"
#include "base/text.h"
#include "input/disabled_forms.h"
#include "input/preprocess.h"

#include <jansson.h>
#include <string.h>

#define LIST_KEY "DisabledTests"
#define SHAPE "write {\"" LIST_KEY "\": [\"NAME\", \"NAME\"]}"

enum {
	MAX_ARCHITECTURES = 64,
	MAX_BYTES_READ = 16 << 20, /* The list is read again for each architecture. */
};

/* Steps through valid JSON one value at a time, because Jansson's values do not know their lines.
 */
struct cursor {
	const char *next, *end;
	size_t line;
};

static void advance(struct cursor *cursor, size_t bytes)
{
	cursor->line += count_newlines(cursor->next, cursor->next + bytes);
	cursor->next += bytes;
}

/* Returns the character that begins the next value, or ends the array or object. */
static char skip_separators(struct cursor *cursor)
{
	advance(cursor, strspn(cursor->next, " \t\n,:"));
	return *cursor->next;
}

static json_t *take_value(struct cursor *cursor)
{
	json_error_t status;
	json_t *value = json_loadb(cursor->next, (size_t)(cursor->end - cursor->next),
				   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &status);

	if (!value)
		g_error("cannot read JSON again: %s", status.text);
	advance(cursor, (size_t)status.position);
	return value;
}

/* Starts at the top object's brace. */
static bool find_list(struct cursor *cursor)
{
	advance(cursor, 1);
	while (skip_separators(cursor) != '}') {
		json_auto_t *key = take_value(cursor);

		skip_separators(cursor);
		if (strcmp(json_string_value(key), LIST_KEY) == 0)
			return true;
		json_decref(take_value(cursor));
	}
	return false;
}

struct reader {
	struct disabled_list *list;
	const char *text;
	GHashTable *asked;    /* The names that conditions have asked about. */
	GHashTable *by_place; /* Each entry, by its line and text. */
};

/* An entry is met again for each architecture. */
static struct disabled_entry *entry_at(const struct reader *reader, const char *text, size_t line,
				       GError **error)
{
	char *place = g_strdup_printf("%zu %s", line, text);
	struct disabled_entry *entry = g_hash_table_lookup(reader->by_place, place);

	if (!entry)
		entry = disabled_list_add(reader->list, text, line, error);
	g_hash_table_insert(reader->by_place, place, entry);
	return entry;
}

static bool read_entries(const struct reader *reader, const char *json, const char *target,
			 GError **error)
{
	const struct disabled_list *list = reader->list;
	struct cursor cursor = { json, json + strlen(json), 1 };
	const bool is_object = skip_separators(&cursor) == '{';
	const size_t first_line = cursor.line;

	if (!is_object || !find_list(&cursor))
		return input_problem(list->path, first_line, error,
				     "there is no \"" LIST_KEY
				     "\" key, in that spelling, at the top; " SHAPE);
	if (*cursor.next != '[')
		return input_problem(list->path, cursor.line, error,
				     "\"" LIST_KEY "\" is not an array; " SHAPE);
	advance(&cursor, 1);
	while (skip_separators(&cursor) != ']') {
		const size_t line = cursor.line;
		json_auto_t *value = take_value(&cursor);

		if (!json_is_string(value))
			return input_problem(
				list->path, line, error,
				"this entry is not a string; give one name, in double quotes");

		struct disabled_entry *entry =
			entry_at(reader, json_string_value(value), line, error);

		if (!entry)
			return false;
		disabled_entry_add_target(entry, target);
	}
	return true;
}

static const char *remedy_for(const json_error_t *failure)
{
	switch (json_error_code(failure)) {
	case json_error_stack_overflow:
		return "the limit is " G_STRINGIFY(JSON_PARSER_MAX_DEPTH) " levels, so flatten it";
	case json_error_duplicate_key:
		return "join the two";
	case json_error_premature_end_of_input:
		return "the file is empty or cut short, so restore it";
	default:
		return "put each name in plain double quotes, with a comma after every one but the "
		       "last";
	}
}

/* Reads what survives for one architecture, or with NULL for all that no condition names. */
static bool read_for(const struct reader *reader, const char *architecture, GError **error)
{
	const char *path = reader->list->path;
	g_autofree char *json = preprocess(path, reader->text, architecture, reader->asked, error);
	json_error_t failure;
	json_t *whole = json ? json_loads(json, JSON_REJECT_DUPLICATES, &failure) : NULL;

	if (!json)
		return false;
	if (!whole)
		return input_problem(path, (size_t)MAX(failure.line, 1), error,
				     "not valid JSON%s%s: %s; %s", architecture ? " for " : "",
				     architecture ? architecture : "", failure.text,
				     remedy_for(&failure));
	json_decref(whole);
	return read_entries(reader, json, architecture ? architecture : OTHER_ARCHITECTURES, error);
}

/* Moves the architectures among the names that conditions have asked about into the list's own. */
static bool collect_architectures(const struct reader *reader, GError **error)
{
	struct disabled_list *list = reader->list;
	const size_t bytes = strlen(reader->text);
	g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(reader->asked), text_order);

	for (const GList *name = names; name; name = name->next) {
		const bool could_be_one =
			g_str_has_prefix(name->data, "gfx") || g_str_has_prefix(name->data, "sm_");

		if (!could_be_one || texts_have(list->architectures, name->data))
			continue;
		if (list->architectures->len == MAX_ARCHITECTURES ||
		    (list->architectures->len + 1) * bytes > MAX_BYTES_READ)
			return set_problem(error, CODE_BAD_INPUT,
					   "%s: its conditions name more than the limit of %d "
					   "architectures, or of %d MiB if the list counts once "
					   "for each; split it",
					   list->path, MAX_ARCHITECTURES, MAX_BYTES_READ >> 20);
		g_ptr_array_add(list->architectures, (void *)g_intern_string(name->data));
	}
	g_hash_table_remove_all(reader->asked);
	return true;
}

bool disabled_read_json(struct disabled_list *list, const char *text, GError **error)
{
	g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_place =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct reader reader = { list, text, asked, by_place };
	bool ok = read_for(&reader, NULL, error) && collect_architectures(&reader, error);

	/* The array grows when one architecture's block asks about another. */
	for (guint i = 0; ok && i < list->architectures->len; i++)
		ok = read_for(&reader, g_ptr_array_index(list->architectures, i), error) &&
		     collect_architectures(&reader, error);
	list->depends_on_device = list->architectures->len > 0;
	return ok;
}
