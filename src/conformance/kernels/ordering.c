/* Barriers and fences. */
#include "conformance/kernels/device.h"
#include "conformance/kernels/threads.h"

#define LOAD_RELAXED(word) __scoped_atomic_load_n(word, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)
#define STORE_RELAXED(word, value) \
	__scoped_atomic_store_n(word, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM)

#if defined(__NVPTX__)

/* Older releases of clang have no scoped fences or ordered accesses for this target. */
#define FENCE(nvidia_scope, amd_scope) __asm__ volatile("fence.sc." nvidia_scope ";" : : : "memory")

INLINE uint32_t load_acquire(const GLOBAL uint32_t *word)
{
	uint32_t value;

	__asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];"
			 : "=r"(value)
			 : "l"(word)
			 : "memory");
	return value;
}

INLINE void store_release(GLOBAL uint32_t *word, uint32_t value)
{
	__asm__ volatile("st.release.gpu.global.u32 [%0], %1;"
			 :
			 : "l"(word), "r"(value)
			 : "memory");
}

#else

#define FENCE(nvidia_scope, amd_scope) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, amd_scope)

INLINE uint32_t load_acquire(const GLOBAL uint32_t *word)
{
	return __scoped_atomic_load_n(word, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
}

INLINE void store_release(GLOBAL uint32_t *word, uint32_t value)
{
	__scoped_atomic_store_n(word, value, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
}

#endif

INLINE void fence(enum ordering ordering)
{
	if (ordering == ORDERING_BLOCK_FENCE)
		FENCE("cta", "workgroup");
	else if (ordering == ORDERING_DEVICE_FENCE)
		FENCE("gpu", "agent");
	else if (ordering == ORDERING_SYSTEM_FENCE)
		FENCE("sys", "");
}

DEFINE_KERNEL(exchange_messages)
{
	const uint32_t party = (uint32_t)thread_index();
	GLOBAL struct party *own = &given.parties[party];
	GLOBAL struct party *partner = &given.parties[party ^ given.distance];
	const bool is_one_way = given.ordering == ORDERING_ACQUIRE_RELEASE;

#pragma nounroll
	for (uint32_t i = 0; i < MESSAGES; i++) {
		own->sent[i] = message_of(party, i);
		fence(given.ordering);
		if (is_one_way)
			store_release(&own->sent_count, i + 1);
		else
			STORE_RELAXED(&own->sent_count, i + 1);
		/* Only a full fence keeps a load behind an earlier store. */
		fence(is_one_way ? ORDERING_DEVICE_FENCE : given.ordering);

		const uint32_t count = is_one_way ? load_acquire(&partner->sent_count)
						  : LOAD_RELAXED(&partner->sent_count);

		fence(given.ordering);
		/* A plain load, which also brings the messages not yet written into the cache. */
		own->seen[i] = count ? partner->sent[(count - 1) % MESSAGES] : 0;
		own->seen_count[i] = count;
	}
}

/* Holds back a different wave each time, so that a barrier that does not wait for it shows. */
INLINE void dawdle(uint32_t turn)
{
	const uint32_t waves = (block_size() + WAVE_LANES - 1) / WAVE_LANES;

	if (block_thread() / WAVE_LANES != turn % waves)
		return;
#pragma nounroll
	for (uint32_t i = 0; i < 32; i++)
		(void)clock_ticks();
}

DEFINE_KERNEL(relay_in_block)
{
	STATIC_SHARED uint32_t copies[MAX_BLOCK_THREADS];
	GLOBAL uint32_t *words = &given.words[thread_index() - block_thread()];
	uint32_t word = words[block_thread()];

#pragma nounroll
	for (uint32_t round = 0; round < given.rounds; round++) {
		const uint32_t source = relay_source(block_thread(), block_size(), round);

		dawdle(round);
		if (given.is_shared)
			copies[block_thread()] = word;
		else
			words[block_thread()] = word;
		block_barrier();
		dawdle(round + 1);
		word = relay_word(word, given.is_shared ? copies[source] : words[source]);
		block_barrier();
	}
	words[block_thread()] = word;
}

/* Once one block has given up, none waits again. */
INLINE void wait_for_grid(const struct relay_in_grid *given, uint32_t arrivals)
{
	GLOBAL struct grid_barrier *barrier = given->barrier;

	fence(ORDERING_DEVICE_FENCE);
	block_barrier();
	if (block_thread() == 0) {
		const uint64_t start = clock_ticks();

		fence(ORDERING_DEVICE_FENCE);
		ATOMIC(add, &barrier->arrivals, 1);
		/* The clock is read first, so that a pause cannot expire the barrier. */
		for (bool is_late = false; LOAD_RELAXED(&barrier->arrivals) < arrivals;) {
			if (is_late || LOAD_RELAXED(&barrier->has_expired)) {
				STORE_RELAXED(&barrier->has_expired, 1);
				break;
			}
			is_late = clock_ticks() - start > given->limit_ticks;
		}
		fence(ORDERING_DEVICE_FENCE);
	}
	block_barrier();
	fence(ORDERING_DEVICE_FENCE);
}

DEFINE_KERNEL(relay_in_grid)
{
	const uint32_t thread = (uint32_t)thread_index();
	const uint32_t threads = (uint32_t)thread_count();
	uint32_t word = given.words[thread];

	/* All read, and then all write. */
#pragma nounroll
	for (uint32_t half = 0; half < 2 * given.rounds; half++) {
		if (half % 2 == 0)
			word = relay_word(word,
					  given.words[relay_source(thread, threads, half / 2)]);
		else
			given.words[thread] = word;
		wait_for_grid(&given, (half + 1) * (threads / block_size()));
	}
}
