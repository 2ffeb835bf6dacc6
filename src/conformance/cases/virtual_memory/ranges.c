#include "conformance/cases/virtual_memory/ranges.h"

hipMemAllocationProp chunk_properties(const struct test *t)
{
	return (hipMemAllocationProp){ .type = hipMemAllocationTypePinned,
				       .location = { hipMemLocationTypeDevice, t->device } };
}

size_t granule_bytes(struct test *t)
{
	const hipMemAllocationProp properties = chunk_properties(t);
	size_t bytes = 0;

	CALL(t, hipMemGetAllocationGranularity(&bytes, &properties,
					       hipMemAllocationGranularityMinimum));
	CHECK(t, bytes > 0 && (bytes & (bytes - 1)) == 0);
	return bytes;
}

static void release_range(struct test *t, void *own)
{
	const struct range *range = own;

	CALL(t, hipMemAddressFree(range->start, range->bytes));
}

struct range *reserve_range(struct test *t, size_t bytes, size_t alignment)
{
	struct range *range = host_bytes(t, sizeof(*range));

	range->bytes = bytes;
	CALL(t, hipMemAddressReserve(&range->start, bytes, alignment, NULL, 0));
	CHECK(t, range->start);
	test_defer(t, release_range, range);
	return range;
}

void release_chunk(struct test *t, void *chunk)
{
	CALL(t, hipMemRelease(((const struct chunk *)chunk)->handle));
}

struct chunk *new_chunk(struct test *t, size_t bytes, hipMemAllocationProp properties)
{
	struct chunk *chunk = host_bytes(t, sizeof(*chunk));

	chunk->bytes = bytes;
	CALL(t, hipMemCreate(&chunk->handle, bytes, &properties, 0));
	CHECK(t, chunk->handle);
	test_defer(t, release_chunk, chunk);
	return chunk;
}

void release_mapping(struct test *t, void *mapping)
{
	const struct range *range = mapping;

	CALL(t, hipMemUnmap(range->start, range->bytes));
}

struct range *map_chunk(struct test *t, const struct chunk *chunk, void *start)
{
	struct range *mapping = host_bytes(t, sizeof(*mapping));

	*mapping = (struct range){ start, chunk->bytes };
	CALL(t, hipMemMap(start, chunk->bytes, 0, chunk->handle, 0));
	test_defer(t, release_mapping, mapping);
	return mapping;
}

void set_access(struct test *t, const struct range *mapping, hipMemAccessFlags flags)
{
	const hipMemAccessDesc access = { chunk_properties(t).location, flags };

	CALL(t, hipMemSetAccess(mapping->start, mapping->bytes, &access, 1));
}

struct range *map_for_use(struct test *t, const struct chunk *chunk)
{
	struct range *mapping = map_chunk(t, chunk, reserve_range(t, chunk->bytes, 0)->start);

	set_access(t, mapping, hipMemAccessFlagsProtReadWrite);
	return mapping;
}
