/* Every call that launches a kernel must pass the same three checks. */
#include "conformance/gpu/modules.h"
#include "conformance/kernels/threads.h"

struct launch {
	const void *handle;
	hipFunction_t function;
	dim3 grid, block;
	void **arguments;
	unsigned shared_bytes;
	hipStream_t stream;
	hipEvent_t start, stop;
	bool is_wrong;
};

struct form {
	void (*submit)(struct test *t, const struct launch *launch);
	bool is_cooperative;
	bool records_events;
};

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

#define NEW_LAUNCH(t, kernel)                                                         \
	((struct launch){ .handle = HANDLE(kernel),                                   \
			  .function = load_function(t, BUNDLE_CASE_KERNELS, #kernel), \
			  .grid = DIM(1),                                             \
			  .block = DIM(BLOCK_THREADS) })

/* The words arrive behind a gate, so a kernel that jumps the queue reverses only zeros. */
static void check_order_and_shared_memory(struct test *t, const struct form *form)
{
	enum {
		WORDS = REVERSE_STATIC_WORDS + 3001,
		BYTES = WORDS * sizeof(uint32_t),
	};
	const uint32_t *source = pinned_copy(t, random_bytes(t, BYTES), BYTES);
	uint32_t *reversed = host_bytes(t, BYTES);
	struct reverse_in_shared job = { device_bytes(t, BYTES), WORDS };
	struct launch launch = NEW_LAUNCH(t, reverse_in_shared);
	float elapsed_ms = -1;

	for (size_t i = 0; i < WORDS; i++)
		reversed[i] = source[WORDS - 1 - i];
	launch.arguments = (void *[]){ &job };
	launch.shared_bytes = BYTES - REVERSE_STATIC_WORDS * sizeof(uint32_t);
	launch.stream = new_stream(t);
	launch.start = new_event(t, hipEventDefault);
	launch.stop = new_event(t, hipEventDefault);

	struct gate *gate = close_gate(t, launch.stream);

	CALL(t, hipMemcpyAsync(job.words, source, BYTES, hipMemcpyHostToDevice, launch.stream));
	/* AMD's cooperative launches may wait for their stream. */
	open_gate_soon(t, gate);
	form->submit(t, &launch);
	/* The call has copied its arguments. */
	job.count = 0;
	if (form->records_events) {
		CALL(t, hipEventSynchronize(launch.stop));
		CALL(t, hipEventElapsedTime(&elapsed_ms, launch.start, launch.stop));
		CHECK_GE(t, elapsed_ms, 0);
	} else {
		CALL(t, hipStreamSynchronize(launch.stream));
	}
	CHECK_DEVICE_DATA(t, job.words, reversed, BYTES);
}

struct shape {
	dim3 grid, block;
};

static void take_shape(struct test *t, struct launch *launch, const struct shape *shape)
{
	launch->grid = shape->grid;
	launch->block = shape->block;
	test_context(t, "%u x %u x %u blocks of %u x %u x %u", shape->grid.x, shape->grid.y,
		     shape->grid.z, shape->block.x, shape->block.y, shape->block.z);
}

static size_t volume(dim3 size)
{
	return (size_t)size.x * size.y * size.z;
}

static void locate(uint16_t place[3], size_t index, dim3 size)
{
	place[0] = (uint16_t)(index % size.x);
	place[1] = (uint16_t)(index / size.x % size.y);
	place[2] = (uint16_t)(index / size.x / size.y);
}

static void check_shape(struct test *t, const struct form *form, struct launch launch,
			const struct shape *shape)
{
	const size_t block_threads = volume(shape->block);
	const size_t threads = volume(shape->grid) * block_threads;
	/* With room for threads that should not exist. */
	const size_t capacity = threads + MAX_BLOCK_THREADS;
	const size_t bytes = capacity * sizeof(struct thread_record);
	struct thread_record *records = device_bytes(t, bytes);
	struct thread_record *expected = host_bytes(t, bytes);

	for (size_t i = 0; i < threads; i++) {
		expected[i].runs = 1;
		locate(expected[i].thread, i % block_threads, shape->block);
		locate(expected[i].block, i / block_threads, shape->grid);
	}
	take_shape(t, &launch, shape);
	launch.arguments = ARGUMENTS(record_threads, records, capacity);
	form->submit(t, &launch);
	CHECK_DEVICE_DATA(t, records, expected, bytes);
}

static dim3 longest_block(struct test *t)
{
	const int *most = device_properties(t)->maxThreadsDim;

	return (dim3){ (unsigned)most[0], (unsigned)most[1], (unsigned)most[2] };
}

static void check_shapes(struct test *t, const struct form *form)
{
	const dim3 one = DIM(1);
	const dim3 most = longest_block(t);
	const struct shape resident[] = {
		{ one, one },
		{ { 2, 1, 2 }, { 5, 3, 7 } },
		{ one, { most.x, 1, 1 } },
		{ one, { 1, most.y, 1 } },
		{ one, { 1, 1, most.z } },
	};
	const struct shape larger_grids[] = {
		{ { 3, 7, 5 }, { 8, 4, 2 } },
		{ { UINT16_MAX + 2, 1, 1 }, one },
		{ { 1, UINT16_MAX, 1 }, one },
		{ { 1, 1, UINT16_MAX }, one },
	};
	const struct launch launch = NEW_LAUNCH(t, record_threads);

	FOR_EACH (shape, resident)
		check_shape(t, form, launch, shape);
	if (form->is_cooperative)
		return;
	FOR_EACH (shape, larger_grids)
		check_shape(t, form, launch, shape);
}

static void check_refusals(struct test *t, const struct form *form)
{
	const dim3 one = DIM(1);
	const dim3 most = longest_block(t);
	const struct shape impossible[] = {
		{ { 0, 1, 1 }, one },	       { { 1, 0, 1 }, one },
		{ { 1, 1, 0 }, one },	       { one, { 0, 1, 1 } },
		{ one, { 1, 0, 1 } },	       { one, { 1, 1, 0 } },
		{ one, { most.x + 1, 1, 1 } }, { one, { 1, most.y + 1, 1 } },
		{ one, { 1, 1, most.z + 1 } }, { one, { most.x / 2, 2, 2 } },
	};
	struct thread_record expected = { 0 };
	struct thread_record *record = device_bytes(t, sizeof(*record));
	struct launch right = NEW_LAUNCH(t, record_threads);

	right.arguments = ARGUMENTS(record_threads, record, 1);

	struct launch wrong = right;

	wrong.is_wrong = true;
	test_context(t, "too much shared memory");
	wrong.shared_bytes = 4 * MIB;
	form->submit(t, &wrong);
	wrong.shared_bytes = 0;
	FOR_EACH (shape, impossible) {
		take_shape(t, &wrong, shape);
		form->submit(t, &wrong);
	}
	test_context(t, "no kernel");
	form->submit(t, &(struct launch){ .grid = one,
					  .block = one,
					  .arguments = right.arguments,
					  .is_wrong = true });

	test_context(t, "a right launch after the wrong ones");
	form->submit(t, &right);
	expected.runs = 1;
	CHECK_DEVICE_DATA(t, record, &expected, sizeof(expected));
}

#define FORM_CASES(call, need, ...)                                                           \
	static const struct form form_of_##call = { __VA_ARGS__ };                            \
	CASE(Unit_##call##_Positive_Basic,                                                    \
	     .summary = "A kernel waits its turn, with its arguments and shared memory.",     \
	     .calls = #call, .needs = (need))                                                 \
	{                                                                                     \
		check_order_and_shared_memory(t, &form_of_##call);                            \
	}                                                                                     \
	CASE(Unit_##call##_Positive_Parameters,                                               \
	     .summary = "Each thread of a grid of any shape runs once, and knows its place.", \
	     .calls = #call, .needs = (need))                                                 \
	{                                                                                     \
		check_shapes(t, &form_of_##call);                                             \
	}                                                                                     \
	CASE(Unit_##call##_Negative_Parameters,                                               \
	     .summary = "An empty or oversized launch, or one with no kernel, is refused.",   \
	     .calls = #call, .needs = (need))                                                 \
	{                                                                                     \
		check_refusals(t, &form_of_##call);                                           \
	}

FORM_CASES(hipLaunchKernel, 0, .submit = submit_plain)
FORM_CASES(hipModuleLaunchKernel, 0, .submit = submit_module)
FORM_CASES(hipLaunchCooperativeKernel, NEED_COOPERATIVE_LAUNCH, .submit = submit_cooperative,
	   .is_cooperative = true)
FORM_CASES(hipModuleLaunchCooperativeKernel, NEED_COOPERATIVE_LAUNCH,
	   .submit = submit_module_cooperative, .is_cooperative = true)
FORM_CASES(hipExtLaunchKernel, NEED_AMD, .submit = submit_ext, .records_events = true)
FORM_CASES(hipExtModuleLaunchKernel, NEED_AMD, .submit = submit_ext_module, .records_events = true)
FORM_CASES(hipHccModuleLaunchKernel, NEED_AMD, .submit = submit_hcc_module, .records_events = true)
