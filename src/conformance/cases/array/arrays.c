/* Four calls make arrays, and three describe them. Each must agree with all the others. */
#include "conformance/cases/array/formats.h"
#include "conformance/cases/memory/free_memory.h"

static const struct array_shape shapes[] = {
	{ { hipChannelFormatKindSigned, 8, HIP_AD_FORMAT_SIGNED_INT8, 1 }, { 1, 0, 0 }, 0 },
	{ { hipChannelFormatKindUnsigned, 16, HIP_AD_FORMAT_UNSIGNED_INT16, 4 },
	  { 1025, 0, 0 },
	  0 },
	{ { hipChannelFormatKindUnsigned, 8, HIP_AD_FORMAT_UNSIGNED_INT8, 2 }, { 33, 17, 0 }, 0 },
	{ { hipChannelFormatKindFloat, 16, HIP_AD_FORMAT_HALF, 2 }, { 5, 70, 0 }, 0 },
	{ { hipChannelFormatKindSigned, 32, HIP_AD_FORMAT_SIGNED_INT32, 4 },
	  { 64, 3, 0 },
	  hipArraySurfaceLoadStore },
	{ FLOATS, { 19, 21, 0 }, hipArrayTextureGather },
	{ { hipChannelFormatKindSigned, 16, HIP_AD_FORMAT_SIGNED_INT16, 1 }, { 9, 7, 5 }, 0 },
	{ { hipChannelFormatKindUnsigned, 32, HIP_AD_FORMAT_UNSIGNED_INT32, 2 },
	  { 31, 6, 3 },
	  hipArrayLayered },
	{ FLOATS, { 40, 0, 4 }, hipArrayLayered },
};

static const struct array_shape bad_shapes[] = {
	{ FLOATS, { 0, 8, 0 }, 0 },
	{ FLOATS, { UINT_MAX, 8, 0 }, 0 },
	{ { hipChannelFormatKindFloat, 32, HIP_AD_FORMAT_FLOAT, 3 }, { 8, 8, 0 }, 0 },
	{ FLOATS, { 8, 8, 0 }, 1U << 20 },
	{ FLOATS, { 8, 0, 0 }, hipArrayTextureGather },
	{ FLOATS, { 8, 0, 8 }, 0 },
	{ FLOATS, { 8, 8, 8 }, hipArrayTextureGather },
};

/* The vendors promise no particular error for a shape that cannot be. */
#define CHECK_MADE(t, call, is_possible) ((is_possible) ? CALL(t, call) : CHECK_REFUSED(t, call))

struct maker {
	/* Checks that the call succeeds or refuses, and returns the array if there is one. */
	hipArray_t (*make)(struct test *t, const struct array_shape *shape, bool is_possible);
	void (*release)(struct test *t, void *array);
	bool takes_depth, takes_flags;
};

static hipArray_t by_malloc_array(struct test *t, const struct array_shape *shape, bool is_possible)
{
	const hipChannelFormatDesc format = runtime_format(&shape->element);
	hipArray_t array = NULL;

	CHECK_MADE(t,
		   hipMallocArray(&array, &format, shape->extent.width, shape->extent.height,
				  shape->flags),
		   is_possible);
	return array;
}

static hipArray_t by_malloc_3d_array(struct test *t, const struct array_shape *shape,
				     bool is_possible)
{
	const hipChannelFormatDesc format = runtime_format(&shape->element);
	hipArray_t array = NULL;

	CHECK_MADE(t, hipMalloc3DArray(&array, &format, shape->extent, shape->flags), is_possible);
	return array;
}

static hipArray_t by_create(struct test *t, const struct array_shape *shape, bool is_possible)
{
	const HIP_ARRAY_DESCRIPTOR descriptor = { shape->extent.width, shape->extent.height,
						  shape->element.format, shape->element.channels };
	hipArray_t array = NULL;

	CHECK_MADE(t, hipArrayCreate(&array, &descriptor), is_possible);
	return array;
}

