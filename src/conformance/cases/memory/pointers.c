#include "conformance/cases/memory/pointers.h"

hipMemoryType memory_type(struct test *t, const void *memory)
{
	hipPointerAttribute_t attributes;

	memset(&attributes, 0xa5, sizeof(attributes));
	CALL(t, hipPointerGetAttributes(&attributes, memory));
	return attributes.type;
}

void check_kernel_reaches(struct test *t, void *memory, void *alias, size_t bytes)
{
	const size_t count = bytes / sizeof(uint32_t);
	uint32_t *words = random_bytes(t, bytes);

	CALL(t, hipMemcpy(memory, words, bytes, hipMemcpyDefault));
	LAUNCH(t, NULL, square_words, alias, count);
	CALL(t, hipStreamSynchronize(NULL));
	for (size_t i = 0; i < count; i++)
		words[i] *= words[i];
	CHECK_DEVICE_DATA(t, memory, words, bytes);
}

void *device_alias(struct test *t, void *memory)
{
	void *alias = NULL;

	CALL(t, hipHostGetDevicePointer(&alias, memory, 0));
	CHECK(t, alias != NULL);
	return alias;
}

/* Each has a block of this size to itself, so that no rounding changes its range. */
#define BLOCK_BYTES (2 * MIB)

static const size_t offsets[] = { 0, 4097, BLOCK_BYTES - 1 };

struct specimen {
	uint8_t *memory;
	hipMemoryType type;
};

typedef void specimen_check(struct test *t, struct specimen specimen, uint8_t *pointer);

static void check_specimens(struct test *t, specimen_check *check)
{
	const bool can_manage = device_attribute(t, hipDeviceAttributeManagedMemory);
	const struct specimen specimens[] = {
		{ device_bytes(t, BLOCK_BYTES), hipMemoryTypeDevice },
		{ pinned_bytes(t, BLOCK_BYTES), hipMemoryTypeHost },
		{ can_manage ? managed_bytes(t, BLOCK_BYTES) : NULL, hipMemoryTypeManaged },
	};

	FOR_EACH (specimen, specimens) {
		FOR_EACH (offset, offsets) {
			test_context(t, "byte %zu of memory of type %d", *offset,
				     (int)specimen->type);
			if (specimen->memory)
				check(t, *specimen, specimen->memory + *offset);
		}
	}
}

static void check_summary(struct test *t, struct specimen specimen, uint8_t *pointer)
{
	hipPointerAttribute_t attributes;

	memset(&attributes, 0xa5, sizeof(attributes));
	CALL(t, hipPointerGetAttributes(&attributes, pointer));
	CHECK_EQ(t, attributes.type, specimen.type);
	CHECK_EQ(t, attributes.device, t->device);
	CHECK_SAME(t, attributes.devicePointer, pointer);
	CHECK_SAME(t, attributes.hostPointer,
		   specimen.type == hipMemoryTypeDevice ? NULL : pointer);
}

CASE(Unit_hipPointerGetAttributes_Basic,
     .summary = "Any byte of an allocation gives its type, its device and its two addresses.",
     .calls = "hipPointerGetAttributes")
{
	check_specimens(t, check_summary);
	test_context(t, "pageable memory");
	CHECK_EQ(t, memory_type(t, host_bytes(t, 1)), hipMemoryTypeUnregistered);
}

/* The vendors write 1, 4 or 8 bytes of an answer, so only the lowest starts out wrong. */
#define UNANSWERED UINT64_C(0xa5)

struct fact {
	hipPointer_attribute attribute;
	uint64_t value;
};

enum {
	MOST_FACTS = 7
};

static size_t list_facts(const struct test *t, struct specimen specimen, const uint8_t *pointer,
			 struct fact facts[MOST_FACTS])
{
	size_t count = 0;

