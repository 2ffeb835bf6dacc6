/* Ties a process group to this process, so that not even SIGKILL leaves the group running. */
#ifndef GPUVET_BASE_GROUP_TIE_H
#define GPUVET_BASE_GROUP_TIE_H

struct group_tie {
	int ends[2]; /* -1 if the host refused a pipe. */
};

struct group_tie group_tie_new(void);

/*
 * Called by a group's leader, before it starts anything. The kernel then kills the group when the
 * process that made the tie ends, which may be the leader itself.
 */
void group_tie_own_group(struct group_tie tie);

#endif
