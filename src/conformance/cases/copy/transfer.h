/*
 * Every copy and fill writes a box. A form says which boxes one call can reach and how to call it,
 * and the same checks then serve all forms.
 */
#ifndef GPUVET_CONFORMANCE_CASES_COPY_TRANSFER_H
#define GPUVET_CONFORMANCE_CASES_COPY_TRANSFER_H

#include "conformance/cases/copy/box.h"

struct transfer {
	struct box to, from;
	uint32_t value;	  /* A fill takes as many of its low bytes as it can. */
	hipExtent extent; /* Its width is in bytes. */
	hipMemcpyKind kind;
	hipStream_t stream;
	hipError_t expected;
};

enum form_trait {
	TAKES_KIND = 1 << 0,
	TAKES_STREAM = 1 << 1,
	RETURNS_EARLY = 1 << 2,
	NEEDS_ALIGNED_PITCH = 1 << 3,
	FILLS_16_BITS = 1 << 4,
	FILLS_32_BITS = 1 << 5,

	ASYNC = TAKES_STREAM | RETURNS_EARLY,
};

struct form {
	void (*issue)(struct test *t, const struct transfer *op);
	unsigned dimensions;
	unsigned from, to; /* Of enum place. */
	unsigned traits;   /* Of enum form_trait. */
};

/* For a form's body. A status that was expected counts as a check only if it is a refusal. */
#define ISSUE(t, op, call) check_outcome(t, SITE(#call), call, (op)->expected)
void check_outcome(struct test *t, const struct site *site, hipError_t status, hipError_t expected);

/* The first leaves out arrays where the form can do without, and the second takes only those. */
void check_transfers(struct test *t, const struct form *form);
void check_array_transfers(struct test *t, const struct form *form);
void check_transfer_refusals(struct test *t, const struct form *form);
void check_transfer_order(struct test *t, const struct form *form);

#define IMAGES_IF_NEEDED(from, to) ((from) == ARRAY || (to) == ARRAY ? NEED_IMAGES : 0)

/*
 * Declares the form of a call, and its cases Unit_CALL_EFFECT and Unit_CALL_REFUSALS. The body that
 * makes the call follows in braces, and sees the transfer as `op`.
 */
#define FORM(call, effect, refusals, dimensions, from, to, traits)                                \
	static void issue_##call(struct test *t, const struct transfer *op);                      \
	static const struct form form_of_##call = { issue_##call, dimensions, from, to, traits }; \
	enum {                                                                                    \
		NEEDS_OF_##call = IMAGES_IF_NEEDED(from, to)                                      \
	};                                                                                        \
	CASE(Unit_##call##_##effect,                                                              \
	     .summary =                                                                           \
		     #call " writes just the bytes that it is asked to, in each kind of memory.", \
	     .calls = #call, .needs = NEEDS_OF_##call)                                            \
	{                                                                                         \
		check_transfers(t, &form_of_##call);                                              \
	}                                                                                         \
	CASE(Unit_##call##_##refusals,                                                            \
	     .summary = #call " refuses an overrun and other bad arguments, and writes nothing.", \
	     .calls = #call, .needs = NEEDS_OF_##call)                                            \
	{                                                                                         \
		check_transfer_refusals(t, &form_of_##call);                                      \
	}                                                                                         \
	static void issue_##call(struct test *t, const struct transfer *op)

#define ARRAY_CASE(call)                                                                        \
	CASE(Unit_##call##_Positive_Array,                                                      \
	     .summary = #call " copies boxes into, out of and between arrays.", .calls = #call, \
	     .needs = NEED_IMAGES)                                                              \
	{                                                                                       \
		check_array_transfers(t, &form_of_##call);                                      \
	}

#define ORDER_CASE(call)                                                                           \
	CASE(Unit_##call##_Positive_Synchronization_Behavior,                                      \
	     .summary =                                                                            \
		     #call " keeps its place in its stream, and holds the host only as promised.", \
	     .calls = #call, .needs = NEEDS_OF_##call)                                             \
	{                                                                                          \
		check_transfer_order(t, &form_of_##call);                                          \
	}

#endif
