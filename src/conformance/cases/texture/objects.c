/* What a texture object says of itself, and what cannot be made into one. */
#include "conformance/cases/texture/image.h"

enum {
	WIDTH = 16,
	HEIGHT = 8,
	ROW_BYTES = 512, /* Aligned for every GPU. */
	MEMORY_BYTES = 2 * HEIGHT * ROW_BYTES,
};

#define POISON(variable) memset(&(variable), 0xa5, sizeof(variable))
#define CHECK_FORMAT(t, found, expected) CHECK(t, memcmp(&(found), &(expected), sizeof(found)) == 0)

static const hipExtent plane = { WIDTH, HEIGHT, 0 };
static const hipTextureDesc nearest = { .addressMode = { hipAddressModeClamp,
							 hipAddressModeClamp } };
static const struct hipResourceViewDesc as_floats = { .format = hipResViewFormatFloat4,
						      .width = WIDTH,
						      .height = HEIGHT };

static hipResourceDesc linear_resource(void *memory)
{
	return (hipResourceDesc){ .resType = hipResourceTypeLinear,
				  .res.linear = { memory, FLOAT4_FORMAT, ROW_BYTES } };
}

static hipResourceDesc pitched_resource(void *memory, size_t width, size_t pitch)
{
	return (hipResourceDesc){ .resType = hipResourceTypePitch2D,
				  .res.pitch2D = { memory, FLOAT4_FORMAT, width, HEIGHT, pitch } };
}

/* Its array is one of integers, so only a view as floats can filter it. */
static struct image new_disguised_image(struct test *t)
{
	const hipChannelFormatDesc integers = { 32, 32, 32, 32, hipChannelFormatKindUnsigned };
	struct image image = new_image(t, plane);

	image.resource = array_holding(t, &image, integers, hipArrayDefault);
	return image;
}

static hipResourceDesc read_resource_back(struct test *t, hipResourceDesc given)
{
	hipTextureObject_t texture = new_texture(t, &given, &nearest, NULL);
	hipResourceDesc found;

	POISON(found);
	CALL(t, hipGetTextureObjectResourceDesc(&found, texture));
	CHECK_EQ(t, found.resType, given.resType);
	return found;
}

CASE(Unit_hipGetTextureObjectResourceDesc_positive,
     .summary = "An array, plain memory and pitched memory each read back as they were given.",
     .calls = "hipGetTextureObjectResourceDesc", .needs = NEED_IMAGES)
{
	const hipChannelFormatDesc format = FLOAT4_FORMAT;
	const hipResourceDesc array = new_array_image(t, plane, hipArrayDefault).resource;
	void *memory = device_bytes(t, MEMORY_BYTES);
	hipResourceDesc found = read_resource_back(t, array);

	CHECK_SAME(t, found.res.array.array, array.res.array.array);

	found = read_resource_back(t, linear_resource(memory));
	CHECK_SAME(t, found.res.linear.devPtr, memory);
	CHECK_FORMAT(t, found.res.linear.desc, format);
	CHECK_EQ(t, found.res.linear.sizeInBytes, ROW_BYTES);

	found = read_resource_back(t, pitched_resource(memory, WIDTH, ROW_BYTES));
	CHECK_SAME(t, found.res.pitch2D.devPtr, memory);
	CHECK_FORMAT(t, found.res.pitch2D.desc, format);
	CHECK_EQ(t, found.res.pitch2D.width, WIDTH);
	CHECK_EQ(t, found.res.pitch2D.height, HEIGHT);
	CHECK_EQ(t, found.res.pitch2D.pitchInBytes, ROW_BYTES);
}

