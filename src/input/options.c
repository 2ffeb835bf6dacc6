#include "input/options.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
	MAX_VALUE_BYTES = 8 << 10,
	MAX_MAP_ENTRIES = 256,
};

static const double largest_whole_number = 0x1p53;

char *option_describe_values(const struct option_spec *spec)
{
	GString *text = g_string_new(NULL);

	switch (spec->type) {
	case OPTION_TYPE_UINT:
		g_string_assign(text, "a whole number");
		break;
	case OPTION_TYPE_REAL:
		g_string_assign(text, "a number");
		break;
	case OPTION_TYPE_BYTES:
		g_string_assign(text, "bytes, or a size such as 96MiB or 2GiB,");
		break;
	case OPTION_TYPE_NUMBERS:
		g_string_printf(text, "up to %d whole numbers, separated by spaces,", MAX_NUMBERS);
		break;
	case OPTION_TYPE_BOOL:
		g_string_assign(text, "true or false");
		break;
	case OPTION_TYPE_WORD:
		for (const struct option_word *word = spec->words; word->word; word++) {
			if (word != spec->words)
				g_string_append(text, word[1].word ? ", " : " or ");
			g_string_append(text, word->word);
		}
		break;
	case OPTION_TYPE_IDS:
		g_string_assign(text, "all, or whole numbers separated by spaces");
		break;
	case OPTION_TYPE_ADDRESS:
		g_string_assign(text, "a 64-bit whole number, decimal or after 0x");
		break;
	case OPTION_TYPE_NAMES:
		g_string_assign(text, "names separated by spaces");
		break;
	case OPTION_TYPE_MAP:
		g_string_printf(text, "a map of up to %d names, each with a text or nothing",
				MAX_MAP_ENTRIES);
		break;
	}
	if (spec->max > 0)
		g_string_append_printf(text, " from %.15g to %.15g", spec->min, spec->max);
	else if (spec->min > 0)
		g_string_append_printf(text, " from %.15g", spec->min);
	return g_string_free(text, FALSE);
}

static bool parse_uint(const char *text, double min, double max, uint64_t *number)
{
	guint64 parsed = 0;

	if (!g_ascii_string_to_unsigned(text, 10, (guint64)min,
					(guint64)(max > 0 ? max : largest_whole_number), &parsed,
					NULL))
		return false;
	*number = parsed;
	return true;
}

/* Unlike strtof alone, refuses trailing text: a target of "2,000" must not become 2. */
static bool parse_real(const char *text, const struct option_spec *spec, double *number)
{
	char *end = NULL;

	*number = g_ascii_strtod(text, &end);
	return end != text && *end == '\0' && isfinite(*number) &&
	       (spec->max <= 0 || (*number >= spec->min && *number <= spec->max));
}

static bool parse_word(const char *text, const struct option_word *words, int *value)
{
	for (; words->word; words++) {
		if (g_ascii_strcasecmp(text, words->word) == 0) {
			*value = words->value;
			return true;
		}
	}
	return false;
}

static bool parse_ids(const char *text, struct id_list *list)
{
	if (g_ascii_strcasecmp(text, "all") == 0)
		return true;

	g_auto(GStrv) items = text_split_list(text);

	list->ids = g_new(uint64_t, g_strv_length(items) + 1);
	for (char **item = items; *item; item++) {
		if (!parse_uint(*item, 0, 0, &list->ids[list->count++]))
			return false;
	}
	return list->count > 0;
}

static bool parse_numbers(const char *text, const struct option_spec *spec, struct numbers *numbers)
{
	struct id_list list = { 0 };
	bool is_valid = parse_ids(text, &list) &&
			(list.count > 0 || g_strcmp0(spec->fallback, "all") == 0) &&
			list.count <= MAX_NUMBERS;

	for (size_t i = 0; is_valid && i < list.count; i++) {
		is_valid = (double)list.ids[i] >= spec->min && (double)list.ids[i] <= spec->max;
		numbers->items[numbers->count++] = list.ids[i];
	}
	g_free(list.ids);
	return is_valid;
}

