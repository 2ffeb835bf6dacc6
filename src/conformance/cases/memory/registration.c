/* The program's own memory, pinned in place, and how kernels find pinned memory. */
#include "conformance/cases/memory/pointers.h"

/* A multiple of any page size, so that nothing else is pinned along with it. */
#define PAGES_BYTES (64 * KIB)

static uint8_t *own_pages(struct test *t)
{
	uint8_t *memory = host_bytes(t, 2 * PAGES_BYTES);

	return memory + -(uintptr_t)memory % PAGES_BYTES;
}

static void unregister(struct test *t, void *memory)
{
	CALL(t, hipHostUnregister(memory));
}

static uint8_t *registered_pages(struct test *t)
{
	uint8_t *memory = own_pages(t);

	CALL(t, hipHostRegister(memory, PAGES_BYTES, hipHostRegisterMapped));
	test_defer(t, unregister, memory);
	return memory;
}

CASE(Unit_hipHostRegister_Flags,
     .summary = "Registered memory keeps its data and serves kernels, and is pageable once "
		"unregistered.",
     .calls = "hipHostRegister hipHostUnregister hipHostGetDevicePointer")
{
	static const struct {
		unsigned flags;
		size_t offset, bytes;
	} ranges[] = {
		{ hipHostRegisterDefault, 0, PAGES_BYTES },
		{ hipHostRegisterMapped, 100, 1000 },
		{ hipHostRegisterPortable | hipHostRegisterMapped, 4000, 20000 },
	};
	uint8_t *pages = own_pages(t);

	FOR_EACH (range, ranges) {
		const void *data = random_bytes(t, range->bytes);
		uint8_t *memory = memcpy(pages + range->offset, data, range->bytes);

		test_context(t, "%zu bytes with flags %u", range->bytes, range->flags);
		CALL(t, hipHostRegister(memory, range->bytes, range->flags));
		CHECK_EQ(t, memory_type(t, memory), hipMemoryTypeHost);
		CHECK_EQ(t, memory_type(t, memory + range->bytes - 1), hipMemoryTypeHost);
		CHECK_DATA(t, memory, data, range->bytes);
		check_kernel_reaches(t, memory, device_alias(t, memory), range->bytes);
		CALL(t, hipHostUnregister(memory));
		CHECK_EQ(t, memory_type(t, memory), hipMemoryTypeUnregistered);
	}
}

CASE(Unit_hipHostRegister_AsyncApis,
     .summary = "Copies from and to registered memory wait in their stream, and the host does not.",
     .calls = "hipHostRegister")
{
	const void *data = random_bytes(t, PAGES_BYTES);
	uint8_t *source = registered_pages(t);
	uint8_t *target = registered_pages(t);
	void *between = device_bytes(t, PAGES_BYTES);
	hipStream_t stream = new_stream(t);
	struct gate *gate = close_gate(t, stream);

	/* From pageable memory, the copy back would wait here for the gate. */
	CHECK_EQ(t, memory_type(t, target), hipMemoryTypeHost);
	CALL(t, hipMemcpyAsync(between, source, PAGES_BYTES, hipMemcpyHostToDevice, stream));
	CALL(t, hipMemcpyAsync(target, between, PAGES_BYTES, hipMemcpyDeviceToHost, stream));
	memcpy(source, data, PAGES_BYTES);
	open_gate(gate);
	CALL(t, hipStreamSynchronize(stream));
	CHECK_DATA(t, target, data, PAGES_BYTES);
}

CASE(Unit_hipHostRegister_Negative,
     .summary = "A null pointer, an empty range and unknown flags cannot be registered.",
     .calls = "hipHostRegister")
{
	uint8_t *memory = own_pages(t);

	CHECK_STATUS(t, hipHostRegister(NULL, 1, hipHostRegisterDefault), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostRegister(memory, 0, hipHostRegisterDefault), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostRegister(memory, PAGES_BYTES, 0xf0), hipErrorInvalidValue);
	CHECK_EQ(t, memory_type(t, memory), hipMemoryTypeUnregistered);
	/* HIP 6 registers a range as often as it is asked to. */
	if (!IS_AMD)
		CHECK_STATUS(
			t,
			hipHostRegister(registered_pages(t), PAGES_BYTES, hipHostRegisterDefault),
			hipErrorHostMemoryAlreadyRegistered);
}

CASE(Unit_hipHostUnregister_AlreadyUnregisteredPointer,
     .summary = "Memory that was never registered, or is no longer, cannot be unregistered.",
     .calls = "hipHostUnregister")
{
	void *memory = test_disown(t, registered_pages(t));

	CALL(t, hipHostUnregister(memory));
	CHECK_STATUS(t, hipHostUnregister(memory), hipErrorHostMemoryNotRegistered);
	CHECK_STATUS(t, hipHostUnregister(own_pages(t)), hipErrorHostMemoryNotRegistered);
}

CASE(Unit_hipHostGetDevicePointer_UseCase,
     .summary = "A kernel reaches the inside of pinned or registered memory through its alias.",
     .calls = "hipHostGetDevicePointer")
{
	const size_t offset = 5000;
	uint8_t *const blocks[] = { pinned_bytes(t, PAGES_BYTES), registered_pages(t) };

	FOR_EACH (block, blocks) {
		uint8_t *alias = device_alias(t, *block + offset);

		CHECK_SAME(t, alias - offset, device_alias(t, *block));
		check_kernel_reaches(t, *block + offset, alias, PAGES_BYTES - offset);
		CHECK_DATA(t, *block, host_bytes(t, offset), offset);
	}
}

CASE(Unit_hipHostGetDevicePointer_Negative,
     .summary = "Pageable memory has no alias on the device, and flags must be 0.",
     .calls = "hipHostGetDevicePointer")
{
	void *alias = NULL;

	CHECK_STATUS(t, hipHostGetDevicePointer(&alias, own_pages(t), 0), hipErrorInvalidValue);
	CHECK_STATUS(t, hipHostGetDevicePointer(&alias, pinned_bytes(t, 1), 1),
		     hipErrorInvalidValue);
}
