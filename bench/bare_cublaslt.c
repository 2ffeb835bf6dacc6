/*
 * A bare cuBLASLt loop: the speed that gpuvet's checked loop is measured against. It shares only
 * the operands' values with gpuvet, since they move the rate of a GPU at its power limit.
 *
 * usage: bare-cublaslt FORMAT M N K TRANSA TRANSB BETA INIT [ALGORITHM SECONDS UPLOADS]
 * Prints that algorithm's GFLOPS by the wall clock, or with none the number of the fastest. With
 * UPLOADS 1, the operands are copied from the host before each call.
 */
#include "bare.h"
#include "base/clock.h"
#include "kernels/recipe.h"
#include "platform/gemm.h"

#include <cublasLt.h>
#include <cuda_runtime_api.h>
#include <math.h>
#include <string.h>

enum {
	CANDIDATES = 8,
	WORKSPACE_BYTES = 32 << 20,
};

struct format {
	const char *name;
	enum number_format input, output;
	cudaDataType_t input_type, output_type;
	cublasComputeType_t compute;
};

static const struct format formats[] = {
	{ "fp64", FORMAT_FP64, FORMAT_FP64, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F },
	{ "fp32", FORMAT_FP32, FORMAT_FP32, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F },
	{ "tf32", FORMAT_TF32, FORMAT_FP32, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32 },
	{ "fp16", FORMAT_FP16, FORMAT_FP16, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F },
	{ "bf16", FORMAT_BF16, FORMAT_BF16, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F },
	{ "fp8", FORMAT_FP8_E4M3, FORMAT_BF16, CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F },
};

struct gemm {
	cublasLtHandle_t handle;
	cublasLtMatmulDesc_t operation;
	cublasLtMatrixLayout_t layouts[GEMM_OPERANDS];
	void *matrices[GEMM_OPERANDS];
	size_t bytes[GEMM_OPERANDS];
	void *on_host[GEMM_OPERANDS]; /* Those to upload. */
	void *workspace;
	uint64_t alpha_bits, beta_bits;
};

/* Repeats a stretch of a prime length, which is quick and leaves no two columns alike. */
static void *upload(enum number_format format, uint64_t elements, enum pattern pattern,
		    uint64_t seed)
{
	const uint64_t period = 1048573;
	const struct matrix_shape shape = {
		.number = *format_layout(format),
		.lines = 1,
		.depth = period,
		.lines_contiguous = true,
	};
	const struct recipe recipe = {
		.pattern = pattern, .seed = seed, .lowest = -1, .highest = 1
	};
	const size_t size = shape.number.bits / 8;
	g_autofree void *values = g_malloc(period * size);
	void *matrix = NULL;

	for (uint64_t i = 0; i < period; i++)
		element_store(values, i, shape.number.bits,
			      recipe_bits(&recipe, &shape, (struct position){ .depth = i }));
	MUST(cudaMalloc(&matrix, elements * size));
	for (uint64_t first = 0; first < elements; first += period)
		MUST(cudaMemcpy((char *)matrix + first * size, values,
				smaller(period, elements - first) * size, cudaMemcpyHostToDevice));
	return matrix;
}

static double seconds_per_call(const struct gemm *gemm, const cublasLtMatmulAlgo_t *algorithm,
			       double wanted_calls)
{
	const uint64_t calls = (uint64_t)fmax(wanted_calls, 1);
	const double start_s = clock_now_s();

	for (uint64_t i = 0; i < calls; i++) {
		for (size_t operand = 0; gemm->on_host[operand]; operand++)
			MUST(cudaMemcpyAsync(gemm->matrices[operand], gemm->on_host[operand],
					     gemm->bytes[operand], cudaMemcpyHostToDevice, NULL));
		MUST(cublasLtMatmul(gemm->handle, gemm->operation, &gemm->alpha_bits,
				    gemm->matrices[GEMM_A], gemm->layouts[GEMM_A],
				    gemm->matrices[GEMM_B], gemm->layouts[GEMM_B], &gemm->beta_bits,
				    gemm->matrices[GEMM_C], gemm->layouts[GEMM_C],
				    gemm->matrices[GEMM_D], gemm->layouts[GEMM_D], algorithm,
				    gemm->workspace, WORKSPACE_BYTES, NULL));
	}
	MUST(cudaDeviceSynchronize());
	return (clock_now_s() - start_s) / (double)calls;
}

static int find_algorithms(const struct gemm *gemm, cublasLtMatmulHeuristicResult_t *found)
{
	const uint64_t workspace_bytes = WORKSPACE_BYTES;
	cublasLtMatmulPreference_t preference = NULL;
	int count = 0;

	MUST(cublasLtMatmulPreferenceCreate(&preference));
	MUST(cublasLtMatmulPreferenceSetAttribute(preference,
						  CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
						  &workspace_bytes, sizeof(workspace_bytes)));
	MUST(cublasLtMatmulAlgoGetHeuristic(gemm->handle, gemm->operation, gemm->layouts[GEMM_A],
					    gemm->layouts[GEMM_B], gemm->layouts[GEMM_C],
					    gemm->layouts[GEMM_D], preference, CANDIDATES, found,
					    &count));
	MUST(count == 0);
	return count;
}

