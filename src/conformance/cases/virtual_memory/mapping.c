/* Addresses and physical memory, managed apart. */
#include "conformance/cases/memory/free_memory.h"
#include "conformance/cases/virtual_memory/ranges.h"
#include "conformance/gpu/vector_sum.h"

static struct chunk *new_granule(struct test *t)
{
	return new_chunk(t, granule_bytes(t), chunk_properties(t));
}

/* Returns what it wrote. */
static const void *fill(struct test *t, const struct range *mapping)
{
	const void *data = random_bytes(t, mapping->bytes);

	CALL(t, hipMemcpy(mapping->start, data, mapping->bytes, hipMemcpyHostToDevice));
	CALL(t, hipStreamSynchronize(NULL));
	return data;
}

CASE(Unit_hipMemGetAllocationGranularity_MinGranularity,
     .summary =
	     "The least granularity is a power of two, and the recommended one a multiple of it.",
     .calls = "hipMemGetAllocationGranularity", .needs = NEED_VIRTUAL_MEMORY)
{
	const size_t least = granule_bytes(t);
	hipMemAllocationProp properties = chunk_properties(t);
	size_t bytes = 0;

	CALL(t, hipMemGetAllocationGranularity(&bytes, &properties,
					       hipMemAllocationGranularityRecommended));
	CHECK_GE(t, bytes, least);
	CHECK_EQ(t, bytes % least, 0);
	CHECK_STATUS(t,
		     hipMemGetAllocationGranularity(&bytes, &properties,
						    (hipMemAllocationGranularity_flags)99),
		     hipErrorInvalidValue);
}

CASE(Unit_hipMemAddressReserve_AlignmentTest,
     .summary = "Reserved ranges are aligned and apart, and odd sizes and alignments are refused.",
     .calls = "hipMemAddressReserve", .needs = NEED_VIRTUAL_MEMORY)
{
	const size_t granule = granule_bytes(t);
	const size_t bytes = 3 * granule;
	const struct range *previous = reserve_range(t, bytes, 0);
	void *refused = NULL;
	bool is_aligned = true;

	for (size_t alignment = granule; alignment <= 64 * granule; alignment *= 4) {
		const struct range *range = reserve_range(t, bytes, alignment);

		test_context(t, "aligned to %zu", alignment);
		CHECK_EQ(t, (uintptr_t)range->start % (IS_AMD ? granule : alignment), 0);
		is_aligned &= (uintptr_t)range->start % alignment == 0;
		CHECK_GE(t, ABS((intptr_t)range->start - (intptr_t)previous->start), bytes);
		previous = range;
	}
	/* HIP 6.4 and 7.2 do not pass the alignment on to the driver. */
	if (!is_aligned)
		test_warn(t, "a reserved range lacks the alignment that was asked for");
	test_context(t, "refusals");
	CHECK_REFUSED(t, hipMemAddressReserve(&refused, granule + 1, 0, NULL, 0));
	CHECK_REFUSED(t, hipMemAddressReserve(&refused, granule, 3 * granule, NULL, 0));
	CHECK_STATUS(t, hipMemAddressReserve(&refused, granule, 0, NULL, 1), hipErrorInvalidValue);
}

CASE(Unit_hipMemAddressFree_negative, .summary = "A range can be freed only whole, and only once.",
     .calls = "hipMemAddressFree", .needs = NEED_VIRTUAL_MEMORY)
{
	const struct range *range = test_disown(t, reserve_range(t, granule_bytes(t), 0));

	CHECK_STATUS(t, hipMemAddressFree(range->start, 0), hipErrorInvalidValue);
	CALL(t, hipMemAddressFree(range->start, range->bytes));
	/* HIP 6.4 crashes on a range that it does not know. */
	if (!IS_AMD)
		CHECK_STATUS(t, hipMemAddressFree(range->start, range->bytes),
			     hipErrorInvalidValue);
}

