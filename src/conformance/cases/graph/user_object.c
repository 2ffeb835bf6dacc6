/* User objects, whose destructors also show when a graph or an executable has really gone. */
#include "conformance/cases/graph/nodes.h"

#include "base/clock.h"

struct object {
	hipUserObject_t handle;
	_Atomic unsigned destructions;
};

static void count_destruction(void *object)
{
	((struct object *)object)->destructions++;
}

static struct object *new_object(struct test *t, unsigned references)
{
	struct object *object = host_bytes(t, sizeof(*object));

	CALL(t, hipUserObjectCreate(&object->handle, object, count_destruction, references,
				    hipUserObjectNoDestructorSync));
	CHECK(t, object->handle != NULL);
	return object;
}

static void check_alive(struct test *t, const struct object *object)
{
	pause_briefly();
	CHECK_EQ(t, object->destructions, 0);
}

/* The destructor may run on a thread of the runtime's, for which no call waits. */
static void check_destroyed(struct test *t, const struct object *object)
{
	const double limit_s = clock_now_s() + 5;

	while (!object->destructions && clock_now_s() < limit_s)
		pause_briefly();
	CHECK_EQ(t, object->destructions, 1);
}

/* Gives up the caller's references one by one. Only the last destroys the object. */
static void check_references(struct test *t, const struct object *object, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		check_alive(t, object);
		CALL(t, hipUserObjectRelease(object->handle, 1));
	}
	check_destroyed(t, object);
}

static const unsigned bad_counts[] = { 0, (unsigned)INT_MAX + 1 };

CASE(Unit_hipUserObjectCreate_Functional_1,
     .summary = "An object is destroyed once, when the last of its first references is released.",
     .calls = "hipUserObjectCreate hipUserObjectRelease")
{
	check_references(t, new_object(t, 1), 1);
	check_references(t, new_object(t, 3), 3);
}

CASE(Unit_hipUserObjectCreate_Negative,
     .summary = "An object needs a destructor, a reference and the one flag that there is.",
     .calls = "hipUserObjectCreate")
{
	const unsigned flag = hipUserObjectNoDestructorSync;
	struct object *object = host_bytes(t, sizeof(*object));
	hipUserObject_t handle = NULL;

	CHECK_STATUS(t, hipUserObjectCreate(&handle, object, NULL, 1, flag), hipErrorInvalidValue);
	CHECK_STATUS(t, hipUserObjectCreate(&handle, object, count_destruction, 0, flag),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipUserObjectCreate(&handle, object, count_destruction, 1, 0),
		     hipErrorInvalidValue);
	check_alive(t, object);
}

CASE(Unit_hipUserObjectRetain_Functional,
     .summary = "References are added and released several at once; impossible counts are refused.",
     .calls = "hipUserObjectRetain hipUserObjectRelease")
{
	const struct object *object = new_object(t, 3);

	FOR_EACH (count, bad_counts) {
		CHECK_STATUS(t, hipUserObjectRetain(object->handle, *count), hipErrorInvalidValue);
		CHECK_STATUS(t, hipUserObjectRelease(object->handle, *count), hipErrorInvalidValue);
	}
	CALL(t, hipUserObjectRetain(object->handle, 2));
	CALL(t, hipUserObjectRelease(object->handle, 2));
	check_references(t, object, 3);
}

CASE(Unit_hipGraphRetainUserObject_Functional_1,
     .summary = "A graph's own references keep an object alive until the graph releases them.",
     .calls = "hipGraphRetainUserObject hipGraphReleaseUserObject")
{
	const struct object *object = new_object(t, 1);
	hipGraph_t graph = new_graph(t);

	CHECK_STATUS(t, hipGraphRetainUserObject(graph, object->handle, 1, INT_MAX),
		     hipErrorInvalidValue);
	CALL(t, hipGraphRetainUserObject(graph, object->handle, 2, 0));
	FOR_EACH (count, bad_counts) {
		CHECK_STATUS(t, hipGraphRetainUserObject(graph, object->handle, *count, 0),
			     hipErrorInvalidValue);
		CHECK_STATUS(t, hipGraphReleaseUserObject(graph, object->handle, *count),
			     hipErrorInvalidValue);
	}
	CALL(t, hipUserObjectRelease(object->handle, 1));
	for (int i = 0; i < 2; i++) {
		check_alive(t, object);
		CALL(t, hipGraphReleaseUserObject(graph, object->handle, 1));
	}
	check_destroyed(t, object);
}

/* A graph of a sum, which holds the object's only reference. The caller destroys it. */
static hipGraph_t new_owner(struct test *t, const struct object *object, struct vector_sum *sum)
{
	hipGraph_t graph = test_disown(t, new_graph(t));

	add_sum(t, graph, sum);
	CALL(t, hipGraphRetainUserObject(graph, object->handle, 1, hipGraphUserObjectMove));
	return graph;
}

CASE(Unit_hipGraphDestroy_Positive_Basic,
     .summary = "An object that was moved to a graph goes when that and its clone are destroyed.",
     .calls = "hipGraphDestroy hipGraphRetainUserObject")
{
	const struct object *object = new_object(t, 1);
	hipGraph_t graph = new_owner(t, object, new_sum(t));
	hipGraph_t clone = NULL;

	CALL(t, hipGraphClone(&clone, graph));
	CALL(t, hipGraphDestroy(graph));
	check_alive(t, object);
	CALL(t, hipGraphDestroy(clone));
	check_destroyed(t, object);
	CHECK_STATUS(t, hipGraphDestroy(NULL), hipErrorInvalidValue);
}

CASE(Unit_hipGraphExecDestroy_Positive_Basic,
     .summary =
	     "An executable that is destroyed during a launch ends it, and then frees its objects.",
     .calls = "hipGraphExecDestroy")
{
	const struct object *object = new_object(t, 1);
	struct vector_sum *sum = new_sum(t);
	hipStream_t stream = new_stream(t);
	hipGraph_t graph = new_owner(t, object, sum);
	hipGraphExec_t executable = test_disown(t, instantiate(t, graph));

	CALL(t, hipGraphDestroy(graph));

	struct gate *gate = close_gate(t, stream);

	CALL(t, hipGraphLaunch(executable, stream));
	check_alive(t, object);
	open_gate_soon(t, gate);
	CALL(t, hipGraphExecDestroy(executable));
	CALL(t, hipStreamSynchronize(stream));
	CHECK_SUM(t, sum);
	check_destroyed(t, object);
	CHECK_STATUS(t, hipGraphExecDestroy(NULL), hipErrorInvalidValue);
}
