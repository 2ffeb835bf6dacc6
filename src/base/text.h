/* Helpers for text. The caller frees every string that they return. */
#ifndef GPUVET_BASE_TEXT_H
#define GPUVET_BASE_TEXT_H

#include <glib.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

/* In a function like printf: declares `name`, which holds the text until the block ends. */
// NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none.
#define FORMATTED_TEXT(name, format)                                 \
	va_list arguments;                                           \
	va_start(arguments, format);                                 \
	g_autofree char *name = g_strdup_vprintf(format, arguments); \
	va_end(arguments)
// NOLINTEND(bugprone-macro-parentheses)

/* Offer it candidates; `word` is then the one that `typed` is likely a slip for, or NULL. */
struct nearest_word {
	const char *typed;
	const char *word;
	size_t distance;
};

void nearest_word_offer(struct nearest_word *nearest, const char *candidate);

/* Valid UTF-8 with control characters spelt out, so that it cannot drive a terminal. */
char *text_printable(const char *text);

/* The start of a user's text, in quotes. What only looks like a space, or like nothing, is spelt
 * out. */
char *text_quote(const char *text);

/* A command line that a shell reads back as these arguments. */
char *text_command(const char *const *arguments);

/* Such as "1.5 GiB". */
char *text_bytes(double bytes);

/* The words of a list, which blanks or commas part. It may be in brackets. */
char **text_split_list(const char *text);

/* Reads true, yes, on, 1 and their opposites, in any case. Another word is refused, as false. */
bool text_to_bool(const char *text, bool *flag);

/* Puts the separator first, unless the list is empty. */
void text_append_item(GString *list, const char *separator, const char *item);

/* For arrays of strings. */
bool texts_have(const GPtrArray *texts, const char *text);
char *texts_join(const GPtrArray *texts, const char *separator);

/* For sorting a list of strings, and an array of them. */
int text_order(const void *first, const void *second);
int text_order_in_array(const void *first, const void *second);
/* gpu2 before gpu10. */
int text_natural_order_in_array(const void *first, const void *second);

static inline const char *plural_s(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
