#include "input/pattern.h"

#include <string.h>

enum {
	/* A short one can compile to 64 KiB. */
	MAX_PATTERNS = 2000,
	MAX_PATTERN_BYTES = 4096,
	MAX_STEPS = 100000,
	/* Each level of a match keeps a copy of every group. */
	MAX_LEVELS = 10000,
	MAX_GROUPS = 100,
};

static GRegex *compile(const char *text, GError **error)
{
	/* Alone first, since the group round it would make "a)(b" valid. */
	g_autoptr(GRegex) alone = g_regex_new(text, G_REGEX_RAW, 0, error);
	g_autofree char *whole = g_strdup_printf(
		"(*LIMIT_MATCH=%d)(*LIMIT_RECURSION=%d)\\A(?:%s)\\z", MAX_STEPS, MAX_LEVELS, text);

	if (alone && g_regex_get_capture_count(alone) > MAX_GROUPS) {
		set_problem(error, CODE_BAD_INPUT, "it has more than the limit of %d groups",
			    MAX_GROUPS);
		return NULL;
	}
	return alone ? g_regex_new(whole, G_REGEX_RAW, 0, error) : NULL;
}

const GRegex *pattern_compile(const char *text, GError **error)
{
	static GHashTable *by_text;

	if (!by_text)
		by_text = g_hash_table_new(g_str_hash, g_str_equal);

	GRegex *pattern = g_hash_table_lookup(by_text, text);

	if (pattern)
		return pattern;
	if (g_hash_table_size(by_text) == MAX_PATTERNS || strlen(text) > MAX_PATTERN_BYTES) {
		set_problem(error, CODE_BAD_INPUT,
			    "it is past the limit of %d different patterns, of %d bytes each",
			    MAX_PATTERNS, MAX_PATTERN_BYTES);
		return NULL;
	}
	pattern = compile(text, error);
	if (pattern)
		g_hash_table_insert(by_text, g_strdup(text), pattern);
	return pattern;
}

bool pattern_test(const GRegex *pattern, const char *value, bool *matches, GError **error)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GError) reason = NULL;
	int end = 0;

	/* PCRE's (*ACCEPT) can end a match early. */
	*matches = g_regex_match_full(pattern, value, -1, 0, 0, &match, &reason) &&
		   g_match_info_fetch_pos(match, 0, NULL, &end) && (size_t)end == strlen(value);
	return !reason || set_problem(error, CODE_BAD_INPUT,
				      "the pattern takes more than the limit of %d steps or %d "
				      "levels; simplify it",
				      MAX_STEPS, MAX_LEVELS);
}
