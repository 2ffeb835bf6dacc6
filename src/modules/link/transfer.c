#include "modules/link/transfer.h"

#include "modules/device_work.h"
#include "modules/link/host_nodes.h"

enum {
	COPY_BLOCK_THREADS = 512
};

static void name_place(const struct place *place, char *name, size_t size)
{
	if (*name)
		return;
	if (place->kind == PLACE_NOWHERE)
		g_strlcpy(name, "null", size);
	else if (place->kind == PLACE_HOST)
		g_snprintf(name, size, "cpu%u", place->node);
	else
		g_snprintf(name, size, "gpu%u", place->device->info.index);
}

/* A pass over the first bytes of a buffer, which holds the payload or its inverse. */
static struct memory_pass payload_pass(const struct transfer *transfer, uint64_t offset,
				       uint64_t bytes)
{
	const struct word_pattern payload = { .kind = WORDS_RANDOM, .value = transfer->seed };

	return (struct memory_pass){
		.range = { .words = bytes / WORD_BYTES,
			   .first_index = offset / WORD_BYTES,
			   .first_offset = offset },
		.expected = payload,
		.next = payload,
	};
}

static bool allocate_end(const struct transfer *transfer, const struct place *place,
			 struct transfer_end *end, GError **error)
{
	struct device *device = place->device;
	const struct memory_ops *memory = device->platform->memory;
	uint64_t room = 0;

	if (place->kind == PLACE_HOST) {
		end->host = host_node_allocate(place->node, transfer->bytes, error);
		end->memory =
			end->host ? memory->pin(device, end->host, transfer->bytes, error) : NULL;
		return end->memory != NULL;
	}
	if (!memory->available(device, &room, error))
		return false;
	if (transfer->bytes > room)
		return does_not_fit(device, "the blocks", (double)transfer->bytes, (double)room,
				    error);
	end->memory = memory->allocate(device, MEMORY_DEVICE, transfer->bytes, error);
	return end->memory != NULL;
}

static bool open_end(struct transfer *transfer, const struct place *place, struct transfer_end *end,
		     GError **error)
{
	struct memory_pass fill = payload_pass(transfer, 0, transfer->bytes);

	if (place->kind == PLACE_NOWHERE)
		return true;
	if (!allocate_end(transfer, place, end, error) ||
	    !checker_open(&end->checker, place->device, transfer->bytes, error))
		return false;
	fill.range.to = end->memory;
	fill.range.writes = WRITES_ALL;
	fill.next.is_inverted = end == &transfer->target;
	return checker_pass(&end->checker, QUEUE_MAIN, fill, (struct grid){ 0 }, error) &&
	       checker_collect(&end->checker, CODE_CORRUPT_TRANSFER, transfer->step, error);
}

static bool has_host_end(const struct transfer *transfer)
{
	return transfer->from.kind == PLACE_HOST || transfer->to.kind == PLACE_HOST;
}

static uint64_t default_blocks(const struct transfer *transfer, size_t sharers)
{
	/* Few enough that all sharers are on the device together. */
	const uint64_t share = divide_up(MAX(transfer->driver->info.units, 1), sharers);

	return has_host_end(transfer) ? MIN(share, HOST_LINK_BLOCKS) : share;
}

/* With room for several copies, since one alone is timed together with its own start. */
static uint64_t buffer_bytes(const struct transfer *transfer)
{
	const struct link_config *config = transfer->config;
	/* Copies between devices are quicker, so it takes more of them. */
	const uint64_t spare_bytes =
		has_host_end(transfer) ? 0 : transfer->driver->info.memory_bytes / 256;
	const uint64_t ample_bytes = CLAMP(spare_bytes, UINT64_C(64) << 20, UINT64_C(512) << 20);
	const uint64_t block = largest_block(config);
	const uint64_t copies = smaller(config->hot_calls, MAX_QUEUED_COPIES);

	return block * larger(smaller(copies, ample_bytes / block), 1);
}

bool transfer_open(struct transfer *transfer, struct step *step, const struct link_config *config,
		   size_t sharers, GError **error)
{
	struct device *driver = transfer->driver;
	struct link_info *link = &transfer->link;

	name_place(&transfer->from, link->source, sizeof(link->source));
	name_place(&transfer->to, link->destination, sizeof(link->destination));
	transfer->step = step;
	transfer->config = config;
	transfer->bytes = buffer_bytes(transfer);
	transfer->seed = random_bits(random_bits(step->seed, g_str_hash(link->source)),
				     g_str_hash(link->destination));
	transfer->grid = (struct grid){
		.block_threads = COPY_BLOCK_THREADS,
		.blocks = config->copy_blocks != UINT_ABSENT ? config->copy_blocks
							     : default_blocks(transfer, sharers),
	};
	for (size_t i = 0; i < G_N_ELEMENTS(transfer->timer); i++) {
		transfer->timer[i] = driver->platform->queue->marker_new(driver, error);
		if (!transfer->timer[i])
			return false;
	}
	return checker_open(&transfer->driver_checker, driver, transfer->bytes, error) &&
	       open_end(transfer, &transfer->from, &transfer->source, error) &&
	       open_end(transfer, &transfer->to, &transfer->target, error);
}

