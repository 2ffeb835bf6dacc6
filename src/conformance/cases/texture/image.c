#include "conformance/cases/texture/image.h"
#include "conformance/cases/compiler/program.h"

static const char source[] =
	"#include \"header.h\"\n"
	"#define SAMPLER(name, texel) \\\n"
	"  extern \"C\" __global__ void name(Texture t, float4 *places) { \\\n"
	"    const float4 p = places[threadIdx.x]; \\\n"
	"    places[threadIdx.x] = texel; \\\n"
	"  }\n"
	"SAMPLER(sample_linear, tex1Dfetch<float4>(t, (int)p.x))\n"
	"SAMPLER(sample_1d, tex1D<float4>(t, p.x))\n"
	"SAMPLER(sample_2d, tex2D<float4>(t, p.x, p.y))\n"
	"SAMPLER(sample_3d, tex3D<float4>(t, p.x, p.y, p.z))\n"
	"SAMPLER(sample_layers, tex2DLayered<float4>(t, p.x, p.y, (int)p.z))\n"
	"SAMPLER(sample_level, tex2DLod<float4>(t, p.x, p.y, p.z))\n"
	/* One thread for each texel of the surface, which trades places with one in memory. */
	"#define SWAPPER(name, read, write, ...) \\\n"
	"  extern \"C\" __global__ void name(Surface s, float4 *texels) { \\\n"
	"    const int x = threadIdx.x * sizeof(float4), y = blockIdx.y, z = blockIdx.z; \\\n"
	"    float4 *own = &texels[(z * gridDim.y + y) * blockDim.x + threadIdx.x], old; \\\n"
	"    read(&old, s, __VA_ARGS__); \\\n"
	"    write(*own, s, __VA_ARGS__); \\\n"
	"    *own = old; \\\n"
	"  }\n"
	"SWAPPER(swap_1d, surf1Dread, surf1Dwrite, x)\n"
	"SWAPPER(swap_2d, surf2Dread, surf2Dwrite, x, y)\n"
	"SWAPPER(swap_3d, surf3Dread, surf3Dwrite, x, y, z)\n";

#define HEADER(prefix) \
	"typedef " prefix "TextureObject_t Texture;\ntypedef " prefix "SurfaceObject_t Surface;\n"

hipFunction_t image_kernel(struct test *t, const char *name)
{
	/* One compilation serves all cases of this process. */
	static const void *image;

	if (!image) {
		hiprtcProgram program =
			new_program(t, source, BY_VENDOR(HEADER("hip"), HEADER("cuda")));

		compile(t, program, NULL);

		const struct blob code = product_of(t, program, PRODUCT_CODE);

		image = g_memdup2(code.image, code.bytes);
	}
	return module_function(t, load_module(t, image), name);
}

enum {
	/* Places and weights count in quarters of a texel. */
	QUARTERS = 4,
	WHOLE_WEIGHT = QUARTERS * QUARTERS * QUARTERS,
};

struct image new_image(struct test *t, hipExtent extent)
{
	static const char *const samplers[] = { "sample_1d", "sample_2d", "sample_3d" };
	struct image image = {
		.extent = extent,
		.sides = { extent.width, larger(extent.height, 1), larger(extent.depth, 1) },
		.axes = 1U + (extent.height > 0) + (extent.depth > 0),
	};

	image.count = image.sides[0] * image.sides[1] * image.sides[2];
	image.bytes = image.count * sizeof(struct texel);
	image.texels = host_bytes(t, image.bytes);
	image.sampler = samplers[image.axes - 1];

	const uint8_t *random = random_bytes(t, image.count * CHANNELS);

	for (size_t i = 0; i < image.count; i++) {
		FOR_EACH (channel, image.texels[i].channel)
			*channel = (float)(*random++ % 16 * WHOLE_WEIGHT);
	}
	return image;
}

hipResourceDesc array_holding(struct test *t, const struct image *image,
			      hipChannelFormatDesc format, unsigned flags)
{
	const size_t row_bytes = image->sides[0] * (size_t)format.x / 8 * CHANNELS;
	hipMemcpy3DParms copy = {
		.srcPtr = { image->texels, row_bytes, row_bytes, image->sides[1] },
		.extent = { image->sides[0], image->sides[1], image->sides[2] },
		.kind = hipMemcpyHostToDevice,
	};

	CALL(t, hipMalloc3DArray(&copy.dstArray, &format, image->extent, flags));
	test_defer(t, release_array, copy.dstArray);
	CALL(t, hipMemcpy3D(&copy));
	return (hipResourceDesc){ .resType = hipResourceTypeArray,
				  .res.array.array = copy.dstArray };
}

struct image new_array_image(struct test *t, hipExtent extent, unsigned flags)
{
	struct image image = new_image(t, extent);

	image.resource = array_holding(t, &image, FLOAT4_FORMAT, flags);
	if (flags & hipArrayLayered) {
		image.axes = 2;
		image.sampler = "sample_layers";
	}
	return image;
}

