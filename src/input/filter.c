#include "input/filter.h"

#include "base/text.h"
#include "input/logic.h"

#include <string.h>

#define BLANKS " \t"
#define WORD_SIGNS ":+-.[]\\/"

enum {
	MAX_FILTER_BYTES = 64 << 10,
	MAX_DOUBTS = 20,
};

/* With neither field set, it is true of no case. */
struct word {
	char *tag;
	char *folded_part; /* Of a name. */
};

struct filter {
	struct logic logic;
	GArray *words;
	bool selects_all; /* If it has no words. */
};

struct parser {
	const char *text, *next;
	enum filter_kind kind;
	GHashTable *known_tags;
	GPtrArray *warnings;
	struct filter *filter;
	unsigned doubts; /* Words that may deserve a warning. Only the first are looked into. */
};

GHashTable *filter_standard_tags(void)
{
	static const char *const tags[] = {
		"hw.gpu",	"hw.multi_gpu",	      "hw.cpu_only",
		"ci.pr",	"ci.nightly",	      "ci.weekly",
		"ci.smoke_e2e", "layer.runtime",      "layer.math_lib",
		"layer.driver", "layer.ml_framework", "layer.debug_stack",
		"runtime.fast", "runtime.medium",     "runtime.longevity",
		"runtime.soak", "os.linux",	      "os.windows",
		"os.both",	"e2e.stack",	      "e2e.multinode",
		"e2e.app",	"e2e.upgrade",
	};
	GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
		g_hash_table_add(set, (void *)tags[i]);
	return set;
}

static long column_of(const struct parser *parser, const char *place)
{
	return g_utf8_pointer_to_offset(parser->text, place) + 1;
}

G_GNUC_PRINTF(4, 5)
static bool problem_at(const struct parser *parser, const char *place, GError **error,
		       const char *format, ...)
{
	FORMATTED_TEXT(message, format);

	return set_problem(error, CODE_BAD_INPUT, "column %ld: %s", column_of(parser, place),
			   message);
}

static void skip_blanks(struct parser *parser)
{
	parser->next += strspn(parser->next, BLANKS);
}

static bool accept(struct parser *parser, char character)
{
	skip_blanks(parser);
	if (*parser->next != character)
		return false;
	parser->next++;
	return true;
}

/* Empty if no word comes next. */
static char *take_word(struct parser *parser)
{
	skip_blanks(parser);

	const char *start = parser->next;

	while (*parser->next && (strchr("_" WORD_SIGNS, *parser->next) ||
				 g_unichar_isalnum(g_utf8_get_char(parser->next))))
		parser->next = g_utf8_next_char(parser->next);
	return g_strndup(start, (size_t)(parser->next - start));
}

static bool is_argument_name(const char *word)
{
	static const char pythons_own[] =
		" False None True and as assert async await break class continue def del elif else "
		"except finally for from global if import in is lambda nonlocal not or pass raise "
		"return try while with yield ";
	g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);

	return *word && !g_unichar_isdigit(g_utf8_get_char(word)) && !strpbrk(word, WORD_SIGNS) &&
	       !strstr(pythons_own, spaced);
}

static bool take_argument_value(struct parser *parser)
{
	const char quote = *parser->next;

	if (quote == '"' || quote == '\'') {
		parser->next += 1 + strcspn(parser->next + 1, (char[]){ quote, '\\', '\0' });
		return accept(parser, quote);
	}
	g_autofree char *word = take_word(parser);
	const char *digits = word + (*word == '-');

	return (*digits && !digits[strspn(digits, G_CSET_DIGITS)]) ||
	       g_strv_contains((const char *[]){ "True", "False", "None", NULL }, word);
}

/* What follows the "(" of retry(count=1). */
static bool take_arguments(struct parser *parser, GError **error)
{
	do {
		skip_blanks(parser);

		const char *start = parser->next;
		g_autofree char *name = take_word(parser);

		if (!is_argument_name(name) || !accept(parser, '='))
			return problem_at(parser, start, error,
					  "expected an argument such as count=1; to group words, "
					  "put \"and\" or \"or\" before the \"(\"");
		skip_blanks(parser);
		start = parser->next;
		if (!take_argument_value(parser))
			return problem_at(parser, start, error,
					  "expected a whole number, True, False, None, or quoted "
					  "text with no backslash");
	} while (accept(parser, ','));
	return accept(parser, ')') ||
	       problem_at(parser, parser->next, error, "expected \",\" or \")\"");
}

