/* What a device says of itself must agree, whichever call asks. */
#include "conformance/gpu/hip_test.h"

/* NVIDIA's driver deprecates the call for the compute capability. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

CASE(Unit_hipDeviceGet_Negative,
     .summary = "Each ordinal below the count names a device, and no other does.",
     .calls = "hipGetDeviceCount hipDeviceGet")
{
	hipDevice_t device = -1;
	int count = -1;

	CALL(t, hipGetDeviceCount(&count));
	CHECK_GT(t, count, t->device);
	for (int ordinal = 0; ordinal < count; ordinal++) {
		CALL(t, hipDeviceGet(&device, ordinal));
		CHECK_EQ(t, device, ordinal);
	}
	CHECK_STATUS(t, hipDeviceGet(&device, count), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipDeviceGet(&device, -1), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipGetDeviceCount(NULL), hipErrorInvalidValue);
}

#define PAIR(attribute, field) { #field, hipDeviceAttribute##attribute, (int64_t)properties->field }

CASE(Unit_hipGetDeviceAttribute_CheckAttrValues,
     .summary = "A device's attributes equal its properties.",
     .calls = "hipDeviceGetAttribute hipGetDeviceProperties")
{
	hipDeviceProp_t *properties = random_bytes(t, sizeof(*properties));
	int value = -1;

	CALL(t, hipGetDeviceProperties(properties, t->device));

	const struct {
		const char *name;
		hipDeviceAttribute_t attribute;
		int64_t property;
	} pairs[] = {
		PAIR(ComputeCapabilityMajor, major),
		PAIR(ComputeCapabilityMinor, minor),
		PAIR(ConcurrentManagedAccess, concurrentManagedAccess),
		PAIR(Integrated, integrated),
		PAIR(L2CacheSize, l2CacheSize),
		PAIR(ManagedMemory, managedMemory),
		PAIR(MaxBlockDimX, maxThreadsDim[0]),
		PAIR(MaxBlockDimY, maxThreadsDim[1]),
		PAIR(MaxBlockDimZ, maxThreadsDim[2]),
		PAIR(MaxGridDimX, maxGridSize[0]),
		PAIR(MaxGridDimY, maxGridSize[1]),
		PAIR(MaxGridDimZ, maxGridSize[2]),
		PAIR(MaxRegistersPerBlock, regsPerBlock),
		PAIR(MaxSharedMemoryPerBlock, sharedMemPerBlock),
		PAIR(MaxThreadsPerBlock, maxThreadsPerBlock),
		PAIR(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
		PAIR(MemoryBusWidth, memoryBusWidth),
		PAIR(MultiprocessorCount, multiProcessorCount),
		PAIR(PageableMemoryAccess, pageableMemoryAccess),
		PAIR(PciBusId, pciBusID),
		PAIR(PciDeviceId, pciDeviceID),
		PAIR(WarpSize, warpSize),
	};

	FOR_EACH (pair, pairs) {
		value = -1;
		test_context(t, "%s", pair->name);
		CALL(t, hipDeviceGetAttribute(&value, pair->attribute, t->device));
		CHECK_EQ(t, value, pair->property);
	}
	test_context(t, "refusals");
	CHECK_STATUS(t, hipDeviceGetAttribute(&value, (hipDeviceAttribute_t)-1, t->device),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, device_count(t)),
		     hipErrorInvalidDevice);
	CHECK_STATUS(t, hipGetDeviceProperties(properties, device_count(t)), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipGetDeviceProperties(properties, -1), hipErrorInvalidDevice);
}

CASE(Unit_hipDeviceGetName_CheckPropName,
     .summary = "A device's name is that of its properties, cut to the room given.",
     .calls = "hipDeviceGetName")
{
	const hipDeviceProp_t *properties = device_properties(t);
	const size_t room = MIN(strlen(properties->name), 4) + 1;
	char name[sizeof(properties->name) + 1] = "unwritten";

	CALL(t, hipDeviceGetName(name, sizeof(properties->name), t->device));
	CHECK_TEXT(t, name, properties->name);
	memset(name, '#', sizeof(name));
	CALL(t, hipDeviceGetName(name, (int)room, t->device));
	CHECK(t, strncmp(name, properties->name, room - 1) == 0);
	CHECK_EQ(t, name[room], '#');
	CHECK_STATUS(t, hipDeviceGetName(name, sizeof(name), device_count(t)),
		     hipErrorInvalidDevice);
}

CASE(Unit_hipDeviceGetUuid_Positive, .summary = "A device's UUID is that of its properties.",
     .calls = "hipDeviceGetUuid")
{
	hipUUID *uuid = random_bytes(t, sizeof(*uuid));

	/* CUDA promises a MIG instance's UUID of the call, but not of the properties. */
	if (!IS_AMD && t->info->is_partition)
		test_skip(t, "needs a whole GPU, but this is a partition");
	CALL(t, hipDeviceGetUuid(uuid, t->device));
	CHECK_DATA(t, uuid->bytes, device_properties(t)->uuid.bytes, sizeof(uuid->bytes));
	CHECK_STATUS(t, hipDeviceGetUuid(uuid, device_count(t)), hipErrorInvalidDevice);
}

