#include "base/input_file.h"
#include "base/text.h"
#include "input/disabled_forms.h"
#include "input/pattern.h"

#include <string.h>
#include <time.h>

#define PATTERN_CHARACTERS "*.?+|()[]{}^$\\"

enum {
	MAX_ENTRIES = 100000,
	MAX_REPEATS = 1000,
	/* Each pattern meets each name, so the limit on one match bounds too little. */
	MAX_MATCHING_S = 5,
	PATTERNS_PER_CLOCK_READING = 64,
};

static void free_entry(void *item)
{
	struct disabled_entry *entry = item;

	g_free(entry->text);
	g_free(entry->reason);
	g_ptr_array_unref(entry->targets);
	g_free(entry);
}

void disabled_list_free(void *list)
{
	struct disabled_list *own = list;

	g_hash_table_unref(own->by_text);
	g_ptr_array_unref(own->patterns);
	g_ptr_array_unref(own->architectures);
	g_ptr_array_unref(own->entries);
	g_free(own->path);
	g_free(own);
}

struct disabled_entry *disabled_list_add(struct disabled_list *list, const char *text, size_t line,
					 GError **error)
{
	GPtrArray *namesakes = g_hash_table_lookup(list->by_text, text);

	if (list->entries->len == MAX_ENTRIES || (namesakes && namesakes->len == MAX_REPEATS)) {
		input_problem(
			list->path, line, error,
			"more than the limit of %d entries, or %d of one text; split the list",
			MAX_ENTRIES, MAX_REPEATS);
		return NULL;
	}

	struct disabled_entry *entry = g_new(struct disabled_entry, 1);

	*entry = (struct disabled_entry){
		.list = list, .line = line, .text = g_strdup(text), .targets = g_ptr_array_new()
	};
	if (!namesakes) {
		namesakes = g_ptr_array_new();
		g_hash_table_insert(list->by_text, entry->text, namesakes);
	}
	g_ptr_array_add(namesakes, entry);
	g_ptr_array_add(list->entries, entry);
	return entry;
}

void disabled_entry_add_target(struct disabled_entry *entry, const char *target)
{
	const char *interned = g_intern_string(target);

	if (!g_ptr_array_find(entry->targets, interned, NULL))
		g_ptr_array_add(entry->targets, (void *)interned);
}

static const GRegex *compile_pattern(const char *text, GError **error)
{
	g_autoptr(GString) expression = g_string_new(NULL);

	for (size_t i = 0; text[i]; i++) {
		/* A row of stars means what one does, at a far greater cost. */
		const bool follows_star =
			i > 0 && text[i - 1] == '*' && (i == 1 || text[i - 2] != '\\');

		if (text[i] != '*')
			g_string_append_c(expression, text[i]);
		else if (!follows_star)
			g_string_append(expression, ".*");
	}
	return pattern_compile(expression->str, error);
}

static size_t count_plain_bytes(const char *text)
{
	const size_t count = strcspn(text, PATTERN_CHARACTERS);

	if (strchr(text, '|') || !count)
		return 0;
	/* These can take away the character before them. */
	if (text[count] == '?' || text[count] == '{')
		return (size_t)(g_utf8_prev_char(text + count) - text);
	return count;
}

static bool compile_patterns(struct disabled_list *list, GError **error)
{
	for (guint i = 0; i < list->entries->len; i++) {
		struct disabled_entry *entry = g_ptr_array_index(list->entries, i);

		if (!strpbrk(entry->text, PATTERN_CHARACTERS))
			continue;

		g_autoptr(GError) reason = NULL;

		entry->pattern = compile_pattern(entry->text, &reason);
		/* Text that is no regular expression, as comments often are not, is a plain name.
		 */
		if (reason && reason->domain != G_REGEX_ERROR)
			return input_problem(list->path, entry->line, error,
					     "this pattern cannot be used: %s", reason->message);
		entry->plain_bytes = count_plain_bytes(entry->text);
		if (entry->pattern)
			g_ptr_array_add(list->patterns, entry);
	}
	return true;
}

