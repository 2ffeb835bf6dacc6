#include "conformance/cases/launch/launch.h"
#include "conformance/gpu/modules.h"
#include "conformance/gpu/vector_sum.h"
#include "conformance/kernels/threads.h"

#define NEW_LAUNCH(t, kernel)                                                         \
	((struct launch){ .handle = HANDLE(kernel),                                   \
			  .function = load_function(t, BUNDLE_CASE_KERNELS, #kernel), \
			  .argument_bytes = sizeof(struct kernel),                    \
			  .grid = DIM(1),                                             \
			  .block = DIM(BLOCK_THREADS) })

/* The words arrive behind a gate, so a kernel that jumps the queue reverses only zeros. */
void check_launch_order(struct test *t, const struct launcher *launcher)
{
	enum {
		WORDS = REVERSE_STATIC_WORDS + 3001,
		BYTES = WORDS * sizeof(uint32_t),
	};
	const uint32_t *source = pinned_copy(t, random_bytes(t, BYTES), BYTES);
	const uint32_t *reversed = host_reversal(t, source, WORDS);
	struct reverse_in_shared job = { device_bytes(t, BYTES), WORDS };
	struct launch launch = NEW_LAUNCH(t, reverse_in_shared);
	float elapsed_ms = -1;

	launch.arguments = (void *[]){ &job };
	launch.shared_bytes = BYTES - REVERSE_STATIC_WORDS * sizeof(uint32_t);
	launch.stream = new_stream(t);
	launch.start = new_event(t, hipEventDefault);
	launch.stop = new_event(t, hipEventDefault);

	struct gate *gate = close_gate(t, launch.stream);

	CALL(t, hipMemcpyAsync(job.words, source, BYTES, hipMemcpyHostToDevice, launch.stream));
	/* AMD's cooperative launches may wait for their stream. */
	open_gate_soon(t, gate);
	launcher->submit(t, &launch);
	/* The call has copied its arguments. */
	job.count = 0;
	if (launcher->records_events) {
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

static void check_shape(struct test *t, const struct launcher *launcher, struct launch launch,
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
	launcher->submit(t, &launch);
	CHECK_DEVICE_DATA(t, records, expected, bytes);
}

static dim3 longest_block(struct test *t)
{
	const int *most = device_properties(t)->maxThreadsDim;

	return (dim3){ (unsigned)most[0], (unsigned)most[1], (unsigned)most[2] };
}

void check_launch_shapes(struct test *t, const struct launcher *launcher)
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
		{ { 257, 1, 1 }, one },
	};
	const struct launch launch = NEW_LAUNCH(t, record_threads);

	FOR_EACH (shape, resident)
		check_shape(t, launcher, launch, shape);
	if (launcher->is_cooperative)
		return;
	FOR_EACH (shape, larger_grids)
		check_shape(t, launcher, launch, shape);
}

void check_longest_grids(struct test *t, const struct launcher *launcher)
{
	static const struct shape shapes[] = {
		{ { UINT16_MAX + 2, 1, 1 }, { 1, 1, 1 } },
		{ { 1, UINT16_MAX, 1 }, { 1, 1, 1 } },
		{ { 1, 1, UINT16_MAX }, { 1, 1, 1 } },
	};
	const struct launch launch = NEW_LAUNCH(t, record_threads);

	FOR_EACH (shape, shapes)
		check_shape(t, launcher, launch, shape);
}

void check_launch_refusals(struct test *t, const struct launcher *launcher)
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
	launcher->submit(t, &wrong);
	wrong.shared_bytes = 0;
	FOR_EACH (shape, impossible) {
		take_shape(t, &wrong, shape);
		launcher->submit(t, &wrong);
	}
	test_context(t, "no kernel");
	wrong.block = one;
	wrong.handle = NULL;
	wrong.function = NULL;
	launcher->submit(t, &wrong);

	test_context(t, "a right launch after the wrong ones");
	launcher->submit(t, &right);
	expected.runs = 1;
	CHECK_DEVICE_DATA(t, record, &expected, sizeof(expected));
}
