/* Judges a device by what its driver writes in the kernel's log. */
#ifndef GPUVET_HEALTH_KERNEL_RULES_H
#define GPUVET_HEALTH_KERNEL_RULES_H

#include "health/findings.h"
#include "health/kernel_log.h"
#include "platform/device_info.h"

enum message_age {
	AGE_HISTORY,  /* It is only reported. */
	AGE_RECENT,   /* It counts, but a program's own fault is not held against the device. */
	AGE_OUR_WORK, /* Our kernels make no faults, so every one counts. */
};

/* Passes over a message that is harmless, or about another device. */
void judge_kernel_message(const struct kernel_message *message, enum message_age age,
			  const struct device_info *device, struct findings *findings);

bool kernel_message_names(const struct kernel_message *message, const struct device_info *device);

/* Whether it says that a GPU fell off the bus. If so, `gpu` gets its address and platform. */
bool kernel_message_loses_gpu(const struct kernel_message *message, struct device_info *gpu);

/* Quotes it, with its time. The caller frees it. */
char *kernel_message_dated(const struct kernel_message *message);

#endif
