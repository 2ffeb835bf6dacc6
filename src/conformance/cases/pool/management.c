/* Making and choosing pools, and who may reach their memory. */
#include "conformance/cases/pool/pools.h"

#define BLOCK_BYTES (64 * KIB)

hipMemPoolProps pool_properties(const struct test *t)
{
	return (hipMemPoolProps){ .allocType = hipMemAllocationTypePinned,
				  .location = { hipMemLocationTypeDevice, t->device } };
}

void release_pool(struct test *t, void *pool)
{
	CALL(t, hipMemPoolDestroy(pool));
}

hipMemPool_t new_pool(struct test *t, hipMemAllocationHandleType shareable_as)
{
	hipMemPoolProps properties = pool_properties(t);
	hipMemPool_t pool = NULL;

	properties.handleTypes = shareable_as;
	CALL(t, hipMemPoolCreate(&pool, &properties));
	CHECK(t, pool);
	test_defer(t, release_pool, pool);
	return pool;
}

uint64_t pool_bytes(struct test *t, hipMemPool_t pool, hipMemPoolAttr attribute)
{
	uint64_t bytes = UINT64_MAX;

	CALL(t, hipMemPoolGetAttribute(pool, attribute, &bytes));
	return bytes;
}

static hipMemPool_t default_pool(struct test *t)
{
	hipMemPool_t pool = NULL;

	CALL(t, hipDeviceGetDefaultMemPool(&pool, t->device));
	CHECK(t, pool);
	return pool;
}

static hipMemPool_t current_pool(struct test *t)
{
	hipMemPool_t pool = NULL;

	CALL(t, hipDeviceGetMemPool(&pool, t->device));
	return pool;
}

static void check_holds_data(struct test *t, void *block, hipStream_t stream)
{
	const void *data = random_bytes(t, BLOCK_BYTES);

	CALL(t, hipMemcpyAsync(block, data, BLOCK_BYTES, hipMemcpyHostToDevice, stream));
	CALL(t, hipStreamSynchronize(stream));
	CHECK_DEVICE_DATA(t, block, data, BLOCK_BYTES);
}

static void check_allocates_from(struct test *t, hipMemPool_t pool, hipStream_t stream)
{
	const uint64_t used = pool_bytes(t, pool, hipMemPoolAttrUsedMemCurrent);
	void *block = NULL;

	CALL(t, hipMallocAsync(&block, BLOCK_BYTES, stream));
	CHECK_EQ(t, pool_bytes(t, pool, hipMemPoolAttrUsedMemCurrent), used + BLOCK_BYTES);
	check_holds_data(t, block, stream);
	CALL(t, hipFreeAsync(block, stream));
	CALL(t, hipStreamSynchronize(stream));
	CHECK_EQ(t, pool_bytes(t, pool, hipMemPoolAttrUsedMemCurrent), used);
}

CASE(Unit_hipMallocAsync_Basic_OneAlloc,
     .summary = "Memory allocated on a stream comes from the default pool, and returns to it.",
     .calls = "hipMallocAsync hipFreeAsync hipDeviceGetDefaultMemPool", .needs = NEED_MEMORY_POOLS)
{
	hipMemPool_t pool = default_pool(t);

	check_allocates_from(t, pool, new_stream(t));
	check_allocates_from(t, pool, NULL);
	CHECK_REFUSED(t, hipDeviceGetDefaultMemPool(&pool, device_count(t)));
}

CASE(Unit_hipMallocAsync_Negative_Parameters,
     .summary = "A pool refuses a size beyond any GPU, and to free what is not a GPU's.",
     .calls = "hipMallocAsync hipMallocFromPoolAsync hipFreeAsync", .needs = NEED_MEMORY_POOLS)
{
	const size_t too_much = (size_t)1 << 60;
	hipMemPool_t pool = new_pool(t, hipMemHandleTypeNone);
	hipStream_t stream = new_stream(t);
	void *block = NULL;

	CHECK_STATUS(t, hipMallocAsync(&block, too_much, stream), hipErrorOutOfMemory);
	CHECK_STATUS(t, hipMallocFromPoolAsync(&block, too_much, pool, stream),
		     hipErrorOutOfMemory);
	CHECK_REFUSED(t, hipFreeAsync(host_bytes(t, KIB), stream));
	check_allocates_from(t, default_pool(t), stream);
}

CASE(Unit_hipDeviceSetMemPool_DestroyCurrentMempool,
     .summary = "A pool that is made current serves the device until it is destroyed.",
     .calls = "hipDeviceSetMemPool hipDeviceGetMemPool hipMemPoolDestroy hipMallocAsync",
     .needs = NEED_MEMORY_POOLS)
{
	hipMemPool_t pool = test_disown(t, new_pool(t, hipMemHandleTypeNone));

	CHECK_SAME(t, current_pool(t), default_pool(t));
	CHECK_REFUSED(t, hipDeviceSetMemPool(device_count(t), pool));
	CALL(t, hipDeviceSetMemPool(t->device, pool));
	CHECK_SAME(t, current_pool(t), pool);
	check_allocates_from(t, pool, new_stream(t));
	CALL(t, hipMemPoolDestroy(pool));
	CHECK_SAME(t, current_pool(t), default_pool(t));
	CHECK_STATUS(t, hipMemPoolDestroy(default_pool(t)), hipErrorInvalidValue);
	CHECK_REFUSED(t, hipDeviceGetMemPool(&pool, device_count(t)));
}