/* hip-tests' preprocessed lists have no extension, and neither has a pipe. */
static bool is_yaml(const char *path, const char *text)
{
	if (g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml"))
		return true;
	if (g_str_has_suffix(path, ".json"))
		return false;
	for (text += strspn(text, " \t\n"); *text == '#'; text += strspn(text, " \t\n")) {
		/* A directive ends at a newline, unless a backslash continues it. */
		do
			text = strchrnul(text + 1, '\n');
		while (*text && text[-1] == '\\');
	}
	return *text && !strchr("{[/", *text);
}

struct disabled_list *disabled_list_load(const char *path, GPtrArray *warnings, GError **error)
{
	g_autofree char *text = input_read_text(path, error);

	if (!text)
		return NULL;

	struct disabled_list *list = g_new(struct disabled_list, 1);

	*list = (struct disabled_list){
		.path = g_strdup(path),
		.entries = g_ptr_array_new_with_free_func(free_entry),
		.is_yaml = is_yaml(path, text),
		.architectures = g_ptr_array_new(),
		.by_text = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						 (GDestroyNotify)g_ptr_array_unref),
		.patterns = g_ptr_array_new(),
	};
	if (list->is_yaml ? disabled_read_yaml(list, text, warnings, error)
			  : disabled_read_json(list, text, error) && compile_patterns(list, error))
		return list;
	disabled_list_free(list);
	return NULL;
}

static void take_match(struct disabled_entry *entry, GPtrArray *found)
{
	entry->has_matched = true;
	g_ptr_array_add(found, entry);
}

static void match_plainly(const struct disabled_list *list, const char *name, GPtrArray *found)
{
	const GPtrArray *namesakes = g_hash_table_lookup(list->by_text, name);

	for (guint i = 0; namesakes && i < namesakes->len; i++)
		take_match(g_ptr_array_index(namesakes, i), found);
}

static bool match_pattern(struct disabled_entry *entry, const char *name, GPtrArray *found,
			  GError **error)
{
	g_autoptr(GError) reason = NULL;
	bool matches = false;

	if (strncmp(entry->text, name, entry->plain_bytes) != 0 || strcmp(entry->text, name) == 0)
		return true;
	if (!pattern_test(entry->pattern, name, &matches, &reason)) {
		g_autofree char *quoted = text_quote(name);

		return input_problem(entry->list->path, entry->line, error, "on %s, %s", quoted,
				     reason->message);
	}
	if (matches)
		take_match(entry, found);
	return true;
}

static bool match_list(struct disabled_list *list, const char *name, const char *base_name,
		       GPtrArray *found, GError **error)
{
	const GPtrArray *patterns = list->patterns;

	match_plainly(list, name, found);
	if (list->is_yaml && strcmp(name, base_name) != 0)
		match_plainly(list, base_name, found);
	for (guint first = 0; first < patterns->len; first += PATTERNS_PER_CLOCK_READING) {
		const clock_t start = clock();

		for (guint i = first; i < MIN(first + PATTERNS_PER_CLOCK_READING, patterns->len);
		     i++) {
			if (!match_pattern(patterns->pdata[i], name, found, error))
				return false;
		}
		list->matching_s += (double)(clock() - start) / CLOCKS_PER_SEC;
		if (list->matching_s > MAX_MATCHING_S)
			return set_problem(
				error, CODE_BAD_INPUT,
				"%s: its patterns take more than the limit of %d s of CPU time; "
				"use plain names",
				list->path, MAX_MATCHING_S);
	}
	return true;
}

bool disabled_lists_match(const GPtrArray *lists, const char *name, const char *base_name,
			  GPtrArray *found, GError **error)
{
	for (guint i = 0; i < lists->len; i++) {
		if (!match_list(g_ptr_array_index(lists, i), name, base_name, found, error))
			return false;
	}
	return true;
}

bool disabled_entry_applies(const struct disabled_entry *entry, const char *platform,
			    const char *architecture)
{
	if (texts_have(entry->targets, architecture))
		return true;
	if (entry->list->is_yaml)
		return texts_have(entry->targets, platform);
	return !texts_have(entry->list->architectures, architecture) &&
	       texts_have(entry->targets, OTHER_ARCHITECTURES);
}
