/* Reads a file that a user names, within one limit on size. */
#ifndef GPUVET_BASE_INPUT_FILE_H
#define GPUVET_BASE_INPUT_FILE_H

#include "base/codes.h"

/*
 * From now on, a file is read from `copies` if its path is there, and is added to them if not. So a
 * fleet learns which files a command reads, and gives them to nodes that lack them.
 */
void input_use_copies(GHashTable *copies);
/* From paths to GBytes. */
GHashTable *input_copies_new(void);

bool input_exists(const char *path);

GByteArray *input_read_bytes(const char *path, GError **error);

/* Valid UTF-8 with no byte-order mark, in which every line ends with a plain newline. */
char *input_read_text(const char *path, GError **error);

/* Sets "path:line: message" as a CODE_BAD_INPUT error. Returns false. */
bool input_problem(const char *path, size_t line, GError **error, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

size_t count_newlines(const char *start, const char *end);

bool is_same_file(const char *first, const char *second);
/* `files` ends with NULL, or is NULL. */
bool is_among_files(const char *path, char *const *files);

#endif
