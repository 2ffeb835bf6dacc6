/* One call launches a kernel on each of two GPUs. CUDA is dropping such calls. */
#include "conformance/gpu/modules.h"
#include "conformance/gpu/vector_sum.h"

enum {
	GPUS = 2,
	NO_SUCH_FLAGS = 0x100,
};

#define NEEDS (NEED_AMD | NEED_TWO_GPUS)

struct launches {
	struct vector_sum *sums[GPUS];
	void *arguments[GPUS];
	hipLaunchParams of_kernels[GPUS];
	hipFunctionLaunchParams of_functions[GPUS];
};

/* Some releases of HIP take the entries only in the order of the GPUs, from the first. */
static struct launches *new_launches(struct test *t)
{
	struct launches *all = host_bytes(t, sizeof(*all));

	for (int gpu = 0; gpu < GPUS; gpu++) {
		CALL(t, hipSetDevice(gpu));

		hipStream_t stream = new_stream(t);
		void **arguments = &all->arguments[gpu];

		all->sums[gpu] = new_sum(t);
		*arguments = &all->sums[gpu]->addition;
		queue_upload(t, all->sums[gpu], stream);
		all->of_kernels[gpu] =
			(hipLaunchParams){ HANDLE(add_words), DIM(2), DIM(BLOCK_THREADS),
					   arguments,	      0,      stream };
		all->of_functions[gpu] =
			(hipFunctionLaunchParams){ load_function(t, BUNDLE_CASE_KERNELS,
								 "add_words"),
						   2,
						   1,
						   1,
						   BLOCK_THREADS,
						   1,
						   1,
						   0,
						   stream,
						   arguments };
	}
	return all;
}

static void check_sums(struct test *t, const struct launches *all)
{
	for (int gpu = 0; gpu < GPUS; gpu++) {
		test_context(t, "GPU %d", gpu);
		CALL(t, hipStreamSynchronize(all->of_kernels[gpu].stream));
		CHECK_DEVICE_DATA(t, all->sums[gpu]->device_result, all->sums[gpu]->expected,
				  SUM_BYTES);
	}
}

#define SUMMARY \
	"Each GPU runs its own entry. Unknown flags, or two entries for one GPU, are refused."

CASE(Unit_hipExtLaunchMultiKernelMultiDevice_Positive_Basic, .summary = SUMMARY,
     .calls = "hipExtLaunchMultiKernelMultiDevice", .needs = NEEDS)
{
	struct launches *all = new_launches(t);
	hipLaunchParams twice[] = { all->of_kernels[0], all->of_kernels[0] };

	CHECK_REFUSED(t, hipExtLaunchMultiKernelMultiDevice(twice, GPUS, 0));
	CHECK_REFUSED(t, hipExtLaunchMultiKernelMultiDevice(all->of_kernels, GPUS, NO_SUCH_FLAGS));
	CALL(t, hipExtLaunchMultiKernelMultiDevice(all->of_kernels, GPUS, 0));
	check_sums(t, all);
}

static void require_cooperation(struct test *t)
{
	if (!device_attribute(t, hipDeviceAttributeCooperativeMultiDeviceLaunch))
		test_skip(t, "needs cooperative launches on many GPUs, but the device reports no "
			     "support");
}

CASE(Unit_hipLaunchCooperativeKernelMultiDevice_Positive_Basic, .summary = SUMMARY,
     .calls = "hipLaunchCooperativeKernelMultiDevice", .needs = NEEDS)
{
	require_cooperation(t);

	struct launches *all = new_launches(t);
	hipLaunchParams twice[] = { all->of_kernels[0], all->of_kernels[0] };

	CHECK_REFUSED(t, hipLaunchCooperativeKernelMultiDevice(twice, GPUS, 0));
	CHECK_REFUSED(t,
		      hipLaunchCooperativeKernelMultiDevice(all->of_kernels, GPUS, NO_SUCH_FLAGS));
	CALL(t, hipLaunchCooperativeKernelMultiDevice(all->of_kernels, GPUS, 0));
	check_sums(t, all);
}

CASE(Unit_hipModuleLaunchCooperativeKernelMultiDevice_Positive_Basic, .summary = SUMMARY,
     .calls = "hipModuleLaunchCooperativeKernelMultiDevice", .needs = NEEDS)
{
	require_cooperation(t);

	struct launches *all = new_launches(t);
	hipFunctionLaunchParams twice[] = { all->of_functions[0], all->of_functions[0] };

	CHECK_REFUSED(t, hipModuleLaunchCooperativeKernelMultiDevice(twice, GPUS, 0));
	CHECK_REFUSED(t, hipModuleLaunchCooperativeKernelMultiDevice(all->of_functions, GPUS,
								     NO_SUCH_FLAGS));
	CALL(t, hipModuleLaunchCooperativeKernelMultiDevice(all->of_functions, GPUS, 0));
	check_sums(t, all);
}
