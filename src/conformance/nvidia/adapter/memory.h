/* HIP's calls for allocations, pointers, copies, fills and arrays, on CUDA. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_MEMORY_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_MEMORY_H

#include "platform/nvidia/hip_on_cuda.h"

typedef CUDA_ARRAY3D_DESCRIPTOR HIP_ARRAY3D_DESCRIPTOR;
typedef enum cudaMemcpyKind hipMemcpyKind;
typedef enum cudaMemoryType hipMemoryType;
typedef CUpointer_attribute hipPointer_attribute;
typedef struct cudaPos hipPos;

#define hipErrorHostMemoryAlreadyRegistered cudaErrorHostMemoryAlreadyRegistered
#define hipErrorHostMemoryNotRegistered cudaErrorHostMemoryNotRegistered
#define hipErrorInvalidMemcpyDirection cudaErrorInvalidMemcpyDirection
#define hipErrorInvalidPitchValue cudaErrorInvalidPitchValue
#define hipErrorInvalidSymbol cudaErrorInvalidSymbol

#define hipArraySurfaceLoadStore cudaArraySurfaceLoadStore
#define hipArrayTextureGather cudaArrayTextureGather
#define hipHostMallocDefault cudaHostAllocDefault
#define hipHostMallocMapped cudaHostAllocMapped
#define hipHostMallocPortable cudaHostAllocPortable
#define hipHostMallocWriteCombined cudaHostAllocWriteCombined
#define hipHostRegisterDefault cudaHostRegisterDefault
#define hipMemcpyHostToHost cudaMemcpyHostToHost
#define hipMemoryTypeDevice cudaMemoryTypeDevice
#define hipMemoryTypeHost cudaMemoryTypeHost

/* Only the driver's copies take these, and it numbers the two above alike. */
#define hipMemoryTypeArray ((hipMemoryType)CU_MEMORYTYPE_ARRAY)
#define hipMemoryTypeUnified ((hipMemoryType)CU_MEMORYTYPE_UNIFIED)

#define HIP_AD_FORMAT_HALF CU_AD_FORMAT_HALF
#define HIP_AD_FORMAT_SIGNED_INT16 CU_AD_FORMAT_SIGNED_INT16
#define HIP_AD_FORMAT_UNSIGNED_INT16 CU_AD_FORMAT_UNSIGNED_INT16
#define HIP_AD_FORMAT_UNSIGNED_INT32 CU_AD_FORMAT_UNSIGNED_INT32
#define HIP_AD_FORMAT_UNSIGNED_INT8 CU_AD_FORMAT_UNSIGNED_INT8

#define HIP_POINTER_ATTRIBUTE_BUFFER_ID CU_POINTER_ATTRIBUTE_BUFFER_ID
#define HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
#define HIP_POINTER_ATTRIBUTE_DEVICE_POINTER CU_POINTER_ATTRIBUTE_DEVICE_POINTER
#define HIP_POINTER_ATTRIBUTE_HOST_POINTER CU_POINTER_ATTRIBUTE_HOST_POINTER
#define HIP_POINTER_ATTRIBUTE_IS_MANAGED CU_POINTER_ATTRIBUTE_IS_MANAGED
#define HIP_POINTER_ATTRIBUTE_MEMORY_TYPE CU_POINTER_ATTRIBUTE_MEMORY_TYPE
#define HIP_POINTER_ATTRIBUTE_RANGE_SIZE CU_POINTER_ATTRIBUTE_RANGE_SIZE
#define HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR CU_POINTER_ATTRIBUTE_RANGE_START_ADDR
#define HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS CU_POINTER_ATTRIBUTE_SYNC_MEMOPS

