#include "modules/core/hunt.h"

#include "base/text.h"
#include "kernels/random.h"
#include "modules/device_work.h"

#define WORK_NAME(id, name) [id] = #name,
const char *const work_names[WORK_COUNT] = { WORKS(WORK_NAME) };
#undef WORK_NAME

#define FOR_EACH_WORK(work, works)                              \
	for (enum work work = 0; (work) < WORK_COUNT; (work)++) \
		if ((works) >> (work) & 1)

/* The launches of one round. Their records lie end to end. */
struct round {
	uint32_t works;
	struct core_job jobs[WORK_COUNT];
	uint64_t anchors[WORK_COUNT];
	struct core_record *records;
	uint32_t set_aside[WORK_COUNT]; /* So many of a work's last records are not judged. */
};

char *works_text(uint32_t works)
{
	GString *text = g_string_new(NULL);

	FOR_EACH_WORK (work, works)
		text_append_item(text, " ", work_names[work]);
	return g_string_free(text, FALSE);
}

/* They fill the device. With two on a unit, one that is wrong now and then contradicts itself. */
static uint32_t blocks_of(const struct hunt *hunt, enum work work)
{
	return MAX(hunt->facts.resident_blocks[work], 2) * hunt->facts.units;
}

static size_t blocks_before(const struct hunt *hunt, enum work last)
{
	size_t blocks = 0;

	FOR_EACH_WORK (work, hunt->works & ((1U << last) - 1))
		blocks += blocks_of(hunt, work);
	return blocks;
}

static size_t record_bytes(const struct hunt *hunt)
{
	return blocks_before(hunt, WORK_COUNT) * sizeof(struct core_record);
}

bool hunt_open(struct hunt *hunt, struct step *step, uint32_t works, uint32_t steps, GError **error)
{
	struct device *device = step->device;
	const struct memory_ops *memory = device->platform->memory;

	*hunt = (struct hunt){ .step = step };
	step_heartbeat(step, "loading the units' kernels", start_up_allowance_s(step->options));
	if (!device->platform->core->load(device, &hunt->facts, error))
		return false;
	FOR_EACH_WORK (work, works)
		hunt->works |= hunt->facts.resident_blocks[work] ? 1U << work : 0;
	if (!hunt->works)
		return set_problem(error, CODE_UNSUPPORTED, "the device has none of these works");
	hunt->steps = steps ? steps : hunt->facts.usual_steps;
	hunt->records = memory->allocate(device, MEMORY_DEVICE, record_bytes(hunt), error);
	if (hunt->records)
		hunt->claims =
			memory->allocate(device, MEMORY_DEVICE, sizeof(*hunt->claims), error);
	return hunt->claims != NULL;
}

void hunt_close(struct hunt *hunt)
{
	struct device *device = hunt->step->device;

	/* With work in the queue it has failed, and freeing could hang. */
	if (hunt->is_busy)
		return;
	if (hunt->records)
		device->platform->memory->release(device, MEMORY_DEVICE, hunt->records);
	if (hunt->claims)
		device->platform->memory->release(device, MEMORY_DEVICE, hunt->claims);
}

static struct core_job make_job(const struct hunt *hunt, enum work work, const struct fault *fault)
{
	/* As many as the host computes while the device does the rest. */
	const uint32_t anchor_steps = 8;
	/* A step of `shared` passes over all of that memory. */
	const uint32_t cost = work == WORK_SHARED ? 16 : 1;
	const uint32_t shared_bytes = work_shared_bytes(&hunt->facts, work);
	const uint32_t steps = (uint32_t)divide_up(hunt->steps, cost);
	struct core_job job = {
		.records = hunt->records + blocks_before(hunt, work),
		.seed = random_bits(hunt->step->seed, hunt->rounds * WORK_COUNT + work),
		/* A matrix work has two identities. */
		.steps = { (uint32_t)divide_up(CLAMP(hunt->steps, 2, anchor_steps), cost), steps },
		.shape = { hunt->facts.wave_lanes, shared_bytes / sizeof(uint32_t) },
	};

