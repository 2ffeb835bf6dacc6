#include "runner/gpu_lock.h"

#include "base/output.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* From nothing that a visibility mask changes, where the device has an identity. */
static char *lock_path(const struct device_info *device, const char *suffix)
{
	/* Not $TMPDIR, which differs between the users and jobs that share a GPU. */
	const char *folder = g_getenv(LOCK_FOLDER_VARIABLE);
	g_autofree char *name =
		g_strdup_printf("gpuvet-%s-%s-%u.%s", device->pci_address, device->uuid,
				device->gpu_id ? device->gpu_id : device->ordinal, suffix);

	g_strdelimit(name, "/", '_');
	return g_build_filename(folder && *folder ? folder : "/tmp", name, NULL);
}

/*
 * Anyone may have planted the name. So no link is followed, no FIFO waited for, nothing opened for
 * writing, and only a file made here has its mode set.
 */
static int open_lock_file(const char *path, GError **error)
{
	const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	const mode_t readable_by_all = 0444;
	g_auto(OutputPlace) place = { 0 };
	struct stat facts;

	if (!output_place_find(&place, path, LAST_LINK_KEPT, error))
		return -1;

	int descriptor = openat(place.folder, place.name, flags);

	if (descriptor < 0 && errno == ENOENT) {
		const mode_t mask = umask(0);

		descriptor =
			openat(place.folder, place.name, flags | O_CREAT | O_EXCL, readable_by_all);
		umask(mask);
		if (descriptor < 0 && errno == EEXIST)
			descriptor = openat(place.folder, place.name, flags);
	}
	if (descriptor < 0) {
		output_failed(error);
	} else if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
		close(descriptor);
		set_problem(error, CODE_SYSTEM, "it is no plain file");
		return -1;
	}
	return descriptor;
}

static bool take(struct gpu_lock *lock, int *held, const struct device_info *device,
		 struct event_stream *events)
{
	if (*held)
		return true;

	g_autofree char *path = lock_path(device, held == &lock->use ? "use" : "turn");
	g_autoptr(GError) reason = NULL;
	const int descriptor = open_lock_file(path, &reason);

	if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
		*held = descriptor;
		return true;
	}
	if (!reason && errno != EWOULDBLOCK)
		output_failed(&reason);
	if (descriptor >= 0)
		close(descriptor);
	lock->is_broken = reason != NULL;
	if (reason)
		events_emit_warning(events,
				    "cannot lock %s (%s), so other gpuvet processes may use "
				    "device %u meanwhile; set $" LOCK_FOLDER_VARIABLE
				    " to a folder that they share",
				    path, reason->message, device->index);
	return false;
}

static void drop(int *held)
{
	if (!*held)
		return;
	/* A worker that was just forked may still share the descriptor. */
	flock(*held, LOCK_UN);
	close(*held);
	*held = 0;
}

static bool take_in_turn(struct gpu_lock *lock, const struct device_info *device,
			 struct event_stream *events)
{
	if (lock->use || lock->is_broken || strcmp(device->platform, "cpu") == 0)
		return true;
	if ((take(lock, &lock->turn, device, events) && take(lock, &lock->use, device, events)) ||
	    lock->is_broken) {
		drop(&lock->turn);
		return true;
	}
	return false;
}

bool gpu_lock_take(struct gpu_lock *lock, const struct device_info *device,
		   struct event_stream *events)
{
	const bool is_held = take_in_turn(lock, device, events);

	drop(&lock->turn);
	return is_held;
}

bool gpu_lock_try(struct gpu_lock *lock, const struct device_info *device,
		  struct event_stream *events)
{
	if (take_in_turn(lock, device, events))
		return true;
	if (!lock->has_told_of_wait)
		events_emit_warning(events,
				    "another gpuvet process is using device %u, so cases "
				    "wait their turn for it",
				    device->index);
	lock->has_told_of_wait = true;
	return false;
}

void gpu_lock_release(struct gpu_lock *lock)
{
	drop(&lock->use);
	drop(&lock->turn);
}