CASE(Unit_hipMemPoolDestroy_Positive_OutstandingBlock,
     .summary = "A block stays usable after its pool is destroyed.", .calls = "hipMemPoolDestroy",
     .needs = NEED_MEMORY_POOLS)
{
	hipMemPool_t pool = test_disown(t, new_pool(t, hipMemHandleTypeNone));
	hipStream_t stream = new_stream(t);
	void *block = NULL;

	CALL(t, hipMallocFromPoolAsync(&block, BLOCK_BYTES, pool, stream));
	CALL(t, hipMemPoolDestroy(pool));
	check_holds_data(t, block, stream);
	CALL(t, hipFreeAsync(block, stream));
}

CASE(Unit_hipMemPoolCreate_Negative_Parameter,
     .summary = "A pool needs a kind of memory and a device that exists.",
     .calls = "hipMemPoolCreate", .needs = NEED_MEMORY_POOLS)
{
	hipMemPoolProps wrong[] = { pool_properties(t), pool_properties(t), pool_properties(t) };
	hipMemPool_t pool = NULL;

	wrong[0].allocType = hipMemAllocationTypeInvalid;
	wrong[1].location.type = hipMemLocationTypeInvalid;
	wrong[2].location.id = device_count(t);
	FOR_EACH (properties, wrong) {
		test_context(t, "row %td", properties - wrong);
		CHECK_REFUSED(t, hipMemPoolCreate(&pool, properties));
	}
}

CASE(Unit_hipMemPoolSetAttribute_ResetMemHighAttr,
     .summary = "A pool's high marks can be reset, but no count can be set.",
     .calls = "hipMemPoolSetAttribute hipMemPoolGetAttribute hipMemPoolTrimTo",
     .needs = NEED_MEMORY_POOLS)
{
	const hipMemPoolAttr high_marks[] = { hipMemPoolAttrUsedMemHigh,
					      hipMemPoolAttrReservedMemHigh };
	hipMemPool_t pool = new_pool(t, hipMemHandleTypeNone);
	uint64_t zero = 0;
	uint64_t one = 1;
	void *block = NULL;

	CALL(t, hipMallocFromPoolAsync(&block, BLOCK_BYTES, pool, NULL));
	CALL(t, hipFreeAsync(block, NULL));
	CALL(t, hipStreamSynchronize(NULL));
	CALL(t, hipMemPoolTrimTo(pool, 0));
	FOR_EACH (mark, high_marks) {
		test_context(t, "attribute %d", (int)*mark);
		CHECK_STATUS(t, hipMemPoolSetAttribute(pool, *mark, &one), hipErrorInvalidValue);
		CHECK_GE(t, pool_bytes(t, pool, *mark), BLOCK_BYTES);
		CALL(t, hipMemPoolSetAttribute(pool, *mark, &zero));
		CHECK_EQ(t, pool_bytes(t, pool, *mark), 0);
	}
	test_context(t, "refusals");
	CHECK_STATUS(t, hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &zero),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemPoolGetAttribute(pool, (hipMemPoolAttr)99, &zero),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemPoolTrimTo(NULL, 0), hipErrorInvalidValue);
}

static hipMemAccessFlags access_from(struct test *t, hipMemPool_t pool, int device)
{
	hipMemAccessFlags flags = (hipMemAccessFlags)99;
	hipMemLocation location = { hipMemLocationTypeDevice, device };

	CALL(t, hipMemPoolGetAccess(&flags, pool, &location));
	return flags;
}

CASE(Unit_hipMemPoolSetGetAccess_Positive_Basic,
     .summary = "A pool's own device may read and write it, and that cannot be taken away.",
     .calls = "hipMemPoolSetAccess hipMemPoolGetAccess", .needs = NEED_MEMORY_POOLS)
{
	hipMemPool_t pool = new_pool(t, hipMemHandleTypeNone);
	hipMemAccessDesc access = { pool_properties(t).location, hipMemAccessFlagsProtReadWrite };

	CHECK_EQ(t, access_from(t, pool, t->device), hipMemAccessFlagsProtReadWrite);
	CALL(t, hipMemPoolSetAccess(pool, &access, 1));
	access.flags = hipMemAccessFlagsProtNone;
	CHECK_REFUSED(t, hipMemPoolSetAccess(pool, &access, 1));
	CHECK_EQ(t, access_from(t, pool, t->device), hipMemAccessFlagsProtReadWrite);

	access = (hipMemAccessDesc){ { hipMemLocationTypeDevice, device_count(t) },
				     hipMemAccessFlagsProtReadWrite };
	CHECK_REFUSED(t, hipMemPoolSetAccess(pool, &access, 1));
	CHECK_REFUSED(t, hipMemPoolGetAccess(&access.flags, pool, &access.location));
}

CASE(Unit_hipMemPoolSetGetAccess_Positive_MultipleGPU,
     .summary = "A peer has no access to a pool until it is given some.",
     .calls = "hipMemPoolSetAccess hipMemPoolGetAccess", .needs = NEED_MEMORY_POOLS | NEED_TWO_GPUS)
{
	const int peer = next_device(t);
	const hipMemAccessDesc access = { { hipMemLocationTypeDevice, peer },
					  hipMemAccessFlagsProtReadWrite };
	hipMemPool_t pool = new_pool(t, hipMemHandleTypeNone);
	int is_peer = 0;

	CHECK_EQ(t, access_from(t, pool, peer), hipMemAccessFlagsProtNone);
	CALL(t, hipDeviceCanAccessPeer(&is_peer, peer, t->device));
	if (!is_peer)
		test_skip(t, "needs a peer, but GPU %d cannot reach this one", peer);
	CALL(t, hipMemPoolSetAccess(pool, &access, 1));
	CHECK_EQ(t, access_from(t, pool, peer), hipMemAccessFlagsProtReadWrite);
}
