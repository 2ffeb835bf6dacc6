/* Opens hiprtc. */
#include "conformance/gpu/compiler.h"

#define LINKER_CALLS(X)       \
	X(hiprtcLinkAddData)  \
	X(hiprtcLinkAddFile)  \
	X(hiprtcLinkComplete) \
	X(hiprtcLinkCreate)   \
	X(hiprtcLinkDestroy)

static void open_in_rocm(struct test *t, const char *file_name,
			 const struct library_symbol *symbols)
{
	require_compiler_library(
		t, &(struct library){ .file_names = (const char *[]){ file_name, NULL },
				      .homes = (const char *[]){ "/opt/rocm", NULL },
				      .home_variable = "ROCM_PATH",
				      .symbols = symbols,
				      .global = true });
}

void require_compiler(struct test *t)
{
	static const struct library_symbol symbols[] = {
		COMPILER_CALLS(LIBRARY_REQUIRE) LINKER_CALLS(LIBRARY_REQUIRE){ NULL, NULL },
	};

	open_in_rocm(t, "libhiprtc.so." G_STRINGIFY(HIP_VERSION_MAJOR), symbols);
	/* It passes files between its stages. */
	temporary_folder(t);
}

void require_linker(struct test *t)
{
	require_compiler(t);
	/* It asks the runtime for the GPU by this name, which only a development package may have.
	 */
	open_in_rocm(t, "libamdhip64.so", &(struct library_symbol){ NULL, NULL });
}
