/* Cases with a second process. */
#include "../../runtime.h"

#include "conformance/harness/partner.h"

#include <stdlib.h>
#include <unistd.h>

static void answer_through_pipe(struct test *t)
{
	const pid_t own = getpid();
	uint64_t drawn = 0;

	CHECK_EQ(t, fake_runtime.allocations, 0);
	partner_receive(t, &drawn, sizeof(drawn));
	CHECK_EQ(t, drawn, *(const uint64_t *)random_bytes(t, sizeof(drawn)));
	if (write(partner_take_descriptor(t), &own, sizeof(own)) == sizeof(own))
		partner_meet(t);
}

CASE(Fake_InTwoProcesses, .summary = "Data and a descriptor reach a new process.",
     .partner = answer_through_pipe)
{
	pid_t other = getpid();
	int ends[2];

	fake_allocate(t);
	CHECK_EQ(t, pipe(ends), 0);
	partner_send(t, random_bytes(t, sizeof(uint64_t)), sizeof(uint64_t));
	partner_give_descriptor(t, ends[1]);
	partner_meet(t);
	CHECK(t, read(ends[0], &other, sizeof(other)) == sizeof(other) && other != getpid());
	close(ends[0]);
}

static void fail(struct test *t)
{
	CHECK_EQ(t, t->device, -1);
}

CASE(Fake_SecondFails, .summary = "Its partner fails with a note unread.", .partner = fail)
{
	partner_meet(t);
}

static void crash(struct test *t)
{
	(void)t;
	abort();
}

CASE(Fake_SecondCrashes, .summary = "Its partner crashes.", .partner = crash)
{
	CHECK_GE(t, t->device, 0);
}

CASE(Fake_SecondChecksNothing, .summary = "Its partner checks nothing.", .partner = partner_meet)
{
	CHECK_GE(t, t->device, 0);
	partner_meet(t);
}

static void skip(struct test *t)
{
	test_skip(t, "needs a third process");
}

CASE(Fake_SecondSkips, .summary = "Its partner skips.", .partner = skip)
{
	partner_meet(t);
}

static void hang(struct test *t)
{
	partner_send(t, &(pid_t){ getpid() }, sizeof(pid_t));
	for (;;)
		pause();
}

CASE(Fake_HangInSecond, .summary = "Its partner never ends.", .partner = hang)
{
	pid_t other = 0;

	partner_receive(t, &other, sizeof(other));
	test_measure(t, "partner", other, "");
}
