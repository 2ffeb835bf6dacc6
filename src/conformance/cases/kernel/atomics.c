/*
 * Thousands of threads each make one atomic operation, and keep what it found. Whatever the
 * operation, it was atomic exactly if those steps join up into one history for each cell.
 */
#include "conformance/gpu/hip_test.h"
#include "conformance/kernels/threads.h"

#include <stdlib.h>

enum {
	BLOCKS = 16,
	THREADS = MOST_CELLS,
	STEPS = BLOCKS * THREADS,
};

struct state {
	uint64_t cell, value;
};

struct move {
	struct state from, to;
	bool is_reached;
};

static uint64_t real_bits(double number, bool is_wide)
{
	const float narrow = (float)number;
	uint32_t bits = 0;

	memcpy(&bits, &narrow, sizeof(bits));
	return is_wide ? double_bits(number) : bits;
}

static double real_of(uint64_t bits, bool is_wide)
{
	const uint32_t low = (uint32_t)bits;
	float narrow = 0;

	memcpy(&narrow, &low, sizeof(narrow));
	return is_wide ? double_from_bits(bits) : narrow;
}

static uint64_t all_ones(const struct apply_atomics *job)
{
	return job->is_wide ? UINT64_MAX : UINT32_MAX;
}

static uint64_t outcome(const struct apply_atomics *job, const struct atomic_step *step)
{
	const uint64_t sign = all_ones(job) / 2 + 1;
	const uint64_t old = step->found;
	const uint64_t operand = step->operand;

	switch (job->operation) {
	case ATOMIC_ADD:
		return (old + operand) & all_ones(job);
	case ATOMIC_SUBTRACT:
		return (old - operand) & all_ones(job);
	case ATOMIC_AND:
		return old & operand;
	case ATOMIC_OR:
		return old | operand;
	case ATOMIC_XOR:
		return old ^ operand;
	case ATOMIC_MIN:
		return smaller(old ^ sign, operand ^ sign) ^ sign;
	case ATOMIC_MAX:
		return larger(old, operand);
	case ATOMIC_EXCHANGE:
		return operand;
	case ATOMIC_COMPARE_EXCHANGE:
		return old == step->expected ? operand : old;
	case ATOMIC_INCREMENT:
		return old >= operand ? 0 : old + 1;
	case ATOMIC_DECREMENT:
		return old == 0 || old > operand ? operand : old - 1;
	case ATOMIC_ADD_REAL:
	case ATOMIC_ADD_REAL_FINE_GRAINED:
		return real_bits(real_of(old, job->is_wide) + real_of(operand, job->is_wide),
				 job->is_wide);
	}
	g_assert_not_reached();
}

/* Values that keep a cell changing for long, with sums that need no rounding. */
static uint64_t value_for(const struct apply_atomics *job, uint64_t random)
{
	const uint64_t bit = UINT64_C(1) << random % (job->is_wide ? 64 : 32);

	switch (job->operation) {
	case ATOMIC_AND:
		return ~bit & all_ones(job);
	case ATOMIC_OR:
		return bit;
	case ATOMIC_INCREMENT:
	case ATOMIC_DECREMENT:
		return 50 + random % 8;
	case ATOMIC_ADD_REAL:
	case ATOMIC_ADD_REAL_FINE_GRAINED:
		return real_bits((double)(1 + random % 256) / 8, job->is_wide);
	default:
		return random & all_ones(job);
	}
}

/* Also for moves, which begin with the state that they leave. */
static int compare_states(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct state));
}

static size_t first_move_from(const struct move *moves, const struct state *state)
{
	size_t first = 0;

	for (size_t end = STEPS; first < end;) {
		const size_t middle = (first + end) / 2;

		if (compare_states(&moves[middle], state) < 0)
			first = middle + 1;
		else
			end = middle;
	}
	return first;
}

static size_t count_reachable(struct test *t, struct move *moves, const uint64_t *initial,
			      size_t cells)
{
	struct state *pending = host_bytes(t, (cells + STEPS) * sizeof(*pending));
	size_t pending_count = 0;
	size_t reached = 0;

	qsort(moves, STEPS, sizeof(*moves), compare_states);
	for (size_t cell = 0; cell < cells; cell++)
		pending[pending_count++] = (struct state){ cell, initial[cell] };
	while (pending_count > 0) {
		const struct state state = pending[--pending_count];

		for (struct move *move = &moves[first_move_from(moves, &state)];
		     move < moves + STEPS && !move->is_reached && compare_states(move, &state) == 0;
		     move++) {
			move->is_reached = true;
			pending[pending_count++] = move->to;
			reached++;
		}
	}
	return reached;
}

/* Euler's conditions for one path through all moves: they balance, and are connected. */
static void check_history(struct test *t, const struct apply_atomics *job,
			  const struct atomic_step *steps, const uint64_t *initial,
			  const uint64_t *final, size_t cells)
{
	const size_t bytes = (STEPS + cells) * sizeof(struct state);
	struct state *values_found = host_bytes(t, bytes);
	struct state *values_stored = host_bytes(t, bytes);
	struct move *moves = host_bytes(t, STEPS * sizeof(*moves));

	for (size_t i = 0; i < STEPS; i++) {
		const size_t first_cell = job->is_shared ? i / THREADS * job->cell_count : 0;
		const size_t cell = first_cell + i % THREADS % job->cell_count;

		values_found[i] = moves[i].from = (struct state){ cell, steps[i].found };
		values_stored[i] = moves[i].to = (struct state){ cell, outcome(job, &steps[i]) };
	}
	for (size_t cell = 0; cell < cells; cell++) {
		values_found[STEPS + cell] = (struct state){ cell, final[cell] };
		values_stored[STEPS + cell] = (struct state){ cell, initial[cell] };
	}
	qsort(values_found, STEPS + cells, sizeof(struct state), compare_states);
	qsort(values_stored, STEPS + cells, sizeof(struct state), compare_states);
	CHECK_DATA(t, values_found, values_stored, bytes);
	CHECK_EQ(t, count_reachable(t, moves, initial, cells), STEPS);
}

