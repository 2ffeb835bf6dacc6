/* Allocations whose rows are padded. */
#include "conformance/gpu/hip_test.h"

enum {
	WIDEST_ELEMENT_BYTES = 16
};

/* Widths are in bytes, and fall on and beside the usual alignments. */
static const hipExtent extents[] = {
	{ 1, 1, 1 },   { 3, 5, 7 },   { 255, 2, 3 },  { 256, 3, 2 },	{ 257, 17, 5 },
	{ 512, 1, 9 }, { 513, 9, 1 }, { 4099, 7, 3 }, { 100, 100, 20 },
};

/* Reads the memory as plain bytes, which shows that the rows lie where the pitch says. */
static void check_rows(struct test *t, const void *memory, size_t pitch, size_t width, size_t rows,
		       const void *expected)
{
	uint8_t *found = host_bytes(t, pitch * rows);

	CALL(t, hipMemcpy(found, memory, pitch * rows, hipMemcpyDeviceToHost));
	for (size_t row = 0; row < rows; row++)
		memmove(found + row * width, found + row * pitch, width);
	CHECK_DATA(t, found, expected, width * rows);
}

CASE(Unit_hipMalloc3D_ValidatePitch,
     .summary = "Copies and fills through the returned pitch reach every byte of a 3D allocation.",
     .calls = "hipMalloc3D hipMemcpy3D hipMemset3D")
{
	FOR_EACH (extent, extents) {
		const size_t rows = extent->height * extent->depth;
		uint8_t *data = random_bytes(t, extent->width * rows);
		hipPitchedPtr memory = { 0 };

		test_context(t, "%zu x %zu x %zu", extent->width, extent->height, extent->depth);
		CALL(t, hipMalloc3D(&memory, *extent));
		test_defer(t, release_device, memory.ptr);
		CHECK_GE(t, memory.pitch, extent->width);
		CHECK_EQ(t, memory.xsize, extent->width);
		CHECK_EQ(t, memory.ysize, extent->height);

		const hipMemcpy3DParms upload = {
			.srcPtr = { data, extent->width, extent->width, extent->height },
			.dstPtr = memory,
			.extent = *extent,
			.kind = hipMemcpyHostToDevice,
		};

		CALL(t, hipMemcpy3D(&upload));
		check_rows(t, memory.ptr, memory.pitch, extent->width, rows, data);
		CALL(t, hipMemset3D(memory, 0xa5, *extent));
		check_rows(t, memory.ptr, memory.pitch, extent->width, rows,
			   memset(data, 0xa5, extent->width * rows));
	}
}

/* With no size of element, by hipMallocPitch. */
static void check_pitched_rows(struct test *t, size_t width, size_t rows, unsigned element_bytes)
{
	uint8_t *data = random_bytes(t, width * rows);
	void *memory = NULL;
	size_t pitch = 0;

	test_context(t, "%zu rows of %zu bytes, in elements of %u", rows, width, element_bytes);
	if (element_bytes)
		CALL(t, hipMemAllocPitch(&memory, &pitch, width, rows, element_bytes));
	else
		CALL(t, hipMallocPitch(&memory, &pitch, width, rows));
	test_defer(t, release_device, memory);
	CHECK_GE(t, pitch, width);
	CHECK_EQ(t, pitch % WIDEST_ELEMENT_BYTES, 0);
	CALL(t, hipMemcpy2D(memory, pitch, data, width, width, rows, hipMemcpyHostToDevice));
	check_rows(t, memory, pitch, width, rows, data);
	CALL(t, hipMemset2D(memory, pitch, 0xa5, width, rows));
	check_rows(t, memory, pitch, width, rows, memset(data, 0xa5, width * rows));
}

CASE(Unit_hipMemAllocPitch_ValidatePitch,
     .summary = "Copies and fills through the returned pitch reach every byte of a 2D allocation.",
     .calls = "hipMemAllocPitch hipMemcpy2D hipMemset2D")
{
	for (unsigned element_bytes = 4; element_bytes <= WIDEST_ELEMENT_BYTES;
	     element_bytes *= 2) {
		FOR_EACH (extent, extents)
			check_pitched_rows(t, extent->width, extent->height, element_bytes);
	}
}

CASE(Unit_hipMallocPitch_ValidatePitch,
     .summary = "Rows allocated with no size of element are aligned, and lie where the pitch says.",
     .calls = "hipMallocPitch")
{
	FOR_EACH (extent, extents)
		check_pitched_rows(t, extent->width, extent->height, 0);
}

CASE(Unit_hipMallocPitch_Negative, .summary = "Null results, and too many rows, are refused.",
     .calls = "hipMallocPitch")
{
	void *memory = NULL;
	size_t pitch = 0;

	CHECK_STATUS(t, hipMallocPitch(NULL, &pitch, 1, 1), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMallocPitch(&memory, NULL, 1, 1), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMallocPitch(&memory, &pitch, 1, SIZE_MAX), hipErrorOutOfMemory);
}

CASE(Unit_hipMemAllocPitch_Negative,
     .summary = "No rows, empty rows, too many rows and elements of odd sizes are refused.",
     .calls = "hipMemAllocPitch")
{
	void *memory = NULL;
	size_t pitch = 0;

	CHECK_STATUS(t, hipMemAllocPitch(&memory, &pitch, 1, 0, 4), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemAllocPitch(&memory, &pitch, 0, 1, 4), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemAllocPitch(&memory, &pitch, 1, 1, 12), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMemAllocPitch(&memory, &pitch, 1, SIZE_MAX, 4), hipErrorOutOfMemory);
}

CASE(Unit_hipMalloc3D_Negative, .summary = "A null result, and extents that overflow, are refused.",
     .calls = "hipMalloc3D")
{
	hipPitchedPtr memory = { 0 };

	CHECK_STATUS(t, hipMalloc3D(NULL, (hipExtent){ 1, 1, 1 }), hipErrorInvalidValue);
	CHECK_STATUS(t, hipMalloc3D(&memory, (hipExtent){ 1, SIZE_MAX, 1 }), hipErrorOutOfMemory);
	CHECK_STATUS(t, hipMalloc3D(&memory, (hipExtent){ 1, 1, SIZE_MAX }), hipErrorOutOfMemory);
	CHECK_REFUSED(t, hipMalloc3D(&memory, (hipExtent){ SIZE_MAX, 1, 1 }));
	CHECK_REFUSED(t, hipMalloc3D(&memory, (hipExtent){ SIZE_MAX, SIZE_MAX, SIZE_MAX }));
}