static const char *find_tag(const struct parser *parser, const char *word)
{
	int (*compare)(const char *, const char *) =
		parser->kind == FILTER_TAGS ? strcmp : g_ascii_strcasecmp;
	GHashTableIter iterator;
	void *tag = NULL;

	/* The first published test plan spells it so, and others copied that. */
	if (compare(word, "hw.multigpu") == 0)
		return "hw.multi_gpu";
	if (parser->kind == FILTER_TAGS)
		return g_hash_table_lookup(parser->known_tags, word);
	g_hash_table_iter_init(&iterator, parser->known_tags);
	while (g_hash_table_iter_next(&iterator, &tag, NULL))
		if (compare(word, tag) == 0)
			return tag;
	return NULL;
}

/* Failing a likely slip, one that holds the word: "nightly" is meant for ci.nightly. */
static const char *nearest_tag(const GList *tags, const char *word)
{
	struct nearest_word nearest = { .typed = word };

	for (const GList *tag = tags; tag; tag = tag->next)
		nearest_word_offer(&nearest, tag->data);
	for (const GList *tag = tags; tag && !nearest.word; tag = tag->next)
		if (strcasestr(tag->data, word))
			return tag->data;
	return nearest.word;
}

static void warn_of_unknown_tag(const struct parser *parser, const char *start, const char *word)
{
	g_autoptr(GList) tags = g_list_sort(g_hash_table_get_keys(parser->known_tags), text_order);
	const char *nearest = nearest_tag(tags, word);
	g_autofree char *quoted = text_quote(word);

	if (!nearest && parser->kind == FILTER_KEYWORDS)
		return;

	GString *warning = g_string_new(NULL);

	g_string_printf(warning, "column %ld: %s is not a tag; ", column_of(parser, start), quoted);
	if (nearest)
		g_string_append_printf(warning, "the nearest is %s", nearest);
	for (const GList *tag = tags; tag && !nearest; tag = tag->next)
		g_string_append_printf(warning, "%s %s", tag == tags ? "the tags are" : ",",
				       (const char *)tag->data);
	g_ptr_array_add(parser->warnings, g_string_free(warning, FALSE));
}

static bool add_word(struct parser *parser, const char *start, const char *text, GError **error)
{
	const bool has_arguments = accept(parser, '(');
	struct word word = { 0 };

	if (has_arguments && parser->kind == FILTER_KEYWORDS)
		return problem_at(
			parser, parser->next - 1, error,
			"expected \"and\" or \"or\"; only a filter of tags takes arguments");
	if (has_arguments && !take_arguments(parser, error))
		return false;
	if (has_arguments && parser->doubts++ < MAX_DOUBTS) {
		g_ptr_array_add(
			parser->warnings,
			g_strdup_printf(
				"column %ld: no tag has arguments, so this is true of no case",
				column_of(parser, start)));
	} else if (!has_arguments) {
		word.tag = g_strdup(find_tag(parser, text));
		if (!word.tag && parser->kind == FILTER_KEYWORDS)
			word.folded_part = g_utf8_casefold(text, -1);
		/* Names have no dots, so a word with one was meant for a tag. */
		if (!word.tag && (parser->kind == FILTER_TAGS || strchr(text, '.')) &&
		    parser->doubts++ < MAX_DOUBTS)
			warn_of_unknown_tag(parser, start, text);
	}
	g_array_append_val(parser->filter->words, word);
	return true;
}

static bool explain_fault(const struct parser *parser, const char *start, enum logic_fault fault,
			  GError **error)
{
	g_autofree char *token = g_strndup(start, (size_t)(parser->next - start));
	g_autofree char *found = *token ? text_quote(token) : g_strdup("the end");

	switch (fault) {
	case LOGIC_FINE:
		return true;
	case LOGIC_WANTS_OPERAND:
		return problem_at(parser, start, error,
				  "expected a word, \"not\" or \"(\", but found %s", found);
	case LOGIC_WANTS_OPERATOR:
		return problem_at(parser, start, error,
				  "expected \"and\" or \"or\", in lower case, but found %s", found);
	case LOGIC_UNOPENED:
		return problem_at(parser, start, error, "this \")\" closes nothing; remove it");
	case LOGIC_UNCLOSED:
		return problem_at(parser, start, error, "expected \")\", but found the end");
	case LOGIC_TOO_DEEP:
		return problem_at(parser, start, error,
				  "nested deeper than the limit of %d levels; flatten it",
				  LOGIC_MAX_NESTING);
	case LOGIC_TOO_LONG:
		return problem_at(parser, start, error,
				  "more than the limit of %d words; use fewer", LOGIC_MAX_OPERANDS);
	}
	return false;
}

