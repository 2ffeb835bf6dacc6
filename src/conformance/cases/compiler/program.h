/* Programs for the run-time compiler, and what it makes of them. */
#ifndef GPUVET_CONFORMANCE_CASES_COMPILER_PROGRAM_H
#define GPUVET_CONFORMANCE_CASES_COMPILER_PROGRAM_H

#include "conformance/gpu/compiler.h"
#include "conformance/gpu/modules.h"

/* The source may include "header.h", which holds `header` unless that is NULL. */
hiprtcProgram new_program(struct test *t, const char *source, const char *header);

/* Names the GPU under test. */
const char *target_option(struct test *t);

/* With that option, and one more unless it is NULL. */
void compile(struct test *t, hiprtcProgram program, const char *option);

enum product {
	PRODUCT_CODE,
	PRODUCT_BITCODE,
	PRODUCT_LOG,
};

/* Checks that exactly the announced number of bytes is written. A zero byte follows them. */
struct blob product_of(struct test *t, hiprtcProgram program, enum product product);

#endif