static void close_end(const struct transfer *transfer, const struct place *place,
		      struct transfer_end *end)
{
	checker_close(&end->checker);
	if (end->memory && end->host)
		place->device->platform->memory->unpin(place->device, end->host);
	else if (end->memory)
		place->device->platform->memory->release(place->device, MEMORY_DEVICE, end->memory);
	if (end->host)
		host_node_release(end->host, transfer->bytes);
	*end = (struct transfer_end){ 0 };
}

void transfer_close(struct transfer *transfer)
{
	close_end(transfer, &transfer->from, &transfer->source);
	close_end(transfer, &transfer->to, &transfer->target);
	checker_close(&transfer->driver_checker);
	for (size_t i = 0; i < G_N_ELEMENTS(transfer->timer); i++)
		g_clear_pointer(&transfer->timer[i],
				transfer->driver->platform->queue->marker_free);
}

static bool queue_copy(struct transfer *transfer, uint64_t offset, uint64_t size, GError **error)
{
	struct device *driver = transfer->driver;
	const char *from = transfer->source.memory ? transfer->source.memory + offset : NULL;
	char *to = transfer->target.memory ? transfer->target.memory + offset : NULL;

	if (!from || !to) {
		struct memory_pass job = payload_pass(transfer, offset, size);

		job.range.from = from;
		job.range.to = to;
		job.range.writes = to ? WRITES_ALL : WRITES_NOTHING;
		return checker_pass(&transfer->driver_checker, transfer->queue, job, transfer->grid,
				    error);
	}
	/* A kernel cannot reach a device that is not a peer. */
	if (transfer->config->executor == EXECUTOR_DMA || transfer->link.is_indirect)
		return driver->platform->memory->copy(
			driver, transfer->queue,
			transfer->target.host ? (char *)transfer->target.host + offset : to,
			transfer->source.host ? (char *)transfer->source.host + offset : from, size,
			error);

	const struct memory_copy job = { from, to, size / WORD_BYTES,
					 (uint32_t)transfer->config->copy_depth, NULL };

	return driver->platform->queue->launch(driver, transfer->queue, KERNEL_MEMORY_COPY, &job,
					       transfer->grid, error);
}

static bool inject_once(struct transfer *transfer, const struct place *place, void *memory,
			uint64_t bytes, GError **error)
{
	if (!inject_is_due(transfer->step, &transfer->has_injected))
		return true;
	step_planted(transfer->step, "source", "%s", transfer->link.source);
	step_planted(transfer->step, "destination", "%s", transfer->link.destination);
	return inject_bitflip(transfer->step, place->device, memory, bytes, 0, error);
}

bool transfer_start(struct transfer *transfer, uint64_t size, uint64_t copies, GError **error)
{
	struct device *driver = transfer->driver;
	const struct queue_ops *queue = driver->platform->queue;

	if ((!transfer->target.memory &&
	     !inject_once(transfer, &transfer->from, transfer->source.memory, size, error)) ||
	    !queue->mark(driver, transfer->queue, transfer->timer[0], error))
		return false;
	for (uint64_t i = 0; i < copies; i++) {
		if (!queue_copy(transfer, i * size, size, error))
			return false;
	}
	return queue->mark(driver, transfer->queue, transfer->timer[1], error);
}

bool transfer_wait(struct transfer *transfer, double *seconds, GError **error)
{
	const struct queue_ops *queue = transfer->driver->platform->queue;

	if (!queue->finish(transfer->driver, error) ||
	    !queue->elapsed(transfer->timer[0], transfer->timer[1], seconds, error))
		return false;
	*seconds = fmax(*seconds, 1e-9);
	return true;
}

bool transfer_verify(struct transfer *transfer, uint64_t bytes, GError **error)
{
	struct transfer_end *target = &transfer->target;
	struct memory_pass job = payload_pass(transfer, 0, bytes);

	if (!target->memory)
		return checker_collect(&transfer->driver_checker, CODE_CORRUPT_TRANSFER,
				       transfer->step, error);
	job.range.from = job.range.to = target->memory;
	job.range.writes = WRITES_ALL;
	job.next.is_inverted = true;
	return inject_once(transfer, &transfer->to, target->memory, bytes, error) &&
	       checker_pass(&target->checker, QUEUE_MAIN, job, (struct grid){ 0 }, error) &&
	       checker_collect(&target->checker, CODE_CORRUPT_TRANSFER, transfer->step, error);
}