/* `word` is empty for a token that is no word. */
static bool take_token(struct parser *parser, const char *word, enum logic_token *token)
{
	if (strcmp(word, "or") == 0)
		*token = LOGIC_OR;
	else if (strcmp(word, "and") == 0)
		*token = LOGIC_AND;
	else if (strcmp(word, "not") == 0)
		*token = LOGIC_NOT;
	else if (*word)
		*token = LOGIC_OPERAND;
	else if (accept(parser, '('))
		*token = LOGIC_OPEN;
	else if (accept(parser, ')'))
		*token = LOGIC_CLOSE;
	else if (!*parser->next)
		*token = LOGIC_END;
	else
		return false;
	return true;
}

static bool take_expression(struct parser *parser, GError **error)
{
	for (enum logic_token token = LOGIC_OPEN; token != LOGIC_END;) {
		skip_blanks(parser);

		const char *start = parser->next;
		g_autofree char *word = take_word(parser);

		if (!take_token(parser, word, &token)) {
			g_autofree char *character = g_utf8_substring(start, 0, 1);
			g_autofree char *quoted = text_quote(character);

			return problem_at(parser, start, error,
					  "%s cannot be used; write plain words on one line, "
					  "joined by \"and\", \"or\", \"not\" and parentheses",
					  quoted);
		}
		if (!explain_fault(parser, start, logic_add(&parser->filter->logic, token),
				   error) ||
		    (token == LOGIC_OPERAND && !add_word(parser, start, word, error)))
			return false;
	}
	return true;
}

static void clear_word(void *word)
{
	g_free(((struct word *)word)->tag);
	g_free(((struct word *)word)->folded_part);
}

struct filter *filter_parse(const char *text, enum filter_kind kind, GHashTable *known_tags,
			    GPtrArray *warnings, GError **error)
{
	g_autoptr(Filter) filter = g_new0(struct filter, 1);
	struct parser parser = { text, text, kind, known_tags, warnings, filter, 0 };
	const char *invalid = NULL;
	bool ok = true;

	filter->words = g_array_new(FALSE, FALSE, sizeof(struct word));
	g_array_set_clear_func(filter->words, clear_word);
	/* As in pytest, blanks alone select no case by its tags. */
	filter->selects_all = !*text || kind == FILTER_KEYWORDS;
	if (strlen(text) > MAX_FILTER_BYTES)
		ok = problem_at(&parser, text, error, "longer than the limit of %d KiB; shorten it",
				MAX_FILTER_BYTES >> 10);
	else if (!g_utf8_validate(text, -1, &invalid))
		ok = problem_at(&parser, invalid, error, "not UTF-8 text; retype it");
	else if (text[strspn(text, BLANKS)])
		ok = take_expression(&parser, error);
	return ok ? g_steal_pointer(&filter) : NULL;
}

bool filter_selects(const struct filter *filter, const char *name, char *const *tags)
{
	g_autofree char *folded_name = NULL;
	bool values[LOGIC_MAX_OPERANDS];

	if (!filter->words->len)
		return filter->selects_all;
	for (guint i = 0; i < filter->words->len; i++) {
		const struct word *word = &g_array_index(filter->words, struct word, i);

		if (word->folded_part && !folded_name)
			folded_name = g_utf8_casefold(name, -1);
		if (word->folded_part)
			values[i] = strstr(folded_name, word->folded_part) != NULL;
		else
			values[i] =
				word->tag && g_strv_contains((const char *const *)tags, word->tag);
	}
	return logic_evaluate(&filter->logic, values);
}

void filter_free(struct filter *filter)
{
	logic_clear(&filter->logic);
	g_array_unref(filter->words);
	g_free(filter);
}
