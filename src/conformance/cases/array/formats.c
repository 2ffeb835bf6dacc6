#include "conformance/cases/array/formats.h"

size_t element_size(const struct element *element)
{
	return (size_t)element->bits / 8 * element->channels;
}

hipChannelFormatDesc runtime_format(const struct element *element)
{
	int bits[4] = { 0 };

	for (unsigned i = 0; i < element->channels; i++)
		bits[i] = element->bits;
	return (hipChannelFormatDesc){ bits[0], bits[1], bits[2], bits[3], element->kind };
}

HIP_ARRAY3D_DESCRIPTOR driver_descriptor(const struct array_shape *shape)
{
	return (HIP_ARRAY3D_DESCRIPTOR){ shape->extent.width,	  shape->extent.height,
					 shape->extent.depth,	  shape->element.format,
					 shape->element.channels, shape->flags };
}

void name_shape(struct test *t, const struct array_shape *shape)
{
	test_context(t, "%zu x %zu x %zu with flags %u, of %u channels in format 0x%x",
		     shape->extent.width, shape->extent.height, shape->extent.depth, shape->flags,
		     shape->element.channels, (unsigned)shape->element.format);
}
