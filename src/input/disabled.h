/* Lists of cases that must not run, in the three forms that hip-tests has used. */
#ifndef GPUVET_INPUT_DISABLED_H
#define GPUVET_INPUT_DISABLED_H

#include "base/codes.h"

struct disabled_entry {
	const struct disabled_list *list;
	size_t line;
	char *text;
	char *reason;	       /* NULL if the list gives none. */
	GPtrArray *targets;    /* Interned strings: see disabled_entry_applies(). */
	const GRegex *pattern; /* NULL if it can only be a plain name. */
	size_t plain_bytes; /* Every name that the pattern matches begins with this much of `text`.
			     */
	bool has_matched;
};

struct disabled_list {
	char *path;
	GPtrArray *entries;
	bool is_yaml; /* A name then covers all its types, and is never a pattern. */
	bool depends_on_device;
	GPtrArray *architectures; /* Interned strings: those that JSON's conditions name. */
	GHashTable *by_text;	  /* The array of entries that have each text. */
	GPtrArray *patterns;	  /* The entries that have one. */
	double matching_s;	  /* The CPU time that those have taken. */
};

/* Checks the list for every architecture, so that it cannot turn out broken once a run begins. */
struct disabled_list *disabled_list_load(const char *path, GPtrArray *warnings, GError **error);
void disabled_list_free(void *list);

/*
 * Adds to `found` the entries that name a case for any device, each list's plain names first, and
 * marks them as matched. Fails if a pattern is too costly.
 */
bool disabled_lists_match(const GPtrArray *lists, const char *name, const char *base_name,
			  GPtrArray *found, GError **error);

/* `architecture` is a name without modes. Either may be "" for an unknown device. */
bool disabled_entry_applies(const struct disabled_entry *entry, const char *platform,
			    const char *architecture);

#endif
