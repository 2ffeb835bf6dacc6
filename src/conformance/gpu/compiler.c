#include "conformance/gpu/compiler.h"

void require_compiler_library(struct test *t, const struct library *library)
{
	GError *error = NULL;
	char reason[256];

	if (library_open(library, CODE_LIBRARY_MISSING, &error))
		return;
	/* A skip does not return, so nothing may be left to free. */
	g_strlcpy(reason, error->message, sizeof(reason));
	g_error_free(error);
	test_skip(t, "needs the run-time compiler, but a part of it does not load: %s", reason);
}

static const char *name_of(hiprtcResult status)
{
	const char *name = hiprtcGetErrorString(status);

	return name ? name : "an unnamed status";
}

void require_rtc(struct test *t, const struct site *site, hiprtcResult status,
		 hiprtcResult expected)
{
	if (status != expected)
		test_fail(t, site, CODE_NONCONFORMING, "gave %s (%d), not %s (%d)", name_of(status),
			  (int)status, name_of(expected), (int)expected);
}

void check_rtc_status(struct test *t, const struct site *site, hiprtcResult status,
		      hiprtcResult expected)
{
	require_rtc(t, site, status, expected);
	test_count(t, 1);
}

void check_rtc_refused(struct test *t, const struct site *site, hiprtcResult status)
{
	check_refused(t, site, status == HIPRTC_SUCCESS ? hipSuccess : hipErrorInvalidValue);
}
