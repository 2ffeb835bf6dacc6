#include "runner/runner.h"

#include "base/clock.h"
#include "kernels/random.h"
#include "results/history.h"
#include "runner/background.h"
#include "runner/interrupt.h"
#include "runner/selection.h"
#include "runner/spread.h"

struct runner {
	struct inventory *inventory;
	const struct run_options *options;
	struct event_stream *events;
	struct station *stations;
	size_t station_count;
	struct gates gates;
	struct background background;
	GArray *in_play;   /* The devices that are not set aside. */
	uint64_t rotation; /* From 0. */
	uint64_t steps_started;
	double idle_since_s;
	bool has_work; /* Some case does more than prepare. */
};

static bool only_prepares(const struct test_case *test_case)
{
	return test_case->takes_no_lock || test_case->claims_gpu;
}

static bool is_passive(const struct test_case *test_case)
{
	return test_case->only_observes || only_prepares(test_case);
}

static void end_meeting_if_all_have_come(const struct runner *runner)
{
	for (size_t i = 0; i < runner->station_count; i++) {
		if (runner->stations[i].is_busy && !runner->stations[i].is_meeting)
			return;
	}
	for (size_t i = 0; i < runner->station_count; i++) {
		if (runner->stations[i].is_meeting)
			station_release(&runner->stations[i]);
	}
}

static struct child *busy_worker(struct station *station)
{
	return station->is_busy ? &station->worker : NULL;
}

/* Waits a moment for news, and serves the busy stations. */
static void hear_children(void *own)
{
	struct runner *runner = own;
	const size_t count = runner->station_count;
	const GPtrArray *background = runner->background.stations;
	const size_t polled = count + 1 + background->len;
	g_autofree struct child **children = g_new(struct child *, polled);
	g_autofree enum child_news *news = g_new(enum child_news, polled);

	for (size_t i = 0; i < count; i++)
		children[i] = busy_worker(&runner->stations[i]);
	/* These only end the wait: background_hear() asks for their news itself. */
	for (guint i = 0; i < background->len; i++)
		children[count + 1 + i] = busy_worker(g_ptr_array_index(background, i));
	end_meeting_if_all_have_come(runner);
	children[count] = &runner->gates.monitor.child;
	children_poll(children, polled, news);
	gates_hear(&runner->gates, news[count]);
	background_hear(&runner->background);

	/* Asked first, since a scheduler's SIGTERM ends the workers too. */
	const int signal_number = interrupt_signal();

	for (size_t i = 0; i < count; i++) {
		if (children[i] && signal_number)
			station_interrupt(&runner->stations[i], signal_number);
		else if (children[i])
			station_hear(&runner->stations[i], news[i]);
	}
}

static void wait_until_idle(struct runner *runner)
{
	for (size_t i = 0; i < runner->station_count; i++) {
		while (runner->stations[i].is_busy)
			hear_children(runner);
	}
}

/* In the order of the devices, as every process does, so that none can deadlock. */
static void lock_gpus(struct runner *runner, const struct test_case *test_case, GPtrArray *stations)
{
	if (is_passive(test_case))
		return;
	for (size_t i = 0; i < runner->station_count; i++) {
		struct station *station = &runner->stations[i];

		if (station->is_set_aside ||
		    (!test_case->uses_peers && !g_ptr_array_find(stations, station, NULL)))
			continue;
		while (!gpu_lock_try(&station->lock, station->device, runner->events) &&
		       !interrupt_signal())
			hear_children(runner);
	}
}

static struct step_info next_step(struct runner *runner, const struct test_case *test_case,
				  const struct station *station, uint64_t round)
{
	const uint64_t rounds = test_case->schedule.rounds;

	return (struct step_info){
		.id = runner->steps_started++,
		.name = test_case->name,
		.module = test_case->module,
		.device = station->device,
		.round = runner->rotation * rounds + round,
		.rounds = runner->options->rotation ? 0 : rounds,
		.is_watch = test_case->watch == WATCH_STARTS,
		.is_passive = is_passive(test_case),
		.is_preliminary = runner->has_work && only_prepares(test_case),
	};
}

