/* The HIP API on CUDA: the platform's part, and by area what only the cases call. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_H

#include "conformance/nvidia/adapter/code.h"
#include "conformance/nvidia/adapter/device.h"
#include "conformance/nvidia/adapter/graph.h"
#include "conformance/nvidia/adapter/memory.h"
#include "conformance/nvidia/adapter/pool.h"
#include "conformance/nvidia/adapter/stream.h"
#include "conformance/nvidia/adapter/virtual_memory.h"
#include "platform/nvidia/hip_on_cuda.h"

/* Each call that goes to the driver's library, and so may be absent, with its symbol. */
#define CALLS_ON_DRIVER(X)        \
	HIP_CALLS_ON_DRIVER(X)    \
	GRAPH_CALLS_ON_DRIVER(X)  \
	CODE_CALLS_ON_DRIVER(X)   \
	MEMORY_CALLS_ON_DRIVER(X) \
	DEVICE_CALLS_ON_DRIVER(X) STREAM_CALLS_ON_DRIVER(X) VIRTUAL_MEMORY_CALLS_ON_DRIVER(X)

#endif
