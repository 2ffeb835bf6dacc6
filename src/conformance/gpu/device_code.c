/* Makes the embedded kernels known to the runtime. */
#include "conformance/gpu/backend.h"

#include "conformance/gpu/modules.h"
#include "kernels/images.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

struct device_code device_code;

#define KERNEL_SYMBOL(kernel, ...) { .name = #kernel, .handle = HANDLE(kernel) },

static const struct device_symbol case_symbols[] = {
	{ "global_words", HANDLE(global_words), sizeof(device_code.global_words), false },
	{ "constant_words", HANDLE(constant_words), sizeof(device_code.constant_words), true },
	CASE_KERNELS(KERNEL_SYMBOL)
};

static struct blob packed[BUNDLE_COUNT];

/* NULL if the build had no tool to compress it. */
static const void *bundle_image(enum bundle bundle)
{
	if (bundle == BUNDLE_GENERIC_COMPRESSED)
		return kernel_image("compressed-generic");
	if (bundle == BUNDLE_MIXED_COMPRESSED)
		return kernel_image("compressed-mixed");
	if (!packed[bundle].image)
		packed[bundle].image = vendor_pack(bundle, &packed[bundle].bytes);
	return packed[bundle].image;
}

static void require_bundle(struct test *t, enum bundle bundle)
{
	vendor_require_code(t, bundle);
	if (!bundle_image(bundle))
		test_skip(t, "needs compressed code, but gpuvet was built without %s",
			  BY_VENDOR("clang-offload-bundler", "fatbinary"));
}

const void *bundle_wrapper(uint32_t magic, const void *bundle)
{
	static struct wrapper {
		uint32_t magic, version;
		const void *bundle, *unused;
	} wrappers[BUNDLE_COUNT];
	static size_t count;

	g_assert(count < BUNDLE_COUNT);
	wrappers[count] = (struct wrapper){ .magic = magic, .version = 1, .bundle = bundle };
	return &wrappers[count++];
}

/* Returns the handle of the bundle's probe, if it has one. */
static const void *register_once(enum bundle bundle)
{
	static bool is_registered[BUNDLE_COUNT];
	const struct device_symbol probe = { .name = "probe_target",
					     .handle = &is_registered[bundle] };

	if (is_registered[bundle])
		return probe.handle;
	if (bundle == BUNDLE_CASE_KERNELS)
		vendor_register(bundle_image(bundle), case_symbols, G_N_ELEMENTS(case_symbols));
	else
		vendor_register(bundle_image(bundle), &probe, 1);
	is_registered[bundle] = true;
	return probe.handle;
}

void register_before_first_call(void)
{
	/*
	 * CUDA 12.9 does not find kernels that are registered later. HIP does, and there it pays to
	 * wait: it reads a bundle at once, so one that it chokes on would cost every case.
	 */
	for (enum bundle bundle = 0; !IS_AMD && bundle < BUNDLE_COUNT; bundle++) {
		if (bundle_image(bundle))
			register_once(bundle);
	}
}

/* Nothing has been tested yet, so a failure is an error: the GPU or its driver may be too old. */
static void load_kernel(struct test *t, const struct device_symbol *kernel)
{
	hipFuncAttributes attributes;
	const hipError_t status = hipFuncGetAttributes(&attributes, kernel->handle);

	if (status != hipSuccess)
		test_fail(t, SITE("loading the kernels"),
			  status == hipErrorOutOfMemory ? CODE_OUT_OF_MEMORY : CODE_NOT_BUILT,
			  "%s does not load on %s with driver %s: %s", kernel->name,
			  t->info->architecture, t->info->driver, hipGetErrorName(status));
}

void load_case_kernels(struct test *t)
{
	static bool is_loaded;

	if (is_loaded)
		return;
	require_bundle(t, BUNDLE_CASE_KERNELS);
	register_once(BUNDLE_CASE_KERNELS);
	/* Left to its first launch, loading a kernel could wait for a closed gate. */
	FOR_EACH (symbol, case_symbols) {
		if (!symbol->variable_bytes)
			load_kernel(t, symbol);
	}
	is_loaded = true;
}

const void *registered_probe(struct test *t, enum bundle bundle)
{
	require_bundle(t, bundle);
	return register_once(bundle);
}

struct blob case_kernels_code(void)
{
	return packed[BUNDLE_CASE_KERNELS];
}

void release_module(struct test *t, void *module)
{
	CALL(t, hipModuleUnload(module));
}

hipModule_t load_module(struct test *t, const void *image)
{
	hipModule_t module = NULL;

	CALL(t, hipModuleLoadData(&module, image));
	test_defer(t, release_module, module);
	return module;
}

hipFunction_t module_function(struct test *t, hipModule_t module, const char *name)
{
	hipFunction_t function = NULL;

	CALL(t, hipModuleGetFunction(&function, module, name));
	return function;
}

hipFunction_t load_function(struct test *t, enum bundle bundle, const char *name)
{
	require_bundle(t, bundle);
	return module_function(t, load_module(t, bundle_image(bundle)), name);
}

static void release_file(struct test *t, void *descriptor)
{
	(void)t;
	close(*(int *)descriptor);
}

/* It has no name in any folder, so a case that fails leaves nothing behind. */
const char *file_holding(struct test *t, struct blob code)
{
	enum {
		PATH_BYTES = 32
	};
	int *descriptor = host_bytes(t, sizeof(*descriptor));
	char *path = host_bytes(t, PATH_BYTES);

	*descriptor = memfd_create("code", MFD_CLOEXEC);
	if (*descriptor < 0 || write(*descriptor, code.image, code.bytes) != (ssize_t)code.bytes)
		test_fail(t, SITE("writing code to a file"), CODE_SYSTEM, "%s", g_strerror(errno));
	test_defer(t, release_file, descriptor);
	g_snprintf(path, PATH_BYTES, "/proc/self/fd/%d", *descriptor);
	return path;
}