static void start_step(struct runner *runner, const struct test_case *test_case,
		       struct station *station, uint64_t round, uint32_t devices_in_round)
{
	const struct schedule *schedule = &test_case->schedule;
	/* From the name, so that a case keeps its data when others are cut from the file. */
	const uint64_t case_seed = random_bits(runner->options->seed, g_str_hash(test_case->name));
	const bool has_waited = test_case->watch || (round == 1 && schedule->starts_at_once);
	const double wait_s = has_waited ? 0 : (double)schedule->wait_ms / 1000;
	const struct step_info step = next_step(runner, test_case, station, round);
	const struct job job = {
		.test_case = test_case,
		.device = *station->device,
		.seed = random_bits(case_seed, round),
		.not_before_s = runner->idle_since_s + wait_s,
		.devices_in_round = devices_in_round,
	};

	if (test_case->only_observes)
		gates_observe(&runner->gates, station->device);
	station_start(station, runner->inventory, &step, &job);
}

static void start_only_step(void *runner, const struct test_case *test_case,
			    struct station *station)
{
	/* A killed worker holds its device's memory until it is gone. */
	children_reap();
	start_step(runner, test_case, station, 1, 1);
}

/* After any other verdict, more rounds would add nothing. */
static void keep_passed(GPtrArray *stations)
{
	for (guint i = stations->len; i-- > 0;) {
		if (((struct station *)g_ptr_array_index(stations, i))->verdict != VERDICT_PASS)
			g_ptr_array_remove_index(stations, i);
	}
}

/* Keeps the stations that passed, and returns their rates. */
static GArray *run_steps(struct runner *runner, const struct test_case *test_case,
			 GPtrArray *stations, uint64_t round)
{
	GArray *rates = sibling_rates_new();

	/* A killed worker holds its device's memory until it is gone. */
	children_reap();
	for (guint i = 0; i < stations->len && !interrupt_signal(); i++) {
		struct station *station = g_ptr_array_index(stations, i);

		if (history_has(runner->options->history, test_case->name, round, station->device,
				&station->verdict))
			continue;
		start_step(runner, test_case, station, round, stations->len);
		if (!test_case->schedule.parallel)
			wait_until_idle(runner);
	}
	wait_until_idle(runner);
	runner->idle_since_s = clock_now_s();
	for (guint i = 0; i < stations->len; i++) {
		struct station *station = g_ptr_array_index(stations, i);

		if (station->verdict == VERDICT_PASS)
			g_array_append_vals(rates, station->rates->data, station->rates->len);
		g_array_set_size(station->rates, 0);
	}
	keep_passed(stations);
	events_emit(runner->events,
		    &(struct event){ .kind = EVENT_ROUND_END, .text = test_case->name });
	return rates;
}

static void fail_lag(struct runner *runner, const struct test_case *test_case,
		     const struct lag *lag, uint64_t round)
{
	struct station *station = runner->stations;
	g_autofree char *text = lag_text(lag);
	g_autoptr(GError) problem = NULL;

	while (station->device != lag->rate.device)
		station++;

	const struct step_info step = next_step(runner, test_case, station, round);

	set_problem(&problem, CODE_LAGGING, "%s, and it was behind in the round before", text);
	station_condemn(station, &step, problem, lag_evidence(lag));
}

/* One slow round may be chance, so all devices run again, under the same conditions. */
static void run_round(struct runner *runner, const struct test_case *test_case, GPtrArray *stations,
		      uint64_t round)
{
	const struct usual_rates *baseline = runner->options->baseline;
	g_autoptr(GArray) earlier = run_steps(runner, test_case, stations, round);
	g_autoptr(GArray) first = lags_find(earlier, test_case->name, baseline);
	g_autoptr(GArray) second = NULL;

	if (lags_break_limit(first, NULL) && !interrupt_signal()) {
		g_autoptr(GArray) rates = run_steps(runner, test_case, stations, round);

		sibling_rates_fill_in(rates, earlier);
		second = lags_find(rates, test_case->name, baseline);
	}
	for (guint i = 0; i < first->len; i++) {
		const struct lag *lag = &g_array_index(first, struct lag, i);
		g_autofree char *text = lag_text(lag);

		if (!second || !lag->is_over_limit || !lags_break_limit(second, lag))
			events_emit_warning(runner->events, "[%u] %s: %s%s",
					    lag->rate.device->index, test_case->name, text,
					    lag->is_over_limit ? ", but only in one round" : "");
	}
	for (guint i = 0; second && i < second->len; i++) {
		const struct lag *lag = &g_array_index(second, struct lag, i);

		if (lag->is_over_limit && lags_break_limit(first, lag))
			fail_lag(runner, test_case, lag, round);
	}
	keep_passed(stations);
}

