/*
 * Images for the texture and surface cases, and the kernels that read them. Those are compiled at
 * run time, since on AMD they need ROCm's device library.
 */
#ifndef GPUVET_CONFORMANCE_CASES_TEXTURE_IMAGE_H
#define GPUVET_CONFORMANCE_CASES_TEXTURE_IMAGE_H

#include "conformance/gpu/modules.h"

enum {
	CHANNELS = 4,
	AXES = 3,
};

/* Also a place to sample at. */
struct texel {
	float channel[CHANNELS];
};

#define FLOAT4_FORMAT ((hipChannelFormatDesc){ 32, 32, 32, 32, hipChannelFormatKindFloat })

struct image {
	hipExtent extent;    /* 0 along the axes that it lacks. */
	size_t sides[AXES];  /* 1 along those. */
	size_t count, bytes; /* Of its texels. */
	unsigned axes;	     /* Those that a sampler filters along, which layers are not. */
	struct texel *texels;
	hipResourceDesc resource;
	const char *sampler; /* The kernel for it. */
};

/* On the host alone. Filtering its texels at quarter positions gives whole numbers. */
struct image new_image(struct test *t, hipExtent extent);

struct image new_array_image(struct test *t, hipExtent extent, unsigned flags);

/* The same texels in a new array, which may take their bits for another format. */
hipResourceDesc array_holding(struct test *t, const struct image *image,
			      hipChannelFormatDesc format, unsigned flags);

hipTextureObject_t new_texture(struct test *t, const hipResourceDesc *resource,
			       const hipTextureDesc *sampling,
			       const struct hipResourceViewDesc *view);

/* See image.c. */
hipFunction_t image_kernel(struct test *t, const char *name);

enum {
	SAMPLES = BLOCK_THREADS
};

/* Turns SAMPLES places into what the kernel finds there. */
void sample(struct test *t, hipFunction_t kernel, hipTextureObject_t texture, struct texel *places);

/* Filters are not exact, so this rounds the samples to whole numbers first. */
void check_samples(struct test *t, struct texel *samples, const struct texel *expected);

/* At random places in and around the image, against a model of the sampler. */
void check_sampling(struct test *t, const struct image *image, hipTextureObject_t texture,
		    const hipTextureDesc *sampling);

#endif
