/* Shuffles and votes among the lanes of a wave. */
#include "conformance/gpu/hip_test.h"
#include "conformance/kernels/threads.h"

enum {
	BLOCKS = 4,
	LANES = BLOCKS * BLOCK_THREADS,
	BYTES = LANES * sizeof(struct lane),
};

static uint32_t wave_lanes(struct test *t)
{
	const int lanes = device_attribute(t, hipDeviceAttributeWarpSize);

	CHECK(t, lanes == 32 || lanes == 64);
	return (uint32_t)lanes;
}

/* On a copy, which it returns. */
static struct lane *run_on_device(struct test *t, const struct lane *lanes,
				  enum wave_operation operation, uint32_t width)
{
	struct lane *copy = device_copy(t, lanes, BYTES);

	CALL(t, hipLaunchKernel(HANDLE(exchange_in_wave), DIM(BLOCKS), DIM(BLOCK_THREADS),
				ARGUMENTS(exchange_in_wave, copy, operation, width), 0, NULL));
	return copy;
}

/* A lane that would reach outside its group keeps its own value. */
static uint32_t source_of(enum wave_operation operation, uint32_t place, uint32_t operand,
			  uint32_t width)
{
	if (operation == SHUFFLE_UP)
		return operand <= place ? place - operand : place;
	if (operation == SHUFFLE_DOWN)
		return place + operand < width ? place + operand : place;
	return operation == SHUFFLE_XOR ? place ^ operand : operand;
}

static void check_shuffle(struct test *t, enum wave_operation operation)
{
	for (uint32_t width = wave_lanes(t); width > 1; width /= 2) {
		struct lane *lanes = random_bytes(t, BYTES);

		test_context(t, "groups of %u lanes", width);
		for (uint32_t i = 0; i < LANES; i++)
			lanes[i].operand %= width;

		const struct lane *shuffled = run_on_device(t, lanes, operation, width);

		for (uint32_t i = 0; i < LANES; i++) {
			const uint32_t source =
				source_of(operation, i % width, lanes[i].operand, width);

			lanes[i].result = lanes[i - i % width + source].value;
		}
		CHECK_DEVICE_DATA(t, shuffled, lanes, BYTES);
	}
}

/* Waves differ in whether all lanes vote, and in how many agree. */
static struct lane *new_voters(struct test *t, uint32_t width)
{
	struct lane *lanes = random_bytes(t, BYTES);

	for (uint32_t i = 0; i < LANES; i++) {
		const uint32_t wave = i / width;
		const bool is_odd_one = i % width == width - 1 - wave / 10;
		const bool votes[] = { false, true, is_odd_one, !is_odd_one, lanes[i].value % 2 };

		lanes[i].value = votes[wave % G_N_ELEMENTS(votes)];
		lanes[i].operand = wave % 2 || lanes[i].operand % 2;
	}
	return lanes;
}

static void vote_on_host(struct lane *wave, enum wave_operation operation, uint32_t width)
{
	uint64_t voters = 0;
	uint64_t ayes = 0;

	for (uint32_t i = 0; i < width; i++) {
		voters |= (uint64_t)wave[i].operand << i;
		ayes |= (uint64_t)(wave[i].operand & wave[i].value) << i;
	}

	const uint64_t verdict = operation == VOTE_ANY ? ayes != 0 : ayes == voters;

	for (uint32_t i = 0; i < width; i++) {
		if (wave[i].operand)
			wave[i].result = operation == VOTE_BALLOT ? ayes : verdict;
	}
}

static void check_vote(struct test *t, enum wave_operation operation)
{
	const uint32_t width = wave_lanes(t);
	struct lane *lanes = new_voters(t, width);
	const struct lane *voted = run_on_device(t, lanes, operation, width);

	for (uint32_t first = 0; first < LANES; first += width)
		vote_on_host(&lanes[first], operation, width);
	CHECK_DEVICE_DATA(t, voted, lanes, BYTES);
}

#define WAVE_CASE(name, check, operation, sentence)                   \
	CASE(name, .summary = (sentence), .calls = "hipLaunchKernel") \
	{                                                             \
		check(t, operation);                                  \
	}

WAVE_CASE(Unit_Warp_Shfl_Positive_Basic, check_shuffle, SHUFFLE_INDEX,
	  "Each lane gets the value of the lane that it names, in groups of every width.")
WAVE_CASE(Unit_Warp_Shfl_Up_Positive_Basic, check_shuffle, SHUFFLE_UP,
	  "Each lane gets a lower lane's value, or its own at the start of its group.")
WAVE_CASE(Unit_Warp_Shfl_Down_Positive_Basic, check_shuffle, SHUFFLE_DOWN,
	  "Each lane gets a higher lane's value, or its own at the end of its group.")
WAVE_CASE(Unit_Warp_Shfl_XOR_Positive_Basic, check_shuffle, SHUFFLE_XOR,
	  "Each lane gets the value of the lane whose index differs by a mask.")
WAVE_CASE(Unit_Warp_Ballot_Positive_Basic, check_vote, VOTE_BALLOT,
	  "A ballot has a bit for each lane that took part and agreed, and no other.")
WAVE_CASE(Unit_Warp_Vote_Any_Positive_Basic, check_vote, VOTE_ANY,
	  "One lane in favour carries a vote for any, unless it took no part.")
WAVE_CASE(Unit_Warp_Vote_All_Positive_Basic, check_vote, VOTE_ALL,
	  "One lane against defeats a vote for all, unless it took no part.")
