/*
 * Every file that gpuvet writes is reached through here, so that root follows no link that another
 * user planted. Errors hold only the reason: the caller says what it was doing.
 */
#ifndef GPUVET_BASE_OUTPUT_H
#define GPUVET_BASE_OUTPUT_H

#include "base/codes.h"

#include <fcntl.h>
#include <stdio.h>

/* `how` is O_TRUNC, O_APPEND or O_EXCL. A pipe or a device will do. */
FILE *output_open(const char *path, int how, GError **error);

/* Writes the text and a newline. Its error is a whole message. */
bool output_write_text(const char *path, int how, const char *text, GError **error);

/* With its parents. */
bool output_make_folder(const char *path, mode_t mode, GError **error);

/* Both act on a link itself, and succeed if there is no such file. */
bool output_remove(const char *path, GError **error);
bool output_add_suffix(const char *path, const char *suffix, GError **error);

/* Where a path leads. The folder is held open, so a link that is planted later changes nothing. */
struct output_place {
	int folder;
	char *name;	    /* NULL in a cleared one. Open it with O_NOFOLLOW, unless: */
	bool is_descriptor; /* It is one of /proc's links to an open file, as /dev/stdout leads to.
			     */
};

enum last_link {
	LAST_LINK_KEPT,
	LAST_LINK_FOLLOWED,
};

bool output_place_find(struct output_place *place, const char *path, enum last_link last_link,
		       GError **error);
FILE *output_place_open(const struct output_place *place, int how, GError **error);

void output_place_clear(struct output_place *place);
typedef struct output_place OutputPlace;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputPlace, output_place_clear)

/* Sets errno's text as a CODE_SYSTEM error. Returns false. */
bool output_failed(GError **error);

#endif
