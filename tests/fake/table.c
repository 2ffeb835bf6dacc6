/*
 * The plug-in's table. It lets a script disturb every call of platform.h alike, under a name such
 * as platform.open or memory.copy, before the fake carries it out. `fail` gives the code `driver`,
 * and leaves a reading unknown; `full` gives `out-of-memory`.
 *
 * If GPUVET_FAKE_TRACE names a file, calls are told apart by the stack that led to them, and the
 * first two at each such site are listed there as a rule would name them: memory.copy/SITE@2.
 */
#include "fake.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
	MAX_FRAMES = 64,
	TRACED_CALLS = 2,
};

/* A worker's calls count against the first device that it opens, and not against a peer. */
static const struct device *served;

/* From offsets within the program, which are the same in every run. */
static uint32_t call_site(void)
{
	void *frames[MAX_FRAMES];
	const int count = backtrace(frames, MAX_FRAMES);
	Dl_info program, owner;
	uint32_t site = 0;

	dladdr((void *)getauxval(AT_PHDR), &program); // NOLINT(performance-no-int-to-ptr)
	for (int i = 0; i < count; i++) {
		if (dladdr(frames[i], &owner) && owner.dli_fbase == program.dli_fbase)
			site = site * 1000003 +
			       (uint32_t)((char *)frames[i] - (char *)program.dli_fbase);
	}
	return site;
}

/* `info` is NULL for a call on the device that the worker serves. */
static bool goes_on(const char *name, const struct device_info *info, GError **error)
{
	const char *trace = g_getenv("GPUVET_FAKE_TRACE");
	const uint32_t site = trace ? call_site() : 0;
	const uint32_t own = served ? served->info.index : 0;
	char key[64];

	g_snprintf(key, sizeof(key), "%s/%u", name, site);

	struct scripted_call call = script_next_of_device(key, info && !served ? info->index : own);

	call.name = name;
	call.algorithm = site;
	if (trace && call.device == 0 && call.number <= TRACED_CALLS) {
		const int file = open(trace, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

		dprintf(file, "%s@%" PRIu64 "\n", key, call.number);
		close(file);
	}
	if (script_says(&call, "full", NULL))
		return set_problem(error, CODE_OUT_OF_MEMORY, "scripted lack of memory");
	return script_disturb(&call, CODE_DRIVER, error);
}

#define LISTED(...) __VA_ARGS__

/* A call whose last parameter is its error. */
#define FALLIBLE(type, table, call, parameters, arguments)                 \
	static type on_##table##_##call(LISTED parameters, GError **error) \
	{                                                                  \
		if (!goes_on(#table "." #call, NULL, error))               \
			return (type)0;                                    \
		return fake_platform.table->call(LISTED arguments, error); \
	}

#define RELEASING(table, call, parameters, arguments)  \
	static void on_##table##_##call parameters     \
	{                                              \
		goes_on(#table "." #call, NULL, NULL); \
		fake_platform.table->call arguments;   \
	}

#define READING(call, type)                                                \
	static void call(const struct device_info *info, struct type *out) \
	{                                                                  \
		if (goes_on("platform." #call, info, NULL))                \
			fake_platform.call(info, out);                     \
	}

/* clang-format off */
FALLIBLE(bool, memory, available, (struct device *d, uint64_t *bytes), (d, bytes))
FALLIBLE(void *, memory, allocate, (struct device *d, enum memory_kind kind, size_t bytes),
	 (d, kind, bytes))
RELEASING(memory, release, (struct device *d, enum memory_kind kind, void *at), (d, kind, at))
FALLIBLE(void *, memory, pin, (struct device *d, void *at, size_t bytes), (d, at, bytes))
RELEASING(memory, unpin, (struct device *d, void *at), (d, at))
FALLIBLE(bool, memory, copy,
	 (struct device *d, enum queue_id queue, void *to, const void *from, size_t bytes),
	 (d, queue, to, from, bytes))
FALLIBLE(bool, memory, clear, (struct device *d, void *at, size_t bytes), (d, at, bytes))

FALLIBLE(bool, queue, launch,
	 (struct device *d, enum queue_id queue, enum kernel kernel, const void *job, struct grid grid),
	 (d, queue, kernel, job, grid))
FALLIBLE(bool, queue, finish, (struct device *d), (d))
FALLIBLE(struct marker *, queue, marker_new, (struct device *d), (d))
RELEASING(queue, marker_free, (struct marker *marker), (marker))
FALLIBLE(bool, queue, mark, (struct device *d, enum queue_id queue, struct marker *marker),
	 (d, queue, marker))
FALLIBLE(bool, queue, follow, (struct device *d, enum queue_id queue, struct marker *marker),
	 (d, queue, marker))
FALLIBLE(bool, queue, wait, (struct marker *marker), (marker))
FALLIBLE(bool, queue, elapsed, (struct marker *from, struct marker *to, double *seconds),
	 (from, to, seconds))

FALLIBLE(struct gemm_plan *, gemm, plan, (struct device *d, const struct gemm_problem *problem),
	 (d, problem))
FALLIBLE(bool, gemm, run, (struct gemm_plan *plan, const struct gemm_call *call), (plan, call))
RELEASING(gemm, free, (struct gemm_plan *plan), (plan))

FALLIBLE(bool, core, load, (struct device *d, struct unit_facts *facts), (d, facts))
FALLIBLE(bool, core, launch,
	 (struct device *d, enum work work, const struct core_job *job, uint32_t blocks),
	 (d, work, job, blocks))

READING(read_sensors, sensors)
READING(read_counters, counters)
READING(read_board, board)
READING(read_link, pcie_link)

static bool list(GArray *devices, GError **error)
/* clang-format on */
{
	return goes_on("platform.list", NULL, error) && fake_platform.list(devices, error);
}

static struct device *open_device(const struct device_info *info, GError **error)
{
	struct device *device =
		goes_on("platform.open", info, error) ? fake_platform.open(info, error) : NULL;

	served = served ? served : device;
	return device;
}

static uint32_t count_jobs(const struct device_info *info)
{
	return goes_on("platform.count_jobs", info, NULL) ? fake_platform.count_jobs(info) : 0;
}

static bool read_topology(const struct device_info *info, struct topology *topology, GError **error)
{
	return goes_on("platform.read_topology", info, error) &&
	       fake_platform.read_topology(info, topology, error);
}

static bool connect_peers(struct device *device, const struct device_info *peer,
			  struct peer_link *link, GError **error)
{
	return goes_on("platform.connect", NULL, error) &&
	       fake_platform.connect(device, peer, link, error);
}

/* In order and without names, so that the compiler misses a call that is left out. */
static const struct memory_ops memory_ops = { on_memory_available, on_memory_allocate,
					      on_memory_release,   on_memory_pin,
					      on_memory_unpin,	   on_memory_copy,
					      on_memory_clear };
static const struct queue_ops queue_ops = { on_queue_launch,	 on_queue_finish,
					    on_queue_marker_new, on_queue_marker_free,
					    on_queue_mark,	 on_queue_follow,
					    on_queue_wait,	 on_queue_elapsed };
static const struct gemm_ops gemm_ops = { on_gemm_plan, on_gemm_run, on_gemm_free };
static const struct core_ops core_ops = { on_core_load, on_core_launch };

const struct platform gpuvet_platform = {
	list,	    open_device, read_sensors,	read_counters, read_board,
	read_link,  count_jobs,	 read_topology, connect_peers, &memory_ops,
	&queue_ops, &gemm_ops,	 &core_ops,
};