#define hipArrayGetInfo cudaArrayGetInfo
#define hipFreeHost cudaFreeHost
#define hipGetSymbolAddress cudaGetSymbolAddress
#define hipGetSymbolSize cudaGetSymbolSize
#define hipHostAlloc cudaHostAlloc
#define hipHostGetFlags cudaHostGetFlags
#define hipMallocHost cudaMallocHost
#define hipMallocPitch cudaMallocPitch
#define hipMemRangeGetAttributes cudaMemRangeGetAttributes
#define hipMemcpy2DArrayToArray cudaMemcpy2DArrayToArray
#define hipMemcpy2DAsync cudaMemcpy2DAsync
#define hipMemcpy2DFromArrayAsync cudaMemcpy2DFromArrayAsync
#define hipMemcpy2DToArrayAsync cudaMemcpy2DToArrayAsync
#define hipMemcpy3DAsync cudaMemcpy3DAsync
#define hipMemcpyFromArray cudaMemcpyFromArray
#define hipMemcpyFromSymbol cudaMemcpyFromSymbol
#define hipMemcpyFromSymbolAsync cudaMemcpyFromSymbolAsync
#define hipMemcpyToArray cudaMemcpyToArray
#define hipMemcpyToSymbolAsync cudaMemcpyToSymbolAsync
#define hipMemset2DAsync cudaMemset2DAsync
#define hipMemset3DAsync cudaMemset3DAsync

#define MEMORY_CALLS_ON_DRIVER(X)                              \
	X(hipArray3DCreate, cuArray3DCreate)                   \
	X(hipArray3DGetDescriptor, cuArray3DGetDescriptor)     \
	X(hipArrayGetDescriptor, cuArrayGetDescriptor)         \
	X(hipDrvMemcpy2DUnaligned, cuMemcpy2DUnaligned)        \
	X(hipDrvMemcpy3D, cuMemcpy3D)                          \
	X(hipDrvMemcpy3DAsync, cuMemcpy3DAsync)                \
	X(hipDrvPointerGetAttributes, cuPointerGetAttributes)  \
	X(hipMemGetAddressRange, cuMemGetAddressRange)         \
	X(hipMemcpyAtoA, cuMemcpyAtoA)                         \
	X(hipMemcpyAtoD, cuMemcpyAtoD)                         \
	X(hipMemcpyAtoH, cuMemcpyAtoH)                         \
	X(hipMemcpyAtoHAsync, cuMemcpyAtoHAsync)               \
	X(hipMemcpyDtoA, cuMemcpyDtoA)                         \
	X(hipMemcpyDtoD, cuMemcpyDtoD)                         \
	X(hipMemcpyDtoDAsync, cuMemcpyDtoDAsync)               \
	X(hipMemcpyDtoH, cuMemcpyDtoH)                         \
	X(hipMemcpyDtoHAsync, cuMemcpyDtoHAsync)               \
	X(hipMemcpyHtoA, cuMemcpyHtoA)                         \
	X(hipMemcpyHtoAAsync, cuMemcpyHtoAAsync)               \
	X(hipMemcpyHtoD, cuMemcpyHtoD)                         \
	X(hipMemcpyHtoDAsync, cuMemcpyHtoDAsync)               \
	X(hipMemcpyParam2D, cuMemcpy2D)                        \
	X(hipMemcpyParam2DAsync, cuMemcpy2DAsync)              \
	X(hipMemsetD16, cuMemsetD16)                           \
	X(hipMemsetD16Async, cuMemsetD16Async)                 \
	X(hipMemsetD32, cuMemsetD32)                           \
	X(hipMemsetD32Async, cuMemsetD32Async)                 \
	X(hipMemsetD8, cuMemsetD8)                             \
	X(hipMemsetD8Async, cuMemsetD8Async)                   \
	X(hipMipmappedArrayCreate, cuMipmappedArrayCreate)     \
	X(hipMipmappedArrayDestroy, cuMipmappedArrayDestroy)   \
	X(hipMipmappedArrayGetLevel, cuMipmappedArrayGetLevel) \
	X(hipPointerGetAttribute, cuPointerGetAttribute)       \
	X(hipPointerSetAttribute, cuPointerSetAttribute)

#define hipArray3DCreate(array, ...) ((hipError_t)cuArray3DCreate((CUarray *)(array), __VA_ARGS__))
#define hipArray3DGetDescriptor(descriptor, array) \
	((hipError_t)cuArray3DGetDescriptor(descriptor, (CUarray)(array)))
