/*
 * Scripted calls: list, open, allocate, copy, finish, follow, wait, connect, and each
 * kernel by its name. Besides the usual actions:
 *
 *   takes:MS   A copy's or a memory kernel's time on the device's clock; 1 ms by default.
 *   skip       A copy or a kernel does nothing.
 *   flip       A copy, a memory_copy or a stream_map flips bit 22 of what it writes.
 *   none       connect/PEER finds no link. `pcie` and `far` find a PCIe link, or two hops.
 *
 * Copies under 8 KiB are not scripted. The settings `largest` and `generation` give the largest
 * allocation and the PCIe link's present generation. With `sysfs_link` the link is read from sysfs,
 * and with `link_wakes` it is at full speed once the worker has made a copy of so many bytes.
 * The first `hidden` addresses on the bus are left out, as a mask would have it.
 * With `best_block`, a stream_map takes 1 ms more in blocks of any other size.
 * `partitions` devices in a row share one GPU, and with `vm` the host is a virtual machine.
 *
 * The call `identify` takes gfx:N or sm:N for the architecture, units:N, and lanes:N or slot:N for
 * the link's present or greatest width. `jobs=count:N` gives the processes on a device.
 */
#include "fake.h"
#include "kernels/memory_kernels.h"
#include "platform/pcie.h"
#include "platform/sysfs.h"

#include <stdio.h>

double fake_clock_s;

static size_t largest_copy_bytes;

struct marker {
	double time_s;
	uint32_t device;
};

static bool disturb(const char *name, uint32_t device, enum code failure, GError **error)
{
	const struct scripted_call call = script_next(name, device);

	return script_disturb(&call, failure, error);
}

static bool list(GArray *devices, GError **error)
{
	const uint32_t count = (uint32_t)script_setting("devices", 1);
	const uint32_t partitions = (uint32_t)script_setting("partitions", 1);
	const uint32_t first_bus = 10 + (uint32_t)script_setting("hidden", 0);

	/* The runtime's order is not the bus's, as on real nodes. */
	for (uint32_t ordinal = 0; ordinal < count; ordinal++) {
		const uint32_t index = count - 1 - ordinal;
		struct device_info info = {
			.ordinal = ordinal,
			.gpu_id = 1000 + index,
			.node_id = 1 + index,
			.pci_device_id = 29857 + index % 2,
			.units = (uint32_t)script_setting("units", 2),
			.memory_bytes = script_setting("memory", UINT64_C(1) << 30),
			.cache_bytes = 4096,
			.memory_gb_per_s = (double)script_setting("memory_speed", 0),
			.clock_mhz = (double)script_setting("clock", 0),
			.is_partition = partitions > 1,
			.is_in_vm = script_setting("vm", 0) != 0,
			.name = "Fake GPU",
			.architecture = "fake",
		};
		const struct scripted_call call = script_next("identify", index);
		double model = 0;

		if (script_says(&call, "gfx", &model))
			g_snprintf(info.architecture, sizeof(info.architecture), "gfx%.0f", model);
		if (script_says(&call, "sm", &model))
			g_snprintf(info.architecture, sizeof(info.architecture), "sm_%.0f", model);
		if (script_says(&call, "units", &model))
			info.units = (uint32_t)model;
		g_snprintf(info.uuid, sizeof(info.uuid), "GPU-fake-%u", index);
		g_snprintf(info.pci_address, sizeof(info.pci_address), "0000:%02x:00.%u",
			   first_bus + index / partitions, index % partitions);
		g_array_append_val(devices, info);
	}
	return disturb("list", 0, CODE_DRIVER, error);
}

static struct device *open_device(const struct device_info *info, GError **error)
{
	puts("a vendor's library prints this");
	fflush(stdout);
	return disturb("open", info->index, CODE_DRIVER, error) ? cpu_open(info, error) : NULL;
}

static bool available(struct device *device, uint64_t *bytes, GError **error)
{
	(void)error;
	*bytes = script_setting("free", device->info.memory_bytes);
	return true;
}

static void *allocate(struct device *device, enum memory_kind kind, size_t bytes, GError **error)
{
	const struct scripted_call call = script_next("allocate", device->info.index);

	if (bytes > script_setting("largest", UINT64_MAX)) {
		set_problem(error, CODE_OUT_OF_MEMORY, "no block is that large");
		return NULL;
	}
	void *memory = script_disturb(&call, CODE_OUT_OF_MEMORY, error)
			       ? cpu_memory_ops.allocate(device, kind, bytes, error)
			       : NULL;

	cells_spoil(&call, memory, bytes);
	return memory;
}

static void *pin(struct device *device, void *memory, size_t bytes, GError **error)
{
	return cpu_memory_ops.pin(device, memory, bytes, error);
}

static void unpin(struct device *device, void *memory)
{
	cpu_memory_ops.unpin(device, memory);
}

static void release(struct device *device, enum memory_kind kind, void *memory)
{
	cpu_memory_ops.release(device, kind, memory);
}

/* `written` may be NULL. */
static void end_work(const struct scripted_call *call, void *written)
{
	double milliseconds = 1;

	script_says(call, "takes", &milliseconds);
	fake_clock_s += milliseconds / 1000;
	if (written && script_says(call, "flip", NULL))
		((uint8_t *)written)[2] ^= 0x40;
}

