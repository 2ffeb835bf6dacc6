/* Watches the runtime calls of a case, and makes one of them lie. */
#include "hook.h"
#include "trial.h"

#include "conformance/harness/test.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
	/* A sweep repeats one call so often that watching every time would be slow. */
	MOST_WATCHED_INVOCATIONS = 200,
	MOST_MANAGED_BYTES = 1 << 28,
	/* Repeated, it is negative as an int, and more than any memory as a size. */
	ABSURD_BYTE = 0xa5,
};

struct trial *gpuvet_trial;

/* Threads that a failed case has left running keep its trial, and stay out of later ones. */
static _Thread_local struct trial *trial;
static _Thread_local struct test *test;

/* The linker puts the second in the place of the first. */
void harness_enter(struct test *t) __asm__("__real_backend_enter");
/* NOLINTNEXTLINE(misc-use-internal-linkage) */
void join_trial(struct test *t) __asm__("__wrap_backend_enter");

void join_trial(struct test *t)
{
	trial = gpuvet_trial;
	test = t;
	harness_enter(t);
}

struct hook_slot hook_slot_of(void *holder, size_t holder_bytes, enum hook_shape pointee,
			      size_t pointee_bytes)
{
	if (pointee == HOOK_VALUE)
		return (struct hook_slot){ .place = holder, .bytes = holder_bytes };
	return (struct hook_slot){ .place = *(void **)holder,
				   .bytes = pointee_bytes,
				   .shape = pointee };
}

/* NULL for device memory and the like, which a pipe refuses where a plain read would crash. */
static void *copy_if_readable(const struct hook_slot *slot)
{
	static int ends[2];
	static GMutex lock;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (!ends[1] && pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		g_error("cannot make a pipe");
	if (!slot->place || slot->bytes > PIPE_BUF || write(ends[1], slot->place, slot->bytes) <= 0)
		return NULL;

	g_autofree void *copy = g_malloc(slot->bytes);

	return read(ends[0], copy, slot->bytes) == (ssize_t)slot->bytes ? g_steal_pointer(&copy)
									: NULL;
}

/* For an integer argument, on a little-endian host. */
static uint64_t number_in(const struct hook_slot *slot)
{
	uint64_t number = 0;

	if (slot->shape == HOOK_VALUE && slot->place && slot->bytes <= sizeof(number))
		memcpy(&number, slot->place, slot->bytes);
	return number;
}

static void count_as_told(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trial->lock);

	if (!trial->has_lied)
		trial->on_first_lie();
	trial->has_lied = true;
}

/* A lie that has gone unchecked this far must not harm the machine. */
static void stop_before_harm(const struct hooked_call *call)
{
	const bool is_launch = strstr(call->name, "Launch") && !strstr(call->name, "HostFunc");
	const bool is_huge = g_str_equal(call->name, "hipMallocManaged") &&
			     number_in(&call->slots[2]) > MOST_MANAGED_BYTES;

	if (is_huge || (is_launch && trial->stops_launches))
		test_fail(test, SITE(call->name), CODE_INTERRUPTED, "not made after that lie");
}

static struct call_record *record_of(const char *name)
{
	struct call_record *record = g_hash_table_lookup(trial->records, name);

	if (!record) {
		record = g_new0(struct call_record, 1);
		record->statuses = g_string_new(NULL);
		g_hash_table_insert(trial->records, (void *)name, record);
	}
	return record;
}

/*
 * Whether a call that is not made would have worked is known only from the honest run. A case that
 * tries again, and so goes beyond that run, must hear the same lie again.
 */
static bool is_occasion(void)
{
	const size_t known = strlen(trial->honest_statuses);
	const size_t invocation = trial->invocations++;

	if (trial->lie != LIE_NOTHING && trial->lie != LIE_SHORT)
		return true;
	return known && trial->honest_statuses[MIN(invocation, known - 1)] == '+';
}

static void shorten(const struct hook_slot *slot)
{
	const uint64_t count = number_in(slot);
	const uint64_t less = count - 1;

	if (count > 1) {
		memcpy(slot->place, &less, slot->bytes);
		count_as_told();
	}
}