	facts[count++] = (struct fact){ HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, (uintptr_t)pointer };
	facts[count++] = (struct fact){ HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (uint64_t)t->device };
	facts[count++] =
		(struct fact){ HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, (uintptr_t)specimen.memory };
	facts[count++] = (struct fact){ HIP_POINTER_ATTRIBUTE_RANGE_SIZE, BLOCK_BYTES };
	facts[count++] = (struct fact){ HIP_POINTER_ATTRIBUTE_IS_MANAGED,
					specimen.type == hipMemoryTypeManaged };
	/* For this attribute, managed memory is the host's on AMD and the device's on NVIDIA. */
	if (specimen.type != hipMemoryTypeManaged)
		facts[count++] = (struct fact){ HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, specimen.type };
	if (specimen.type != hipMemoryTypeDevice)
		facts[count++] =
			(struct fact){ HIP_POINTER_ATTRIBUTE_HOST_POINTER, (uintptr_t)pointer };
	return count;
}

static uint64_t pointer_attribute(struct test *t, hipPointer_attribute attribute, void *pointer)
{
	uint64_t value = UNANSWERED;

	CALL(t, hipPointerGetAttribute(&value, attribute, pointer));
	return value;
}

static void check_fact(struct test *t, const struct fact *fact, uint64_t found)
{
	if (found != fact->value)
		test_fail(t, SITE("a pointer's attribute"), CODE_NONCONFORMING,
			  "number %d is 0x%" G_GINT64_MODIFIER "x, not 0x%" G_GINT64_MODIFIER "x",
			  (int)fact->attribute, found, fact->value);
	test_count(t, 1);
}

static void check_facts_singly(struct test *t, struct specimen specimen, uint8_t *pointer)
{
	struct fact facts[MOST_FACTS];
	const size_t count = list_facts(t, specimen, pointer, facts);

	for (size_t i = 0; i < count; i++)
		check_fact(t, &facts[i], pointer_attribute(t, facts[i].attribute, pointer));
}

static void check_facts_together(struct test *t, struct specimen specimen, uint8_t *pointer)
{
	struct fact facts[MOST_FACTS];
	const size_t count = list_facts(t, specimen, pointer, facts);
	hipPointer_attribute attributes[MOST_FACTS];
	uint64_t values[MOST_FACTS];
	void *answers[MOST_FACTS];

	for (size_t i = 0; i < count; i++) {
		attributes[i] = facts[i].attribute;
		values[i] = UNANSWERED;
		answers[i] = &values[i];
	}
	CALL(t, hipDrvPointerGetAttributes((unsigned)count, attributes, answers, pointer));
	for (size_t i = 0; i < count; i++)
		check_fact(t, &facts[i], values[i]);
}

CASE(Unit_hipPointerGetAttribute_MemoryTypes,
     .summary =
	     "Any byte of an allocation gives its type, device, addresses and range, one by one.",
     .calls = "hipPointerGetAttribute")
{
	check_specimens(t, check_facts_singly);
}

CASE(Unit_hipPointerGetAttribute_BufferID,
     .summary = "An allocation has one id, which a later one at the same address does not inherit.",
     .calls = "hipPointerGetAttribute")
{
	uint8_t *first = device_bytes(t, BLOCK_BYTES);
	const uint64_t id = pointer_attribute(t, HIP_POINTER_ATTRIBUTE_BUFFER_ID, first);

	CHECK_EQ(t, pointer_attribute(t, HIP_POINTER_ATTRIBUTE_BUFFER_ID, first + BLOCK_BYTES - 1),
		 id);
	release_device(t, test_disown(t, first));
	CHECK_NE(
		t,
		pointer_attribute(t, HIP_POINTER_ATTRIBUTE_BUFFER_ID, device_bytes(t, BLOCK_BYTES)),
		id);
}

CASE(Unit_hipPointerGetAttribute_Negative,
     .summary =
	     "Pageable memory, an unknown attribute and device memory's host address are refused.",
     .calls = "hipPointerGetAttribute")
{
	void *memory = device_bytes(t, 1);
	uint64_t value = 0;

	CHECK_STATUS(t, hipPointerGetAttribute(&value, HIP_POINTER_ATTRIBUTE_HOST_POINTER, memory),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipPointerGetAttribute(&value, HIP_POINTER_ATTRIBUTE_BUFFER_ID, &value),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipPointerGetAttribute(&value, (hipPointer_attribute)999, memory),
		     hipErrorInvalidValue);
}

