/* How a conformance case is declared, and what its body may use without a GPU runtime. */
#ifndef GPUVET_CONFORMANCE_HARNESS_TEST_H
#define GPUVET_CONFORMANCE_HARNESS_TEST_H

#include "base/codes.h"
#include "platform/device_info.h"

#include <stddef.h>
#include <stdint.h>

/* Beyond one GPU. An unmet need is a skip, decided before the body runs. */
enum need {
	NEED_TWO_GPUS = 1 << 0,
	NEED_MANAGED_MEMORY = 1 << 1,
	NEED_MANAGED_PAGING = 1 << 2,
	NEED_MEMORY_POOLS = 1 << 3,
	NEED_IMAGES = 1 << 4,
	NEED_FINE_GRAIN = 1 << 5,
	NEED_HMM = 1 << 6,
	NEED_PRIORITIES = 1 << 7,
	NEED_GENERIC_TARGET = 1 << 8,
	NEED_KNOWN_ARCHITECTURE = 1 << 9,
	NEED_AMD = 1 << 10,
	NEED_COOPERATIVE_LAUNCH = 1 << 11,
	NEED_VIRTUAL_MEMORY = 1 << 12,
	NEED_SHARED_DEVICE = 1 << 13,
};

enum number_kind {
	NUMBER_SIGNED,
	NUMBER_UNSIGNED,
	NUMBER_REAL,
};

struct element_type {
	const char *name;
	enum number_kind kind;
	uint32_t channels;
	size_t bytes; /* Of all channels. */
};

/* One run of one case. */
struct test {
	const struct device_info *info;
	int device;			 /* The ordinal of the GPU under test. */
	const struct element_type *type; /* NULL unless the case declares types. */
	void *backend_state;
	struct test_state *state; /* The harness's own. */
};

struct case_declaration {
	const char *name;
	const char *file;
	uint32_t line;
	void (*body)(struct test *t);

	const char *summary;
	const char *calls; /* Those that it covers, with spaces between. */
	const char *tags;  /* Each replaces the default tags of its dimension. */
	const char *types; /* "char, int4" makes the cases "NAME - char" and "NAME - int4". */
	unsigned needs;	   /* Of enum need. */
	void (*partner)(struct test *t); /* Runs in a second process: see partner.h. */
	bool needs_own_worker;
	bool is_hazardous;
};

void case_register(const struct case_declaration *declaration);

/* Declares a case. Its body follows in braces, and sees the test as `t`. */
#define CASE(id, ...)                                                                           \
	static void id(struct test *t);                                                         \
	__attribute__((constructor)) static void register_##id(void)                            \
	{                                                                                       \
		static const struct case_declaration declaration = { #id, __FILE__, __LINE__,   \
								     .body = id, __VA_ARGS__ }; \
		case_register(&declaration);                                                    \
	}                                                                                       \
	static void id(struct test *t)

/* Points `row` at each element of an array in turn. */
#define FOR_EACH(row, array)                                                                 \
	for (__typeof__ (&(array)[0])(row) = (array); (row) < (array) + G_N_ELEMENTS(array); \
	     (row)++)

struct site {
	const char *file;
	int line;
	const char *expression;
};

#define SITE(text) (&(const struct site){ __FILE__, __LINE__, text })

/*
 * Checks. Each counts as a checked result, and one that fails ends the case there and then,
 * from any thread.
 */
#define CHECK(t, condition) check_true(t, SITE(#condition), condition)
#define CHECK_EQ(t, a, b) CHECK_ORDER(t, a, ORDER_EQUAL, b, #a " == " #b)
#define CHECK_NE(t, a, b) CHECK_ORDER(t, a, ORDER_LESS | ORDER_GREATER, b, #a " != " #b)
#define CHECK_LT(t, a, b) CHECK_ORDER(t, a, ORDER_LESS, b, #a " < " #b)
#define CHECK_LE(t, a, b) CHECK_ORDER(t, a, ORDER_LESS | ORDER_EQUAL, b, #a " <= " #b)
#define CHECK_GT(t, a, b) CHECK_ORDER(t, a, ORDER_GREATER, b, #a " > " #b)
#define CHECK_GE(t, a, b) CHECK_ORDER(t, a, ORDER_GREATER | ORDER_EQUAL, b, #a " >= " #b)
#define CHECK_SAME(t, a, b) check_same(t, SITE(#a " == " #b), (uintptr_t)(a), (uintptr_t)(b))
#define CHECK_TEXT(t, found, expected) check_text(t, SITE(#found " is " #expected), found, expected)

/* For data that a device made and the host can read. `--inject bitflip` spoils it first. */
#define CHECK_DATA(t, found, expected, bytes) \
	check_data(t, SITE(#found " holds " #expected), found, expected, bytes)

enum order {
	ORDER_LESS = 1 << 0,
	ORDER_EQUAL = 1 << 1,
	ORDER_GREATER = 1 << 2,
};

/* A long double holds every 64-bit integer exactly, so that signs and widths may be mixed. */
#define CHECK_ORDER(t, a, allowed, b, text) \
	check_order(t, SITE(text), (long double)(a), allowed, (long double)(b))

void check_true(struct test *t, const struct site *site, bool holds);
void check_order(struct test *t, const struct site *site, long double a, unsigned allowed,
		 long double b);
void check_same(struct test *t, const struct site *site, uintptr_t a, uintptr_t b);
void check_text(struct test *t, const struct site *site, const char *found, const char *expected);
void check_data(struct test *t, const struct site *site, void *found, const void *expected,
		size_t bytes);

/* For new kinds of check: the two ways in which one ends. */
void test_count(struct test *t, uint64_t results);
_Noreturn void test_fail(struct test *t, const struct site *site, enum code code,
			 const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Only from the body's own thread. test_require() is for needs that not every vendor has. */
void test_require(struct test *t, unsigned needs);
_Noreturn void test_skip(struct test *t, const char *format, ...) G_GNUC_PRINTF(2, 3);

void test_warn(struct test *t, const char *format, ...) G_GNUC_PRINTF(2, 3);
void test_measure(struct test *t, const char *name, double value, const char *unit);

/*
 * Says which row of a table the body has reached. A failure, crash or hang then names it, and the
 * hang timeout starts again.
 */
void test_context(struct test *t, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Has `release` called after the body, last in first out, unless the case fails. */
void test_defer(struct test *t, void (*release)(struct test *t, void *resource), void *resource);

/* For a resource that the body releases itself. Returns it. */
void *test_disown(struct test *t, void *resource);

/* Host memory that the harness frees: zeroed, and drawn from the seed. */
void *host_bytes(struct test *t, size_t bytes);
void *random_bytes(struct test *t, size_t bytes);

/* Starts the threads together, each with the GPU under test current, and waits for them all. */
void run_threads(struct test *t, unsigned count,
		 void (*work)(struct test *t, unsigned index, void *shared), void *shared);

#endif
