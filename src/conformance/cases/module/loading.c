/* Loading and unloading modules, and finding their kernels and variables. */
#include "conformance/cases/memory/pointers.h"
#include "conformance/gpu/modules.h"
#include "conformance/gpu/vector_sum.h"

enum {
	VARIABLE_BYTES = VARIABLE_WORDS * sizeof(uint32_t)
};

/* Long enough for a loader to read any header from it. */
static const char not_code[4096] = "This is no module.";

static hipModule_t new_module(struct test *t)
{
	return load_module(t, case_kernels_code().image);
}

static void check_adds(struct test *t, hipFunction_t add_words)
{
	struct vector_sum *sum = new_sum(t);

	queue_upload(t, sum, NULL);
	LAUNCH_FUNCTION(t, add_words, GRID_BLOCKS, BLOCK_THREADS, (void *[]){ &sum->addition });
	CHECK_DEVICE_DATA(t, sum->device_result, sum->expected, SUM_BYTES);
}

static void adopt_and_run(struct test *t, hipModule_t module)
{
	CHECK(t, module != NULL);
	test_defer(t, release_module, module);
	check_adds(t, module_function(t, module, "add_words"));
}

CASE(Unit_hipModuleLoad_Positive_Basic, .summary = "A module loads from a file, and computes.",
     .calls = "hipModuleLoad")
{
	const char *path = file_holding(t, case_kernels_code());
	hipModule_t module = NULL;

	CALL(t, hipModuleLoad(&module, path));
	adopt_and_run(t, module);
}

