/* Access and copies between GPUs, and what those calls promise on one. */
#include "conformance/gpu/vector_sum.h"

static void *copy_on(struct test *t, int device, const void *data, size_t bytes)
{
	CALL(t, hipSetDevice(device));

	void *memory = device_copy(t, data, bytes);

	CALL(t, hipSetDevice(t->device));
	return memory;
}

CASE(Unit_hipDeviceCanAccessPeer_negative,
     .summary = "A device is not its own peer, and one that does not exist is refused as a peer.",
     .calls = "hipDeviceCanAccessPeer hipDeviceEnablePeerAccess hipDeviceDisablePeerAccess "
	      "hipDeviceGetP2PAttribute")
{
	const int absent = device_count(t);
	const int not_peers[] = { t->device, absent };
	int answer = -1;

	CALL(t, hipDeviceCanAccessPeer(&answer, t->device, t->device));
	CHECK_EQ(t, answer, 0);
	CHECK_STATUS(t, hipDeviceCanAccessPeer(&answer, t->device, absent), hipErrorInvalidDevice);
	CHECK_STATUS(t, hipDeviceCanAccessPeer(&answer, absent, t->device), hipErrorInvalidDevice);
	FOR_EACH (peer, not_peers) {
		test_context(t, "device %d", *peer);
		CHECK_REFUSED(t, hipDeviceEnablePeerAccess(*peer, 0));
		CHECK_REFUSED(t, hipDeviceDisablePeerAccess(*peer));
		CHECK_STATUS(t,
			     hipDeviceGetP2PAttribute(&answer, hipDevP2PAttrAccessSupported,
						      t->device, *peer),
			     hipErrorInvalidDevice);
	}
}

static int can_access(struct test *t, int peer)
{
	int answer = -1;

	CALL(t, hipDeviceCanAccessPeer(&answer, t->device, peer));
	CHECK(t, answer == 0 || answer == 1);
	return answer;
}

CASE(Unit_hipDeviceGetP2PAttribute_Basic,
     .summary = "Both calls that tell whether a peer can be reached agree.",
     .calls = "hipDeviceGetP2PAttribute hipDeviceCanAccessPeer", .needs = NEED_TWO_GPUS)
{
	const int peer = next_device(t);
	int answer = -1;

	CALL(t, hipDeviceGetP2PAttribute(&answer, hipDevP2PAttrAccessSupported, t->device, peer));
	CHECK_EQ(t, answer, can_access(t, peer));
	CHECK_STATUS(t, hipDeviceGetP2PAttribute(&answer, (hipDeviceP2PAttr)99, t->device, peer),
		     hipErrorInvalidValue);
}

static int reachable_peer(struct test *t)
{
	const int peer = next_device(t);

	if (!can_access(t, peer))
		test_skip(t, "needs a peer, but this GPU cannot reach GPU %d", peer);
	return peer;
}

CASE(Unit_hipDeviceEnableDisablePeerAccess_positive,
     .summary = "A kernel reads a peer's memory once allowed, and access is given and taken once.",
     .calls = "hipDeviceEnablePeerAccess hipDeviceDisablePeerAccess", .needs = NEED_TWO_GPUS)
{
	const int peer = reachable_peer(t);
	const uint32_t *terms = random_bytes(t, SUM_BYTES);
	uint32_t *sum = device_bytes(t, SUM_BYTES);

	CHECK_STATUS(t, hipDeviceEnablePeerAccess(peer, 1), hipErrorInvalidValue);
	CALL(t, hipDeviceEnablePeerAccess(peer, 0));
	CHECK_STATUS(t, hipDeviceEnablePeerAccess(peer, 0), hipErrorPeerAccessAlreadyEnabled);

	const uint32_t *remote = copy_on(t, peer, terms, SUM_BYTES);

	LAUNCH(t, NULL, add_words, remote, remote, sum, SUM_WORDS);
	CHECK_DEVICE_DATA(t, sum, host_sum(t, terms, terms, SUM_WORDS), SUM_BYTES);
	CALL(t, hipDeviceDisablePeerAccess(peer));
	CHECK_STATUS(t, hipDeviceDisablePeerAccess(peer), hipErrorPeerAccessNotEnabled);
}

