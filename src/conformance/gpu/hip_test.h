/* All that a case includes: the harness, the HIP API, and resources that free themselves. */
#ifndef GPUVET_CONFORMANCE_GPU_HIP_TEST_H
#define GPUVET_CONFORMANCE_GPU_HIP_TEST_H

#include "conformance/harness/test.h"
#include "conformance/kernels/kernels.h"

#ifdef __HIP_PLATFORM_AMD__
#include "conformance/amd/newer_calls.h"
#include <hip/hip_runtime_api.h>
#define IS_AMD true
#define BY_VENDOR(amd, nvidia) (amd)
#else
#include "conformance/nvidia/adapter.h"
#define IS_AMD false
#define BY_VENDOR(amd, nvidia) (nvidia)
#endif

#include <string.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

/* A call that must succeed for the case to go on. It is not a checked result. */
#define CALL(t, call) require_success(t, SITE(#call), call)

#define CHECK_STATUS(t, call, expected) check_status(t, SITE(#call), call, expected)

/* Where the API promises an error, but not which. */
#define CHECK_REFUSED(t, call) check_refused(t, SITE(#call), call)

/* Copies on the null stream, which does not wait for a stream from new_stream(). */
#define CHECK_DEVICE_DATA(t, found, expected, bytes) \
	check_device_data(t, SITE(#found " holds " #expected), found, expected, bytes)

#define CHECK_ARRAY_DATA(t, array, expected, row_bytes, rows) \
	check_array_data(t, SITE(#array " holds " #expected), array, expected, row_bytes, rows)

void require_success(struct test *t, const struct site *site, hipError_t status);
void check_status(struct test *t, const struct site *site, hipError_t status, hipError_t expected);
void check_refused(struct test *t, const struct site *site, hipError_t status);
void check_device_data(struct test *t, const struct site *site, const void *found,
		       const void *expected, size_t bytes);
void check_array_data(struct test *t, const struct site *site, hipArray_t array,
		      const void *expected, size_t row_bytes, size_t rows);

int device_attribute(struct test *t, hipDeviceAttribute_t attribute);
const hipDeviceProp_t *device_properties(struct test *t);
int device_count(struct test *t);
/* The second GPU of a case that needs two. */
int next_device(struct test *t);
size_t free_device_bytes(struct test *t);

/* NULL if the table lacks it. */
const struct arch *device_arch(const struct test *t);

/* Resources. Making one may wait for the device, so do it before closing a gate. */

/* These three are zeroed, so that no earlier case's result can stand in for a missing one. */
void *device_bytes(struct test *t, size_t bytes);
void *pinned_bytes(struct test *t, size_t bytes);
void *fine_grained_bytes(struct test *t, size_t bytes);

void *device_copy(struct test *t, const void *source, size_t bytes);
void *pinned_copy(struct test *t, const void *source, size_t bytes);

/* Untouched, and on pages of its own. */
void *managed_bytes(struct test *t, size_t bytes);

/* The case leaves it empty. Skips if there is none to be had, or no room in it. */
const char *temporary_folder(struct test *t);

/* It does not synchronise with the null stream. */
hipStream_t new_stream(struct test *t);
hipEvent_t new_event(struct test *t, unsigned flags);
hipGraph_t new_graph(struct test *t);
hipGraphExec_t instantiate(struct test *t, hipGraph_t graph);

/* A created one, the null stream and the per-thread stream, each named in a failure. */
void on_each_kind_of_stream(struct test *t, void (*body)(struct test *t, hipStream_t stream));

/* Of the case's type, or of floats if it has none. */
hipChannelFormatDesc channel_format(const struct test *t);
hipArray_t new_array(struct test *t, hipExtent extent, unsigned flags);

/* For test_defer(), where a case makes a resource by the very call that it tests. */
void release_device(struct test *t, void *memory);
void release_pinned(struct test *t, void *memory);
void release_stream(struct test *t, void *stream);
void release_event(struct test *t, void *event);
void release_graph(struct test *t, void *graph);
void release_executable(struct test *t, void *executable);
void release_array(struct test *t, void *array);

/*
 * A gate holds a stream's later work until the host opens it. While one is closed, wait for no
 * other stream: they may share a hardware queue. One that reaches its time limit fails the case.
 */
struct gate *close_gate(struct test *t, hipStream_t stream);
void open_gate(struct gate *gate);
bool gate_is_open(const struct gate *gate);

/* From another thread in a moment, so that the body can enter a call that waits. */
void open_gate_soon(struct test *t, struct gate *gate);

/* Gives work that is wrongly let through the time to show. No right verdict depends on it. */
void pause_briefly(void);

/* For a kernel's time limit. */
uint64_t ticks_in(struct test *t, double seconds);

/* Kernels and variables, as the runtime's calls take them. */

#define KERNEL_HANDLE_FIELD(name, ...) char name;
struct device_code {
	CASE_KERNELS(KERNEL_HANDLE_FIELD)
	uint32_t global_words[VARIABLE_WORDS];
	uint32_t constant_words[VARIABLE_WORDS];
};
extern struct device_code device_code;

#define HANDLE(name) ((void *)&device_code.name)
#define ARGUMENTS(type, ...) ((void *[]){ &(struct type){ __VA_ARGS__ } })
#define DIM(x) ((dim3){ (unsigned)(x), 1, 1 })

/* The kernels stride over their work, so one grid serves for all. */
enum {
	GRID_BLOCKS = 64
};

#define LAUNCH(t, stream, kernel, ...)                                                        \
	require_success(t, SITE("launching " #kernel),                                        \
			hipLaunchKernel(HANDLE(kernel), DIM(GRID_BLOCKS), DIM(BLOCK_THREADS), \
					ARGUMENTS(kernel, __VA_ARGS__), 0, stream))

/* Containers of device code, in the vendor's format. */
enum bundle {
	BUNDLE_CASE_KERNELS,
	/* These hold probe_target. On NVIDIA, generic code is PTX. */
	BUNDLE_GENERIC,
	BUNDLE_GENERIC_COMPRESSED,
	BUNDLE_MIXED,
	BUNDLE_MIXED_COMPRESSED,
	BUNDLE_COUNT,
};

/* Both end the case if this build or this device has no such bundle. */
hipFunction_t load_function(struct test *t, enum bundle bundle, const char *name);
const void *registered_probe(struct test *t, enum bundle bundle);

#endif
