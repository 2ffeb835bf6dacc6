#include "report/console.h"

#include "base/text.h"
#include "report/link_matrix.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
	BAR_CELLS = 16,
	LIVE_NAME_CHARACTERS = 18,
	REPEATED_FAILURES = 20,
};

void console_line(FILE *file, const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	g_autofree char *printable = text_printable(text);

	/* Keeps the two streams in order where they share a terminal or a log. */
	if (file != stdout)
		fflush(stdout);
	fprintf(file, "%s\n", printable);
}

void console_problem(enum code code, const char *message)
{
	const struct code_facts *facts = code_facts(code);

	console_line(stderr, "gpuvet: %s (%s): %s", verdict_name(facts->verdict), facts->name,
		     message);
	if (facts->next_step)
		console_line(stderr, "  next: %s", facts->next_step);
}

int console_error(const GError *error)
{
	console_problem(problem_code(error), error->message);
	return EXIT_ERROR;
}

void console_warning(const char *message)
{
	console_line(stderr, "gpuvet: warning: %s", message);
}

void console_warnings(const GPtrArray *messages)
{
	for (guint i = 0; i < messages->len; i++)
		console_warning(g_ptr_array_index(messages, i));
}

static char *step_label(const struct step_info *step)
{
	if (step->device->index == HOST_INDEX)
		return g_strdup(step->name);
	if (step->rounds == 1)
		return g_strdup_printf("[%u] %s", step->device->index, step->name);
	return g_strdup_printf("[%u] %s, round %" PRIu64, step->device->index, step->name,
			       step->round);
}

static void append_quantity(GString *line, const struct quantity *quantity)
{
	if (isfinite(quantity->value))
		g_string_append_printf(line, "  %.*f %s", quantity->value < 100 ? 1 : 0,
				       quantity->value, quantity->unit);
}

static void append_sensors(GString *line, const struct sensors *sensors)
{
	if (isfinite(sensors->power_w))
		g_string_append_printf(line, "  %.0f W", sensors->power_w);
	if (isfinite(sensors->temperature_c))
		g_string_append_printf(line, "  %.0f C", sensors->temperature_c);
}

static void append_bar(GString *line, double elapsed_s, double remaining_s)
{
	const double done = elapsed_s / fmax(elapsed_s + remaining_s, 1e-9);
	const uint64_t seconds = (uint64_t)ceil(fmin(remaining_s, 1e9));

	g_string_append(line, " [");
	for (int cell = 0; cell < BAR_CELLS; cell++)
		g_string_append_c(line, cell + 0.5 < done * BAR_CELLS ? '#' : '.');
	g_string_append_printf(line, "] %3.0f%%  ETA ", floor(done * 100));
	if (seconds >= 3600)
		g_string_append_printf(line, "%" PRIu64 ":%02" PRIu64, seconds / 3600,
				       seconds / 60 % 60);
	else
		g_string_append_printf(line, "%" PRIu64, seconds / 60);
	g_string_append_printf(line, ":%02" PRIu64, seconds % 60);
}

static void show_progress(struct console *console, const struct event *event)
{
	g_autofree char *name = text_printable(event->step->name);
	g_autoptr(GString) line = g_string_new(NULL);

	if (g_utf8_strlen(name, -1) > LIVE_NAME_CHARACTERS)
		*g_utf8_offset_to_pointer(name, LIVE_NAME_CHARACTERS) = '\0';
	if (event->step->device->index != HOST_INDEX)
		g_string_printf(line, "[%u] ", event->step->device->index);
	g_string_append(line, name);
	if (isfinite(event->remaining_s))
		append_bar(line, event->step_elapsed_s, event->remaining_s);
	else
		g_string_append_printf(line, ": %s", event->text);
	append_quantity(line, &event->quantity);
	append_sensors(line, &event->sensors);
	live_view_set(&console->live, event->step->id, line->str);
}

static void show_sample(const struct event *event)
{
	g_autofree char *label = step_label(event->step);
	g_autoptr(GString) line = g_string_new(NULL);

	const bool is_rate = strcmp(event->quantity.name, "rate") == 0;

	if (!is_rate)
		g_string_printf(line, "  %s", event->quantity.name);
	append_quantity(line, &event->quantity);
	if (is_rate)
		append_sensors(line, &event->sensors);
	console_line(stdout, "%s: %.1f s%s", label, event->step_elapsed_s, line->str);
}

static void show_text(const struct event *event)
{
	if (!event->step) {
		console_warning(event->text);
		return;
	}
	g_autofree char *label = step_label(event->step);

	console_line(stdout, "%s: %s%s", label, event->kind == EVENT_WARNING ? "warning: " : "",
		     event->text);
}

char *console_device_identity(const struct device_info *device)
{
	const char *const facts[] = { device->pci_address, device->uuid };
	GString *identity = g_string_new(device->name);

	for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
		if (*facts[i])
			g_string_append_printf(identity, ", %s", facts[i]);
	}
	return g_string_free(identity, FALSE);
}

static void show_run_start(struct console *console, const struct run_info *run)
{
	console->has_devices = run->devices->len > 0;
	if (console->has_devices)
		console_line(stdout, "gpuvet %s on %s, seed %" PRIu64, GPUVET_VERSION,
			     g_get_host_name(), run->seed);
	for (guint i = 0; i < run->devices->len; i++) {
		const struct device_info *device =
			&g_array_index(run->devices, struct device_info, i);
		g_autofree char *identity = console_device_identity(device);

		console_line(stdout, "[%u] %s", device->index, identity);
	}
}

