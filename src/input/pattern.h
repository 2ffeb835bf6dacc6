/* Users' regular expressions, which match whole values within a limit on their work. */
#ifndef GPUVET_INPUT_PATTERN_H
#define GPUVET_INPUT_PATTERN_H

#include "base/codes.h"

/*
 * The syntax is PCRE's, on bytes. The result lasts as long as the process. The error is a
 * G_REGEX_ERROR for text that is no expression, and CODE_BAD_INPUT past a limit.
 */
const GRegex *pattern_compile(const char *text, GError **error);

/* Fails with CODE_BAD_INPUT if the limit is reached before there is an answer. */
bool pattern_test(const GRegex *pattern, const char *value, bool *matches, GError **error);

#endif
