/* The words for errors, and each thread's last error. */
#include "conformance/gpu/hip_test.h"

static const hipError_t no_such_error = (hipError_t)998877;

static const struct wording {
	hipError_t error;
	const char *hip_name, *cuda_name, *driver_name;
	const char *keyword; /* The rest of a description is not promised. */
} wordings[] = {
	{ hipSuccess, "hipSuccess", "cudaSuccess", "CUDA_SUCCESS", "no error" },
	{ hipErrorInvalidValue, "hipErrorInvalidValue", "cudaErrorInvalidValue",
	  "CUDA_ERROR_INVALID_VALUE", "argument" },
	{ hipErrorOutOfMemory, "hipErrorOutOfMemory", "cudaErrorMemoryAllocation",
	  "CUDA_ERROR_OUT_OF_MEMORY", "memory" },
	{ hipErrorInvalidDevice, "hipErrorInvalidDevice", "cudaErrorInvalidDevice",
	  "CUDA_ERROR_INVALID_DEVICE", "device" },
	{ hipErrorInvalidHandle, "hipErrorInvalidHandle", "cudaErrorInvalidResourceHandle",
	  "CUDA_ERROR_INVALID_HANDLE", "handle" },
	{ hipErrorNotReady, "hipErrorNotReady", "cudaErrorNotReady", "CUDA_ERROR_NOT_READY",
	  "not ready" },
	{ hipErrorIllegalAddress, "hipErrorIllegalAddress", "cudaErrorIllegalAddress",
	  "CUDA_ERROR_ILLEGAL_ADDRESS", "illegal" },
	{ hipErrorNotSupported, "hipErrorNotSupported", "cudaErrorNotSupported",
	  "CUDA_ERROR_NOT_SUPPORTED", "not supported" },
};

static bool mentions(const char *text, const char *keyword)
{
	return text && strstr(text, keyword);
}

CASE(Unit_hipGetErrorName_Positive_Basic,
     .summary = "Errors have their names and descriptions, and a number that is none says so.",
     .calls = "hipGetErrorName hipGetErrorString")
{
	FOR_EACH (row, wordings) {
		test_context(t, "%s", row->hip_name);
		CHECK_TEXT(t, hipGetErrorName(row->error), IS_AMD ? row->hip_name : row->cuda_name);
		CHECK(t, mentions(hipGetErrorString(row->error), row->keyword));
	}
	test_context(t, "no such error");
	CHECK_TEXT(t, hipGetErrorName(no_such_error),
		   BY_VENDOR("hipErrorUnknown", "unrecognized error code"));
	CHECK_TEXT(t, hipGetErrorString(no_such_error),
		   BY_VENDOR("unknown error", "unrecognized error code"));
}

CASE(Unit_hipDrvGetErrorName_Positive_Basic,
     .summary = "The driver's forms name and describe errors, and refuse a number that is none.",
     .calls = "hipDrvGetErrorName hipDrvGetErrorString")
{
	const char *name = NULL;
	const char *text = NULL;

	FOR_EACH (row, wordings) {
		test_context(t, "%s", row->hip_name);
		CALL(t, hipDrvGetErrorName(row->error, &name));
		CHECK_TEXT(t, name, IS_AMD ? row->hip_name : row->driver_name);
		CALL(t, hipDrvGetErrorString(row->error, &text));
		CHECK(t, mentions(text, row->keyword));
	}
	test_context(t, "no such error");
	CHECK_STATUS(t, hipDrvGetErrorName(no_such_error, &name), hipErrorInvalidValue);
	CHECK_STATUS(t, hipDrvGetErrorString(no_such_error, &text), hipErrorInvalidValue);
}

/* CHECK_STATUS would clear the last error. */
static void cause_invalid_device(struct test *t)
{
	CHECK_EQ(t, hipSetDevice(-1), hipErrorInvalidDevice);
}

CASE(Unit_hipGetLastError_Positive_Basic,
     .summary = "The last error is the latest one, and reading it clears it.",
     .calls = "hipGetLastError")
{
	cause_invalid_device(t);
	CHECK_EQ(t, hipGetLastError(), hipErrorInvalidDevice);
	CHECK_EQ(t, hipGetLastError(), hipSuccess);

	cause_invalid_device(t);
	CHECK_EQ(t, hipRuntimeGetVersion(NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGetLastError(), hipErrorInvalidValue);

	/* Before HIP 7, a call that succeeded cleared it. */
	if (BY_VENDOR(HIP_VERSION_MAJOR >= 7, true)) {
		cause_invalid_device(t);
		CALL(t, hipDeviceSynchronize());
		CHECK_STATUS(t, hipGetLastError(), hipErrorInvalidDevice);
	}
	CHECK_STATUS(t, hipGetLastError(), hipSuccess);
}

CASE(Unit_hipPeekAtLastError_Positive_Basic,
     .summary = "Peeking at the last error leaves it in place.", .calls = "hipPeekAtLastError")
{
	cause_invalid_device(t);
	CHECK_EQ(t, hipPeekAtLastError(), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipPeekAtLastError(), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipPeekAtLastError(), hipSuccess);
}

static void fail_in_another_way(struct test *t, unsigned index, void *unused)
{
	(void)index;
	(void)unused;
	CHECK_EQ(t, hipPeekAtLastError(), hipSuccess);
	CHECK_EQ(t, hipRuntimeGetVersion(NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipGetLastError(), hipErrorInvalidValue);
}

CASE(Unit_hipGetLastError_Positive_Threaded,
     .summary = "A thread neither sees nor clears another's last error.",
     .calls = "hipGetLastError hipPeekAtLastError")
{
	cause_invalid_device(t);
	run_threads(t, 4, fail_in_another_way, NULL);
	CHECK_STATUS(t, hipGetLastError(), hipErrorInvalidDevice);
}
