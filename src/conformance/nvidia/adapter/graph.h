/* Graphs and stream capture on CUDA. */
#ifndef GPUVET_CONFORMANCE_NVIDIA_ADAPTER_GRAPH_H
#define GPUVET_CONFORMANCE_NVIDIA_ADAPTER_GRAPH_H

#include "conformance/nvidia/adapter/memory.h"
#include "platform/nvidia/hip_on_cuda.h"

typedef struct cudaAccessPolicyWindow hipAccessPolicyWindow;
typedef enum cudaGraphExecUpdateResult hipGraphExecUpdateResult;
typedef cudaGraphInstantiateParams hipGraphInstantiateParams;
typedef enum cudaGraphMemAttributeType hipGraphMemAttributeType;
typedef struct cudaGraphNodeParams hipGraphNodeParams;
typedef enum cudaGraphNodeType hipGraphNodeType;
typedef cudaKernelNodeAttrID hipKernelNodeAttrID;
typedef cudaKernelNodeAttrValue hipKernelNodeAttrValue;
typedef struct cudaMemAllocNodeParams hipMemAllocNodeParams;
typedef struct cudaMemsetParams hipMemsetParams;
typedef enum cudaStreamCaptureMode hipStreamCaptureMode;
typedef enum cudaStreamCaptureStatus hipStreamCaptureStatus;
typedef cudaUserObject_t hipUserObject_t;

#define hipErrorCapturedEvent cudaErrorCapturedEvent
#define hipErrorGraphExecUpdateFailure cudaErrorGraphExecUpdateFailure
#define hipErrorIllegalState cudaErrorIllegalState
#define hipErrorOperatingSystem cudaErrorOperatingSystem
#define hipErrorStreamCaptureImplicit cudaErrorStreamCaptureImplicit
#define hipErrorStreamCaptureInvalidated cudaErrorStreamCaptureInvalidated
#define hipErrorStreamCaptureUnjoined cudaErrorStreamCaptureUnjoined
#define hipErrorStreamCaptureUnmatched cudaErrorStreamCaptureUnmatched
#define hipErrorStreamCaptureUnsupported cudaErrorStreamCaptureUnsupported
#define hipErrorStreamCaptureWrongThread cudaErrorStreamCaptureWrongThread

#define hipAccessPropertyNormal cudaAccessPropertyNormal
#define hipAccessPropertyPersisting cudaAccessPropertyPersisting
#define hipAccessPropertyStreaming cudaAccessPropertyStreaming
#define hipGraphExecUpdateError cudaGraphExecUpdateError
#define hipGraphExecUpdateErrorNodeTypeChanged cudaGraphExecUpdateErrorNodeTypeChanged
#define hipGraphExecUpdateErrorTopologyChanged cudaGraphExecUpdateErrorTopologyChanged
#define hipGraphExecUpdateSuccess cudaGraphExecUpdateSuccess
#define hipGraphInstantiateError cudaGraphInstantiateError
#define hipGraphInstantiateFlagAutoFreeOnLaunch cudaGraphInstantiateFlagAutoFreeOnLaunch
#define hipGraphInstantiateFlagUpload cudaGraphInstantiateFlagUpload
#define hipGraphInstantiateFlagUseNodePriority cudaGraphInstantiateFlagUseNodePriority
#define hipGraphInstantiateSuccess cudaGraphInstantiateSuccess
#define hipGraphMemAttrReservedMemCurrent cudaGraphMemAttrReservedMemCurrent
#define hipGraphMemAttrReservedMemHigh cudaGraphMemAttrReservedMemHigh
#define hipGraphMemAttrUsedMemCurrent cudaGraphMemAttrUsedMemCurrent
#define hipGraphMemAttrUsedMemHigh cudaGraphMemAttrUsedMemHigh
#define hipGraphNodeTypeCount cudaGraphNodeTypeCount
#define hipGraphNodeTypeEmpty cudaGraphNodeTypeEmpty
#define hipGraphNodeTypeEventRecord cudaGraphNodeTypeEventRecord
#define hipGraphNodeTypeGraph cudaGraphNodeTypeGraph
#define hipGraphNodeTypeHost cudaGraphNodeTypeHost
#define hipGraphNodeTypeKernel cudaGraphNodeTypeKernel
#define hipGraphNodeTypeMemAlloc cudaGraphNodeTypeMemAlloc
#define hipGraphNodeTypeMemFree cudaGraphNodeTypeMemFree
#define hipGraphNodeTypeMemcpy cudaGraphNodeTypeMemcpy
#define hipGraphNodeTypeMemset cudaGraphNodeTypeMemset
#define hipGraphNodeTypeWaitEvent cudaGraphNodeTypeWaitEvent
#define hipGraphUserObjectMove cudaGraphUserObjectMove
#define hipKernelNodeAttributeAccessPolicyWindow cudaKernelNodeAttributeAccessPolicyWindow
#define hipKernelNodeAttributeCooperative cudaKernelNodeAttributeCooperative
#define hipKernelNodeAttributePriority cudaKernelNodeAttributePriority
#define hipStreamAddCaptureDependencies cudaStreamAddCaptureDependencies
#define hipStreamCaptureModeRelaxed cudaStreamCaptureModeRelaxed
#define hipStreamCaptureModeThreadLocal cudaStreamCaptureModeThreadLocal
#define hipStreamCaptureStatusActive cudaStreamCaptureStatusActive
#define hipStreamCaptureStatusInvalidated cudaStreamCaptureStatusInvalidated
#define hipStreamCaptureStatusNone cudaStreamCaptureStatusNone
#define hipStreamSetCaptureDependencies cudaStreamSetCaptureDependencies
#define hipUserObjectNoDestructorSync cudaUserObjectNoDestructorSync

