/* HIP's run-time compiler, on NVRTC and the driver's linker. Code is a cubin, and bitcode PTX. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_COMPILER_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_COMPILER_H

#include <cuda.h>

/* NVRTC is declared here, since not every toolkit has its header. */
typedef enum {
	HIPRTC_SUCCESS = 0,
	HIPRTC_ERROR_INVALID_INPUT = 3,
	HIPRTC_ERROR_INVALID_PROGRAM = 4,
	HIPRTC_ERROR_INVALID_OPTION = 5,
	HIPRTC_ERROR_COMPILATION = 6,
	HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8,
	HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9,
	HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 10,
	/* Plus the driver's own number. */
	LINKER_ERRORS = 1000,
} hiprtcResult;

typedef struct nvrtc_program *hiprtcProgram;
typedef CUlinkState hiprtcLinkState;

hiprtcResult nvrtcVersion(int *major, int *minor);
hiprtcResult nvrtcGetNumSupportedArchs(int *count);
hiprtcResult nvrtcGetSupportedArchs(int *architectures);
const char *nvrtcGetErrorString(hiprtcResult result);
hiprtcResult nvrtcCreateProgram(hiprtcProgram *program, const char *source, const char *name,
				int header_count, const char *const *headers,
				const char *const *header_names);
hiprtcResult nvrtcDestroyProgram(hiprtcProgram *program);
hiprtcResult nvrtcCompileProgram(hiprtcProgram program, int option_count,
				 const char *const *options);
hiprtcResult nvrtcAddNameExpression(hiprtcProgram program, const char *expression);
hiprtcResult nvrtcGetLoweredName(hiprtcProgram program, const char *expression, const char **name);
hiprtcResult nvrtcGetCUBINSize(hiprtcProgram program, size_t *bytes);
hiprtcResult nvrtcGetCUBIN(hiprtcProgram program, char *cubin);
hiprtcResult nvrtcGetPTXSize(hiprtcProgram program, size_t *bytes);
hiprtcResult nvrtcGetPTX(hiprtcProgram program, char *ptx);
hiprtcResult nvrtcGetProgramLogSize(hiprtcProgram program, size_t *bytes);
hiprtcResult nvrtcGetProgramLog(hiprtcProgram program, char *log);

#define HIPRTC_JIT_INPUT_LLVM_BITCODE CU_JIT_INPUT_PTX

#define hiprtcAddNameExpression nvrtcAddNameExpression
#define hiprtcCompileProgram nvrtcCompileProgram
#define hiprtcCreateProgram nvrtcCreateProgram
#define hiprtcDestroyProgram nvrtcDestroyProgram
#define hiprtcGetBitcode nvrtcGetPTX
#define hiprtcGetBitcodeSize nvrtcGetPTXSize
#define hiprtcGetCode nvrtcGetCUBIN
#define hiprtcGetCodeSize nvrtcGetCUBINSize
#define hiprtcGetErrorString nvrtcGetErrorString
#define hiprtcGetLoweredName nvrtcGetLoweredName
#define hiprtcGetProgramLog nvrtcGetProgramLog
#define hiprtcGetProgramLogSize nvrtcGetProgramLogSize

static inline hiprtcResult linker_result(CUresult status)
{
	return status == CUDA_SUCCESS ? HIPRTC_SUCCESS
				      : (hiprtcResult)(LINKER_ERRORS + (int)status);
}

#define hiprtcLinkAddData(...) linker_result(cuLinkAddData(__VA_ARGS__))
#define hiprtcLinkAddFile(...) linker_result(cuLinkAddFile(__VA_ARGS__))
#define hiprtcLinkComplete(...) linker_result(cuLinkComplete(__VA_ARGS__))
#define hiprtcLinkCreate(...) linker_result(cuLinkCreate(__VA_ARGS__))
#define hiprtcLinkDestroy(...) linker_result(cuLinkDestroy(__VA_ARGS__))

#endif
