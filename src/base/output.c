#include "base/output.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)

enum {
	MAX_LINKS = 40
};

/* Follows a path one name at a time, since the kernel would not say whose links it met. */
struct walk {
	struct output_place *place; /* The folder that is reached, and the name to take next. */
	GString *rest;
	unsigned links;
	mode_t new_folder_mode; /* 0 makes none. */
};

bool output_failed(GError **error)
{
	set_problem(error, CODE_SYSTEM, "%s", g_strerror(errno));
	return false;
}

static bool acts_for_root(uid_t user)
{
	const char *caller = g_getenv("SUDO_UID");
	struct stat proc;

	/* In a user namespace the machine's root has another number, and /proc shows which. */
	return user == 0 || (caller && g_ascii_strtoull(caller, NULL, 10) == user) ||
	       (stat("/proc", &proc) == 0 && proc.st_uid == user);
}

/* Other users keep the links of a shared project, under the rule of fs.protected_symlinks. */
static bool may_follow(uid_t owner, const struct stat *folder)
{
	const mode_t public = S_ISVTX | S_IWOTH;

	return owner == geteuid() || acts_for_root(owner) ||
	       (geteuid() != 0 &&
		(owner == folder->st_uid || (folder->st_mode & public) != public));
}

/* Takes what an open() returned. */
static bool enter(struct output_place *place, int folder, GError **error)
{
	if (folder < 0)
		return output_failed(error);
	if (place->folder >= 0)
		close(place->folder);
	place->folder = folder;
	return true;
}

/* Returns whether it is the last. */
static bool take_name(struct walk *walk)
{
	GString *rest = walk->rest;
	const size_t length = strcspn(rest->str, "/");
	const bool is_last = length == rest->len;

	g_free(walk->place->name);
	walk->place->name = length ? g_strndup(rest->str, length) : g_strdup(".");
	g_string_erase(rest, 0, (gssize)(length + !is_last));
	return is_last;
}

/* With O_DIRECTORY, the kernel mounts what an automounter keeps there. */
static int open_next_folder(const struct walk *walk)
{
	const struct output_place *place = walk->place;
	const int folder = openat(place->folder, place->name, FOLDER_FLAGS | O_NOFOLLOW);

	if (folder >= 0 || errno != ENOENT || !walk->new_folder_mode)
		return folder;
	if (mkdirat(place->folder, place->name, walk->new_folder_mode) != 0 && errno != EEXIST)
		return -1;
	return openat(place->folder, place->name, FOLDER_FLAGS | O_NOFOLLOW);
}

/* NULL for what is no link. Owner and target come from one descriptor, so they are of one link. */
static char *read_link(const struct output_place *place, uid_t *owner)
{
	const int link = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char target[PATH_MAX];
	struct stat facts = { 0 };

	if (link < 0)
		return NULL;

	const ssize_t length =
		fstat(link, &facts) == 0 ? readlinkat(link, "", target, sizeof(target)) : -1;

	close(link);
	*owner = facts.st_uid;
	return length > 0 ? g_strndup(target, (size_t)length) : NULL;
}

