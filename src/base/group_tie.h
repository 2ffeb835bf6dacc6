/* Ties a process group to this process, so that not even SIGKILL leaves the group running. */
#ifndef GPUVET_BASE_GROUP_TIE_H
#define GPUVET_BASE_GROUP_TIE_H

#include <sys/types.h>

struct group_tie {
	int ends[2]; /* -1 if the host refused a pipe. */
};

/* The kernel kills the group when this process ends. It may be this process's own. */
struct group_tie group_tie(pid_t group);

/* Kills the group now. */
void group_tie_cut(struct group_tie tie, pid_t group);

#endif
