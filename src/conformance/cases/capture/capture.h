/* Begins, ends and asks about the captures of the cases. */
#ifndef GPUVET_CONFORMANCE_CASES_CAPTURE_CAPTURE_H
#define GPUVET_CONFORMANCE_CASES_CAPTURE_CAPTURE_H

#include "conformance/cases/graph/nodes.h"

/* Make resources first: doing so breaks a capture. */
void begin_capture(struct test *t, hipStream_t stream, hipStreamCaptureMode mode);
hipGraph_t end_capture(struct test *t, hipStream_t stream);
hipStreamCaptureStatus capture_status(struct test *t, hipStream_t stream);

/* Has `waiter` wait for the work of `stream`, through the event. */
void order_streams(struct test *t, hipStream_t stream, hipEvent_t event, hipStream_t waiter);

#endif
