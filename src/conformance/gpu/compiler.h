/* The run-time compiler, a library of its own that a machine may lack. */
#ifndef GPUVET_CONFORMANCE_GPU_COMPILER_H
#define GPUVET_CONFORMANCE_GPU_COMPILER_H

#include "conformance/gpu/hip_test.h"
#include "platform/library.h"

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hiprtc.h>
#else
#include "conformance/nvidia/adapter/compiler.h"
#endif

/* Those that the library must have. On NVIDIA, linking is the driver's work. */
#define COMPILER_CALLS(X)          \
	X(hiprtcAddNameExpression) \
	X(hiprtcCompileProgram)    \
	X(hiprtcCreateProgram)     \
	X(hiprtcDestroyProgram)    \
	X(hiprtcGetBitcode)        \
	X(hiprtcGetBitcodeSize)    \
	X(hiprtcGetCode)           \
	X(hiprtcGetCodeSize)       \
	X(hiprtcGetErrorString)    \
	X(hiprtcGetLoweredName)    \
	X(hiprtcGetProgramLog)     \
	X(hiprtcGetProgramLogSize)

/* Each vendor's folder defines these. They open the library, or skip the case. */
void require_compiler(struct test *t);
void require_linker(struct test *t);

/* For those two. */
void require_compiler_library(struct test *t, const struct library *library);

/* CALL, CHECK_STATUS and CHECK_REFUSED, for the compiler's own kind of status. */
#define CALL_RTC(t, call) require_rtc(t, SITE(#call), call, HIPRTC_SUCCESS)
#define CHECK_RTC_STATUS(t, call, expected) check_rtc_status(t, SITE(#call), call, expected)
#define CHECK_RTC_REFUSED(t, call) check_rtc_refused(t, SITE(#call), call)

void require_rtc(struct test *t, const struct site *site, hiprtcResult status,
		 hiprtcResult expected);
void check_rtc_status(struct test *t, const struct site *site, hiprtcResult status,
		      hiprtcResult expected);
void check_rtc_refused(struct test *t, const struct site *site, hiprtcResult status);

#endif