static void contend(struct test *t, struct apply_atomics job)
{
	const size_t cells = (size_t)job.cell_count * (job.is_shared ? BLOCKS : 1);
	const size_t cell_bytes = cells * sizeof(uint64_t);
	const size_t step_bytes = STEPS * sizeof(struct atomic_step);
	uint64_t *initial = random_bytes(t, cell_bytes);
	uint64_t *final = host_bytes(t, cell_bytes);
	struct atomic_step *steps = random_bytes(t, step_bytes);

	test_context(t, "%d bits, %u cells of %s memory", job.is_wide ? 64 : 32, job.cell_count,
		     job.is_shared ? "shared" : "global");
	for (size_t cell = 0; cell < cells; cell++)
		initial[cell] = value_for(&job, initial[cell]);
	for (size_t i = 0; i < STEPS; i++)
		steps[i].operand = value_for(&job, steps[i].operand);
	CALL(t, hipMemcpy(job.cells, initial, cell_bytes, hipMemcpyDefault));
	CALL(t, hipMemcpy(job.steps, steps, step_bytes, hipMemcpyHostToDevice));
	CALL(t, hipLaunchKernel(HANDLE(apply_atomics), DIM(BLOCKS), DIM(THREADS),
				(void *[]){ &job }, 0, NULL));
	CALL(t, hipMemcpy(steps, job.steps, step_bytes, hipMemcpyDeviceToHost));
	CALL(t, hipMemcpy(final, job.cells, cell_bytes, hipMemcpyDefault));
	check_history(t, &job, steps, initial, final, cells);
}

static void check_operation(struct test *t, enum atomic_operation operation)
{
	/* All on one address, and a few lanes of each wave on each of many. */
	static const uint32_t cell_counts[] = { 1, 23 };
	const bool is_fine_grained = operation == ATOMIC_ADD_REAL_FINE_GRAINED;
	const bool has_wide = operation != ATOMIC_INCREMENT && operation != ATOMIC_DECREMENT;
	const size_t cell_bytes = STEPS * sizeof(uint64_t);
	struct apply_atomics job = {
		.cells = is_fine_grained ? fine_grained_bytes(t, cell_bytes)
					 : device_bytes(t, cell_bytes),
		.steps = device_bytes(t, STEPS * sizeof(struct atomic_step)),
		.operation = operation,
	};

	for (int is_shared = 0; is_shared <= !is_fine_grained; is_shared++) {
		for (int is_wide = 0; is_wide <= has_wide; is_wide++) {
			FOR_EACH (count, cell_counts) {
				job.is_shared = is_shared;
				job.is_wide = is_wide;
				job.cell_count = *count;
				contend(t, job);
			}
		}
	}
}

#define ATOMIC_CASE(name, operation, what, need)                                         \
	CASE(name, .summary = "Contended " what " behave as if they ran one at a time.", \
	     .calls = "hipLaunchKernel", .needs = (need))                                \
	{                                                                                \
		check_operation(t, operation);                                           \
	}

ATOMIC_CASE(Unit_atomicAdd_Positive, ATOMIC_ADD, "additions", 0)
ATOMIC_CASE(Unit_atomicSub_Positive, ATOMIC_SUBTRACT, "subtractions", 0)
ATOMIC_CASE(Unit_atomicAnd_Positive_SameAddress, ATOMIC_AND, "bitwise ands", 0)
ATOMIC_CASE(Unit_atomicOr_Positive_SameAddress, ATOMIC_OR, "bitwise ors", 0)
ATOMIC_CASE(Unit_atomicXor_Positive_SameAddress, ATOMIC_XOR, "exclusive ors", 0)
ATOMIC_CASE(Unit_atomicMin_Positive_SameAddress, ATOMIC_MIN, "signed minimums", 0)
ATOMIC_CASE(Unit_atomicMax_Positive_SameAddress, ATOMIC_MAX, "unsigned maximums", 0)
ATOMIC_CASE(Unit_atomicExch_Positive, ATOMIC_EXCHANGE, "exchanges", 0)
ATOMIC_CASE(Unit_atomicCAS_Positive, ATOMIC_COMPARE_EXCHANGE, "conditional exchanges", 0)
ATOMIC_CASE(Unit_atomicInc_Positive, ATOMIC_INCREMENT, "wrapping increments", 0)
ATOMIC_CASE(Unit_atomicDec_Positive, ATOMIC_DECREMENT, "wrapping decrements", 0)
ATOMIC_CASE(Unit_AtomicAdd_NonCoherentwithoutflag, ATOMIC_ADD_REAL,
	    "float and double additions on coarse-grained and shared memory", 0)
ATOMIC_CASE(Unit_AtomicAdd_Coherentwithoutflag, ATOMIC_ADD_REAL_FINE_GRAINED,
	    "float and double additions on fine-grained memory", NEED_FINE_GRAIN)
