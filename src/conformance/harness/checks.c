#include "conformance/harness/state.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "check_order compares 64-bit integers as long doubles");

void test_count(struct test *t, uint64_t results)
{
	t->state->checked += results;
}

void check_true(struct test *t, const struct site *site, bool holds)
{
	if (!holds)
		test_fail(t, site, CODE_NONCONFORMING, "is false");
	test_count(t, 1);
}

void check_order(struct test *t, const struct site *site, long double a, unsigned allowed,
		 long double b)
{
	/* A NaN has no order, and so fails every check. */
	const unsigned order = (a < b ? ORDER_LESS : 0U) | (a == b ? ORDER_EQUAL : 0U) |
			       (a > b ? ORDER_GREATER : 0U);

	if (!(order & allowed))
		test_fail(t, site, CODE_NONCONFORMING, "the values are %.20Lg and %.20Lg", a, b);
	test_count(t, 1);
}

void check_same(struct test *t, const struct site *site, uintptr_t a, uintptr_t b)
{
	if (a != b)
		test_fail(t, site, CODE_NONCONFORMING,
			  "the values are 0x%" PRIxPTR " and 0x%" PRIxPTR, a, b);
	test_count(t, 1);
}

void check_text(struct test *t, const struct site *site, const char *found, const char *expected)
{
	if (!found)
		test_fail(t, site, CODE_NONCONFORMING, "there is no text");
	if (strcmp(found, expected) != 0)
		test_fail(t, site, CODE_NONCONFORMING, "the texts are \"%s\" and \"%s\"", found,
			  expected);
	test_count(t, 1);
}

static _Noreturn void report_difference(struct test *t, const struct site *site, const void *data,
					const uint8_t *expected, size_t bytes)
{
	/* If a call failed to wait, the device is still writing. */
	const uint8_t *found = memcpy(host_bytes(t, bytes), data, bytes);
	size_t first = 0;
	size_t wrong = 0;

	for (size_t at = 0; at < bytes; at++) {
		if (found[at] != expected[at] && wrong++ == 0)
			first = at;
	}
	if (!wrong)
		test_fail(t, site, CODE_NONCONFORMING, "it was still being written");
	test_fail(t, site, CODE_NONCONFORMING,
		  "byte %zu is 0x%02x, not 0x%02x; %zu of %zu bytes differ", first, found[first],
		  expected[first], wrong, bytes);
}

void check_data(struct test *t, const struct site *site, void *found, const void *expected,
		size_t bytes)
{
	const uint64_t seed = t->state->seed;

	if (bytes == 0 || found == expected)
		test_fail(t, site, CODE_CHECK_BLIND, "this comparison cannot fail");
	if (t->state->injects_bitflip)
		((uint8_t *)found)[seed / 8 % bytes] ^= (uint8_t)(1U << seed % 8);
	if (memcmp(found, expected, bytes) != 0)
		report_difference(t, site, found, expected, bytes);
	t->state->bytes_compared += bytes;
	test_count(t, 1);
}
