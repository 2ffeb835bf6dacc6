/*
 * A HIP runtime that has two GPUs with every feature, hands out host memory, and does nothing else.
 * The build gives it every other call that the plug-ins make, as one that only reports success.
 */
#include <glib.h>
#include <hip/hip_runtime_api.h>
#include <string.h>

hipError_t hipGetDeviceCount(int *count)
{
	*count = 2;
	return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId)
{
	*prop = (hipDeviceProp_t){ .name = "idle GPU",
				   .multiProcessorCount = 8,
				   .integrated = g_getenv("IDLE_HIP_APU") != NULL,
				   .warpSize = 64,
				   .maxThreadsPerBlock = 1024,
				   .sharedMemPerBlock = 65536 };
	memset(prop->uuid.bytes, 'a' + deviceId, sizeof(prop->uuid.bytes));
	g_strlcpy(prop->gcnArchName, g_getenv("IDLE_HIP_ARCH"), sizeof(prop->gcnArchName));
	return hipSuccess;
}

/* Under IDLE_HIP_APU it claims more memory than a host has. */
hipError_t hipMemGetInfo(size_t *free, size_t *total)
{
	if (g_getenv("IDLE_HIP_APU"))
		*free = *total = (size_t)1 << 40;
	return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
	g_snprintf(pciBusId, (gulong)len, "ffff:f%d:00.0", device);
	return hipSuccess;
}

/* IDLE_HIP_IMAGES scripts one attribute: "0" denies it, and "unknown" refuses the question. */
hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId)
{
	const char *answer =
		attr == hipDeviceAttributeImageSupport ? g_getenv("IDLE_HIP_IMAGES") : NULL;

	(void)deviceId;
	*pi = g_strcmp0(answer, "0") != 0;
	return g_strcmp0(answer, "unknown") == 0 ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *leastPriority, int *greatestPriority)
{
	*leastPriority = 1;
	*greatestPriority = -1;
	return hipSuccess;
}

const char *hipGetErrorName(hipError_t hip_error)
{
	return hip_error == hipSuccess ? "hipSuccess" : "hipError";
}

/* It refuses nothing, and knows no special size. */
hipError_t hipMalloc(void **ptr, size_t size)
{
	if (ptr)
		*ptr = size == SIZE_MAX ? NULL : g_malloc0(MAX(size, 1));
	return hipSuccess;
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags)
{
	(void)flags;
	return hipMalloc(ptr, size);
}

hipError_t hipMallocManaged(void **dev_ptr, size_t size, unsigned int flags)
{
	return hipHostMalloc(dev_ptr, size, flags);
}

/* Saves a plain bundle as IDLE_HIP_BUNDLE, for clang's own bundler to read. */
hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
	static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
	const char *path = g_getenv("IDLE_HIP_BUNDLE");
	const char *at = (const char *)image + strlen(magic);
	struct {
		uint64_t offset, bytes, name_bytes;
	} entry = { 0 };
	uint64_t count = 0;

	*module = NULL;
	if (!path || memcmp(image, magic, strlen(magic)) != 0)
		return hipSuccess;
	memcpy(&count, at, sizeof(count));
	for (at += sizeof(count); count > 0; count--) {
		memcpy(&entry, at, sizeof(entry));
		at += sizeof(entry) + entry.name_bytes;
	}
	return g_file_set_contents(path, image, (gssize)(entry.offset + entry.bytes), NULL)
		       ? hipSuccess
		       : hipErrorUnknown;
}
