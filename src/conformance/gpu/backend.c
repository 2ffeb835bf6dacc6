/* Prepares the device for a case, and decides its needs. */
#include "conformance/gpu/backend.h"

void backend_enter(struct test *t)
{
	register_before_first_call();

	const hipError_t status = hipSetDevice(t->device);

	/* Nothing has been tested yet: another process may hold the device, or its memory. */
	if (status != hipSuccess)
		test_fail(t, SITE("hipSetDevice"),
			  status == hipErrorOutOfMemory ? CODE_OUT_OF_MEMORY : CODE_DRIVER,
			  "gave %s", hipGetErrorName(status));
	load_case_kernels(t);
}

void backend_settle(struct test *t)
{
	open_all_gates(t);
	CALL(t, hipSetDevice(t->device));
	CALL(t, hipDeviceSynchronize());
}

void backend_abandon(struct test *t)
{
	open_all_gates(t);
}

int device_attribute(struct test *t, hipDeviceAttribute_t attribute)
{
	int value = 0;

	CALL(t, hipDeviceGetAttribute(&value, attribute, t->device));
	return value;
}

const hipDeviceProp_t *device_properties(struct test *t)
{
	hipDeviceProp_t *properties = host_bytes(t, sizeof(*properties));

	CALL(t, hipGetDeviceProperties(properties, t->device));
	return properties;
}

int device_count(struct test *t)
{
	int count = 0;

	CALL(t, hipGetDeviceCount(&count));
	return count;
}

int next_device(struct test *t)
{
	return (t->device + 1) % device_count(t);
}

size_t free_device_bytes(struct test *t)
{
	size_t available = 0;
	size_t total = 0;

	CALL(t, hipMemGetInfo(&available, &total));
	CHECK_LE(t, available, total);
	return available;
}

const struct arch *device_arch(const struct test *t)
{
	return arch_find(t->info->architecture);
}

static const char *unless(bool holds, const char *instead)
{
	return holds ? NULL : instead;
}

static const char *lacks_attribute(struct test *t, hipDeviceAttribute_t attribute)
{
	return unless(device_attribute(t, attribute), "the device reports no support");
}

static const char *lacks_feature(struct test *t, enum arch_feature feature)
{
	const struct arch *arch = device_arch(t);
	bool is_present = false;

	if (vendor_reports_feature(t, feature, &is_present))
		return unless(is_present, "the device reports no support");
	return unless(arch && arch->features & feature,
		      "the device does not say, and gpuvet's table lists none");
}

static bool has_priorities(struct test *t)
{
	int least = 0;
	int greatest = 0;

	CALL(t, hipDeviceGetStreamPriorityRange(&least, &greatest));
	return least != greatest;
}

static bool is_exclusive(struct test *t, int device)
{
	int mode = 0;

	CALL(t, hipDeviceGetAttribute(&mode, hipDeviceAttributeComputeMode, device));
	return mode == hipComputeModeExclusiveProcess;
}

/* Each GPU has a worker of its own, which in exclusive mode keeps the others out. */
static const char *lacks_second_gpu(struct test *t)
{
	const int count = device_count(t);

	if (count < 2)
		return "the runtime sees 1";
	for (int device = 0; device < count; device++) {
		if (is_exclusive(t, device))
			return "the compute mode of one is exclusive";
	}
	return NULL;
}

const char *backend_lacks(struct test *t, enum need need)
{
	const struct arch *arch = device_arch(t);

	switch (need) {
	case NEED_TWO_GPUS:
		return lacks_second_gpu(t);
	case NEED_MANAGED_MEMORY:
		return lacks_attribute(t, hipDeviceAttributeManagedMemory);
	case NEED_MANAGED_PAGING:
		return lacks_attribute(t, hipDeviceAttributeConcurrentManagedAccess);
	case NEED_MEMORY_POOLS:
		return lacks_attribute(t, hipDeviceAttributeMemoryPoolsSupported);
	case NEED_VIRTUAL_MEMORY:
		return lacks_attribute(t, hipDeviceAttributeVirtualMemoryManagementSupported);
	case NEED_SHARED_DEVICE:
		return unless(!is_exclusive(t, t->device), "its compute mode is exclusive");
	case NEED_IMAGES:
		return lacks_feature(t, ARCH_TEXTURES);
	case NEED_FINE_GRAIN:
		return lacks_feature(t, ARCH_FINE_GRAINED_MEMORY);
	case NEED_HMM:
		return lacks_feature(t, ARCH_HMM);
	case NEED_PRIORITIES:
		return unless(has_priorities(t), "the device has one level");
	case NEED_GENERIC_TARGET:
		return unless(!IS_AMD || (arch && arch->generic_target),
			      "gpuvet's table lists none for this architecture");
	case NEED_KNOWN_ARCHITECTURE:
		return unless(arch && occupancy_is_known(arch->limits),
			      "it lacks this one, or its limits");
	case NEED_COOPERATIVE_LAUNCH:
		return lacks_attribute(t, hipDeviceAttributeCooperativeLaunch);
	case NEED_AMD:
		return unless(IS_AMD, "CUDA has no counterpart of what it checks");
	}
	g_assert_not_reached();
}