static void release_texture(struct test *t, void *texture)
{
	CALL(t, hipDestroyTextureObject(*(hipTextureObject_t *)texture));
}

hipTextureObject_t new_texture(struct test *t, const hipResourceDesc *resource,
			       const hipTextureDesc *sampling,
			       const struct hipResourceViewDesc *view)
{
	hipTextureObject_t *texture = host_bytes(t, sizeof(hipTextureObject_t));

	CALL(t, hipCreateTextureObject(texture, resource, sampling, view));
	CHECK(t, *texture != 0);
	test_defer(t, release_texture, (void *)texture);
	return *texture;
}

void sample(struct test *t, hipFunction_t kernel, hipTextureObject_t texture, struct texel *places)
{
	const size_t bytes = SAMPLES * sizeof(*places);
	struct texel *on_device = device_copy(t, places, bytes);
	void *arguments[] = { (void *)&texture, (void *)&on_device };

	LAUNCH_FUNCTION(t, kernel, 1, SAMPLES, arguments);
	CALL(t, hipMemcpy(places, on_device, bytes, hipMemcpyDeviceToHost));
}

void check_samples(struct test *t, struct texel *samples, const struct texel *expected)
{
	for (size_t i = 0; i < SAMPLES; i++) {
		FOR_EACH (channel, samples[i].channel) {
			if (*channel > -0.5F && *channel < (float)UINT16_MAX)
				*channel = (float)(uint32_t)(*channel + 0.5F);
		}
	}
	CHECK_DATA(t, samples, expected, SAMPLES * sizeof(*samples));
}

/* The texel that stands at an index of any size, or -1 for the border, which is zero. */
static int address(int index, int side, enum hipTextureAddressMode mode)
{
	const int period = mode == hipAddressModeMirror ? 2 * side : side;
	const int phase = (index % period + period) % period;

	if (mode == hipAddressModeClamp)
		return CLAMP(index, 0, side - 1);
	if (mode == hipAddressModeBorder)
		return index == phase ? index : -1;
	return phase < side ? phase : period - 1 - phase;
}

/* The two texels that count along one axis. */
struct taps {
	int index[2], weight[2];
};

static struct taps taps_at(int quarters, int side, enum hipTextureAddressMode mode, bool is_linear)
{
	/* A texel's value belongs to its centre. */
	const int start = is_linear ? quarters - QUARTERS / 2 : quarters;
	const int beyond = (start % QUARTERS + QUARTERS) % QUARTERS;
	const int first = (start - beyond) / QUARTERS;
	const int weight = is_linear ? beyond : 0;

	return (struct taps){ { address(first, side, mode), address(first + 1, side, mode) },
			      { QUARTERS - weight, weight } };
}

static struct texel blend(const struct image *image, const struct taps taps[AXES])
{
	struct texel sum = { 0 };

	for (unsigned corner = 0; corner < 1U << AXES; corner++) {
		size_t at = 0;
		int weight = 1;

		for (unsigned axis = AXES; axis-- > 0;) {
			const int index = taps[axis].index[corner >> axis & 1];

			weight *= index < 0 ? 0 : taps[axis].weight[corner >> axis & 1];
			at = at * image->sides[axis] + (size_t)MAX(index, 0);
		}
		for (size_t i = 0; i < CHANNELS; i++)
			sum.channel[i] +=
				image->texels[at].channel[i] * (float)weight / WHOLE_WEIGHT;
	}
	return sum;
}

/* Chooses a place, never on the edge of a texel, and returns what must be found there. */
static struct texel predict(const struct image *image, const hipTextureDesc *sampling,
			    const uint16_t random[AXES], struct texel *place)
{
	struct taps taps[AXES];

	for (unsigned axis = 0; axis < AXES; axis++) {
		const int side = (int)image->sides[axis];
		/* Half are near enough to count in every mode, and the rest reach further. */
		const int margin = random[0] >> 15 ? 1 : 2 * side;
		const int quarters =
			(random[axis] % (QUARTERS * (side + 2 * margin)) | 1) - QUARTERS * margin;

		if (axis < image->axes) {
			taps[axis] = taps_at(quarters, side, sampling->addressMode[axis],
					     sampling->filterMode == hipFilterModeLinear);
			place->channel[axis] = (float)quarters / QUARTERS /
					       (sampling->normalizedCoords ? (float)side : 1);
		} else {
			taps[axis] = (struct taps){ { random[axis] % side }, { QUARTERS } };
			place->channel[axis] = (float)taps[axis].index[0];
		}
	}
	return blend(image, taps);
}

void check_sampling(struct test *t, const struct image *image, hipTextureObject_t texture,
		    const hipTextureDesc *sampling)
{
	const uint16_t *random = random_bytes(t, sizeof(*random) * AXES * SAMPLES);
	struct texel samples[SAMPLES] = { 0 };
	struct texel expected[SAMPLES];

	for (size_t i = 0; i < SAMPLES; i++)
		expected[i] = predict(image, sampling, &random[i * AXES], &samples[i]);
	sample(t, image_kernel(t, image->sampler), texture, samples);
	check_samples(t, samples, expected);
}