#define hipDeviceGetGraphMemAttribute cudaDeviceGetGraphMemAttribute
#define hipDeviceGraphMemTrim cudaDeviceGraphMemTrim
#define hipDeviceSetGraphMemAttribute cudaDeviceSetGraphMemAttribute
#define hipGraphAddEmptyNode cudaGraphAddEmptyNode
#define hipGraphAddEventRecordNode cudaGraphAddEventRecordNode
#define hipGraphAddEventWaitNode cudaGraphAddEventWaitNode
#define hipGraphAddMemAllocNode cudaGraphAddMemAllocNode
#define hipGraphAddMemFreeNode cudaGraphAddMemFreeNode
#define hipGraphAddMemcpyNodeFromSymbol cudaGraphAddMemcpyNodeFromSymbol
#define hipGraphAddMemsetNode cudaGraphAddMemsetNode
#define hipGraphChildGraphNodeGetGraph cudaGraphChildGraphNodeGetGraph
#define hipGraphDebugDotPrint cudaGraphDebugDotPrint
#define hipGraphDestroyNode cudaGraphDestroyNode
#define hipGraphEventRecordNodeGetEvent cudaGraphEventRecordNodeGetEvent
#define hipGraphEventRecordNodeSetEvent cudaGraphEventRecordNodeSetEvent
#define hipGraphEventWaitNodeGetEvent cudaGraphEventWaitNodeGetEvent
#define hipGraphEventWaitNodeSetEvent cudaGraphEventWaitNodeSetEvent
#define hipGraphExecEventRecordNodeSetEvent cudaGraphExecEventRecordNodeSetEvent
#define hipGraphExecEventWaitNodeSetEvent cudaGraphExecEventWaitNodeSetEvent
#define hipGraphExecGetFlags cudaGraphExecGetFlags
#define hipGraphExecHostNodeSetParams cudaGraphExecHostNodeSetParams
#define hipGraphExecKernelNodeSetParams cudaGraphExecKernelNodeSetParams
#define hipGraphExecMemcpyNodeSetParams cudaGraphExecMemcpyNodeSetParams
#define hipGraphExecMemcpyNodeSetParams1D cudaGraphExecMemcpyNodeSetParams1D
#define hipGraphExecMemcpyNodeSetParamsFromSymbol cudaGraphExecMemcpyNodeSetParamsFromSymbol
#define hipGraphExecMemsetNodeSetParams cudaGraphExecMemsetNodeSetParams
#define hipGraphExecNodeSetParams cudaGraphExecNodeSetParams
#define hipGraphGetRootNodes cudaGraphGetRootNodes
#define hipGraphInstantiateWithParams cudaGraphInstantiateWithParams
#define hipGraphKernelNodeGetAttribute cudaGraphKernelNodeGetAttribute
#define hipGraphKernelNodeGetParams cudaGraphKernelNodeGetParams
#define hipGraphKernelNodeSetAttribute cudaGraphKernelNodeSetAttribute
#define hipGraphKernelNodeSetParams cudaGraphKernelNodeSetParams
#define hipGraphMemAllocNodeGetParams cudaGraphMemAllocNodeGetParams
#define hipGraphMemFreeNodeGetParams cudaGraphMemFreeNodeGetParams
#define hipGraphMemcpyNodeGetParams cudaGraphMemcpyNodeGetParams
#define hipGraphMemcpyNodeSetParamsFromSymbol cudaGraphMemcpyNodeSetParamsFromSymbol
#define hipGraphMemsetNodeGetParams cudaGraphMemsetNodeGetParams
#define hipGraphMemsetNodeSetParams cudaGraphMemsetNodeSetParams
#define hipGraphNodeGetEnabled cudaGraphNodeGetEnabled
#define hipGraphNodeGetType cudaGraphNodeGetType
#define hipGraphNodeSetEnabled cudaGraphNodeSetEnabled
#define hipGraphNodeSetParams cudaGraphNodeSetParams
#define hipGraphReleaseUserObject cudaGraphReleaseUserObject
#define hipGraphRetainUserObject cudaGraphRetainUserObject
#define hipGraphUpload cudaGraphUpload
#define hipStreamBeginCaptureToGraph cudaStreamBeginCaptureToGraph
#define hipStreamIsCapturing cudaStreamIsCapturing
#define hipThreadExchangeStreamCaptureMode cudaThreadExchangeStreamCaptureMode
#define hipUserObjectCreate cudaUserObjectCreate
#define hipUserObjectRelease cudaUserObjectRelease
#define hipUserObjectRetain cudaUserObjectRetain

