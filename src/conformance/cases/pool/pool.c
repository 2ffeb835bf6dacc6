/* Stream-ordered allocation. Which block a pool hands out is its own choice, so long as it is safe.
 */
#include "conformance/cases/pool/pools.h"

#define LARGE_BYTES (32 * MIB)
#define SMALL_BYTES (4 * KIB)

/* A new pool, and rounds of data to pass through its blocks. */
struct pool_rig {
	hipMemPool_t pool;
	hipStream_t stream;
	uint8_t *sent, *received; /* Pinned, with SMALL_BYTES for each round. */
	size_t bytes;
};

static struct pool_rig new_rig(struct test *t, size_t rounds)
{
	struct pool_rig rig = { .stream = new_stream(t), .bytes = rounds * SMALL_BYTES };

	rig.sent = pinned_copy(t, random_bytes(t, rig.bytes), rig.bytes);
	rig.received = pinned_bytes(t, rig.bytes);
	rig.pool = new_pool(t, hipMemHandleTypeNone);
	return rig;
}

static int pool_flag(struct test *t, const struct pool_rig *rig, hipMemPoolAttr attribute)
{
	int flag = -1;

	CALL(t, hipMemPoolGetAttribute(rig->pool, attribute, &flag));
	return flag;
}

static void set_flag(struct test *t, const struct pool_rig *rig, hipMemPoolAttr attribute, int flag)
{
	CALL(t, hipMemPoolSetAttribute(rig->pool, attribute, &flag));
	CHECK_EQ(t, pool_flag(t, rig, attribute), flag);
}

static void keep_freed_memory(struct test *t, const struct pool_rig *rig)
{
	uint64_t threshold = 4 * LARGE_BYTES;

	CALL(t, hipMemPoolSetAttribute(rig->pool, hipMemPoolAttrReleaseThreshold, &threshold));
	CHECK_EQ(t, pool_bytes(t, rig->pool, hipMemPoolAttrReleaseThreshold), 4 * LARGE_BYTES);
}

/* Allocates a block, and passes a round's data through its last bytes. */
static uint8_t *use_block(struct test *t, const struct pool_rig *rig, hipStream_t stream,
			  size_t bytes, size_t round)
{
	const size_t offset = round * SMALL_BYTES;
	void *block = NULL;

	CALL(t, hipMallocFromPoolAsync(&block, bytes, rig->pool, stream));

	uint8_t *tail = (uint8_t *)block + bytes - SMALL_BYTES;

	CALL(t,
	     hipMemcpyAsync(tail, rig->sent + offset, SMALL_BYTES, hipMemcpyHostToDevice, stream));
	CALL(t, hipMemcpyAsync(rig->received + offset, tail, SMALL_BYTES, hipMemcpyDeviceToHost,
			       stream));
	return block;
}

CASE(Unit_hipMemPoolApi_BasicAlloc,
     .summary = "A new pool has the documented defaults, and counts what is taken and freed.",
     .calls = "hipMemPoolCreate hipMemPoolGetAttribute hipMallocFromPoolAsync hipFreeAsync",
     .needs = NEED_MEMORY_POOLS)
{
	const struct pool_rig rig = new_rig(t, 2);

	CHECK_EQ(t, pool_flag(t, &rig, hipMemPoolReuseFollowEventDependencies), 1);
	CHECK_EQ(t, pool_flag(t, &rig, hipMemPoolReuseAllowOpportunistic), 1);
	CHECK_EQ(t, pool_flag(t, &rig, hipMemPoolReuseAllowInternalDependencies), 1);
	CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrReleaseThreshold), 0);

	void *large = use_block(t, &rig, rig.stream, LARGE_BYTES, 0);
	void *small = use_block(t, &rig, rig.stream, SMALL_BYTES, 1);
	const uint64_t reserved = pool_bytes(t, rig.pool, hipMemPoolAttrReservedMemCurrent);

	CHECK_GE(t, reserved, LARGE_BYTES + SMALL_BYTES);
	CALL(t, hipFreeAsync(large, rig.stream));
	CALL(t, hipStreamSynchronize(rig.stream));
	CHECK_DATA(t, rig.received, rig.sent, rig.bytes);
	CHECK_LE(t, pool_bytes(t, rig.pool, hipMemPoolAttrReservedMemCurrent), reserved);
	CHECK_GE(t, pool_bytes(t, rig.pool, hipMemPoolAttrReservedMemHigh), reserved);
	CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrUsedMemCurrent), SMALL_BYTES);
	CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrUsedMemHigh), LARGE_BYTES + SMALL_BYTES);
	CALL(t, hipFreeAsync(small, rig.stream));
}