static void report_for_case(const struct runner *runner, const struct test_case *test_case,
			    enum code code, const char *reason)
{
	g_autofree char *message =
		test_case->origin
			? g_strdup_printf("%s: %s: %s", test_case->origin, test_case->name, reason)
			: g_strdup_printf("%s: %s", test_case->name, reason);

	events_emit_problem(runner->events, code, message);
}

static void mark_case(const struct runner *runner, const struct test_case *test_case,
		      enum event_kind kind)
{
	const struct case_info info = { test_case->name, test_case->module, test_case->settings,
					interrupt_signal() != 0 };

	events_emit(runner->events, &(struct event){ .kind = kind, .case_info = &info });
}

/* Returns the stations that the case is to run on. */
static GPtrArray *choose_stations(const struct runner *runner, const struct test_case *test_case)
{
	const struct schedule *schedule = &test_case->schedule;
	g_autoptr(GError) error = NULL;
	GPtrArray *stations = g_ptr_array_new();
	bool selects_any = false;

	for (size_t i = 0; i < runner->station_count; i++) {
		struct station *station = &runner->stations[i];

		if (!schedule_includes(schedule, station->device))
			continue;
		selects_any = true;
		/* A second claim would take our own worker for someone's job. */
		if (!station->is_set_aside && !(test_case->claims_gpu && station->is_claimed))
			g_ptr_array_add(stations, station);
	}
	if (!schedule_devices_exist(schedule, runner->inventory->devices, &error))
		report_for_case(runner, test_case, problem_code(error), error->message);
	else if (!selects_any)
		report_for_case(runner, test_case, CODE_NOT_SELECTED,
				"its device, device_index and deviceid keys select no device "
				"under test");
	return stations;
}

/* Gives up the locks that no later case needs. Returns whether any device is still in play. */
static bool review_stations(struct runner *runner)
{
	g_array_set_size(runner->in_play, 0);
	for (size_t i = 0; i < runner->station_count; i++) {
		struct station *station = &runner->stations[i];

		if (station->is_set_aside) {
			child_kill(&station->worker);
			background_stop(&runner->background, station->device);
		} else {
			g_array_append_vals(runner->in_play, station->device, 1);
		}
		if (station->is_set_aside || !station->is_claimed)
			gpu_lock_release(&station->lock);
		station->peers = runner->in_play;
	}
	return runner->in_play->len > 0;
}

static void run_case(struct runner *runner, const struct test_case *test_case)
{
	const uint64_t rounds = test_case->schedule.rounds;

	mark_case(runner, test_case, EVENT_CASE_START);

	g_autoptr(GPtrArray) stations = choose_stations(runner, test_case);

	if (test_case->watch) {
		if (!background_run_watch(&runner->background, test_case, stations) &&
		    stations->len)
			report_for_case(runner, test_case, CODE_NOT_SELECTED,
					"there is no watch to stop");
		g_ptr_array_set_size(stations, 0);
	}
	lock_gpus(runner, test_case, stations);
	/* A GPU in exclusive mode would refuse a peer's worker while its own has it open. */
	for (guint i = 0; test_case->uses_peers && test_case->needs_own_worker && i < stations->len;
	     i++)
		child_kill(&((struct station *)g_ptr_array_index(stations, i))->worker);
	for (uint64_t round = 1;
	     stations->len && !interrupt_signal() && (rounds == 0 || round <= rounds); round++)
		run_round(runner, test_case, stations, round);
	review_stations(runner);
	mark_case(runner, test_case, EVENT_CASE_END);
}

static void run_on_host(struct runner *runner, const struct test_case *test_case)
{
	mark_case(runner, test_case, EVENT_CASE_START);
	background_run_on_host(&runner->background, test_case);
	mark_case(runner, test_case, EVENT_CASE_END);
}

