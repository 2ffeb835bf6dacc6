/* The keys of a YAML map. */
#ifndef GPUVET_INPUT_YAML_MAP_H
#define GPUVET_INPUT_YAML_MAP_H

#include "input/yaml_file.h"

struct yaml_entry {
	const char *name;
	const yaml_node_t *key, *value;
};

/* A map's struct yaml_entry items, those merged in by `<<` included. A key repeated with a value is
 * an error. */
GArray *yaml_entries(const struct yaml_file *file, const yaml_node_t *map, GError **error);
const struct yaml_entry *yaml_find(const GArray *entries, const char *name);

#endif