	if (fault && fault->work == work)
		job.plant = (struct core_plant){ hunt->claims, fault->unit,
						 (uint32_t)(fault->bits % CORE_THREADS),
						 random_below(fault->bits, steps),
						 1U << (fault->bits / CORE_THREADS % 32) };
	return job;
}

static struct records records_of(const struct hunt *hunt, const struct round *round, enum work work)
{
	return (struct records){ round->records + blocks_before(hunt, work),
				 blocks_of(hunt, work) - round->set_aside[work] };
}

static bool check_all_ended(const struct hunt *hunt, const struct round *round, GError **error)
{
	FOR_EACH_WORK (work, round->works) {
		const struct records records = records_of(hunt, round, work);
		uint32_t ended = 0;

		for (uint32_t i = 0; i < records.count; i++)
			ended += records.all[i].has_ended == 1;
		if (ended < records.count)
			return set_problem(error, CODE_CHECK_BLIND,
					   "only %u of %u blocks of the %s work gave an answer",
					   ended, records.count, work_names[work]);
	}
	return true;
}

/* Fills in the anchors and the records, which the caller frees. */
static bool run_jobs(struct hunt *hunt, struct round *round, GError **error)
{
	struct device *device = hunt->step->device;
	const struct platform *platform = device->platform;

	hunt->is_busy = true;
	/* Far beyond what the slowest GPU, or the host, needs for a step of each work. */
	step_heartbeat(hunt->step, "testing the units", hunt->steps * 5e-3);
	if (!platform->memory->clear(device, hunt->records, record_bytes(hunt), error) ||
	    !platform->memory->clear(device, hunt->claims, sizeof(*hunt->claims), error))
		return false;
	FOR_EACH_WORK (work, round->works) {
		if (!platform->core->launch(device, work, &round->jobs[work], blocks_of(hunt, work),
					    error))
			return false;
	}
	FOR_EACH_WORK (work, round->works)
		round->anchors[work] =
			work_is_exact(work) ? core_reference(work, &round->jobs[work], PART_ANCHOR)
					    : 0;
	round->records = g_malloc0(record_bytes(hunt));
	if (!device_copy(device, round->records, hunt->records, record_bytes(hunt), error))
		return false;
	hunt->is_busy = false;
	return check_all_ended(hunt, round, error);
}

/* A fault that does not repeat leaves the units agreed the second time. */
static bool find_body_by_repeat(struct hunt *hunt, const struct round *first, enum work work,
				uint64_t *body)
{
	struct round again = { .works = 1U << work };
	bool is_found = false;

	again.jobs[work] = first->jobs[work];
	again.jobs[work].plant.claims = NULL;
	/* A failure here adds nothing to the wrong result that is being explained. */
	if (run_jobs(hunt, &again, NULL)) {
		const struct records records = records_of(hunt, &again, work);

		*body = records.all->digests[PART_BODY];
		is_found = records_agree(records, again.anchors[work]) ||
			   find_majority(records, 2, body);
	}
	g_free(again.records);
	return is_found;
}

/* Returns what gave the body, or NULL if nothing can. */
static const char *find_body(struct hunt *hunt, const struct round *round, enum work work,
			     bool is_planted, uint64_t *body)
{
	/* The host is slow, but a few units can be wrong alike. */
	const uint32_t least_votes = work_is_exact(work) ? 8 : 2;

	if (find_majority(records_of(hunt, round, work), least_votes, body))
		return "the other units";
	/* What follows takes time, and may hang a sick device. */
	if (!is_planted)
		step_fail(hunt->step, CODE_WRONG_RESULT, "the %s work gave a wrong digest",
			  work_names[work]);
	if (!work_is_exact(work))
		return find_body_by_repeat(hunt, round, work, body) ? "a second run" : NULL;

	*body = core_reference(work, &round->jobs[work], PART_BODY);
	return "the host";
}