CASE(Unit_hipExtGetLinkTypeAndHopCount_Positive_Basic,
     .summary = "The link between two GPUs is the same from either end.",
     .calls = "hipExtGetLinkTypeAndHopCount", .needs = NEED_AMD | NEED_TWO_GPUS)
{
	const int peer = reachable_peer(t);
	struct {
		uint32_t type, hops;
	} out = { 0, 0 }, back = { UINT32_MAX, UINT32_MAX };

	CHECK_STATUS(t, hipExtGetLinkTypeAndHopCount(peer, peer, &out.type, &out.hops),
		     hipErrorInvalidValue);
	CHECK_STATUS(t, hipExtGetLinkTypeAndHopCount(peer, device_count(t), &out.type, &out.hops),
		     hipErrorInvalidDevice);
	CALL(t, hipExtGetLinkTypeAndHopCount(t->device, peer, &out.type, &out.hops));
	CALL(t, hipExtGetLinkTypeAndHopCount(peer, t->device, &back.type, &back.hops));
	CHECK_EQ(t, out.type, back.type);
	CHECK_EQ(t, out.hops, back.hops);
}

/* Odd bounds catch a copy that rounds out to whole words. */
enum {
	TARGET_BYTES = 8192,
	COPY_START = 13,
	COPY_BYTES = 5001,
};

struct transfer {
	uint8_t *source, *target, *expected;
};

static struct transfer new_transfer(struct test *t, int target_device)
{
	const void *data = random_bytes(t, COPY_BYTES);
	struct transfer transfer = { .source = device_copy(t, data, COPY_BYTES),
				     .expected = random_bytes(t, TARGET_BYTES) };

	transfer.target = copy_on(t, target_device, transfer.expected, TARGET_BYTES);
	memcpy(transfer.expected + COPY_START, data, COPY_BYTES);
	return transfer;
}

static void check_copy(struct test *t, int peer)
{
	const struct transfer transfer = new_transfer(t, peer);
	uint8_t *start = transfer.target + COPY_START;

	CALL(t, hipMemcpyPeer(start, peer, transfer.source, t->device, COPY_BYTES));
	CALL(t, hipMemcpyPeer(transfer.target, peer, transfer.source, t->device, 0));
	CALL(t, hipDeviceSynchronize());
	CHECK_DEVICE_DATA(t, transfer.target, transfer.expected, TARGET_BYTES);
	CHECK_STATUS(t, hipMemcpyPeer(start, device_count(t), transfer.source, t->device, 1),
		     hipErrorInvalidDevice);
	CHECK_STATUS(t, hipMemcpyPeer(start, peer, transfer.source, -1, 1), hipErrorInvalidDevice);
}

/* The source gets its data only behind the gate, so a copy that does not wait finds none. */
static void check_ordered_copy(struct test *t, int peer)
{
	const struct transfer transfer = new_transfer(t, peer);
	uint8_t *start = transfer.target + COPY_START;
	void *late = device_bytes(t, COPY_BYTES);
	hipStream_t stream = new_stream(t);
	struct gate *gate = close_gate(t, stream);

	CALL(t, hipMemcpyAsync(late, transfer.source, COPY_BYTES, hipMemcpyDeviceToDevice, stream));
	/* Between GPUs that are not peers, the copy may go through the host and wait there. */
	open_gate_soon(t, gate);
	CALL(t, hipMemcpyPeerAsync(start, peer, late, t->device, COPY_BYTES, stream));
	CALL(t, hipStreamSynchronize(stream));
	CHECK_DEVICE_DATA(t, transfer.target, transfer.expected, TARGET_BYTES);
	CHECK_STATUS(t, hipMemcpyPeerAsync(start, device_count(t), late, t->device, 1, stream),
		     hipErrorInvalidDevice);
	CHECK_STATUS(t, hipMemcpyPeerAsync(start, peer, late, -1, 1, stream),
		     hipErrorInvalidDevice);
}

CASE(Unit_hipMemcpyPeer_Positive_SameDevice,
     .summary = "A peer copy within one GPU moves its bytes and no others.",
     .calls = "hipMemcpyPeer")
{
	check_copy(t, t->device);
}

CASE(Unit_hipMemcpyPeer_Positive_Default,
     .summary = "A copy to another GPU moves its bytes and no others.", .calls = "hipMemcpyPeer",
     .needs = NEED_TWO_GPUS)
{
	check_copy(t, next_device(t));
}

CASE(Unit_hipMemcpyPeerAsync_Positive_SameDevice,
     .summary = "A peer copy within one GPU keeps its place in a stream.",
     .calls = "hipMemcpyPeerAsync")
{
	check_ordered_copy(t, t->device);
}

CASE(Unit_hipMemcpyPeerAsync_Positive_Default,
     .summary = "A copy to another GPU keeps its place in a stream.", .calls = "hipMemcpyPeerAsync",
     .needs = NEED_TWO_GPUS)
{
	check_ordered_copy(t, next_device(t));
}
