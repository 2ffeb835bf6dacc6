/* Kernels sample each kind of resource. Sides are powers of two, so that places scale exactly. */
#include "conformance/cases/texture/image.h"

static bool can_filter(struct test *t, const struct image *image)
{
	/* HIP refuses it there. */
	return !(image->extent.depth && g_str_has_prefix(t->info->architecture, "gfx90a"));
}

static void check_modes(struct test *t, struct image image)
{
	/* Wrapping and mirroring take normalised coordinates. */
	static const struct {
		const char *name;
		enum hipTextureAddressMode mode;
		bool is_normalised;
	} rows[] = {
		{ "clamped", hipAddressModeClamp, false },
		{ "bordered", hipAddressModeBorder, false },
		{ "clamped and normalised", hipAddressModeClamp, true },
		{ "wrapped", hipAddressModeWrap, true },
		{ "mirrored", hipAddressModeMirror, true },
	};

	for (int is_linear = 0; is_linear <= can_filter(t, &image); is_linear++) {
		FOR_EACH (row, rows) {
			hipTextureDesc sampling = {
				.filterMode = is_linear ? hipFilterModeLinear : hipFilterModePoint,
				.normalizedCoords = row->is_normalised,
			};

			for (unsigned axis = 0; axis < image.axes; axis++)
				sampling.addressMode[axis] = row->mode;
			test_context(t, "%s, %s", row->name, is_linear ? "filtered" : "nearest");
			check_sampling(t, &image, new_texture(t, &image.resource, &sampling, NULL),
				       &sampling);
		}
	}
}

#define MODES_CASE(name, what, ...)                                                           \
	CASE(name, .summary = what " is sampled rightly in each mode of address and filter.", \
	     .calls = "hipCreateTextureObject", .needs = NEED_IMAGES)                         \
	{                                                                                     \
		check_modes(t, __VA_ARGS__);                                                  \
	}

static struct image new_pitched_image(struct test *t)
{
	/* Rows shorter than any pitch. */
	struct image image = new_image(t, (hipExtent){ 8, 16, 0 });
	const size_t width = image.sides[0];
	const size_t height = image.sides[1];
	const size_t row_bytes = width * sizeof(struct texel);
	hipPitchedPtr memory = { 0 };

	CALL(t, hipMalloc3D(&memory, (hipExtent){ row_bytes, height, 1 }));
	test_defer(t, release_device, memory.ptr);
	CALL(t, hipMemcpy2D(memory.ptr, memory.pitch, image.texels, row_bytes, row_bytes, height,
			    hipMemcpyHostToDevice));
	image.resource = (hipResourceDesc){
		.resType = hipResourceTypePitch2D,
		.res.pitch2D = { memory.ptr, FLOAT4_FORMAT, width, height, memory.pitch },
	};
	return image;
}

MODES_CASE(Unit_hipTextureObj1DCheckModes, "A line", new_array_image(t, (hipExtent){ 32, 0, 0 }, 0))
MODES_CASE(Unit_hipTextureObj2DCheckModes, "A plane",
	   new_array_image(t, (hipExtent){ 16, 8, 0 }, 0))
MODES_CASE(Unit_hipTextureObj3DCheckModes, "A volume",
	   new_array_image(t, (hipExtent){ 16, 8, 4 }, 0))
MODES_CASE(Unit_hipTextureObj2DLayeredCheckModes, "Each layer of an array",
	   new_array_image(t, (hipExtent){ 16, 8, 3 }, hipArrayLayered))
MODES_CASE(Unit_hipTextureObjPitch2DCheckModes, "Pitched memory", new_pitched_image(t))

CASE(Unit_hipCreateTextureObject_tex1DfetchVerification,
     .summary = "A texture over plain memory gives each texel by its index.",
     .calls = "hipCreateTextureObject", .needs = NEED_IMAGES)
{
	const struct image image = new_image(t, (hipExtent){ 1001, 0, 0 });
	const hipResourceDesc resource = {
		.resType = hipResourceTypeLinear,
		.res.linear = { device_copy(t, image.texels, image.bytes), FLOAT4_FORMAT,
				image.bytes },
	};
	hipTextureObject_t texture = new_texture(t, &resource, &(hipTextureDesc){ 0 }, NULL);
	struct texel samples[SAMPLES] = { 0 };
	struct texel expected[SAMPLES];

	for (size_t i = 0; i < SAMPLES; i++) {
		const size_t index = i * (image.count - 1) / (SAMPLES - 1);

		samples[i].channel[0] = (float)index;
		expected[i] = image.texels[index];
	}
	sample(t, image_kernel(t, "sample_linear"), texture, samples);
	CHECK_DATA(t, samples, expected, sizeof(expected));
}

CASE(Unit_hipTextureObj1DCheckRGBAModes,
     .summary = "Bytes that are read as normalised run from 0 to 1.",
     .calls = "hipCreateTextureObject", .needs = NEED_IMAGES)
{
	const hipChannelFormatDesc format = { 8, 8, 8, 8, hipChannelFormatKindUnsigned };
	struct image image = new_image(t, (hipExtent){ SAMPLES, 0, 0 });
	uint8_t *bytes = (uint8_t *)image.texels;
	struct texel samples[SAMPLES] = { 0 };
	struct texel expected[SAMPLES];

	for (size_t i = 0; i < SAMPLES; i++) {
		samples[i].channel[0] = (float)i + 0.5F;
		/* Odd strides take each channel through every byte. */
		for (size_t channel = 0; channel < CHANNELS; channel++) {
			bytes[i * CHANNELS + channel] = (uint8_t)(i * (2 * channel + 1));
			expected[i].channel[channel] = bytes[i * CHANNELS + channel];
		}
	}
	image.resource = array_holding(t, &image, format, hipArrayDefault);
	sample(t, image_kernel(t, image.sampler),
	       new_texture(t, &image.resource,
			   &(hipTextureDesc){ .readMode = hipReadModeNormalizedFloat }, NULL),
	       samples);
	FOR_EACH (texel, samples) {
		FOR_EACH (channel, texel->channel)
			*channel *= UINT8_MAX;
	}
	check_samples(t, samples, expected);
}