static bool parse_bytes(const char *text, const struct option_spec *spec, uint64_t *bytes)
{
	static const struct option_word units[] = { { "", 0 },	   { "B", 0 },	  { "KiB", 10 },
						    { "MiB", 20 }, { "GiB", 30 }, { "TiB", 40 },
						    { 0 } };
	char *unit = NULL;
	const double number = g_ascii_strtod(text, &unit);
	int exponent = 0;

	if (unit == text || !parse_word(unit + strspn(unit, " "), units, &exponent))
		return false;

	const double size = ldexp(number, exponent);

	if (!(size >= spec->min && size <= largest_whole_number))
		return false;
	*bytes = (uint64_t)size;
	return true;
}

static bool parse_address(const char *text, uint64_t *address)
{
	const bool is_hexadecimal = g_str_has_prefix(text, "0x");

	return g_ascii_string_to_unsigned(text + (is_hexadecimal ? 2 : 0), is_hexadecimal ? 16 : 10,
					  0, G_MAXUINT64, address, NULL);
}

static bool parse_names(const char *text, GStrv *names)
{
	*names = text_split_list(text);
	return true;
}

static bool parse_value(const struct option_spec *spec, const char *text, void *field)
{
	switch (spec->type) {
	case OPTION_TYPE_UINT:
		return parse_uint(text, spec->min, spec->max, field);
	case OPTION_TYPE_REAL:
		return parse_real(text, spec, field);
	case OPTION_TYPE_BOOL:
		return text_to_bool(text, field);
	case OPTION_TYPE_WORD:
		return parse_word(text, spec->words, field);
	case OPTION_TYPE_IDS:
		return parse_ids(text, field);
	case OPTION_TYPE_NUMBERS:
		return parse_numbers(text, spec, field);
	case OPTION_TYPE_BYTES:
		return parse_bytes(text, spec, field);
	case OPTION_TYPE_ADDRESS:
		return parse_address(text, field);
	case OPTION_TYPE_NAMES:
		return parse_names(text, field);
	case OPTION_TYPE_MAP:
		/* A map with no entries is written as a key with no value. */
		return *text == '\0';
	}
	return false;
}

/* NULL if the node is of no form that the key takes. Only a list may be a YAML sequence. */
static char *value_text(const struct yaml_file *file, const struct option_spec *spec,
			const yaml_node_t *node)
{
	const bool is_list = (spec->type == OPTION_TYPE_IDS || spec->type == OPTION_TYPE_NUMBERS ||
			      spec->type == OPTION_TYPE_NAMES) &&
			     node->type == YAML_SEQUENCE_NODE;
	const yaml_node_item_t *items = is_list ? node->data.sequence.items.start : NULL;
	const ptrdiff_t count = is_list ? node->data.sequence.items.top - items : 1;
	g_autoptr(GString) text = g_string_new(NULL);

	for (ptrdiff_t i = 0; i < count; i++) {
		const yaml_node_t *item = is_list ? yaml_file_node(file, items[i]) : node;

		if (item->type != YAML_SCALAR_NODE ||
		    text->len + item->data.scalar.length > MAX_VALUE_BYTES || !yaml_text(item))
			return NULL;
		g_string_append_printf(text, "%s ", yaml_text(item));
	}
	return g_strstrip(g_strdup(text->str));
}

static void free_entry(void *item)
{
	struct option_entry *entry = item;

	g_free(entry->name);
	g_free(entry->text);
	g_free(entry);
}

static int by_name(const void *first, const void *second)
{
	return strcmp((*(struct option_entry *const *)first)->name,
		      (*(struct option_entry *const *)second)->name);
}

