#include "base/input_file.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	MAX_FILE_BYTES = 4 << 20
};

static GHashTable *copies_in_use;

void input_use_copies(GHashTable *copies)
{
	copies_in_use = copies;
}

GHashTable *input_copies_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_bytes_unref);
}

static GBytes *find_copy(const char *path)
{
	return copies_in_use ? g_hash_table_lookup(copies_in_use, path) : NULL;
}

bool input_exists(const char *path)
{
	return find_copy(path) || g_file_test(path, G_FILE_TEST_EXISTS);
}

static GByteArray *read_from_disk(const char *path, GError **error)
{
	g_autoptr(GByteArray) bytes = g_byte_array_sized_new(MAX_FILE_BYTES + 1);
	FILE *file = fopen(path, "rbe");
	int number = file ? 0 : errno;

	if (file) {
		g_byte_array_set_size(bytes,
				      (guint)fread(bytes->data, 1, MAX_FILE_BYTES + 1, file));
		number = ferror(file) ? errno : 0;
		(void)fclose(file);
	}
	if (number)
		set_problem(error, CODE_BAD_INPUT, "%s: %s; give the path of a readable file", path,
			    g_strerror(number));
	else if (bytes->len > MAX_FILE_BYTES)
		set_problem(error, CODE_BAD_INPUT, "%s: larger than the limit of %d MiB; split it",
			    path, MAX_FILE_BYTES >> 20);
	else
		return g_steal_pointer(&bytes);
	return NULL;
}

GByteArray *input_read_bytes(const char *path, GError **error)
{
	GBytes *copy = find_copy(path);

	if (copy) {
		gsize length = 0;
		const guint8 *data = g_bytes_get_data(copy, &length);

		/* The spare byte gives even an empty file an address. */
		return g_byte_array_append(g_byte_array_sized_new((guint)length + 1), data,
					   (guint)length);
	}

	GByteArray *bytes = read_from_disk(path, error);

	if (bytes && copies_in_use)
		g_hash_table_insert(copies_in_use, g_strdup(path),
				    g_bytes_new(bytes->data, bytes->len));
	return bytes;
}

char *input_read_text(const char *path, GError **error)
{
	g_autoptr(GByteArray) bytes = input_read_bytes(path, error);
	const char *invalid = NULL;

	if (!bytes)
		return NULL;

	const char *start = (const char *)bytes->data;
	const char *end = start + bytes->len;

	if (!g_utf8_validate_len(start, bytes->len, &invalid)) {
		input_problem(path, count_newlines(start, invalid) + 1, error,
			      "not UTF-8 text; save the file as UTF-8");
		return NULL;
	}
	if (bytes->len >= strlen(BYTE_ORDER_MARK) &&
	    memcmp(start, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		start += strlen(BYTE_ORDER_MARK);

	GString *text = g_string_sized_new(bytes->len);

	for (const char *next = start; next < end; next++) {
		if (*next != '\r')
			g_string_append_c(text, *next);
		else if (next + 1 == end || next[1] != '\n')
			g_string_append_c(text, '\n');
	}
	return g_string_free(text, FALSE);
}

bool input_problem(const char *path, size_t line, GError **error, const char *format, ...)
{
	FORMATTED_TEXT(message, format);

	return set_problem(error, CODE_BAD_INPUT, "%s:%zu: %s", path, line, message);
}

size_t count_newlines(const char *start, const char *end)
{
	size_t count = 0;

	for (; start < end; start++)
		count += *start == '\n';
	return count;
}

bool is_same_file(const char *first, const char *second)
{
	struct stat a;
	struct stat b;

	return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool is_among_files(const char *path, char *const *files)
{
	for (; files && *files; files++) {
		if (is_same_file(path, *files))
			return true;
	}
	return false;
}
