/* Memory that two processes share: a plain allocation, a pool's block, and a chunk. */
#include "conformance/cases/pool/pools.h"
#include "conformance/cases/virtual_memory/ranges.h"
#include "conformance/gpu/vector_sum.h"
#include "conformance/harness/partner.h"

#include <fcntl.h>

/* A whole number of granules on every GPU. */
#define SHARED_BYTES (2 * MIB)

static const hipMemAllocationHandleType as_descriptor = hipMemHandleTypePosixFileDescriptor;

/* The owner writes words, the borrower's kernel doubles them, and the owner sees that. */
static void lend(struct test *t, void *memory)
{
	const uint32_t *terms = random_bytes(t, SUM_BYTES);

	CALL(t, hipMemcpy(memory, terms, SUM_BYTES, hipMemcpyHostToDevice));
	CALL(t, hipStreamSynchronize(NULL));
	partner_meet(t);
	partner_meet(t);
	CHECK_DEVICE_DATA(t, memory, host_sum(t, terms, terms, SUM_WORDS), SUM_BYTES);
}

/* Both processes draw the same words from the seed. */
static void borrow(struct test *t, uint32_t *words)
{
	CHECK(t, words);
	partner_meet(t);
	CHECK_DEVICE_DATA(t, words, random_bytes(t, SUM_BYTES), SUM_BYTES);
	LAUNCH(t, NULL, add_words, words, words, words, SUM_WORDS);
	CALL(t, hipStreamSynchronize(NULL));
	partner_meet(t);
}

static void borrow_allocation(struct test *t)
{
	hipIpcMemHandle_t handle;
	void *memory = NULL;
	void *again = NULL;

	partner_receive(t, &handle, sizeof(handle));
	CHECK_STATUS(t, hipIpcOpenMemHandle(&memory, handle, 1U << 30), hipErrorInvalidValue);
	CALL(t, hipIpcOpenMemHandle(&memory, handle, hipIpcMemLazyEnablePeerAccess));
	/* HIP 6.4 does not count the openings of a handle. */
	if (!IS_AMD) {
		CALL(t, hipIpcOpenMemHandle(&again, handle, hipIpcMemLazyEnablePeerAccess));
		CHECK_SAME(t, again, memory);
		CALL(t, hipIpcCloseMemHandle(again));
	}
	borrow(t, memory);
	CALL(t, hipIpcCloseMemHandle(memory));
	CHECK_REFUSED(t, hipIpcCloseMemHandle(memory));
}

CASE(Unit_hipIpcMemAccess_Semaphores,
     .summary = "Another process opens an allocation, reads and changes it, and closes it.",
     .calls = "hipIpcGetMemHandle hipIpcOpenMemHandle hipIpcCloseMemHandle",
     .needs = NEED_SHARED_DEVICE, .partner = borrow_allocation)
{
	void *memory = device_bytes(t, SHARED_BYTES);
	hipIpcMemHandle_t handle = { 0 };

	CALL(t, hipIpcGetMemHandle(&handle, memory));
	partner_send(t, &handle, sizeof(handle));
	lend(t, memory);
}

CASE(Unit_hipIpcMemAccess_ParameterValidation,
     .summary = "Each allocation has its own handle, which its maker cannot open, and host memory "
		"has none.",
     .calls = "hipIpcGetMemHandle hipIpcOpenMemHandle")
{
	hipIpcMemHandle_t first = { 0 };
	hipIpcMemHandle_t second = { 0 };
	void *memory = NULL;

	CALL(t, hipIpcGetMemHandle(&first, device_bytes(t, SHARED_BYTES)));
	CALL(t, hipIpcGetMemHandle(&second, device_bytes(t, SHARED_BYTES)));
	CHECK(t, memcmp(&first, &second, sizeof(first)) != 0);
	CHECK_STATUS(t, hipIpcOpenMemHandle(&memory, first, hipIpcMemLazyEnablePeerAccess),
		     hipErrorInvalidContext);
	CHECK_STATUS(t, hipIpcGetMemHandle(&first, host_bytes(t, KIB)), hipErrorInvalidValue);
}

static void give_exported(struct test *t, int descriptor)
{
	CHECK(t, descriptor >= 0 && fcntl(descriptor, F_GETFD) >= 0);
	partner_give_descriptor(t, descriptor);
}

/* The calls that import take the descriptor itself in place of a pointer. */
static void *take_exported(struct test *t)
{
	return GINT_TO_POINTER(partner_take_descriptor(t)); /* NOLINT(performance-no-int-to-ptr) */
}

