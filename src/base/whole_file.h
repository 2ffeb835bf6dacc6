/* Writes a file so that a reader sees the old one or the new one, never a part. */
#ifndef GPUVET_BASE_WHOLE_FILE_H
#define GPUVET_BASE_WHOLE_FILE_H

#include "base/output.h"

struct whole_file {
	FILE *stream;
	const char *path;
	struct output_place target;
	char *scratch; /* A name in the target's folder. NULL for what is written in place. */
};

bool whole_file_open(struct whole_file *file, const char *path, GError **error);
bool whole_file_commit(struct whole_file *file, GError **error);

/* Without a commit, leaves the old file as it was. */
void whole_file_clear(struct whole_file *file);
typedef struct whole_file WholeFile;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WholeFile, whole_file_clear)

bool whole_file_can_write(const char *path, GError **error);

/* Whether the two lead to one plain file, which need not exist yet. */
bool whole_file_would_replace(const char *path, const char *other);

#endif
