/* Device code as modules, for the cases that load it themselves. */
#ifndef GPUVET_CONFORMANCE_GPU_MODULES_H
#define GPUVET_CONFORMANCE_GPU_MODULES_H

#include "conformance/gpu/hip_test.h"

struct blob {
	const void *image;
	size_t bytes;
};

/* The bundle of the kernels in kernels.h. */
struct blob case_kernels_code(void);

/* Returns the file's path. */
const char *file_holding(struct test *t, struct blob code);

#define MISSING_FILE "/proc/self/no-such-file"

hipModule_t load_module(struct test *t, const void *image);
void release_module(struct test *t, void *module);
hipFunction_t module_function(struct test *t, hipModule_t module, const char *name);

/* On the null stream. */
#define LAUNCH_FUNCTION(t, function, blocks, threads, arguments)                                 \
	CALL(t, hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, NULL, arguments, \
				      NULL))

#endif
