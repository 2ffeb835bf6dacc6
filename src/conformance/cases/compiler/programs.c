/* Source goes in, and a kernel that computes comes out, or a log that says why not. */
#include "conformance/cases/compiler/program.h"

#include <malloc.h>

enum {
	WORDS = BLOCK_THREADS,
	BYTES = WORDS * sizeof(uint32_t),
};

/* The kernel must turn each word w into w * factor + term. */
static void check_computes(struct test *t, hipFunction_t function, uint32_t factor, uint32_t term)
{
	uint32_t *expected = random_bytes(t, BYTES);
	uint32_t *words = device_copy(t, expected, BYTES);

	for (size_t i = 0; i < WORDS; i++)
		expected[i] = expected[i] * factor + term;
	LAUNCH_FUNCTION(t, function, 1, WORDS, (void *[]){ (void *)&words });
	CHECK_DEVICE_DATA(t, words, expected, BYTES);
}

static hipModule_t module_of(struct test *t, hiprtcProgram program)
{
	return load_module(t, product_of(t, program, PRODUCT_CODE).image);
}

CASE(Unit_hiprtc_saxpy,
     .summary = "A kernel compiled at run time takes in its header and its options, and computes.",
     .calls = "hiprtcCreateProgram hiprtcCompileProgram hiprtcGetCodeSize hiprtcGetCode")
{
	static const char source[] = "#include \"header.h\"\n"
				     "extern \"C\" __global__ void scale(unsigned *words) {\n"
				     "  words[threadIdx.x] = words[threadIdx.x] * FACTOR + TERM;\n"
				     "}\n";
	hiprtcProgram program = new_program(t, source, "#define FACTOR 7\n");

	compile(t, program, "-DTERM=11");
	check_computes(t, module_function(t, module_of(t, program), "scale"), 7, 11);
}