/* Nobody can plant a link there, and one to a pipe is no path: only the kernel can follow it. */
static bool is_in_proc(int folder)
{
	struct statfs system;

	return fstatfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

static bool follow(struct walk *walk, const char *target, uid_t owner, bool is_last, GError **error)
{
	struct stat folder;

	if (fstat(walk->place->folder, &folder) != 0)
		return output_failed(error);
	if (!may_follow(owner, &folder))
		return set_problem(error, CODE_SYSTEM,
				   "\"%s\" is a link that another user (%u) made, so it is not "
				   "followed; if you trust it, name its target",
				   walk->place->name, owner);
	if (++walk->links > MAX_LINKS)
		return set_problem(error, CODE_SYSTEM, "%s", g_strerror(ELOOP));
	g_string_prepend(g_string_prepend(walk->rest, is_last ? "" : "/"), target);
	return *target != '/' || enter(walk->place, open("/", FOLDER_FLAGS), error);
}

static bool pass_folder(struct walk *walk, GError **error)
{
	struct output_place *place = walk->place;
	const int folder = is_in_proc(place->folder)
				   ? openat(place->folder, place->name, FOLDER_FLAGS)
				   : open_next_folder(walk);
	const int number = errno;
	uid_t owner = 0;
	g_autofree char *target = folder < 0 ? read_link(place, &owner) : NULL;

	errno = number;
	return target ? follow(walk, target, owner, false, error) : enter(place, folder, error);
}

static bool walk_path(struct output_place *place, const char *path, enum last_link last_link,
		      mode_t new_folder_mode, GError **error)
{
	g_autoptr(GString) rest = g_string_new(path);
	struct walk walk = { place, rest, .new_folder_mode = new_folder_mode };

	*place = (struct output_place){ .folder = -1 };
	if (!*path) {
		errno = ENOENT;
		return output_failed(error);
	}
	if (!enter(place, open(*path == '/' ? "/" : ".", FOLDER_FLAGS), error))
		return false;
	for (;;) {
		while (!take_name(&walk)) {
			if (!pass_folder(&walk, error))
				return false;
		}

		uid_t owner = 0;
		g_autofree char *target =
			last_link == LAST_LINK_FOLLOWED ? read_link(place, &owner) : NULL;

		place->is_descriptor = target && is_in_proc(place->folder);
		if (!target || place->is_descriptor)
			return true;
		if (!follow(&walk, target, owner, true, error))
			return false;
	}
}

bool output_place_find(struct output_place *place, const char *path, enum last_link last_link,
		       GError **error)
{
	return walk_path(place, path, last_link, 0, error);
}

void output_place_clear(struct output_place *place)
{
	if (place->name)
		close(place->folder);
	g_free(place->name);
	*place = (struct output_place){ 0 };
}

/* A hard link does not say who made it, so ask who could have. */
static bool may_be_planted(const struct output_place *place, const struct stat *file)
{
	struct stat folder;

	if (geteuid() != 0 || place->is_descriptor || !S_ISREG(file->st_mode) || file->st_nlink < 2)
		return false;
	return fstat(place->folder, &folder) != 0 || !acts_for_root(folder.st_uid) ||
	       folder.st_mode & (S_IWGRP | S_IWOTH);
}

static bool prepare_file(const struct output_place *place, int descriptor, int how, GError **error)
{
	struct stat file;

	if (fstat(descriptor, &file) != 0)
		return output_failed(error);
	if (may_be_planted(place, &file))
		return set_problem(error, CODE_SYSTEM,
				   "it is a hard link that another user may have made");
	return how != O_TRUNC || !S_ISREG(file.st_mode) || ftruncate(descriptor, 0) == 0 ||
	       output_failed(error);
}

FILE *output_place_open(const struct output_place *place, int how, GError **error)
{
	const int flags = O_WRONLY | O_CREAT | O_NOCTTY | O_CLOEXEC | (how & ~O_TRUNC) |
			  (place->is_descriptor ? 0 : O_NOFOLLOW);
	const int descriptor = openat(place->folder, place->name, flags, 0666);

	if (descriptor < 0) {
		output_failed(error);
		return NULL;
	}
	if (prepare_file(place, descriptor, how, error)) {
		FILE *file = fdopen(descriptor, "w");

		if (file)
			return file;
		output_failed(error);
	}
	close(descriptor);
	return NULL;
}

FILE *output_open(const char *path, int how, GError **error)
{
	g_auto(OutputPlace) place = { 0 };

	return output_place_find(&place, path, how == O_EXCL ? LAST_LINK_KEPT : LAST_LINK_FOLLOWED,
				 error)
		       ? output_place_open(&place, how, error)
		       : NULL;
}

bool output_write_text(const char *path, int how, const char *text, GError **error)
{
	FILE *file = output_open(path, how, error);
	const bool is_put = file && fprintf(file, "%s\n", text) >= 0;

	if (file && ((fclose(file) == 0 && is_put) || output_failed(error)))
		return true;
	g_prefix_error(error, "cannot write %s: ", path);
	return false;
}

bool output_make_folder(const char *path, mode_t mode, GError **error)
{
	g_autofree char *inside = g_strconcat(path, *path ? "/" : "", NULL);
	g_auto(OutputPlace) place = { 0 };

	return walk_path(&place, inside, LAST_LINK_KEPT, mode, error);
}

bool output_remove(const char *path, GError **error)
{
	g_auto(OutputPlace) place = { 0 };

	return output_place_find(&place, path, LAST_LINK_KEPT, error) &&
	       (unlinkat(place.folder, place.name, 0) == 0 || errno == ENOENT ||
		output_failed(error));
}

bool output_add_suffix(const char *path, const char *suffix, GError **error)
{
	g_auto(OutputPlace) place = { 0 };

	if (!output_place_find(&place, path, LAST_LINK_KEPT, error))
		return false;

	g_autofree char *name = g_strconcat(place.name, suffix, NULL);

	return renameat(place.folder, place.name, place.folder, name) == 0 || errno == ENOENT ||
	       output_failed(error);
}
