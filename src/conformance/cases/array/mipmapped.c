/* Mipmapped arrays, through the runtime's calls and through the driver's. */
#include "conformance/cases/array/mipmapped.h"
#include "conformance/cases/array/formats.h"
#include "conformance/cases/memory/free_memory.h"

enum {
	LEVELS = 4
};

/* Sides that are odd, or that reach 1 early, show how each level's size is rounded. */
static const struct array_shape shapes[] = {
	{ FLOATS, { 100, 0, 0 }, 0 },
	{ { hipChannelFormatKindUnsigned, 8, HIP_AD_FORMAT_UNSIGNED_INT8, 4 }, { 45, 6, 0 }, 0 },
	{ { hipChannelFormatKindSigned, 16, HIP_AD_FORMAT_SIGNED_INT16, 2 }, { 16, 11, 9 }, 0 },
};

static const struct array_shape no_width = { FLOATS, { 0, 16, 0 }, 0 };
static const struct array_shape large = { FLOATS,
					  { 2048, LARGE_BYTES / 2048 / sizeof(float), 0 },
					  0 };

/* Each of the first two checks for the expected status, and returns what it got. */
struct interface {
	hipMipmappedArray_t (*make)(struct test *t, const struct array_shape *shape,
				    hipError_t expected);
	hipArray_t (*level)(struct test *t, hipMipmappedArray_t mipmap, unsigned level,
			    hipError_t expected);
	void (*release)(struct test *t, void *mipmap);
};

/* No attribute tells, and most releases of HIP for Linux have none. */
void require_mipmaps(struct test *t)
{
	const hipChannelFormatDesc format = channel_format(t);
	hipMipmappedArray_t mipmap = NULL;

	if (!IS_AMD)
		return;

	const hipError_t status =
		hipMallocMipmappedArray(&mipmap, &format, (hipExtent){ 2, 2, 0 }, 1, 0);

	if (status == hipErrorNotSupported)
		test_skip(t, "needs mipmapped arrays, but this runtime does not support them");
	if (status == hipSuccess)
		CALL(t, hipFreeMipmappedArray(mipmap));
}

static hipMipmappedArray_t runtime_make(struct test *t, const struct array_shape *shape,
					hipError_t expected)
{
	const hipChannelFormatDesc format = runtime_format(&shape->element);
	hipMipmappedArray_t mipmap = NULL;

	CHECK_STATUS(t,
		     hipMallocMipmappedArray(&mipmap, &format, shape->extent, LEVELS, shape->flags),
		     expected);
	return mipmap;
}

static hipArray_t runtime_level(struct test *t, hipMipmappedArray_t mipmap, unsigned level,
				hipError_t expected)
{
	hipArray_t array = NULL;

	CHECK_STATUS(t, hipGetMipmappedArrayLevel(&array, mipmap, level), expected);
	return array;
}

void release_mipmap(struct test *t, void *mipmap)
{
	CALL(t, hipFreeMipmappedArray(mipmap));
}

static hipMipmappedArray_t driver_make(struct test *t, const struct array_shape *shape,
				       hipError_t expected)
{
	HIP_ARRAY3D_DESCRIPTOR descriptor = driver_descriptor(shape);
	hipMipmappedArray_t mipmap = NULL;

	CHECK_STATUS(t, hipMipmappedArrayCreate(&mipmap, &descriptor, LEVELS), expected);
	return mipmap;
}

static hipArray_t driver_level(struct test *t, hipMipmappedArray_t mipmap, unsigned level,
			       hipError_t expected)
{
	hipArray_t array = NULL;

	CHECK_STATUS(t, hipMipmappedArrayGetLevel(&array, mipmap, level), expected);
	return array;
}

static void driver_release(struct test *t, void *mipmap)
{
	CALL(t, hipMipmappedArrayDestroy(mipmap));
}

static const struct interface runtime = { runtime_make, runtime_level, release_mipmap };
static const struct interface driver = { driver_make, driver_level, driver_release };

/* A side that the array lacks is 0 on NVIDIA and 1 on AMD. */
static struct box box_in_level(struct test *t, hipArray_t array, const struct array_shape *shape,
			       unsigned level)
{
	hipExtent extent = { 0 };

	CALL(t, hipArrayGetInfo(NULL, &extent, NULL, array));
	CHECK_EQ(t, extent.width, MAX(shape->extent.width >> level, 1));
	CHECK_EQ(t, MAX(extent.height, 1), MAX(shape->extent.height >> level, 1));
	CHECK_EQ(t, MAX(extent.depth, 1), MAX(shape->extent.depth >> level, 1));
	return box_in_array(t, array, extent, element_size(&shape->element));
}

static void check_levels(struct test *t, const struct interface *calls)
{
	require_mipmaps(t);
	FOR_EACH (shape, shapes) {
		struct box levels[LEVELS];

		name_shape(t, shape);

		hipMipmappedArray_t mipmap = calls->make(t, shape, hipSuccess);

		CHECK(t, mipmap != NULL);
		test_defer(t, calls->release, mipmap);
		for (unsigned i = 0; i < LEVELS; i++)
			levels[i] =
				box_in_level(t, calls->level(t, mipmap, i, hipSuccess), shape, i);
		FOR_EACH (level, levels)
			CHECK_BLOCK(t, level);
		calls->level(t, mipmap, LEVELS, hipErrorInvalidValue);
	}
	name_shape(t, &no_width);
	calls->make(t, &no_width, hipErrorInvalidValue);
}

CASE(Unit_hipMallocMipmappedArray_happy,
     .summary =
	     "Each level has half the sides of the last and its own data, and there are no more.",
     .calls = "hipMallocMipmappedArray hipGetMipmappedArrayLevel", .needs = NEED_IMAGES)
{
	check_levels(t, &runtime);
}

CASE(Unit_hipMipmappedArrayCreate_Positive_Levels,
     .summary =
	     "Levels made from a descriptor halve and hold their own data, and there are no more.",
     .calls = "hipMipmappedArrayCreate hipMipmappedArrayGetLevel", .needs = NEED_IMAGES)
{
	check_levels(t, &driver);
}

static void *large_runtime_mipmap(struct test *t)
{
	return runtime_make(t, &large, hipSuccess);
}

static void *large_driver_mipmap(struct test *t)
{
	return driver_make(t, &large, hipSuccess);
}

CASE(Unit_hipFreeMipmappedArray_Positive_ReturnsMemory,
     .summary = "A freed mipmapped array's memory is free again.", .calls = "hipFreeMipmappedArray",
     .needs = NEED_IMAGES)
{
	require_mipmaps(t);
	check_free_memory_returns(t, large_runtime_mipmap, release_mipmap);
}

CASE(Unit_hipMipmappedArrayDestroy_Positive_ReturnsMemory,
     .summary = "A destroyed mipmapped array's memory is free again.",
     .calls = "hipMipmappedArrayDestroy", .needs = NEED_IMAGES)
{
	require_mipmaps(t);
	check_free_memory_returns(t, large_driver_mipmap, driver_release);
}
