/* A toy runtime, and careful and careless cases for it, on which the sabotage script is tried. */
#include "runtime.h"

#include "conformance/harness/partner.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum toy_status {
	TOY_SUCCESS,
	TOY_REFUSED,
};

struct toy_place {
	int row, column;
};

static int counter;

static enum toy_status hipToySet(const int *value)
{
	if (*value < 0)
		return TOY_REFUSED;
	counter = *value;
	return TOY_SUCCESS;
}

static enum toy_status hipToyGet(int *value, int *twice)
{
	*value = counter;
	*twice = 2 * counter;
	return TOY_SUCCESS;
}

static enum toy_status hipToyLocate(struct toy_place *place)
{
	*place = (struct toy_place){ 3, 4 };
	return TOY_SUCCESS;
}

static const char *hipToyName(void)
{
	return "toy";
}

static enum toy_status hipToyImport(int handle, int *value)
{
	*value = -handle;
	return TOY_SUCCESS;
}

static enum toy_status hipToyHint(void)
{
	return TOY_SUCCESS;
}

static enum toy_status hipToyFinish(void)
{
	counter = 0;
	return TOY_SUCCESS;
}

static enum toy_status hipToyMalloc(void **memory)
{
	*memory = &counter;
	return TOY_SUCCESS;
}

static enum toy_status hipToyLaunch(int *memory)
{
	*memory = 7;
	return TOY_SUCCESS;
}

static enum toy_status hipMemset(void *memory, int value, size_t bytes)
{
	memset(memory, value, bytes);
	return TOY_SUCCESS;
}

static enum toy_status hipToyClose(void)
{
	fake_runtime.has_sticky_error = false;
	return TOY_SUCCESS;
}

static enum toy_status hipToyReset(void)
{
	fake_runtime.is_reset = true;
	return TOY_SUCCESS;
}

CASE(Toy_Counter, .summary = "It forgets one output.", .calls = "hipToySet hipToyGet hipToyUnused")
{
	int next = counter + 1;
	int value = -1;
	int twice = -1;

	hipToySet(&next);
	hipToyGet(&value, &twice);
	CHECK_EQ(t, value, next);
	CHECK_EQ(t, hipToySet(&(int){ -1 }), TOY_REFUSED);
}

CASE(Toy_Undeclared, .summary = "It would notice, but does not declare the call.")
{
	int value = -1;
	int twice = -1;

	hipToyGet(&value, &twice);
	CHECK_EQ(t, twice, 2 * value);
}

CASE(Toy_Broken, .summary = "It fails with no lie.", .calls = "hipToyHint")
{
	CHECK_EQ(t, hipToyHint(), TOY_REFUSED);
}

CASE(Toy_Hint, .summary = "There is no effect to see.", .calls = "hipToyHint")
{
	CHECK_EQ(t, hipToyHint(), TOY_SUCCESS);
}

CASE(Toy_Values, .summary = "A structure and a result.", .calls = "hipToyLocate hipToyName")
{
	struct toy_place place = { 0 };

	hipToyLocate(&place);
	if (place.row == 0)
		abort();
	CHECK_EQ(t, place.row, 3);
	CHECK(t, strcmp(hipToyName(), "toy") == 0);
}

CASE(Toy_Wait, .summary = "It waits for ever for the effect.", .calls = "hipToyFinish")
{
	counter = 1;
	hipToyFinish();
	if (counter)
		pause();
	CHECK_EQ(t, counter, 0);
}

CASE(Toy_Launch, .summary = "It launches on an unchecked address.", .calls = "hipToyMalloc")
{
	void *memory = NULL;

	hipToyMalloc(&memory);
	hipToyLaunch(memory);
	CHECK_EQ(t, counter, 7);
}

CASE(Toy_Fill, .summary = "It checks only the first byte.", .calls = "hipMemset")
{
	char bytes[4] = { 0 };

	hipMemset(bytes, 1, sizeof(bytes));
	CHECK_EQ(t, bytes[0], 1);
}

CASE(Toy_Close, .summary = "It tries twice, and then leaves its process spoilt.",
     .calls = "hipToyClose")
{
	fake_runtime.has_sticky_error = true;
	for (int i = 0; i < 2 && fake_runtime.has_sticky_error; i++)
		CHECK_EQ(t, hipToyClose(), TOY_SUCCESS);
}

static void import_value(struct test *t)
{
	int handle = 0;
	int value = 0;

	partner_receive(t, &handle, sizeof(handle));
	hipToyImport(handle, &value);
	CHECK_EQ(t, value, -5);
}

CASE(Toy_Share, .summary = "Only its second process makes the call.", .calls = "hipToyImport",
     .partner = import_value)
{
	partner_send(t, &(int){ 5 }, sizeof(int));
}

CASE(Toy_Reset, .summary = "It spoils its process.", .calls = "hipToyReset",
     .needs_own_worker = true)
{
	hipToyReset();
	CHECK(t, fake_runtime.is_reset);
}
