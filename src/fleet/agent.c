#include "fleet/agent.h"

#include "base/clock.h"
#include "base/input_file.h"
#include "base/scratch.h"
#include "external/program.h"
#include "fleet/protocol.h"
#include "results/events.h"
#include "runner/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	TICK_MS = 200,
	TICKS_PER_BEAT = 10,
};

struct relayed_file {
	uint64_t number;
	int descriptor;
};

struct agent {
	struct frame frame; /* The next one. */
	struct request request;
	char *scratch;
	GHashTable *files; /* From names in `scratch` to struct relayed_file. */
	pid_t command;
	struct timespec command_cpu_time;
};

static void send_frame(struct agent *agent, enum frame_kind kind, uint64_t number, size_t length)
{
	agent->frame.kind = kind;
	agent->frame.number = number;
	agent->frame.length = length;

	g_autofree char *line = frame_format(&agent->frame);

	fputs(line, stdout);
	fflush(stdout);
	agent->frame.sequence++;
}

static void send_lost(struct agent *agent, const char *reason)
{
	g_strlcpy(agent->frame.payload, reason, sizeof(agent->frame.payload));
	send_frame(agent, FRAME_LOST, 0, strlen(agent->frame.payload));
}

static int open_in_scratch(const struct agent *agent, const char *name, int flags)
{
	g_autofree char *path = g_build_filename(agent->scratch, name, NULL);

	return open(path, flags | O_CLOEXEC, 0600);
}

static void close_file(void *file)
{
	close(((struct relayed_file *)file)->descriptor);
	g_free(file);
}

/* Fails if some could not be read, since what is missing may be a failure. */
static bool relay_results(struct agent *agent)
{
	g_autoptr(GDir) folder = g_dir_open(agent->scratch, 0, NULL);
	const char *name = NULL;
	ssize_t length = 0;

	while (folder && length == 0 && (name = g_dir_read_name(folder))) {
		struct relayed_file *file = g_hash_table_lookup(agent->files, name);

		if (!g_str_has_suffix(name, ".jsonl"))
			continue;
		if (!file) {
			file = g_new(struct relayed_file, 1);
			*file = (struct relayed_file){ g_hash_table_size(agent->files),
						       open_in_scratch(agent, name, O_RDONLY) };
			g_hash_table_insert(agent->files, g_strdup(name), file);
		}
		while ((length = read(file->descriptor, agent->frame.payload, MAX_FRAME_PAYLOAD)) >
		       0)
			send_frame(agent, FRAME_RESULTS, file->number, (size_t)length);
	}
	return folder && length == 0;
}

static void send_ending(struct agent *agent, int status)
{
	if (!WIFEXITED(status)) {
		g_autofree char *ending = program_ending(status);
		g_autofree char *reason = g_strconcat("gpuvet ", ending, NULL);

		send_lost(agent, reason);
		return;
	}

	const int complaints = open_in_scratch(agent, "complaints", O_RDONLY);
	const off_t start = lseek(complaints, 0, SEEK_END) - MAX_FRAME_PAYLOAD;
	const ssize_t length =
		pread(complaints, agent->frame.payload, MAX_FRAME_PAYLOAD, MAX(start, 0));

	close(complaints);
	send_frame(agent, FRAME_EXIT, (uint64_t)WEXITSTATUS(status), (size_t)MAX(length, 0));
}

/* A healthy gpuvet wakes ten times a second, whatever its GPUs do, and however long it is quiet. */
static bool has_command_run(struct agent *agent)
{
	const struct timespec before = agent->command_cpu_time;
	clockid_t clock = 0;

	return clock_getcpuclockid(agent->command, &clock) != 0 ||
	       clock_gettime(clock, &agent->command_cpu_time) != 0 ||
	       before.tv_nsec != agent->command_cpu_time.tv_nsec ||
	       before.tv_sec != agent->command_cpu_time.tv_sec;
}

/* Nothing follows the request, so all that can come on standard input is its end. */
static bool wait_for_stop(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };

	return poll(&input, 1, TICK_MS) > 0 || interrupt_signal() || ferror(stdout);
}

/* Time is counted in ticks, so that a job that Slurm suspends has not hung. */
static void follow_command(struct agent *agent)
{
	const double tick_s = TICK_MS / 1000.0;
	double still_s = 0;
	double stopping_s = 0;
	int status = 0;

	for (uint64_t tick = 1; still_s < agent->request.silence_s && stopping_s < STOP_GRACE_S;
	     tick++) {
		if (stopping_s > 0) {
			clock_sleep_s(tick_s);
			stopping_s += tick_s;
		} else if (wait_for_stop()) {
			kill(agent->command, SIGTERM);
			stopping_s = tick_s;
		}

		const bool has_ended = waitpid(agent->command, &status, WNOHANG) == agent->command;
		const bool is_relayed = relay_results(agent);

		if (has_ended && is_relayed) {
			send_ending(agent, status);
			return;
		}
		if (has_ended) {
			send_lost(agent, "its results could not be read back on the node");
			return;
		}
		still_s = has_command_run(agent) ? 0 : still_s + tick_s;
		if (tick % TICKS_PER_BEAT == 0)
			send_frame(agent, FRAME_ALIVE, 0, 0);
	}
	kill(agent->command, SIGKILL);
	send_lost(agent, "hung: gpuvet itself stopped running on the node");
}

/* Returns in the child too, where `agent->command` is 0. */
static bool fork_command(struct agent *agent, GError **error)
{
	const int complaints = open_in_scratch(agent, "complaints", O_WRONLY | O_CREAT);
	const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

	signal(SIGCHLD, SIG_DFL);
	agent->command = complaints < 0 || nothing < 0 ? -1 : fork();

	const int number = errno;

	if (agent->command == 0) {
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		dup2(nothing, STDIN_FILENO);
		dup2(nothing, STDOUT_FILENO);
		dup2(complaints, STDERR_FILENO);
	}
	close(complaints);
	close(nothing);
	return agent->command >= 0 ||
	       set_problem(error, CODE_SYSTEM, "cannot start the command: %s", g_strerror(number));
}

static bool read_request(struct request *request)
{
	g_autofree char *line = NULL;
	size_t size = 0;

	if (getline(&line, &size, stdin) <= 0 || !g_str_has_suffix(line, "\n"))
		return false;
	request_parse(line, request);
	return request->command[0] != NULL;
}

int agent_serve(int (*run)(char **command, const char *typed_in, const char *scratch))
{
	const char *node = g_getenv("SLURMD_NODENAME");
	const char *place = g_getenv("SLURM_NODEID");
	g_autoptr(GError) error = NULL;
	struct agent agent = {
		.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_file),
	};
	/* The verdict travels in a frame. srun would take another status for a broken task. */
	int status = EXIT_PASS;

	g_strlcpy(agent.frame.node, node ? node : g_get_host_name(), sizeof(agent.frame.node));
	send_frame(&agent, FRAME_HELLO, place ? g_ascii_strtoull(place, NULL, 10) : 0, 0);
	if (read_request(&agent.request))
		agent.scratch = scratch_make(&error);
	if (agent.scratch && fork_command(&agent, &error) && agent.command == 0) {
		input_use_copies(agent.request.inputs);
		status = run(agent.request.command, agent.request.folder, agent.scratch);
	} else if (agent.scratch) {
		interrupt_watch();
		if (!error)
			follow_command(&agent);
		scratch_remove(agent.scratch);
	}
	if (error)
		send_lost(&agent, error->message);
	g_hash_table_unref(agent.files);
	g_free(agent.scratch);
	request_clear(&agent.request);
	return status;
}
