/* Copies of rows and slices. */
#include "conformance/cases/copy/transfer.h"

FORM(hipMemcpy2D, Positive_Basic, Negative_Parameters, 2, LINEAR, LINEAR, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpy2D(box_start(&op->to), op->to.block.width, box_start(&op->from),
			  op->from.block.width, op->extent.width, op->extent.height, op->kind));
}

ORDER_CASE(hipMemcpy2D)

FORM(hipMemcpy2DAsync, Positive_Basic, Negative_Parameters, 2, LINEAR, LINEAR, TAKES_KIND | ASYNC)
{
	ISSUE(t, op,
	      hipMemcpy2DAsync(box_start(&op->to), op->to.block.width, box_start(&op->from),
			       op->from.block.width, op->extent.width, op->extent.height, op->kind,
			       op->stream));
}

ORDER_CASE(hipMemcpy2DAsync)

FORM(hipMemcpy2DToArray, Positive_Default, Negative_Parameters, 2, LINEAR, ARRAY, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpy2DToArray(op->to.array, op->to.corner.x, op->to.corner.y,
				 box_start(&op->from), op->from.block.width, op->extent.width,
				 op->extent.height, op->kind));
}

FORM(hipMemcpy2DToArrayAsync, Positive_Default, Negative_Parameters, 2, LINEAR, ARRAY,
     TAKES_KIND | ASYNC)
{
	ISSUE(t, op,
	      hipMemcpy2DToArrayAsync(op->to.array, op->to.corner.x, op->to.corner.y,
				      box_start(&op->from), op->from.block.width, op->extent.width,
				      op->extent.height, op->kind, op->stream));
}

ORDER_CASE(hipMemcpy2DToArrayAsync)

FORM(hipMemcpy2DFromArray, Positive_Default, Negative_Parameters, 2, ARRAY, LINEAR, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpy2DFromArray(box_start(&op->to), op->to.block.width, op->from.array,
				   op->from.corner.x, op->from.corner.y, op->extent.width,
				   op->extent.height, op->kind));
}

FORM(hipMemcpy2DFromArrayAsync, Positive_Default, Negative_Parameters, 2, ARRAY, LINEAR,
     TAKES_KIND | ASYNC)
{
	ISSUE(t, op,
	      hipMemcpy2DFromArrayAsync(box_start(&op->to), op->to.block.width, op->from.array,
					op->from.corner.x, op->from.corner.y, op->extent.width,
					op->extent.height, op->kind, op->stream));
}

ORDER_CASE(hipMemcpy2DFromArrayAsync)

FORM(hipMemcpy2DArrayToArray, Positive_Default, Negative_Parameters, 2, ARRAY, ARRAY, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpy2DArrayToArray(op->to.array, op->to.corner.x, op->to.corner.y,
				      op->from.array, op->from.corner.x, op->from.corner.y,
				      op->extent.width, op->extent.height, op->kind));
}

/*
 * Beside an array, CUDA refuses an x in linear memory that fits when it is counted in bytes, as
 * its documentation asks. There the pointer moves instead.
 */
static size_t x_in_pointer(const struct box *box, const struct transfer *op)
{
	return !IS_AMD && box->place != ARRAY && (op->from.array || op->to.array) ? box->corner.x
										  : 0;
}

/* In an array x counts elements, and so does the width of a copy that has one at either end. */
static hipPos position_in(const struct box *box, const struct transfer *op)
{
	return (hipPos){ box->corner.x / box->element_bytes - x_in_pointer(box, op), box->corner.y,
			 box->corner.z };
}

static hipPitchedPtr pointer_to(const struct box *box, const struct transfer *op)
{
	if (box->place == ARRAY)
		return (hipPitchedPtr){ 0 };
	return (hipPitchedPtr){ box->memory ? box->memory + x_in_pointer(box, op) : NULL,
				box->block.width, MAX(box->block.width, op->extent.width),
				box->block.height };
}

static hipMemcpy3DParms runtime_copy(const struct transfer *op)
{
	return (hipMemcpy3DParms){
		.srcArray = op->from.array,
		.srcPos = position_in(&op->from, op),
		.srcPtr = pointer_to(&op->from, op),
		.dstArray = op->to.array,
		.dstPos = position_in(&op->to, op),
		.dstPtr = pointer_to(&op->to, op),
		.extent = { op->extent.width / MAX(op->from.element_bytes, op->to.element_bytes),
			    op->extent.height, op->extent.depth },
		.kind = op->kind,
	};
}

