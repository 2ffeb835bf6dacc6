/* What a kernel reports of itself, and its settings. Those outlive a case, so each is put back. */
#include "conformance/gpu/modules.h"
#include "conformance/gpu/vector_sum.h"

enum {
	STATIC_BYTES = REVERSE_STATIC_WORDS * sizeof(uint32_t),
	NO_SUCH_VALUE = 12345,
};

#define REVERSER HANDLE(reverse_in_shared)
#define KERNEL_ROW(name, values, shared_words) { #name, HANDLE(name), values, shared_words },

static const struct known_kernel {
	const char *name;
	void *handle;
	int values, shared_words;
} kernels[] = { RESIDENT_KERNELS(KERNEL_ROW) };

static hipFuncAttributes attributes_of(struct test *t, const void *kernel)
{
	hipFuncAttributes attributes;

	memset(&attributes, 0xa5, sizeof(attributes));
	CALL(t, hipFuncGetAttributes(&attributes, kernel));
	return attributes;
}

static int attribute_of(struct test *t, hipFunction_t function, hipFunction_attribute attribute)
{
	int value = INT_MIN;

	CALL(t, hipFuncGetAttribute(&value, attribute, function));
	return value;
}

CASE(Unit_hipFuncGetAttributes_Positive_Basic,
     .summary = "Kernels report the shared memory that they declare, and resources that can hold "
		"them.",
     .calls = "hipFuncGetAttributes")
{
	const hipDeviceProp_t *device = device_properties(t);

	FOR_EACH (kernel, kernels) {
		const hipFuncAttributes found = attributes_of(t, kernel->handle);

		test_context(t, "%s", kernel->name);
		/* NVIDIA pads it, so that dynamic shared memory is aligned. */
		CHECK_GE(t, found.sharedSizeBytes, kernel->shared_words * 4);
		CHECK_LT(t, found.sharedSizeBytes, kernel->shared_words * 4 + BY_VENDOR(1, 16));
		CHECK_EQ(t, found.sharedSizeBytes + (size_t)found.maxDynamicSharedSizeBytes,
			 device->sharedMemPerBlock);
		/* Kernels for AMD keep at most 100 values. */
		CHECK_GT(t, (size_t)found.numRegs * 4 + found.localSizeBytes,
			 MIN(kernel->values, 100) * 4);
		CHECK_LE(t, found.numRegs, 256);
		CHECK_GE(t, found.maxThreadsPerBlock, BLOCK_THREADS);
		CHECK_LE(t, found.maxThreadsPerBlock, device->maxThreadsPerBlock);
		CHECK_GE(t, found.binaryVersion, device->major * 10);
		CHECK_LE(t, found.binaryVersion, device->major * 10 + device->minor);
	}
}

CASE(Unit_hipFuncGetAttributes_Negative_Parameters, .summary = "Null arguments are refused.",
     .calls = "hipFuncGetAttributes")
{
	hipFuncAttributes attributes;

	CHECK_STATUS(t, hipFuncGetAttributes(NULL, REVERSER), hipErrorInvalidValue);
	CHECK_STATUS(t, hipFuncGetAttributes(&attributes, NULL), hipErrorInvalidDeviceFunction);
}

CASE(Unit_hipFuncGetAttribute_Positive_Basic,
     .summary = "A module's kernels report what the same kernels of the program do.",
     .calls = "hipFuncGetAttribute hipFuncGetAttributes")
{
	hipModule_t module = load_module(t, case_kernels_code().image);

	FOR_EACH (kernel, kernels) {
		hipFunction_t function = module_function(t, module, kernel->name);
		const hipFuncAttributes all = attributes_of(t, kernel->handle);
		const struct {
			hipFunction_attribute attribute;
			int value;
		} rows[] = {
			{ HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, (int)all.sharedSizeBytes },
			{ HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, all.maxThreadsPerBlock },
			{ HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, (int)all.constSizeBytes },
			{ HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, (int)all.localSizeBytes },
			{ HIP_FUNC_ATTRIBUTE_NUM_REGS, all.numRegs },
			{ HIP_FUNC_ATTRIBUTE_PTX_VERSION, all.ptxVersion },
			{ HIP_FUNC_ATTRIBUTE_BINARY_VERSION, all.binaryVersion },
			{ HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
			  all.maxDynamicSharedSizeBytes },
		};

		FOR_EACH (row, rows) {
			test_context(t, "attribute %d of %s", (int)row->attribute, kernel->name);
			CHECK_EQ(t, attribute_of(t, function, row->attribute), row->value);
		}
	}
}

