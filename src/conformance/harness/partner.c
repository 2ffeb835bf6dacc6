/* A fork cannot use the runtime that it inherits, so a partner is the program started anew. */
#include "conformance/harness/partner.h"

#include "conformance/harness/state.h"
#include "conformance/partner_link.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process runs one case at a time. */
static struct {
	int socket;
	pid_t pid; /* In the worker, until the partner has ended. */
	void (*body)(struct test *t);
} partner = { .socket = -1 };

union descriptor_room {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static void require_system(struct test *t, const struct site *site, int error_number)
{
	if (error_number)
		test_fail(t, site, CODE_SYSTEM, "%s", g_strerror(error_number));
}

/* Returns its wait status. The wait lets the driver take back its memory before the next case. */
static int end_partner(void)
{
	int status = 0;

	if (partner.pid) {
		kill(partner.pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(partner.pid, &status, 0));
		close(partner.socket);
	}
	partner.pid = 0;
	return status;
}

static _Noreturn void report_death(struct test *t)
{
	const int status = end_partner();

	if (WIFSIGNALED(status))
		test_fail(t, SITE("the second process"),
			  WTERMSIG(status) == SIGKILL ? CODE_SYSTEM : CODE_CRASH, "ended (%s)",
			  strsignal(WTERMSIG(status)));
	test_fail(t, SITE("the second process"), CODE_CRASH, "exited with status %d",
		  WEXITSTATUS(status));
}

/* A send to a process that has ended fails, and the next receive says why. */
static void send_note(struct test *t, struct partner_note *note, const int *descriptor)
{
	union descriptor_room room = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = &(struct iovec){ note, sizeof(*note) },
				  .msg_iovlen = 1 };

	if (descriptor) {
		room.header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(*descriptor)),
						.cmsg_level = SOL_SOCKET,
						.cmsg_type = SCM_RIGHTS };
		memcpy(CMSG_DATA(&room.header), descriptor, sizeof(*descriptor));
		message.msg_control = &room;
		message.msg_controllen = sizeof(room);
	}
	if (TEMP_FAILURE_RETRY(sendmsg(partner.socket, &message, MSG_NOSIGNAL)) < 0 &&
	    errno != EPIPE && errno != ECONNRESET)
		require_system(t, SITE("sendmsg"), errno);
}

/* Ends the case unless a note of that kind comes. Returns the descriptor with it, or -1. */
static int receive_note(struct test *t, struct partner_note *note, enum note_kind kind)
{
	union descriptor_room room = { .bytes = { 0 } };
	struct msghdr message = { .msg_iov = &(struct iovec){ note, sizeof(*note) },
				  .msg_iovlen = 1,
				  .msg_control = &room,
				  .msg_controllen = sizeof(room) };
	int descriptor = -1;

	if (TEMP_FAILURE_RETRY(recvmsg(partner.socket, &message, MSG_CMSG_CLOEXEC)) !=
	    sizeof(*note))
		report_death(t);
	if (note->kind == NOTE_OUTCOME && note->code == CODE_UNSUPPORTED)
		test_skip(t, "%s", note->content);
	if (note->kind == NOTE_OUTCOME && note->code != CODE_PASS)
		test_fail(t, SITE("in the second process"), note->code, "%s", note->content);
	if (note->kind != kind)
		test_fail(t, SITE("the second process"), CODE_SYSTEM, "is out of step");
	if (message.msg_controllen >= CMSG_LEN(sizeof(descriptor)))
		memcpy(&descriptor, CMSG_DATA(&room.header), sizeof(descriptor));
	return descriptor;
}

void partner_send(struct test *t, const void *data, size_t bytes)
{
	struct partner_note note = { .kind = NOTE_DATA };

	g_assert(bytes <= sizeof(note.content));
	memcpy(note.content, data, bytes);
	send_note(t, &note, NULL);
}

void partner_receive(struct test *t, void *data, size_t bytes)
{
	struct partner_note note;

	g_assert(bytes <= sizeof(note.content));
	receive_note(t, &note, NOTE_DATA);
	memcpy(data, note.content, bytes);
}

static void release_descriptor(struct test *t, void *descriptor)
{
	(void)t;
	close(*(const int *)descriptor);
}

static int close_afterwards(struct test *t, int descriptor)
{
	test_defer(t, release_descriptor,
		   memcpy(host_bytes(t, sizeof(int)), &descriptor, sizeof(int)));
	return descriptor;
}

void partner_give_descriptor(struct test *t, int descriptor)
{
	send_note(t, &(struct partner_note){ .kind = NOTE_DATA }, &descriptor);
	close_afterwards(t, descriptor);
}

int partner_take_descriptor(struct test *t)
{
	struct partner_note note;
	const int descriptor = receive_note(t, &note, NOTE_DATA);

	require_system(t, SITE("receiving a descriptor"), descriptor < 0 ? EBADF : 0);
	return close_afterwards(t, descriptor);
}

void partner_meet(struct test *t)
{
	char token = 0;

	partner_send(t, &token, sizeof(token));
	partner_receive(t, &token, sizeof(token));
}

/* It stays in the worker's process group, and so is killed with it. */
static int spawn(int socket)
{
	char *arguments[] = { "gpuvet", PARTNER_ARGUMENT, NULL };
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, socket, PARTNER_SOCKET);
	posix_spawn_file_actions_addclosefrom_np(&actions, PARTNER_SOCKET + 1);

	const int refusal =
		posix_spawn(&partner.pid, "/proc/self/exe", &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(socket);
	return refusal;
}

static void release_partner(struct test *t, void *unused)
{
	(void)t;
	(void)unused;
	end_partner();
}

void partner_start(struct test *t)
{
	struct test_state *state = t->state;
	const struct run_options *options = state->step->options;
	struct partner_request request = { .worker = getpid(),
					   .info = state->info,
					   .seed = state->seed,
					   .inject = options->inject };
	struct partner_note note;
	int sockets[2];

	if (!state->variant->declaration->partner)
		return;
	state->calls->heartbeat(state->step, "starting the second process",
				start_up_allowance_s(options));
	g_strlcpy(request.case_name, state->variant->entry.name, sizeof(request.case_name));
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0 ||
	    send(sockets[0], &request, sizeof(request), 0) < 0)
		require_system(t, SITE("making a socket"), errno);
	partner.socket = sockets[0];
	require_system(t, SITE("starting the second process"), spawn(sockets[1]));
	test_defer(t, release_partner, &partner);
	receive_note(t, &note, NOTE_READY);
}

void partner_finish(struct test *t)
{
	struct partner_note outcome;

	if (!partner.pid)
		return;
	test_context(t, "waiting for the second process");
	receive_note(t, &outcome, NOTE_OUTCOME);
	if (!outcome.checked)
		test_fail(t, SITE("the second process"), CODE_CHECK_BLIND, "checked nothing");
	test_count(t, outcome.checked);
	end_partner();
}

static void enter_partner(struct test *t)
{
	send_note(t, &(struct partner_note){ .kind = NOTE_READY }, NULL);
	partner.body(t);
}

const struct catalog_entry *partner_entry(const struct catalog_entry *entry)
{
	static struct case_variant variant;
	static struct case_declaration declaration;

	variant = *(const struct case_variant *)entry;
	declaration = *variant.declaration;
	variant.declaration = &declaration;
	partner.socket = PARTNER_SOCKET;
	partner.body = declaration.partner;
	declaration.partner = NULL;
	declaration.body = enter_partner;
	return &variant.entry;
}
