/* Where the kernels' own variables are. The copies that name them are among the other copies. */
#include "conformance/gpu/hip_test.h"

#define VARIABLE_BYTES (VARIABLE_WORDS * sizeof(uint32_t))

CASE(Unit_hipGetSymbolSizeAddress_Positive_Basic,
     .summary =
	     "A global and a constant variable have their size, and are where a kernel reads them.",
     .calls = "hipGetSymbolAddress hipGetSymbolSize")
{
	const void *const symbols[] = { HANDLE(global_words), HANDLE(constant_words) };
	const uint8_t *data = random_bytes(t, 2 * VARIABLE_BYTES);
	uint32_t *seen = device_bytes(t, 2 * VARIABLE_BYTES);

	for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
		void *address = NULL;
		size_t bytes = 0;

		CALL(t, hipGetSymbolSize(&bytes, symbols[i]));
		CHECK_EQ(t, bytes, VARIABLE_BYTES);
		CALL(t, hipGetSymbolAddress(&address, symbols[i]));
		CALL(t, hipMemcpy(address, data + i * bytes, bytes, hipMemcpyHostToDevice));
	}
	LAUNCH(t, NULL, read_variables, seen);
	CHECK_DEVICE_DATA(t, seen, data, 2 * VARIABLE_BYTES);
}

CASE(Unit_hipGetSymbolAddress_Negative_Parameters,
     .summary = "An address that stands for no variable has neither an address nor a size.",
     .calls = "hipGetSymbolAddress hipGetSymbolSize")
{
	void *address = NULL;
	size_t bytes = 0;

	CHECK_STATUS(t, hipGetSymbolAddress(&address, &bytes), hipErrorInvalidSymbol);
	CHECK_STATUS(t, hipGetSymbolSize(&bytes, &address), hipErrorInvalidSymbol);
}
