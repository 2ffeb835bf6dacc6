/* Tables of keys. One row drives a key's parsing, its validation and its help. */
#ifndef GPUVET_INPUT_OPTIONS_H
#define GPUVET_INPUT_OPTIONS_H

#include "input/yaml_map.h"
#include "runner/case.h"

#include <stddef.h>

enum option_type {
	OPTION_TYPE_UINT,
	OPTION_TYPE_BYTES,
	OPTION_TYPE_REAL,
	OPTION_TYPE_BOOL,
	OPTION_TYPE_WORD,
	OPTION_TYPE_IDS,
	OPTION_TYPE_NUMBERS,
	OPTION_TYPE_ADDRESS,
	OPTION_TYPE_NAMES,
	OPTION_TYPE_MAP,
};

/* These fail to compile unless the field has the type that the parser will write. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot be put in parentheses.
#define OPTION_FIELD(kind, c_type, owner, field) \
	.type = (kind), .offset = _Generic(((owner *)0)->field, c_type: offsetof(owner, field))
// NOLINTEND(bugprone-macro-parentheses)
#define OPTION_UINT(owner, field) OPTION_FIELD(OPTION_TYPE_UINT, uint64_t, owner, field)
#define OPTION_BYTES(owner, field) OPTION_FIELD(OPTION_TYPE_BYTES, uint64_t, owner, field)
#define OPTION_NUMBERS(owner, field) OPTION_FIELD(OPTION_TYPE_NUMBERS, struct numbers, owner, field)
#define OPTION_REAL(owner, field) OPTION_FIELD(OPTION_TYPE_REAL, double, owner, field)
#define OPTION_BOOL(owner, field) OPTION_FIELD(OPTION_TYPE_BOOL, bool, owner, field)
#define OPTION_WORD(owner, field) OPTION_FIELD(OPTION_TYPE_WORD, int, owner, field)
#define OPTION_IDS(owner, field) OPTION_FIELD(OPTION_TYPE_IDS, struct id_list, owner, field)
#define OPTION_ADDRESS(owner, field) OPTION_FIELD(OPTION_TYPE_ADDRESS, uint64_t, owner, field)
/* These two are NULL if their key is absent, and the config owns them. */
#define OPTION_NAMES(owner, field) OPTION_FIELD(OPTION_TYPE_NAMES, GStrv, owner, field)
#define OPTION_MAP(owner, field) OPTION_FIELD(OPTION_TYPE_MAP, GPtrArray *, owner, field)

/* What a whole number or a word holds when its key is absent and has no fallback. */
#define UINT_ABSENT UINT64_MAX
#define WORD_ABSENT (-1)

enum {
	MAX_NUMBERS = 64
};

/* Empty if its key is absent. */
struct numbers {
	uint64_t items[MAX_NUMBERS];
	size_t count;
};

/* An item of an OPTION_MAP, which is in order of name. */
struct option_entry {
	char *name;
	char *text;		  /* Empty if it has no value. */
	const yaml_node_t *place; /* For messages, while the file is being read. */
};

struct option_word {
	const char *word;
	int value;
};

struct option_spec {
	const char *name;
	enum option_type type;
	size_t offset;
	const char *fallback; /* As text, so that it passes through the same parser. */
	bool required;
	/* Inclusive. With no `max`, a whole number goes up to 2^53 and a real has no limits. */
	double min, max;
	const struct option_word *words; /* Ends with a NULL word. */
	const char *help;
};

/* A table, which ends with a NULL name, and where in a config its structure lies. */
struct option_group {
	const struct option_spec *specs;
	size_t offset;
};

/* Replaces the fallback of a key in a shared table. */
struct option_default {
	const char *name;
	const char *text;
};

/* `defaults` is NULL, or ends with a NULL name. */
const char *option_fallback(const struct option_spec *spec, const struct option_default *defaults);

/* One map of keys being read, and where its messages go. */
struct option_source {
	const struct yaml_file *file;
	const yaml_node_t *map;
	const GArray *entries;
	GPtrArray *warnings;
};

/* Fills in every field of the table, and stops at the first bad value. */
bool options_read(const struct option_spec *specs, const struct option_default *defaults,
		  const struct option_source *source, void *target, GError **error);

/* For checks across keys: points at the key's line, or at the map's if the key is absent. */
bool option_problem(const struct option_source *source, const char *key, GError **error,
		    const char *format, ...) G_GNUC_PRINTF(4, 5);
void option_warn(const struct option_source *source, const char *key, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

void option_entry_warn(const struct option_source *source, const struct option_entry *entry,
		       const char *format, ...) G_GNUC_PRINTF(3, 4);

/* What the key takes, such as "true or false". The caller frees it. */
char *option_describe_values(const struct option_spec *spec);

#endif
