/*
 * The least that any CUDA program costs, and bare copies.
 *
 * usage: bare-cuda driver|context                          Only starts that.
 *        bare-cuda to-device|to-host|within BYTES COPIES   Prints their GB/s, back to back.
 */
#include "bare.h"

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <string.h>

static char *allocate(bool is_on_host, size_t bytes)
{
	void *memory = NULL;

	MUST(is_on_host ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes));
	return memory;
}

static double copy_gb_per_s(const char *direction, size_t bytes, uint64_t copies)
{
	/* Wider than any cache, so that no copy finds its source there. */
	const size_t places = MAX(((size_t)256 << 20) / bytes, 1);
	const char *from = allocate(strcmp(direction, "to-device") == 0, places * bytes);
	char *to = allocate(strcmp(direction, "to-host") == 0, places * bytes);
	cudaStream_t stream = NULL;
	cudaEvent_t start = NULL;
	cudaEvent_t end = NULL;
	float milliseconds = 0;

	MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
	MUST(cudaEventCreate(&start));
	MUST(cudaEventCreate(&end));
	/* The first half warms up. */
	for (uint64_t i = 0; i < 2 * copies; i++) {
		if (i == copies)
			MUST(cudaEventRecord(start, stream));
		MUST(cudaMemcpyAsync(to + i % places * bytes, from + i % places * bytes, bytes,
				     cudaMemcpyDefault, stream));
	}
	MUST(cudaEventRecord(end, stream));
	MUST(cudaEventSynchronize(end));
	MUST(cudaEventElapsedTime(&milliseconds, start, end));
	return (double)bytes * (double)copies / (double)milliseconds / 1e6;
}

int main(int argc, char **argv)
{
	int devices = 0;

	if (argc != 2 && (argc != 4 || !whole_number(argv[2]) || !whole_number(argv[3]))) {
		fputs("usage: bare-cuda {driver|context | to-device|to-host|within BYTES COPIES}\n",
		      stderr);
		return 2;
	}
	MUST(strcmp(argv[1], "driver") == 0 ? cudaGetDeviceCount(&devices) : cudaFree(NULL));
	if (argc == 4)
		printf("%.4f\n",
		       copy_gb_per_s(argv[1], whole_number(argv[2]), whole_number(argv[3])));
	return 0;
}