CASE(Unit_hipGetTextureObjectTextureDesc_positive,
     .summary = "The modes of a texture read back as they were given.",
     .calls = "hipGetTextureObjectTextureDesc", .needs = NEED_IMAGES)
{
	static const hipTextureDesc rows[] = {
		{ .addressMode = { hipAddressModeClamp, hipAddressModeBorder } },
		{ .addressMode = { hipAddressModeMirror, hipAddressModeWrap },
		  .filterMode = hipFilterModeLinear,
		  .readMode = hipReadModeNormalizedFloat,
		  .normalizedCoords = 1 },
	};
	const hipChannelFormatDesc bytes = { 8, 8, 8, 8, hipChannelFormatKindUnsigned };
	const struct image image = new_image(t, plane);
	const hipResourceDesc resource = array_holding(t, &image, bytes, hipArrayDefault);

	FOR_EACH (given, rows) {
		hipTextureObject_t texture = new_texture(t, &resource, given, NULL);
		hipTextureDesc found;

		POISON(found);
		CALL(t, hipGetTextureObjectTextureDesc(&found, texture));
		CHECK_EQ(t, found.addressMode[0], given->addressMode[0]);
		CHECK_EQ(t, found.addressMode[1], given->addressMode[1]);
		CHECK_EQ(t, found.filterMode, given->filterMode);
		CHECK_EQ(t, found.readMode, given->readMode);
		CHECK_EQ(t, found.normalizedCoords, given->normalizedCoords);
		CHECK_EQ(t, found.sRGB, 0);
	}
}

/* For the runtime's view and the driver's, whose fields have the same names. */
#define CHECK_VIEW(t, found, given)                                            \
	CHECK(t, (found).format == (given).format && (found).width == WIDTH && \
			 (found).height == HEIGHT && (found).depth == 0 &&     \
			 (found).lastMipmapLevel == 0 && (found).lastLayer == 0)

CASE(Unit_hipGetTextureObjectResourceViewDesc_positive,
     .summary = "A view reads back as it was given, and changes what the array's bits mean.",
     .calls = "hipCreateTextureObject hipGetTextureObjectResourceViewDesc", .needs = NEED_IMAGES)
{
	const struct image image = new_disguised_image(t);
	hipTextureObject_t texture = new_texture(t, &image.resource, &nearest, &as_floats);
	struct hipResourceViewDesc found;

	POISON(found);
	CALL(t, hipGetTextureObjectResourceViewDesc(&found, texture));
	CHECK_VIEW(t, found, as_floats);
	check_sampling(t, &image, texture, &nearest);
}

CASE(Unit_hipGetTextureObjectDesc_Negative_Parameters,
     .summary = "A null texture, or nowhere to describe one, is refused.",
     .calls = "hipGetTextureObjectResourceDesc hipGetTextureObjectTextureDesc "
	      "hipGetTextureObjectResourceViewDesc",
     .needs = NEED_IMAGES)
{
	hipResourceDesc resource = new_array_image(t, plane, hipArrayDefault).resource;
	hipTextureObject_t texture = new_texture(t, &resource, &nearest, &as_floats);
	hipTextureDesc sampling;
	struct hipResourceViewDesc view;

	CHECK_REFUSED(t, hipGetTextureObjectResourceDesc(&resource, 0));
	CHECK_REFUSED(t, hipGetTextureObjectTextureDesc(&sampling, 0));
	CHECK_REFUSED(t, hipGetTextureObjectResourceViewDesc(&view, 0));
	CHECK_REFUSED(t, hipGetTextureObjectResourceDesc(NULL, texture));
	CHECK_REFUSED(t, hipGetTextureObjectTextureDesc(NULL, texture));
	/* CUDA promises nothing here, and reports success. */
	if (IS_AMD)
		CHECK_REFUSED(t, hipGetTextureObjectResourceViewDesc(NULL, texture));
}

