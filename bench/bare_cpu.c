/*
 * Bare OpenBLAS and memcpy, on every processor: what the CPU platform is measured against.
 *
 * usage: bare-cpu SECONDS fp32|fp64 M N K    Prints GFLOPS.
 *        bare-cpu SECONDS copy BYTES         Prints the GB/s that arrive.
 */
#include "bare.h"
#include "base/clock.h"

#include <cblas.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>

struct work {
	bool is_double;
	blasint m, n, k;
	size_t bytes; /* Not 0 for a copy. */
	char *a, *b, *c;
};

/* Ordinary numbers in either width. */
static char *filled(size_t bytes)
{
	return memset(g_malloc(bytes), 0x3f, bytes);
}

static void copy(const struct work *work)
{
#pragma omp parallel
	{
		const size_t threads = (size_t)omp_get_num_threads();
		const size_t thread = (size_t)omp_get_thread_num();
		const size_t first = work->bytes * thread / threads;

		memcpy(work->c + first, work->a + first,
		       work->bytes * (thread + 1) / threads - first);
	}
}

static void run(const struct work *work)
{
	if (work->bytes)
		copy(work);
	else if (work->is_double)
		cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, work->m, work->n, work->k, 1,
			    (void *)work->a, work->k, (void *)work->b, work->k, 0, (void *)work->c,
			    work->m);
	else
		cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, work->m, work->n, work->k, 1,
			    (void *)work->a, work->k, (void *)work->b, work->k, 0, (void *)work->c,
			    work->m);
}

static double calls_per_second(const struct work *work, double seconds)
{
	run(work);

	const double start_s = clock_now_s();
	uint64_t calls = 0;

	for (; calls == 0 || clock_now_s() - start_s < seconds; calls++)
		run(work);
	return (double)calls / (clock_now_s() - start_s);
}

int main(int argc, char **argv)
{
	struct work work = { 0 };
	double amount = 0;

	if (argc == 4) {
		work.bytes = whole_number(argv[3]);
		work.a = filled(work.bytes);
		work.c = filled(work.bytes);
		amount = (double)work.bytes;
	} else if (argc == 6) {
		const size_t m = whole_number(argv[3]);
		const size_t n = whole_number(argv[4]);
		const size_t k = whole_number(argv[5]);

		work = (struct work){ .is_double = strcmp(argv[2], "fp64") == 0,
				      .m = (blasint)m,
				      .n = (blasint)n,
				      .k = (blasint)k,
				      .a = filled(m * k * sizeof(double)),
				      .b = filled(n * k * sizeof(double)),
				      .c = filled(m * n * sizeof(double)) };
		amount = 2 * (double)m * (double)n * (double)k;
	} else {
		fputs("usage: bare-cpu SECONDS {fp32|fp64 M N K | copy BYTES}\n", stderr);
		return 2;
	}
	printf("%.3f\n", amount * calls_per_second(&work, g_ascii_strtod(argv[1], NULL)) / 1e9);
	g_free(work.a);
	g_free(work.b);
	g_free(work.c);
	return 0;
}
