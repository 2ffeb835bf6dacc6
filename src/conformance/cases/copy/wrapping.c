/* The older copies that treat the rows of an array as one run of bytes. */
#include "conformance/cases/copy/box.h"

/* Both vendors discourage these calls, but keep them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define ROW_BYTES (24 * sizeof(float))
#define ROWS 9

static const hipExtent block = { ROW_BYTES, ROWS, 1 };

static const struct run {
	size_t x, y, bytes;
} runs[] = {
	{ 0, 0, ROWS * ROW_BYTES },
	{ 8, 2, 20 },
	{ 40, 3, 2 * ROW_BYTES + 12 },
};

/* HIP takes the shape of the copy from the array's, and so can copy only all of it. */
static const size_t run_count = BY_VENDOR(1, G_N_ELEMENTS(runs));

static void check_runs(struct test *t, enum place place, bool goes_to_array)
{
	for (const struct run *run = runs; run < runs + run_count; run++) {
		const struct box array = new_box(t, ARRAY, block, 2);
		const struct box linear = new_box(t, place, block, 2);
		uint8_t *in_array = array.model + run->y * ROW_BYTES + run->x;

		test_context(t, "%zu bytes, with %s", run->bytes, place_name(place));
		if (goes_to_array) {
			CALL(t, hipMemcpyToArray(array.array, run->x, run->y, linear.memory,
						 run->bytes, hipMemcpyDefault));
			memcpy(in_array, linear.model, run->bytes);
		} else {
			CALL(t, hipMemcpyFromArray(linear.memory, array.array, run->x, run->y,
						   run->bytes, hipMemcpyDefault));
			memcpy(linear.model, in_array, run->bytes);
		}
		CHECK_BLOCK(t, &linear);
		CHECK_BLOCK(t, &array);
	}
}

CASE(Unit_hipMemcpyToArray_Positive_Basic,
     .summary =
	     "A run of bytes fills an array row by row, and one that would overrun it is refused.",
     .calls = "hipMemcpyToArray", .needs = NEED_IMAGES)
{
	const struct box array = new_box(t, ARRAY, block, 2);

	CHECK_STATUS(t,
		     hipMemcpyToArray(array.array, 0, 1, array.model, ROWS * ROW_BYTES,
				      hipMemcpyHostToDevice),
		     hipErrorInvalidValue);
	check_runs(t, PAGEABLE, true);
	check_runs(t, DEVICE, true);
}

CASE(Unit_hipMemcpyFromArray_Positive_Basic,
     .summary = "An array's rows are read as a run of bytes, and one that would overrun it is "
		"refused.",
     .calls = "hipMemcpyFromArray", .needs = NEED_IMAGES)
{
	const struct box array = new_box(t, ARRAY, block, 2);

	CHECK_STATUS(t,
		     hipMemcpyFromArray(array.model, array.array, 0, 1, ROWS * ROW_BYTES,
					hipMemcpyDeviceToHost),
		     hipErrorInvalidValue);
	check_runs(t, PAGEABLE, false);
	check_runs(t, DEVICE, false);
}