void console_verdict(const struct console *console, enum verdict verdict)
{
	static const int colours[VERDICT_COUNT] = {
		[VERDICT_SKIP] = 36,
		[VERDICT_PASS] = 32,
		[VERDICT_ERROR] = 33,
		[VERDICT_FAIL] = 31,
	};
	g_autofree char *word = g_ascii_strup(verdict_name(verdict), -1);

	if (console->has_colour)
		printf("\033[1;%dm%s\033[0m", colours[verdict], word);
	else
		fputs(word, stdout);
}

char *console_evidence_text(json_t *evidence)
{
	GString *line = g_string_new(NULL);
	const char *key = NULL;
	json_t *value = NULL;

	json_object_foreach(evidence, key, value)
	{
		g_string_append_printf(line, "%s%s ", line->len ? ", " : "", key);
		if (json_is_string(value))
			g_string_append(line, json_string_value(value));
		else
			g_string_append_printf(line, "%.15g", json_number_value(value));
	}
	return g_string_free(line, FALSE);
}

static void show_evidence(json_t *evidence)
{
	g_autofree char *text = console_evidence_text(evidence);

	if (*text)
		console_line(stdout, "  evidence: %s", text);
}

static void show_outcome(struct console *console, const struct event *event)
{
	const struct outcome *outcome = event->outcome;
	const struct code_facts *facts = code_facts(outcome->code);

	if (!event->step) {
		console_problem(outcome->code, outcome->message);
		if (facts->verdict >= VERDICT_ERROR && console->failures->len < REPEATED_FAILURES)
			g_ptr_array_add(console->failures, g_strdup(facts->name));
		return;
	}
	g_autofree char *label = step_label(event->step);
	g_autofree char *identity = console_device_identity(event->step->device);

	/* The host counts as one. */
	console->has_devices = true;
	live_view_set(&console->live, event->step->id, NULL);
	console_verdict(console, facts->verdict);
	if (facts->verdict == VERDICT_PASS)
		console_line(stdout, " %s: %s", label, outcome->message);
	else
		console_line(stdout, " %s: %s: %s", label, facts->name, outcome->message);
	if (facts->verdict < VERDICT_ERROR)
		return;
	if (console->failures->len < REPEATED_FAILURES)
		g_ptr_array_add(console->failures, g_strdup_printf("%s: %s", label, facts->name));
	console_line(stdout, "  device:   %s", identity);
	show_evidence(outcome->evidence);
	if (outcome_next_step(outcome))
		console_line(stdout, "  next:     %s", outcome_next_step(outcome));
	if (outcome->replay)
		console_line(stdout, "  replay:   %s", outcome->replay);
}

static void show_run_end(const struct console *console, const struct run_totals *totals)
{
	static const char *const words[VERDICT_COUNT] = {
		[VERDICT_SKIP] = "skipped",
		[VERDICT_PASS] = "passed",
		[VERDICT_ERROR] = "not tested",
		[VERDICT_FAIL] = "failed",
	};
	const char *separator = ": ";
	uint64_t outcomes = 0;

	/* A run that never began has said why already. */
	if (!console->has_devices)
		return;
	console_verdict(console, totals->verdict);
	for (size_t verdict = VERDICT_COUNT; verdict-- > 0;) {
		if (!totals->counts[verdict])
			continue;
		printf("%s%" PRIu64 " %s", separator, totals->counts[verdict], words[verdict]);
		separator = ", ";
		outcomes += totals->counts[verdict];
	}
	puts(totals->verdict == VERDICT_SKIP ? "; nothing was checked" : "");
	for (guint i = 0; outcomes > 1 && i < console->failures->len; i++)
		console_line(stdout, "  %s", (const char *)g_ptr_array_index(console->failures, i));
}

static void take(struct event_sink *sink, const struct event *event)
{
	struct console *console = (struct console *)sink;

	live_view_erase(&console->live);
	switch (event->kind) {
	case EVENT_RUN_START:
		show_run_start(console, event->run);
		break;
	case EVENT_NOTE:
	case EVENT_WARNING:
		show_text(event);
		break;
	case EVENT_FINDING: /* The outcome tells of it. */
		break;
	case EVENT_PROGRESS:
		if (console->is_live)
			show_progress(console, event);
		break;
	case EVENT_SAMPLE:
		if (!console->is_live && !event->step->is_watch)
			show_sample(event);
		break;
	case EVENT_OUTCOME:
		show_outcome(console, event);
		break;
	case EVENT_RUN_END:
		show_run_end(console, event->totals);
		break;
	case EVENT_MEASUREMENT:
		if (event->link && event->link->is_headline)
			link_matrix_add(console->links, event->link, event->quantity.value);
		break;
	case EVENT_ROUND_END:
		link_matrix_print(console->links, event->text);
		break;
	case EVENT_STEP_START:
	case EVENT_SENSORS:
	case EVENT_HEALTH:
	case EVENT_CASE_START:
	case EVENT_CASE_END:
		break;
	}
	if (console->is_live)
		live_view_draw(&console->live);
	fflush(stdout);
}

bool console_is_live(void)
{
	return isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool console_wants_colour(void)
{
	const char *no_colour = g_getenv("NO_COLOR");

	return console_is_live() && !(no_colour && *no_colour);
}

void console_init(struct console *console)
{
	*console = (struct console){
		.sink.take = take,
		.is_live = console_is_live(),
		.has_colour = console_wants_colour(),
		.links = link_matrix_new(),
		.failures = g_ptr_array_new_with_free_func(g_free),
	};
	live_view_init(&console->live);
	/* One write for each redraw, which does not flicker. */
	setvbuf(stdout, NULL, _IOFBF, 0);
}

void console_clear(struct console *console)
{
	live_view_clear(&console->live);
	g_ptr_array_unref(console->failures);
	g_array_unref(console->links);
	*console = (struct console){ 0 };
}