#define hipArrayGetDescriptor(descriptor, array) \
	((hipError_t)cuArrayGetDescriptor(descriptor, (CUarray)(array)))
#define hipMipmappedArrayCreate(mipmap, ...) \
	((hipError_t)cuMipmappedArrayCreate((CUmipmappedArray *)(mipmap), __VA_ARGS__))
#define hipMipmappedArrayDestroy(mipmap) \
	((hipError_t)cuMipmappedArrayDestroy((CUmipmappedArray)(mipmap)))
#define hipMipmappedArrayGetLevel(array, mipmap, level)                                       \
	((hipError_t)cuMipmappedArrayGetLevel((CUarray *)(array), (CUmipmappedArray)(mipmap), \
					      level))

#define hipDrvPointerGetAttributes(count, attributes, values, memory) \
	((hipError_t)cuPointerGetAttributes(count, attributes, values, (CUdeviceptr)(memory)))
#define hipMemGetAddressRange(base, bytes, memory) \
	((hipError_t)cuMemGetAddressRange((CUdeviceptr *)(base), bytes, (CUdeviceptr)(memory)))
#define hipPointerGetAttribute(value, attribute, memory) \
	((hipError_t)cuPointerGetAttribute(value, attribute, (CUdeviceptr)(memory)))
#define hipPointerSetAttribute(value, attribute, memory) \
	((hipError_t)cuPointerSetAttribute(value, attribute, (CUdeviceptr)(memory)))

#define hipMemcpyAtoA(to, to_offset, from, ...) \
	((hipError_t)cuMemcpyAtoA((CUarray)(to), to_offset, (CUarray)(from), __VA_ARGS__))
#define hipMemcpyAtoD(to, from, ...) \
	((hipError_t)cuMemcpyAtoD((CUdeviceptr)(to), (CUarray)(from), __VA_ARGS__))
#define hipMemcpyAtoH(to, from, ...) ((hipError_t)cuMemcpyAtoH(to, (CUarray)(from), __VA_ARGS__))
#define hipMemcpyAtoHAsync(to, from, ...) \
	((hipError_t)cuMemcpyAtoHAsync(to, (CUarray)(from), __VA_ARGS__))
#define hipMemcpyDtoA(to, offset, from, bytes) \
	((hipError_t)cuMemcpyDtoA((CUarray)(to), offset, (CUdeviceptr)(from), bytes))
#define hipMemcpyDtoD(to, from, bytes) \
	((hipError_t)cuMemcpyDtoD((CUdeviceptr)(to), (CUdeviceptr)(from), bytes))
#define hipMemcpyDtoDAsync(to, from, ...) \
	((hipError_t)cuMemcpyDtoDAsync((CUdeviceptr)(to), (CUdeviceptr)(from), __VA_ARGS__))
#define hipMemcpyDtoH(to, from, bytes) ((hipError_t)cuMemcpyDtoH(to, (CUdeviceptr)(from), bytes))
#define hipMemcpyDtoHAsync(to, from, ...) \
	((hipError_t)cuMemcpyDtoHAsync(to, (CUdeviceptr)(from), __VA_ARGS__))
#define hipMemcpyHtoA(to, ...) ((hipError_t)cuMemcpyHtoA((CUarray)(to), __VA_ARGS__))
#define hipMemcpyHtoAAsync(to, ...) ((hipError_t)cuMemcpyHtoAAsync((CUarray)(to), __VA_ARGS__))
#define hipMemcpyHtoD(to, ...) ((hipError_t)cuMemcpyHtoD((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemcpyHtoDAsync(to, ...) ((hipError_t)cuMemcpyHtoDAsync((CUdeviceptr)(to), __VA_ARGS__))

#define hipMemsetD8(to, ...) ((hipError_t)cuMemsetD8((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemsetD8Async(to, ...) ((hipError_t)cuMemsetD8Async((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemsetD16(to, ...) ((hipError_t)cuMemsetD16((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemsetD16Async(to, ...) ((hipError_t)cuMemsetD16Async((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemsetD32(to, value, count) \
	((hipError_t)cuMemsetD32((CUdeviceptr)(to), (unsigned)(value), count))