static hipArray_t by_3d_create(struct test *t, const struct array_shape *shape, bool is_possible)
{
	const HIP_ARRAY3D_DESCRIPTOR descriptor = driver_descriptor(shape);
	hipArray_t array = NULL;

	CHECK_MADE(t, hipArray3DCreate(&array, &descriptor), is_possible);
	return array;
}

static void free_array(struct test *t, void *array)
{
	CHECK_STATUS(t, hipFreeArray(array), hipSuccess);
}

static void destroy_array(struct test *t, void *array)
{
	CHECK_STATUS(t, hipArrayDestroy(array), hipSuccess);
}

static const struct maker malloc_array = { by_malloc_array, free_array, false, true };
static const struct maker malloc_3d_array = { by_malloc_3d_array, free_array, true, true };
static const struct maker create = { by_create, destroy_array, false, false };
static const struct maker create_3d = { by_3d_create, destroy_array, true, true };

static bool can_make(const struct maker *maker, const struct array_shape *shape)
{
	return (maker->takes_depth || !shape->extent.depth) &&
	       (maker->takes_flags || !shape->flags);
}

static void check_info(struct test *t, hipArray_t array, const struct array_shape *shape)
{
	const hipChannelFormatDesc expected = runtime_format(&shape->element);
	hipChannelFormatDesc format = { -1, -1, -1, -1, hipChannelFormatKindSigned };
	hipExtent extent = { SIZE_MAX, SIZE_MAX, SIZE_MAX };
	unsigned flags = UINT_MAX;

	CALL(t, hipArrayGetInfo(&format, &extent, &flags, array));
	CHECK(t, memcmp(&format, &expected, sizeof(format)) == 0);
	CHECK_EQ(t, extent.width, shape->extent.width);
	CHECK_EQ(t, extent.height, shape->extent.height);
	CHECK_EQ(t, extent.depth, shape->extent.depth);
	CHECK_EQ(t, flags, shape->flags);
	CHECK_STATUS(t, hipArrayGetInfo(NULL, NULL, NULL, array), hipSuccess);
}

static void check_descriptors(struct test *t, hipArray_t array, const struct array_shape *shape)
{
	HIP_ARRAY3D_DESCRIPTOR deep;
	HIP_ARRAY_DESCRIPTOR flat;

	memset(&deep, 0xa5, sizeof(deep));
	CALL(t, hipArray3DGetDescriptor(&deep, array));
	CHECK_EQ(t, deep.Width, shape->extent.width);
	CHECK_EQ(t, deep.Height, shape->extent.height);
	CHECK_EQ(t, deep.Depth, shape->extent.depth);
	CHECK_EQ(t, deep.Format, shape->element.format);
	CHECK_EQ(t, deep.NumChannels, shape->element.channels);
	CHECK_EQ(t, deep.Flags, shape->flags);
	if (deep.Depth)
		return;
	memset(&flat, 0xa5, sizeof(flat));
	CALL(t, hipArrayGetDescriptor(&flat, array));
	CHECK_EQ(t, flat.Width, deep.Width);
	CHECK_EQ(t, flat.Height, deep.Height);
	CHECK_EQ(t, flat.Format, deep.Format);
	CHECK_EQ(t, flat.NumChannels, deep.NumChannels);
}

static void check_maker(struct test *t, const struct maker *maker)
{
	FOR_EACH (shape, shapes) {
		if (!can_make(maker, shape))
			continue;
		name_shape(t, shape);

		hipArray_t array = maker->make(t, shape, true);

		CHECK(t, array != NULL);
		test_defer(t, maker->release, array);
		check_info(t, array, shape);
		check_descriptors(t, array, shape);

		const struct box box =
			box_in_array(t, array, shape->extent, element_size(&shape->element));

		CHECK_BLOCK(t, &box);
	}
}

static void check_maker_refuses(struct test *t, const struct maker *maker)
{
	FOR_EACH (shape, bad_shapes) {
		name_shape(t, shape);
		if (can_make(maker, shape))
			maker->make(t, shape, false);
	}
}

