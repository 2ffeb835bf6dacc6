#include "runner/background.h"

#include "base/clock.h"
#include "runner/interrupt.h"

#include <string.h>

static struct station *start(struct background *background, const struct test_case *test_case,
			     const struct device_info *device)
{
	struct station *station = g_new(struct station, 1);

	*station = (struct station){
		.device = device,
		.devices = background->devices,
		.options = background->options,
		.events = background->events,
	};
	g_ptr_array_add(background->stations, station);
	background->start(background->runner, test_case, station);
	return station;
}

/* NULL for the host. */
static struct station *turn_of(const struct background *background, const struct station *station)
{
	for (guint i = 0; i < background->devices->len; i++) {
		if (background->turns[i].device == station->device)
			return &background->turns[i];
	}
	return NULL;
}

static void discard(struct background *background, struct station *station)
{
	struct station *turn = turn_of(background, station);

	if (turn)
		turn->has_failed |= station->has_failed;
	g_ptr_array_remove(background->stations, station);
	child_kill(&station->worker);
	g_free(station);
}

void background_hear(struct background *background)
{
	/* A worker that never pauses must not keep the parent from the others. */
	const int most_messages = 256;

	for (guint i = 0; i < background->stations->len; i++) {
		struct station *station = g_ptr_array_index(background->stations, i);
		enum child_news news = CHILD_MESSAGE;

		for (int heard = 0;
		     station->is_busy && news == CHILD_MESSAGE && heard < most_messages; heard++) {
			news = child_news_now(&station->worker);
			if (news == CHILD_DIED && interrupt_signal())
				station_interrupt(station, interrupt_signal());
			else
				station_hear(station, news);
		}
		if (!station->is_busy && station->verdict == VERDICT_FAIL &&
		    station->test_case->failed_watch_ends_run)
			interrupt_for_watch();
	}
}

void background_run_on_host(struct background *background, const struct test_case *test_case)
{
	static const struct device_info host = { .index = HOST_INDEX, .name = "the host" };
	struct station *station = start(background, test_case, &host);

	while (station->is_busy && !interrupt_signal())
		background->hear(background->runner);
	if (station->is_busy)
		station_interrupt(station, interrupt_signal());
	discard(background, station);
}

/* A watch may open its device as it ends, which a GPU in exclusive mode lets one process do. */
static void make_way_for(const struct background *background, const GPtrArray *watches)
{
	for (guint i = 0; i < watches->len; i++)
		child_kill(&turn_of(background, g_ptr_array_index(watches, i))->worker);
	if (watches->len && !interrupt_signal())
		children_reap();
}

/* Returns them, ended. With no `stopper` it stops those of every module, and likewise `device`. */
static GPtrArray *stop_watches(struct background *background, const struct test_case *stopper,
			       const struct device_info *device)
{
	/* An interrupt must be answered, but what a watch has seen is worth a moment. */
	const double grace_s = 0.5;
	GPtrArray *stopped = g_ptr_array_new();
	double interrupted_s = 0;

	for (guint i = 0; i < background->stations->len; i++) {
		struct station *station = g_ptr_array_index(background->stations, i);

		if ((!stopper || strcmp(station->test_case->module, stopper->module) == 0) &&
		    (!device || station->device == device))
			g_ptr_array_add(stopped, station);
	}
	make_way_for(background, stopped);
	for (guint i = 0; i < stopped->len; i++) {
		struct station *station = g_ptr_array_index(stopped, i);
		struct message stop = { .kind = MESSAGE_STOP,
					.code = interrupt_signal() ? CODE_INTERRUPTED : CODE_PASS };

		g_strlcpy(stop.text, (stopper ? stopper : station->test_case)->name,
			  sizeof(stop.text));
		if (station->is_busy)
			message_send(station->worker.socket, &stop);
	}
	for (guint i = 0; i < stopped->len; i++) {
		struct station *station = g_ptr_array_index(stopped, i);

		while (station->is_busy) {
			if (interrupt_signal() && interrupted_s == 0)
				interrupted_s = clock_now_s();
			background->hear(background->runner);
			if (station->is_busy && interrupted_s > 0 &&
			    clock_now_s() - interrupted_s > grace_s)
				station_interrupt(station, interrupt_signal());
		}
	}
	return stopped;
}

/* The stopping case shares the watch's verdict, since readers look for it there too. */
static void report_stop(const struct background *background, const struct test_case *stopper,
			const struct station *watch)
{
	const struct step_info step = {
		.id = (*background->steps_started)++,
		.name = stopper->name,
		.module = stopper->module,
		.device = watch->device,
		.round = 1,
		.rounds = 1,
	};
	g_autofree char *message = g_strdup_printf("ended the watch of %s", watch->test_case->name);
	const struct outcome outcome = { .code = watch->code, .message = message };
	struct event event = { .kind = EVENT_STEP_START,
			       .step = &step,
			       .sensors = SENSORS_UNKNOWN };

	events_emit(background->events, &event);
	event.kind = EVENT_OUTCOME;
	event.outcome = &outcome;
	events_emit(background->events, &event);
}

bool background_run_watch(struct background *background, const struct test_case *test_case,
			  const GPtrArray *selected)
{
	const double acts_s = clock_now_s() + (double)test_case->schedule.wait_ms / 1000;

	while (clock_now_s() < acts_s && !interrupt_signal())
		background->hear(background->runner);

	g_autoptr(GPtrArray) stopped = stop_watches(background, test_case, NULL);

	for (guint i = 0; i < stopped->len; i++) {
		if (test_case->watch == WATCH_STOPS)
			report_stop(background, test_case, g_ptr_array_index(stopped, i));
		discard(background, g_ptr_array_index(stopped, i));
	}
	if (test_case->watch == WATCH_STOPS)
		return stopped->len > 0;
	for (guint i = 0; i < selected->len && !interrupt_signal(); i++)
		start(background, test_case,
		      ((const struct station *)g_ptr_array_index(selected, i))->device);
	for (guint i = 0; i < background->stations->len; i++) {
		const struct station *station = g_ptr_array_index(background->stations, i);

		while (station->is_busy && !station->is_detached && !interrupt_signal())
			background->hear(background->runner);
	}
	background_hear(background);
	return true;
}

void background_stop(struct background *background, const struct device_info *device)
{
	g_autoptr(GPtrArray) stopped = stop_watches(background, NULL, device);

	for (guint i = 0; i < stopped->len; i++)
		discard(background, g_ptr_array_index(stopped, i));
}
