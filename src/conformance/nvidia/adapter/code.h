/* Modules, launches, textures and surfaces. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_CODE_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_CODE_H

#include "platform/nvidia/hip_on_cuda.h"

#define CODE_CALLS_ON_DRIVER(X)                                            \
	X(hipFuncGetAttribute, cuFuncGetAttribute)                         \
	X(hipModuleGetGlobal, cuModuleGetGlobal)                           \
	X(hipModuleLaunchCooperativeKernel, cuLaunchCooperativeKernel)     \
	X(hipModuleLoad, cuModuleLoad)                                     \
	X(hipModuleLoadDataEx, cuModuleLoadDataEx)                         \
	X(hipTexObjectCreate, cuTexObjectCreate)                           \
	X(hipTexObjectDestroy, cuTexObjectDestroy)                         \
	X(hipTexObjectGetResourceDesc, cuTexObjectGetResourceDesc)         \
	X(hipTexObjectGetResourceViewDesc, cuTexObjectGetResourceViewDesc) \
	X(hipTexObjectGetTextureDesc, cuTexObjectGetTextureDesc)           \
	X(hiprtcLinkAddData, cuLinkAddData)                                \
	X(hiprtcLinkAddFile, cuLinkAddFile)                                \
	X(hiprtcLinkComplete, cuLinkComplete)                              \
	X(hiprtcLinkCreate, cuLinkCreate)                                  \
	X(hiprtcLinkDestroy, cuLinkDestroy)

typedef CUDA_RESOURCE_DESC HIP_RESOURCE_DESC;
typedef CUDA_RESOURCE_VIEW_DESC HIP_RESOURCE_VIEW_DESC;
typedef CUDA_TEXTURE_DESC HIP_TEXTURE_DESC;
typedef enum cudaFuncAttribute hipFuncAttribute;
typedef enum cudaFuncCache hipFuncCache_t;
typedef CUfunction_attribute hipFunction_attribute;
typedef CUjit_option hipJitOption;
typedef enum cudaSharedMemConfig hipSharedMemConfig;
typedef cudaSurfaceObject_t hipSurfaceObject_t;

#define hipErrorCooperativeLaunchTooLarge cudaErrorCooperativeLaunchTooLarge
#define hipErrorFileNotFound cudaErrorFileNotFound

#define hipAddressModeBorder cudaAddressModeBorder
#define hipAddressModeClamp cudaAddressModeClamp
#define hipAddressModeMirror cudaAddressModeMirror
#define hipAddressModeWrap cudaAddressModeWrap
#define hipDeviceAttributeCooperativeLaunch cudaDevAttrCooperativeLaunch
#define hipFilterModeLinear cudaFilterModeLinear
#define hipFilterModePoint cudaFilterModePoint
#define hipFuncAttributePreferredSharedMemoryCarveout cudaFuncAttributePreferredSharedMemoryCarveout
#define hipFuncCachePreferEqual cudaFuncCachePreferEqual
#define hipFuncCachePreferL1 cudaFuncCachePreferL1
#define hipFuncCachePreferNone cudaFuncCachePreferNone
#define hipFuncCachePreferShared cudaFuncCachePreferShared
#define hipJitOptionLogVerbose CU_JIT_LOG_VERBOSE
#define hipReadModeNormalizedFloat cudaReadModeNormalizedFloat
#define hipResViewFormatFloat4 cudaResViewFormatFloat4
#define hipResourceTypeArray cudaResourceTypeArray
#define hipResourceViewDesc cudaResourceViewDesc
#define hipResourceTypeLinear cudaResourceTypeLinear
#define hipResourceTypePitch2D cudaResourceTypePitch2D
#define hipSharedMemBankSizeDefault cudaSharedMemBankSizeDefault
#define hipSharedMemBankSizeEightByte cudaSharedMemBankSizeEightByte
#define hipSharedMemBankSizeFourByte cudaSharedMemBankSizeFourByte
#define hipTextureAddressMode cudaTextureAddressMode

#define HIP_FUNC_ATTRIBUTE_BINARY_VERSION CU_FUNC_ATTRIBUTE_BINARY_VERSION
#define HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES
#define HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
#define HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES \
	CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
#define HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
#define HIP_FUNC_ATTRIBUTE_NUM_REGS CU_FUNC_ATTRIBUTE_NUM_REGS
#define HIP_FUNC_ATTRIBUTE_PTX_VERSION CU_FUNC_ATTRIBUTE_PTX_VERSION
#define HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
#define HIP_LAUNCH_PARAM_BUFFER_POINTER CU_LAUNCH_PARAM_BUFFER_POINTER
#define HIP_LAUNCH_PARAM_BUFFER_SIZE CU_LAUNCH_PARAM_BUFFER_SIZE
#define HIP_LAUNCH_PARAM_END CU_LAUNCH_PARAM_END
#define HIP_RESOURCE_TYPE_ARRAY CU_RESOURCE_TYPE_ARRAY
#define HIP_RES_VIEW_FORMAT_FLOAT_4X32 CU_RES_VIEW_FORMAT_FLOAT_4X32
#define HIP_TRSF_NORMALIZED_COORDINATES CU_TRSF_NORMALIZED_COORDINATES
#define HIP_TR_ADDRESS_MODE_MIRROR CU_TR_ADDRESS_MODE_MIRROR
#define HIP_TR_FILTER_MODE_LINEAR CU_TR_FILTER_MODE_LINEAR

#define hipCreateChannelDesc cudaCreateChannelDesc
#define hipCreateSurfaceObject cudaCreateSurfaceObject
#define hipDestroySurfaceObject cudaDestroySurfaceObject
#define hipFuncSetCacheConfig cudaFuncSetCacheConfig
#define hipGetChannelDesc cudaGetChannelDesc
#define hipGetFuncBySymbol cudaGetFuncBySymbol
#define hipGetTextureObjectResourceDesc cudaGetTextureObjectResourceDesc
#define hipGetTextureObjectResourceViewDesc cudaGetTextureObjectResourceViewDesc
#define hipGetTextureObjectTextureDesc cudaGetTextureObjectTextureDesc
#define hipLaunchCooperativeKernel cudaLaunchCooperativeKernel

#define hipFuncGetAttribute(...) ((hipError_t)cuFuncGetAttribute(__VA_ARGS__))
#define hipModuleLoad(...) ((hipError_t)cuModuleLoad(__VA_ARGS__))
#define hipModuleLoadDataEx(...) ((hipError_t)cuModuleLoadDataEx(__VA_ARGS__))
#define hipTexObjectCreate(...) ((hipError_t)cuTexObjectCreate(__VA_ARGS__))
#define hipTexObjectDestroy(...) ((hipError_t)cuTexObjectDestroy(__VA_ARGS__))
#define hipTexObjectGetResourceDesc(...) ((hipError_t)cuTexObjectGetResourceDesc(__VA_ARGS__))
#define hipTexObjectGetResourceViewDesc(...) \
	((hipError_t)cuTexObjectGetResourceViewDesc(__VA_ARGS__))
#define hipTexObjectGetTextureDesc(...) ((hipError_t)cuTexObjectGetTextureDesc(__VA_ARGS__))
#define hipModuleLaunchCooperativeKernel(...) ((hipError_t)cuLaunchCooperativeKernel(__VA_ARGS__))

static inline hipError_t hipModuleGetGlobal(void **address, size_t *bytes, hipModule_t module,
					    const char *name)
{
	union {
		CUdeviceptr number;
		void *pointer;
	} found = { .pointer = address ? *address : NULL };
	const CUresult status =
		cuModuleGetGlobal(address ? &found.number : NULL, bytes, module, name);

	if (address)
		*address = found.pointer;
	return (hipError_t)status;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static inline hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig size)
{
	return cudaFuncSetSharedMemConfig(kernel, size);
}
#pragma GCC diagnostic pop

/* CUDA lacks these, or is dropping them. Their cases skip, but are still compiled. */
typedef struct {
	void *func;
	dim3 gridDim, blockDim;
	void **args;
	size_t sharedMem;
	hipStream_t stream;
} hipLaunchParams;
typedef CUDA_LAUNCH_PARAMS hipFunctionLaunchParams;

static inline hipError_t launch_as_on_amd(int unused, ...)
{
	(void)unused;
	return hipErrorNotSupported;
}

/* The number that it had until CUDA 13. */
#define hipDeviceAttributeCooperativeMultiDeviceLaunch ((hipDeviceAttribute_t)96)

#define hipConfigureCall(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipExtLaunchKernel(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipExtLaunchMultiKernelMultiDevice(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipExtModuleLaunchKernel(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipHccModuleLaunchKernel(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipLaunchByPtr(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipLaunchCooperativeKernelMultiDevice(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipModuleLaunchCooperativeKernelMultiDevice(...) launch_as_on_amd(0, __VA_ARGS__)
#define hipSetupArgument(...) launch_as_on_amd(0, __VA_ARGS__)

#endif
