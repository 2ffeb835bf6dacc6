/* Kernels that compare GEMM results, bit for bit, with what they should be. */
#include "kernels/gemm_kernels.h"

enum {
	LOADS_IN_FLIGHT = 8
};

/* The stretch of one column that a wave works on. */
struct segment {
	struct position start;
	uint32_t elements;
	uint32_t part; /* Of its column. */
};

INLINE struct segment segment_at(const struct matrix_shape *shape, uint64_t index)
{
	const uint64_t size = segment_elements(shape);
	const uint64_t parts = divide_up(shape->depth, size);
	const uint64_t column = index / parts;
	const uint64_t part = index % parts;

	return (struct segment){
		.start = { column / shape->lines, column % shape->lines, part * size },
		.elements = (uint32_t)smaller(size, shape->depth - part * size),
		.part = (uint32_t)part,
	};
}

/* What one lane found in one segment. */
struct lane_finding {
	uint32_t elements;
	uint32_t offset;
	uint64_t expected_bits, actual_bits;
};

INLINE void lane_note(struct lane_finding *found, uint32_t offset, uint64_t expected_bits,
		      uint64_t actual_bits)
{
	if (found->elements++ == 0)
		*found = (struct lane_finding){ 1, offset, expected_bits, actual_bits };
}

INLINE void lane_publish(const struct lane_finding *found, GLOBAL struct finding *finding,
			 struct position start, uint64_t call, uint64_t rotation)
{
	if (found->elements == 0 || counter_add(&finding->elements, found->elements) != 0)
		return;
	finding->call = call;
	finding->at.batch = start.batch;
	finding->at.line = start.line;
	finding->at.depth = start.depth + found->offset;
	finding->rotation = rotation;
	finding->expected_bits = found->expected_bits;
	finding->actual_bits = found->actual_bits;
}

INLINE int64_t exact_scaled(const struct recipe *recipe, const struct matrix_shape *shape,
			    struct position at)
{
	return exact_element(recipe, shape, at) *
	       (INT64_C(1) << recipe_scale_exponent(recipe, shape, at));
}

INLINE void exact_compare_segment(const struct exact_compare *job, const struct segment *segment)
{
	struct lane_finding found = { 0 };
	uint64_t depths[1 + EXACT_TERMS];
	int64_t factors[1 + EXACT_TERMS];

	for (uint32_t term = 0; term <= EXACT_TERMS; term++) {
		struct position at = segment->start;

		at.depth = term ? exact_nonzero_depth(&job->b, &job->b_shape, at, term - 1) : 0;
		depths[term] = at.depth;
		factors[term] = at.depth < job->b_shape.depth
					? exact_scaled(&job->b, &job->b_shape, at)
					: 0;
	}
	for (uint32_t offset = lane_index(); offset < segment->elements; offset += WAVE_LANES) {
		struct position at = segment->start;

		at.depth += offset;

		int64_t sum = job->adds_c ? exact_element(&job->c, &job->c_shape, at) : 0;

		for (uint32_t term = 0; term <= EXACT_TERMS; term++) {
			const struct position in_a = { at.batch, at.depth, depths[term] };

			sum += factors[term] * exact_scaled(&job->a, &job->a_shape, in_a);
		}
		const uint64_t expected = number_encode(&job->result.shape.number, (double)sum);
		const uint64_t actual = matrix_bits(&job->result, at);

		if (actual != expected)
			lane_note(&found, offset, expected, actual);
	}
	lane_publish(&found, &((GLOBAL struct check_status *)job->status)->gross, segment->start, 0,
		     0);
}

KERNEL void exact_compare(struct exact_compare job)
{
	const struct share share = wave_share(segment_count(&job.result.shape));
	uint64_t checked = 0;

	for (uint64_t index = share.first; index < share.end; index++) {
		const struct segment segment = segment_at(&job.result.shape, index);

		exact_compare_segment(&job, &segment);
		checked += segment.elements;
	}
	coverage_add(&((GLOBAL struct check_status *)job.status)->elements, checked);
}

INLINE void add_quad(uint64_t sums[4], word_quad words, uint32_t place)
{
	const uint64_t key = place_key(place);

	sums[0] += words[0] * key;
	sums[1] += words[1] * key;
	sums[2] += words[2] * key;
	sums[3] += words[3] * key;
}

