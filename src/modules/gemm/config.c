#include "modules/gemm/config.h"

#include <inttypes.h>
#include <math.h>

/* Marks a data type whose name already implies block scales. */
enum {
	MX = 0x100
};

static const struct option_word ops_types[] = {
	{ "sgemm", FORMAT_FP32 },
	{ "dgemm", FORMAT_FP64 },
	{ "hgemm", FORMAT_FP16 },
	{ 0 },
};

#define PLAIN_TYPES                                                                      \
	{ "fp64_r", FORMAT_FP64 }, { "fp32_r", FORMAT_FP32 }, { "fp16_r", FORMAT_FP16 }, \
		{ "bf16_r", FORMAT_BF16 }, { "fp8_r", FORMAT_FP8_E4M3_FNUZ },            \
		{ "fp8_e4m3_r", FORMAT_FP8_E4M3 }, { "fp8_e5m2_r", FORMAT_FP8_E5M2 },    \
	{                                                                                \
		"i8_r", FORMAT_INT8                                                      \
	}

static const struct option_word data_types[] = {
	PLAIN_TYPES,
	{ "mxfp8_e4m3_r", FORMAT_FP8_E4M3 | MX },
	{ "mxfp8_e5m2_r", FORMAT_FP8_E5M2 | MX },
	{ "fp6_e3m2_r", FORMAT_FP6_E3M2 | MX },
	{ "fp6_e2m3_r", FORMAT_FP6_E2M3 | MX },
	{ "fp4_r", FORMAT_FP4_E2M1 | MX },
	{ 0 },
};

static const struct option_word out_data_types[] = {
	PLAIN_TYPES,
	{ "i32_r", FORMAT_INT32 },
	{ 0 },
};

static const struct option_word compute_types[] = {
	{ "fp64_r", FORMAT_FP64 }, { "fp32_r", FORMAT_FP32 }, { "xf32_r", FORMAT_TF32 },
	{ "fp16_r", FORMAT_FP16 }, { "i32_r", FORMAT_INT32 }, { 0 },
};

static const struct option_word blas_sources[] = {
	{ "rocblas", BLAS_CLASSIC },
	{ "hipblaslt", BLAS_LT },
	{ 0 },
};

static const struct option_word matrix_inits[] = {
	{ "default", INIT_DEFAULT },
	{ "trig", INIT_TRIG },
	{ "rand", INIT_RAND },
	{ "hiprand", INIT_HIPRAND },
	{ 0 },
};

static const struct option_word gemm_modes[] = {
	{ "none", false },
	{ "strided_batched", true },
	{ "batched", true },
	{ 0 },
};

static const struct option_word scale_modes[] = {
	{ "none", false },
	{ "block", true },
	{ 0 },
};

static const struct option_word blas_absences[] = { { "error", false }, { "skip", true }, { 0 } };

#define UINT(field) OPTION_UINT(struct gemm_config, field)
#define REAL(field) OPTION_REAL(struct gemm_config, field)
#define BOOL(field) OPTION_BOOL(struct gemm_config, field)
#define WORD(field) OPTION_WORD(struct gemm_config, field)
#define SIZE(field) UINT(field), .fallback = "5760", .min = 1, .max = INT32_MAX
#define LEADING(operand) UINT(leading[operand]), .fallback = "0", .max = INT32_MAX
#define STRIDE(operand) UINT(stride[operand]), .fallback = "0"

const struct option_spec gemm_size_options[] = {
	{ "matrix_size_a", SIZE(m), .help = "m, the rows of A and D." },
	{ "matrix_size_b", SIZE(n), .help = "n, the columns of B and D." },
	{ "matrix_size_c", SIZE(k), .help = "k, the length of each sum." },
	{ 0 },
};

