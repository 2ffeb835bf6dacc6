#include "input/ini.h"

#include "base/input_file.h"
#include "base/text.h"

#include <string.h>

enum {
	MAX_SECTIONS = 1000,
	MAX_KEYS = 100000, /* In all, with those of [DEFAULT] once for each section. */
	MAX_DEPTH = 10,
	MAX_EXPANDED_BYTES = 4 << 20,
};

struct parser {
	const char *path;
	GPtrArray *sections;
	struct ini_section *defaults, *section;
	struct ini_entry *entry; /* The one that a deeper line would continue. */
	size_t keys, expanded_bytes;
};

bool ini_problem(const char *path, struct ini_place place, GError **error, const char *format, ...)
{
	FORMATTED_TEXT(message, format);

	return set_problem(error, CODE_BAD_INPUT, "%s:%zu:%zu: %s", path, place.line, place.column,
			   message);
}

static void free_entry(void *item)
{
	struct ini_entry *entry = item;

	g_free(entry->key);
	g_string_free(entry->value, TRUE);
	g_array_unref(entry->lines);
	g_free(entry);
}

static struct ini_section *section_new(char *name, struct ini_place place)
{
	struct ini_section *section = g_new(struct ini_section, 1);

	section->name = name;
	section->place = place;
	section->entries = g_ptr_array_new_with_free_func(free_entry);
	section->by_key = g_hash_table_new(g_str_hash, g_str_equal);
	return section;
}

static void free_section(void *item)
{
	struct ini_section *section = item;

	g_free(section->name);
	g_hash_table_unref(section->by_key);
	g_ptr_array_unref(section->entries);
	g_free(section);
}

static struct ini_entry *add_entry(struct ini_section *section, const char *key,
				   struct ini_place place, GArray *lines)
{
	struct ini_entry *entry = g_new(struct ini_entry, 1);

	*entry = (struct ini_entry){ g_strdup(key), g_string_new(NULL), false, place, lines };
	g_ptr_array_add(section->entries, entry);
	g_hash_table_insert(section->by_key, entry->key, entry);
	return entry;
}

const struct ini_entry *ini_find(const struct ini_section *section, const char *key)
{
	return g_hash_table_lookup(section->by_key, key);
}

static struct ini_place place_in_text(const struct ini_entry *entry, size_t character)
{
	size_t line = 0;
	size_t column = 0;

	for (const char *next = entry->value->str; *next && character;
	     next = g_utf8_next_char(next), character--) {
		line += *next == '\n';
		column = *next == '\n' ? 0 : column + 1;
	}

	struct ini_place place = g_array_index(entry->lines, struct ini_place, line);

	place.column += column;
	return place;
}

struct ini_place ini_place_in_value(const struct ini_entry *entry, size_t character)
{
	return place_in_text(entry, entry->is_interpolated ? 0 : character);
}

/* As in Python, a no-break space is a blank too; text pasted from a web page is indented with them.
 */
static bool is_blank(const char *character)
{
	return g_unichar_isspace(g_utf8_get_char(character)) || *character == '\v';
}

/* Cuts the blanks at its end, and returns where it begins after those at its start. */
static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && is_blank(g_utf8_prev_char(end)))
		end = g_utf8_prev_char(end);
	*end = '\0';
	while (is_blank(text))
		text = g_utf8_next_char(text);
	return text;
}

static bool take_header(struct parser *parser, const char *text, struct ini_place place,
			GError **error)
{
	g_autofree char *name = g_strndup(text + 1, (size_t)(strrchr(text, ']') - text - 1));
	g_autofree char *quoted = text_quote(name);

	parser->entry = NULL;
	if (strcmp(name, "DEFAULT") == 0) {
		parser->section = parser->defaults;
		return true;
	}
	for (guint i = 0; i < parser->sections->len; i++) {
		const struct ini_section *other = g_ptr_array_index(parser->sections, i);

		if (strcmp(other->name, name) == 0)
			return ini_problem(parser->path, place, error,
					   "section %s is also on line %zu; rename one", quoted,
					   other->place.line);
	}
	if (parser->sections->len == MAX_SECTIONS)
		return ini_problem(parser->path, place, error,
				   "more than the limit of %d sections; split the file",
				   MAX_SECTIONS);
	parser->section = section_new(g_steal_pointer(&name), place);
	g_ptr_array_add(parser->sections, parser->section);
	return true;
}

static bool count_key(struct parser *parser, struct ini_place place, GError **error)
{
	return ++parser->keys <= MAX_KEYS ||
	       ini_problem(
		       parser->path, place, error,
		       "the sections have more than the limit of %d keys in all; split the file",
		       MAX_KEYS);
}

static bool take_key(struct parser *parser, char *text, struct ini_place place, GError **error)
{
	const size_t length = strcspn(text, "=:");
	g_autofree char *lowered = g_utf8_strdown(text, (gssize)length);
	const char *key = trim(lowered);
	g_autofree char *quoted = text_quote(key);

	if (!parser->section)
		return ini_problem(parser->path, place, error,
				   "expected a header such as [name] before any key");
	if (!text[length] || !length)
		return ini_problem(parser->path, place, error,
				   "expected \"key = value\", a [header] or a comment");

	const struct ini_entry *other = ini_find(parser->section, key);
	const char *value = trim(text + length + 1);
	const struct ini_place start = {
		place.line, place.column + (size_t)g_utf8_pointer_to_offset(text, value)
	};

	if (other)
		return ini_problem(parser->path, place, error,
				   "key %s is also on line %zu; remove one", quoted,
				   other->place.line);
	if (!count_key(parser, place, error))
		return false;
	parser->entry =
		add_entry(parser->section, key, place, g_array_new(FALSE, FALSE, sizeof(start)));
	g_string_assign(parser->entry->value, value);
	g_array_append_val(parser->entry->lines, start);
	return true;
}

