#include "base/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static bool move_to_memory(struct spool *spool)
{
	const int memory = memfd_create("gpuvet-spool", MFD_CLOEXEC);
	off_t moved = 0;

	if (memory < 0)
		return false;
	while (moved < spool->size) {
		if (sendfile(memory, spool->descriptor, &moved, (size_t)(spool->size - moved)) <=
		    0) {
			close(memory);
			return false;
		}
	}
	if (spool->descriptor >= 0)
		close(spool->descriptor);
	spool->descriptor = memory;
	spool->is_in_memory = true;
	return true;
}

static ssize_t write_spool(void *own, const char *bytes, size_t count)
{
	struct spool *spool = own;
	size_t done = 0;

	while (done < count) {
		const ssize_t written = write(spool->descriptor, bytes + done, count - done);

		if (written > 0) {
			done += (size_t)written;
			spool->size += written;
		} else if (spool->is_in_memory || !move_to_memory(spool)) {
			break;
		}
	}
	return (ssize_t)done;
}

static int close_spool(void *spool)
{
	return close(((struct spool *)spool)->descriptor);
}

FILE *spool_open(struct spool *spool)
{
	const cookie_io_functions_t calls = { .write = write_spool, .close = close_spool };
	const char *chosen = getenv("TMPDIR");
	/* /tmp is often memory itself. */
	const char *folder = chosen && *chosen ? chosen : "/var/tmp";

	*spool = (struct spool){ .descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600) };
	return spool->descriptor >= 0 || move_to_memory(spool) ? fopencookie(spool, "w", calls)
							       : NULL;
}
