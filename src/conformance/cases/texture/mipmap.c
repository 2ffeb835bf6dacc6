#include "conformance/cases/array/mipmapped.h"
#include "conformance/cases/texture/image.h"

enum {
	SIDE = 64,
	LEVELS = 4,
};

static hipMipmappedArray_t new_mipmap(struct test *t)
{
	const hipChannelFormatDesc format = FLOAT4_FORMAT;
	hipMipmappedArray_t mipmap = NULL;

	require_mipmaps(t);
	CALL(t, hipMallocMipmappedArray(&mipmap, &format, (hipExtent){ SIDE, SIDE, 0 }, LEVELS, 0));
	test_defer(t, release_mipmap, mipmap);
	return mipmap;
}

static struct image fill_level(struct test *t, hipMipmappedArray_t mipmap, uint32_t level)
{
	const size_t side = SIDE >> level;
	const size_t width = side * sizeof(struct texel);
	const struct image image = new_image(t, (hipExtent){ side, side, 0 });
	hipArray_t array = NULL;

	CALL(t, hipGetMipmappedArrayLevel(&array, mipmap, level));
	CALL(t, hipMemcpy2DToArray(array, 0, 0, image.texels, width, width, side,
				   hipMemcpyHostToDevice));
	CHECK_ARRAY_DATA(t, array, image.texels, width, side);
	return image;
}

CASE(Unit_hipTextureMipmapObj2D_Check,
     .summary = "Each level of a mipmapped array reads back exactly through a texture.",
     .calls = "hipMallocMipmappedArray hipGetMipmappedArrayLevel hipCreateTextureObject",
     .needs = NEED_IMAGES)
{
	const hipResourceDesc resource = { .resType = hipResourceTypeMipmappedArray,
					   .res.mipmap.mipmap = new_mipmap(t) };
	/* The zeroed filters take the nearest texel of the nearest level. */
	const hipTextureDesc sampling = { .normalizedCoords = 1,
					  .maxMipmapLevelClamp = LEVELS - 1 };
	const uint16_t *random = random_bytes(t, SAMPLES * sizeof(*random));
	struct image levels[LEVELS];
	struct texel samples[SAMPLES];
	struct texel expected[SAMPLES];

	for (uint32_t level = 0; level < LEVELS; level++)
		levels[level] = fill_level(t, resource.res.mipmap.mipmap, level);
	for (uint32_t i = 0; i < SAMPLES; i++) {
		const uint32_t level = i % LEVELS;
		const uint32_t side = SIDE >> level;
		const uint32_t column = random[i] % side;
		const uint32_t row = random[i] / side % side;

		samples[i] = (struct texel){ { ((float)column + 0.5F) / (float)side,
					       ((float)row + 0.5F) / (float)side, (float)level } };
		expected[i] = levels[level].texels[row * side + column];
	}
	sample(t, image_kernel(t, "sample_level"), new_texture(t, &resource, &sampling, NULL),
	       samples);
	CHECK_DATA(t, samples, expected, sizeof(expected));
}
