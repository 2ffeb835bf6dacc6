/* A forked process that the parent talks to, watches, and never waits on without a limit. */
#ifndef GPUVET_RUNNER_CHILD_H
#define GPUVET_RUNNER_CHILD_H

#include "runner/message.h"

#include <sys/types.h>

/* A zeroed one is not running. */
struct child {
	pid_t pid;
	int socket;
	double deadline_s;	  /* When its silence becomes a hang; 0 for never. */
	double time_given_back_s; /* What its deadlines have allowed for. */
};

bool child_start(struct child *child, void (*serve)(int socket, const void *context),
		 const void *context, GError **error);

/* Ends the child and all that it started, without waiting. Accepts one that is not running. */
void child_kill(struct child *child);

/* Waits briefly for killed children to go. Returns how many the kernel would not let die. */
unsigned children_reap(void);

bool child_has_message(const struct child *child);

enum child_news {
	CHILD_NOTHING,
	CHILD_MESSAGE,
	CHILD_HUNG,
	CHILD_DIED,
};

/*
 * Waits a moment for news of any of these children, of which NULL ones are passed over. An
 * interrupt cuts the wait short. Sets `news` for each; after CHILD_MESSAGE, receive it.
 */
void children_poll(struct child *const *children, size_t count, enum child_news *news);

/* The same for one running child, without waiting. */
enum child_news child_news_now(struct child *child);

/* For a child that hung or died: kills it, and says what became of it. Returns false. */
bool child_lost(struct child *child, enum child_news news, const char *activity, GError **error);

#endif