INLINE uint64_t digest_elements_of(const GLOBAL uint8_t *bytes, uint32_t first, uint32_t end,
				   uint32_t bits)
{
	uint64_t sum = 0;
	uint32_t place = first + lane_index();

	for (; place + (LOADS_IN_FLIGHT - 1) * WAVE_LANES < end;
	     place += LOADS_IN_FLIGHT * WAVE_LANES) {
		uint64_t elements[LOADS_IN_FLIGHT];

#pragma GCC unroll 8
		for (uint32_t i = 0; i < LOADS_IN_FLIGHT; i++)
			elements[i] = element_load(bytes, place + i * WAVE_LANES, bits);
#pragma GCC unroll 8
		for (uint32_t i = 0; i < LOADS_IN_FLIGHT; i++)
			sum += elements[i] * place_key(SEGMENT_BYTES + place + i * WAVE_LANES);
	}
	for (; place < end; place += WAVE_LANES)
		sum += element_load(bytes, place, bits) * place_key(SEGMENT_BYTES + place);
	return sum;
}

/* Each width is compiled apart, so that no test of it stands between the loads. */
INLINE uint64_t digest_elements(const GLOBAL uint8_t *bytes, uint32_t first, uint32_t end,
				uint32_t bits)
{
	switch (bits) {
	case 64:
		return digest_elements_of(bytes, first, end, 64);
	case 32:
		return digest_elements_of(bytes, first, end, 32);
	case 16:
		return digest_elements_of(bytes, first, end, 16);
	default:
		return digest_elements_of(bytes, first, end, 8);
	}
}

/*
 * A sum of words times odd keys, so that a change within any one word always shows. Lanes split
 * the segment by place and not by address: a rotated column may be aligned differently.
 */
INLINE uint64_t digest_segment(const struct matrix_shape *shape, const GLOBAL uint8_t *bytes,
			       uint32_t elements)
{
	const uint32_t size = shape->number.bits / 8;
	const bool aligned = (shape->leading | shape->batch_step) * size % sizeof(word_quad) == 0;
	const uint32_t quads = aligned ? elements * size / (uint32_t)sizeof(word_quad) : 0;
	uint64_t sums[4] = { 0 };
	uint32_t place = lane_index();

	/* All the loads come first, so that they are in flight together. */
	for (; place + (LOADS_IN_FLIGHT - 1) * WAVE_LANES < quads;
	     place += LOADS_IN_FLIGHT * WAVE_LANES) {
		word_quad words[LOADS_IN_FLIGHT];

#pragma GCC unroll 8
		for (uint32_t i = 0; i < LOADS_IN_FLIGHT; i++)
			words[i] = load_once((const GLOBAL word_quad *)bytes +
					     (place + i * WAVE_LANES));
#pragma GCC unroll 8
		for (uint32_t i = 0; i < LOADS_IN_FLIGHT; i++)
			add_quad(sums, words[i], place + i * WAVE_LANES);
	}
	for (; place < quads; place += WAVE_LANES)
		add_quad(sums, load_once((const GLOBAL word_quad *)bytes + place), place);
	sums[0] += digest_elements(bytes, quads * (uint32_t)sizeof(word_quad) / size, elements,
				   shape->number.bits);
	return wave_sum(sums[0] + sums[1] * UINT64_C(0x9e3779b97f4a7c15) +
			sums[2] * UINT64_C(0xbf58476d1ce4e5b9) +
			sums[3] * UINT64_C(0x94d049bb133111eb));
}

INLINE GLOBAL uint8_t *segment_bytes(const struct matrix_shape *shape, void *elements,
				     struct position start)
{
	return (GLOBAL uint8_t *)elements + element_index(shape, start) * (shape->number.bits / 8);
}

INLINE bool differs_slightly(const struct digest_compare *job, uint64_t expected_bits,
			     uint64_t actual_bits)
{
	const struct number_layout *number = &job->reference.shape.number;
	const double expected = number_decode(number, expected_bits);

	return __builtin_fabs(number_decode(number, actual_bits) - expected) <=
	       2 * (job->sum_tolerance + number_rounding(number, expected));
}