bool hook_before(struct hooked_call *call)
{
	if (!trial)
		return true;
	g_mutex_lock(&trial->lock);
	g_hash_table_add(trial->made, (void *)call->name);
	if (call->is_case_code && g_strv_contains((const char **)trial->declared, call->name)) {
		call->record = record_of(call->name);
		call->is_lying = g_str_equal(call->name, trial->call) && is_occasion();
	}

	const enum lie lie = call->is_lying ? trial->lie : LIE_NONE;
	const bool has_lied = trial->has_lied;
	const bool is_watched =
		lie == LIE_WRONG || (call->record && trial->lie == LIE_NONE &&
				     call->record->statuses->len < MOST_WATCHED_INVOCATIONS);

	g_mutex_unlock(&trial->lock);
	if (has_lied)
		stop_before_harm(call);
	FOR_EACH (slot, call->slots) {
		if (is_watched && slot->shape > HOOK_STATUS)
			slot->before = copy_if_readable(slot);
	}
	if (lie == LIE_SHORT)
		shorten(&call->slots[trial->slot]);
	if (lie == LIE_NOTHING)
		count_as_told();
	return lie != LIE_NOTHING;
}

/* An output is whatever the call is seen to change. Returns `bytes` if it changed nothing. */
static size_t first_change(const struct hook_slot *slot)
{
	g_autofree uint8_t *after = slot->before ? copy_if_readable(slot) : NULL;
	size_t at = after ? 0 : slot->bytes;

	while (at < slot->bytes && after[at] == ((const uint8_t *)slot->before)[at])
		at++;
	return at;
}

/* Leaves what no runtime could rightly return, even where it has a choice of answers. */
static void spoil(const char *call, const struct hook_slot *slot, size_t changed_at)
{
	g_autofree void *truth = g_memdup2(slot->place, slot->bytes);
	const size_t word_at = changed_at - changed_at % sizeof(uint32_t);
	/* A runtime need not read every word of these, so only a blank one is surely wrong. */
	const bool is_opaque = g_str_has_prefix(call, "hipIpcGet");

	if (slot->shape == HOOK_NUMBER)
		memset(slot->place, ABSURD_BYTE, slot->bytes);
	else if (slot->shape == HOOK_STRUCTURE && !is_opaque)
		memset((uint8_t *)slot->place + word_at, ABSURD_BYTE,
		       MIN(sizeof(uint32_t), slot->bytes - word_at));
	else if (slot->shape == HOOK_REAL)
		*(float *)slot->place = -1e9F;
	else if (slot->shape == HOOK_STRING)
		*(const char **)slot->place = "";
	else
		memset(slot->place, 0, slot->bytes);
	if (memcmp(truth, slot->place, slot->bytes) != 0)
		count_as_told();
}

void hook_after(struct hooked_call *call)
{
	if (!call->record)
		return;

	const enum lie lie = call->is_lying ? trial->lie : LIE_NONE;
	unsigned *status = call->slots[0].shape == HOOK_STATUS ? call->slots[0].place : NULL;
	const bool is_refused = status && *status != 0;
	unsigned outputs = 0;
	bool has_data = false;

	for (unsigned i = 0; i < HOOK_SLOTS; i++) {
		const struct hook_slot *slot = &call->slots[i];
		const size_t changed_at = is_refused ? slot->bytes : first_change(slot);

		g_free(slot->before);
		if (changed_at == slot->bytes)
			continue;
		outputs |= 1U << i;
		has_data |= slot->shape != HOOK_HANDLE && slot->shape != HOOK_STRING;
		if (lie == LIE_WRONG && i == trial->slot)
			spoil(call->name, slot, changed_at);
	}
	if (lie == LIE_ACCEPT && is_refused) {
		*status = 0;
		count_as_told();
	}
	g_mutex_lock(&trial->lock);
	if (status)
		g_string_append_c(call->record->statuses, is_refused ? '-' : '+');
	call->record->outputs |= outputs;
	call->record->has_data |= has_data;
	g_mutex_unlock(&trial->lock);
}