CASE(Unit_hipMemPoolApi_BasicTrim,
     .summary = "Trimming spares memory that queued work will use, and releases it afterwards.",
     .calls = "hipMemPoolTrimTo hipMemPoolSetAttribute", .needs = NEED_MEMORY_POOLS)
{
	const struct pool_rig rig = new_rig(t, 2);

	keep_freed_memory(t, &rig);

	struct gate *gate = close_gate(t, rig.stream);
	void *large = use_block(t, &rig, rig.stream, LARGE_BYTES, 0);
	void *small = use_block(t, &rig, rig.stream, SMALL_BYTES, 1);

	CALL(t, hipFreeAsync(large, rig.stream));
	CALL(t, hipMemPoolTrimTo(rig.pool, 0));

	const uint64_t reserved = pool_bytes(t, rig.pool, hipMemPoolAttrReservedMemCurrent);

	CHECK_GE(t, reserved, LARGE_BYTES + SMALL_BYTES);
	open_gate(gate);
	CALL(t, hipStreamSynchronize(rig.stream));
	CHECK_DATA(t, rig.received, rig.sent, rig.bytes);

	test_context(t, "below the release threshold, and below the size to keep");
	CALL(t, hipMemPoolTrimTo(rig.pool, reserved));
	CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrReservedMemCurrent), reserved);
	test_context(t, "trimmed");
	CALL(t, hipFreeAsync(small, rig.stream));
	CALL(t, hipStreamSynchronize(rig.stream));
	CALL(t, hipMemPoolTrimTo(rig.pool, 0));
	CHECK_LT(t, pool_bytes(t, rig.pool, hipMemPoolAttrReservedMemCurrent), reserved);
}

CASE(Unit_hipMemPoolApi_BasicReuse,
     .summary = "Blocks freed and taken again on a busy stream keep their data apart, and are "
		"counted once.",
     .calls = "hipMallocFromPoolAsync hipFreeAsync hipMemPoolGetAttribute",
     .needs = NEED_MEMORY_POOLS)
{
	const size_t rounds = 16;
	const struct pool_rig rig = new_rig(t, rounds);

	/* HIP's free waits for the stream when the device is short of memory. */
	open_gate_soon(t, close_gate(t, rig.stream));
	for (size_t round = 0; round < rounds; round++) {
		void *block = use_block(t, &rig, rig.stream, LARGE_BYTES, round);

		CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrUsedMemCurrent), LARGE_BYTES);
		CALL(t, hipFreeAsync(block, rig.stream));
	}
	CALL(t, hipStreamSynchronize(rig.stream));
	CHECK_DATA(t, rig.received, rig.sent, rig.bytes);
	CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrUsedMemCurrent), 0);
	CHECK_EQ(t, pool_bytes(t, rig.pool, hipMemPoolAttrUsedMemHigh), LARGE_BYTES);
}

static void check_reuse_across_streams(struct test *t, int is_opportunistic)
{
	const size_t rounds = 300;
	const struct pool_rig rig = new_rig(t, rounds);
	hipStream_t streams[] = { rig.stream, new_stream(t) };

	test_context(t, "opportunistic reuse %s", is_opportunistic ? "on" : "off");
	keep_freed_memory(t, &rig);
	set_flag(t, &rig, hipMemPoolReuseAllowOpportunistic, is_opportunistic);
	/* The pool could otherwise make the reuse safe, by having one stream wait for the other. */
	set_flag(t, &rig, hipMemPoolReuseAllowInternalDependencies, 0);

	struct gate *gate = close_gate(t, streams[0]);
	uint8_t *pending = use_block(t, &rig, streams[0], LARGE_BYTES, 0);

	CALL(t, hipFreeAsync(pending, streams[0]));

	uint8_t *other = use_block(t, &rig, streams[1], LARGE_BYTES, 1);

	CHECK_GE(t, ABS((intptr_t)other - (intptr_t)pending), LARGE_BYTES);
	open_gate(gate);
	CALL(t, hipFreeAsync(other, streams[1]));
	for (size_t round = 2; round < rounds; round++) {
		hipStream_t stream = streams[round % 2];

		CALL(t, hipFreeAsync(use_block(t, &rig, stream, 64 * KIB, round), stream));
	}
	CALL(t, hipDeviceSynchronize());
	CHECK_DATA(t, rig.received, rig.sent, rig.bytes);
}

CASE(Unit_hipMemPoolApi_Opportunistic,
     .summary = "A block never goes to another stream while its last use is pending, and 300 "
		"rounds of reuse between two streams keep their data.",
     .calls = "hipMemPoolSetAttribute hipMallocFromPoolAsync hipFreeAsync",
     .needs = NEED_MEMORY_POOLS)
{
	check_reuse_across_streams(t, 0);
	check_reuse_across_streams(t, 1);
}
