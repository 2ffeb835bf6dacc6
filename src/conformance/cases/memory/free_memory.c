/*
 * What hipMemGetInfo reports. Runtimes serve small requests from blocks that they already hold,
 * so one allocation need not show. Each case allocates a batch that is too large to hide.
 */
#include "conformance/cases/memory/free_memory.h"

#include <stdatomic.h>

#define BATCH_BYTES (16 * MIB)
#define BLOCK_BYTES (2 * MIB)

/* Makes its `index`th allocation, and returns the least that this can take. */
typedef size_t allocator(struct test *t, unsigned index);

struct batch {
	allocator *allocate;
	atomic_size_t bytes;
};

static void fill_batch(struct test *t, unsigned thread, void *shared)
{
	struct batch *batch = shared;

	(void)thread;
	for (unsigned i = 0; batch->bytes < BATCH_BYTES; i++)
		batch->bytes += batch->allocate(t, i);
}

static bool free_memory_is_restless(struct test *t)
{
	const size_t first = free_device_bytes(t);

	for (int i = 0; i < 100; i++) {
		pause_briefly();
		if (free_device_bytes(t) != first)
			return true;
	}
	return false;
}

static _Noreturn void skip_as_restless(struct test *t)
{
	test_skip(t, "needs the GPU's memory to itself, but something else keeps changing how much "
		     "is free");
}

/*
 * The rise must also match the fall, or another process's frees could stand in for it. A trial
 * counts against the runtime only if all was quiet after it.
 */
void check_free_memory_returns(struct test *t, void *(*make)(struct test *t),
			       void (*release)(struct test *t, void *object))
{
	const int most_trials = 24;
	const int most_quiet_failures = 2;
	const int64_t slack = (int64_t)(2 * BLOCK_BYTES);
	const int64_t least_rise = (int64_t)LARGE_BYTES - slack;
	int quiet_failures = 0;

	for (int i = 0; i < most_trials; i++) {
		const int64_t before = (int64_t)free_device_bytes(t);
		void *object = make(t);
		const int64_t during = (int64_t)free_device_bytes(t);

		release(t, object);
		CALL(t, hipDeviceSynchronize());

		const int64_t fall = before - during;
		const int64_t rise = (int64_t)free_device_bytes(t) - during;

		if ((rise >= least_rise && ABS(rise - fall) <= slack) ||
		    (!free_memory_is_restless(t) && ++quiet_failures > most_quiet_failures)) {
			CHECK_GE(t, rise, least_rise);
			CHECK_LE(t, ABS(rise - fall), slack);
			return;
		}
	}
	skip_as_restless(t);
}

/* With 0 threads, the body's own allocates. */
static void check_free_memory_falls(struct test *t, allocator *allocate, unsigned threads)
{
	/* Batches are kept, so that repeating also drains what the runtime has cached. */
	const int attempts = 16;
	int64_t fall = 0;
	int64_t least_fall = 1;

	for (int i = 0; i < attempts && fall < least_fall; i++) {
		struct batch batch = { .allocate = allocate };
		const size_t before = free_device_bytes(t);

		if (threads)
			run_threads(t, threads, fill_batch, &batch);
		else
			fill_batch(t, 0, &batch);
		fall = (int64_t)before - (int64_t)free_device_bytes(t);
		least_fall = (int64_t)(batch.bytes - 2 * BLOCK_BYTES);
	}
	if (fall < least_fall && free_memory_is_restless(t))
		skip_as_restless(t);
	CHECK_GE(t, fall, least_fall);
}

static size_t allocate_linear(struct test *t, size_t bytes)
{
	void *memory = NULL;

	CALL(t, hipMalloc(&memory, bytes));
	test_defer(t, release_device, memory);
	return bytes;
}

static size_t allocate_small(struct test *t, unsigned index)
{
	static const size_t sizes[] = { 2, 4 * KIB, 100000, BLOCK_BYTES };

	return allocate_linear(t, sizes[index % G_N_ELEMENTS(sizes)]);
}

static size_t allocate_quarter_block(struct test *t, unsigned index)
{
	(void)index;
	return allocate_linear(t, BLOCK_BYTES / 4);
}

