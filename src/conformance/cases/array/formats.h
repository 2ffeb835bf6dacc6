/* The elements that an array can have, as the runtime and as the driver describe them. */
#ifndef GPUVET_CONFORMANCE_CASES_ARRAY_FORMATS_H
#define GPUVET_CONFORMANCE_CASES_ARRAY_FORMATS_H

#include "conformance/cases/copy/box.h"

struct element {
	hipChannelFormatKind kind;
	int bits;
	hipArray_Format format;
	unsigned channels;
};

struct array_shape {
	struct element element;
	hipExtent extent;
	unsigned flags;
};

#define FLOATS { hipChannelFormatKindFloat, 32, HIP_AD_FORMAT_FLOAT, 1 }

size_t element_size(const struct element *element);
hipChannelFormatDesc runtime_format(const struct element *element);
HIP_ARRAY3D_DESCRIPTOR driver_descriptor(const struct array_shape *shape);

void name_shape(struct test *t, const struct array_shape *shape);

#endif
