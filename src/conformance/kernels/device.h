/* What the conformance kernels need beyond kernels/portable.h. They never run on the host. */
#ifndef GPUVET_CONFORMANCE_KERNELS_DEVICE_H
#define GPUVET_CONFORMANCE_KERNELS_DEVICE_H

#include "conformance/kernels/kernels.h"
#include "kernels/block.h"

#define STATIC_SHARED static SHARED __attribute__((loader_uninitialized))
#define CONSTANT __attribute__((address_space(4)))

#if defined(__NVPTX__)

#define EXPORTED __attribute__((used))

/* At a constant rate, whatever the device's clocks do. */
INLINE uint64_t clock_ticks(void)
{
	uint64_t nanoseconds;

	__asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
	return nanoseconds;
}

#else

#define EXPORTED __attribute__((used, visibility("protected")))

INLINE uint64_t clock_ticks(void)
{
#if defined(__GFX9__) || defined(__GFX10__)
	return __builtin_amdgcn_s_memrealtime();
#else
	enum {
		MESSAGE_GET_REALTIME = 0x83
	};
	return __builtin_amdgcn_s_sendmsg_rtnl(MESSAGE_GET_REALTIME);
#endif
}

#endif

/* Before a block. Otherwise clang may choose float atomics that AMD drops on such memory. */
#if __has_extension(clang_atomic_attributes)
#define ON_FINE_GRAINED_MEMORY __attribute__((atomic(fine_grained_memory, remote_memory)))
#else
#define ON_FINE_GRAINED_MEMORY
#endif

/* The body follows, and sees its arguments as `given`. */
#define DEFINE_KERNEL(name)                  \
	KERNEL void name(struct name given); \
	KERNEL void name(struct name given)

#define FOR_EACH_INDEX(i, count) \
	for (uint64_t i = thread_index(); (i) < (count); (i) += thread_count())

#endif
