/* HIP's calls for virtual memory, on CUDA's driver. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_VIRTUAL_MEMORY_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_VIRTUAL_MEMORY_H

#include "platform/nvidia/hip_on_cuda.h"

typedef CUmemAllocationGranularity_flags hipMemAllocationGranularity_flags;
typedef CUmemGenericAllocationHandle hipMemGenericAllocationHandle_t;

/* The driver's structure, with HIP's names and the runtime's enumerations, which agree with it. */
typedef struct {
	enum cudaMemAllocationType type;
	enum cudaMemAllocationHandleType requestedHandleType;
	struct cudaMemLocation location;
	void *win32HandleMetaData;
	struct {
		unsigned char compressionType, gpuDirectRDMACapable;
		unsigned short usage;
		unsigned char reserved[4];
	} allocFlags;
} hipMemAllocationProp;

_Static_assert(sizeof(hipMemAllocationProp) == sizeof(CUmemAllocationProp), "cast below");
_Static_assert(sizeof(struct cudaMemAccessDesc) == sizeof(CUmemAccessDesc), "cast below");

/* The fields that mapping a whole array takes. */
typedef struct {
	enum cudaResourceType resourceType;
	struct {
		hipArray_t array;
	} resource;
	CUmemOperationType memOperationType;
	struct {
		hipMemGenericAllocationHandle_t memHandle;
	} memHandle;
	unsigned deviceBitMask;
} hipArrayMapInfo;

/* The driver's attribute of this number: the runtime has no name for it. */
#define hipDeviceAttributeVirtualMemoryManagementSupported \
	((hipDeviceAttribute_t)CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)

#define hipMemAllocationGranularityMinimum CU_MEM_ALLOC_GRANULARITY_MINIMUM
#define hipMemAllocationGranularityRecommended CU_MEM_ALLOC_GRANULARITY_RECOMMENDED
#define hipMemOperationTypeMap CU_MEM_OPERATION_TYPE_MAP

#define VIRTUAL_MEMORY_CALLS_ON_DRIVER(X)                                                  \
	X(hipMemAddressFree, cuMemAddressFree)                                             \
	X(hipMemAddressReserve, cuMemAddressReserve)                                       \
	X(hipMemCreate, cuMemCreate)                                                       \
	X(hipMemExportToShareableHandle, cuMemExportToShareableHandle)                     \
	X(hipMemGetAccess, cuMemGetAccess)                                                 \
	X(hipMemGetAllocationGranularity, cuMemGetAllocationGranularity)                   \
	X(hipMemGetAllocationPropertiesFromHandle, cuMemGetAllocationPropertiesFromHandle) \
	X(hipMemImportFromShareableHandle, cuMemImportFromShareableHandle)                 \
	X(hipMemMap, cuMemMap)                                                             \
	X(hipMemMapArrayAsync, cuMemMapArrayAsync)                                         \
	X(hipMemRelease, cuMemRelease)                                                     \
	X(hipMemRetainAllocationHandle, cuMemRetainAllocationHandle)                       \
	X(hipMemSetAccess, cuMemSetAccess)                                                 \
	X(hipMemUnmap, cuMemUnmap)

#define hipMemRelease(...) ((hipError_t)cuMemRelease(__VA_ARGS__))
#define hipMemRetainAllocationHandle(...) ((hipError_t)cuMemRetainAllocationHandle(__VA_ARGS__))
#define hipMemAddressFree(address, bytes) \
	((hipError_t)cuMemAddressFree((CUdeviceptr)(address), bytes))
#define hipMemAddressReserve(address, bytes, alignment, hint, flags)                 \
	((hipError_t)cuMemAddressReserve((CUdeviceptr *)(address), bytes, alignment, \
					 (CUdeviceptr)(hint), flags))
#define hipMemCreate(handle, bytes, properties, flags) \
	((hipError_t)cuMemCreate(handle, bytes, (const void *)(properties), flags))
#define hipMemExportToShareableHandle(shareable, handle, type, flags) \
	((hipError_t)cuMemExportToShareableHandle(shareable, handle,  \
						  (CUmemAllocationHandleType)(type), flags))
#define hipMemGetAccess(flags, location, address) \
	((hipError_t)cuMemGetAccess(flags, (const void *)(location), (CUdeviceptr)(address)))
#define hipMemGetAllocationGranularity(bytes, properties, option) \
	((hipError_t)cuMemGetAllocationGranularity(bytes, (const void *)(properties), option))
#define hipMemGetAllocationPropertiesFromHandle(properties, handle) \
	((hipError_t)cuMemGetAllocationPropertiesFromHandle((void *)(properties), handle))
#define hipMemImportFromShareableHandle(handle, shareable, type)       \
	((hipError_t)cuMemImportFromShareableHandle(handle, shareable, \
						    (CUmemAllocationHandleType)(type)))
#define hipMemMap(address, ...) ((hipError_t)cuMemMap((CUdeviceptr)(address), __VA_ARGS__))
#define hipMemSetAccess(address, bytes, access, count) \
	((hipError_t)cuMemSetAccess((CUdeviceptr)(address), bytes, (const void *)(access), count))
#define hipMemUnmap(address, bytes) ((hipError_t)cuMemUnmap((CUdeviceptr)(address), bytes))

static inline hipError_t hipMemMapArrayAsync(hipArrayMapInfo *mappings, unsigned count,
					     hipStream_t stream)
{
	CUarrayMapInfo mapping = { .resourceType = (CUresourcetype)mappings->resourceType,
				   .resource.array = (CUarray)mappings->resource.array,
				   .memOperationType = mappings->memOperationType,
				   .memHandle.memHandle = mappings->memHandle.memHandle,
				   .deviceBitMask = mappings->deviceBitMask };

	return count > 1 ? hipErrorNotSupported
			 : (hipError_t)cuMemMapArrayAsync(&mapping, count, stream);
}

#endif