const struct option_spec gemm_options[] = {
	{ "hot_calls", UINT(hot_calls), .fallback = "1", .max = 1e12,
	  .help = "Calls in a batch; 0 acts as 1. A round of gst or perf ends with a whole "
		  "batch." },
	{ "warm_calls", UINT(warm_calls), .fallback = "1", .max = 1e12,
	  .help = "Checked calls before the clock starts. The reference call is the first." },
	{ "transa", UINT(transa), .fallback = "0", .help = "Other than 0, transposes A." },
	{ "transb", UINT(transb), .fallback = "1", .help = "Other than 0, transposes B." },
	{ "alpha", REAL(alpha), .fallback = "1", .min = -1e30, .max = 1e30,
	  .help = "Multiplies A B. It cannot be 0." },
	{ "beta", REAL(beta), .fallback = "1", .min = -1e30, .max = 1e30, .help = "Multiplies C." },
	{ "lda", LEADING(GEMM_A), .help = "Leading dimension of A; raised to its rows." },
	{ "ldb", LEADING(GEMM_B), .help = "The same for B." },
	{ "ldc", LEADING(GEMM_C), .help = "The same for C." },
	{ "ldd", LEADING(GEMM_D), .help = "The same for D. With `ops_type`, 0 means `ldc`." },
	{ "ops_type", WORD(ops_type), .words = ops_types,
	  .help = "fp32, fp64, or fp16 with fp16 sums. With no `data_type` either, sgemm." },
	{ "data_type", WORD(data_type), .words = data_types,
	  .help = "Format of A and B. fp8_r is E4M3 FNUZ. The last five are block-scaled." },
	{ "out_data_type", WORD(out_data_type), .words = out_data_types,
	  .help = "Format of C and D. By default that of A, or fp16 if A is block-scaled." },
	{ "compute_type", WORD(compute_type), .words = compute_types,
	  .help = "Format of the sums; xf32_r is tf32. By default fp32, or what fp64 and int8 "
		  "need." },
	{ "scale_a", WORD(scale_a), .words = scale_modes, .fallback = "none",
	  .help = "Gives fp8 A one E8M0 scale for every 32 elements." },
	{ "scale_b", WORD(scale_b), .words = scale_modes, .fallback = "none",
	  .help = "The same for B." },
	{ "blas_source", WORD(blas_source), .words = blas_sources, .fallback = "rocblas",
	  .help = "The library to prefer on AMD. NVIDIA uses cuBLASLt, and the CPU OpenBLAS." },
	{ "matrix_init", WORD(matrix_init), .words = matrix_inits, .fallback = "default",
	  .help = "Signed uniform values, sines, small integers, or uniform from 0 to 1." },
	{ "copy_matrix", BOOL(copy_matrix), .fallback = "true",
	  .help = "Upload the operands before each batch, and draw new ones every few seconds." },
	{ "redraw_interval", UINT(redraw_interval_ms), .fallback = "0",
	  .help = "Milliseconds between draws of new operands; 0 leaves it to `copy_matrix`." },
	{ "rotating", UINT(rotating_mib), .fallback = "0",
	  .help = "MiB of operand copies to cycle through, to defeat the caches." },
	{ "gemm_mode", WORD(gemm_mode), .words = gemm_modes, .fallback = "none",
	  .help = "Either batched mode multiplies `batch_size` strided matrices in each call." },
	{ "batch_size", UINT(batch_size), .fallback = "0", .max = INT32_MAX,
	  .help = "Matrices in a batched call." },
	{ "stride_a", STRIDE(GEMM_A), .help = "Elements from one A to the next; 0 packs them." },
	{ "stride_b", STRIDE(GEMM_B), .help = "The same for B." },
	{ "stride_c", STRIDE(GEMM_C), .help = "The same for C." },
	{ "stride_d", STRIDE(GEMM_D), .help = "The same for D." },
	{ "self_check", BOOL(self_check), .fallback = "false",
	  .help = "No effect: every result is always checked." },
	{ "accuracy_check", BOOL(accuracy_check), .fallback = "false", .help = "Likewise." },
	{ "error_inject", BOOL(error_inject), .fallback = "false",
	  .help = "Plant errors on the device. The action passes only if all are caught." },
	{ "error_freq", UINT(error_freq), .fallback = "0",
	  .help = "Plant them in one batch of every so many, from the first; 0 acts as 1." },
	{ "error_count", UINT(error_count), .fallback = "0",
	  .help = "Flip the lowest bit of so many elements each time; 0 acts as 1." },
	{ "algorithms", UINT(max_algorithms), .fallback = "8", .min = 1,
	  .max = MAX_RANKED_ALGORITHMS,
	  .help = "How many of the library's algorithms to time, to keep the fastest." },
	{ "without_blas", OPTION_WORD(struct gemm_config, skips_without_blas),
	  .words = blas_absences, .fallback = "error",
	  .help = "What the action is where no BLAS library can be loaded." },
	{ 0 },
};

static bool can_sum_in(enum number_format input, enum number_format compute)
{
	switch (compute) {
	case FORMAT_FP64:
	case FORMAT_FP16:
		return input == compute;
	case FORMAT_TF32:
		return input == FORMAT_FP32;
	case FORMAT_INT32:
		return input == FORMAT_INT8;
	default:
		return input != FORMAT_FP64;
	}
}

static bool can_store_in(enum number_format accumulator, enum number_format output)
{
	if (accumulator == FORMAT_FP64 || accumulator == FORMAT_FP16)
		return output == accumulator;
	if (accumulator == FORMAT_INT32)
		return output == FORMAT_INT8 || output == FORMAT_INT32;
	return output != FORMAT_FP64 && output != FORMAT_INT32;
}

static enum number_format default_compute(const struct gemm_config *config,
					  enum number_format input)
{
	if (input == FORMAT_INT8)
		return FORMAT_INT32;
	return input == FORMAT_FP64 || config->data_type == WORD_ABSENT ? input : FORMAT_FP32;
}

