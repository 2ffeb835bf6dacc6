/*
 * Reads one YAML document, and points messages at its lines. Its limits count each alias as what it
 * names, so a reader may follow them all.
 */
#ifndef GPUVET_INPUT_YAML_FILE_H
#define GPUVET_INPUT_YAML_FILE_H

#include "base/codes.h"

#include <yaml.h>

struct yaml_file {
	const char *path;
	yaml_document_t document;
	const char *prelude_path;
	size_t prelude_lines;
	bool lacks_anchor; /* Why it did not load, if a prelude might cure that. */
};

/* On success, the caller clears it. */
bool yaml_file_load(struct yaml_file *file, const char *path, GError **error);
void yaml_file_clear(struct yaml_file *file);

/* Text from another file that goes in front, so that aliases can name its anchors. */
struct yaml_prelude {
	const char *path;
	const char *text;
};

/* As yaml_file_load(), for text that is already read. `prelude` may be NULL. */
bool yaml_file_parse(struct yaml_file *file, const char *path, const char *text,
		     const struct yaml_prelude *prelude, GError **error);

size_t yaml_line(const struct yaml_file *file, const yaml_node_t *node);

/* NULL for an empty file. */
const yaml_node_t *yaml_file_root(const struct yaml_file *file);
const yaml_node_t *yaml_file_node(const struct yaml_file *file, int id);

/* Whether a key somewhere else has it as its value too, through an alias. */
bool yaml_is_aliased(const struct yaml_file *file, const yaml_node_t *node);

/* NULL unless the node is a scalar that C can hold whole. */
const char *yaml_text(const yaml_node_t *node);

/* "path:line: message". The caller frees it. */
char *yaml_message(const struct yaml_file *file, const yaml_node_t *node, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Sets such a message as a CODE_BAD_INPUT error. Returns false. */
bool yaml_problem(const struct yaml_file *file, const yaml_node_t *node, GError **error,
		  const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif
