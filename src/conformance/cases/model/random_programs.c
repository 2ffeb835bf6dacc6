/* Runs random programs, and compares all their memory with the model's. */
#include "conformance/cases/model/program.h"
#include "conformance/gpu/hip_test.h"

#include <inttypes.h>

enum {
	PROGRAMS = 16,
	/* A race is not lost every time. */
	TRIES_WHEN_SHRINKING = 3,
};

/* Long enough for the host to queue dozens of later operations. */
static const double delay_s = 150e-6;

struct machine {
	struct test *test;
	hipMemPool_t pool; /* NULL if the device's rows are ordinary memory. */
	hipStream_t streams[PROGRAM_STREAMS];
	hipEvent_t events[PROGRAM_OPERATIONS];
	/* A graph is captured from a lane for each operation, and the last forks and joins them. */
	hipStream_t lanes[MOST_IN_GRAPH + 1];
	hipEvent_t lane_events[MOST_IN_GRAPH + 1];
	struct wait_at_gate delay; /* At a gate that never opens. */
	uint32_t *rows[PROGRAM_ROWS];
	const struct program_memory *initial;
	struct program_memory *expected;
	struct program_memory *found; /* Pinned. It holds the host's rows, and gets the device's. */
};

static void allocate_row(struct machine *machine, unsigned row, hipStream_t stream)
{
	void *block = NULL;

	CALL(machine->test, hipMallocFromPoolAsync(&block, ROW_BYTES, machine->pool, stream));
	machine->rows[row] = block;
}

static void release_pool_rows(struct test *t, void *own)
{
	const struct machine *machine = own;

	for (size_t row = 0; row < DEVICE_ROWS; row++)
		CALL(t, hipFreeAsync(machine->rows[row], NULL));
	CALL(t, hipStreamSynchronize(NULL));
	CALL(t, hipMemPoolDestroy(machine->pool));
}

static struct machine *new_machine(struct test *t, unsigned features)
{
	const hipMemPoolProps properties = { .allocType = hipMemAllocationTypePinned,
					     .location = { hipMemLocationTypeDevice, t->device } };
	struct machine *machine = host_bytes(t, sizeof(*machine));

	machine->test = t;
	/* The first is the null stream. */
	for (size_t i = 1; i < PROGRAM_STREAMS; i++)
		machine->streams[i] = new_stream(t);
	FOR_EACH (event, machine->events)
		*event = new_event(t, (event - machine->events) % 4 ? hipEventDisableTiming : 0);
	for (size_t i = 0; features & WITH_GRAPHS && i <= MOST_IN_GRAPH; i++) {
		machine->lanes[i] = new_stream(t);
		machine->lane_events[i] = new_event(t, hipEventDisableTiming);
	}
	machine->delay = (struct wait_at_gate){ device_bytes(t, sizeof(struct gate_signal)),
						ticks_in(t, delay_s) };
	machine->initial = random_bytes(t, sizeof(struct program_memory));
	machine->expected = host_bytes(t, sizeof(struct program_memory));
	machine->found = pinned_bytes(t, sizeof(struct program_memory));
	if (features & WITH_POOL) {
		CALL(t, hipMemPoolCreate(&machine->pool, &properties));
		test_defer(t, release_pool_rows, machine);
	}
	for (unsigned row = 0; row < PROGRAM_ROWS; row++) {
		if (row >= DEVICE_ROWS)
			machine->rows[row] = machine->found->rows[row];
		else if (machine->pool)
			allocate_row(machine, row, NULL);
		else
			machine->rows[row] = device_bytes(t, ROW_BYTES);
	}
	return machine;
}

static void queue_operation(struct machine *machine, const struct operation *operation,
			    hipStream_t stream)
{
	struct test *t = machine->test;

	if (operation->is_late)
		CALL(t, hipLaunchKernel(HANDLE(wait_at_gate), DIM(1), DIM(1),
					(void *[]){ &machine->delay }, 0, stream));
	if (operation->kind == OPERATION_RENEW) {
		CALL(t, hipFreeAsync(machine->rows[operation->target], stream));
		allocate_row(machine, operation->target, stream);
	}

	uint32_t *target = machine->rows[operation->target];
	const uint32_t *source = machine->rows[operation->source];

	if (operation->kind == OPERATION_ADD)
		CALL(t, hipLaunchKernel(HANDLE(add_words), DIM(2), DIM(BLOCK_THREADS),
					ARGUMENTS(add_words, target, source, target, ROW_WORDS), 0,
					stream));
	else if (operation->kind == OPERATION_FILL)
		CALL(t, hipMemsetAsync(target, operation->fill, ROW_BYTES, stream));
	else
		CALL(t, hipMemcpyAsync(target, source, ROW_BYTES, hipMemcpyDefault, stream));
}

static void wait_for(struct test *t, hipStream_t stream, const hipEvent_t *events, uint64_t mask)
{
	for (; mask; mask >>= 1, events++) {
		if (mask & 1)
			CALL(t, hipStreamWaitEvent(stream, *events, 0));
	}
}