CASE(Unit_hipCreateTextureObject_ArgValidation,
     .summary =
	     "Null arguments, and a resource that is absent, misaligned or too wide, are refused.",
     .calls = "hipCreateTextureObject", .needs = NEED_IMAGES)
{
	char *memory = device_bytes(t, MEMORY_BYTES);
	const hipResourceDesc right = linear_resource(memory);
	const struct {
		const char *name;
		hipResourceDesc resource;
	} rows[] = {
		{ "no array", { .resType = hipResourceTypeArray } },
		{ "misaligned memory", linear_resource(memory + 4) },
		{ "misaligned rows", pitched_resource(memory + 4, WIDTH, ROW_BYTES) },
		{ "a misaligned pitch", pitched_resource(memory, WIDTH, ROW_BYTES + 4) },
		{ "too wide", pitched_resource(memory, 64 * MIB, ROW_BYTES) },
	};
	hipTextureObject_t texture = 0;

	CHECK_REFUSED(t, hipCreateTextureObject(NULL, &right, &nearest, NULL));
	CHECK_REFUSED(t, hipCreateTextureObject(&texture, NULL, &nearest, NULL));
	CHECK_REFUSED(t, hipCreateTextureObject(&texture, &right, NULL, NULL));
	FOR_EACH (row, rows) {
		test_context(t, "%s", row->name);
		CHECK_REFUSED(t, hipCreateTextureObject(&texture, &row->resource, &nearest, NULL));
	}
}

CASE(Unit_hipDestroyTextureObject_positive,
     .summary = "Destroying a texture leaves its array, and another texture of that, working.",
     .calls = "hipDestroyTextureObject", .needs = NEED_IMAGES)
{
	const struct image image = new_array_image(t, plane, hipArrayDefault);
	hipTextureObject_t kept = new_texture(t, &image.resource, &nearest, NULL);
	hipTextureObject_t destroyed = 0;

	CALL(t, hipCreateTextureObject(&destroyed, &image.resource, &nearest, NULL));
	CHECK(t, destroyed != kept);
	CALL(t, hipDestroyTextureObject(destroyed));
	check_sampling(t, &image, kept, &nearest);
}

/* The same through the calls that follow CUDA's driver. */

static const HIP_TEXTURE_DESC mirrored = {
	.addressMode = { HIP_TR_ADDRESS_MODE_MIRROR, HIP_TR_ADDRESS_MODE_MIRROR },
	.filterMode = HIP_TR_FILTER_MODE_LINEAR,
	.flags = HIP_TRSF_NORMALIZED_COORDINATES,
};
static const HIP_RESOURCE_VIEW_DESC driver_as_floats = { .format = HIP_RES_VIEW_FORMAT_FLOAT_4X32,
							 .width = WIDTH,
							 .height = HEIGHT };

static HIP_RESOURCE_DESC driver_resource(const struct image *image)
{
	return (HIP_RESOURCE_DESC){ .resType = HIP_RESOURCE_TYPE_ARRAY,
				    .res.array.hArray = (void *)image->resource.res.array.array };
}

static void release_driver_texture(struct test *t, void *texture)
{
	CALL(t, hipTexObjectDestroy(*(hipTextureObject_t *)texture));
}

static hipTextureObject_t new_driver_texture(struct test *t, const struct image *image)
{
	const HIP_RESOURCE_DESC resource = driver_resource(image);
	hipTextureObject_t *texture = host_bytes(t, sizeof(hipTextureObject_t));

	CALL(t, hipTexObjectCreate(texture, &resource, &mirrored, &driver_as_floats));
	CHECK(t, *texture != 0);
	test_defer(t, release_driver_texture, (void *)texture);
	return *texture;
}

CASE(Unit_hipTexObjectCreate_Positive_Basic,
     .summary = "A texture made from the driver's descriptions samples as they say.",
     .calls = "hipTexObjectCreate hipTexObjectDestroy", .needs = NEED_IMAGES)
{
	const hipTextureDesc same = { .addressMode = { hipAddressModeMirror, hipAddressModeMirror },
				      .filterMode = hipFilterModeLinear,
				      .normalizedCoords = 1 };
	const struct image image = new_disguised_image(t);

	check_sampling(t, &image, new_driver_texture(t, &image), &same);
}

