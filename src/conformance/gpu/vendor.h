/* What each vendor's folder defines, besides backend_has_call() and fine_grained_bytes(). */
#ifndef GPUVET_CONFORMANCE_GPU_VENDOR_H
#define GPUVET_CONFORMANCE_GPU_VENDOR_H

#include "arch/arch.h"
#include "conformance/gpu/hip_test.h"

/* Ends the case unless the bundle has what this device needs. */
void vendor_require_code(struct test *t, enum bundle bundle);

/* For a bundle that is not compressed. Calls no runtime, and the result is never freed. */
const void *vendor_pack(enum bundle bundle, size_t *bytes);

/* A kernel or variable of a bundle, and the host address that stands for it. */
struct device_symbol {
	const char *name;
	void *handle;
	size_t variable_bytes; /* 0 for a kernel. */
	bool is_constant;
};

/* Does what a compiler's start-up code does for a C++ program's kernels. Is never undone. */
void vendor_register(const void *bundle, const struct device_symbol *symbols, size_t count);

/* False if the runtime does not say. */
bool vendor_reports_feature(struct test *t, enum arch_feature feature, bool *is_present);

/* The rate of the kernels' clock_ticks(). */
double vendor_clock_hz(struct test *t);

/* For vendor_register(): what the runtime takes in place of the bundle itself, and may keep. */
const void *bundle_wrapper(uint32_t magic, const void *bundle);

#endif
