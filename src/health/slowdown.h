/* Tells a real slowdown from the blip that a throttle flag gives when the clocks change. */
#ifndef GPUVET_HEALTH_SLOWDOWN_H
#define GPUVET_HEALTH_SLOWDOWN_H

#include "health/findings.h"
#include "platform/device_info.h"

/* Begins zeroed. */
struct slowdown {
	uint64_t readings;
	uint64_t slowed_readings;
	uint64_t streak;
	uint64_t longest_streak;
	/* Readings in a row without flags, on a device that has given them. */
	uint64_t blind_streak, longest_blind_streak;
	bool has_seen_flags;
	uint32_t reasons;
	double hottest_c;
};

void slowdown_add(struct slowdown *slowdown, const struct sensors *sensors);

/* A flag is up, and only further readings can say whether it is a blip. */
bool slowdown_is_undecided(const struct slowdown *slowdown);

/* Judges the readings so far and forgets them, apart from a streak that is still running. */
void slowdown_judge(struct slowdown *slowdown, struct findings *findings);

#endif
