/* Kernels that write patterns to memory, compare them, and copy them. */
#include "kernels/words.h"

/* What one lane has found. A wave publishes it once, so that a flood costs few atomics. */
struct lane_errors {
	uint64_t words;
	word_quad lanes;
	uint64_t inverse_of_lowest, highest, regions;
};

INLINE void sample_error(const struct pass_range *range, uint64_t place, word_quad expected,
			 word_quad actual)
{
	GLOBAL struct memory_status *status = (GLOBAL struct memory_status *)range->status;
	const word_quad flipped = expected ^ actual;

	if (*(volatile GLOBAL uint64_t *)&status->sampled >= SAMPLED_ERRORS)
		return;

	const uint64_t ticket = counter_add(&status->sampled, 1);

	if (ticket >= SAMPLED_ERRORS)
		return;
#pragma GCC unroll 1
	for (uint32_t bit = 0; bit < WORD_BITS; bit++) {
		if ((bit < 64 ? word_low(flipped) : word_high(flipped)) >> bit % 64 & 1)
			counter_add(&status->lane_counts[bit], 1);
	}
	if (ticket >= KEPT_ERRORS)
		return;

	GLOBAL struct word_error *error = &status->errors[ticket];

	error->offset = range->first_offset + place * WORD_BYTES;
	error->address = (const char *)range->from + place * WORD_BYTES;
	error->expected[0] = word_low(expected);
	error->expected[1] = word_high(expected);
	error->actual[0] = word_low(actual);
	error->actual[1] = word_high(actual);
}

INLINE void note_error(struct lane_errors *found, const struct pass_range *range, uint64_t place,
		       word_quad expected, word_quad actual)
{
	const uint64_t offset = range->first_offset + place * WORD_BYTES;

	found->words++;
	found->lanes |= expected ^ actual;
	found->inverse_of_lowest = larger(found->inverse_of_lowest, ~offset);
	found->highest = larger(found->highest, offset);
	found->regions |= UINT64_C(1) << (offset >> range->region_shift) % REGIONS;
	sample_error(range, place, expected, actual);
}

INLINE void publish(struct lane_errors found, const struct pass_range *range)
{
	GLOBAL struct memory_status *status = (GLOBAL struct memory_status *)range->status;
	uint64_t lanes[2] = { word_low(found.lanes), word_high(found.lanes) };

	for (uint32_t mask = WAVE_LANES / 2; mask; mask /= 2) {
		found.words += lane_exchange_64(found.words, mask);
		lanes[0] |= lane_exchange_64(lanes[0], mask);
		lanes[1] |= lane_exchange_64(lanes[1], mask);
		found.regions |= lane_exchange_64(found.regions, mask);
		found.inverse_of_lowest = larger(found.inverse_of_lowest,
						 lane_exchange_64(found.inverse_of_lowest, mask));
		found.highest = larger(found.highest, lane_exchange_64(found.highest, mask));
	}
	if (lane_index() != 0)
		return;
	counter_add(&status->wrong_words, found.words);
	counter_or(&status->wrong_lanes[0], lanes[0]);
	counter_or(&status->wrong_lanes[1], lanes[1]);
	counter_or(&status->wrong_regions, found.regions);
	counter_raise(&status->inverse_of_lowest, found.inverse_of_lowest);
	counter_raise(&status->highest, found.highest);
}

/* Either the two word patterns or the stream pattern is NULL, which the compiler can see. */
struct pass_patterns {
	const struct word_pattern *expected, *next;
	const struct stream_pattern *stream;
};

INLINE void pass_word(const struct pass_range *range, struct pass_patterns patterns,
		      struct lane_errors *found, uint64_t place, word_quad actual)
{
	const uint64_t index = range->first_index + place;

	if (range->from) {
		const word_quad expected = patterns.stream ? stream_word(patterns.stream, index)
							   : pattern_word(patterns.expected, index);
		const word_quad flipped = actual ^ expected;

		if (__builtin_expect((word_low(flipped) | word_high(flipped)) != 0, 0)) {
			note_error(found, range, place, expected, actual);
			return;
		}
	}
	if (range->writes == WRITES_NOTHING ||
	    (patterns.next && range->writes == WRITES_OFF_PERIOD &&
	     is_on_period(patterns.next, index)))
		return;
	if (patterns.next)
		store_word((GLOBAL word_quad *)range->to + place,
			   pattern_word(patterns.next, index));
	else
		store_word((GLOBAL word_quad *)range->to + place,
			   range->from ? ~actual : stream_word(patterns.stream, index));
}

