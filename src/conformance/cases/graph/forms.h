/*
 * The ways of making a node. Each form says how its calls are spelt and what its node does; the
 * checks here add one, change it, read it back and offer it bad parameters.
 */
#ifndef GPUVET_CONFORMANCE_CASES_GRAPH_FORMS_H
#define GPUVET_CONFORMANCE_CASES_GRAPH_FORMS_H

#include "conformance/cases/graph/nodes.h"

/* A variable can stand in for either buffer of a job. */
#define JOB_BYTES (VARIABLE_WORDS * sizeof(uint32_t))

struct shape {
	const char *name;
	hipMemcpyKind direction; /* Where the two buffers are. */
	unsigned element_bytes;
	size_t rows, slices; /* Both 0 for a line of bytes. */
};

/* What one node is to do: carry a box from the source to the target, unless its form says more. */
struct job {
	const struct node_form *form;
	const struct shape *shape;
	bool is_second;

	uint8_t *source, *target;
	size_t pitch, slice_rows; /* Of both. */
	hipPos from, to;
	hipExtent extent;
	unsigned element_bytes;

	uint8_t *source_data, *initial, *expected; /* Of JOB_BYTES each, on the host. */

	/* For some forms only. */
	const void *symbol;
	void *kernel;
	void (*function)(void *job);
	hipEvent_t event;
	hipGraph_t child;
};

/* What can be wrong with a job, and must then be refused. */
enum flaw {
	FLAW_NO_SOURCE = 1 << 0,
	FLAW_NO_TARGET = 1 << 1,
	FLAW_EMPTY = 1 << 2,
	FLAW_PAST_END = 1 << 3,
	FLAW_ODD_ELEMENT = 1 << 4,
	FLAW_NO_SYMBOL = 1 << 5,
	FLAW_NO_KERNEL = 1 << 6,
	FLAW_NO_FUNCTION = 1 << 7,
	FLAW_NO_EVENT = 1 << 8,
	FLAW_NO_CHILD = 1 << 9,
};

enum verb {
	VERB_ADD,
	VERB_GET, /* And compare with the job. */
	VERB_SET,
	VERB_SET_INSTANTIATED,
};

struct request {
	enum verb verb;
	hipGraph_t graph;
	const hipGraphNode_t *after;
	size_t after_count;
	hipGraphExec_t executable;
	hipGraphNode_t node;
	hipError_t answer; /* That the call must give. */
};

/* A graph that resets the first job's target, has a node do that job, and copies the target. */
struct scene {
	struct job *first, *second; /* They share no buffer. */
	hipGraph_t graph;
	hipGraphNode_t before, node, after;
	uint8_t *snapshot;
};

struct node_form {
	const char *name;
	hipGraphNodeType type;
	const struct shape *shapes; /* Up to one without a name. */
	unsigned flaws;		    /* Of enum flaw. */
	bool hip_checks_kind;	    /* Else HIP takes a node of another kind for this one. */

	void (*ask)(struct test *t, struct request *request, const struct job *job);

	/* Optional. Completes a job. */
	void (*plan)(struct test *t, struct job *job);

	/* Optional, for an effect that leaves no data. Launches, checks and waits. */
	void (*watch)(struct test *t, hipGraphExec_t executable, const struct job *done,
		      const struct job *undone);
};

extern const struct node_form kernel_form, copy_form, line_copy_form, to_symbol_form,
	from_symbol_form, fill_form, host_form, child_form, record_form, wait_form;

/* For copies, for fills, and for forms whose shape does not matter. */
extern const struct shape box_shapes[], fill_shapes[], plain_shapes[];

#define FOR_EACH_SHAPE(row, form) \
	for (const struct shape *(row) = (form)->shapes; (row)->name; (row)++)

struct scene new_scene(struct test *t, const struct node_form *form, const struct shape *shape);
void set_node(struct test *t, hipGraphNode_t node, const struct job *job);

/* Launches it: of the scene's jobs, only `done` takes place. That may be NULL. */
void check_launch(struct test *t, const struct scene *scene, hipGraphExec_t executable,
		  const struct job *done);

/* Where the box starts. NULL if the buffer is. */
void *source_start(const struct job *job);
void *target_start(const struct job *job);

/* A job as the typed calls take it. */
hipMemcpy3DParms copy_parameters(const struct job *job);
hipMemsetParams fill_parameters(const struct job *job);
hipHostNodeParams host_parameters(const struct job *job);
hipKernelNodeParams kernel_parameters(struct test *t, const struct job *job);

void check_works(struct test *t, const struct node_form *form, enum verb verb);
void check_refuses(struct test *t, const struct node_form *form, enum verb verb);

#define NODE_CASE(id, call, sentence, check, form, verb) \
	CASE(id, .summary = (sentence), .calls = (call)) \
	{                                                \
		check(t, &(form), verb);                 \
	}

/* Two cases for a call, Unit_CALL_WORKS and Unit_CALL_REFUSES, as hip-tests spells the endings. */
#define ADDER_CASES(form, call, works, refuses)                                                    \
	NODE_CASE(                                                                                 \
		Unit_##call##_##works, #call,                                                      \
		"The new node does its work and no more, between its neighbours, at each launch.", \
		check_works, form, VERB_ADD)                                                       \
	NODE_CASE(Unit_##call##_##refuses, #call,                                                  \
		  "No node is added with bad parameters or dependencies, or without a graph.",     \
		  check_refuses, form, VERB_ADD)

#define GETTER_CASES(form, call, works, refuses)                                                  \
	NODE_CASE(Unit_##call##_##works, #call,                                                   \
		  "A node's parameters read back as they were added, and as they were replaced.", \
		  check_works, form, VERB_GET)                                                    \
	NODE_CASE(Unit_##call##_##refuses, #call, "Only a node of the right kind can be read.",   \
		  check_refuses, form, VERB_GET)

#define SETTER_CASES(form, call, works, refuses)                                               \
	NODE_CASE(Unit_##call##_##works, #call,                                                \
		  "New parameters replace the old, except in what was instantiated before.",   \
		  check_works, form, VERB_SET)                                                 \
	NODE_CASE(Unit_##call##_##refuses, #call,                                              \
		  "Bad parameters and wrong nodes are refused, and the node stays as it was.", \
		  check_refuses, form, VERB_SET)

#define EXEC_SETTER_CASES(form, call, works, refuses)                                              \
	NODE_CASE(Unit_##call##_##works, #call,                                                    \
		  "New parameters replace the old in one executable graph, and nowhere else.",     \
		  check_works, form, VERB_SET_INSTANTIATED)                                        \
	NODE_CASE(                                                                                 \
		Unit_##call##_##refuses, #call,                                                    \
		"Bad parameters and wrong nodes are refused, and the executable stays as it was.", \
		check_refuses, form, VERB_SET_INSTANTIATED)

#endif