static bool take_line(struct parser *parser, char *line, size_t number, GError **error)
{
	char *text = trim(line);
	const struct ini_place place = { number, (size_t)g_utf8_pointer_to_offset(line, text) + 1 };
	const char *bracket = strrchr(text, ']');

	if (*text == '#' || *text == ';' || (!*text && !parser->entry))
		return true;
	if (parser->entry && (!*text || place.column > parser->entry->place.column)) {
		g_string_append(g_string_append_c(parser->entry->value, '\n'), text);
		g_array_append_val(parser->entry->lines, place);
		return true;
	}
	if (*text == '[' && bracket && bracket > text + 1)
		return take_header(parser, text, place, error);
	return take_key(parser, text, place, error);
}

static const struct ini_entry *look_up(const struct parser *parser,
				       const struct ini_section *section, const char *key)
{
	const struct ini_entry *own = ini_find(section, key);

	return own ? own : ini_find(parser->defaults, key);
}

static bool problem_in_value(const struct parser *parser, const struct ini_entry *entry,
			     const char *at, const char *message, GError **error)
{
	const size_t character = (size_t)g_utf8_pointer_to_offset(entry->value->str, at);

	return ini_problem(parser->path, place_in_text(entry, character), error, "%s", message);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it. */
static bool expand(struct parser *parser, const struct ini_section *section,
		   const struct ini_entry *entry, unsigned depth, GString *out, GError **error)
{
	const char *next = entry->value->str;
	const size_t start = out->len;

	parser->expanded_bytes += strlen(entry->key) + entry->value->len + 1;
	if (parser->expanded_bytes > MAX_EXPANDED_BYTES)
		return ini_problem(parser->path, entry->place, error,
				   "the values expand to more than the limit of %d MiB",
				   MAX_EXPANDED_BYTES >> 20);
	for (const char *sign; (sign = strchr(next, '%'));) {
		const char *end = sign[1] == '(' ? strchr(sign, ')') : NULL;

		g_string_append_len(out, next, sign - next);
		if (depth > MAX_DEPTH)
			return problem_in_value(parser, entry, sign,
						"references nest more than 10 deep, or in a circle",
						error);
		if (sign[1] == '%') {
			g_string_append_c(out, '%');
			next = sign + 2;
			continue;
		}
		if (!end || end[1] != 's')
			return problem_in_value(parser, entry, sign,
						"write %% for a percent sign, or %(key)s", error);

		g_autofree char *key = g_utf8_strdown(sign + 2, end - sign - 2);
		const struct ini_entry *named = look_up(parser, section, key);

		if (!named)
			return problem_in_value(parser, entry, sign,
						"this names no key of the section or of [DEFAULT]",
						error);
		if (!expand(parser, section, named, depth + 1, out, error))
			return false;
		next = end + 2;
	}
	g_string_append(out, next);
	/* The blank lines after a value are no part of it. */
	for (const char *end = next + strlen(next);
	     end > next && end[-1] == '\n' && out->len > start; end--)
		g_string_truncate(out, out->len - 1);
	return true;
}

static bool resolve(struct parser *parser, const struct ini_section *raw,
		    struct ini_section *resolved, GError **error)
{
	const GPtrArray *const sources[] = { parser->defaults->entries, raw->entries };

	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
		for (guint j = 0; j < sources[i]->len; j++) {
			const char *key = ((struct ini_entry *)sources[i]->pdata[j])->key;
			const struct ini_entry *source = look_up(parser, raw, key);

			if (ini_find(resolved, key))
				continue;
			if (!ini_find(raw, key) && !count_key(parser, raw->place, error))
				return false;

			struct ini_entry *entry =
				add_entry(resolved, key, source->place, g_array_ref(source->lines));

			entry->is_interpolated = strchr(source->value->str, '%') != NULL;
			if (!expand(parser, raw, source, 1, entry->value, error))
				return false;
		}
	}
	return true;
}

GPtrArray *ini_load(const char *path, GError **error)
{
	g_autofree char *text = input_read_text(path, error);
	g_autoptr(GPtrArray) raw = g_ptr_array_new_with_free_func(free_section);
	g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(free_section);
	struct parser parser = { path, raw,
				 .defaults = section_new(NULL, (struct ini_place){ 0 }) };
	bool ok = text != NULL;
	char *rest = text;

	for (size_t number = 1; ok && rest; number++)
		ok = take_line(&parser, strsep(&rest, "\n"), number, error);
	for (guint i = 0; ok && i < raw->len; i++) {
		const struct ini_section *section = g_ptr_array_index(raw, i);

		g_ptr_array_add(sections, section_new(g_strdup(section->name), section->place));
		ok = resolve(&parser, section, g_ptr_array_index(sections, i), error);
	}
	free_section(parser.defaults);
	return ok ? g_steal_pointer(&sections) : NULL;
}