CASE(Unit_hipTexObjectGetDesc_Positive_Basic,
     .summary = "The driver's three descriptions of a texture read back as they were given.",
     .calls = "hipTexObjectCreate hipTexObjectGetResourceDesc hipTexObjectGetTextureDesc "
	      "hipTexObjectGetResourceViewDesc",
     .needs = NEED_IMAGES)
{
	const struct image image = new_array_image(t, plane, hipArrayDefault);
	hipTextureObject_t texture = new_driver_texture(t, &image);
	struct {
		HIP_RESOURCE_DESC resource;
		HIP_TEXTURE_DESC sampling;
		HIP_RESOURCE_VIEW_DESC view;
	} found;

	POISON(found);
	CALL(t, hipTexObjectGetResourceDesc(&found.resource, texture));
	CHECK_EQ(t, found.resource.resType, HIP_RESOURCE_TYPE_ARRAY);
	CHECK_SAME(t, found.resource.res.array.hArray, image.resource.res.array.array);
	CALL(t, hipTexObjectGetTextureDesc(&found.sampling, texture));
	CHECK_EQ(t, found.sampling.addressMode[0], mirrored.addressMode[0]);
	CHECK_EQ(t, found.sampling.addressMode[1], mirrored.addressMode[1]);
	CHECK_EQ(t, found.sampling.filterMode, mirrored.filterMode);
	CHECK_EQ(t, found.sampling.flags, mirrored.flags);
	CALL(t, hipTexObjectGetResourceViewDesc(&found.view, texture));
	CHECK_VIEW(t, found.view, driver_as_floats);
}

CASE(Unit_hipTexObject_Negative_Parameters,
     .summary = "A null array, description or texture is refused.",
     .calls = "hipTexObjectCreate hipTexObjectGetResourceDesc hipTexObjectGetTextureDesc "
	      "hipTexObjectGetResourceViewDesc",
     .needs = NEED_IMAGES)
{
	HIP_RESOURCE_DESC resource = { .resType = HIP_RESOURCE_TYPE_ARRAY };
	HIP_TEXTURE_DESC sampling;
	HIP_RESOURCE_VIEW_DESC view;
	hipTextureObject_t texture = 0;

	CHECK_REFUSED(t, hipTexObjectGetResourceDesc(&resource, 0));
	CHECK_REFUSED(t, hipTexObjectGetTextureDesc(&sampling, 0));
	CHECK_REFUSED(t, hipTexObjectGetResourceViewDesc(&view, 0));
	CHECK_REFUSED(t, hipTexObjectCreate(&texture, &resource, &mirrored, NULL));
	CHECK_REFUSED(t, hipTexObjectCreate(&texture, NULL, &mirrored, NULL));
}

CASE(Unit_hipGetChannelDesc_CreateAndGet,
     .summary = "A format holds what it was made from, and an array gives its own back.",
     .calls = "hipCreateChannelDesc hipGetChannelDesc", .needs = NEED_IMAGES)
{
	static const hipChannelFormatDesc formats[] = {
		{ 8, 0, 0, 0, hipChannelFormatKindSigned },
		{ 16, 16, 0, 0, hipChannelFormatKindUnsigned },
		{ 32, 32, 32, 32, hipChannelFormatKindFloat },
	};

	FOR_EACH (format, formats) {
		const hipChannelFormatDesc made =
			hipCreateChannelDesc(format->x, format->y, format->z, format->w, format->f);
		hipChannelFormatDesc found;
		hipArray_t array = NULL;

		CHECK_FORMAT(t, made, *format);
		CALL(t, hipMallocArray(&array, format, WIDTH, HEIGHT, hipArrayDefault));
		test_defer(t, release_array, array);
		POISON(found);
		CALL(t, hipGetChannelDesc(&found, array));
		CHECK_FORMAT(t, found, *format);
	}
}

CASE(Unit_hipGetChannelDesc_Negative_Parameters, .summary = "Null arguments are refused.",
     .calls = "hipGetChannelDesc", .needs = NEED_IMAGES)
{
	hipArray_t array = new_array(t, plane, hipArrayDefault);
	hipChannelFormatDesc format;

	CHECK_STATUS(t, hipGetChannelDesc(NULL, array), hipErrorInvalidValue);
	CHECK_REFUSED(t, hipGetChannelDesc(&format, NULL));
}
