/* Opens hiprtc. */
#include "conformance/gpu/compiler.h"

#define LINKER_CALLS(X)       \
	X(hiprtcLinkAddData)  \
	X(hiprtcLinkAddFile)  \
	X(hiprtcLinkComplete) \
	X(hiprtcLinkCreate)   \
	X(hiprtcLinkDestroy)

void require_compiler(struct test *t)
{
	static const char *const file_names[] = { "libhiprtc.so." G_STRINGIFY(HIP_VERSION_MAJOR),
						  NULL };
	static const char *const homes[] = { "/opt/rocm", NULL };
	static const struct library_symbol symbols[] = {
		COMPILER_CALLS(LIBRARY_REQUIRE) LINKER_CALLS(LIBRARY_REQUIRE){ NULL, NULL },
	};
	static const struct library hiprtc = {
		.file_names = file_names,
		.homes = homes,
		.home_variable = "ROCM_PATH",
		.symbols = symbols,
		.global = true,
	};

	require_compiler_library(t, &hiprtc);
}

void require_linker(struct test *t)
{
	require_compiler(t);
}
