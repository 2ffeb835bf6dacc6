/* A platform for tests: the CPU's, with several devices, sensors, and scripted faults. */
#ifndef GPUVET_TESTS_FAKE_FAKE_H
#define GPUVET_TESTS_FAKE_FAKE_H

#include "platform/cpu/cpu.h"
#include "script.h"

#include <stdatomic.h>

/* The device's clock moves only with work, by what the script says, so that rates are exact. */
extern double fake_clock_s;

extern atomic_bool fake_has_multiplied;
extern const struct platform fake_platform; /* Behind table.c. */
extern const struct gemm_ops fake_gemm_ops;
extern const struct core_ops fake_core_ops;

void fake_read_sensors(const struct device_info *info, struct sensors *sensors);
uint32_t fake_count_jobs(const struct device_info *info);
void fake_read_counters(const struct device_info *info, struct counters *counters);
void fake_read_board(const struct device_info *info, struct board *board);

void cells_spoil(const struct scripted_call *call, void *memory, size_t bytes);
void cells_flush_cache(void);
void cells_run_pass(const void *arguments);

#endif