static hipGraphExec_t capture(struct machine *machine, const struct program *program,
			      const struct ordering *ordering, size_t first, size_t count)
{
	struct test *t = machine->test;
	hipStream_t origin = machine->lanes[MOST_IN_GRAPH];
	hipEvent_t fork = machine->lane_events[MOST_IN_GRAPH];
	hipGraph_t graph = NULL;

	CALL(t, hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
	CALL(t, hipEventRecord(fork, origin));
	for (size_t i = 0; i < count; i++) {
		CALL(t, hipStreamWaitEvent(machine->lanes[i], fork, 0));
		wait_for(t, machine->lanes[i], machine->lane_events,
			 ordering->edges[first + i] >> first);
		queue_operation(machine, &program->operations[first + i], machine->lanes[i]);
		CALL(t, hipEventRecord(machine->lane_events[i], machine->lanes[i]));
	}
	wait_for(t, origin, machine->lane_events, (UINT64_C(1) << count) - 1);
	CALL(t, hipStreamEndCapture(origin, &graph));
	test_defer(t, release_graph, graph);
	return instantiate(t, graph);
}

static void queue_program(struct machine *machine, const struct program *program)
{
	const struct ordering ordering = program_order(program);
	struct test *t = machine->test;

	for (size_t first = 0, last = 0; first < program->count; first = last + 1) {
		const struct operation *operation = &program->operations[first];
		hipStream_t stream = machine->streams[operation->stream];

		last = program_unit_last(program, first);
		g_assert(last < PROGRAM_OPERATIONS);
		wait_for(t, stream, machine->events, ordering.waits[first]);
		if (operation->graph) {
			hipGraphExec_t graph =
				capture(machine, program, &ordering, first, last + 1 - first);

			CALL(t, hipGraphLaunch(graph, stream));
		} else {
			queue_operation(machine, operation, stream);
		}
		if (ordering.recorded >> last & 1)
			CALL(t, hipEventRecord(machine->events[last], stream));
	}
}

static bool differs_from_model(struct machine *machine, const struct program *program)
{
	struct test *t = machine->test;

	*machine->found = *machine->expected = *machine->initial;
	for (size_t row = 0; row < DEVICE_ROWS; row++)
		CALL(t, hipMemcpyAsync(machine->rows[row], machine->found->rows[row], ROW_BYTES,
				       hipMemcpyHostToDevice, NULL));
	CALL(t, hipStreamSynchronize(NULL));
	memset(machine->found, 0, (size_t)DEVICE_ROWS * ROW_BYTES);
	queue_program(machine, program);
	program_model(program, machine->expected);
	FOR_EACH (stream, machine->streams)
		CALL(t, hipStreamSynchronize(*stream));
	for (size_t row = 0; row < DEVICE_ROWS; row++)
		CALL(t, hipMemcpy(machine->found->rows[row], machine->rows[row], ROW_BYTES,
				  hipMemcpyDeviceToHost));
	return memcmp(machine->found, machine->expected, sizeof(struct program_memory)) != 0;
}

static bool still_fails(const struct program *program, void *own)
{
	struct machine *machine = own;

	test_context(machine->test, "shrinking a program that failed");
	for (int i = 0; i < TRIES_WHEN_SHRINKING; i++) {
		if (differs_from_model(machine, program))
			return true;
	}
	return false;
}

static _Noreturn void report_failure(struct machine *machine, struct program *program,
				     uint64_t seed)
{
	/* Shrinking might end in an error or a hang, and the seed must not be lost. */
	test_warn(machine->test, "the program of seed %" PRIu64 " differs from the model", seed);
	program_shrink(program, still_fails, machine);
	test_context(machine->test, "shrunk from the program of seed %" PRIu64, seed);

	g_autofree char *text = program_text(program);

	test_fail(machine->test, SITE("the device agrees with the model"), CODE_NONCONFORMING,
		  "not after %s", text);
}

static void check_programs(struct test *t, unsigned features)
{
	struct machine *machine = new_machine(t, features);
	const uint32_t *seeds = random_bytes(t, PROGRAMS * sizeof(*seeds));

	for (size_t i = 0; i < PROGRAMS; i++) {
		struct program program = program_draw(seeds[i], features);

		test_context(t, "the program of seed %" PRIu32, seeds[i]);
		if (differs_from_model(machine, &program))
			report_failure(machine, &program, seeds[i]);
		CHECK_DATA(t, machine->found, machine->expected, sizeof(struct program_memory));
	}
}

CASE(Unit_Model_StreamsAndEvents,
     .summary = "Random copies, fills and kernels on four streams, ordered only by events, give "
		"what the host's model does.",
     .calls = "hipEventRecord hipStreamWaitEvent")
{
	check_programs(t, 0);
}

CASE(Unit_Model_Pools,
     .summary = "Random programs that free and allocate their memory in stream order give what "
		"the host's model does.",
     .calls = "hipMallocFromPoolAsync hipStreamWaitEvent", .needs = NEED_MEMORY_POOLS)
{
	check_programs(t, WITH_POOL);
}

CASE(Unit_Model_Graphs,
     .summary = "Random programs with parts captured as branching graphs give what the host's "
		"model does.",
     .calls = "hipGraphLaunch")
{
	check_programs(t, WITH_GRAPHS);
}

CASE(Unit_Model_PoolsAndGraphs,
     .summary = "Random programs whose graphs work on memory from a pool give what the host's "
		"model does.",
     .calls = "hipGraphLaunch hipMallocFromPoolAsync", .needs = NEED_MEMORY_POOLS)
{
	check_programs(t, WITH_POOL | WITH_GRAPHS);
}
