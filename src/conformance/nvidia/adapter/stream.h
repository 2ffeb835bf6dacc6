/* HIP's calls for streams, events and callbacks, on CUDA. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_STREAM_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_STREAM_H

#include "platform/nvidia/hip_on_cuda.h"

#define hipEventBlockingSync cudaEventBlockingSync
#define hipMemAttachSingle cudaMemAttachSingle
#define hipStreamDefault cudaStreamDefault
#define hipStreamWaitValueAnd CU_STREAM_WAIT_VALUE_AND
#define hipStreamWaitValueEq CU_STREAM_WAIT_VALUE_EQ
#define hipStreamWaitValueGte CU_STREAM_WAIT_VALUE_GEQ
#define hipStreamWaitValueNor CU_STREAM_WAIT_VALUE_NOR

/* The driver's attribute of this number: the runtime has no name for it. */
#define hipDeviceAttributeCanUseStreamWaitValue \
	((hipDeviceAttribute_t)CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS)

#define hipEventCreate cudaEventCreate
#define hipLaunchHostFunc cudaLaunchHostFunc
#define hipStreamAddCallback cudaStreamAddCallback
#define hipStreamAttachMemAsync cudaStreamAttachMemAsync
#define hipStreamCreate cudaStreamCreate
#define hipStreamGetFlags cudaStreamGetFlags

#define STREAM_CALLS_ON_DRIVER(X)                      \
	X(hipGetStreamDeviceId, cuStreamGetDevice)     \
	X(hipKernelNameRef, cuFuncGetName)             \
	X(hipKernelNameRefByPtr, cuFuncGetName)        \
	X(hipStreamGetDevice, cuStreamGetDevice)       \
	X(hipStreamWaitValue32, cuStreamWaitValue32)   \
	X(hipStreamWaitValue64, cuStreamWaitValue64)   \
	X(hipStreamWriteValue32, cuStreamWriteValue32) \
	X(hipStreamWriteValue64, cuStreamWriteValue64)

/* Older headers lack these. Where the driver does too, their cases skip. */
#if CUDA_VERSION < 12080
CUresult cuStreamGetDevice(CUstream stream, CUdevice *device);
#endif
#if CUDA_VERSION < 12040
CUresult cuFuncGetName(const char **name, CUfunction function);
#endif

#define hipStreamGetDevice(...) ((hipError_t)cuStreamGetDevice(__VA_ARGS__))
#define hipStreamWriteValue32(stream, word, ...) \
	((hipError_t)cuStreamWriteValue32(stream, (CUdeviceptr)(word), __VA_ARGS__))
#define hipStreamWriteValue64(stream, word, ...) \
	((hipError_t)cuStreamWriteValue64(stream, (CUdeviceptr)(word), __VA_ARGS__))

/* CUDA compares every bit, so the mask must have them all. */
#define hipStreamWaitValue32(stream, word, value, flags, mask)                                \
	((mask) == UINT32_MAX                                                                 \
		 ? (hipError_t)cuStreamWaitValue32(stream, (CUdeviceptr)(word), value, flags) \
		 : hipErrorNotSupported)
#define hipStreamWaitValue64(stream, word, value, flags, mask)                                \
	((mask) == UINT64_MAX                                                                 \
		 ? (hipError_t)cuStreamWaitValue64(stream, (CUdeviceptr)(word), value, flags) \
		 : hipErrorNotSupported)

static inline int hipGetStreamDeviceId(hipStream_t stream)
{
	CUdevice device = -1;

	return cuStreamGetDevice(stream, &device) == CUDA_SUCCESS ? device : -1;
}

static inline const char *hipKernelNameRef(hipFunction_t function)
{
	const char *name = NULL;

	return cuFuncGetName(&name, function) == CUDA_SUCCESS ? name : NULL;
}

static inline const char *hipKernelNameRefByPtr(const void *kernel, hipStream_t stream)
{
	hipFunction_t function = NULL;

	(void)stream;
	return cudaGetFuncBySymbol(&function, kernel) == hipSuccess ? hipKernelNameRef(function)
								    : NULL;
}

/* Only AMD has these, and their cases skip here. */
#define hipApiName(id) ((void)(id), (const char *)NULL)
#define hipExtGetLinkTypeAndHopCount(from, to, type, hops) \
	((void)(from), (void)(to), (void)(type), (void)(hops), hipErrorNotSupported)
#define hipExtStreamCreateWithCUMask(stream, words, mask) \
	((void)(stream), (void)(words), (void)(mask), hipErrorNotSupported)
#define hipExtStreamGetCUMask hipExtStreamCreateWithCUMask

#endif