/* Those with a schedule go first and in order; the others are then spread over the GPUs. */
static void run_all(struct runner *runner, const GPtrArray *cases, double end_s)
{
	const struct spread_host host = { runner->stations, runner->station_count, runner->events,
					  start_only_step,  hear_children,	   runner };
	g_autoptr(GPtrArray) unplaced = g_ptr_array_new();

	for (guint i = 0; i < cases->len && !interrupt_signal() && clock_now_s() < end_s; i++) {
		struct test_case *test_case = g_ptr_array_index(cases, i);

		if (test_case->runs_on_host)
			run_on_host(runner, test_case);
		else if (runner->station_count == 0)
			continue;
		else if (!test_case->any_gpus)
			run_case(runner, test_case);
		else if (!history_has(runner->options->history, test_case->name, 1, NULL, NULL))
			g_ptr_array_add(unplaced, test_case);
	}
	spread_cases(unplaced, &host);
}

/* A device that has failed gets no more rotations. */
static void rotate(struct runner *runner, const GPtrArray *cases, struct rotation *rotation)
{
	/* Cases that take no time would otherwise fill the disk. */
	const double shortest_rotation_s = 1;
	const double end_s = clock_now_s() + rotation->duration_s;

	do {
		const double next_s = fmin(clock_now_s() + shortest_rotation_s, end_s);

		rotation->begin(rotation, runner->rotation);
		run_all(runner, cases, runner->rotation ? end_s : (double)INFINITY);
		background_stop(&runner->background, NULL);
		runner->rotation++;
		for (size_t i = 0; i < runner->station_count; i++)
			runner->stations[i].is_set_aside |= runner->stations[i].has_failed;
		while (clock_now_s() < next_s && !interrupt_signal())
			hear_children(runner);
	} while (review_stations(runner) && clock_now_s() < end_s && !interrupt_signal());
}

static void refuse_unused_baseline(const struct runner *runner)
{
	bool is_met = false;
	bool is_missed = false;

	for (size_t i = 0; i < runner->station_count; i++) {
		is_met |= runner->stations[i].has_met_baseline;
		is_missed |= runner->stations[i].has_missed_baseline;
	}
	if (is_missed && !is_met && !interrupt_signal())
		events_emit_problem(runner->events, CODE_BAD_INPUT,
				    "the baseline shares no rate with this run; it must be of the "
				    "same model and actions");
}

void run_cases(const GPtrArray *cases, struct inventory *inventory, const GArray *devices,
	       const struct run_options *options, struct event_stream *events)
{
	const guint count = devices->len;
	g_autofree struct station *stations = g_new0(struct station, count);
	g_autoptr(GArray) in_play = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	struct runner runner = {
		.in_play = in_play,
		.inventory = inventory,
		.options = options,
		.events = events,
		.stations = stations,
		.station_count = count,
		.steps_started = options->history ? options->history->steps->len : 0,
		.idle_since_s = inventory->start_s,
	};

	for (guint i = 0; i < cases->len; i++)
		runner.has_work |= !only_prepares(g_ptr_array_index(cases, i));
	gates_start(&runner.gates, devices, options, events);
	for (guint i = 0; i < count; i++)
		stations[i] = (struct station){
			.device = &g_array_index(devices, struct device_info, i),
			.devices = devices,
			.gate = &runner.gates.each[i],
			.rates = sibling_rates_new(),
			.options = options,
			.events = events,
		};
	runner.background = (struct background){
		.stations = g_ptr_array_new(),
		.devices = devices,
		.turns = stations,
		.options = options,
		.events = events,
		.steps_started = &runner.steps_started,
		.start = start_only_step,
		.hear = hear_children,
		.runner = &runner,
	};
	if (options->rotation)
		rotate(&runner, cases, options->rotation);
	else
		run_all(&runner, cases, (double)INFINITY);
	background_stop(&runner.background, NULL);
	g_ptr_array_unref(runner.background.stations);
	gates_finish(&runner.gates, &runner.steps_started);
	refuse_unused_baseline(&runner);
	for (guint i = 0; i < count; i++) {
		child_kill(&stations[i].worker);
		gpu_lock_release(&stations[i].lock);
		g_array_unref(stations[i].rates);
	}
}