static bool is_null(const yaml_node_t *scalar, const char *text)
{
	return scalar->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
	       (strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
}

static bool read_map(const struct option_spec *spec, const struct yaml_file *file,
		     const yaml_node_t *node, GPtrArray **map, GError **error)
{
	const size_t longest_name = 100;
	g_autoptr(GArray) entries = yaml_entries(file, node, error);

	if (!entries)
		return false;
	if (entries->len > MAX_MAP_ENTRIES)
		return yaml_problem(file, node, error, "%s has more than %d entries", spec->name,
				    MAX_MAP_ENTRIES);
	*map = g_ptr_array_new_with_free_func(free_entry);
	for (guint i = 0; i < entries->len; i++) {
		const struct yaml_entry *found = &g_array_index(entries, struct yaml_entry, i);
		g_autofree char *text = value_text(file, spec, found->value);

		if (!text || strlen(found->name) > longest_name)
			return yaml_problem(file, found->key, error,
					    "an entry of %s takes a short name, and a text or "
					    "nothing; put quotes round one that begins with [ or {",
					    spec->name);

		const struct option_entry entry = {
			.name = g_strdup(found->name),
			.text = g_strdup(is_null(found->value, text) ? "" : text),
			.place = found->key,
		};

		g_ptr_array_add(*map, g_memdup2(&entry, sizeof(entry)));
	}
	g_ptr_array_sort(*map, by_name);
	return true;
}

static void set_absent(const struct option_spec *spec, void *field)
{
	if (spec->fallback && !parse_value(spec, spec->fallback, field))
		g_error("the default of %s is invalid", spec->name);
	if (!spec->fallback && (spec->type == OPTION_TYPE_UINT || spec->type == OPTION_TYPE_BYTES))
		*(uint64_t *)field = UINT_ABSENT;
	if (!spec->fallback && spec->type == OPTION_TYPE_WORD)
		*(int *)field = WORD_ABSENT;
}

static bool read_option(const struct option_spec *spec, const struct option_source *source,
			void *field, GError **error)
{
	const struct yaml_entry *entry = yaml_find(source->entries, spec->name);

	if (!entry && !spec->required) {
		set_absent(spec, field);
		return true;
	}
	if (entry && spec->type == OPTION_TYPE_MAP && entry->value->type == YAML_MAPPING_NODE)
		return read_map(spec, source->file, entry->value, field, error);

	g_autofree char *text = entry ? value_text(source->file, spec, entry->value) : NULL;

	if (text && parse_value(spec, text, field))
		return true;

	g_autofree char *values = option_describe_values(spec);
	g_autofree char *quoted = text && *text ? text_quote(text) : g_strdup("empty");

	if (!entry)
		return option_problem(source, spec->name, error, "%s is missing; add it, with %s",
				      spec->name, values);
	return option_problem(source, spec->name, error, "%s cannot be %s; use %s", spec->name,
			      text ? quoted : "a list, a map or longer than the limit of 8 KiB",
			      values);
}

const char *option_fallback(const struct option_spec *spec, const struct option_default *defaults)
{
	for (; defaults && defaults->name; defaults++) {
		if (strcmp(defaults->name, spec->name) == 0)
			return defaults->text;
	}
	return spec->fallback;
}

bool options_read(const struct option_spec *specs, const struct option_default *defaults,
		  const struct option_source *source, void *target, GError **error)
{
	for (; specs->name; specs++) {
		struct option_spec spec = *specs;

		spec.fallback = option_fallback(specs, defaults);
		if (!read_option(&spec, source, (char *)target + specs->offset, error))
			return false;
	}
	return true;
}

static const yaml_node_t *place_of(const struct option_source *source, const char *key)
{
	const struct yaml_entry *entry = yaml_find(source->entries, key);

	return entry ? entry->key : source->map;
}

bool option_problem(const struct option_source *source, const char *key, GError **error,
		    const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	return yaml_problem(source->file, place_of(source, key), error, "%s", text);
}

void option_warn(const struct option_source *source, const char *key, const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	g_ptr_array_add(source->warnings,
			yaml_message(source->file, place_of(source, key), "%s", text));
}

void option_entry_warn(const struct option_source *source, const struct option_entry *entry,
		       const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	g_ptr_array_add(source->warnings, yaml_message(source->file, entry->place, "%s", text));
}
