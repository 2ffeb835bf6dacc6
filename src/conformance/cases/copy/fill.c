/* Fills, which are transfers with no source. */
#include "conformance/cases/copy/transfer.h"

/* Pinned memory is the only kind on the host that every device can write. */
#define FILLABLE (PINNED | DEVICE)

FORM(hipMemset, SetMemoryWithOffset, Negative_Parameters, 1, NOWHERE, FILLABLE, 0)
{
	ISSUE(t, op, hipMemset(box_start(&op->to), (int)op->value, op->extent.width));
}

ORDER_CASE(hipMemset)

FORM(hipMemsetAsync, SetMemoryWithOffset, Negative_Parameters, 1, NOWHERE, FILLABLE, ASYNC)
{
	ISSUE(t, op,
	      hipMemsetAsync(box_start(&op->to), (int)op->value, op->extent.width, op->stream));
}

ORDER_CASE(hipMemsetAsync)

FORM(hipMemsetD8, ValidBuffer, InvalidArg, 1, NOWHERE, FILLABLE, 0)
{
	ISSUE(t, op, hipMemsetD8(box_start(&op->to), (uint8_t)op->value, op->extent.width));
}

FORM(hipMemsetD8Async, ValidBuffer, InvalidArg, 1, NOWHERE, FILLABLE, ASYNC)
{
	ISSUE(t, op,
	      hipMemsetD8Async(box_start(&op->to), (uint8_t)op->value, op->extent.width,
			       op->stream));
}

ORDER_CASE(hipMemsetD8Async)

FORM(hipMemsetD16, ValidBuffer, InvalidArg, 1, NOWHERE, FILLABLE, FILLS_16_BITS)
{
	ISSUE(t, op,
	      hipMemsetD16(box_start(&op->to), (uint16_t)op->value,
			   op->extent.width / sizeof(uint16_t)));
}

FORM(hipMemsetD16Async, ValidBuffer, InvalidArg, 1, NOWHERE, FILLABLE, FILLS_16_BITS | ASYNC)
{
	ISSUE(t, op,
	      hipMemsetD16Async(box_start(&op->to), (uint16_t)op->value,
				op->extent.width / sizeof(uint16_t), op->stream));
}

ORDER_CASE(hipMemsetD16Async)

FORM(hipMemsetD32, ValidBuffer, InvalidArg, 1, NOWHERE, FILLABLE, FILLS_32_BITS)
{
	ISSUE(t, op,
	      hipMemsetD32(box_start(&op->to), (int)op->value, op->extent.width / sizeof(int)));
}

FORM(hipMemsetD32Async, ValidBuffer, InvalidArg, 1, NOWHERE, FILLABLE, FILLS_32_BITS | ASYNC)
{
	ISSUE(t, op,
	      hipMemsetD32Async(box_start(&op->to), (int)op->value, op->extent.width / sizeof(int),
				op->stream));
}

ORDER_CASE(hipMemsetD32Async)

FORM(hipMemset2D, BasicFunctional, Negative_InvalidSizes, 2, NOWHERE, FILLABLE, 0)
{
	ISSUE(t, op,
	      hipMemset2D(box_start(&op->to), op->to.block.width, (int)op->value, op->extent.width,
			  op->extent.height));
}

FORM(hipMemset2DAsync, BasicFunctional, Negative_InvalidSizes, 2, NOWHERE, FILLABLE, ASYNC)
{
	ISSUE(t, op,
	      hipMemset2DAsync(box_start(&op->to), op->to.block.width, (int)op->value,
			       op->extent.width, op->extent.height, op->stream));
}

ORDER_CASE(hipMemset2DAsync)

static hipPitchedPtr from_corner(const struct transfer *op)
{
	return (hipPitchedPtr){ box_start(&op->to), op->to.block.width, op->extent.width,
				op->to.block.height };
}

FORM(hipMemset3D, BasicFunctional, Negative_InvalidSizes, 3, NOWHERE, FILLABLE, 0)
{
	ISSUE(t, op, hipMemset3D(from_corner(op), (int)op->value, op->extent));
}

FORM(hipMemset3DAsync, BasicFunctional, Negative_InvalidSizes, 3, NOWHERE, FILLABLE, ASYNC)
{
	ISSUE(t, op, hipMemset3DAsync(from_corner(op), (int)op->value, op->extent, op->stream));
}

ORDER_CASE(hipMemset3DAsync)
