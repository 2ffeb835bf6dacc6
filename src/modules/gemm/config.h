/* The config keys that describe a GEMM load. */
#ifndef GPUVET_MODULES_GEMM_CONFIG_H
#define GPUVET_MODULES_GEMM_CONFIG_H

#include "input/options.h"
#include "platform/gemm.h"

enum matrix_init {
	INIT_DEFAULT,
	INIT_TRIG,
	INIT_RAND,
	INIT_HIPRAND,
};

enum {
	MAX_RANKED_ALGORITHMS = 8
};

struct gemm_config {
	/* Keys that the load reads. */
	double alpha, beta;
	int matrix_init;
	uint64_t hot_calls, warm_calls;
	uint64_t rotating_mib;
	uint64_t redraw_interval_ms;
	bool copy_matrix;
	bool error_inject;
	uint64_t error_freq, error_count;
	uint64_t max_algorithms;
	int skips_without_blas;

	/* Made from the keys below by gemm_config_finish. */
	struct gemm_problem problem;

	uint64_t m, n, k;
	uint64_t transa, transb;
	uint64_t leading[GEMM_OPERANDS], stride[GEMM_OPERANDS];
	uint64_t batch_size;
	int ops_type, data_type, out_data_type, compute_type;
	int blas_source, gemm_mode;
	int scale_a, scale_b;
	bool self_check, accuracy_check;
};

/* The sizes are apart, since iet, tst and pulse have other rules for them. */
extern const struct option_spec gemm_size_options[], gemm_options[];

bool gemm_config_finish(struct gemm_config *config, const struct option_source *source,
			GError **error);

#endif