CASE(Unit_hipDrvPtrGetAttributes_Functional,
     .summary =
	     "Any byte of an allocation gives its type, device, addresses and range in one call.",
     .calls = "hipDrvPointerGetAttributes")
{
	check_specimens(t, check_facts_together);
}

CASE(Unit_hipDrvPtrGetAttributes_Negative,
     .summary = "An empty list of attributes is refused, and pageable memory has no type.",
     .calls = "hipDrvPointerGetAttributes")
{
	hipPointer_attribute attribute = HIP_POINTER_ATTRIBUTE_MEMORY_TYPE;
	uint64_t value = UNANSWERED;
	void *answer = &value;

	CHECK_STATUS(t, hipDrvPointerGetAttributes(0, &attribute, &answer, device_bytes(t, 1)),
		     hipErrorInvalidValue);
	CALL(t, hipDrvPointerGetAttributes(1, &attribute, &answer, host_bytes(t, 1)));
	CHECK_EQ(t, value, hipMemoryTypeUnregistered);
}

CASE(Unit_hipPointerSetAttribute_Positive_SyncMemops,
     .summary = "Synchronous operations can be asked of one allocation, and given up again.",
     .calls = "hipPointerSetAttribute hipPointerGetAttribute")
{
	static const unsigned settings[] = { 1, 0 };
	void *memory = device_bytes(t, BLOCK_BYTES);
	void *neighbour = device_bytes(t, BLOCK_BYTES);

	FOR_EACH (setting, settings) {
		CALL(t, hipPointerSetAttribute(setting, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory));
		CHECK_EQ(t, pointer_attribute(t, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, memory),
			 *setting);
		CHECK_EQ(t, pointer_attribute(t, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, neighbour), 0);
	}
}

CASE(Unit_hipPointerSetAttribute_Negative_Parameters,
     .summary = "An attribute that cannot be set, and pageable memory, are refused.",
     .calls = "hipPointerSetAttribute")
{
	const unsigned one = 1;

	CHECK_STATUS(
		t,
		hipPointerSetAttribute(&one, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, device_bytes(t, 1)),
		hipErrorInvalidValue);
	CHECK_REFUSED(t, hipPointerSetAttribute(&one, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS,
						host_bytes(t, 1)));
}

static const size_t odd_sizes[] = { 1, 1000, 65537 };

CASE(Unit_hipMemGetAddressRange_Positive,
     .summary = "The first and last byte of an allocation give its base and exact size.",
     .calls = "hipMemGetAddressRange")
{
	FOR_EACH (size, odd_sizes) {
		uint8_t *memory = device_bytes(t, *size);
		uint8_t *const ends[] = { memory, memory + *size - 1 };

		FOR_EACH (end, ends) {
			void *base = NULL;
			size_t bytes = 0;

			CALL(t, hipMemGetAddressRange(&base, &bytes, *end));
			CHECK_SAME(t, base, memory);
			CHECK_EQ(t, bytes, *size);
		}
	}
}

CASE(Unit_hipMemGetAddressRange_Negative, .summary = "Pageable and freed memory have no range.",
     .calls = "hipMemGetAddressRange")
{
	void *freed = device_bytes(t, 1);
	void *base = NULL;
	size_t bytes = 0;

	release_device(t, test_disown(t, freed));
	CHECK_STATUS(t, hipMemGetAddressRange(&base, &bytes, freed), hipErrorNotFound);
	CHECK_STATUS(t, hipMemGetAddressRange(&base, &bytes, &bytes), hipErrorNotFound);
}

CASE(Unit_hipMemPtrGetInfo_Basic,
     .summary = "An allocation gives its exact size, and pageable memory is refused.",
     .calls = "hipMemPtrGetInfo", .needs = NEED_AMD)
{
	size_t bytes = 0;

	FOR_EACH (size, odd_sizes) {
		CALL(t, hipMemPtrGetInfo(device_bytes(t, *size), &bytes));
		CHECK_EQ(t, bytes, *size);
	}
	CHECK_STATUS(t, hipMemPtrGetInfo(&bytes, &bytes), hipErrorInvalidValue);
}
