/* The hook that rewrite.py puts round each runtime call of the cases, and the lies that it tells.
 */
#ifndef GPUVET_BENCH_SABOTAGE_HOOK_H
#define GPUVET_BENCH_SABOTAGE_HOOK_H

#include <stdbool.h>
#include <stddef.h>

/* What a slot's C type says about it. */
enum hook_shape {
	HOOK_VALUE,
	HOOK_STATUS,
	HOOK_STRING, /* A pointer to constant text. */
	HOOK_NUMBER,
	HOOK_REAL,
	HOOK_CHARACTER,
	HOOK_ADDRESS,
	HOOK_HANDLE,
	HOOK_STRUCTURE,
};

/* Slot 0 is the result, and the arguments follow. */
enum {
	HOOK_SLOTS = 20
};

struct hook_slot {
	void *place; /* Of a value, or of what a pointer points to. It may be unreadable. */
	size_t bytes;
	enum hook_shape shape;
	void *before; /* A copy from before the call, if the place is watched. */
};

struct hooked_call {
	const char *name;
	bool is_case_code; /* The harness and its helpers are never lied to. */
	struct hook_slot slots[HOOK_SLOTS];
	struct call_record *record; /* NULL unless the case declares the call. */
	bool is_lying;
};

/* False if the call is not to be made. */
bool hook_before(struct hooked_call *call);
void hook_after(struct hooked_call *call);

struct hook_slot hook_slot_of(void *holder, size_t holder_bytes, enum hook_shape pointee,
			      size_t pointee_bytes);

/* The numbers are those of the compiler's enum type_class. */
#define HOOK_CLASS_OF(value, otherwise)                          \
	(__builtin_classify_type(value) == 5	? HOOK_HANDLE    \
	 : __builtin_classify_type(value) == 12 ? HOOK_STRUCTURE \
						: (otherwise))

/* Any other pointer may be to an incomplete type, which has neither a size nor a class. */
#define HOOK_POINTERS(X)                     \
	X(int *, HOOK_NUMBER)                \
	X(unsigned *, HOOK_NUMBER)           \
	X(unsigned long *, HOOK_NUMBER)      \
	X(unsigned long long *, HOOK_NUMBER) \
	X(float *, HOOK_REAL)                \
	X(char *, HOOK_CHARACTER)            \
	X(void **, HOOK_ADDRESS)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HOOK_SHAPE_ROW(type, shape) \
	type:                       \
	shape,
#define HOOK_BYTES_ROW(type, shape) \
	type:                       \
	sizeof(*(type)0),

#define HOOK_HOLD_AS(index, argument, other_shape, other_bytes)                               \
	__auto_type hook_##index = argument;                                                  \
	hooked.slots[index] = hook_slot_of(                                                   \
		&hook_##index, sizeof(hook_##index),                                          \
		_Generic(hook_##index, HOOK_POINTERS(HOOK_SHAPE_ROW) default: (other_shape)), \
		_Generic(hook_##index, HOOK_POINTERS(HOOK_BYTES_ROW) default: (other_bytes)));

#define HOOK_HOLD(index, argument) HOOK_HOLD_AS(index, argument, HOOK_VALUE, 0)

/* For an argument that is written with `&`, and so points to a complete type. */
#define HOOK_HOLD_PLACE(index, argument)                                        \
	HOOK_HOLD_AS(index, argument, HOOK_CLASS_OF(*hook_##index, HOOK_VALUE), \
		     sizeof(*hook_##index))

#define HOOKED(call_name, holds, invocation)                                      \
	__extension__({                                                           \
		struct hooked_call hooked = { call_name, IS_CASE_CODE };          \
		holds __typeof__(invocation) hook_result = { 0 };                 \
		hooked.slots[0] = (struct hook_slot){                             \
			&hook_result, sizeof(hook_result),                        \
			_Generic(hook_result,                                     \
				int: HOOK_NUMBER,                                 \
				const char *: HOOK_STRING,                        \
				default: HOOK_CLASS_OF(hook_result, HOOK_STATUS)) \
		};                                                                \
		if (hook_before(&hooked))                                         \
			hook_result = invocation;                                 \
		hook_after(&hooked);                                              \
		hook_result;                                                      \
	})
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
