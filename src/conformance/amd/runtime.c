/* What the harness needs of HIP beyond the calls that CUDA shares. */
#include "conformance/gpu/vendor.h"
#include "conformance/harness/backend.h"
#include "platform/library.h"

#include <dlfcn.h>

/* The compiler's side of the runtime, which no C header declares. */
void **register_bundle(const void *wrapper) __asm__("__hipRegisterFatBinary");
void register_kernel(void **bundle, const void *handle, const char *device_name, const char *name,
		     int thread_limit, void *thread, void *block, void *block_size, void *grid_size,
		     int *wave_size) __asm__("__hipRegisterFunction");
void register_variable(void **bundle, void *handle, const char *host_name, const char *name,
		       int is_extern, size_t bytes, int is_constant,
		       int is_global) __asm__("__hipRegisterVar");

void vendor_register(const void *bundle, const struct device_symbol *symbols, size_t count)
{
	enum {
		WRAPPER_MAGIC = 0x48495046
	};
	void **registered = register_bundle(bundle_wrapper(WRAPPER_MAGIC, bundle));

	for (const struct device_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
		if (symbol->variable_bytes)
			register_variable(registered, symbol->handle, symbol->name, symbol->name, 0,
					  symbol->variable_bytes, symbol->is_constant, 0);
		else
			register_kernel(registered, symbol->handle, symbol->name, symbol->name, -1,
					NULL, NULL, NULL, NULL, NULL);
	}
}

bool backend_has_call(const char *name)
{
	/* These are in a library of their own, for require_compiler() to find. */
	if (g_str_has_prefix(name, "hiprtc"))
		return true;
	/* The header gives these versioned names. */
	if (strcmp(name, "hipChooseDevice") == 0)
		name = LIBRARY_NAME(hipChooseDevice);
	if (strcmp(name, "hipGetDeviceProperties") == 0)
		name = LIBRARY_NAME(hipGetDeviceProperties);
	return dlsym(RTLD_DEFAULT, name) != NULL;
}

static hipDeviceAttribute_t attribute_for(enum arch_feature feature)
{
	if (feature == ARCH_TEXTURES)
		return hipDeviceAttributeImageSupport;
	return feature == ARCH_HMM ? hipDeviceAttributePageableMemoryAccess
				   : hipDeviceAttributeFineGrainSupport;
}

bool vendor_reports_feature(struct test *t, enum arch_feature feature, bool *is_present)
{
	int value = 0;
	const hipError_t status = hipDeviceGetAttribute(&value, attribute_for(feature), t->device);

	(void)hipGetLastError();
	*is_present = value != 0;
	return status == hipSuccess;
}

double vendor_clock_hz(struct test *t)
{
	/* The rate of every GPU since gfx90a, for a runtime that reports none. */
	const double usual_hz = 100e6;
	const int kilohertz = device_attribute(t, hipDeviceAttributeWallClockRate);

	return kilohertz > 0 ? kilohertz * 1e3 : usual_hz;
}

void *fine_grained_bytes(struct test *t, size_t bytes)
{
	void *memory = NULL;

	CALL(t, hipExtMallocWithFlags(&memory, bytes, hipDeviceMallocFinegrained));
	test_defer(t, release_device, memory);
	CALL(t, hipMemset(memory, 0, bytes));
	CALL(t, hipStreamSynchronize(NULL));
	return memory;
}