CASE(Unit_hipFuncGetAttribute_Negative_Parameters,
     .summary = "An unknown attribute and null arguments are refused.",
     .calls = "hipFuncGetAttribute")
{
	hipFunction_t function = load_function(t, BUNDLE_CASE_KERNELS, "add_words");
	int value = 0;

	CHECK_STATUS(t, hipFuncGetAttribute(&value, (hipFunction_attribute)NO_SUCH_VALUE, function),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipFuncGetAttribute(NULL, HIP_FUNC_ATTRIBUTE_NUM_REGS, function),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipFuncGetAttribute(&value, HIP_FUNC_ATTRIBUTE_NUM_REGS, NULL),
		     hipErrorInvalidHandle);
}

static hipFunction_t function_of(struct test *t, const void *kernel)
{
	hipFunction_t function = NULL;

	CALL(t, hipGetFuncBySymbol(&function, kernel));
	CHECK(t, function != NULL);
	return function;
}

static void check_reverses(struct test *t, unsigned dynamic_bytes)
{
	const uint32_t count = (STATIC_BYTES + dynamic_bytes) / sizeof(uint32_t);
	const size_t bytes = count * sizeof(uint32_t);
	const uint32_t *data = random_bytes(t, bytes);
	const uint32_t *reversed = host_reversal(t, data, count);
	uint32_t *words = device_copy(t, data, bytes);

	CALL(t, hipModuleLaunchKernel(function_of(t, REVERSER), 1, 1, 1, BLOCK_THREADS, 1, 1,
				      dynamic_bytes, NULL,
				      ARGUMENTS(reverse_in_shared, words, count), NULL));
	CHECK_DEVICE_DATA(t, words, reversed, bytes);
}

CASE(Unit_hipGetFuncBySymbol_PositiveTest,
     .summary = "Each of the program's kernels has a function, which the module calls take.",
     .calls = "hipGetFuncBySymbol")
{
	FOR_EACH (kernel, kernels)
		CHECK_EQ(t,
			 attribute_of(t, function_of(t, kernel->handle),
				      HIP_FUNC_ATTRIBUTE_NUM_REGS),
			 attributes_of(t, kernel->handle).numRegs);
	check_reverses(t, 0);
}

CASE(Unit_hipGetFuncBySymbol_NegativeTests, .summary = "A null kernel is refused.",
     .calls = "hipGetFuncBySymbol")
{
	hipFunction_t function = NULL;

	CHECK_REFUSED(t, hipGetFuncBySymbol(&function, NULL));
}

/* On AMD there is no more to be had by asking. */
static int most_dynamic_bytes(struct test *t)
{
	const hipDeviceProp_t *device = device_properties(t);

	return (int)(IS_AMD ? device->sharedMemPerBlock : device->sharedMemPerBlockOptin) -
	       STATIC_BYTES;
}

CASE(Unit_hipFuncSetAttribute_Positive_MaxDynamicSharedMemorySize,
     .summary = "A kernel's allowance of shared memory reads back, and all of it can be used.",
     .calls = "hipFuncSetAttribute")
{
	const int allowances[] = { 1024, most_dynamic_bytes(t),
				   attributes_of(t, REVERSER).maxDynamicSharedSizeBytes };

	FOR_EACH (bytes, allowances) {
		test_context(t, "%d bytes", *bytes);
		CALL(t, hipFuncSetAttribute(REVERSER, hipFuncAttributeMaxDynamicSharedMemorySize,
					    *bytes));
		CHECK_EQ(t, attributes_of(t, REVERSER).maxDynamicSharedSizeBytes, *bytes);
		check_reverses(t, (unsigned)*bytes);
	}
}

