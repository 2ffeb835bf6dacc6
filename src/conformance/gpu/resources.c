/* The runtime's objects, made for a case and destroyed after it. */
#include "conformance/gpu/hip_test.h"

#include <glib/gstdio.h>

void release_device(struct test *t, void *memory)
{
	CALL(t, hipFree(memory));
}

static void *unfilled_device_bytes(struct test *t, size_t bytes)
{
	void *memory = NULL;

	CALL(t, hipMalloc(&memory, bytes));
	test_defer(t, release_device, memory);
	return memory;
}

/* A fill, or a copy from pageable memory, may return before it is done. */
void *device_bytes(struct test *t, size_t bytes)
{
	void *memory = unfilled_device_bytes(t, bytes);

	CALL(t, hipMemset(memory, 0, bytes));
	CALL(t, hipStreamSynchronize(NULL));
	return memory;
}

void *device_copy(struct test *t, const void *source, size_t bytes)
{
	void *memory = unfilled_device_bytes(t, bytes);

	CALL(t, hipMemcpy(memory, source, bytes, hipMemcpyHostToDevice));
	CALL(t, hipStreamSynchronize(NULL));
	return memory;
}

void release_pinned(struct test *t, void *memory)
{
	CALL(t, hipHostFree(memory));
}

void *pinned_bytes(struct test *t, size_t bytes)
{
	void *memory = NULL;

	CALL(t, hipHostMalloc(&memory, bytes, hipHostMallocCoherent));
	test_defer(t, release_pinned, memory);
	return memset(memory, 0, bytes);
}

void *pinned_copy(struct test *t, const void *source, size_t bytes)
{
	return memcpy(pinned_bytes(t, bytes), source, bytes);
}

void *managed_bytes(struct test *t, size_t bytes)
{
	/* Smaller allocations share a block, and with it the advice given to their neighbours. */
	const size_t block_bytes = 2 * MIB;
	void *memory = NULL;

	CALL(t, hipMallocManaged(&memory, divide_up(bytes, block_bytes) * block_bytes,
				 hipMemAttachGlobal));
	test_defer(t, release_device, memory);
	return memory;
}

static void remove_folder(struct test *t, void *folder)
{
	(void)t;
	g_rmdir(folder);
	g_free(folder);
}

static bool has_room(struct test *t, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "trial", NULL);
	const bool is_written = g_file_set_contents_full(path, host_bytes(t, MIB), MIB,
							 G_FILE_SET_CONTENTS_NONE, 0600, NULL);

	g_unlink(path);
	return is_written;
}

const char *temporary_folder(struct test *t)
{
	char *folder = g_dir_make_tmp("gpuvet-XXXXXX", NULL);

	if (folder)
		test_defer(t, remove_folder, folder);
	if (!folder || !has_room(t, folder))
		test_skip(t, "needs a temporary folder, but %s is full or cannot be written",
			  g_get_tmp_dir());
	return folder;
}

void release_stream(struct test *t, void *stream)
{
	CALL(t, hipStreamDestroy(stream));
}

hipStream_t new_stream(struct test *t)
{
	hipStream_t stream = NULL;

	CALL(t, hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	test_defer(t, release_stream, stream);
	return stream;
}

void on_each_kind_of_stream(struct test *t, void (*body)(struct test *t, hipStream_t stream))
{
	test_context(t, "a created stream");
	body(t, new_stream(t));
	test_context(t, "the null stream");
	body(t, NULL);
	test_context(t, "the per-thread stream");
	body(t, hipStreamPerThread);
}

void release_event(struct test *t, void *event)
{
	CALL(t, hipEventDestroy(event));
}

hipEvent_t new_event(struct test *t, unsigned flags)
{
	hipEvent_t event = NULL;

	CALL(t, hipEventCreateWithFlags(&event, flags));
	test_defer(t, release_event, event);
	return event;
}

void release_graph(struct test *t, void *graph)
{
	CALL(t, hipGraphDestroy(graph));
}

hipGraph_t new_graph(struct test *t)
{
	hipGraph_t graph = NULL;

	CALL(t, hipGraphCreate(&graph, 0));
	test_defer(t, release_graph, graph);
	return graph;
}

void release_executable(struct test *t, void *executable)
{
	CALL(t, hipGraphExecDestroy(executable));
}

hipGraphExec_t instantiate(struct test *t, hipGraph_t graph)
{
	hipGraphExec_t executable = NULL;

	CALL(t, hipGraphInstantiateWithFlags(&executable, graph, 0));
	test_defer(t, release_executable, executable);
	return executable;
}

hipChannelFormatDesc channel_format(const struct test *t)
{
	static const struct element_type plain_float = { "float", NUMBER_REAL, 1, sizeof(float) };
	static const hipChannelFormatKind kinds[] = {
		[NUMBER_SIGNED] = hipChannelFormatKindSigned,
		[NUMBER_UNSIGNED] = hipChannelFormatKindUnsigned,
		[NUMBER_REAL] = hipChannelFormatKindFloat,
	};
	const struct element_type *type = t->type ? t->type : &plain_float;
	const int bits = (int)(type->bytes / type->channels * 8);

	return (hipChannelFormatDesc){ bits, type->channels > 1 ? bits : 0,
				       type->channels > 2 ? bits : 0, type->channels > 3 ? bits : 0,
				       kinds[type->kind] };
}

void release_array(struct test *t, void *array)
{
	CALL(t, hipFreeArray(array));
}

hipArray_t new_array(struct test *t, hipExtent extent, unsigned flags)
{
	const hipChannelFormatDesc format = channel_format(t);
	hipArray_t array = NULL;

	if (extent.depth)
		CALL(t, hipMalloc3DArray(&array, &format, extent, flags));
	else
		CALL(t, hipMallocArray(&array, &format, extent.width, extent.height, flags));
	test_defer(t, release_array, array);
	return array;
}
