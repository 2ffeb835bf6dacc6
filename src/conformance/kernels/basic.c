#include "conformance/kernels/device.h"

DEFINE_KERNEL(add_words)
{
	FOR_EACH_INDEX (i, given.count)
		given.sum[i] = given.a[i] + given.b[i];
}

DEFINE_KERNEL(square_words)
{
	FOR_EACH_INDEX (i, given.count)
		given.words[i] *= given.words[i];
}

DEFINE_KERNEL(double_numbers)
{
	FOR_EACH_INDEX (i, given.count) {
		if (given.number_bytes == sizeof(double))
			((GLOBAL double *)given.numbers)[i] *= 2;
		else if (given.is_real)
			((GLOBAL float *)given.numbers)[i] *= 2;
		else if (given.number_bytes == sizeof(uint32_t))
			((GLOBAL uint32_t *)given.numbers)[i] *= 2;
		else
			((GLOBAL uint8_t *)given.numbers)[i] *= 2;
	}
}

DEFINE_KERNEL(count_atomically)
{
	FOR_EACH_INDEX (i, given.count) {
		ON_FINE_GRAINED_MEMORY
		{
			__scoped_atomic_fetch_add(&given.bins[i % given.bin_count], 1.0F,
						  __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
		}
	}
}

EXPORTED GLOBAL uint32_t global_words[VARIABLE_WORDS] = { 1 };
EXPORTED CONSTANT uint32_t constant_words[VARIABLE_WORDS] = { 1 };

DEFINE_KERNEL(read_variables)
{
	/* The host changes the constants, so their initial values must not be folded in. */
	const volatile CONSTANT uint32_t *constants = constant_words;

	FOR_EACH_INDEX (i, VARIABLE_WORDS) {
		given.words[i] = global_words[i];
		given.words[VARIABLE_WORDS + i] = constants[i];
	}
}

extern SHARED uint32_t dynamic_words[];

INLINE SHARED uint32_t *shared_word(uint32_t index)
{
	STATIC_SHARED uint32_t static_words[REVERSE_STATIC_WORDS];

	return index < REVERSE_STATIC_WORDS ? &static_words[index]
					    : &dynamic_words[index - REVERSE_STATIC_WORDS];
}

DEFINE_KERNEL(reverse_in_shared)
{
	for (uint32_t i = block_thread(); i < given.count; i += block_size())
		*shared_word(i) = given.words[i];
	block_barrier();
	for (uint32_t i = block_thread(); i < given.count; i += block_size())
		given.words[i] = *shared_word(given.count - 1 - i);
}

DEFINE_KERNEL(wait_at_gate)
{
	const uint64_t start = clock_ticks();

	/* The clock is read first, so that a pause between the two readings cannot expire it. */
	for (bool is_late = false; !given.signal->is_open;) {
		if (is_late) {
			given.signal->has_expired = 1;
			return;
		}
		is_late = clock_ticks() - start > given.limit_ticks;
	}
}
