/* A module's kernel may take its arguments as one buffer. */
#include "conformance/gpu/modules.h"
#include "conformance/gpu/vector_sum.h"

CASE(Unit_hipModuleLaunchKernel_Fntl,
     .summary = "Arguments may come packed in a buffer, but not both packed and one by one.",
     .calls = "hipModuleLaunchKernel")
{
	hipFunction_t function = load_function(t, BUNDLE_CASE_KERNELS, "add_words");
	struct vector_sum *sum = new_sum(t);
	size_t bytes = sizeof(sum->addition);
	void *one_by_one[] = { &sum->addition };
	void *packed[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &sum->addition,
			   HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes, HIP_LAUNCH_PARAM_END };

	queue_upload(t, sum, NULL);
	CHECK_STATUS(t,
		     hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, one_by_one, packed),
		     hipErrorInvalidValue);
	CALL(t, hipModuleLaunchKernel(function, GRID_BLOCKS, 1, 1, BLOCK_THREADS, 1, 1, 0, NULL,
				      NULL, packed));
	CHECK_DEVICE_DATA(t, sum->device_result, sum->expected, SUM_BYTES);
}