#define hipMemsetD32Async(to, value, ...) \
	((hipError_t)cuMemsetD32Async((CUdeviceptr)(to), (unsigned)(value), __VA_ARGS__))

static inline hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes,
					     hipMemcpyKind kind, hipStream_t stream)
{
	const hipError_t status = cudaMemcpyAsync(to, from, bytes, kind, stream);

	return status == hipSuccess ? cudaStreamSynchronize(stream) : status;
}

/* The driver's descriptions of a copy have other types for its pointers and arrays. */
typedef struct {
	size_t srcXInBytes, srcY, srcZ, srcPitch, srcHeight;
	size_t dstXInBytes, dstY, dstZ, dstPitch, dstHeight;
	hipMemoryType srcMemoryType, dstMemoryType;
	const void *srcHost;
	void *dstHost, *srcDevice, *dstDevice;
	hipArray_t srcArray, dstArray;
	size_t WidthInBytes, Height, Depth;
} HIP_MEMCPY3D, hip_Memcpy2D;

#define CUDA_COPY_END(end)                                                                      \
	.end##XInBytes = copy->end##XInBytes, .end##Y = copy->end##Y,                           \
	.end##MemoryType = (CUmemorytype)copy->end##MemoryType, .end##Host = copy->end##Host,   \
	.end##Device = (CUdeviceptr)copy->end##Device, .end##Array = (CUarray)copy->end##Array, \
	.end##Pitch = copy->end##Pitch

static inline CUDA_MEMCPY2D cuda_copy_2d(const hip_Memcpy2D *copy)
{
	return (CUDA_MEMCPY2D){ CUDA_COPY_END(src), CUDA_COPY_END(dst),
				.WidthInBytes = copy->WidthInBytes, .Height = copy->Height };
}

static inline CUDA_MEMCPY3D cuda_copy_3d(const HIP_MEMCPY3D *copy)
{
	return (CUDA_MEMCPY3D){
		CUDA_COPY_END(src),
		.srcZ = copy->srcZ,
		.srcHeight = copy->srcHeight,
		CUDA_COPY_END(dst),
		.dstZ = copy->dstZ,
		.dstHeight = copy->dstHeight,
		.WidthInBytes = copy->WidthInBytes,
		.Height = copy->Height,
		.Depth = copy->Depth,
	};
}

#undef CUDA_COPY_END

/* An array of one gives the result an address. */
#define CUDA_COPY_2D(copy) ((const CUDA_MEMCPY2D[]){ cuda_copy_2d(copy) })
#define CUDA_COPY_3D(copy) ((const CUDA_MEMCPY3D[]){ cuda_copy_3d(copy) })

#define hipDrvMemcpy2DUnaligned(copy) ((hipError_t)cuMemcpy2DUnaligned(CUDA_COPY_2D(copy)))
#define hipDrvMemcpy3D(copy) ((hipError_t)cuMemcpy3D(CUDA_COPY_3D(copy)))
#define hipDrvMemcpy3DAsync(copy, stream) ((hipError_t)cuMemcpy3DAsync(CUDA_COPY_3D(copy), stream))
#define hipMemcpyParam2D(copy) ((hipError_t)cuMemcpy2D(CUDA_COPY_2D(copy)))
#define hipMemcpyParam2DAsync(copy, stream) \
	((hipError_t)cuMemcpy2DAsync(CUDA_COPY_2D(copy), stream))

/* CUDA has no counterparts, so their cases need AMD. The values are HIP's. */
#define hipDeviceMallocDefault 0U
#define hipDeviceMallocFinegrained 1U
#define hipDeviceMallocUncached 3U
#define hipExtMallocWithFlags(memory, bytes, flags) \
	((void)(memory), (void)(bytes), (void)(flags), hipErrorNotSupported)
#define hipMemPtrGetInfo(memory, bytes) ((void)(memory), (void)(bytes), hipErrorNotSupported)

#endif
