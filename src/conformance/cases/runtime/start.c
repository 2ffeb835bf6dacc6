/* Starting the runtime, and what it says of itself. */
#include "conformance/gpu/hip_test.h"

#include <dlfcn.h>

CASE(Unit_hipInit_Negative,
     .summary = "Starting a running runtime again keeps its state, and takes no flags.",
     .calls = "hipInit")
{
	const void *data = random_bytes(t, KIB);
	const void *memory = device_copy(t, data, KIB);

	CHECK_STATUS(t, hipInit(1), hipErrorInvalidValue);
	CHECK_STATUS(t, hipInit(0), hipSuccess);
	CHECK_DEVICE_DATA(t, memory, data, KIB);
}

/* HIP's version is major * 10^7 + minor * 10^5 + patch, and CUDA's major * 1000 + minor * 10. */
static int major_of(int version)
{
	return version / BY_VENDOR(10000000, 1000);
}

CASE(Unit_hipRuntimeGetVersion_Positive,
     .summary = "The runtime is of the version that the cases were built for.",
     .calls = "hipRuntimeGetVersion")
{
	int version = -1;

	CALL(t, hipRuntimeGetVersion(&version));
	/* CUDA's runtime is linked in, while any HIP of the same major version may be loaded. */
	CHECK_EQ(t, IS_AMD ? major_of(version) : version,
		 BY_VENDOR(HIP_VERSION_MAJOR, CUDART_VERSION));
	CHECK_STATUS(t, hipRuntimeGetVersion(NULL), hipErrorInvalidValue);
}

CASE(Unit_hipDriverGetVersion_Positive,
     .summary = "The driver's version is one that can serve the runtime.",
     .calls = "hipDriverGetVersion")
{
	int runtime = -1;
	int driver = -1;

	CALL(t, hipRuntimeGetVersion(&runtime));
	CALL(t, hipDriverGetVersion(&driver));
	CHECK_GT(t, driver, 0);
	CHECK_GE(t, major_of(driver), major_of(runtime));
	/* HIP has no driver of its own, and repeats the runtime's version. */
	CHECK(t, IS_AMD ? driver == runtime : driver % 10 == 0);
	CHECK_STATUS(t, hipDriverGetVersion(NULL), hipErrorInvalidValue);
}

/* CUDA looks only among the driver's calls. */
CASE(Unit_hipGetProcAddress_ValidateDeviceApis,
     .summary = "A call that is looked up by name works, and an unknown name is not found.",
     .calls = "hipGetProcAddress")
{
	const char *name = BY_VENDOR("hipGetDeviceCount", "cuDeviceGetCount");
	const int version = BY_VENDOR(600, 12000);
	hipDriverProcAddressQueryResult result = HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
	union {
		void *address;
		hipError_t (*call)(int *count);
	} found = { NULL };
	int count = -1;

	/* CUDA does not check for this, and crashes. */
	if (IS_AMD)
		CHECK_STATUS(t, hipGetProcAddress(name, NULL, version, 0, &result),
			     hipErrorInvalidValue);
	/* HIP 7.2 opens itself by this name, which only the package for developers has. */
	if (IS_AMD && hipGetProcAddress(name, &found.address, version, 0, NULL) != hipSuccess &&
	    !dlopen("libamdhip64.so", RTLD_LAZY | RTLD_NOLOAD))
		test_skip(t, "needs libamdhip64.so, without a version, which is not installed");
	CALL(t, hipGetProcAddress(name, &found.address, version, 0, &result));
	CHECK_EQ(t, result, HIP_GET_PROC_ADDRESS_SUCCESS);
	CHECK(t, found.address);
	CALL(t, found.call(&count));
	CHECK_EQ(t, count, device_count(t));

	CHECK_STATUS(t, hipGetProcAddress("noSuchCall", &found.address, version, 0, &result),
		     BY_VENDOR(hipErrorInvalidValue, hipSuccess));
	CHECK_EQ(t, result, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
	CHECK_SAME(t, found.address, NULL);
}
