#ifndef GPUVET_BASE_CLOCK_H
#define GPUVET_BASE_CLOCK_H

#include <glib.h>

/* Monotonic, and the same in every process. */
static inline double clock_now_s(void)
{
	return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static inline double clock_unix_s(void)
{
	return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static inline void clock_sleep_s(double seconds)
{
	if (seconds > 0)
		g_usleep((gulong)(seconds * G_USEC_PER_SEC));
}

#endif
