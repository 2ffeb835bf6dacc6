/* What the bare loops share. */
#ifndef GPUVET_BENCH_BARE_H
#define GPUVET_BENCH_BARE_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* For calls that return 0 on success. */
#define MUST(call) must((int)(call), #call)

static inline void must(int status, const char *call)
{
	if (status == 0)
		return;
	fprintf(stderr, "%s gave %d\n", call, status);
	exit(2);
}

static inline uint64_t whole_number(const char *text)
{
	return g_ascii_strtoull(text, NULL, 10);
}

#endif
