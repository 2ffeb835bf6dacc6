/* Where threads find themselves, and what the lanes of a wave tell each other. */
#include "conformance/kernels/threads.h"
#include "conformance/kernels/device.h"

#if defined(__NVPTX__)

#define THREAD_AT(axis) (uint32_t)__nvvm_read_ptx_sreg_tid_##axis()
#define BLOCK_AT(axis) (uint32_t)__nvvm_read_ptx_sreg_ctaid_##axis()
#define THREADS_ALONG(axis) (uint32_t)__nvvm_read_ptx_sreg_ntid_##axis()
#define BLOCKS_ALONG(axis) (uint32_t)__nvvm_read_ptx_sreg_nctaid_##axis()

INLINE uint32_t shuffle(enum wave_operation operation, uint32_t value, uint32_t operand,
			uint32_t width)
{
	const int group = (int)((WAVE_LANES - width) << 8);
	const int last = WAVE_LANES - 1;

	if (operation == SHUFFLE_INDEX)
		return (uint32_t)__nvvm_shfl_sync_idx_i32(~0U, (int)value, (int)operand,
							  group | last);
	if (operation == SHUFFLE_UP)
		return (uint32_t)__nvvm_shfl_sync_up_i32(~0U, (int)value, (int)operand, group);
	if (operation == SHUFFLE_DOWN)
		return (uint32_t)__nvvm_shfl_sync_down_i32(~0U, (int)value, (int)operand,
							   group | last);
	return (uint32_t)__nvvm_shfl_sync_bfly_i32(~0U, (int)value, (int)operand, group | last);
}

INLINE uint64_t ballot(uint64_t voters, bool is_for)
{
	return __nvvm_vote_ballot_sync((uint32_t)voters, is_for);
}

INLINE bool is_any_for(uint64_t voters, bool is_for)
{
	return __nvvm_vote_any_sync((uint32_t)voters, is_for);
}

INLINE bool are_all_for(uint64_t voters, bool is_for)
{
	return __nvvm_vote_all_sync((uint32_t)voters, is_for);
}

#else

#define THREAD_AT(axis) __builtin_amdgcn_workitem_id_##axis()
#define BLOCK_AT(axis) __builtin_amdgcn_workgroup_id_##axis()
#define THREADS_ALONG(axis) __builtin_amdgcn_workgroup_size_##axis()
#define BLOCKS_ALONG(axis) (__builtin_amdgcn_grid_size_##axis() / THREADS_ALONG(axis))

/* One instruction serves for all four, as in HIP's own headers. */
INLINE uint32_t shuffle(enum wave_operation operation, uint32_t value, uint32_t operand,
			uint32_t width)
{
	const uint32_t place = lane_index() & (width - 1);
	const uint32_t wanted = operation == SHUFFLE_INDEX  ? operand
				: operation == SHUFFLE_UP   ? place - operand
				: operation == SHUFFLE_DOWN ? place + operand
							    : place ^ operand;
	const uint32_t source = lane_index() + (wanted < width ? wanted - place : 0);

	return (uint32_t)__builtin_amdgcn_ds_bpermute((int)(source * 4), (int)value);
}

/* The voters are the lanes that have come this way. */
INLINE uint64_t ballot(uint64_t voters, bool is_for)
{
	(void)voters;
#if WAVE_LANES == 64
	return __builtin_amdgcn_ballot_w64(is_for);
#else
	return __builtin_amdgcn_ballot_w32(is_for);
#endif
}

INLINE bool is_any_for(uint64_t voters, bool is_for)
{
	return ballot(voters, is_for) != 0;
}

INLINE bool are_all_for(uint64_t voters, bool is_for)
{
	return ballot(voters, is_for) == voters;
}

#endif

DEFINE_KERNEL(record_threads)
{
	const uint64_t block =
		((uint64_t)BLOCK_AT(z) * BLOCKS_ALONG(y) + BLOCK_AT(y)) * BLOCKS_ALONG(x) +
		BLOCK_AT(x);
	const uint64_t row =
		(block * THREADS_ALONG(z) + THREAD_AT(z)) * THREADS_ALONG(y) + THREAD_AT(y);
	const uint64_t index = row * THREADS_ALONG(x) + THREAD_AT(x);

	if (index >= given.capacity)
		return;

	GLOBAL struct thread_record *record = &given.records[index];

	ATOMIC(add, &record->runs, 1);
	record->thread[0] = (uint16_t)THREAD_AT(x);
	record->thread[1] = (uint16_t)THREAD_AT(y);
	record->thread[2] = (uint16_t)THREAD_AT(z);
	record->block[0] = (uint16_t)BLOCK_AT(x);
	record->block[1] = (uint16_t)BLOCK_AT(y);
	record->block[2] = (uint16_t)BLOCK_AT(z);
}

DEFINE_KERNEL(exchange_in_wave)
{
	GLOBAL struct lane *lane = &given.lanes[thread_index()];

	if (given.operation < VOTE_BALLOT) {
		lane->result = shuffle(given.operation, lane->value, lane->operand, given.width);
		return;
	}

	const uint64_t voters = ballot(UINT64_MAX, lane->operand);

	if (!lane->operand)
		return;
	if (given.operation == VOTE_BALLOT)
		lane->result = ballot(voters, lane->value);
	else if (given.operation == VOTE_ANY)
		lane->result = is_any_for(voters, lane->value);
	else
		lane->result = are_all_for(voters, lane->value);
}