CASE(Unit_hipMemCreate_MapNonContiguousChunks,
     .summary = "A kernel runs across chunks that are mapped side by side, and each gets its part.",
     .calls = "hipMemCreate hipMemMap hipMemSetAccess hipMemAddressReserve",
     .needs = NEED_VIRTUAL_MEMORY)
{
	const struct chunk *chunks[] = { new_granule(t), new_granule(t), new_granule(t) };
	const size_t granule = chunks[0]->bytes;
	const struct range *range = reserve_range(t, G_N_ELEMENTS(chunks) * granule, 0);
	const size_t count = range->bytes / sizeof(uint32_t);
	const uint32_t *terms = random_bytes(t, range->bytes);
	const uint32_t *device_terms = device_copy(t, terms, range->bytes);
	const uint8_t *expected = (const uint8_t *)host_sum(t, terms, terms, count);

	for (size_t i = 0; i < G_N_ELEMENTS(chunks); i++)
		set_access(t, map_chunk(t, chunks[i], (uint8_t *)range->start + i * granule),
			   hipMemAccessFlagsProtReadWrite);
	LAUNCH(t, NULL, add_words, device_terms, device_terms, range->start, count);
	CALL(t, hipStreamSynchronize(NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(chunks); i++) {
		test_context(t, "chunk %zu, through a second mapping", i);
		CHECK_DEVICE_DATA(t, map_for_use(t, chunks[i])->start, expected + i * granule,
				  granule);
	}
}

CASE(Unit_hipMemCreate_Negative,
     .summary =
	     "A chunk needs whole granules, a kind of memory, a device that exists, and no flags.",
     .calls = "hipMemCreate", .needs = NEED_VIRTUAL_MEMORY)
{
	const size_t granule = granule_bytes(t);
	hipMemAllocationProp properties = chunk_properties(t);
	hipMemGenericAllocationHandle_t handle = 0;

	CHECK_STATUS(t, hipMemCreate(&handle, 0, &properties, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemCreate(&handle, granule + 1, &properties, 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemCreate(&handle, granule, &properties, 1), hipErrorInvalidValue);
	properties.location.id = device_count(t);
	CHECK_REFUSED(t, hipMemCreate(&handle, granule, &properties, 0));
	properties = chunk_properties(t);
	properties.type = hipMemAllocationTypeInvalid;
	CHECK_STATUS(t, hipMemCreate(&handle, granule, &properties, 0), hipErrorInvalidValue);
}

CASE(Unit_hipMemMap_VMMMemoryReuse_SingleGPU,
     .summary = "An address shows whichever chunk is mapped there, and an unmapped chunk keeps its "
		"data.",
     .calls = "hipMemMap hipMemUnmap", .needs = NEED_VIRTUAL_MEMORY)
{
	struct {
		const struct chunk *chunk;
		const void *data;
	} tenants[] = { { new_granule(t), NULL }, { new_granule(t), NULL } };
	const struct range *range = reserve_range(t, granule_bytes(t), 0);

	for (unsigned round = 0; round < 2; round++) {
		FOR_EACH (tenant, tenants) {
			struct range *mapping =
				test_disown(t, map_chunk(t, tenant->chunk, range->start));

			set_access(t, mapping, hipMemAccessFlagsProtReadWrite);
			if (tenant->data)
				CHECK_DEVICE_DATA(t, range->start, tenant->data, range->bytes);
			tenant->data = fill(t, mapping);
			release_mapping(t, mapping);
		}
	}
}

CASE(Unit_hipMemMap_negative,
     .summary = "Mapping takes no flags, and neither call takes a size of 0.",
     .calls = "hipMemMap hipMemUnmap", .needs = NEED_VIRTUAL_MEMORY)
{
	const struct chunk *chunk = new_granule(t);
	const struct range *range = reserve_range(t, chunk->bytes, 0);

	CHECK_STATUS(t, hipMemMap(range->start, range->bytes, 0, chunk->handle, 1),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemMap(range->start, 0, 0, chunk->handle, 0), hipErrorInvalidValue);
	map_chunk(t, chunk, range->start);
	CHECK_STATUS(t, hipMemUnmap(range->start, 0), hipErrorInvalidValue);
}

static unsigned long long access_to(struct test *t, const struct range *mapping)
{
	const hipMemLocation location = chunk_properties(t).location;
	unsigned long long flags = ULLONG_MAX;

	CALL(t, hipMemGetAccess(&flags, &location, mapping->start));
	return flags;
}

CASE(Unit_hipMemSetAccess_ChangeAccessProp,
     .summary = "Each mapping has its own access, which reads back and leaves the data alone.",
     .calls = "hipMemSetAccess hipMemGetAccess", .needs = NEED_VIRTUAL_MEMORY)
{
	const struct range *changed = map_for_use(t, new_granule(t));
	const struct range *other = map_for_use(t, new_granule(t));
	const void *data = fill(t, changed);
	const hipMemAccessDesc absent = { { hipMemLocationTypeDevice, device_count(t) },
					  hipMemAccessFlagsProtReadWrite };
	unsigned long long flags = 0;

	CHECK_EQ(t, access_to(t, changed), hipMemAccessFlagsProtReadWrite);
	set_access(t, changed, hipMemAccessFlagsProtRead);
	CHECK_EQ(t, access_to(t, changed), hipMemAccessFlagsProtRead);
	CHECK_EQ(t, access_to(t, other), hipMemAccessFlagsProtReadWrite);
	CHECK_DEVICE_DATA(t, changed->start, data, changed->bytes);
	CHECK_REFUSED(t, hipMemSetAccess(other->start, other->bytes, &absent, 1));
	CHECK_REFUSED(t, hipMemGetAccess(&flags, &absent.location, other->start));
}

CASE(Unit_hipMemCreate_ChkDev2HstMemcpy_ReleaseHdlPreUse,
     .summary = "A mapping keeps its chunk alive after the handle is released.",
     .calls = "hipMemRelease", .needs = NEED_VIRTUAL_MEMORY)
{
	struct chunk *chunk = test_disown(t, new_granule(t));
	const struct range *mapping = map_for_use(t, chunk);
	const void *data = fill(t, mapping);

	release_chunk(t, chunk);
	fill(t, map_for_use(t, new_granule(t)));
	CHECK_DEVICE_DATA(t, mapping->start, data, mapping->bytes);
	CHECK_STATUS(t, hipMemRelease(0), hipErrorInvalidValue);
}

static void *new_large_chunk(struct test *t)
{
	return test_disown(t, new_chunk(t, LARGE_BYTES, chunk_properties(t)));
}

CASE(Unit_hipMemRelease_Positive_FreesMemory,
     .summary = "Releasing an unmapped chunk frees its memory.", .calls = "hipMemRelease",
     .needs = NEED_VIRTUAL_MEMORY)
{
	check_free_memory_returns(t, new_large_chunk, release_chunk);
}

CASE(Unit_hipMemRetainAllocationHandle_SetGet,
     .summary = "Any address of a mapping gives its chunk, until it is unmapped.",
     .calls = "hipMemRetainAllocationHandle hipMemUnmap", .needs = NEED_VIRTUAL_MEMORY)
{
	const struct chunk *chunk = new_granule(t);
	struct range *mapping = test_disown(t, map_for_use(t, chunk));
	const size_t offsets[] = { 0, chunk->bytes - 1 };
	struct chunk retained = { 0 };

	FOR_EACH (offset, offsets) {
		retained.handle = 0;
		CALL(t, hipMemRetainAllocationHandle(&retained.handle,
						     (uint8_t *)mapping->start + *offset));
		CHECK_SAME(t, retained.handle, chunk->handle);
		/* HIP 6.4 takes no reference, so that a release would free the chunk. */
		if (!IS_AMD)
			release_chunk(t, &retained);
	}
	release_mapping(t, mapping);
	CHECK_STATUS(t, hipMemRetainAllocationHandle(&retained.handle, mapping->start),
		     hipErrorInvalidValue);
}

CASE(Unit_hipMemGetAllocationPropertiesFromHandle_functional,
     .summary = "A chunk gives back the properties that it was made with.",
     .calls = "hipMemGetAllocationPropertiesFromHandle", .needs = NEED_VIRTUAL_MEMORY)
{
	hipMemAllocationProp *found = random_bytes(t, sizeof(*found));

	CALL(t, hipMemGetAllocationPropertiesFromHandle(found, new_granule(t)->handle));
	CHECK_EQ(t, found->type, hipMemAllocationTypePinned);
	CHECK_EQ(t, found->requestedHandleType, hipMemHandleTypeNone);
	CHECK_EQ(t, found->location.type, hipMemLocationTypeDevice);
	CHECK_EQ(t, found->location.id, t->device);
	CHECK_STATUS(t, hipMemGetAllocationPropertiesFromHandle(found, 0), hipErrorInvalidValue);
}

CASE(Unit_hipMemMapArrayAsync_Positive_Basic,
     .summary = "Two arrays that are mapped to one chunk show the same data.",
     .calls = "hipMemMapArrayAsync", .needs = NEED_VIRTUAL_MEMORY | NEED_IMAGES)
{
	const hipExtent extent = { 64, 64, 0 };
	const size_t row_bytes = extent.width * sizeof(float);
	hipArrayMapInfo mapping = { .resourceType = hipResourceTypeArray,
				    .memOperationType = hipMemOperationTypeMap,
				    .deviceBitMask = 1U << t->device };
	hipArray_t arrays[2];

	CHECK_STATUS(t, hipMemMapArrayAsync(&mapping, 0, NULL), hipErrorInvalidValue);
	if (!BY_VENDOR(false, device_attribute(t, cudaDevAttrDeferredMappingCudaArraySupported)))
		test_skip(t, "needs arrays that are mapped later, but the device has none");

	hipMemAllocationProp properties = chunk_properties(t);

	properties.allocFlags.usage = BY_VENDOR(0, CU_MEM_CREATE_USAGE_TILE_POOL);
	mapping.memHandle.memHandle = new_chunk(t, granule_bytes(t), properties)->handle;
	FOR_EACH (array, arrays) {
		*array = new_array(t, extent, BY_VENDOR(0, cudaArrayDeferredMapping));
		mapping.resource.array = *array;
		CALL(t, hipMemMapArrayAsync(&mapping, 1, NULL));
	}

	const void *data = random_bytes(t, row_bytes * extent.height);

	CALL(t, hipMemcpy2DToArray(arrays[0], 0, 0, data, row_bytes, row_bytes, extent.height,
				   hipMemcpyHostToDevice));
	CHECK_ARRAY_DATA(t, arrays[1], data, row_bytes, extent.height);
}
