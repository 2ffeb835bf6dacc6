/* Calls that older headers lack. Where the runtime lacks one too, its cases skip. */
#ifndef GPUVET_CONFORMANCE_AMD_NEWER_CALLS_H
#define GPUVET_CONFORMANCE_AMD_NEWER_CALLS_H

#include <hip/hip_runtime_api.h>

/* Repeated where the header has it, so that the compiler compares the two. */
/* NOLINTBEGIN(readability-redundant-declaration) */
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *dynamicSmemSize, const void *f,
						    int numBlocks, int blockSize);
/* NOLINTEND(readability-redundant-declaration) */

/* Only a C++ header declares these. */
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y,
				    uint32_t threads_z, uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_bytes, hipStream_t stream,
				    void **arguments, void **extra, hipEvent_t start,
				    hipEvent_t stop, uint32_t flags);
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y,
				    uint32_t threads_z, uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_bytes, hipStream_t stream,
				    void **arguments, void **extra, hipEvent_t start,
				    hipEvent_t stop);

#endif
