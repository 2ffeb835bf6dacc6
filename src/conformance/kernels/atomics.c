#include "conformance/kernels/device.h"
#include "conformance/kernels/threads.h"

#define FETCH(operation, cell, operand, scope) \
	__scoped_atomic_fetch_##operation(cell, operand, __ATOMIC_RELAXED, scope)

#if defined(__NVPTX__)
#define WRAP(direction, cell, limit) __nvvm_atom_##direction##_gen_ui((uint32_t *)(cell), limit)
#else
#define WRAP(direction, cell, limit)                                                         \
	__builtin_amdgcn_atomic_##direction##32((uint32_t *)(cell), limit, __ATOMIC_RELAXED, \
						"agent")
#endif

/* C has no other way to be generic over types and address spaces. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_APPLY(name, space, scope, word, signed_word, real)                              \
	INLINE word name(space word *cell, enum atomic_operation operation,                    \
			 GLOBAL struct atomic_step *step)                                      \
	{                                                                                      \
		union {                                                                        \
			word bits;                                                             \
			real number;                                                           \
		} value = { (word)step->operand };                                             \
		word found = 0;                                                                \
                                                                                               \
		switch (operation) {                                                           \
		case ATOMIC_ADD:                                                               \
			return FETCH(add, cell, value.bits, scope);                            \
		case ATOMIC_SUBTRACT:                                                          \
			return FETCH(sub, cell, value.bits, scope);                            \
		case ATOMIC_AND:                                                               \
			return FETCH(and, cell, value.bits, scope);                            \
		case ATOMIC_OR:                                                                \
			return FETCH(or, cell, value.bits, scope);                             \
		case ATOMIC_XOR:                                                               \
			return FETCH(xor, cell, value.bits, scope);                            \
		case ATOMIC_MIN:                                                               \
			return (word)FETCH(min, (space signed_word *)cell,                     \
					   (signed_word)value.bits, scope);                    \
		case ATOMIC_MAX:                                                               \
			return FETCH(max, cell, value.bits, scope);                            \
		case ATOMIC_EXCHANGE:                                                          \
			return __scoped_atomic_exchange_n(cell, value.bits, __ATOMIC_RELAXED,  \
							  scope);                              \
		case ATOMIC_COMPARE_EXCHANGE:                                                  \
			step->expected = found =                                               \
				__scoped_atomic_load_n(cell, __ATOMIC_RELAXED, scope);         \
			__scoped_atomic_compare_exchange_n(cell, &found, value.bits, false,    \
							   __ATOMIC_RELAXED, __ATOMIC_RELAXED, \
							   scope);                             \
			return found;                                                          \
		case ATOMIC_INCREMENT:                                                         \
			return WRAP(inc, cell, (uint32_t)value.bits);                          \
		case ATOMIC_DECREMENT:                                                         \
			return WRAP(dec, cell, (uint32_t)value.bits);                          \
		case ATOMIC_ADD_REAL:                                                          \
			value.number = FETCH(add, (space real *)cell, value.number, scope);    \
			break;                                                                 \
		case ATOMIC_ADD_REAL_FINE_GRAINED:                                             \
			ON_FINE_GRAINED_MEMORY                                                 \
			{                                                                      \
				value.number = FETCH(add, (space real *)cell, value.number,    \
						     __MEMORY_SCOPE_SYSTEM);                   \
			}                                                                      \
		}                                                                              \
		return value.bits;                                                             \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_APPLY(apply_global_32, GLOBAL, __MEMORY_SCOPE_DEVICE, uint32_t, int32_t, float)
DEFINE_APPLY(apply_global_64, GLOBAL, __MEMORY_SCOPE_DEVICE, uint64_t, int64_t, double)
DEFINE_APPLY(apply_shared_32, SHARED, __MEMORY_SCOPE_WRKGRP, uint32_t, int32_t, float)
DEFINE_APPLY(apply_shared_64, SHARED, __MEMORY_SCOPE_WRKGRP, uint64_t, int64_t, double)

DEFINE_KERNEL(apply_atomics)
{
	STATIC_SHARED uint64_t copies[MOST_CELLS];
	GLOBAL struct atomic_step *step = &given.steps[thread_index()];
	const uint32_t index = block_thread() % given.cell_count;

	if (!given.is_shared) {
		GLOBAL uint64_t *cell = &given.cells[index];

		step->found = given.is_wide ? apply_global_64(cell, given.operation, step)
					    : apply_global_32((GLOBAL uint32_t *)cell,
							      given.operation, step);
		return;
	}

	GLOBAL uint64_t *original = &given.cells[block_index() * given.cell_count + index];
	SHARED uint64_t *cell = &copies[index];

	if (block_thread() == index)
		*cell = *original;
	block_barrier();
	step->found = given.is_wide
			      ? apply_shared_64(cell, given.operation, step)
			      : apply_shared_32((SHARED uint32_t *)cell, given.operation, step);
	block_barrier();
	if (block_thread() == index)
		*original = *cell;
}
