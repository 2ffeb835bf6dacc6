/* Plain allocations on the device and on the host, and their end. */
#include "conformance/cases/memory/pointers.h"

/* HIP discourages hipMallocHost, but keeps it. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

struct allocator {
	void (*allocate)(struct test *t, void **memory, size_t bytes, unsigned flags);
	void (*release)(struct test *t, void *memory);
	hipMemoryType type;
};

/* All exist at once, so any two that overlap spoil each other's data. */
static void check_allocator(struct test *t, struct allocator allocator, unsigned flags)
{
	enum {
		LEAST_ALIGNMENT = 256
	};
	struct {
		size_t bytes;
		void *memory, *data;
	} blocks[] = { { .bytes = 1 }, { .bytes = 257 }, { .bytes = 4096 }, { .bytes = 100003 } };

	FOR_EACH (block, blocks) {
		test_context(t, "%zu bytes with flags 0x%x", block->bytes, flags);
		allocator.allocate(t, &block->memory, block->bytes, flags);
		CHECK_NE(t, (uintptr_t)block->memory, 0);
		CHECK_EQ(t, (uintptr_t)block->memory % LEAST_ALIGNMENT, 0);
		CHECK_EQ(t, memory_type(t, block->memory), allocator.type);
		CHECK_EQ(t, memory_type(t, (uint8_t *)block->memory + block->bytes - 1),
			 allocator.type);
		check_kernel_reaches(t, block->memory, block->memory, block->bytes);
		block->data = random_bytes(t, block->bytes);
		CALL(t, hipMemcpy(block->memory, block->data, block->bytes, hipMemcpyDefault));
	}
	FOR_EACH (block, blocks) {
		test_context(t, "freeing %zu bytes with flags 0x%x", block->bytes, flags);
		CHECK_DEVICE_DATA(t, block->memory, block->data, block->bytes);
		allocator.release(t, block->memory);
		CHECK_EQ(t, memory_type(t, block->memory), hipMemoryTypeUnregistered);
	}
}

static void by_malloc(struct test *t, void **memory, size_t bytes, unsigned flags)
{
	(void)flags;
	CALL(t, hipMalloc(memory, bytes));
}

CASE(Unit_hipMalloc_Positive_Basic,
     .summary = "Device allocations are aligned and apart, serve kernels, and end when freed.",
     .calls = "hipMalloc hipFree")
{
	check_allocator(t, (struct allocator){ by_malloc, release_device, hipMemoryTypeDevice }, 0);
}

CASE(Unit_hipMalloc_Positive_Zero_Size,
     .summary = "Allocating nothing gives a null pointer, which can be freed.",
     .calls = "hipMalloc hipFree")
{
	void *memory = t;

	CALL(t, hipMalloc(&memory, 0));
	CHECK_SAME(t, memory, NULL);
	CHECK_STATUS(t, hipFree(NULL), hipSuccess);
}

CASE(Unit_hipMalloc_Negative_Parameters,
     .summary = "A null result, and more than any device has, are refused.", .calls = "hipMalloc")
{
	void *memory = NULL;

	CHECK_STATUS(t, hipMalloc(NULL, 1), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMalloc(&memory, SIZE_MAX), hipErrorOutOfMemory);
}

CASE(Unit_hipFreeDoubleDevice,
     .summary = "Neither memory that is already free, nor pageable memory, can be freed.",
     .calls = "hipFree")
{
	void *memory = test_disown(t, device_bytes(t, KIB));

	CALL(t, hipFree(memory));
	CHECK_STATUS(t, hipFree(memory), hipErrorInvalidValue);
	CHECK_STATUS(t, hipFree(&memory), hipErrorInvalidValue);
}

static void by_ext_malloc(struct test *t, void **memory, size_t bytes, unsigned flags)
{
	CALL(t, hipExtMallocWithFlags(memory, bytes, flags));
}

CASE(Unit_hipExtMallocWithFlags_Positive_Basic,
     .summary = "Default, fine-grained and uncached device memory serve copies and kernels.",
     .calls = "hipExtMallocWithFlags", .needs = NEED_AMD | NEED_FINE_GRAIN)
{
	static const unsigned kinds[] = { hipDeviceMallocDefault, hipDeviceMallocFinegrained,
					  hipDeviceMallocUncached };

	FOR_EACH (flags, kinds)
		check_allocator(
			t, (struct allocator){ by_ext_malloc, release_device, hipMemoryTypeDevice },
			*flags);
}

CASE(Unit_hipExtMallocWithFlags_Negative_Parameters,
     .summary = "A null result, unknown flags and more than any device has are refused.",
     .calls = "hipExtMallocWithFlags", .needs = NEED_AMD)
{
	void *memory = NULL;

	CHECK_STATUS(t, hipExtMallocWithFlags(NULL, 1, hipDeviceMallocDefault),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipExtMallocWithFlags(&memory, 1, UINT_MAX), hipErrorInvalidValue);
	CHECK_STATUS(t, hipExtMallocWithFlags(&memory, SIZE_MAX, hipDeviceMallocDefault),
		     hipErrorOutOfMemory);
}