static void explain(struct hunt *hunt, const struct round *round, enum work work,
		    struct round_outcome *outcome)
{
	uint64_t body = 0;
	const char *judge = find_body(hunt, round, work, outcome->fault_was_planted, &body);
	const struct blame blame = assign_blame(records_of(hunt, round, work), round->anchors[work],
						judge ? &body : NULL);

	if (outcome->wrong_works && blame.units.count == 0)
		return;
	outcome->work = work;
	outcome->blame = blame;
	if (blame.part == PART_ANCHOR)
		outcome->judge = work_is_exact(work) ? "the host" : "its identities";
	else
		outcome->judge = judge ? judge : "its own first block";
}

static void take_attendance(struct hunt *hunt, struct records records, enum work work)
{
	for (const struct core_record *record = records.all; record < records.all + records.count;
	     record++) {
		if (!record_has_unit(record))
			continue;
		unit_set_add(&hunt->seen[work], record->first_unit);
		unit_set_add(&hunt->seen_at_all, record->first_unit);
	}
	hunt->step->checked += (uint64_t)records.count * PART_COUNT;
}

static bool is_right(const struct hunt *hunt, const struct round *round, enum work work)
{
	const struct records records = records_of(hunt, round, work);
	const bool is_alone = hunt->facts.units == 1;

	return records_agree(records, round->anchors[work]) &&
	       (!is_alone || !work_is_exact(work) ||
		records.all->digests[PART_BODY] ==
			core_reference(work, &round->jobs[work], PART_BODY));
}

static void judge_works(struct hunt *hunt, const struct round *round, struct round_outcome *outcome)
{
	FOR_EACH_WORK (work, round->works) {
		if (is_right(hunt, round, work))
			continue;

		if (outcome->blame.units.count == 0)
			explain(hunt, round, work, outcome);
		outcome->wrong_works |= 1U << work;
	}
}

/* Moves the record of the block that took the fault to the end. NULL if there is none. */
static const struct core_record *set_planted_aside(const struct hunt *hunt, struct round *round,
						   enum work work)
{
	struct core_record *first = round->records + blocks_before(hunt, work);
	struct core_record *last = first + blocks_of(hunt, work) - 1;

	for (struct core_record *record = first; record <= last; record++) {
		const struct core_record found = *record;

		if (!found.was_planted)
			continue;
		*record = *last;
		*last = found;
		round->set_aside[work] = 1;
		return last;
	}
	return NULL;
}

/* A planted fault must neither hide a real one nor excuse it, so the rest is judged first. */
static void judge_round(struct hunt *hunt, struct round *round, const struct fault *fault,
			struct round_outcome *outcome)
{
	FOR_EACH_WORK (work, round->works)
		take_attendance(hunt, records_of(hunt, round, work), work);

	const struct core_record *planted =
		fault ? set_planted_aside(hunt, round, fault->work) : NULL;

	judge_works(hunt, round, outcome);
	if (outcome->wrong_works || !planted || !record_has_unit(planted))
		return;
	outcome->fault_was_planted = true;
	round->set_aside[fault->work] = 0;
	round->works = 1U << fault->work;
	judge_works(hunt, round, outcome);
}

bool hunt_round(struct hunt *hunt, uint32_t works, const struct fault *fault,
		struct round_outcome *outcome, GError **error)
{
	struct round round = { .works = works };

	*outcome = (struct round_outcome){ 0 };
	hunt->rounds++;
	FOR_EACH_WORK (work, works)
		round.jobs[work] = make_job(hunt, work, fault);

	const bool has_run = run_jobs(hunt, &round, error);

	if (has_run)
		judge_round(hunt, &round, fault, outcome);
	g_free(round.records);
	return has_run;
}

uint32_t hunt_units(const struct hunt *hunt)
{
	return MAX(hunt->facts.units, hunt->seen_at_all.count);
}

uint32_t hunt_unfinished_works(const struct hunt *hunt)
{
	uint32_t works = 0;

	FOR_EACH_WORK (work, hunt->works)
		works |= hunt->seen[work].count < hunt_units(hunt) ? 1U << work : 0;
	return works;
}