static size_t allocate_pitched(struct test *t, unsigned index)
{
	static const hipExtent extents[] = { { 32, 32, 32 }, { 512, 64, 32 }, { 100, 32, 512 } };
	const hipExtent extent = extents[index % G_N_ELEMENTS(extents)];
	hipPitchedPtr memory = { 0 };

	CALL(t, hipMalloc3D(&memory, extent));
	test_defer(t, release_device, memory.ptr);
	return MAX(memory.pitch, extent.width) * extent.height * extent.depth;
}

static size_t allocate_array(struct test *t, hipExtent extent, unsigned flags)
{
	new_array(t, extent, flags);
	return t->type->bytes * extent.width * MAX(extent.height, 1) * MAX(extent.depth, 1);
}

static size_t allocate_flat_array(struct test *t, unsigned index)
{
	static const hipExtent extents[] = {
		{ 32, 0, 0 }, { 1024, 0, 0 }, { 32, 32, 0 }, { 1024, 512, 0 }, { 1024, 1024, 0 },
	};

	return allocate_array(t, extents[index % G_N_ELEMENTS(extents)], hipArrayDefault);
}

static size_t allocate_deep_array(struct test *t, unsigned index)
{
	static const struct {
		hipExtent extent;
		unsigned flags;
	} shapes[] = {
		{ { 32, 32, 32 }, hipArrayDefault },
		/* HIP has no cubemap arrays. */
		{ { 128, 128, 6 }, BY_VENDOR(hipArrayLayered, hipArrayCubemap) },
		{ { 256, 128, 8 }, hipArrayLayered },
		{ { 512, 64, 64 }, hipArrayDefault },
	};
	const size_t shape = index % G_N_ELEMENTS(shapes);

	return allocate_array(t, shapes[shape].extent, shapes[shape].flags);
}

CASE(Unit_hipMemGetInfo_FreeLessThanTotal,
     .summary = "The total is the device's memory, of which an allocation leaves less free.",
     .calls = "hipMemGetInfo")
{
	size_t available = SIZE_MAX;
	size_t total = 0;

	allocate_linear(t, BLOCK_BYTES);
	CALL(t, hipMemGetInfo(&available, &total));
	CHECK_EQ(t, total, device_properties(t)->totalGlobalMem);
	CHECK_LT(t, available, total);
}

CASE(Unit_hipMemGetInfo_DifferentMallocSmall,
     .summary = "Free memory falls by what allocations of 2 bytes to 2 MiB take together.",
     .calls = "hipMemGetInfo hipMalloc")
{
	check_free_memory_falls(t, allocate_small, 0);
}

CASE(Unit_hipMemGetInfo_ParaSmall,
     .summary = "Free memory falls by what another thread's small allocations take.",
     .calls = "hipMemGetInfo hipMalloc")
{
	check_free_memory_falls(t, allocate_small, 1);
}

CASE(Unit_hipMemGetInfo_ParaMultiSmall,
     .summary = "Free memory falls by what two threads take in parts of blocks.",
     .calls = "hipMemGetInfo hipMalloc")
{
	check_free_memory_falls(t, allocate_quarter_block, 2);
}

CASE(Unit_hipMemGetInfo_Malloc3D,
     .summary = "Free memory falls by what pitched allocations take, padding included.",
     .calls = "hipMemGetInfo hipMalloc3D")
{
	check_free_memory_falls(t, allocate_pitched, 0);
}

CASE(Unit_hipMemGetInfo_MallocArray, .summary = "Free memory falls by what 1D and 2D arrays take.",
     .calls = "hipMemGetInfo hipMallocArray", .types = "int, int4, char", .needs = NEED_IMAGES)
{
	check_free_memory_falls(t, allocate_flat_array, 0);
}

CASE(Unit_hipMemGetInfo_Malloc3DArray,
     .summary = "Free memory falls by what 3D, layered and cubemap arrays take.",
     .calls = "hipMemGetInfo hipMalloc3DArray", .types = "char, int, int4", .needs = NEED_IMAGES)
{
	check_free_memory_falls(t, allocate_deep_array, 0);
}