static bool copy(struct device *device, enum queue_id queue, void *to, const void *from,
		 size_t bytes, GError **error)
{
	const size_t scripted_bytes = 8192;

	largest_copy_bytes = MAX(largest_copy_bytes, bytes);
	if (bytes < scripted_bytes)
		return cpu_memory_ops.copy(device, queue, to, from, bytes, error);

	const struct scripted_call call = script_next("copy", device->info.index);

	if (!script_says(&call, "skip", NULL))
		cpu_memory_ops.copy(device, queue, to, from, bytes, error);
	end_work(&call, to);
	return script_disturb(&call, CODE_DEVICE_FAULT, error);
}

static bool clear(struct device *device, void *memory, size_t bytes, GError **error)
{
	return cpu_memory_ops.clear(device, memory, bytes, error);
}

static bool launch(struct device *device, enum queue_id queue, enum kernel kernel,
		   const void *arguments, struct grid grid, GError **error)
{
#define KERNEL_NAME(id, name) [id] = #name,
	static const char *const names[KERNEL_COUNT] = { KERNELS(KERNEL_NAME) };
	const struct scripted_call call = script_next(names[kernel], device->info.index);

	if (!script_disturb(&call, CODE_DEVICE_FAULT, error))
		return false;
	if (script_says(&call, "skip", NULL))
		return true;
	if (kernel == KERNEL_MEMORY_PASS)
		cells_run_pass(arguments);
	else
		cpu_queue_ops.launch(device, queue, kernel, arguments, grid, error);
	if (kernel == KERNEL_MEMORY_COPY) {
		cells_flush_cache();
		end_work(&call, ((const struct memory_copy *)arguments)->to);
	} else if (kernel == KERNEL_STREAM_MAP) {
		end_work(&call, ((const struct stream_map *)arguments)->run.c);
		if (grid.block_threads != script_setting("best_block", grid.block_threads))
			fake_clock_s += 1e-3;
	} else if (kernel == KERNEL_MEMORY_PASS || kernel == KERNEL_STREAM_SUM) {
		end_work(&call, NULL);
	}
	return true;
}

static void read_link(const struct device_info *info, struct pcie_link *link)
{
	const struct scripted_call call = { .name = "identify", .device = info->index };
	double slot = 16;

	script_says(&call, "slot", &slot);

	double lanes = slot;

	script_says(&call, "lanes", &lanes);
	*link = script_setting("sysfs_link", 0)
			? pcie_read_link(SYSFS, info->pci_address)
			: (struct pcie_link){ (uint32_t)script_setting("generation", 4),
					      (uint32_t)lanes, 4, (uint32_t)slot };
	if (largest_copy_bytes >= script_setting("link_wakes", UINT64_MAX))
		link->generation = link->max_generation;
}

/* KFD's own files. The setting `partial` makes them stand for another vendor's. */
static bool read_topology(const struct device_info *info, struct topology *topology, GError **error)
{
	topology->is_partial = script_setting("partial", 0) != 0;
	return topology_read_kfd(info, topology, error);
}

static bool connect_peers(struct device *device, const struct device_info *peer,
			  struct peer_link *link, GError **error)
{
	struct scripted_call call = script_next("connect", device->info.index);

	/* Rules pick the peer by its index, where they would pick an algorithm. */
	call.algorithm = peer->index;
	*link = (struct peer_link){ script_says(&call, "pcie", NULL) ? PEER_PCIE : PEER_XGMI,
				    script_says(&call, "far", NULL) ? 2 : 1 };
	if (script_says(&call, "none", NULL))
		link->kind = PEER_NONE;
	return script_disturb(&call, CODE_DRIVER, error);
}

static bool finish(struct device *device, GError **error)
{
	return disturb("finish", device->info.index, CODE_DEVICE_FAULT, error);
}

static struct marker *marker_new(struct device *device, GError **error)
{
	struct marker *marker = g_new0(struct marker, 1);

	(void)error;
	marker->device = device->info.index;
	return marker;
}

static void marker_free(struct marker *marker)
{
	g_free(marker);
}

static bool mark(struct device *device, enum queue_id queue, struct marker *marker, GError **error)
{
	(void)device;
	(void)queue;
	(void)error;
	marker->time_s = fake_clock_s;
	return true;
}

static bool follow(struct device *device, enum queue_id queue, struct marker *marker,
		   GError **error)
{
	(void)queue;
	(void)marker;
	return disturb("follow", device->info.index, CODE_DEVICE_FAULT, error);
}

static bool wait(struct marker *marker, GError **error)
{
	return disturb("wait", marker->device, CODE_DEVICE_FAULT, error);
}

static bool elapsed(struct marker *from, struct marker *to, double *seconds, GError **error)
{
	(void)error;
	*seconds = to->time_s - from->time_s;
	return true;
}

static const struct memory_ops memory_ops = {
	available, allocate, release, pin, unpin, copy, clear
};
static const struct queue_ops queue_ops = { launch, finish, marker_new, marker_free,
					    mark,   follow, wait,	elapsed };

const struct platform fake_platform = {
	.list = list,
	.open = open_device,
	.read_sensors = fake_read_sensors,
	.read_counters = fake_read_counters,
	.read_board = fake_read_board,
	.read_link = read_link,
	.count_jobs = fake_count_jobs,
	.read_topology = read_topology,
	.connect = connect_peers,
	.memory = &memory_ops,
	.queue = &queue_ops,
	.gemm = &fake_gemm_ops,
	.core = &fake_core_ops,
};
