/* The CPU's identity and memory. */
#include "platform/cpu/cpu.h"
#include "platform/host_memory.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

static void read_model_name(char *name, size_t size)
{
	g_autofree char *text = NULL;
	g_autoptr(GRegex) pattern =
		g_regex_new("^model name\\s*: (.+)$", G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	const bool found = g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL) &&
			   g_regex_match(pattern, text, 0, &match);
	g_autofree char *model = found ? g_match_info_fetch(match, 1) : g_strdup("CPU");

	g_strlcpy(name, model, size);
}

void cpu_describe(struct device_info *info)
{
	struct utsname system;

	info->gpu_id = 1;
	info->units = (uint32_t)omp_get_max_threads();
	info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	info->cache_bytes = (uint64_t)MAX(
		MAX(sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE)), 0);
	info->shares_host_memory = true;
	read_model_name(info->name, sizeof(info->name));
	if (uname(&system) == 0) {
		g_strlcpy(info->architecture, system.machine, sizeof(info->architecture));
		g_snprintf(info->driver, sizeof(info->driver), "%s %s", system.sysname,
			   system.release);
	}
}

struct device *cpu_open(const struct device_info *info, GError **error)
{
	struct device *device = g_new0(struct device, 1);

	(void)error;
	device->info = *info;
	return device;
}

static bool available(struct device *device, uint64_t *bytes, GError **error)
{
	(void)device;
	(void)error;
	*bytes = host_memory_allowance("/");
	return true;
}

static void *allocate(struct device *device, enum memory_kind kind, size_t bytes, GError **error)
{
	const size_t huge_page = (size_t)2 << 20;
	void *memory = NULL;

	(void)device;
	(void)kind;
	/* Linux would promise more than it has, and kill some process later. */
	if ((bytes >= huge_page && bytes > host_memory_allowance("/")) ||
	    posix_memalign(&memory, bytes >= huge_page ? huge_page : 256, bytes) != 0) {
		set_problem(error, CODE_OUT_OF_MEMORY, "the host cannot spare %zu more bytes",
			    bytes);
		return NULL;
	}
	if (bytes >= huge_page)
		madvise(memory, bytes, MADV_HUGEPAGE);
	return memory;
}

static void release(struct device *device, enum memory_kind kind, void *memory)
{
	(void)device;
	(void)kind;
	free(memory);
}

static void *pin(struct device *device, void *memory, size_t bytes, GError **error)
{
	(void)device;
	(void)bytes;
	(void)error;
	return memory;
}

static void unpin(struct device *device, void *memory)
{
	(void)device;
	(void)memory;
}

static bool copy(struct device *device, enum queue_id queue, void *to, const void *from,
		 size_t bytes, GError **error)
{
	const size_t bytes_worth_a_thread = (size_t)2 << 20;
	const size_t parts = CLAMP(bytes / bytes_worth_a_thread, 1, MAX(device->info.units, 1));

	(void)queue;
	(void)error;
#pragma omp parallel for if (parts > 1)
	for (size_t part = 0; part < parts; part++) {
		const size_t first = bytes / parts * part;

		memcpy((char *)to + first, (const char *)from + first,
		       part + 1 < parts ? bytes / parts : bytes - first);
	}
	return true;
}

static bool clear(struct device *device, void *memory, size_t bytes, GError **error)
{
	(void)device;
	(void)error;
	memset(memory, 0, bytes);
	return true;
}

const struct memory_ops cpu_memory_ops = {
	.available = available,
	.allocate = allocate,
	.release = release,
	.pin = pin,
	.unpin = unpin,
	.copy = copy,
	.clear = clear,
};