#define MAKER_CASES(call, maker)                                                                   \
	CASE(Unit_##call##_happy,                                                                  \
	     .summary =                                                                            \
		     #call " makes arrays of each shape and element, which say so and hold data.", \
	     .calls = #call " hipArrayGetInfo hipArrayGetDescriptor hipArray3DGetDescriptor",      \
	     .needs = NEED_IMAGES)                                                                 \
	{                                                                                          \
		check_maker(t, &(maker));                                                          \
	}                                                                                          \
	CASE(Unit_##call##_Negative_Shapes,                                                        \
	     .summary = #call " refuses impossible sizes, channels and flags.", .calls = #call,    \
	     .needs = NEED_IMAGES)                                                                 \
	{                                                                                          \
		check_maker_refuses(t, &(maker));                                                  \
	}

MAKER_CASES(hipMallocArray, malloc_array)
MAKER_CASES(hipMalloc3DArray, malloc_3d_array)
MAKER_CASES(hipArrayCreate, create)
MAKER_CASES(hipArray3DCreate, create_3d)

CASE(Unit_hipMallocArray_Negative_DifferentChannelSizes,
     .summary = "Channels that differ, have a gap or have an odd size make no element.",
     .calls = "hipMallocArray hipMalloc3DArray", .needs = NEED_IMAGES)
{
	static const hipChannelFormatDesc formats[] = {
		{ 8, 16, 0, 0, hipChannelFormatKindUnsigned },
		{ 8, 0, 8, 0, hipChannelFormatKindSigned },
		{ 7, 0, 0, 0, hipChannelFormatKindUnsigned },
	};
	const hipExtent extent = { 8, 8, 8 };
	hipArray_t array = NULL;

	FOR_EACH (format, formats) {
		test_context(t, "channels of %d, %d and %d bits", format->x, format->y, format->z);
		CHECK_REFUSED(t, hipMallocArray(&array, format, 8, 8, hipArrayDefault));
		CHECK_REFUSED(t, hipMalloc3DArray(&array, format, extent, hipArrayDefault));
	}
}

CASE(Unit_hipArrayGetInfo_Negative_Parameters, .summary = "A null array has no description.",
     .calls = "hipArrayGetInfo hipArrayGetDescriptor hipArray3DGetDescriptor", .needs = NEED_IMAGES)
{
	HIP_ARRAY3D_DESCRIPTOR deep;
	HIP_ARRAY_DESCRIPTOR flat;
	hipExtent extent;

	CHECK_STATUS(t, hipArray3DGetDescriptor(&deep, NULL), hipErrorInvalidHandle);
	CHECK_STATUS(t, hipArrayGetDescriptor(&flat, NULL), hipErrorInvalidHandle);
	CHECK_REFUSED(t, hipArrayGetInfo(NULL, &extent, NULL, NULL));
}

static const struct array_shape large = { FLOATS,
					  { 2048, LARGE_BYTES / 2048 / sizeof(float), 0 },
					  0 };

static void *large_runtime_array(struct test *t)
{
	return by_malloc_array(t, &large, true);
}

static void *large_driver_array(struct test *t)
{
	return by_create(t, &large, true);
}

CASE(Unit_hipFreeArray_Positive_ReturnsMemory, .summary = "A freed array's memory is free again.",
     .calls = "hipFreeArray", .needs = NEED_IMAGES)
{
	check_free_memory_returns(t, large_runtime_array, free_array);
}

CASE(Unit_hipArrayDestroy_Positive_ReturnsMemory,
     .summary = "A destroyed array's memory is free again.", .calls = "hipArrayDestroy",
     .needs = NEED_IMAGES)
{
	check_free_memory_returns(t, large_driver_array, destroy_array);
}

CASE(Unit_hipFreeNegativeArray, .summary = "A null array cannot be destroyed.",
     .calls = "hipArrayDestroy", .needs = NEED_IMAGES)
{
	CHECK_STATUS(t, hipArrayDestroy(NULL),
		     BY_VENDOR(hipErrorInvalidValue, hipErrorInvalidHandle));
}
