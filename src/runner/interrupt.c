#include "runner/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <unistd.h>

static int descriptor = -1;
static volatile sig_atomic_t first_signal;

void interrupt_watch(void)
{
	struct sigaction hang_up;
	sigset_t signals;

	if (descriptor >= 0)
		return;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	/* A blocked signal is delivered even when ignored, which would defeat nohup. */
	if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	descriptor = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (descriptor >= 0)
		sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void give_up_stalled_streams(int unused)
{
	enum {
		TICKS_OF_PATIENCE = 3
	};
	static int ticks_stalled[STDERR_FILENO + 1];
	const int saved_errno = errno;
	const bool has_signal =
		first_signal > 0 || poll(&(struct pollfd){ descriptor, POLLIN, 0 }, 1, 0) > 0;

	(void)unused;
	for (int stream = STDOUT_FILENO; has_signal && stream <= STDERR_FILENO; stream++) {
		const bool is_full = poll(&(struct pollfd){ stream, POLLOUT, 0 }, 1, 0) == 0;

		ticks_stalled[stream] = is_full ? ticks_stalled[stream] + 1 : 0;
		/* The write starts again after this, and fails at once on a signalfd. */
		if (ticks_stalled[stream] == TICKS_OF_PATIENCE)
			dup2(descriptor, stream);
	}
	errno = saved_errno;
}

void interrupt_stalled_streams(void)
{
	const struct sigaction action = { .sa_handler = give_up_stalled_streams,
					  .sa_flags = SA_RESTART };
	const struct timeval tick = { .tv_usec = 250000 };

	if (descriptor >= 0 && sigaction(SIGALRM, &action, NULL) == 0)
		setitimer(ITIMER_REAL, &(struct itimerval){ tick, tick }, NULL);
}

int interrupt_descriptor(void)
{
	return descriptor;
}

void interrupt_for_watch(void)
{
	if (!interrupt_signal())
		first_signal = INTERRUPT_BY_WATCH;
}

int interrupt_signal(void)
{
	struct signalfd_siginfo info;

	if (!first_signal && descriptor >= 0 &&
	    read(descriptor, &info, sizeof(info)) == (ssize_t)sizeof(info))
		first_signal = (int)info.ssi_signo;
	return first_signal;
}