/* The rare path: finds the elements behind a wrong digest. */
INLINE void explain_segment(const struct digest_compare *job, const struct segment *segment,
			    uint32_t output, uint64_t rotation, const GLOBAL uint8_t *actual)
{
	GLOBAL struct check_status *status = (GLOBAL struct check_status *)job->status;
	const struct matrix_shape *shape = &job->reference.shape;
	const struct position start = segment->start;
	const struct position source = { start.batch, unrotated_line(shape, start.line, rotation),
					 start.depth };
	const GLOBAL uint8_t *expected = segment_bytes(shape, job->reference.elements, source);
	const uint64_t planted =
		start.batch == 0 && job->planted_mask >> output & 1 ? job->planted_elements : 0;
	const uint64_t call = job->first_call + output;
	struct lane_finding gross = { 0 };
	struct lane_finding slight = { 0 };
	uint32_t planted_found = 0;
	uint64_t print = 0;

	for (uint32_t i = lane_index(); i < segment->elements; i += WAVE_LANES) {
		const uint64_t expected_bits = element_load(expected, i, shape->number.bits);
		const uint64_t actual_bits = element_load(actual, i, shape->number.bits);

		if (actual_bits == expected_bits)
			continue;
		print += random_bits(random_bits(expected_bits, actual_bits),
				     element_index(shape, start) + i);
		if ((actual_bits ^ expected_bits) == 1 &&
		    start.line * shape->depth + start.depth + i < planted)
			planted_found++;
		else if (differs_slightly(job, expected_bits, actual_bits))
			lane_note(&slight, i, expected_bits, actual_bits);
		else
			lane_note(&gross, i, expected_bits, actual_bits);
	}
	lane_publish(&gross, &status->gross, start, call, rotation);
	lane_publish(&slight, &status->slight, start, call, rotation);
	if (planted_found)
		counter_add(&status->planted_found, planted_found);

	print = wave_sum(print);
	const bool explained = wave_sum(gross.elements + slight.elements + planted_found) != 0;
	const struct lane_finding unstable = { .elements = !explained };

	if (lane_index() != 0)
		return;
	counter_add(&status->slight_print, print);
	lane_publish(&unstable, &status->unstable, start, call, rotation);
}

INLINE uint32_t compare_segment(const struct digest_compare *job, uint32_t output, uint64_t index)
{
	const struct matrix_shape *shape = &job->reference.shape;
	const struct segment segment = segment_at(shape, index);
	const uint64_t rotation = job->rotated_mask >> output & 1 ? job->rotation : 0;
	const uint64_t source_column = segment.start.batch * shape->lines +
				       unrotated_line(shape, segment.start.line, rotation);
	const uint64_t parts = divide_up(shape->depth, segment_elements(shape));
	const uint64_t expected =
		((const GLOBAL uint64_t *)job->digests)[source_column * parts + segment.part];
	GLOBAL uint8_t *bytes =
		segment_bytes(shape, job->outputs, segment.start) + output * job->output_step_bytes;

	if (digest_segment(shape, bytes, segment.elements) != expected)
		explain_segment(job, &segment, output, rotation, bytes);
	/* Rotation alone cannot expose a stale output whose columns are all alike. */
	if (lane_index() == 0)
		element_store(bytes,
			      random_below(random_bits(job->first_call, index), segment.elements),
			      shape->number.bits, shape->number.nan_bits);
	return segment.elements;
}

KERNEL void digest_compare(struct digest_compare job)
{
	const struct matrix_shape *shape = &job.reference.shape;
	const uint64_t segments = segment_count(shape);
	const uint64_t total = segments * job.output_count;
	uint64_t checked = 0;

	for (uint64_t index = wave_index(); !job.output_count && index < segments;
	     index += wave_count()) {
		const struct segment segment = segment_at(shape, index);
		const uint64_t digest = digest_segment(
			shape, segment_bytes(shape, job.reference.elements, segment.start),
			segment.elements);

		if (lane_index() == 0)
			((GLOBAL uint64_t *)job.digests)[index] = digest;
	}
	/* Backwards, because what the GEMM wrote last is still in the cache. */
	for (uint64_t done = wave_index(); done < total; done += wave_count()) {
		const uint64_t index = total - 1 - done;

		checked += compare_segment(&job, (uint32_t)(index / segments), index % segments);
	}
	coverage_add(&((GLOBAL struct check_status *)job.status)->elements, checked);
}
