#include "input/preprocess.h"

#include "base/input_file.h"
#include "input/logic.h"

#include <string.h>

#define BLANKS " \t\f\v"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

enum {
	MAX_NESTED_BLOCKS = 64
};

/* From an #if to its #endif. */
struct block {
	size_t line;
	bool is_kept;	 /* The branch being read. */
	bool is_settled; /* No later branch can be kept. */
	bool has_else;
};

struct preprocessor {
	const char *path;
	const char *next;
	size_t line;
	GHashTable *macros; /* Each name's text. */
	GHashTable *asked;
	struct block blocks[MAX_NESTED_BLOCKS];
	size_t depth;
};

static bool is_keeping(const struct preprocessor *state)
{
	return !state->depth || state->blocks[state->depth - 1].is_kept;
}

/* A string that is not closed ends with its line. */
static const char *end_of_string(const char *quote)
{
	const char *next = quote + 1;

	while (*next && *next != '\n' && *next != '"')
		next += *next == '\\' && next[1] && next[1] != '\n' ? 2 : 1;
	return next + (*next == '"');
}

/* Reads a line without its comments. Where it is continued, it holds newlines. */
static bool read_line(struct preprocessor *state, GString *line, GError **error)
{
	const char *next = state->next;

	g_string_truncate(line, 0);
	while (*next && *next != '\n') {
		const char *end = next + 1;

		if (next[0] == '/' && next[1] == '/') {
			end = strchrnul(next, '\n');
		} else if (next[0] == '/' && next[1] == '*') {
			end = strstr(next + 2, "*/");
			if (!end)
				return input_problem(
					state->path,
					state->line + count_newlines(state->next, next), error,
					"this comment never ends; close it with */");
			end += 2;
			g_string_append_c(line, ' ');
			for (size_t count = count_newlines(next, end); count; count--)
				g_string_append_c(line, '\n');
		} else if (next[0] == '\\' && next[1] == '\n') {
			end = next + 2;
			g_string_append_c(line, '\n');
		} else {
			end = *next == '"' ? end_of_string(next) : end;
			g_string_append_len(line, next, end - next);
		}
		next = end;
	}
	state->next = next;
	return true;
}

static bool accept(const char **text, const char *token)
{
	*text += strspn(*text, BLANKS "\n");
	if (strncmp(*text, token, strlen(token)) != 0)
		return false;
	*text += strlen(token);
	return true;
}

static bool is_at_end(const char *text)
{
	return !text[strspn(text, BLANKS "\n")];
}

/* A name or a number. Empty if neither comes next. */
static char *take_name(const char **text)
{
	const char *start = *text + strspn(*text, BLANKS "\n");

	*text = start + strspn(start, NAME_CHARACTERS);
	return g_strndup(start, (size_t)(*text - start));
}

static const char *look_up(const struct preprocessor *state, const char *name)
{
	g_hash_table_add(state->asked, g_strdup(name));
	return g_hash_table_lookup(state->macros, name);
}

static bool take_is_defined(const struct preprocessor *state, const char **text, bool *value)
{
	g_autofree char *name = take_name(text);

	*value = look_up(state, name) != NULL;
	return *name && !g_ascii_isdigit(*name);
}

static bool take_operand(const struct preprocessor *state, const char **text, bool *value)
{
	g_autofree char *name = take_name(text);
	guint64 number = 0;

	if (strcmp(name, "defined") == 0) {
		const bool has_parentheses = accept(text, "(");

		return take_is_defined(state, text, value) &&
		       (!has_parentheses || accept(text, ")"));
	}

	/* As in C, a name that is not defined counts as 0. */
	const char *digits = !*name || g_ascii_isdigit(*name) ? name : look_up(state, name);
	const bool is_number =
		!digits || (strnlen(digits, 21) <= 20 &&
			    g_ascii_string_to_unsigned(digits, 10, 0, G_MAXUINT64, &number, NULL));

	*value = number != 0;
	return is_number;
}

static enum logic_token take_operator(const char **text)
{
	static const char *const spellings[] = {
		[LOGIC_OPEN] = "(", [LOGIC_OR] = "||",	 [LOGIC_AND] = "&&",
		[LOGIC_NOT] = "!",  [LOGIC_CLOSE] = ")",
	};

	for (enum logic_token token = 0; token < G_N_ELEMENTS(spellings); token++)
		if (accept(text, spellings[token]))
			return token;
	return **text ? LOGIC_OPERAND : LOGIC_END;
}

static bool evaluate(const struct preprocessor *state, const char *text, bool *value,
		     GError **error)
{
	struct logic logic = { 0 };
	bool operands[LOGIC_MAX_OPERANDS];
	enum logic_fault fault = LOGIC_FINE;

	for (enum logic_token token = LOGIC_OPEN; token != LOGIC_END && fault == LOGIC_FINE;) {
		token = take_operator(&text);
		fault = logic_add(&logic, token);
		if (fault == LOGIC_FINE && token == LOGIC_OPERAND &&
		    !take_operand(state, &text, &operands[logic.operands - 1]))
			fault = LOGIC_WANTS_OPERAND;
	}
	*value = fault == LOGIC_FINE && logic_evaluate(&logic, operands);
	logic_clear(&logic);
	if (fault == LOGIC_TOO_DEEP || fault == LOGIC_TOO_LONG)
		return input_problem(
			state->path, state->line, error,
			"the condition is past the limit of %d levels or %d terms; split it",
			LOGIC_MAX_NESTING, LOGIC_MAX_OPERANDS);
	return fault == LOGIC_FINE ||
	       input_problem(state->path, state->line, error,
			     "the condition cannot be read; use \"defined NAME\", whole numbers, "
			     "!, &&, || and balanced parentheses");
}