FORM(hipMemcpy3D, Positive_Basic, Negative_Parameters, 3, LINEAR | ARRAY, LINEAR | ARRAY,
     TAKES_KIND)
{
	const hipMemcpy3DParms copy = runtime_copy(op);

	ISSUE(t, op, hipMemcpy3D(&copy));
}

ARRAY_CASE(hipMemcpy3D)
ORDER_CASE(hipMemcpy3D)

FORM(hipMemcpy3DAsync, Positive_Basic, Negative_Parameters, 3, LINEAR | ARRAY, LINEAR | ARRAY,
     TAKES_KIND | ASYNC)
{
	const hipMemcpy3DParms copy = runtime_copy(op);

	ISSUE(t, op, hipMemcpy3DAsync(&copy, op->stream));
}

ARRAY_CASE(hipMemcpy3DAsync)
ORDER_CASE(hipMemcpy3DAsync)

/* The driver's forms take no direction, but can be left to find out what each pointer is. */
static hipMemoryType type_of(const struct box *box, const struct transfer *op)
{
	if (box->place == ARRAY)
		return hipMemoryTypeArray;
	if (op->kind == hipMemcpyDefault && box->place != PAGEABLE)
		return hipMemoryTypeUnified;
	return box->place == DEVICE ? hipMemoryTypeDevice : hipMemoryTypeHost;
}

/* The fields for one end that the descriptions for two and three dimensions share. */
#define DRIVER_END(end, box)                                               \
	.end##XInBytes = (box).corner.x, .end##Y = (box).corner.y,         \
	.end##MemoryType = type_of(&(box), op), .end##Host = (box).memory, \
	.end##Device = (box).memory, .end##Array = (box).array, .end##Pitch = (box).block.width

static hip_Memcpy2D driver_copy_2d(const struct transfer *op)
{
	return (hip_Memcpy2D){ DRIVER_END(src, op->from), DRIVER_END(dst, op->to),
			       .WidthInBytes = op->extent.width, .Height = op->extent.height };
}

static HIP_MEMCPY3D driver_copy_3d(const struct transfer *op)
{
	return (HIP_MEMCPY3D){
		DRIVER_END(src, op->from),
		.srcZ = op->from.corner.z,
		.srcHeight = op->from.block.height,
		DRIVER_END(dst, op->to),
		.dstZ = op->to.corner.z,
		.dstHeight = op->to.block.height,
		.WidthInBytes = op->extent.width,
		.Height = op->extent.height,
		.Depth = op->extent.depth,
	};
}

FORM(hipMemcpyParam2D, Positive_Basic, Negative_Parameters, 2, LINEAR | ARRAY, LINEAR | ARRAY,
     NEEDS_ALIGNED_PITCH)
{
	const hip_Memcpy2D copy = driver_copy_2d(op);

	ISSUE(t, op, hipMemcpyParam2D(&copy));
}

ARRAY_CASE(hipMemcpyParam2D)

FORM(hipMemcpyParam2DAsync, Positive_Basic, Negative_Parameters, 2, LINEAR | ARRAY, LINEAR | ARRAY,
     NEEDS_ALIGNED_PITCH | ASYNC)
{
	const hip_Memcpy2D copy = driver_copy_2d(op);

	ISSUE(t, op, hipMemcpyParam2DAsync(&copy, op->stream));
}

ARRAY_CASE(hipMemcpyParam2DAsync)
ORDER_CASE(hipMemcpyParam2DAsync)

FORM(hipDrvMemcpy2DUnaligned, Positive_Basic, Negative_Parameters, 2, LINEAR | ARRAY,
     LINEAR | ARRAY, 0)
{
	const hip_Memcpy2D copy = driver_copy_2d(op);

	ISSUE(t, op, hipDrvMemcpy2DUnaligned(&copy));
}

ARRAY_CASE(hipDrvMemcpy2DUnaligned)

FORM(hipDrvMemcpy3D, Positive_Basic, Negative_Parameters, 3, LINEAR | ARRAY, LINEAR | ARRAY, 0)
{
	const HIP_MEMCPY3D copy = driver_copy_3d(op);

	ISSUE(t, op, hipDrvMemcpy3D(&copy));
}

ARRAY_CASE(hipDrvMemcpy3D)

FORM(hipDrvMemcpy3DAsync, Positive_Basic, Negative_Parameters, 3, LINEAR | ARRAY, LINEAR | ARRAY,
     ASYNC)
{
	const HIP_MEMCPY3D copy = driver_copy_3d(op);

	ISSUE(t, op, hipDrvMemcpy3DAsync(&copy, op->stream));
}

ARRAY_CASE(hipDrvMemcpy3DAsync)
ORDER_CASE(hipDrvMemcpy3DAsync)
