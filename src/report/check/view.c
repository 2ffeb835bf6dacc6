#include "report/check/view.h"

#include "base/clock.h"
#include "report/check/answer.h"

#include <inttypes.h>
#include <string.h>

static const double between_progress_s = 600;

static bool are_alike(const struct device_info *a, const struct device_info *b)
{
	return strcmp(a->name, b->name) == 0 && strcmp(a->driver, b->driver) == 0;
}

/* Neighbours of one model share a line. */
static void print_heading(const struct check_view *view, const struct run_info *run)
{
	const struct device_info *devices = (const void *)run->devices->data;

	console_line(stdout, "gpuvet %s: %s on %s, seed %" PRIu64, GPUVET_VERSION, view->level,
		     g_get_host_name(), run->seed);
	for (guint first = 0, end = 0; first < run->devices->len; first = end) {
		putchar('[');
		for (; end < run->devices->len && are_alike(&devices[first], &devices[end]); end++)
			printf("%s%u", end > first ? " " : "", devices[end].index);
		console_line(stdout, "] %s%s%s", devices[first].name,
			     *devices[first].driver ? ", " : "", devices[first].driver);
	}
}

/* Someone who follows a run of hours should not wait for its end to hear of a fault. */
static void print_news(struct check_view *view, const struct event *event, guint known_problems)
{
	const double minutes = (clock_now_s() - view->start_s) / 60;

	if (view->record.problems->len > known_problems && event->step)
		console_line(stdout, "after %.0f min: [%u] %s: %s", minutes,
			     event->step->device->index, event->step->name,
			     code_facts(event->outcome->code)->name);
	if (clock_now_s() < view->progress_due_s)
		return;
	view->progress_due_s = clock_now_s() + between_progress_s;
	console_line(stdout, "after %.0f min of %.0f; problems so far: %u", minutes,
		     view->duration_s / 60, view->record.problems->len);
}

static void print_answer(const struct check_view *view)
{
	g_autofree char *conclusion = check_conclusion(&view->record);

	if (!view->is_brief) {
		check_print_details(&view->record, &view->console);
		putchar('\n');
	}
	console_verdict(&view->console, view->record.totals.verdict);

	const bool fits = strlen("ERROR : ") + strlen(view->level) + strlen(conclusion) <= 80;

	console_line(stdout, " %s: %s", fits ? view->level : "check", conclusion);
}

static void take(struct event_sink *sink, const struct event *event)
{
	struct check_view *view = (struct check_view *)sink;
	struct console *console = &view->console;
	const guint known_problems = view->record.problems->len;

	check_record_take(&view->record, event);
	if (view->is_brief) {
		/* A code alone would not say what is wrong with the input or the driver. */
		if (view->record.problems->len > known_problems && !event->step)
			console_problem(event->outcome->code, event->outcome->message);
		if (event->kind == EVENT_RUN_END)
			print_answer(view);
		return;
	}
	if (event->kind == EVENT_PROGRESS) {
		console->sink.take(&console->sink, event);
		return;
	}
	live_view_erase(&console->live);
	if (event->kind == EVENT_OUTCOME && event->step)
		live_view_set(&console->live, event->step->id, NULL);
	if (event->kind == EVENT_RUN_START)
		print_heading(view, event->run);
	else if (event->kind == EVENT_RUN_END)
		print_answer(view);
	else if (view->duration_s > 0)
		print_news(view, event, known_problems);
	live_view_draw(&console->live);
	fflush(stdout);
}

void check_view_init(struct check_view *view, const char *level, bool is_brief, double duration_s)
{
	*view = (struct check_view){
		.sink.take = take,
		.level = level,
		.is_brief = is_brief,
		.duration_s = duration_s,
		.start_s = clock_now_s(),
		.progress_due_s = clock_now_s() + between_progress_s,
	};
	console_init(&view->console);
	view->console.has_colour &= !is_brief;
	check_record_init(&view->record);
}

void check_view_clear(struct check_view *view)
{
	check_record_clear(&view->record);
	console_clear(&view->console);
}