/* `test` is the part of the directive after "if": "", "def" or "ndef". */
static bool enter_branch(struct preprocessor *state, const char *test, const char *text,
			 GError **error)
{
	struct block *block = &state->blocks[state->depth - 1];
	bool value = false;

	block->is_kept = false;
	if (block->is_settled)
		return true;
	if (!*test && !evaluate(state, text, &value, error))
		return false;
	/* C would only warn, and drop the entries of every name but the first. */
	if (*test && !(take_is_defined(state, &text, &value) && is_at_end(text)))
		return input_problem(
			state->path, state->line, error,
			"#if%s takes one name; for several, write #if defined A || defined B",
			test);
	block->is_kept = block->is_settled = value != (strcmp(test, "ndef") == 0);
	return true;
}

static bool open_block(struct preprocessor *state, const char *test, const char *text,
		       GError **error)
{
	if (state->depth == MAX_NESTED_BLOCKS)
		return input_problem(state->path, state->line, error,
				     "#if is nested deeper than the limit of %d levels; flatten it",
				     MAX_NESTED_BLOCKS);
	state->blocks[state->depth] =
		(struct block){ .line = state->line, .is_settled = !is_keeping(state) };
	state->depth++;
	return enter_branch(state, test, text, error);
}

static bool continue_block(struct preprocessor *state, const char *directive, const char *text,
			   GError **error)
{
	if (!state->depth)
		return input_problem(state->path, state->line, error,
				     "#%s has no #if; remove it, or add one", directive);

	struct block *block = &state->blocks[state->depth - 1];

	if (strcmp(directive, "endif") == 0) {
		state->depth--;
		return true;
	}
	if (block->has_else)
		return input_problem(
			state->path, state->line, error,
			"#%s follows the #else of the #if on line %zu; move it before that",
			directive, block->line);
	block->has_else = strcmp(directive, "else") == 0;
	if (block->has_else && !is_at_end(text))
		return input_problem(state->path, state->line, error,
				     "#else takes no condition; write #elif");
	return block->has_else ? enter_branch(state, "", "1", error)
			       : enter_branch(state, directive + strlen("elif"), text, error);
}

static bool obey(struct preprocessor *state, const char *text, GError **error)
{
	static const char *const openers[] = { "if", "ifdef", "ifndef", NULL };
	static const char *const followers[] = { "elif", "elifdef", "elifndef",
						 "else", "endif",   NULL };
	g_autofree char *directive = take_name(&text);

	if (g_strv_contains(openers, directive))
		return open_block(state, directive + strlen("if"), text, error);
	if (g_strv_contains(followers, directive))
		return continue_block(state, directive, text, error);
	if (!is_keeping(state))
		return true;

	g_autofree char *name = take_name(&text);

	if (*name && strcmp(directive, "define") == 0) {
		g_hash_table_insert(state->macros, g_steal_pointer(&name),
				    g_strstrip(g_strdup(text)));
		return true;
	}
	if (*name && strcmp(directive, "undef") == 0) {
		g_hash_table_remove(state->macros, name);
		return true;
	}
	return input_problem(
		state->path, state->line, error,
		"this directive cannot be followed; use #define NAME, #undef NAME, #if, #ifdef, "
		"#ifndef, #elif, #else or #endif, and begin a comment with //");
}

/* hip-tests' build stamps the list through three macros. Their values are never read. */
static void copy_line(const char *line, GString *kept)
{
	static const char *const stamps[] = { "__DATE__", "__TIME__", "GITHASH" };

	while (*line) {
		const size_t length = *line == '"' ? (size_t)(end_of_string(line) - line)
						   : MAX(strspn(line, NAME_CHARACTERS), 1);
		bool is_stamp = false;

		for (size_t i = 0; i < G_N_ELEMENTS(stamps); i++)
			is_stamp |= length == strlen(stamps[i]) &&
				    strncmp(line, stamps[i], length) == 0;
		g_string_append_len(kept, is_stamp ? "\"\"" : line, is_stamp ? 2 : (gssize)length);
		line += length;
	}
}

static bool read_lines(struct preprocessor *state, GString *kept, GError **error)
{
	g_autoptr(GString) line = g_string_new(NULL);

	while (*state->next) {
		if (!read_line(state, line, error))
			return false;

		const char *text = line->str;
		const bool is_directive = accept(&text, "#");
		const bool is_kept = !is_directive && is_keeping(state);
		const size_t continuations = count_newlines(line->str, line->str + line->len);

		if (is_directive && !obey(state, text, error))
			return false;
		if (is_kept)
			copy_line(line->str, kept);
		for (size_t i = 0; i < continuations && !is_kept; i++)
			g_string_append_c(kept, '\n');
		state->line += continuations + 1;
		if (*state->next)
			g_string_append_c(kept, *state->next++);
	}
	return !state->depth || input_problem(state->path, state->blocks[state->depth - 1].line,
					      error, "this #if is never closed; add an #endif");
}

char *preprocess(const char *path, const char *text, const char *macro, GHashTable *asked,
		 GError **error)
{
	g_autoptr(GHashTable) macros =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GString) kept = g_string_new(NULL);
	struct preprocessor state = {
		.path = path, .next = text, .line = 1, .macros = macros, .asked = asked
	};

	if (macro)
		g_hash_table_insert(macros, g_strdup(macro), g_strdup("1"));
	return read_lines(&state, kept, error) ? g_string_free(g_steal_pointer(&kept), FALSE)
					       : NULL;
}