/* hipHostAlloc's flags have the same values. */
static const unsigned host_flags[] = {
	hipHostMallocDefault,
	hipHostMallocPortable,
	hipHostMallocMapped,
	hipHostMallocPortable | hipHostMallocMapped,
};

static void by_host_malloc(struct test *t, void **memory, size_t bytes, unsigned flags)
{
	CALL(t, hipHostMalloc(memory, bytes, flags));
}

static void by_host_alloc(struct test *t, void **memory, size_t bytes, unsigned flags)
{
	CALL(t, hipHostAlloc(memory, bytes, flags));
}

static void by_malloc_host(struct test *t, void **memory, size_t bytes, unsigned flags)
{
	(void)flags;
	CALL(t, hipMallocHost(memory, bytes));
}

static void by_free_host(struct test *t, void *memory)
{
	CALL(t, hipFreeHost(memory));
}

CASE(Unit_hipHostMalloc_Basic,
     .summary = "Pinned allocations are aligned and apart, serve kernels, and end when freed.",
     .calls = "hipHostMalloc hipHostFree")
{
	FOR_EACH (flags, host_flags)
		check_allocator(
			t, (struct allocator){ by_host_malloc, release_pinned, hipMemoryTypeHost },
			*flags);
}

CASE(Unit_hipHostAlloc_Positive,
     .summary = "Pinned allocations under CUDA's names serve kernels, and end when freed.",
     .calls = "hipHostAlloc hipFreeHost")
{
	FOR_EACH (flags, host_flags)
		check_allocator(
			t, (struct allocator){ by_host_alloc, by_free_host, hipMemoryTypeHost },
			*flags);
}

CASE(Unit_hipMallocHost_Positive,
     .summary = "Pinned allocations made without flags serve kernels, and end when freed.",
     .calls = "hipMallocHost hipFreeHost")
{
	check_allocator(t, (struct allocator){ by_malloc_host, by_free_host, hipMemoryTypeHost },
			0);
}

CASE(Unit_hipHostMalloc_Negative,
     .summary = "Each way to pin new memory refuses a null result, a vast size and bad flags.",
     .calls = "hipHostMalloc hipHostAlloc hipMallocHost")
{
	void *memory = NULL;

	CHECK_STATUS(t, hipHostMalloc(NULL, 1, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostAlloc(NULL, 1, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMallocHost(NULL, 1), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostMalloc(&memory, SIZE_MAX, 0), hipErrorOutOfMemory);
	CHECK_STATUS(t, hipHostAlloc(&memory, SIZE_MAX, 0), hipErrorOutOfMemory);
	CHECK_STATUS(t, hipMallocHost(&memory, SIZE_MAX), hipErrorOutOfMemory);
	CHECK_STATUS(t, hipHostMalloc(&memory, 1, UINT_MAX), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostAlloc(&memory, 1, UINT_MAX), hipErrorInvalidValue);
}

CASE(Unit_hipHostFree_DoubleFree,
     .summary = "Neither pinned memory that is already free, nor pageable memory, can be freed.",
     .calls = "hipHostFree hipFreeHost")
{
	void *memory = test_disown(t, pinned_bytes(t, KIB));

	CALL(t, hipHostFree(memory));
	CHECK_STATUS(t, hipHostFree(memory), hipErrorInvalidValue);
	CHECK_STATUS(t, hipFreeHost(memory), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostFree(&memory), hipErrorInvalidValue);
	CHECK_STATUS(t, hipFreeHost(&memory), hipErrorInvalidValue);
}

CASE(Unit_hipHostGetFlags_flagCombos,
     .summary = "Pinned memory gives back each combination of flags that it was made with.",
     .calls = "hipHostGetFlags hipHostMalloc")
{
	const unsigned all =
		hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined;
	/* On CUDA all pinned memory is both, so it need not say which was asked for. */
	const unsigned implied = BY_VENDOR(0, hipHostMallocPortable | hipHostMallocMapped);

	for (unsigned flags = 0; flags <= all; flags++) {
		void *memory = NULL;
		unsigned found = UINT_MAX;

		CALL(t, hipHostMalloc(&memory, KIB, flags));
		test_defer(t, release_pinned, memory);
		CALL(t, hipHostGetFlags(&found, memory));
		CHECK_EQ(t, found | implied, flags | implied);
	}
}

CASE(Unit_hipHostGetFlags_InvalidArgs, .summary = "Pageable and device memory have no host flags.",
     .calls = "hipHostGetFlags")
{
	unsigned flags = 0;

	CHECK_STATUS(t, hipHostGetFlags(&flags, &flags), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostGetFlags(&flags, device_bytes(t, 1)), hipErrorInvalidValue);
}