/* A lane's words are at `first`, and from there `step` apart. */
INLINE void pass_tile(const struct pass_range *range, struct pass_patterns patterns,
		      struct lane_errors *found, uint64_t first, uint64_t step)
{
	word_quad words[PASS_DEPTH] = { 0 };

#pragma GCC unroll 4
	for (uint32_t i = 0; i < PASS_DEPTH; i++) {
		if (range->from && first + i * step < range->words)
			words[i] = load_word((const GLOBAL word_quad *)range->from +
					     (first + i * step));
	}
#pragma GCC unroll 4
	for (uint32_t i = 0; i < PASS_DEPTH; i++) {
		if (first + i * step < range->words)
			pass_word(range, patterns, found, first + i * step, words[i]);
	}
}

/* A wave takes a tile of PASS_DEPTH words a lane at a time. Descending mirrors the whole range. */
INLINE void run_pass(const struct pass_range *range, struct pass_patterns patterns)
{
	const uint64_t tile_words = (uint64_t)PASS_DEPTH * WAVE_LANES;
	/* Keeps the tiles of a descending pass aligned as well. */
	const uint64_t tiles = divide_up(range->words, tile_words);
	const uint64_t last = tiles * tile_words - 1;
	const uint64_t step = range->descends ? -(uint64_t)WAVE_LANES : WAVE_LANES;
	const struct walk walk = wave_walk(tiles);

#pragma GCC unroll 1
	for (uint64_t tile = walk.first; tile < walk.end;) {
		struct lane_errors found = { 0 };
		uint64_t covered = 0;

		/* A GPU publishes after each tile: findings held longer cost registers, and so
		 * speed. */
		do {
			const uint64_t upward = tile * tile_words + lane_index();
			const uint64_t lowest =
				(range->descends ? tiles - 1 - tile : tile) * tile_words;

			pass_tile(range, patterns, &found, range->descends ? last - upward : upward,
				  step);
			covered += smaller(tile_words, range->words - lowest);
			tile += walk.step;
		} while (WAVE_LANES == 1 && tile < walk.end);
		coverage_add(&((GLOBAL struct memory_status *)range->status)->words, covered);
		if (wave_any(found.words != 0))
			publish(found, range);
	}
}

INLINE void pass_of_kind(struct memory_pass job, enum word_kind kind)
{
	job.expected.kind = job.next.kind = kind;
	run_pass(&job.range,
		 (struct pass_patterns){ .expected = &job.expected, .next = &job.next });
}

/* Each kind is compiled apart, so that its loop holds no test of it. */
KERNEL void memory_pass(struct memory_pass job)
{
	const enum word_kind kind = job.range.from ? job.expected.kind : job.next.kind;

	switch (kind) {
	case WORDS_SOLID:
		pass_of_kind(job, WORDS_SOLID);
		break;
	case WORDS_WALKING:
		pass_of_kind(job, WORDS_WALKING);
		break;
	case WORDS_ADDRESS:
		pass_of_kind(job, WORDS_ADDRESS);
		break;
	case WORDS_SHIFTED:
		pass_of_kind(job, WORDS_SHIFTED);
		break;
	case WORDS_RANDOM:
		pass_of_kind(job, WORDS_RANDOM);
		break;
	case WORDS_MODULO:
		pass_of_kind(job, WORDS_MODULO);
		break;
	}
}

KERNEL void stream_pass(struct stream_pass job)
{
	run_pass(&job.range, (struct pass_patterns){ .stream = &job.pattern });
}

KERNEL void memory_copy(struct memory_copy job)
{
	const uint64_t tile_words = (uint64_t)job.depth * WAVE_LANES;
	const struct walk walk = wave_walk(divide_up(job.words, tile_words));
	word_quad mixed = { 0 };

	for (uint64_t tile = walk.first; tile < walk.end; tile += walk.step) {
		const uint64_t first = tile * tile_words + lane_index();
		const uint64_t end = smaller((tile + 1) * tile_words, job.words);
		word_quad words[COPY_DEPTH] = { 0 };

#pragma GCC unroll 8
		for (uint64_t i = 0; i < COPY_DEPTH; i++) {
			if (first + i * WAVE_LANES < end)
				words[i] = load_word((const GLOBAL word_quad *)job.from + first +
						     i * WAVE_LANES);
		}
#pragma GCC unroll 8
		for (uint64_t i = 0; i < COPY_DEPTH; i++) {
			if (job.to && first + i * WAVE_LANES < end)
				store_word((GLOBAL word_quad *)job.to + first + i * WAVE_LANES,
					   words[i]);
			mixed |= words[i];
		}
	}
	if (!job.to && (mixed[0] | mixed[1] | mixed[2] | mixed[3]))
		*(GLOBAL uint64_t *)job.sink = 1;
}
