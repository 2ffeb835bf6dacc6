/* The random programs of the conformance cases, on a simulated device with planted faults. */
#include "conformance/cases/model/program.h"
#include "kernels/random.h"
#include "unit.h"

#include <glib.h>
#include <string.h>

enum {
	SEEDS = 100,
	DELAY_TICKS = 50,
	EVERYTHING = WITH_POOL | WITH_GRAPHS,
};

enum fault {
	FAULT_NONE,
	FAULT_NO_WAITS,
	FAULT_NO_EDGES,
	FAULT_GRAPHS_DO_NOT_WAIT,
	FAULT_FILLS_DO_NOT_WAIT,
	FAULT_RENEWALS_DO_NOT_WAIT,
	FAULT_COUNT,
};

struct simulation {
	enum fault fault;
	uint64_t jitter_seed; /* Unless it is 0, operations take random times. */
};

static uint64_t latest_of(const uint64_t *ends, uint64_t mask, uint64_t time)
{
	for (size_t i = 0; i < PROGRAM_OPERATIONS; i++) {
		if (mask >> i & 1)
			time = MAX(time, ends[i]);
	}
	return time;
}

static bool loses_waits(enum fault fault, const struct operation *operation)
{
	if (operation->graph)
		return fault == FAULT_GRAPHS_DO_NOT_WAIT;
	return fault == FAULT_NO_WAITS ||
	       (fault == FAULT_FILLS_DO_NOT_WAIT && operation->kind == OPERATION_FILL) ||
	       (fault == FAULT_RENEWALS_DO_NOT_WAIT && operation->kind == OPERATION_RENEW);
}

static uint64_t duration(const struct simulation *simulation, const struct program *program,
			 size_t index)
{
	if (simulation->jitter_seed)
		return UINT64_C(1) << random_below(random_bits(simulation->jitter_seed, index), 20);
	return 1 + (program->operations[index].is_late ? DELAY_TICKS : 0);
}

/* When each operation ends, if the host queues one each tick. */
static void schedule(const struct simulation *simulation, const struct program *program,
		     uint64_t *ends)
{
	const struct ordering ordering = program_order(program);
	uint64_t stream_ends[PROGRAM_STREAMS] = { 0 };
	uint64_t event_times[PROGRAM_OPERATIONS] = { 0 };

	for (size_t first = 0, last = 0; first < program->count; first = last + 1) {
		const struct operation *operation = &program->operations[first];
		const bool waits = !loses_waits(simulation->fault, operation);
		uint64_t *stream_end = &stream_ends[operation->stream];
		const uint64_t start = latest_of(event_times, waits ? ordering.waits[first] : 0,
						 MAX(*stream_end, first));

		last = program_unit_last(program, first);
		for (size_t i = first; i <= last; i++) {
			const bool has_edges = simulation->fault != FAULT_NO_EDGES;

			ends[i] = latest_of(ends, has_edges ? ordering.edges[i] : 0, start) +
				  duration(simulation, program, i);
			*stream_end = MAX(*stream_end, ends[i]);
		}
		if (ordering.recorded >> last & 1)
			event_times[last] = *stream_end;
	}
}

static bool differs_from_model(const struct program *program, void *simulation)
{
	static struct program_memory found;
	static struct program_memory expected;
	uint64_t ends[PROGRAM_OPERATIONS] = { 0 };

	for (size_t row = 0; row < PROGRAM_ROWS; row++)
		found.rows[row][0] = (uint32_t)random_bits(1, row);
	expected = found;
	program_model(program, &expected);
	schedule(simulation, program, ends);
	for (size_t done = 0; done < program->count; done++) {
		size_t next = 0;

		for (size_t i = 0; i < program->count; i++)
			next = ends[i] < ends[next] ? i : next;
		operation_model(&program->operations[next], &found);
		ends[next] = UINT64_MAX;
	}
	return memcmp(&found, &expected, sizeof(found)) != 0;
}

static void the_model_and_the_text_say_what_a_program_does(void **state)
{
	static const struct program program = {
		5,
		{ { OPERATION_FILL, .target = 0, .fill = 1, .stream = 1, .is_late = true },
		  { OPERATION_RENEW, .target = 1, .source = 0, .stream = 2 },
		  { OPERATION_ADD, .target = 1, .source = 0, .stream = 3, .graph = 7 },
		  { OPERATION_COPY, .target = 9, .source = 1, .stream = 3, .graph = 7 },
		  { OPERATION_COPY, .target = 0, .source = 8, .stream = 1 } }
	};
	static struct program_memory memory;
	g_autofree char *text = program_text(&program);

	(void)state;
	program_model(&program, &memory);
	assert_int_equal(memory.rows[9][ROW_WORDS - 1], 0x02020202);
	assert_int_equal(memory.rows[0][0], 0);
	assert_string_equal(text, "1: s1 late d0 = 0x01; 2: s2 after 1 d1 = new d0; "
				  "3: s3 graph7 after 2 d1 += d0; 4: s3 graph7 after 3 h9 = d1; "
				  "5: s1 after 4 d0 = h8");
}

static void a_sound_device_agrees_whatever_its_timing(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		const struct program program = program_draw(seed, seed % (EVERYTHING + 1));

		for (uint64_t jitter = 0; jitter < 10; jitter++)
			assert_false(differs_from_model(
				&program, &(struct simulation){ FAULT_NONE, jitter * (seed + 1) }));
	}
}

/* The cases run 16 programs each. */
static void each_fault_shows_in_many_programs(void **state)
{
	(void)state;
	for (enum fault fault = FAULT_NO_WAITS; fault < FAULT_COUNT; fault++) {
		unsigned failures = 0;

		for (uint64_t seed = 0; seed < SEEDS; seed++) {
			const struct program program = program_draw(seed, EVERYTHING);

			failures += differs_from_model(&program, &(struct simulation){ fault, 0 });
		}
		assert_in_range(failures, SEEDS / 5, SEEDS);
	}
}

static void a_failing_program_shrinks_to_a_few_operations_that_still_fail(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 25; seed++) {
		struct simulation faulty = { .fault = 1 + seed % (FAULT_COUNT - 1) };
		struct program program = program_draw(seed, EVERYTHING);

		if (!differs_from_model(&program, &faulty))
			continue;
		program_shrink(&program, differs_from_model, &faulty);
		assert_in_range(program.count, 2, 6);
		assert_true(differs_from_model(&program, &faulty));
		assert_false(differs_from_model(&program, &(struct simulation){ FAULT_NONE, 0 }));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_model_and_the_text_say_what_a_program_does),
		cmocka_unit_test(a_sound_device_agrees_whatever_its_timing),
		cmocka_unit_test(each_fault_shows_in_many_programs),
		cmocka_unit_test(a_failing_program_shrinks_to_a_few_operations_that_still_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
