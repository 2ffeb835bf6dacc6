#include "base/text.h"

#include <stdbool.h>
#include <string.h>

enum {
	LONGEST_WORD = 63,
	QUOTED_CHARACTERS = 60,
};

/* Levenshtein's distance, ignoring case. */
static size_t edit_distance(const char *typed, const char *word)
{
	const size_t length = strlen(word);
	size_t row[LONGEST_WORD + 1];

	if (length > LONGEST_WORD || strnlen(typed, LONGEST_WORD + 1) > LONGEST_WORD)
		return SIZE_MAX;
	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *typed; typed++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			const size_t replaced = diagonal + (g_ascii_tolower(*typed) !=
							    g_ascii_tolower(word[i - 1]));
			const size_t inserted = MIN(row[i], row[i - 1]) + 1;

			diagonal = row[i];
			row[i] = MIN(replaced, inserted);
		}
	}
	return row[length];
}

void nearest_word_offer(struct nearest_word *nearest, const char *candidate)
{
	const size_t distance = edit_distance(nearest->typed, candidate);

	if (distance <= MAX(strlen(candidate) / 3, 1) &&
	    (!nearest->word || distance < nearest->distance)) {
		nearest->word = candidate;
		nearest->distance = distance;
	}
}

char *text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *printable = g_string_new(NULL);

	for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
		const gunichar character = g_utf8_get_char(next);

		if (g_unichar_iscntrl(character))
			g_string_append_printf(printable, "\\x%02x", character);
		else
			g_string_append_unichar(printable, character);
	}
	return g_string_free(printable, FALSE);
}

static bool is_invisible(gunichar character)
{
	return character >= 0x80 &&
	       (g_unichar_isspace(character) || g_unichar_type(character) == G_UNICODE_FORMAT);
}

char *text_quote(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *quoted = g_string_new("\"");
	const char *next = valid;

	for (size_t count = 0; *next && count < QUOTED_CHARACTERS; count++) {
		const gunichar character = g_utf8_get_char(next);

		if (is_invisible(character))
			g_string_append_printf(quoted, "<U+%04X>", character);
		else
			g_string_append_unichar(quoted, character);
		next = g_utf8_next_char(next);
	}
	return g_string_free(g_string_append(quoted, *next ? "...\"" : "\""), FALSE);
}

char *text_command(const char *const *arguments)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@=";
	GString *command = g_string_new(NULL);

	for (; *arguments; arguments++) {
		const bool is_plain =
			**arguments && (*arguments)[strspn(*arguments, plain)] == '\0';
		g_autofree char *word = is_plain ? g_strdup(*arguments) : g_shell_quote(*arguments);

		text_append_item(command, " ", word);
	}
	return g_string_free(command, FALSE);
}

char *text_bytes(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	size_t unit = 0;

	for (; bytes >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
		bytes /= 1024;
	return g_strdup_printf("%.*f %s", unit > 0, bytes, units[unit]);
}

char **text_split_list(const char *text)
{
	static const char separators[] = " \t\n\r,";
	const bool has_brackets = *text == '[' && g_str_has_suffix(text, "]");
	g_autofree char *inside =
		has_brackets ? g_strndup(text + 1, strlen(text) - 2) : g_strdup(text);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	for (char *rest = inside; rest;) {
		const char *word = strsep(&rest, separators);

		if (*word)
			g_strv_builder_add(words, word);
	}
	return g_strv_builder_end(words);
}

bool text_to_bool(const char *text, bool *flag)
{
	static const char *const yes[] = { "true", "yes", "on", "1", NULL };
	static const char *const no[] = { "false", "no", "off", "0", NULL };
	g_autofree char *word = g_ascii_strdown(text, -1);

	*flag = g_strv_contains(yes, word);
	return *flag || g_strv_contains(no, word);
}

void text_append_item(GString *list, const char *separator, const char *item)
{
	g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
}

bool texts_have(const GPtrArray *texts, const char *text)
{
	return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

char *texts_join(const GPtrArray *texts, const char *separator)
{
	GString *joined = g_string_new(NULL);

	for (guint i = 0; i < texts->len; i++)
		g_string_append_printf(joined, "%s%s", i ? separator : "",
				       (const char *)texts->pdata[i]);
	return g_string_free(joined, FALSE);
}

int text_order(const void *first, const void *second)
{
	return strcmp(first, second);
}

int text_order_in_array(const void *first, const void *second)
{
	return strcmp(*(const char *const *)first, *(const char *const *)second);
}

int text_natural_order_in_array(const void *first, const void *second)
{
	return strverscmp(*(const char *const *)first, *(const char *const *)second);
}
