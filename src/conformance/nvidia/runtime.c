/* What the harness needs of CUDA beyond the calls that HIP shares. */
#include "conformance/gpu/vendor.h"
#include "conformance/harness/backend.h"
#include "platform/library.h"

#include <dlfcn.h>

/* The compiler's side of the runtime, which no C header declares. */
void **register_begin(const void *wrapper) __asm__("__cudaRegisterFatBinary");
void register_end(void **bundle) __asm__("__cudaRegisterFatBinaryEnd");
void register_function(void **bundle, const void *handle, const char *device_name, const char *name,
		       int thread_limit, void *thread, void *block, void *block_size,
		       void *grid_size, int *warp_size) __asm__("__cudaRegisterFunction");
void register_variable(void **bundle, void *handle, const char *device_name, const char *name,
		       int is_extern, size_t bytes, int is_constant,
		       int is_global) __asm__("__cudaRegisterVar");

void vendor_register(const void *bundle, const struct device_symbol *symbols, size_t count)
{
	enum {
		WRAPPER_MAGIC = 0x466243b1
	};
	void **registered = register_begin(bundle_wrapper(WRAPPER_MAGIC, bundle));

	for (const struct device_symbol *symbol = symbols; symbol < symbols + count; symbol++) {
		if (symbol->variable_bytes)
			register_variable(registered, symbol->handle, symbol->name, symbol->name, 0,
					  symbol->variable_bytes, symbol->is_constant, 0);
		else
			register_function(registered, symbol->handle, symbol->name, symbol->name,
					  -1, NULL, NULL, NULL, NULL, NULL);
	}
	register_end(registered);
}

/* The runtime itself is linked in, so only the driver can lack something. */
bool backend_has_call(const char *name)
{
#define SYMBOL_ROW(call, symbol) { #call, LIBRARY_NAME(symbol) },
	static const struct {
		const char *call, *symbol;
	} driver_calls[] = { CALLS_ON_DRIVER(SYMBOL_ROW) };

	for (size_t i = 0; i < G_N_ELEMENTS(driver_calls); i++) {
		if (strcmp(driver_calls[i].call, name) == 0)
			return dlsym(RTLD_DEFAULT, driver_calls[i].symbol) != NULL;
	}
	return true;
}

static hipDeviceAttribute_t attribute_for(enum arch_feature feature)
{
	if (feature == ARCH_TEXTURES)
		return cudaDevAttrMaxTexture2DWidth;
	return feature == ARCH_HMM ? cudaDevAttrPageableMemoryAccess : cudaDevAttrCanMapHostMemory;
}

bool vendor_reports_feature(struct test *t, enum arch_feature feature, bool *is_present)
{
	*is_present = device_attribute(t, attribute_for(feature)) != 0;
	return true;
}

double vendor_clock_hz(struct test *t)
{
	(void)t;
	return 1e9;
}

/* Mapped host memory is what CUDA keeps coherent while a kernel runs. */
void *fine_grained_bytes(struct test *t, size_t bytes)
{
	return pinned_bytes(t, bytes);
}
