#include "base/group_tie.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

struct group_tie group_tie_new(void)
{
	struct group_tie tie;

	return pipe2(tie.ends, O_CLOEXEC) == 0 ? tie : (struct group_tie){ { -1, -1 } };
}

/*
 * A parent-death signal reaches only one generation. But when one end of a pipe closes, the other
 * signals its owner, which may be a group; and whichever end closes first, the other is still open.
 */
void group_tie_own_group(struct group_tie tie)
{
	for (int i = 0; i < 2 && tie.ends[i] >= 0; i++) {
		if (fcntl(tie.ends[i], F_SETOWN, -getpid()) == 0 &&
		    fcntl(tie.ends[i], F_SETSIG, SIGKILL) == 0)
			fcntl(tie.ends[i], F_SETFL, O_ASYNC);
	}
}
