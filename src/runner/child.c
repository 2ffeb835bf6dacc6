#include "runner/child.h"

#include "base/clock.h"
#include "base/group_tie.h"
#include "runner/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CHILD_SOCKET = 3,
	POLL_MS = 100,
};

static const double reap_pause_s = 0.001;

struct killed_child {
	pid_t pid;
	double killed_s;
};

/* Those that have not yet been seen to end. */
static GArray *killed;

/* The sum of what children_poll() has found lost. */
static double time_given_back_s;

static void become_child(pid_t parent, int socket)
{
	sigset_t none;

	/* In a group of its own, Ctrl-C reaches only the parent, which then reports. */
	setpgid(0, 0);
	signal(SIGTTOU, SIG_IGN);
	signal(SIGALRM, SIG_DFL);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
		_exit(1);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	/* What a vendor's library prints must not mix with the report. */
	if (dup2(socket, CHILD_SOCKET) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		_exit(1);
	closefrom(CHILD_SOCKET + 1);
	/* What it starts must not keep a GPU after the parent, and its lock, are gone. */
	group_tie_own_group(group_tie_new());
}

bool child_start(struct child *child, void (*serve)(int socket, const void *context),
		 const void *context, GError **error)
{
	const pid_t parent = getpid();
	int sockets[2];

	/* Inherited as ignored, it would hide how children ended. */
	signal(SIGCHLD, SIG_DFL);
	fflush(stdout);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
		return set_problem(error, CODE_SYSTEM, "cannot start a worker: %s",
				   g_strerror(errno));

	const pid_t pid = fork();
	const int fork_errno = errno;

	if (pid == 0) {
		become_child(parent, sockets[1]);
		serve(CHILD_SOCKET, context);
		_exit(0);
	}
	close(sockets[1]);
	if (pid < 0) {
		close(sockets[0]);
		return set_problem(error, CODE_SYSTEM, "cannot start a worker: %s",
				   g_strerror(fork_errno));
	}
	*child = (struct child){ .pid = pid,
				 .socket = sockets[0],
				 .time_given_back_s = time_given_back_s };
	return true;
}

void child_kill(struct child *child)
{
	if (!child->pid)
		return;
	kill(-child->pid, SIGKILL);
	kill(child->pid, SIGKILL);
	close(child->socket);
	if (!killed)
		killed = g_array_new(FALSE, FALSE, sizeof(struct killed_child));
	g_array_append_vals(killed, &(struct killed_child){ child->pid, clock_now_s() }, 1);
	*child = (struct child){ 0 };
}

/* The time counts from the kill, so one that cannot die is waited for once, and not at each step.
 */
static bool is_reaped_in_time(const struct killed_child *child)
{
	while (waitpid(child->pid, NULL, WNOHANG) == 0) {
		/* A driver takes a while to free a large context, but an interrupt must be
		 * answered. */
		if (clock_now_s() - child->killed_s > (interrupt_signal() ? 1.2 : 5))
			return false;
		clock_sleep_s(reap_pause_s);
	}
	return true;
}

unsigned children_reap(void)
{
	for (guint i = killed ? killed->len : 0; i-- > 0;) {
		if (is_reaped_in_time(&g_array_index(killed, struct killed_child, i)))
			g_array_remove_index(killed, i);
	}
	return killed ? killed->len : 0;
}

/* If the parent itself was stopped, so perhaps were the children, and their time is given back. */
static double time_lost_s(void)
{
	static double last_s;
	const double now_s = clock_now_s();
	const double gap_s = last_s > 0 ? now_s - last_s : 0;

	last_s = now_s;
	return gap_s > 5 * POLL_MS / 1000.0 ? gap_s : 0;
}

bool child_has_message(const struct child *child)
{
	char first_byte = 0;

	return recv(child->socket, &first_byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
}

void children_poll(struct child *const *children, size_t count, enum child_news *news)
{
	g_autofree struct pollfd *polled = g_new(struct pollfd, count + 1);

	for (size_t i = 0; i < count; i++)
		polled[i] = (struct pollfd){
			.fd = children[i] && children[i]->pid ? children[i]->socket : -1,
			.events = POLLIN,
		};
	polled[count] = (struct pollfd){ .fd = interrupt_descriptor(), .events = POLLIN };
	poll(polled, count + 1, POLL_MS);

	const double lost_s = time_lost_s();

	time_given_back_s += lost_s;
	for (size_t i = 0; i < count; i++) {
		news[i] = CHILD_NOTHING;
		if (!children[i] || !children[i]->pid)
			continue;
		children[i]->time_given_back_s += lost_s;
		if (children[i]->deadline_s > 0)
			children[i]->deadline_s += lost_s;
		if (polled[i].revents)
			news[i] = child_has_message(children[i]) ? CHILD_MESSAGE : CHILD_DIED;
		else if (children[i]->deadline_s > 0 && clock_now_s() > children[i]->deadline_s)
			news[i] = CHILD_HUNG;
	}
}

enum child_news child_news_now(struct child *child)
{
	struct pollfd polled = { .fd = child->socket, .events = POLLIN };
	const double lost_s = time_given_back_s - child->time_given_back_s;

	child->time_given_back_s = time_given_back_s;
	if (poll(&polled, 1, 0) > 0)
		return child_has_message(child) ? CHILD_MESSAGE : CHILD_DIED;
	if (child->deadline_s > 0)
		child->deadline_s += lost_s;
	return child->deadline_s > 0 && clock_now_s() > child->deadline_s ? CHILD_HUNG
									  : CHILD_NOTHING;
}

bool child_lost(struct child *child, enum child_news news, const char *activity, GError **error)
{
	const double start_s = clock_now_s();
	siginfo_t end = { 0 };

	/* Its socket closes a moment before its status can be read. */
	while (news == CHILD_DIED && clock_now_s() - start_s < 1 &&
	       waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
	       !end.si_pid)
		clock_sleep_s(reap_pause_s);
	child_kill(child);
	if (news == CHILD_HUNG)
		return set_problem(error, CODE_HANG, "no answer in time while %s", activity);
	if (!end.si_pid)
		return set_problem(error, CODE_CRASH, "the worker ended while %s", activity);
	if (end.si_code == CLD_EXITED)
		return set_problem(error, CODE_CRASH, "the worker exited with status %d while %s",
				   end.si_status, activity);
	/* No fault of a device sends these. */
	if (end.si_status == SIGKILL || end.si_status == SIGTERM || end.si_status == SIGINT ||
	    end.si_status == SIGHUP || end.si_status == SIGXCPU)
		return set_problem(
			error, CODE_SYSTEM,
			"the worker was ended from outside (%s) while %s; the host may be "
			"out of memory",
			strsignal(end.si_status), activity);
	return set_problem(error, CODE_CRASH, "the worker crashed (%s) while %s",
			   strsignal(end.si_status), activity);
}