CASE(Unit_hipFuncSetAttribute_Positive_PreferredSharedMemoryCarveout,
     .summary = "A kernel gets its shared memory whatever share it prefers, which on NVIDIA reads "
		"back.",
     .calls = "hipFuncSetAttribute")
{
	const int percentages[] = { 0, 50, 100, attributes_of(t, REVERSER).preferredShmemCarveout };

	FOR_EACH (percent, percentages) {
		test_context(t, "%d%%", *percent);
		CALL(t, hipFuncSetAttribute(REVERSER, hipFuncAttributePreferredSharedMemoryCarveout,
					    *percent));
		/* Most releases of HIP drop the hint. */
		if (!IS_AMD)
			CHECK_EQ(t, attributes_of(t, REVERSER).preferredShmemCarveout, *percent);
		check_reverses(t, 32 * KIB);
	}
}

CASE(Unit_hipFuncSetAttribute_Negative_Parameters,
     .summary = "Values out of range, an unknown attribute and a null kernel are refused.",
     .calls = "hipFuncSetAttribute")
{
	const int original = attributes_of(t, REVERSER).maxDynamicSharedSizeBytes;
	const struct {
		hipFuncAttribute attribute;
		int value;
	} rows[] = {
		{ hipFuncAttributeMaxDynamicSharedMemorySize, -1 },
		{ hipFuncAttributeMaxDynamicSharedMemorySize, most_dynamic_bytes(t) + 1 },
		{ hipFuncAttributePreferredSharedMemoryCarveout, -2 },
		{ hipFuncAttributePreferredSharedMemoryCarveout, 101 },
		{ (hipFuncAttribute)NO_SUCH_VALUE, 0 },
	};

	CHECK_STATUS(t, hipFuncSetAttribute(NULL, hipFuncAttributeMaxDynamicSharedMemorySize, 0),
		     hipErrorInvalidDeviceFunction);
	FOR_EACH (row, rows) {
		test_context(t, "attribute %d, value %d", (int)row->attribute, row->value);
		CHECK_STATUS(t, hipFuncSetAttribute(REVERSER, row->attribute, row->value),
			     hipErrorInvalidValue);
	}
	CHECK_EQ(t, attributes_of(t, REVERSER).maxDynamicSharedSizeBytes, original);
}

/* The next two settings are hints, which no call reads back. */

CASE(Unit_hipFuncSetCacheConfig_Positive_Basic,
     .summary = "A kernel gets its shared memory whatever cache it prefers.",
     .calls = "hipFuncSetCacheConfig")
{
	static const hipFuncCache_t preferences[] = { hipFuncCachePreferShared,
						      hipFuncCachePreferL1, hipFuncCachePreferEqual,
						      hipFuncCachePreferNone };

	FOR_EACH (preference, preferences) {
		test_context(t, "preference %d", (int)*preference);
		CALL(t, hipFuncSetCacheConfig(REVERSER, *preference));
		check_reverses(t, 32 * KIB);
	}
}

CASE(Unit_hipFuncSetCacheConfig_Negative_Parameters,
     .summary = "An unknown preference and a null kernel are refused.",
     .calls = "hipFuncSetCacheConfig")
{
	CHECK_STATUS(t, hipFuncSetCacheConfig(NULL, hipFuncCachePreferNone),
		     hipErrorInvalidDeviceFunction);
	CHECK_REFUSED(t, hipFuncSetCacheConfig(REVERSER, (hipFuncCache_t)NO_SUCH_VALUE));
}

CASE(Unit_hipFuncSetSharedMemConfig_Positive_Basic,
     .summary = "Shared memory keeps its words whatever size of bank a kernel prefers.",
     .calls = "hipFuncSetSharedMemConfig")
{
	static const hipSharedMemConfig sizes[] = { hipSharedMemBankSizeFourByte,
						    hipSharedMemBankSizeEightByte,
						    hipSharedMemBankSizeDefault };

	FOR_EACH (size, sizes) {
		test_context(t, "setting %d", (int)*size);
		CALL(t, hipFuncSetSharedMemConfig(REVERSER, *size));
		check_reverses(t, KIB);
	}
}

CASE(Unit_hipFuncSetSharedMemConfig_Negative_Parameters,
     .summary = "An unknown size of bank and a null kernel are refused.",
     .calls = "hipFuncSetSharedMemConfig")
{
	CHECK_STATUS(t, hipFuncSetSharedMemConfig(NULL, hipSharedMemBankSizeDefault),
		     hipErrorInvalidDeviceFunction);
	CHECK_STATUS(t, hipFuncSetSharedMemConfig(REVERSER, (hipSharedMemConfig)NO_SUCH_VALUE),
		     hipErrorInvalidValue);
}