static double sustain(const struct gemm *gemm, const cublasLtMatmulAlgo_t *algorithm,
		      double seconds)
{
	const double pacing_s = 0.02;
	double call_s = 0;

	seconds_per_call(gemm, algorithm, 1);
	call_s = seconds_per_call(gemm, algorithm, 1);
	call_s = seconds_per_call(gemm, algorithm, pacing_s / call_s);
	return seconds_per_call(gemm, algorithm, seconds / call_s);
}

/* Each runs for long enough to meet the power limit, on a GPU that is at the limit already. */
static int fastest(const struct gemm *gemm, const cublasLtMatmulHeuristicResult_t *found, int count)
{
	const double trial_s = 0.25;
	double best_s = (double)INFINITY;
	int best = 0;

	sustain(gemm, &found[0].algo, 2 * trial_s);
	for (int i = 0; i < count; i++) {
		const double call_s = sustain(gemm, &found[i].algo, trial_s);

		if (call_s < best_s) {
			best_s = call_s;
			best = i;
		}
	}
	return best;
}

static void describe(struct gemm *gemm, const struct format *format,
		     const struct gemm_problem *sizes, double beta, enum pattern pattern)
{
	const bool is_double = format->input == FORMAT_FP64;
	const struct number_layout *scalar = format_layout(is_double ? FORMAT_FP64 : FORMAT_FP32);
	const int32_t transposes[] = { sizes->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,
				       sizes->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N };

	gemm->alpha_bits = number_encode(scalar, 1);
	gemm->beta_bits = number_encode(scalar, beta);
	MUST(cublasLtCreate(&gemm->handle));
	MUST(cudaMalloc(&gemm->workspace, WORKSPACE_BYTES));
	MUST(cublasLtMatmulDescCreate(&gemm->operation, format->compute,
				      is_double ? CUDA_R_64F : CUDA_R_32F));
	MUST(cublasLtMatmulDescSetAttribute(gemm->operation, CUBLASLT_MATMUL_DESC_TRANSA,
					    &transposes[0], sizeof(transposes[0])));
	MUST(cublasLtMatmulDescSetAttribute(gemm->operation, CUBLASLT_MATMUL_DESC_TRANSB,
					    &transposes[1], sizeof(transposes[1])));
	for (enum gemm_operand operand = GEMM_A; operand < GEMM_OPERANDS; operand++) {
		const bool is_input = operand <= GEMM_B;
		const uint64_t rows = gemm_stored_rows(sizes, operand);
		const uint64_t columns = gemm_stored_columns(sizes, operand);

		MUST(cublasLtMatrixLayoutCreate(&gemm->layouts[operand],
						is_input ? format->input_type : format->output_type,
						rows, columns, (int64_t)rows));
		gemm->matrices[operand] = upload(is_input ? format->input : format->output,
						 rows * columns, pattern, random_bits(1, operand));
		gemm->bytes[operand] =
			rows * columns *
			format_layout(is_input ? format->input : format->output)->bits / 8;
	}
}

static void copy_to_host(struct gemm *gemm)
{
	for (size_t operand = 0; operand < (gemm->beta_bits ? GEMM_D : GEMM_C); operand++) {
		MUST(cudaMallocHost(&gemm->on_host[operand], gemm->bytes[operand]));
		MUST(cudaMemcpy(gemm->on_host[operand], gemm->matrices[operand],
				gemm->bytes[operand], cudaMemcpyDeviceToHost));
	}
}

int main(int argc, char **argv)
{
	const struct format *format = NULL;
	struct gemm gemm = { 0 };

	for (size_t i = 0; (argc == 9 || argc == 12) && i < G_N_ELEMENTS(formats); i++) {
		if (strcmp(argv[1], formats[i].name) == 0)
			format = &formats[i];
	}
	if (!format) {
		fputs("usage: bare-cublaslt FORMAT M N K TRANSA TRANSB BETA INIT [ALGORITHM "
		      "SECONDS UPLOADS]\n",
		      stderr);
		return 2;
	}
	const struct gemm_problem sizes = {
		.m = whole_number(argv[2]),
		.n = whole_number(argv[3]),
		.k = whole_number(argv[4]),
		.transpose_a = strcmp(argv[5], "0") != 0,
		.transpose_b = strcmp(argv[6], "0") != 0,
	};

	describe(&gemm, format, &sizes, g_ascii_strtod(argv[7], NULL),
		 strcmp(argv[8], "trig") == 0 ? PATTERN_SINE : PATTERN_UNIFORM);

	cublasLtMatmulHeuristicResult_t found[CANDIDATES];
	const int count = find_algorithms(&gemm, found);

	if (argc == 9) {
		printf("%d\n", fastest(&gemm, found, count));
		return 0;
	}
	const uint64_t algorithm = whole_number(argv[9]);

	MUST(algorithm >= (uint64_t)count);
	if (whole_number(argv[11]))
		copy_to_host(&gemm);
	printf("%.1f\n",
	       2 * (double)sizes.m * (double)sizes.n * (double)sizes.k / 1e9 /
		       sustain(&gemm, &found[algorithm].algo, g_ascii_strtod(argv[10], NULL)));
	return 0;
}
