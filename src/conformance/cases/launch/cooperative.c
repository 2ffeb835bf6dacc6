/* A cooperative launch promises that all its blocks are resident, and so can wait for each other.
 */
#include "conformance/cases/kernel/relay.h"
#include "conformance/gpu/modules.h"

enum {
	ROUNDS = 3
};

/* A healthy barrier takes microseconds. This only keeps a sick one from holding the GPU. */
static const double limit_s = 5;

struct grid_relay {
	unsigned blocks;
	size_t bytes;
	uint32_t *expected;
	struct relay_in_grid job;
};

/* With as many blocks as the runtime says that the device holds. */
static struct grid_relay new_full_relay(struct test *t)
{
	int blocks_per_unit = 0;

	CALL(t, hipOccupancyMaxActiveBlocksPerMultiprocessor(
			&blocks_per_unit, HANDLE(relay_in_grid), BLOCK_THREADS, 0));
	CHECK_GT(t, blocks_per_unit, 0);

	const unsigned blocks =
		(unsigned)(blocks_per_unit * device_properties(t)->multiProcessorCount);
	const size_t bytes = sizeof(uint32_t) * blocks * BLOCK_THREADS;
	uint32_t *words = random_bytes(t, bytes);
	const struct relay_in_grid job = { device_copy(t, words, bytes),
					   device_bytes(t, sizeof(struct grid_barrier)),
					   ticks_in(t, limit_s), ROUNDS };

	relay_on_host(t, words, blocks * BLOCK_THREADS, ROUNDS);
	return (struct grid_relay){ blocks, bytes, words, job };
}

static void check_relay(struct test *t, const struct grid_relay *relay)
{
	struct grid_barrier barrier = { 0 };

	CALL(t, hipMemcpy(&barrier, relay->job.barrier, sizeof(barrier), hipMemcpyDeviceToHost));
	CHECK(t, !barrier.has_expired);
	CHECK_EQ(t, barrier.arrivals, 2 * ROUNDS * relay->blocks);
	CHECK_DEVICE_DATA(t, relay->job.words, relay->expected, relay->bytes);
}

/* With no rounds, so that it would end at once if it were wrongly let through. */
static struct relay_in_grid oversized_job(struct test *t, const struct grid_relay *relay)
{
	return (struct relay_in_grid){ .words = device_bytes(t, 2 * relay->bytes) };
}

CASE(Unit_Grid_Group_Sync_Positive_Basic,
     .summary = "A grid that fills the device meets at barriers, and one block more is refused.",
     .calls = "hipLaunchCooperativeKernel", .needs = NEED_COOPERATIVE_LAUNCH)
{
	struct grid_relay relay = new_full_relay(t);
	struct relay_in_grid oversized = oversized_job(t, &relay);

	CALL(t, hipLaunchCooperativeKernel(HANDLE(relay_in_grid), DIM(relay.blocks),
					   DIM(BLOCK_THREADS), (void *[]){ &relay.job }, 0, NULL));
	check_relay(t, &relay);
	CHECK_STATUS(t,
		     hipLaunchCooperativeKernel(HANDLE(relay_in_grid), DIM(relay.blocks + 1),
						DIM(BLOCK_THREADS), (void *[]){ &oversized }, 0,
						NULL),
		     hipErrorCooperativeLaunchTooLarge);
}

CASE(Unit_hipModuleLaunchCooperativeKernel_Positive_GridSync,
     .summary = "A module's grid that fills the device meets at barriers, and one block more is "
		"refused.",
     .calls = "hipModuleLaunchCooperativeKernel", .needs = NEED_COOPERATIVE_LAUNCH)
{
	hipFunction_t function = load_function(t, BUNDLE_CASE_KERNELS, "relay_in_grid");
	struct grid_relay relay = new_full_relay(t);
	struct relay_in_grid oversized = oversized_job(t, &relay);

	CALL(t, hipModuleLaunchCooperativeKernel(function, relay.blocks, 1, 1, BLOCK_THREADS, 1, 1,
						 0, NULL, (void *[]){ &relay.job }));
	check_relay(t, &relay);
	CHECK_STATUS(t,
		     hipModuleLaunchCooperativeKernel(function, relay.blocks + 1, 1, 1,
						      BLOCK_THREADS, 1, 1, 0, NULL,
						      (void *[]){ &oversized }),
		     hipErrorCooperativeLaunchTooLarge);
}
