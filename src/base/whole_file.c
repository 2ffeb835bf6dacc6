#include "base/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Puts the path before the reason. */
static bool cannot_write(const char *path, GError **error)
{
	g_prefix_error(error, "cannot write %s: ", *path ? path : "\"\"");
	return false;
}

static bool is_special(const char *path)
{
	struct stat facts;

	return stat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

/* realpath(), for a file that may not exist yet. */
static char *resolve(const char *path)
{
	const int max_links = 40;
	char *resolved = g_strdup(path);

	for (int links = 0; links < max_links; links++) {
		g_autofree char *given = resolved;
		g_autofree char *folder = g_path_get_dirname(given);
		g_autofree char *name = g_path_get_basename(given);
		g_autofree char *real_folder = realpath(folder, NULL);
		g_autofree char *link = g_file_read_link(given, NULL);
		const char *home = real_folder ? real_folder : folder;

		if (!link)
			return g_build_filename(home, name, NULL);
		resolved = g_build_filename(g_path_is_absolute(link) ? "/" : home, link, NULL);
	}
	return resolved;
}

bool whole_file_would_replace(const char *path, const char *other)
{
	g_autofree char *first = resolve(path);
	g_autofree char *second = resolve(other);

	return !is_special(path) && strcmp(first, second) == 0;
}

static bool find_target(struct whole_file *file, const char *path, GError **error)
{
	*file = (struct whole_file){ .path = path };
	if (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR)) {
		set_problem(error, CODE_SYSTEM, "%s", g_strerror(EISDIR));
		return false;
	}
	return output_place_find(&file->target, path, LAST_LINK_FOLLOWED, error);
}

static bool is_written_in_place(const struct whole_file *file)
{
	return file->target.is_descriptor || is_special(file->path);
}

static bool open_scratch(struct whole_file *file, GError **error)
{
	/* Hidden and with no extension, so that nothing that watches the folder takes it. */
	g_autofree char *name = g_strdup_printf(".gpuvet-%08x%08x", g_random_int(), g_random_int());
	const int folder = file->target.folder;
	struct stat old;

	file->stream =
		output_place_open(&(struct output_place){ folder, name, false }, O_EXCL, error);
	if (!file->stream)
		return false;
	file->scratch = g_steal_pointer(&name);
	if (fstatat(folder, file->target.name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
	    S_ISREG(old.st_mode))
		fchmod(fileno(file->stream), old.st_mode & 0777);
	return true;
}

bool whole_file_can_write(const char *path, GError **error)
{
	g_auto(WholeFile) trial = { 0 };

	/* Opening a pipe would wait for its reader, and closing it would send the reader away. */
	return (find_target(&trial, path, error) &&
		(is_written_in_place(&trial) || open_scratch(&trial, error))) ||
	       cannot_write(path, error);
}

bool whole_file_open(struct whole_file *file, const char *path, GError **error)
{
	if (!find_target(file, path, error))
		return cannot_write(path, error);
	if (is_written_in_place(file))
		file->stream = output_place_open(&file->target, O_TRUNC, error);
	else
		open_scratch(file, error);
	return file->stream || cannot_write(path, error);
}

bool whole_file_commit(struct whole_file *file, GError **error)
{
	const int folder = file->target.folder;

	if (fflush(file->stream) != 0 || ferror(file->stream) ||
	    (file->scratch && fsync(fileno(file->stream)) != 0) ||
	    fclose(g_steal_pointer(&file->stream)) != 0 ||
	    (file->scratch && renameat(folder, file->scratch, folder, file->target.name) != 0))
		return output_failed(error) || cannot_write(file->path, error);
	g_clear_pointer(&file->scratch, g_free);
	return true;
}

void whole_file_clear(struct whole_file *file)
{
	if (file->stream)
		(void)fclose(file->stream);
	if (file->scratch)
		unlinkat(file->target.folder, file->scratch, 0);
	g_free(file->scratch);
	output_place_clear(&file->target);
	*file = (struct whole_file){ 0 };
}