CASE(Unit_hipDeviceTotalMem_ValidateTotalMem,
     .summary = "A device's memory is that of its properties.", .calls = "hipDeviceTotalMem")
{
	size_t bytes = 1;

	CALL(t, hipDeviceTotalMem(&bytes, t->device));
	CHECK_EQ(t, bytes, device_properties(t)->totalGlobalMem);
	CHECK_GE(t, bytes, free_device_bytes(t));
	CHECK_STATUS(t, hipDeviceTotalMem(&bytes, device_count(t)), hipErrorInvalidDevice);
}

CASE(Unit_hipDeviceComputeCapability_ValidateVersion,
     .summary = "A device's compute capability is that of its properties.",
     .calls = "hipDeviceComputeCapability")
{
	const hipDeviceProp_t *properties = device_properties(t);
	int major = -1;
	int minor = -1;

	CALL(t, hipDeviceComputeCapability(&major, &minor, t->device));
	CHECK_EQ(t, major, properties->major);
	CHECK_EQ(t, minor, properties->minor);
	CHECK_STATUS(t, hipDeviceComputeCapability(&major, &minor, device_count(t)),
		     hipErrorInvalidDevice);
}

CASE(Unit_hipDeviceGetByPCIBusId_Functional,
     .summary = "A device's PCI address is that of its properties, and leads back to it.",
     .calls = "hipDeviceGetPCIBusId hipDeviceGetByPCIBusId")
{
	const hipDeviceProp_t *properties = device_properties(t);
	char address[32] = "";
	char found_address[sizeof(address)] = "";
	char slot[sizeof(address)];
	int found = -1;

	g_snprintf(slot, sizeof(slot), "%04x:%02x:%02x.", (unsigned)properties->pciDomainID,
		   (unsigned)properties->pciBusID, (unsigned)properties->pciDeviceID);
	CALL(t, hipDeviceGetPCIBusId(address, sizeof(address), t->device));
	test_context(t, "%s", address);
	CHECK(t, g_ascii_strncasecmp(address, slot, strlen(slot)) == 0);
	CHECK_EQ(t, strlen(address), strlen(slot) + 1);

	/* The partitions of a GPU may share an address, so it need not be this ordinal. */
	CALL(t, hipDeviceGetByPCIBusId(&found, address));
	CHECK(t, found >= 0 && found < device_count(t));
	CALL(t, hipDeviceGetPCIBusId(found_address, sizeof(found_address), found));
	CHECK_TEXT(t, found_address, address);

	CHECK_STATUS(t, hipDeviceGetPCIBusId(address, sizeof(address), device_count(t)),
		     hipErrorInvalidDevice);
	CHECK_REFUSED(t, hipDeviceGetByPCIBusId(&found, "ffff:ff:1f.7"));
	CHECK_REFUSED(t, hipDeviceGetByPCIBusId(&found, "no address"));
}

CASE(Unit_hipChooseDevice_ValidateDevId,
     .summary = "The device chosen for a device's own capability has at least that.",
     .calls = "hipChooseDevice")
{
	const hipDeviceProp_t *own = device_properties(t);
	const hipDeviceProp_t wanted = { .major = own->major, .minor = own->minor };
	hipDeviceProp_t found = { .major = -1 };
	int chosen = -1;

	CALL(t, hipChooseDevice(&chosen, &wanted));
	CHECK(t, chosen >= 0 && chosen < device_count(t));
	CALL(t, hipGetDeviceProperties(&found, chosen));
	CHECK_GE(t, found.major, wanted.major);
	CHECK_STATUS(t, hipChooseDevice(&chosen, NULL), hipErrorInvalidValue);
}
