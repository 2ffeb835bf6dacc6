/* What a process may choose about its use of a device. None of it outlasts the process. */
#include "conformance/gpu/vector_sum.h"

/* CUDA deprecates the calls for the banks of shared memory. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static int current_device(struct test *t)
{
	int device = -1;

	CALL(t, hipGetDevice(&device));
	return device;
}

CASE(Unit_hipSetGetDevice_Negative,
     .summary = "The current device reads back, and a refused choice leaves it.",
     .calls = "hipSetDevice hipGetDevice")
{
	CALL(t, hipSetDevice(t->device));
	CHECK_EQ(t, current_device(t), t->device);
	CHECK_STATUS(t, hipSetDevice(device_count(t)), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipSetDevice(-1), hipErrorInvalidDevice);
	CHECK_EQ(t, current_device(t), t->device);
	CHECK_STATUS(t, hipGetDevice(NULL), hipErrorInvalidValue);
}

static void visit_two_devices(struct test *t, unsigned index, void *unused)
{
	const int devices[] = { t->device, next_device(t) };

	(void)unused;
	for (size_t turn = 0; turn < G_N_ELEMENTS(devices); turn++) {
		const int device = devices[(turn + index) % G_N_ELEMENTS(devices)];
		hipPointerAttribute_t attributes = { .device = -1 };
		void *memory = NULL;

		CALL(t, hipSetDevice(device));
		CALL(t, hipMalloc(&memory, KIB));
		CHECK_EQ(t, current_device(t), device);
		CALL(t, hipPointerGetAttributes(&attributes, memory));
		CHECK_EQ(t, attributes.device, device);
		CALL(t, hipFree(memory));
	}
}

CASE(Unit_hipGetSetDevice_MultiThreaded,
     .summary = "Each thread has its own current device, and allocates there.",
     .calls = "hipSetDevice hipGetDevice", .needs = NEED_TWO_GPUS)
{
	run_threads(t, 4, visit_two_devices, NULL);
	CHECK_EQ(t, current_device(t), t->device);
}

static void check_device_waits(struct test *t, hipStream_t stream)
{
	const struct vector_sum *sum = new_sum(t);
	struct gate *gate = close_gate(t, stream);

	queue_sum(t, sum, stream);
	open_gate_soon(t, gate);
	CALL(t, hipDeviceSynchronize());
	CHECK_SUM(t, sum);
}

CASE(Unit_hipDeviceSynchronize_Functional,
     .summary = "Synchronising the device waits for a held stream of any kind.",
     .calls = "hipDeviceSynchronize")
{
	on_each_kind_of_stream(t, check_device_waits);
}

static unsigned scheduling(struct test *t)
{
	unsigned flags = UINT_MAX;

	CALL(t, hipGetDeviceFlags(&flags));
	return flags & hipDeviceScheduleMask;
}

CASE(Unit_hipGetSetDeviceFlags_SetThenGet,
     .summary = "Each way of waiting reads back and still waits, and two at once are refused.",
     .calls = "hipSetDeviceFlags hipGetDeviceFlags")
{
	const unsigned ways[] = { hipDeviceScheduleSpin, hipDeviceScheduleYield,
				  hipDeviceScheduleBlockingSync, hipDeviceScheduleAuto };

	CHECK_EQ(t, scheduling(t), hipDeviceScheduleAuto);
	FOR_EACH (way, ways) {
		test_context(t, "flags %u", *way);
		CALL(t, hipSetDeviceFlags(*way));
		CHECK_EQ(t, scheduling(t), *way);
		check_device_waits(t, NULL);
	}
	CHECK_STATUS(t, hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceScheduleYield),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipSetDeviceFlags(1U << 30), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGetDeviceFlags(NULL), hipErrorInvalidValue);
}

/* The heap's size is fixed once a kernel has used it, and a larger stack holds memory. */
CASE(Unit_hipDeviceSetLimit_SetGet,
     .summary = "The sizes of the stack and the heap read back, and an unknown limit is refused.",
     .calls = "hipDeviceSetLimit hipDeviceGetLimit", .needs_own_worker = true)
{
	/* Round sizes, as a runtime may round. */
	const struct {
		enum hipLimit_t limit;
		size_t bytes;
	} settings[] = {
		{ hipLimitStackSize, 2 * KIB },
		{ hipLimitStackSize, KIB },
		{ hipLimitMallocHeapSize, 32 * MIB },
		{ hipLimitMallocHeapSize, 16 * MIB },
	};
	const enum hipLimit_t unknown = (enum hipLimit_t)255;
	size_t bytes = 0;

	CHECK_REFUSED(t, hipDeviceSetLimit(unknown, KIB));
	CHECK_REFUSED(t, hipDeviceGetLimit(&bytes, unknown));
	FOR_EACH (setting, settings) {
		test_context(t, "limit %d", (int)setting->limit);
		CALL(t, hipDeviceSetLimit(setting->limit, setting->bytes));
		CALL(t, hipDeviceGetLimit(&bytes, setting->limit));
		CHECK_EQ(t, bytes, setting->bytes);
	}
	check_device_waits(t, NULL);
}

CASE(Unit_hipDeviceSetCacheConfig_Positive_Basic,
     .summary = "Each preference for the cache is taken, and kernels stay right under it.",
     .calls = "hipDeviceSetCacheConfig hipDeviceGetCacheConfig")
{
	const hipFuncCache_t unknown = (hipFuncCache_t)99;
	const hipFuncCache_t preferences[] = { hipFuncCachePreferShared, hipFuncCachePreferL1,
					       hipFuncCachePreferEqual, hipFuncCachePreferNone };

	FOR_EACH (preference, preferences) {
		hipFuncCache_t found = unknown;

		test_context(t, "preference %d", (int)*preference);
		CALL(t, hipDeviceSetCacheConfig(*preference));
		CALL(t, hipDeviceGetCacheConfig(&found));
		/* HIP keeps no preference. */
		CHECK_EQ(t, found, IS_AMD ? hipFuncCachePreferNone : *preference);
		check_device_waits(t, NULL);
	}
	CHECK_REFUSED(t, hipDeviceSetCacheConfig(unknown));
	CHECK_STATUS(t, hipDeviceGetCacheConfig(NULL), hipErrorInvalidValue);
}

CASE(Unit_hipDeviceSetSharedMemConfig_Positive_Basic,
     .summary = "The banks of shared memory are four bytes wide, and an unknown width is refused.",
     .calls = "hipDeviceSetSharedMemConfig hipDeviceGetSharedMemConfig")
{
	const hipSharedMemConfig unknown = (hipSharedMemConfig)99;
	const hipSharedMemConfig widths[] = { hipSharedMemBankSizeFourByte,
					      hipSharedMemBankSizeDefault };

	FOR_EACH (width, widths) {
		hipSharedMemConfig found = unknown;

		CALL(t, hipDeviceSetSharedMemConfig(*width));
		CALL(t, hipDeviceGetSharedMemConfig(&found));
		CHECK_EQ(t, found, hipSharedMemBankSizeFourByte);
	}
	CHECK_STATUS(t, hipDeviceSetSharedMemConfig(unknown), hipErrorInvalidValue);
	CHECK_STATUS(t, hipDeviceGetSharedMemConfig(NULL), hipErrorInvalidValue);
}
