/* Each call that launches one kernel. */
#include "conformance/cases/launch/launch.h"
#include "conformance/gpu/modules.h"
#include "conformance/gpu/vector_sum.h"

#define BY_HANDLE(l) \
	(l)->handle, (l)->grid, (l)->block, (l)->arguments, (l)->shared_bytes, (l)->stream
#define AFTER_GRID(l) \
	(l)->block.x, (l)->block.y, (l)->block.z, (l)->shared_bytes, (l)->stream, (l)->arguments
#define BY_FUNCTION(l) (l)->function, (l)->grid.x, (l)->grid.y, (l)->grid.z, AFTER_GRID(l)

/* AMD's extensions count a grid in threads. */
#define BY_THREADS(l)                                                        \
	(l)->function, (l)->grid.x *(l)->block.x, (l)->grid.y *(l)->block.y, \
		(l)->grid.z *(l)->block.z, AFTER_GRID(l), NULL, (l)->start, (l)->stop

static void submit_plain(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipLaunchKernel(BY_HANDLE(launch)));
	else
		CALL(t, hipLaunchKernel(BY_HANDLE(launch)));
}

static void submit_module(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipModuleLaunchKernel(BY_FUNCTION(launch), NULL));
	else
		CALL(t, hipModuleLaunchKernel(BY_FUNCTION(launch), NULL));
}

static void submit_cooperative(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipLaunchCooperativeKernel(BY_HANDLE(launch)));
	else
		CALL(t, hipLaunchCooperativeKernel(BY_HANDLE(launch)));
}

static void submit_module_cooperative(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipModuleLaunchCooperativeKernel(BY_FUNCTION(launch)));
	else
		CALL(t, hipModuleLaunchCooperativeKernel(BY_FUNCTION(launch)));
}

static void submit_ext(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipExtLaunchKernel(BY_HANDLE(launch), NULL, NULL, 0));
	else
		CALL(t, hipExtLaunchKernel(BY_HANDLE(launch), launch->start, launch->stop, 0));
}

static void submit_ext_module(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipExtModuleLaunchKernel(BY_THREADS(launch), 0));
	else
		CALL(t, hipExtModuleLaunchKernel(BY_THREADS(launch), 0));
}

static void submit_hcc_module(struct test *t, const struct launch *launch)
{
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipHccModuleLaunchKernel(BY_THREADS(launch)));
	else
		CALL(t, hipHccModuleLaunchKernel(BY_THREADS(launch)));
}

static void submit_in_steps(struct test *t, const struct launch *launch)
{
	CALL(t,
	     hipConfigureCall(launch->grid, launch->block, launch->shared_bytes, launch->stream));
	CALL(t, hipSetupArgument(launch->arguments[0], launch->argument_bytes, 0));
	if (launch->is_wrong)
		CHECK_REFUSED(t, hipLaunchByPtr(launch->handle));
	else
		CALL(t, hipLaunchByPtr(launch->handle));
}

#define LAUNCH_CASES(call, need, ...)                                                         \
	static const struct launcher launcher_of_##call = { __VA_ARGS__ };                    \
	CASE(Unit_##call##_Positive_Basic,                                                    \
	     .summary = "A kernel waits its turn, with its arguments and shared memory.",     \
	     .calls = #call, .needs = (need))                                                 \
	{                                                                                     \
		check_launch_order(t, &launcher_of_##call);                                   \
	}                                                                                     \
	CASE(Unit_##call##_Positive_Parameters,                                               \
	     .summary = "Each thread of a grid of any shape runs once, and knows its place.", \
	     .calls = #call, .needs = (need))                                                 \
	{                                                                                     \
		check_launch_shapes(t, &launcher_of_##call);                                  \
	}                                                                                     \
	CASE(Unit_##call##_Negative_Parameters,                                               \
	     .summary = "An empty or oversized launch, or one with no kernel, is refused.",   \
	     .calls = #call, .needs = (need))                                                 \
	{                                                                                     \
		check_launch_refusals(t, &launcher_of_##call);                                \
	}

LAUNCH_CASES(hipLaunchKernel, 0, .submit = submit_plain)
LAUNCH_CASES(hipModuleLaunchKernel, 0, .submit = submit_module)
LAUNCH_CASES(hipLaunchCooperativeKernel, NEED_COOPERATIVE_LAUNCH, .submit = submit_cooperative,
	     .is_cooperative = true)
LAUNCH_CASES(hipModuleLaunchCooperativeKernel, NEED_COOPERATIVE_LAUNCH,
	     .submit = submit_module_cooperative, .is_cooperative = true)
LAUNCH_CASES(hipExtLaunchKernel, NEED_AMD, .submit = submit_ext, .records_events = true)
LAUNCH_CASES(hipExtModuleLaunchKernel, NEED_AMD, .submit = submit_ext_module,
	     .records_events = true)
LAUNCH_CASES(hipHccModuleLaunchKernel, NEED_AMD, .submit = submit_hcc_module,
	     .records_events = true)

CASE(Unit_hipLaunchByPtr_Positive_Basic,
     .summary = "A kernel runs with the shape and the arguments that two earlier calls have set.",
     .calls = "hipConfigureCall hipSetupArgument hipLaunchByPtr", .needs = NEED_AMD)
{
	const struct launcher launcher = { .submit = submit_in_steps };

	check_launch_order(t, &launcher);
	check_launch_shapes(t, &launcher);
	check_launch_refusals(t, &launcher);
}

CASE(Unit_hipLaunchKernel_Positive_LongestGrids,
     .summary = "Every block runs in a grid that is 65,535 or more long, along each axis.",
     .calls = "hipLaunchKernel")
{
	check_longest_grids(t, &launcher_of_hipLaunchKernel);
}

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
