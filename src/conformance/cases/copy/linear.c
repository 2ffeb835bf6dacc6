/* Copies of one run of bytes. */
#include "conformance/cases/copy/transfer.h"

FORM(hipMemcpy, Positive_Basic, Negative_Parameters, 1, LINEAR, LINEAR, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpy(box_start(&op->to), box_start(&op->from), op->extent.width, op->kind));
}

ORDER_CASE(hipMemcpy)

FORM(hipMemcpyAsync, Positive_Basic, Negative_Parameters, 1, LINEAR, LINEAR, TAKES_KIND | ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyAsync(box_start(&op->to), box_start(&op->from), op->extent.width, op->kind,
			     op->stream));
}

ORDER_CASE(hipMemcpyAsync)

FORM(hipMemcpyWithStream, Positive_Basic, Negative_Parameters, 1, LINEAR, LINEAR,
     TAKES_KIND | TAKES_STREAM)
{
	ISSUE(t, op,
	      hipMemcpyWithStream(box_start(&op->to), box_start(&op->from), op->extent.width,
				  op->kind, op->stream));
}

ORDER_CASE(hipMemcpyWithStream)

FORM(hipMemcpyHtoD, Positive_Basic, Negative_Parameters, 1, HOST, DEVICE, 0)
{
	ISSUE(t, op, hipMemcpyHtoD(box_start(&op->to), box_start(&op->from), op->extent.width));
}

FORM(hipMemcpyHtoDAsync, Positive_Basic, Negative_Parameters, 1, HOST, DEVICE, ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyHtoDAsync(box_start(&op->to), box_start(&op->from), op->extent.width,
				 op->stream));
}

ORDER_CASE(hipMemcpyHtoDAsync)

FORM(hipMemcpyDtoH, Positive_Basic, Negative_Parameters, 1, DEVICE, HOST, 0)
{
	ISSUE(t, op, hipMemcpyDtoH(box_start(&op->to), box_start(&op->from), op->extent.width));
}

FORM(hipMemcpyDtoHAsync, Positive_Basic, Negative_Parameters, 1, DEVICE, HOST, ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyDtoHAsync(box_start(&op->to), box_start(&op->from), op->extent.width,
				 op->stream));
}

ORDER_CASE(hipMemcpyDtoHAsync)

FORM(hipMemcpyDtoD, Positive_Basic, Negative_Parameters, 1, DEVICE, DEVICE, 0)
{
	ISSUE(t, op, hipMemcpyDtoD(box_start(&op->to), box_start(&op->from), op->extent.width));
}

FORM(hipMemcpyDtoDAsync, Positive_Basic, Negative_Parameters, 1, DEVICE, DEVICE, ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyDtoDAsync(box_start(&op->to), box_start(&op->from), op->extent.width,
				 op->stream));
}

ORDER_CASE(hipMemcpyDtoDAsync)

FORM(hipMemcpyToSymbol, Positive_Basic, Negative_Parameters, 1, LINEAR, SYMBOL, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpyToSymbol(op->to.symbol, box_start(&op->from), op->extent.width,
				op->to.corner.x, op->kind));
}

FORM(hipMemcpyToSymbolAsync, Positive_Basic, Negative_Parameters, 1, LINEAR, SYMBOL,
     TAKES_KIND | ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyToSymbolAsync(op->to.symbol, box_start(&op->from), op->extent.width,
				     op->to.corner.x, op->kind, op->stream));
}

ORDER_CASE(hipMemcpyToSymbolAsync)

FORM(hipMemcpyFromSymbol, Positive_Basic, Negative_Parameters, 1, SYMBOL, LINEAR, TAKES_KIND)
{
	ISSUE(t, op,
	      hipMemcpyFromSymbol(box_start(&op->to), op->from.symbol, op->extent.width,
				  op->from.corner.x, op->kind));
}

FORM(hipMemcpyFromSymbolAsync, Positive_Basic, Negative_Parameters, 1, SYMBOL, LINEAR,
     TAKES_KIND | ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyFromSymbolAsync(box_start(&op->to), op->from.symbol, op->extent.width,
				       op->from.corner.x, op->kind, op->stream));
}

ORDER_CASE(hipMemcpyFromSymbolAsync)

/* The asynchronous forms for arrays take only pinned memory. */

FORM(hipMemcpyHtoA, Positive_Default, Negative_Parameters, 1, HOST, ARRAY, 0)
{
	ISSUE(t, op,
	      hipMemcpyHtoA(op->to.array, op->to.corner.x, box_start(&op->from), op->extent.width));
}

FORM(hipMemcpyHtoAAsync, Basic, Negative_Parameters, 1, PINNED, ARRAY, ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyHtoAAsync(op->to.array, op->to.corner.x, box_start(&op->from),
				 op->extent.width, op->stream));
}

ORDER_CASE(hipMemcpyHtoAAsync)

FORM(hipMemcpyAtoH, Positive_Default, Negative_Parameters, 1, ARRAY, HOST, 0)
{
	ISSUE(t, op,
	      hipMemcpyAtoH(box_start(&op->to), op->from.array, op->from.corner.x,
			    op->extent.width));
}

FORM(hipMemcpyAtoHAsync, Basic, Negative_Parameters, 1, ARRAY, PINNED, ASYNC)
{
	ISSUE(t, op,
	      hipMemcpyAtoHAsync(box_start(&op->to), op->from.array, op->from.corner.x,
				 op->extent.width, op->stream));
}

ORDER_CASE(hipMemcpyAtoHAsync)

FORM(hipMemcpyDtoA, Basic, Negative_Parameters, 1, DEVICE, ARRAY, 0)
{
	ISSUE(t, op,
	      hipMemcpyDtoA(op->to.array, op->to.corner.x, box_start(&op->from), op->extent.width));
}

FORM(hipMemcpyAtoD, Basic, Negative_Parameters, 1, ARRAY, DEVICE, 0)
{
	ISSUE(t, op,
	      hipMemcpyAtoD(box_start(&op->to), op->from.array, op->from.corner.x,
			    op->extent.width));
}

FORM(hipMemcpyAtoA, Basic, Negative_Parameters, 1, ARRAY, ARRAY, 0)
{
	ISSUE(t, op,
	      hipMemcpyAtoA(op->to.array, op->to.corner.x, op->from.array, op->from.corner.x,
			    op->extent.width));
}

CASE(Unit_hipMemcpy_Positive_Large,
     .summary = "Pageable data that takes several of a runtime's staging buffers arrives whole.",
     .calls = "hipMemcpy")
{
	const size_t bytes = 5 * MIB + 13;
	const void *data = random_bytes(t, bytes);

	CHECK_DEVICE_DATA(t, device_copy(t, data, bytes), data, bytes);
}
