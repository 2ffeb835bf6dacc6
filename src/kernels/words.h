/* The patterns that memory is filled with, as functions of a word's index. */
#ifndef GPUVET_KERNELS_WORDS_H
#define GPUVET_KERNELS_WORDS_H

#include "kernels/memory_kernels.h"

typedef uint64_t word_pair __attribute__((vector_size(16)));
typedef float float_quad __attribute__((vector_size(16)));
typedef double double_pair __attribute__((vector_size(16)));

INLINE word_quad word_from_halves(uint64_t low, uint64_t high)
{
	return (word_quad)(word_pair){ low, high };
}

INLINE uint64_t word_low(word_quad word)
{
	return ((word_pair)word)[0];
}

INLINE uint64_t word_high(word_quad word)
{
	return ((word_pair)word)[1];
}

INLINE bool is_on_period(const struct word_pattern *pattern, uint64_t index)
{
	return index % MODULO_PERIOD == pattern->shift;
}

INLINE word_quad upright_word(const struct word_pattern *pattern, uint64_t index)
{
	switch (pattern->kind) {
	case WORDS_WALKING: {
		/* No power of two is a multiple of 127. */
		const uint32_t place = ((uint32_t)(index % 127) + pattern->shift) % WORD_BITS;
		const uint64_t bit = UINT64_C(1) << place % 64;

		return word_from_halves(place < 64 ? bit : 0, place < 64 ? 0 : bit);
	}
	case WORDS_ADDRESS:
		return word_from_halves(index * WORD_BYTES, ~(index * WORD_BYTES));
	case WORDS_SHIFTED: {
		const uint32_t place = ((uint32_t)index * 4 + pattern->shift) % 32;
		const word_quad first = { 1, 2, 4, 8 };

		return first << place | first >> (32 - place) % 32;
	}
	case WORDS_RANDOM: {
		const uint64_t low = random_bits(pattern->value, index);

		return word_from_halves(low,
					(low << 29 | low >> 35) * UINT64_C(0xd1342543de82ef95));
	}
	case WORDS_MODULO: {
		const uint64_t half =
			is_on_period(pattern, index) ? pattern->value : pattern->other;

		return word_from_halves(half, half);
	}
	case WORDS_SOLID:
		break;
	}
	return word_from_halves(pattern->value, pattern->value);
}

INLINE word_quad pattern_word(const struct word_pattern *pattern, uint64_t index)
{
	return upright_word(pattern, index) ^ (pattern->is_inverted ? ~0U : 0U);
}

/* Four uniform numbers add up to nearly a standard normal one. Exact in fp32 and in fp64. */
INLINE float nearly_normal(uint64_t seed, uint64_t index)
{
	const uint64_t bits = random_bits(seed, index);
	const uint32_t low = (uint32_t)bits;
	const uint32_t high = (uint32_t)(bits >> 32);
	const int32_t sum =
		(int32_t)((low & 0xffff) + (low >> 16) + (high & 0xffff) + (high >> 16));

	return (float)(sum - 2 * 0xffff) * (1.7320508F / 0x10000);
}

INLINE word_quad stream_input(const struct stream_inputs *inputs, uint32_t array, uint64_t index)
{
	const uint64_t seed = inputs->seed + array;
	const double wide = inputs->constants[array];
	const float narrow = (float)wide;
	/* Fills the low half of a double's mantissa. */
	const double nearly_one = 1 + 0x1.5555555p-25;

	if (!inputs->is_normal) {
		/* Without this a word from the wrong address would read as right. */
		const uint32_t mark = wide != 0 ? place_key((uint32_t)index) : 0;
		const word_quad constant =
			inputs->is_double
				? (word_quad)(double_pair){ wide, wide }
				: (word_quad)(float_quad){ narrow, narrow, narrow, narrow };

		return constant ^ (word_quad){ mark >> 20, 0, mark >> 8 & 0xfff, 0 };
	}
	if (inputs->is_double)
		return (word_quad)(double_pair){
			(double)nearly_normal(seed, index * 2) * nearly_one,
			(double)nearly_normal(seed, index * 2 + 1) * nearly_one,
		};
	return (word_quad)(float_quad){ nearly_normal(seed, index * 4),
					nearly_normal(seed, index * 4 + 1),
					nearly_normal(seed, index * 4 + 2),
					nearly_normal(seed, index * 4 + 3) };
}

INLINE word_quad stream_scale(const struct stream_inputs *inputs, word_quad word)
{
	return inputs->is_double ? (word_quad)((double_pair)word * inputs->scalar)
				 : (word_quad)((float_quad)word * (float)inputs->scalar);
}

INLINE word_quad stream_add(const struct stream_inputs *inputs, word_quad a, word_quad b)
{
	return inputs->is_double ? (word_quad)((double_pair)a + (double_pair)b)
				 : (word_quad)((float_quad)a + (float_quad)b);
}

/* For a write, `a` comes from its formula and not from memory. */
INLINE word_quad stream_result(const struct stream_inputs *inputs, enum stream_op op, word_quad a,
			       word_quad b)
{
	switch (op) {
	case STREAM_MUL:
		return stream_scale(inputs, b);
	case STREAM_ADD:
		return stream_add(inputs, a, b);
	case STREAM_TRIAD:
		return stream_add(inputs, a, stream_scale(inputs, b));
	case STREAM_DOT:
		return b;
	default:
		return a;
	}
}

INLINE word_quad stream_word(const struct stream_pattern *pattern, uint64_t index)
{
	return stream_result(&pattern->inputs, pattern->op,
			     stream_input(&pattern->inputs, 0, index),
			     stream_input(&pattern->inputs, 1, index));
}

#endif
