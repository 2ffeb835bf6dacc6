/* Kernels read and write arrays through surfaces. */
#include "conformance/cases/texture/image.h"

static void release_surface(struct test *t, void *surface)
{
	CALL(t, hipDestroySurfaceObject(*(hipSurfaceObject_t *)surface));
}

static hipSurfaceObject_t new_surface(struct test *t, const hipResourceDesc *resource)
{
	hipSurfaceObject_t *surface = host_bytes(t, sizeof(hipSurfaceObject_t));

	CALL(t, hipCreateSurfaceObject(surface, resource));
	CHECK(t, *surface != 0);
	test_defer(t, release_surface, (void *)surface);
	return *surface;
}

static void check_swap(struct test *t, const char *kernel, hipExtent extent)
{
	const struct image old = new_array_image(t, extent, hipArraySurfaceLoadStore);
	const struct image fresh = new_image(t, extent);
	const size_t *sides = old.sides;
	const size_t row_bytes = sides[0] * sizeof(struct texel);
	hipFunction_t swap = image_kernel(t, kernel);
	hipSurfaceObject_t surface = new_surface(t, &old.resource);
	struct texel *texels = device_copy(t, fresh.texels, fresh.bytes);
	void *arguments[] = { (void *)&surface, (void *)&texels };
	const hipMemcpy3DParms read_back = {
		.srcArray = old.resource.res.array.array,
		.dstPtr = { host_bytes(t, old.bytes), row_bytes, row_bytes, sides[1] },
		.extent = { sides[0], sides[1], sides[2] },
		.kind = hipMemcpyDeviceToHost,
	};

	CALL(t, hipModuleLaunchKernel(swap, 1, (unsigned)sides[1], (unsigned)sides[2],
				      (unsigned)sides[0], 1, 1, 0, NULL, arguments, NULL));
	CHECK_DEVICE_DATA(t, texels, old.texels, old.bytes);
	CALL(t, hipMemcpy3D(&read_back));
	CHECK_DATA(t, read_back.dstPtr.ptr, fresh.texels, fresh.bytes);
}

#define SURFACE_CASE(name, what, kernel, ...)                                                 \
	CASE(name, .summary = "A kernel reads each texel of " what ", and writes another.",   \
	     .calls = "hipCreateSurfaceObject hipDestroySurfaceObject", .needs = NEED_IMAGES) \
	{                                                                                     \
		check_swap(t, kernel, (hipExtent){ __VA_ARGS__ });                            \
	}

SURFACE_CASE(Unit_surf1D_Positive_ReadWrite, "a line", "swap_1d", 201, 0, 0)
SURFACE_CASE(Unit_surf2D_Positive_ReadWrite, "a plane", "swap_2d", 67, 13, 0)
SURFACE_CASE(Unit_surf3D_Positive_ReadWrite, "a volume", "swap_3d", 31, 7, 5)

CASE(Unit_hipDestroySurfaceObject_Positive_Basic,
     .summary = "Surfaces of one array are distinct, and destroying them leaves its texels.",
     .calls = "hipCreateSurfaceObject hipDestroySurfaceObject", .needs = NEED_IMAGES)
{
	const struct image image =
		new_array_image(t, (hipExtent){ 8, 8, 0 }, hipArraySurfaceLoadStore);
	hipSurfaceObject_t surfaces[3] = { 0 };

	FOR_EACH (surface, surfaces)
		CALL(t, hipCreateSurfaceObject(surface, &image.resource));
	CHECK(t, surfaces[0] != surfaces[1] && surfaces[1] != surfaces[2]);
	FOR_EACH (surface, surfaces)
		CALL(t, hipDestroySurfaceObject(*surface));
	CHECK_ARRAY_DATA(t, image.resource.res.array.array, image.texels,
			 image.sides[0] * sizeof(struct texel), image.sides[1]);
}

CASE(Unit_hipCreateSurfaceObject_Negative_Parameters,
     .summary = "Null arguments, and a resource that is no array, are refused.",
     .calls = "hipCreateSurfaceObject", .needs = NEED_IMAGES)
{
	const hipResourceDesc array =
		new_array_image(t, (hipExtent){ 8, 8, 0 }, hipArraySurfaceLoadStore).resource;
	const hipResourceDesc memory = { .resType = hipResourceTypeLinear,
					 .res.linear = { device_bytes(t, KIB), FLOAT4_FORMAT,
							 KIB } };
	const hipResourceDesc absent = { .resType = hipResourceTypeArray };
	hipSurfaceObject_t surface = 0;

	CHECK_STATUS(t, hipCreateSurfaceObject(NULL, &array), hipErrorInvalidValue);
	CHECK_STATUS(t, hipCreateSurfaceObject(&surface, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipCreateSurfaceObject(&surface, &memory), hipErrorInvalidValue);
	CHECK_REFUSED(t, hipCreateSurfaceObject(&surface, &absent));
}