CASE(Unit_hiprtc_getloweredname,
     .summary = "Naming a template's instance compiles it, and gives the name to load it by.",
     .calls = "hiprtcAddNameExpression hiprtcGetLoweredName")
{
	static const char source[] =
		"namespace n { template <int F> __global__ void scale(unsigned *words) {\n"
		"  words[threadIdx.x] *= F;\n"
		"} }\n";
	static const struct {
		const char *expression, *lowered;
		uint32_t factor;
	} instances[] = {
		{ "n::scale<3>", "_ZN1n5scaleILi3EEEvPj", 3 },
		{ "n::scale<2+3>", "_ZN1n5scaleILi5EEEvPj", 5 },
	};
	hiprtcProgram program = new_program(t, source, NULL);
	const char *name = NULL;

	FOR_EACH (instance, instances)
		CALL_RTC(t, hiprtcAddNameExpression(program, instance->expression));
	CHECK_RTC_STATUS(t, hiprtcGetLoweredName(program, instances->expression, &name),
			 BY_VENDOR(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
				   HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION));
	compile(t, program, NULL);

	hipModule_t module = module_of(t, program);

	FOR_EACH (instance, instances) {
		CALL_RTC(t, hiprtcGetLoweredName(program, instance->expression, &name));
		CHECK(t, g_strcmp0(name, instance->lowered) == 0);
		check_computes(t, module_function(t, module, name), instance->factor, 0);
	}
	CHECK_RTC_STATUS(t, hiprtcGetLoweredName(program, "n::scale<4>", &name),
			 HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
	/* HIP has this status too, but never gives it. */
	if (!IS_AMD)
		CHECK_RTC_STATUS(t, hiprtcAddNameExpression(program, "n::scale<4>"),
				 HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
}

CASE(Unit_hiprtcCompileProgram_Negative_Source,
     .summary = "Wrong source is refused, and the log names the file and the mistake.",
     .calls = "hiprtcCompileProgram hiprtcGetProgramLogSize hiprtcGetProgramLog")
{
	hiprtcProgram program = new_program(t, "__global__ void f() { misspelt(); }\n", NULL);
	const char *option = target_option(t);

	CHECK_RTC_STATUS(t, hiprtcCompileProgram(program, 1, &option), HIPRTC_ERROR_COMPILATION);

	const char *log = product_of(t, program, PRODUCT_LOG).image;

	CHECK(t, strstr(log, "source.cu") != NULL);
	CHECK(t, strstr(log, "misspelt") != NULL);
}

CASE(Unit_hiprtcCompileProgram_Negative_Option,
     .summary = "An unknown option is refused, and the log names it.",
     .calls = "hiprtcCompileProgram hiprtcGetProgramLog")
{
	hiprtcProgram program = new_program(t, "__global__ void f() {}\n", NULL);
	const char *options[] = { target_option(t), "--no-such-option" };

	CHECK_RTC_STATUS(t, hiprtcCompileProgram(program, 2, options),
			 BY_VENDOR(HIPRTC_ERROR_COMPILATION, HIPRTC_ERROR_INVALID_OPTION));
	CHECK(t, strstr(product_of(t, program, PRODUCT_LOG).image, "no-such-option") != NULL);
}

CASE(Unit_hiprtcProgram_Negative_Parameters,
     .summary = "Null arguments and a negative number of headers are refused.",
     .calls = "hiprtcCreateProgram hiprtcDestroyProgram hiprtcAddNameExpression hiprtcGetCodeSize "
	      "hiprtcGetCode hiprtcGetBitcodeSize hiprtcGetBitcode hiprtcGetProgramLogSize "
	      "hiprtcGetProgramLog")
{
	static const char source[] = "__global__ void f() {}\n";
	const hiprtcResult invalid = HIPRTC_ERROR_INVALID_INPUT;
	hiprtcProgram program = new_program(t, source, NULL);
	hiprtcProgram other = NULL;

	CHECK_RTC_STATUS(t, hiprtcCreateProgram(NULL, source, "f.cu", 0, NULL, NULL),
			 HIPRTC_ERROR_INVALID_PROGRAM);
	CHECK_RTC_STATUS(t, hiprtcCreateProgram(&other, source, "f.cu", -1, NULL, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcCreateProgram(&other, source, "f.cu", 1, NULL, NULL), invalid);
	CHECK_RTC_REFUSED(t, hiprtcDestroyProgram(NULL));
	CHECK_RTC_STATUS(t, hiprtcGetCodeSize(program, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcGetCode(program, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcGetBitcodeSize(program, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcGetBitcode(program, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcGetProgramLogSize(program, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcGetProgramLog(program, NULL), invalid);
	CHECK_RTC_STATUS(t, hiprtcAddNameExpression(program, NULL), invalid);
}

static size_t heap_bytes_in_use(void)
{
	const struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

enum {
	/* Far more than the process's other threads could take or give back meanwhile. */
	BALLAST_BYTES = 2 << 20,
	NOTICEABLE_BYTES = BALLAST_BYTES / 2,
};

/* Returns what is in use now. */
static size_t require_heap_grew(struct test *t, size_t before)
{
	const size_t now = heap_bytes_in_use();

	if (now < before + NOTICEABLE_BYTES)
		test_skip(t, "needs to see the compiler's memory, but it is not on the C library's "
			     "heap");
	return now;
}

CASE(Unit_hiprtcDestroyProgram_Positive_Basic,
     .summary = "Destroying a program gives back the memory that holds its source.",
     .calls = "hiprtcDestroyProgram")
{
	const char *source = memset(host_bytes(t, BALLAST_BYTES + 1), ' ', BALLAST_BYTES);

	require_compiler(t);

	const size_t without = heap_bytes_in_use();
	hiprtcProgram program = new_program(t, source, NULL);
	const size_t with = require_heap_grew(t, without);

	test_disown(t, program);
	CALL_RTC(t, hiprtcDestroyProgram(&program));
	CHECK_LT(t, heap_bytes_in_use() + NOTICEABLE_BYTES, with);
}

CASE(Unit_hiprtcGetErrorString_Positive_Basic, .summary = "Each status has its own name.",
     .calls = "hiprtcGetErrorString")
{
#define STATUS_ROW(name)                                                  \
	{                                                                 \
		HIPRTC_##name, BY_VENDOR("HIPRTC_" #name, "NVRTC_" #name) \
	}
	static const struct {
		hiprtcResult status;
		const char *name;
	} rows[] = {
		STATUS_ROW(SUCCESS),
		STATUS_ROW(ERROR_INVALID_INPUT),
		STATUS_ROW(ERROR_INVALID_PROGRAM),
		STATUS_ROW(ERROR_INVALID_OPTION),
		STATUS_ROW(ERROR_COMPILATION),
		STATUS_ROW(ERROR_NAME_EXPRESSION_NOT_VALID),
	};

	require_compiler(t);
	FOR_EACH (row, rows) {
		test_context(t, "%s", row->name);
		CHECK(t, g_strcmp0(hiprtcGetErrorString(row->status), row->name) == 0);
	}
}

/* Linking. */

static const char caller[] = "extern \"C\" __device__ unsigned scaled(unsigned word);\n"
			     "extern \"C\" __global__ void scale(unsigned *words) {\n"
			     "  words[threadIdx.x] = scaled(words[threadIdx.x]) + 1;\n"
			     "}\n";
static const char callee[] = "extern \"C\" __device__ unsigned scaled(unsigned word) {\n"
			     "  return word * 9;\n"
			     "}\n";

#define BITCODE HIPRTC_JIT_INPUT_LLVM_BITCODE

static struct blob bitcode_of(struct test *t, const char *source)
{
	hiprtcProgram program = new_program(t, source, NULL);

	compile(t, program, BY_VENDOR("-fgpu-rdc", "--relocatable-device-code=true"));
	return product_of(t, program, PRODUCT_BITCODE);
}

static void release_link(struct test *t, void *link)
{
	CALL_RTC(t, hiprtcLinkDestroy(link));
}

static hiprtcLinkState new_link(struct test *t)
{
	hiprtcLinkState link = NULL;

	require_linker(t);
	CALL_RTC(t, hiprtcLinkCreate(0, NULL, NULL, &link));
	CHECK(t, link != NULL);
	test_defer(t, release_link, link);
	return link;
}

static hiprtcLinkState link_with(struct test *t, struct blob code)
{
	hiprtcLinkState link = new_link(t);

	CALL_RTC(t, hiprtcLinkAddData(link, BITCODE, (void *)code.image, code.bytes, "first", 0,
				      NULL, NULL));
	return link;
}

CASE(Unit_RTC_LinkerAPI,
     .summary = "A kernel from memory and a function from a file link into a module that computes.",
     .calls = "hiprtcGetBitcodeSize hiprtcGetBitcode hiprtcLinkCreate hiprtcLinkAddData "
	      "hiprtcLinkAddFile hiprtcLinkComplete hiprtcLinkDestroy")
{
	hiprtcLinkState link = link_with(t, bitcode_of(t, caller));
	const char *path = file_holding(t, bitcode_of(t, callee));
	void *image = NULL;
	size_t bytes = 0;

	CALL_RTC(t, hiprtcLinkAddFile(link, BITCODE, path, 0, NULL, NULL));
	CALL_RTC(t, hiprtcLinkComplete(link, &image, &bytes));
	CHECK(t, image != NULL && bytes > 0);

	/* The image is the link's, so only a whole copy still loads after that has gone. */
	const void *copy = memcpy(host_bytes(t, bytes), image, bytes);

	test_disown(t, link);
	CALL_RTC(t, hiprtcLinkDestroy(link));
	check_computes(t, module_function(t, load_module(t, copy), "scale"), 9, 1);
}

CASE(Unit_RTC_LinkDestroy_Default,
     .summary = "Destroying a link gives back the memory that holds what it made.",
     .calls = "hiprtcLinkDestroy")
{
	static const char source[] = "__device__ long long ballast[1 << 18] = { 1 };\n"
				     "extern \"C\" __global__ void f(int i) { ballast[i]++; }\n";
	const struct blob code = bitcode_of(t, source);
	void *image = NULL;
	size_t bytes = 0;

	/* A first link pays for whatever the linker keeps for good. */
	CALL_RTC(t, hiprtcLinkComplete(link_with(t, code), &image, &bytes));

	const size_t without = heap_bytes_in_use();
	hiprtcLinkState link = link_with(t, code);

	CALL_RTC(t, hiprtcLinkComplete(link, &image, &bytes));
	CHECK_GE(t, bytes, BALLAST_BYTES);

	const size_t with = require_heap_grew(t, without);

	test_disown(t, link);
	CALL_RTC(t, hiprtcLinkDestroy(link));
	CHECK_LT(t, heap_bytes_in_use() + NOTICEABLE_BYTES, with);
}

CASE(Unit_hiprtc_bitcode_undefined_function,
     .summary = "A kernel that calls a function that no input has does not link.",
     .calls = "hiprtcLinkComplete")
{
	hiprtcLinkState link = link_with(t, bitcode_of(t, caller));
	void *image = NULL;
	size_t bytes = 0;

	CHECK_RTC_REFUSED(t, hiprtcLinkComplete(link, &image, &bytes));
}

CASE(Unit_RTC_LinkerAPI_Negative,
     .summary = "A missing file, missing data and null links are refused.",
     .calls = "hiprtcLinkCreate hiprtcLinkAddData hiprtcLinkAddFile hiprtcLinkDestroy")
{
	hiprtcLinkState link = new_link(t);

	CHECK_RTC_REFUSED(t, hiprtcLinkAddFile(link, BITCODE, MISSING_FILE, 0, NULL, NULL));
	CHECK_RTC_REFUSED(t, hiprtcLinkAddData(link, BITCODE, NULL, 0, "none", 0, NULL, NULL));
	CHECK_RTC_REFUSED(t, hiprtcLinkDestroy(NULL));
	CHECK_RTC_REFUSED(t, hiprtcLinkCreate(0, NULL, NULL, NULL));
}
