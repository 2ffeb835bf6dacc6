#include "conformance/cases/compiler/program.h"

static void release_program(struct test *t, void *resource)
{
	hiprtcProgram program = resource;

	CALL_RTC(t, hiprtcDestroyProgram(&program));
}

hiprtcProgram new_program(struct test *t, const char *source, const char *header)
{
	const char *header_name = "header.h";
	hiprtcProgram program = NULL;

	require_compiler(t);
	CALL_RTC(t, hiprtcCreateProgram(&program, source, "source.cu", header != NULL, &header,
					&header_name));
	CHECK(t, program != NULL);
	test_defer(t, release_program, program);
	return program;
}

static size_t size_of(struct test *t, hiprtcProgram program, enum product product)
{
	size_t bytes = 0;

	if (product == PRODUCT_CODE)
		CALL_RTC(t, hiprtcGetCodeSize(program, &bytes));
	else if (product == PRODUCT_BITCODE)
		CALL_RTC(t, hiprtcGetBitcodeSize(program, &bytes));
	else
		CALL_RTC(t, hiprtcGetProgramLogSize(program, &bytes));
	return bytes;
}

enum {
	GUARD_BYTES = 4096
};

static char *fetch(struct test *t, hiprtcProgram program, enum product product, size_t bytes,
		   int filler)
{
	char *buffer = memset(host_bytes(t, bytes + GUARD_BYTES), filler, bytes + GUARD_BYTES);

	if (product == PRODUCT_CODE)
		CALL_RTC(t, hiprtcGetCode(program, buffer));
	else if (product == PRODUCT_BITCODE)
		CALL_RTC(t, hiprtcGetBitcode(program, buffer));
	else
		CALL_RTC(t, hiprtcGetProgramLog(program, buffer));
	return buffer;
}

struct blob product_of(struct test *t, hiprtcProgram program, enum product product)
{
	const size_t bytes = size_of(t, program, product);

	CHECK_GT(t, bytes, 0);

	const char *over_zeros = fetch(t, program, product, bytes, 0);
	const char *over_ones = fetch(t, program, product, bytes, UINT8_MAX);

	CHECK(t, memcmp(over_zeros, over_ones, bytes) == 0);
	CHECK(t, over_zeros[bytes] == 0 && (uint8_t)over_ones[bytes] == UINT8_MAX);
	return (struct blob){ over_zeros, bytes };
}

const char *target_option(struct test *t)
{
	enum {
		BYTES = 128
	};
	char *option = host_bytes(t, BYTES);

	g_snprintf(option, BYTES, "--gpu-architecture=%s", t->info->architecture);
	return option;
}

void compile(struct test *t, hiprtcProgram program, const char *option)
{
	const char *options[] = { target_option(t), option };

	CALL_RTC(t, hiprtcCompileProgram(program, option ? 2 : 1, options));
}