static void borrow_block(struct test *t)
{
	void *shareable = take_exported(t);
	hipMemPoolPtrExportData exported;
	hipMemPool_t pool = NULL;
	void *block = NULL;

	CHECK_STATUS(t, hipMemPoolImportFromShareableHandle(&pool, shareable, as_descriptor, 1),
		     hipErrorInvalidValue);
	CALL(t, hipMemPoolImportFromShareableHandle(&pool, shareable, as_descriptor, 0));
	CHECK(t, pool);
	test_defer(t, release_pool, pool);
	partner_receive(t, &exported, sizeof(exported));
	CHECK_STATUS(t, hipMemPoolImportPointer(&block, NULL, &exported), hipErrorInvalidValue);
	CALL(t, hipMemPoolImportPointer(&block, pool, &exported));
	test_defer(t, release_device, block);
	borrow(t, block);
}

static void require_shareable_pools(struct test *t)
{
	if (!(device_attribute(t, hipDeviceAttributeMemoryPoolSupportedHandleTypes) &
	      (int)as_descriptor))
		test_skip(t, "needs pools that can be shared, but the device reports no support");
}

CASE(Unit_hipMemPoolExportToShareableHandle_ChldUseHdl,
     .summary = "Another process imports a pool and one of its blocks, and reads and changes that.",
     .calls = "hipMemPoolExportToShareableHandle hipMemPoolImportFromShareableHandle "
	      "hipMemPoolExportPointer hipMemPoolImportPointer",
     .needs = NEED_MEMORY_POOLS | NEED_SHARED_DEVICE, .partner = borrow_block)
{
	require_shareable_pools(t);

	hipMemPool_t pool = new_pool(t, as_descriptor);
	hipMemPoolPtrExportData exported = { 0 };
	int descriptor = -1;
	void *block = NULL;

	CALL(t, hipMallocFromPoolAsync(&block, SHARED_BYTES, pool, NULL));
	test_defer(t, release_device, block);
	CALL(t, hipStreamSynchronize(NULL));
	CALL(t, hipMemPoolExportToShareableHandle(&descriptor, pool, as_descriptor, 0));
	give_exported(t, descriptor);
	CALL(t, hipMemPoolExportPointer(&exported, block));
	partner_send(t, &exported, sizeof(exported));
	lend(t, block);
}

CASE(Unit_hipMemPoolExportToShareableHandle_Negative,
     .summary = "Only a pool that was made for sharing can be exported, and only a pool's memory.",
     .calls = "hipMemPoolExportToShareableHandle hipMemPoolExportPointer",
     .needs = NEED_MEMORY_POOLS)
{
	hipMemPool_t unshareable = new_pool(t, hipMemHandleTypeNone);
	hipMemPoolPtrExportData exported;
	int descriptor = -1;

	require_shareable_pools(t);
	CHECK_STATUS(t,
		     hipMemPoolExportToShareableHandle(&descriptor, unshareable, as_descriptor, 0),
		     hipErrorInvalidValue);
	CHECK_STATUS(t,
		     hipMemPoolExportToShareableHandle(&descriptor, new_pool(t, as_descriptor),
						       as_descriptor, 1),
		     hipErrorInvalidValue);
	CHECK_REFUSED(t, hipMemPoolExportPointer(&exported, host_bytes(t, KIB)));
}

static void borrow_chunk(struct test *t)
{
	void *shareable = take_exported(t);
	struct chunk *chunk = host_bytes(t, sizeof(*chunk));

	chunk->bytes = SHARED_BYTES;
	CHECK_STATUS(t, hipMemImportFromShareableHandle(NULL, shareable, as_descriptor),
		     hipErrorInvalidValue);
	CALL(t, hipMemImportFromShareableHandle(&chunk->handle, shareable, as_descriptor));
	CHECK(t, chunk->handle);
	test_defer(t, release_chunk, chunk);
	borrow(t, map_for_use(t, chunk)->start);
}

CASE(Unit_hipMemImportFromShareableHandle_MulProc_ParntChldUseHdl,
     .summary = "Another process imports and maps a chunk, and reads and changes it.",
     .calls = "hipMemExportToShareableHandle hipMemImportFromShareableHandle",
     .needs = NEED_VIRTUAL_MEMORY | NEED_SHARED_DEVICE, .partner = borrow_chunk)
{
	hipMemAllocationProp properties = chunk_properties(t);
	const struct chunk *unshareable = new_chunk(t, SHARED_BYTES, properties);
	int descriptor = -1;

	properties.requestedHandleType = as_descriptor;

	const struct chunk *chunk = new_chunk(t, SHARED_BYTES, properties);
	const struct range *mapping = map_for_use(t, chunk);

	CHECK_STATUS(
		t,
		hipMemExportToShareableHandle(&descriptor, unshareable->handle, as_descriptor, 0),
		hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemExportToShareableHandle(&descriptor, chunk->handle, as_descriptor, 1),
		     hipErrorInvalidValue);
	CALL(t, hipMemExportToShareableHandle(&descriptor, chunk->handle, as_descriptor, 0));
	give_exported(t, descriptor);
	lend(t, mapping->start);
}
