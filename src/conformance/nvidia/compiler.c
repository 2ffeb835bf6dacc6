/* Opens NVRTC, and decides whether this GPU and its driver can use what it makes. */
#include "conformance/gpu/compiler.h"
#include "conformance/gpu/vendor.h"

struct version {
	int major, minor;
};

static void open_in_toolkit(struct test *t, const char *const *file_names,
			    const struct library_symbol *symbols)
{
	static const char *const homes[] = { "/usr/local/cuda", "/usr/local/cuda-12",
					     "/usr/local/cuda-13", NULL };

	require_compiler_library(t, &(struct library){ .file_names = file_names,
						       .homes = homes,
						       .home_variable = "CUDA_HOME",
						       .symbols = symbols,
						       .global = true });
}

static struct version open_nvrtc(struct test *t)
{
	/* This build's own major version comes first: the driver is known to support it. */
	static const char *const file_names[] = {
		CUDART_VERSION < 13000 ? "libnvrtc.so.12" : "libnvrtc.so.13",
		CUDART_VERSION < 13000 ? "libnvrtc.so.13" : "libnvrtc.so.12", NULL
	};
	static const struct library_symbol symbols[] = {
		{ "nvrtcVersion", NULL },
		{ "nvrtcGetNumSupportedArchs", NULL },
		{ "nvrtcGetSupportedArchs", NULL },
		COMPILER_CALLS(LIBRARY_REQUIRE){ NULL, NULL },
	};
	struct version version = { 0 };
	char builtins[64];

	open_in_toolkit(t, file_names, symbols);
	CALL_RTC(t, nvrtcVersion(&version.major, &version.minor));
	/* NVRTC asks for this by name, and the loader may not know the toolkit's folder. */
	g_snprintf(builtins, sizeof(builtins), "libnvrtc-builtins.so.%d.%d", version.major,
		   version.minor);
	open_in_toolkit(t, (const char *[]){ builtins, NULL },
			&(struct library_symbol){ NULL, NULL });
	return version;
}

static bool knows_device(struct test *t)
{
	const int wanted = device_attribute(t, cudaDevAttrComputeCapabilityMajor) * 10 +
			   device_attribute(t, cudaDevAttrComputeCapabilityMinor);
	int count = 0;

	CALL_RTC(t, nvrtcGetNumSupportedArchs(&count));

	int *known = host_bytes(t, (size_t)count * sizeof(*known));

	CALL_RTC(t, nvrtcGetSupportedArchs(known));
	for (int i = 0; i < count; i++) {
		if (known[i] == wanted)
			return true;
	}
	return false;
}

/* A driver loads machine code from any release of its major version, but no PTX of a later one. */
static void require_nvrtc(struct test *t, bool needs_ptx)
{
	const struct version nvrtc = open_nvrtc(t);
	int driver = 0;

	CALL(t, cudaDriverGetVersion(&driver));
	if (driver < nvrtc.major * 1000 + (needs_ptx ? nvrtc.minor * 10 : 0))
		test_skip(t, "needs a driver as new as NVRTC %d.%d, but this one is for %s",
			  nvrtc.major, nvrtc.minor, t->info->driver);
	if (!knows_device(t))
		test_skip(t, "needs a run-time compiler for %s, but NVRTC %d.%d is none",
			  t->info->architecture, nvrtc.major, nvrtc.minor);
}

void require_compiler(struct test *t)
{
	require_nvrtc(t, false);
}

void require_linker(struct test *t)
{
	require_nvrtc(t, true);
	/* Skips where the driver is told to compile no PTX. */
	vendor_require_code(t, BUNDLE_GENERIC);
}
