/* HIP's calls for start-up, errors, devices, contexts and peers, on CUDA. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_DEVICE_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_DEVICE_H

#include "platform/nvidia/hip_on_cuda.h"

typedef CUcontext hipCtx_t;
typedef enum cudaDeviceP2PAttr hipDeviceP2PAttr;
typedef CUdevice hipDevice_t;
typedef CUdriverProcAddressQueryResult hipDriverProcAddressQueryResult;
typedef CUuuid hipUUID;

#define HIP_GET_PROC_ADDRESS_SUCCESS CU_GET_PROC_ADDRESS_SUCCESS
#define HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND

#define hipComputeModeExclusiveProcess cudaComputeModeExclusiveProcess
#define hipDevP2PAttrAccessSupported cudaDevP2PAttrAccessSupported
#define hipDeviceScheduleAuto cudaDeviceScheduleAuto
#define hipDeviceScheduleBlockingSync cudaDeviceScheduleBlockingSync
#define hipDeviceScheduleMask cudaDeviceScheduleMask
#define hipDeviceScheduleSpin cudaDeviceScheduleSpin
#define hipDeviceScheduleYield cudaDeviceScheduleYield
#define hipErrorPeerAccessNotEnabled cudaErrorPeerAccessNotEnabled
#define hipLimitMallocHeapSize cudaLimitMallocHeapSize
#define hipLimitStackSize cudaLimitStackSize
#define hipLimit_t cudaLimit

#define hipDeviceAttributeComputeCapabilityMajor cudaDevAttrComputeCapabilityMajor
#define hipDeviceAttributeComputeCapabilityMinor cudaDevAttrComputeCapabilityMinor
#define hipDeviceAttributeComputeMode cudaDevAttrComputeMode
#define hipDeviceAttributeIntegrated cudaDevAttrIntegrated
#define hipDeviceAttributeL2CacheSize cudaDevAttrL2CacheSize
#define hipDeviceAttributeMaxBlockDimX cudaDevAttrMaxBlockDimX
#define hipDeviceAttributeMaxBlockDimY cudaDevAttrMaxBlockDimY
#define hipDeviceAttributeMaxBlockDimZ cudaDevAttrMaxBlockDimZ
#define hipDeviceAttributeMaxGridDimX cudaDevAttrMaxGridDimX
#define hipDeviceAttributeMaxGridDimY cudaDevAttrMaxGridDimY
#define hipDeviceAttributeMaxGridDimZ cudaDevAttrMaxGridDimZ
#define hipDeviceAttributeMaxRegistersPerBlock cudaDevAttrMaxRegistersPerBlock
#define hipDeviceAttributeMaxSharedMemoryPerBlock cudaDevAttrMaxSharedMemoryPerBlock
#define hipDeviceAttributeMemoryBusWidth cudaDevAttrGlobalMemoryBusWidth
#define hipDeviceAttributeMultiprocessorCount cudaDevAttrMultiProcessorCount
#define hipDeviceAttributePciBusId cudaDevAttrPciBusId
#define hipDeviceAttributePciDeviceId cudaDevAttrPciDeviceId

#define hipChooseDevice cudaChooseDevice
#define hipDeviceDisablePeerAccess cudaDeviceDisablePeerAccess
#define hipDeviceGetByPCIBusId cudaDeviceGetByPCIBusId
#define hipDeviceGetCacheConfig cudaDeviceGetCacheConfig
#define hipDeviceGetLimit cudaDeviceGetLimit
#define hipDeviceGetP2PAttribute cudaDeviceGetP2PAttribute
#define hipDeviceGetSharedMemConfig cudaDeviceGetSharedMemConfig
#define hipDeviceSetCacheConfig cudaDeviceSetCacheConfig
#define hipDeviceSetLimit cudaDeviceSetLimit
#define hipDeviceSetSharedMemConfig cudaDeviceSetSharedMemConfig
#define hipDriverGetVersion cudaDriverGetVersion
#define hipGetDevice cudaGetDevice
#define hipGetDeviceFlags cudaGetDeviceFlags
#define hipMemcpyPeer cudaMemcpyPeer
#define hipMemcpyPeerAsync cudaMemcpyPeerAsync
#define hipPeekAtLastError cudaPeekAtLastError
#define hipRuntimeGetVersion cudaRuntimeGetVersion
#define hipSetDeviceFlags cudaSetDeviceFlags

#define DEVICE_CALLS_ON_DRIVER(X)                                  \
	X(hipCtxCreate, cuCtxCreate)                               \
	X(hipCtxDestroy, cuCtxDestroy)                             \
	X(hipCtxGetCurrent, cuCtxGetCurrent)                       \
	X(hipCtxPopCurrent, cuCtxPopCurrent)                       \
	X(hipCtxPushCurrent, cuCtxPushCurrent)                     \
	X(hipDeviceComputeCapability, cuDeviceComputeCapability)   \
	X(hipDeviceGet, cuDeviceGet)                               \
	X(hipDeviceGetName, cuDeviceGetName)                       \
	X(hipDeviceGetUuid, cuDeviceGetUuid_v2)                    \
	X(hipDevicePrimaryCtxGetState, cuDevicePrimaryCtxGetState) \
	X(hipDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease)   \
	X(hipDevicePrimaryCtxRetain, cuDevicePrimaryCtxRetain)     \
	X(hipDeviceTotalMem, cuDeviceTotalMem)                     \
	X(hipDrvGetErrorName, cuGetErrorName)                      \
	X(hipDrvGetErrorString, cuGetErrorString)                  \
	X(hipGetProcAddress, cuGetProcAddress)                     \
	X(hipInit, cuInit)

#define hipCtxDestroy(...) ((hipError_t)cuCtxDestroy(__VA_ARGS__))
#define hipCtxGetCurrent(...) ((hipError_t)cuCtxGetCurrent(__VA_ARGS__))
#define hipCtxPopCurrent(...) ((hipError_t)cuCtxPopCurrent(__VA_ARGS__))
#define hipCtxPushCurrent(...) ((hipError_t)cuCtxPushCurrent(__VA_ARGS__))
#define hipDeviceComputeCapability(...) ((hipError_t)cuDeviceComputeCapability(__VA_ARGS__))
#define hipDeviceGet(...) ((hipError_t)cuDeviceGet(__VA_ARGS__))
#define hipDeviceGetName(...) ((hipError_t)cuDeviceGetName(__VA_ARGS__))
#define hipDeviceGetUuid(...) ((hipError_t)cuDeviceGetUuid_v2(__VA_ARGS__))
#define hipDevicePrimaryCtxGetState(...) ((hipError_t)cuDevicePrimaryCtxGetState(__VA_ARGS__))
#define hipDevicePrimaryCtxRelease(...) ((hipError_t)cuDevicePrimaryCtxRelease(__VA_ARGS__))
#define hipDevicePrimaryCtxRetain(...) ((hipError_t)cuDevicePrimaryCtxRetain(__VA_ARGS__))
#define hipDeviceTotalMem(...) ((hipError_t)cuDeviceTotalMem(__VA_ARGS__))
#define hipGetProcAddress(...) ((hipError_t)cuGetProcAddress(__VA_ARGS__))
#define hipInit(...) ((hipError_t)cuInit(__VA_ARGS__))
#define hipDrvGetErrorName(error, name) ((hipError_t)cuGetErrorName((CUresult)(error), name))
#define hipDrvGetErrorString(error, text) ((hipError_t)cuGetErrorString((CUresult)(error), text))

#if CUDA_VERSION >= 13000
#define hipCtxCreate(context, ...) ((hipError_t)cuCtxCreate(context, NULL, __VA_ARGS__))
#else
#define hipCtxCreate(...) ((hipError_t)cuCtxCreate(__VA_ARGS__))
#endif

#endif