CASE(Unit_hipModuleLoad_Negative_Parameters,
     .summary = "A missing file, one that holds no code, and null arguments are refused.",
     .calls = "hipModuleLoad")
{
	const char *right = file_holding(t, case_kernels_code());
	const char *wrong = file_holding(t, (struct blob){ not_code, sizeof(not_code) });
	hipModule_t module = NULL;

	CHECK_STATUS(t, hipModuleLoad(&module, MISSING_FILE), hipErrorFileNotFound);
	CHECK_REFUSED(t, hipModuleLoad(&module, wrong));
	CHECK_STATUS(t, hipModuleLoad(&module, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipModuleLoad(NULL, right), hipErrorInvalidValue);
}

CASE(Unit_hipModuleLoadData_Positive_Basic, .summary = "A module loads from memory, and computes.",
     .calls = "hipModuleLoadData")
{
	hipModule_t module = NULL;

	CALL(t, hipModuleLoadData(&module, case_kernels_code().image));
	adopt_and_run(t, module);
}

CASE(Unit_hipModuleLoadData_Negative_Parameters,
     .summary = "Memory that holds no code, and null arguments, are refused.",
     .calls = "hipModuleLoadData")
{
	hipModule_t module = NULL;

	CHECK_REFUSED(t, hipModuleLoadData(&module, not_code));
	CHECK_STATUS(t, hipModuleLoadData(&module, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipModuleLoadData(NULL, case_kernels_code().image), hipErrorInvalidValue);
}

CASE(Unit_hipModuleLoadDataEx_Positive_Basic,
     .summary = "A module loads from memory with options, and computes.",
     .calls = "hipModuleLoadDataEx")
{
	hipJitOption options[] = { hipJitOptionLogVerbose };
	void *values[] = { NULL };
	hipModule_t module = NULL;

	CALL(t, hipModuleLoadDataEx(&module, case_kernels_code().image, 1, options, values));
	adopt_and_run(t, module);
}

CASE(Unit_hipModuleLoadDataEx_Negative_Parameters,
     .summary = "Memory that holds no code, and null arguments, are refused.",
     .calls = "hipModuleLoadDataEx")
{
	hipModule_t module = NULL;

	CHECK_REFUSED(t, hipModuleLoadDataEx(&module, not_code, 0, NULL, NULL));
	CHECK_STATUS(t, hipModuleLoadDataEx(&module, NULL, 0, NULL, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipModuleLoadDataEx(NULL, case_kernels_code().image, 0, NULL, NULL),
		     hipErrorInvalidValue);
}

static void *variable_of(struct test *t, hipModule_t module, const char *name)
{
	void *address = NULL;
	size_t bytes = 0;

	CALL(t, hipModuleGetGlobal(&address, &bytes, module, name));
	CHECK_EQ(t, bytes, VARIABLE_BYTES);
	CHECK(t, address != NULL);
	return address;
}

CASE(Unit_hipModuleUnload_Positive_Basic,
     .summary = "Unloading takes a module's variables away, and leaves another copy of it working.",
     .calls = "hipModuleUnload")
{
	hipModule_t kept = new_module(t);
	hipModule_t unloaded = new_module(t);
	const void *variable = variable_of(t, unloaded, "global_words");

	check_adds(t, module_function(t, unloaded, "add_words"));
	CHECK_NE(t, memory_type(t, variable), hipMemoryTypeUnregistered);
	test_disown(t, unloaded);
	CALL(t, hipModuleUnload(unloaded));
	/* HIP may go on knowing the address, as 7.2 does on any device but the first. */
	if (!IS_AMD)
		CHECK_EQ(t, memory_type(t, variable), hipMemoryTypeUnregistered);
	check_adds(t, module_function(t, kept, "add_words"));
}

CASE(Unit_hipModuleUnload_Negative_Module_Is_Nullptr, .summary = "A null module is refused.",
     .calls = "hipModuleUnload")
{
	CHECK_REFUSED(t, hipModuleUnload(NULL));
}

CASE(Unit_hipModuleGetFunction_Positive_Basic, .summary = "Each name gives its own kernel.",
     .calls = "hipModuleGetFunction")
{
	hipModule_t module = new_module(t);
	hipFunction_t add_words = NULL;
	hipFunction_t square_words = NULL;

	CALL(t, hipModuleGetFunction(&add_words, module, "add_words"));
	CALL(t, hipModuleGetFunction(&square_words, module, "square_words"));
	CHECK(t, add_words && square_words && add_words != square_words);
	check_adds(t, add_words);
}

CASE(Unit_hipModuleGetFunction_Negative_Parameters,
     .summary = "A name that is no kernel's is not found, and null arguments are refused.",
     .calls = "hipModuleGetFunction")
{
	static const char *const names[] = { "add_word", "add_words_", "global_words" };
	hipModule_t module = new_module(t);
	hipFunction_t function = NULL;

	FOR_EACH (name, names)
		CHECK_STATUS(t, hipModuleGetFunction(&function, module, *name), hipErrorNotFound);
	CHECK_STATUS(t, hipModuleGetFunction(NULL, module, "add_words"), hipErrorInvalidValue);
	CHECK_STATUS(t, hipModuleGetFunction(&function, module, NULL), hipErrorInvalidValue);
	CHECK_REFUSED(t, hipModuleGetFunction(&function, NULL, "add_words"));
}

/* The global variable, and then the constant one. */
static void check_kernel_reads(struct test *t, hipModule_t module, const uint32_t *expected)
{
	uint32_t *words = device_bytes(t, 2 * (size_t)VARIABLE_BYTES);

	LAUNCH_FUNCTION(t, module_function(t, module, "read_variables"), 1, BLOCK_THREADS,
			ARGUMENTS(read_variables, words));
	CHECK_DEVICE_DATA(t, words, expected, 2 * (size_t)VARIABLE_BYTES);
}

CASE(Unit_hipModuleGetGlobal_Functional,
     .summary = "A module's kernel sees what is written to its variables, and no other copy does.",
     .calls = "hipModuleGetGlobal")
{
	static const char *const names[] = { "global_words", "constant_words" };
	static const uint32_t initial[2 * VARIABLE_WORDS] = { [0] = 1, [VARIABLE_WORDS] = 1 };
	const uint32_t *written = random_bytes(t, sizeof(initial));
	hipModule_t module = new_module(t);
	hipModule_t other = new_module(t);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		void *variable = variable_of(t, module, names[i]);

		CHECK_DEVICE_DATA(t, variable, initial, VARIABLE_BYTES);
		CALL(t, hipMemcpy(variable, &written[i * VARIABLE_WORDS], VARIABLE_BYTES,
				  hipMemcpyHostToDevice));
	}
	check_kernel_reads(t, module, written);
	check_kernel_reads(t, other, initial);
}

CASE(Unit_hipModuleGetGlobal_Positive_Parameters,
     .summary = "A variable's address or its size may be asked for alone.",
     .calls = "hipModuleGetGlobal")
{
	hipModule_t module = new_module(t);
	void *address = NULL;
	size_t bytes = 0;

	CALL(t, hipModuleGetGlobal(&address, NULL, module, "global_words"));
	CHECK_SAME(t, address, variable_of(t, module, "global_words"));
	CALL(t, hipModuleGetGlobal(NULL, &bytes, module, "global_words"));
	CHECK_EQ(t, bytes, VARIABLE_BYTES);
}

CASE(Unit_hipModuleGetGlobal_Negative_Parameters,
     .summary = "An unknown name is not found, and null arguments are refused.",
     .calls = "hipModuleGetGlobal")
{
	hipModule_t module = new_module(t);
	void *address = NULL;
	size_t bytes = 0;

	CHECK_STATUS(t, hipModuleGetGlobal(&address, &bytes, module, "global_word"),
		     hipErrorNotFound);
	CHECK_STATUS(t, hipModuleGetGlobal(&address, &bytes, module, NULL), hipErrorInvalidValue);
	CHECK_STATUS(t, hipModuleGetGlobal(NULL, NULL, module, "global_words"),
		     hipErrorInvalidValue);
	CHECK_REFUSED(t, hipModuleGetGlobal(&address, &bytes, NULL, "global_words"));
}
