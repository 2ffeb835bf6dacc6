/* The kernels of the STREAM benchmark, whose speed is that of the memory. */
#include "kernels/words.h"

enum {
	SUM_DEPTH = 4
};

INLINE word_quad stream_load(const struct stream_run *run, const void *array, uint64_t index)
{
	const GLOBAL word_quad *word = (const GLOBAL word_quad *)array + index;

	return run->loads_once ? load_streaming(word) : load_word(word);
}

/* One word at a time: with more in flight DRAM sees a wider window of addresses, and is slower. */
INLINE void map_words(const struct stream_run *run, enum stream_op op)
{
	const struct walk walk = wave_walk(divide_up(run->words, WAVE_LANES));
	const uint64_t end = smaller(walk.end * WAVE_LANES, run->words);

#pragma GCC unroll 1
	for (uint64_t index = walk.first * WAVE_LANES + lane_index(); index < end;
	     index += walk.step * WAVE_LANES) {
		GLOBAL word_quad *to = (GLOBAL word_quad *)run->c + index;
		word_quad a = { 0 };
		word_quad b = { 0 };

		if (op == STREAM_WRITE)
			a = stream_input(&run->inputs, 0, index);
		else if (op != STREAM_MUL)
			a = stream_load(run, run->a, index);
		if (op >= STREAM_MUL)
			b = stream_load(run, run->b, index);
		if (run->stores_once)
			store_once(to, stream_result(&run->inputs, op, a, b));
		else
			store_word(to, stream_result(&run->inputs, op, a, b));
	}
}

/* Each case is compiled apart, so that its loop holds no test of the operation. */
KERNEL void stream_map(struct stream_map job)
{
	switch (job.run.op) {
	case STREAM_WRITE:
		map_words(&job.run, STREAM_WRITE);
		break;
	case STREAM_COPY:
		map_words(&job.run, STREAM_COPY);
		break;
	case STREAM_MUL:
		map_words(&job.run, STREAM_MUL);
		break;
	case STREAM_ADD:
		map_words(&job.run, STREAM_ADD);
		break;
	default:
		map_words(&job.run, STREAM_TRIAD);
		break;
	}
}

/* Keyed by place, so that a fault which every word shares cannot cancel out. */
INLINE uint64_t checksum_of(word_quad word, uint32_t key)
{
	return (uint64_t)word[0] * key + (uint64_t)word[1] * (key ^ 0x5bd1e994U) +
	       (uint64_t)word[2] * (key ^ 0x27d4eb2eU) + (uint64_t)word[3] * (key ^ 0x165667b0U);
}

/* Rounds each word's products in the arrays' own format, whatever the shape of the grid. */
INLINE double dot_of(const struct stream_inputs *inputs, word_quad a, word_quad b)
{
	if (inputs->is_double) {
		const double_pair products = (double_pair)a * (double_pair)b;

		return products[0] + products[1];
	}
	const float_quad products = (float_quad)a * (float_quad)b;

	return (double)((products[0] + products[1]) + (products[2] + products[3]));
}

INLINE void sum_words(const struct stream_run *run, bool is_dot, bool uses_formula)
{
	GLOBAL struct stream_totals *totals = (GLOBAL struct stream_totals *)run->totals;
	const uint64_t tile_words = (uint64_t)SUM_DEPTH * WAVE_LANES;
	const struct walk walk = wave_walk(divide_up(run->words, tile_words));
	uint64_t checksum = 0;
	double dot = 0;

	for (uint64_t tile = walk.first; tile < walk.end; tile += walk.step) {
		const uint64_t first = tile * tile_words + lane_index();
		word_quad a[SUM_DEPTH] = { 0 };
		word_quad b[SUM_DEPTH] = { 0 };

#pragma GCC unroll 4
		for (uint64_t i = 0; i < SUM_DEPTH; i++) {
			const uint64_t index = first + i * WAVE_LANES;

			if (index < run->words)
				a[i] = uses_formula ? stream_input(&run->inputs, 0, index)
						    : stream_load(run, run->a, index);
			if (index < run->words && is_dot)
				b[i] = uses_formula ? stream_input(&run->inputs, 1, index)
						    : stream_load(run, run->b, index);
		}
#pragma GCC unroll 4
		for (uint64_t i = 0; i < SUM_DEPTH; i++) {
			const uint32_t key = place_key((uint32_t)(first + i * WAVE_LANES));

			/* The 1 counts the word, which matters where all words are 0. */
			checksum += checksum_of(a[i], key) + checksum_of(b[i], ~key | 1) +
				    (first + i * WAVE_LANES < run->words);
			if (is_dot)
				dot += dot_of(&run->inputs, a[i], b[i]);
		}
	}
	coverage_add(&totals->checksum, wave_sum(checksum));
	dot = wave_sum_real(dot) / DOT_UNIT;
	coverage_add(&totals->dot, __builtin_fabs(dot) < 0x1p62 ? (uint64_t)(int64_t)dot : 0);
}

KERNEL void stream_sum(struct stream_sum job)
{
	if (job.run.op == STREAM_DOT)
		sum_words(&job.run, true, false);
	else
		sum_words(&job.run, false, false);
}

KERNEL void stream_reference(struct stream_reference job)
{
	sum_words(&job.run, job.run.op == STREAM_DOT, true);
}