/* CUDA 13 added data for each edge, which HIP's forms lack. */
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA NULL,
#else
#define NO_EDGE_DATA
#endif

#define hipGraphAddDependencies(graph, from, to, count) \
	cudaGraphAddDependencies(graph, from, to, NO_EDGE_DATA count)
#define hipGraphAddNode(node, graph, after, count, parameters) \
	cudaGraphAddNode(node, graph, after, NO_EDGE_DATA count, parameters)
#define hipGraphGetEdges(graph, from, to, count) \
	cudaGraphGetEdges(graph, from, to, NO_EDGE_DATA count)
#define hipGraphRemoveDependencies(graph, from, to, count) \
	cudaGraphRemoveDependencies(graph, from, to, NO_EDGE_DATA count)
#define hipStreamGetCaptureInfo_v2(stream, status, id, graph, nodes, count) \
	cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, NO_EDGE_DATA count)
#define hipStreamUpdateCaptureDependencies(stream, nodes, count, flags) \
	cudaStreamUpdateCaptureDependencies(stream, nodes, NO_EDGE_DATA count, flags)

#define hipStreamGetCaptureInfo(stream, status, id) \
	hipStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL, NULL)

/* CUDA takes the target first, though its headers said otherwise until version 13. */
#define hipGraphKernelNodeCopyAttributes(from, to) cudaGraphKernelNodeCopyAttributes(to, from)

/* CUDA 12 dropped the node at fault and the log, which say something only after an error. */
#define hipGraphInstantiate(executable, graph, node, log, log_bytes) \
	((void)(node), (void)(log), (void)(log_bytes), cudaGraphInstantiate(executable, graph, 0))

static inline hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
					    hipGraphNode_t *node_at_fault,
					    hipGraphExecUpdateResult *result)
{
	cudaGraphExecUpdateResultInfo info = { .result = *result, .errorNode = *node_at_fault };
	const hipError_t status = cudaGraphExecUpdate(executable, graph, &info);

	*node_at_fault = info.errorNode;
	*result = info.result;
	return status;
}

/* The last four are the runtime's, but fail on a driver that lacks these. */
#define GRAPH_CALLS_ON_DRIVER(X)                                              \
	X(hipDrvGraphAddMemcpyNode, cuGraphAddMemcpyNode)                     \
	X(hipDrvGraphAddMemsetNode, cuGraphAddMemsetNode)                     \
	X(hipDrvGraphExecMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams) \
	X(hipDrvGraphExecMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams) \
	X(hipDrvGraphMemcpyNodeSetParams, cuGraphMemcpyNodeSetParams)         \
	X(hipGraphAddNode, cuGraphAddNode)                                    \
	X(hipGraphExecNodeSetParams, cuGraphExecNodeSetParams)                \
	X(hipGraphNodeSetParams, cuGraphNodeSetParams)                        \
	X(hipStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph)

#define CUDA_FILL(fill)                                                                      \
	(&(CUDA_MEMSET_NODE_PARAMS){ (CUdeviceptr)(fill)->dst, (fill)->pitch, (fill)->value, \
				     (fill)->elementSize, (fill)->width, (fill)->height })

#define hipDrvGraphAddMemcpyNode(node, graph, after, count, copy, context) \
	((hipError_t)cuGraphAddMemcpyNode(node, graph, after, count, CUDA_COPY_3D(copy), context))
#define hipDrvGraphAddMemsetNode(node, graph, after, count, fill, context) \
	((hipError_t)cuGraphAddMemsetNode(node, graph, after, count, CUDA_FILL(fill), context))
#define hipDrvGraphExecMemcpyNodeSetParams(executable, node, copy, context) \
	((hipError_t)cuGraphExecMemcpyNodeSetParams(executable, node, CUDA_COPY_3D(copy), context))
#define hipDrvGraphExecMemsetNodeSetParams(executable, node, fill, context) \
	((hipError_t)cuGraphExecMemsetNodeSetParams(executable, node, CUDA_FILL(fill), context))
#define hipDrvGraphMemcpyNodeSetParams(node, copy) \
	((hipError_t)cuGraphMemcpyNodeSetParams(node, CUDA_COPY_3D(copy)))

#endif
