/* Copies in one direction between two places, each of them timed and then verified. */
#ifndef GPUVET_MODULES_LINK_TRANSFER_H
#define GPUVET_MODULES_LINK_TRANSFER_H

#include "modules/link/config.h"
#include "modules/memory/checker.h"

enum place_kind {
	PLACE_NOWHERE, /* A transfer from nowhere only writes, and one to nowhere only reads. */
	PLACE_HOST,
	PLACE_DEVICE,
};

struct place {
	enum place_kind kind;
	struct device *device; /* Which has the memory, or reaches it on the host. */
	uint32_t node;
};

struct transfer_end {
	void *host;   /* For a place on the host. */
	char *memory; /* As devices see it. */
	struct checker checker;
};

struct size_totals {
	double bytes, seconds;
};

enum {
	/* These fill a link to the host. With more, reads crowd out the writes that go the other
	 * way. */
	HOST_LINK_BLOCKS = 16,
	/* Between two checks. Enough that the host keeps ahead of small ones. */
	MAX_QUEUED_COPIES = 256,
};

struct transfer {
	/* What the caller fills in. */
	struct place from, to;
	struct device *driver;
	enum queue_id queue;   /* Transfers that run together share no queue. */
	struct link_info link; /* Its path, and whether that is indirect. */
	bool crosses_pcie; /* The step's own device's link, which the sweep then names as the path.
			    */

	/* What a sweep finds. */
	double theory_gb_per_s;
	double worrying_share; /* Of that. */
	struct size_totals sizes[MAX_NUMBERS];
	double latency_s;

	struct step *step;
	const struct link_config *config;
	struct grid grid;
	uint64_t bytes; /* In each buffer. */
	struct transfer_end source, target;
	struct checker driver_checker;
	struct marker *timer[2];
	uint64_t seed;
	bool has_injected;
};

/* `sharers` transfers run at once. Names the ends in `link`, unless the caller has. */
bool transfer_open(struct transfer *transfer, struct step *step, const struct link_config *config,
		   size_t sharers, GError **error);
void transfer_close(struct transfer *transfer);

/* Queues copies of `size` bytes, each to a place of its own, so they must all fit in a buffer. */
bool transfer_start(struct transfer *transfer, uint64_t size, uint64_t copies, GError **error);

/* Waits for them, and gives their time. */
bool transfer_wait(struct transfer *transfer, double *seconds, GError **error);

/* Verifies the first `bytes` that arrived, and spoils them for the next copy. */
bool transfer_verify(struct transfer *transfer, uint64_t bytes, GError **error);

#endif