static bool resolve_formats(struct gemm_config *config, const struct option_source *source,
			    GError **error)
{
	struct gemm_problem *gemm = &config->problem;
	const int classic = config->ops_type != WORD_ABSENT ? config->ops_type : FORMAT_FP32;
	const int named = config->data_type != WORD_ABSENT ? config->data_type : classic;
	const enum number_format input = (enum number_format)(named & ~MX);
	const enum number_format compute = config->compute_type != WORD_ABSENT
						   ? (enum number_format)config->compute_type
						   : default_compute(config, input);

	if (config->ops_type != WORD_ABSENT && config->ops_type != named)
		option_warn(source, "ops_type", "ops_type is ignored, since data_type is given");
	gemm->block_scaled[GEMM_A] = named & MX || config->scale_a;
	gemm->block_scaled[GEMM_B] = named & MX || config->scale_b;
	if ((config->scale_a || config->scale_b) && !(named & MX) && input != FORMAT_FP8_E4M3 &&
	    input != FORMAT_FP8_E5M2)
		return option_problem(source, config->scale_a ? "scale_a" : "scale_b", error,
				      "%s has no block scales; remove this key, or use an OCP fp8, "
				      "fp6 or fp4 data_type",
				      format_name(input));
	if (!can_sum_in(input, compute))
		return option_problem(source, "compute_type", error,
				      "%s cannot be summed in %s; remove compute_type to get the "
				      "usual one",
				      format_name(input), format_name(compute));
	gemm->format[GEMM_A] = gemm->format[GEMM_B] = compute == FORMAT_TF32 ? compute : input;
	gemm->accumulator = compute == FORMAT_TF32 ? FORMAT_FP32 : compute;
	if (config->out_data_type != WORD_ABSENT)
		gemm->format[GEMM_D] = (enum number_format)config->out_data_type;
	else if (gemm->block_scaled[GEMM_A] || gemm->block_scaled[GEMM_B])
		gemm->format[GEMM_D] = FORMAT_FP16;
	else
		gemm->format[GEMM_D] = input;
	gemm->format[GEMM_C] = gemm->format[GEMM_D];
	return can_store_in(gemm->accumulator, gemm->format[GEMM_D]) ||
	       option_problem(source, "out_data_type", error,
			      "sums in %s cannot be stored as %s; remove out_data_type to get the "
			      "usual one",
			      format_name(gemm->accumulator), format_name(gemm->format[GEMM_D]));
}

static bool resolve_layout(struct gemm_config *config, const struct option_source *source,
			   GError **error)
{
	static const char *const stride_keys[] = { "stride_a", "stride_b", "stride_c", "stride_d" };
	struct gemm_problem *gemm = &config->problem;

	if (config->batch_size > 1 && !config->gemm_mode)
		option_warn(source, "batch_size",
			    "batch_size is ignored without \"gemm_mode: strided_batched\"");
	gemm->batch = config->gemm_mode ? MAX(config->batch_size, 1) : 1;
	/* There RVS writes the result over C, so it has C's layout. */
	if (config->data_type == WORD_ABSENT && config->leading[GEMM_D] == 0)
		config->leading[GEMM_D] = config->leading[GEMM_C];
	for (enum gemm_operand operand = GEMM_A; operand < GEMM_OPERANDS; operand++) {
		const uint64_t rows = gemm_stored_rows(gemm, operand);
		const uint64_t leading = MAX(config->leading[operand], rows);
		const uint64_t packed = leading * gemm_stored_columns(gemm, operand);
		const uint64_t stride = gemm->batch > 1 ? config->stride[operand] : 0;

		if (stride && stride < packed)
			return option_problem(source, stride_keys[operand], error,
					      "matrices %" PRIu64 " elements apart would overlap; "
					      "use 0, or at least %" PRIu64,
					      stride, packed);
		gemm->leading[operand] = leading;
		gemm->batch_step[operand] = MAX(stride, packed);
	}
	return true;
}

static bool check_scalars(const struct gemm_config *config, const struct option_source *source,
			  GError **error)
{
	if (config->alpha == 0)
		return option_problem(
			source, "alpha", error,
			"with alpha 0 a library multiplies nothing; use another value");
	if (config->problem.format[GEMM_D] != FORMAT_INT32 ||
	    (config->alpha == floor(config->alpha) && config->beta == floor(config->beta)))
		return true;
	return option_problem(source, config->alpha != floor(config->alpha) ? "alpha" : "beta",
			      error, "an i32_r result cannot take a fraction; use a whole number");
}

bool gemm_config_finish(struct gemm_config *config, const struct option_source *source,
			GError **error)
{
	config->problem = (struct gemm_problem){
		.m = config->m,
		.n = config->n,
		.k = config->k,
		.transpose_a = config->transa != 0,
		.transpose_b = config->transb != 0,
		.reads_c = config->beta != 0,
		.blas = (enum blas_choice)config->blas_source,
	};
	config->hot_calls = MAX(config->hot_calls, 1);
	config->error_freq = MAX(config->error_freq, 1);
	config->error_count = MAX(config->error_count, 1);
	return resolve_formats(config, source, error) && resolve_layout(config, source, error) &&
	       check_scalars(config, source, error);
}
