/* A nameless file that grows on disk, so that memory stays flat, or in memory if the disk refuses.
 */
#ifndef GPUVET_BASE_SPOOL_H
#define GPUVET_BASE_SPOOL_H

#include <stdbool.h>
#include <stdio.h>

struct spool {
	int descriptor; /* It may change with any write. */
	off_t size;
	bool is_in_memory;
};

/* For writing; NULL with errno on failure. `spool` must stay in place until it is closed. */
FILE *spool_open(struct spool *spool);

#endif
