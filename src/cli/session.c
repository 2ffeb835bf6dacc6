#include "cli/session.h"

#include "base/output.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/transcript.h"
#include "report/console.h"
#include "results/history.h"
#include "results/results_file.h"
#include "runner/interrupt.h"
#include "runner/runner.h"
#include "runner/selection.h"

#include <inttypes.h>
#include <unistd.h>

static void emit_input_problems(struct event_stream *events, const struct session *session)
{
	for (guint i = 0; i < session->warnings->len; i++)
		events_emit_warning(events, "%s",
				    (const char *)g_ptr_array_index(session->warnings, i));
	if (session->refusal)
		events_emit_problem(events, problem_code(session->refusal),
				    session->refusal->message);
	for (guint i = 0; session->errors && i < session->errors->len; i++)
		events_emit_problem(events, CODE_BAD_INPUT, g_ptr_array_index(session->errors, i));
}

static void emit_missing_gpus(struct event_stream *events, const struct inventory *inventory,
			      bool names_devices)
{
	for (size_t i = 0; i < inventory->probe_count; i++) {
		g_autoptr(GError) error = NULL;

		if (inventory_matches_bus(inventory, i, &error))
			continue;
		/* Whoever names devices asks for a verdict on those alone. */
		if (names_devices)
			events_emit_warning(events, "%s", error->message);
		else
			events_emit_problem(events, problem_code(error), error->message);
	}
}

static void emit_gpu_count(struct event_stream *events, guint found, uint64_t expected)
{
	g_autofree char *message =
		g_strdup_printf("the runtime sees %u GPU%s, not the expected %" PRIu64, found,
				plural_s(found), expected);

	if (found < expected)
		events_emit_problem(events, CODE_GPU_MISSING, message);
	else if (found > expected)
		events_emit_warning(events, "%s", message);
}

/* A pass would read as proof, either that the GPU is sound or that the checks work. */
static void refuse_idle_injection(struct event_stream *events, const struct run_options *options)
{
	const uint64_t *counts = events->totals.counts;

	if (options->inject != INJECT_NONE && !counts[VERDICT_FAIL] && !counts[VERDICT_ERROR] &&
	    !interrupt_signal())
		events_emit_problem(
			events, CODE_USAGE,
			"no case caught a fault of --inject, so this run shows nothing; "
			"choose cases of gpuvet's own that compare data");
}

static bool needs_devices(const GPtrArray *cases)
{
	for (guint i = 0; i < cases->len; i++) {
		if (!((const struct test_case *)g_ptr_array_index(cases, i))->runs_on_host)
			return true;
	}
	return false;
}

static void probe_and_run(const struct session *session, const struct run_options *options,
			  const char *command_line, struct event_stream *events)
{
	g_autoptr(GError) probe_error = NULL;
	g_autoptr(GError) selection_error = NULL;
	g_autoptr(GArray) devices = NULL;
	struct inventory inventory;

	inventory_init(&inventory);
	if (needs_devices(session->cases)) {
		inventory_probe(&inventory, options);
		inventory_is_whole(&inventory, &probe_error);
	}
	if (inventory.devices->len)
		devices = select_devices(inventory.devices, options->devices, &selection_error);
	if (devices && session->narrow)
		session->narrow(session->cases, devices, &selection_error);
	if (!devices)
		devices = g_array_new(FALSE, FALSE, sizeof(struct device_info));

	const struct run_info run = { command_line, options->seed, devices, session->job, NULL };

	events_emit(events, &(struct event){ .kind = EVENT_RUN_START, .run = &run });
	if (options->history)
		history_replay(options->history, session->warnings, events);
	emit_input_problems(events, session);
	if (probe_error)
		events_emit_problem(events, problem_code(probe_error), probe_error->message);
	emit_missing_gpus(events, &inventory,
			  (options->devices && !session->chose_devices) || session->names_devices);
	if (session->expected_gpus && needs_devices(session->cases) && !interrupt_signal())
		emit_gpu_count(events, inventory.devices->len, session->expected_gpus);
	if (selection_error)
		events_emit_problem(events, problem_code(selection_error),
				    selection_error->message);
	if (!selection_error || devices->len)
		run_cases(session->cases, &inventory, devices, options, events);
	inventory_clear(&inventory);

	const unsigned stuck = children_reap();

	if (stuck)
		events_emit_warning(
			events,
			"%u killed worker%s still in the driver; if that lasts, reboot the node",
			stuck, stuck == 1 ? " is" : "s are");
}

/* A passing run that was not asked for results leaves none behind. */
static int close_results(struct results_file *results, bool was_asked_for, int status, FILE *out)
{
	g_autoptr(GError) error = NULL;
	const bool is_whole = results_file_close(results, &error);
	g_autofree char *path = g_steal_pointer(&results->path);

	if (!was_asked_for && status == EXIT_PASS) {
		output_remove(path, NULL);
		return status;
	}
	if (!is_whole) {
		console_error(error);
		return status == EXIT_PASS ? EXIT_ERROR : status;
	}
	if (!was_asked_for)
		console_line(out, "results: %s", path);
	return status;
}

static int run_and_keep(const struct session *session, const struct run_options *options,
			char **arguments, const char *results_path, struct transcript *transcript)
{
	g_autofree char *command_line = command_as_typed(arguments);
	struct results_file results = { 0 };
	struct event_stream events = { .expects_unsupported = session->expects_unsupported,
				       .plants_faults = options->inject != INJECT_NONE };
	struct console console;
	g_autoptr(GError) error = NULL;

	/* With no case to run, the message is all that there is to keep. */
	if ((results_path || session->cases->len) &&
	    results_file_open(&results, results_path, &error)) {
		events.sinks[0] = &results.writer.sink;
	} else if (results_path) {
		return console_error(error);
	} else if (error) {
		/* A read-only home is no reason not to test the node. */
		console_warning(error->message);
	}
	console_init(&console);
	events.sinks[1] = session->view ? session->view : &console.sink;
	events.sinks[2] = session->watcher;
	events.sinks[3] = transcript_next_run(transcript);
	interrupt_watch();
	interrupt_stalled_streams();
	probe_and_run(session, options, command_line, &events);
	refuse_idle_injection(&events, options);
	/* Before the verdict, so that the screen and the reports agree with the exit status. */
	if (results_path && results.writer.write_errno) {
		events.sinks[0] = NULL;
		results_file_close(&results, &error);
		g_clear_pointer(&results.path, g_free);
		events_emit_problem(&events, problem_code(error), error->message);
	}

	const struct run_totals *totals = events_end(&events, options->strict, interrupt_signal());
	const int status = session->may_skip_all && totals->verdict == VERDICT_SKIP
				   ? EXIT_PASS
				   : totals->exit_status;

	console_clear(&console);
	return results.path ? close_results(&results, results_path != NULL, status,
					    session->view ? stderr : stdout)
			    : status;
}

static int (*diversion)(const struct session *session);

void session_divert(int (*instead)(const struct session *session))
{
	diversion = instead;
}

int session_run(const struct session *session, const struct run_options *options, char **arguments,
		const char *results_path)
{
	g_autoptr(GError) error = NULL;
	struct transcript own;

	if (diversion)
		return diversion(session);
	if (session->transcript)
		return run_and_keep(session, options, arguments, results_path, session->transcript);
	if (transcript_open(&own, options->reports, &error))
		return transcript_close(
			&own, run_and_keep(session, options, arguments, results_path, &own), NULL);
	return console_error(error);
}
