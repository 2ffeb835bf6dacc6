/*
 * Runs a case on a thread of its own. The runtime's per-thread state (current device, last error,
 * per-thread stream) then ends with the case, and a failed check can stop it anywhere.
 */
#include "conformance/harness/backend.h"
#include "conformance/harness/state.h"

#include "base/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

/* Takes the problem, which is NULL for a pass. Only the first ending counts. */
static void end_case(struct test_state *state, GError *problem)
{
	g_mutex_lock(&state->lock);
	if (state->step)
		state->problem = g_steal_pointer(&problem);
	state->step = NULL;
	g_cond_signal(&state->ended);
	g_mutex_unlock(&state->lock);
	g_clear_error(&problem);
}

void test_fail(struct test *t, const struct site *site, enum code code, const char *format, ...)
{
	struct test_state *state = t->state;
	g_autoptr(GString) text = g_string_new(NULL);
	GError *problem = NULL;
	va_list args;

	g_string_printf(text, "%s:%d: %s: ", site->file, site->line, site->expression);
	va_start(args, format);
	g_string_append_vprintf(text, format, args);
	va_end(args);
	g_mutex_lock(&state->lock);
	if (*state->context)
		g_string_append_printf(text, " (%s)", state->context);
	g_mutex_unlock(&state->lock);
	set_problem(&problem, code, "%s", text->str);
	backend_abandon(t);
	end_case(state, problem);
	/*
	 * The runner now ends this worker. Nothing is unwound, since queued work may still point at
	 * this stack, and nothing is released, since a sick runtime could hide the failure in a
	 * hang.
	 */
	for (;;)
		pause();
}

void test_context(struct test *t, const char *format, ...)
{
	struct test_state *state = t->state;
	va_list args;

	g_mutex_lock(&state->lock);
	va_start(args, format);
	g_vsnprintf(state->context, sizeof(state->context), format, args);
	va_end(args);
	if (state->step) {
		g_autofree char *activity =
			g_strdup_printf("running the case (%s)", state->context);

		state->step->checked = state->checked;
		state->calls->heartbeat(state->step, activity, 0);
	}
	g_mutex_unlock(&state->lock);
}

void test_warn(struct test *t, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_mutex_lock(&t->state->lock);
	if (t->state->step)
		t->state->calls->warn(t->state->step, "%s", text);
	g_mutex_unlock(&t->state->lock);
}

void test_measure(struct test *t, const char *name, double value, const char *unit)
{
	g_mutex_lock(&t->state->lock);
	if (t->state->step)
		t->state->calls->measure(t->state->step, name, value, unit);
	g_mutex_unlock(&t->state->lock);
}

static void clean_up(struct test *t)
{
	test_context(t, "cleaning up");
	backend_settle(t);
	resources_release(t);
	backend_settle(t);
}

static _Noreturn void end_as_skip(struct test *t, char *reason)
{
	GError *problem = NULL;

	set_problem(&problem, CODE_UNSUPPORTED, "%s", reason);
	g_free(reason);
	end_case(t->state, problem);
	pthread_exit(NULL);
}

void test_skip(struct test *t, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *reason = g_strdup_vprintf(format, args);
	va_end(args);
	clean_up(t);
	end_as_skip(t, reason);
}

static void require_calls(struct test *t)
{
	for (char **call = t->state->variant->entry.calls; *call; call++) {
		if (!backend_has_call(*call))
			end_as_skip(t,
				    g_strdup_printf("needs %s, which this runtime lacks", *call));
	}
}

void test_require(struct test *t, unsigned needs)
{
	/* The others may be at work for someone else. */
	if (needs & NEED_TWO_GPUS && t->state->has_chosen_devices)
		test_skip(t, "needs 2 GPUs, and would use any that the runtime sees: choose them "
			     "with a visibility mask, not with --devices");
	for (unsigned need = 1; need <= needs; need <<= 1) {
		const char *instead = needs & need ? backend_lacks(t, need) : NULL;

		if (instead)
			test_skip(t, "needs %s, but %s", need_words(need), instead);
	}
}

static void *run_body(void *test)
{
	struct test *t = test;

	require_calls(t);
	backend_enter(t);
	test_require(t, t->state->variant->declaration->needs);
	partner_start(t);
	t->state->calls->heartbeat(t->state->step, "running the case", 0);
	t->state->variant->declaration->body(t);
	partner_finish(t);
	clean_up(t);
	end_case(t->state, NULL);
	return NULL;
}

static bool report_pass(const struct test_state *state, struct step *step)
{
	const uint64_t checked = state->checked;
	const uint64_t bytes = state->bytes_compared;

	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%" PRIu64 " check%s held", checked, plural_s(checked));
	if (bytes)
		g_string_append_printf(text, ", comparing %" PRIu64 " byte%s", bytes,
				       plural_s(bytes));
	else if (state->injects_bitflip)
		g_string_append(text, "; it compares no data for --inject to spoil");
	return state->calls->pass(step, "%s", text->str);
}

static bool run_entry(const struct catalog_entry *entry, struct step *step,
		      const struct step_calls *calls, GError **error)
{
	const struct case_variant *variant = (const struct case_variant *)entry;
	pthread_t thread;

	if (step->options->inject != INJECT_NONE && step->options->inject != INJECT_BITFLIP)
		return set_problem(error, CODE_USAGE,
				   "conformance cases take only --inject bitflip");

	struct test_state *state = g_new0(struct test_state, 1);

	state->info = *step->info;
	state->seed = step->seed;
	state->injects_bitflip = step->options->inject == INJECT_BITFLIP;
	state->has_chosen_devices = step->options->devices != NULL;
	state->test = (struct test){ &state->info, (int)step->info->ordinal, variant->type,
				     .state = state };
	state->variant = variant;
	state->step = step;
	state->calls = calls;

	const int refusal = pthread_create(&thread, NULL, run_body, &state->test);

	if (refusal) {
		g_free(state);
		return set_problem(error, CODE_SYSTEM, "cannot start a thread: %s",
				   g_strerror(refusal));
	}
	g_mutex_lock(&state->lock);
	while (state->step)
		g_cond_wait(&state->ended, &state->lock);
	g_mutex_unlock(&state->lock);
	step->checked = state->checked;

	const bool passed = !state->problem && report_pass(state, step);

	if (state->problem)
		g_propagate_error(error, g_error_copy(state->problem));
	/* The threads of a failed case never end, and keep their state. */
	if (passed || problem_code(state->problem) == CODE_UNSUPPORTED) {
		pthread_join(thread, NULL);
		g_clear_error(&state->problem);
		g_free(state);
	}
	return passed;
}

const struct suite gpuvet_suite = { .entries = registry_entries,
				    .run = run_entry,
				    .partner_of = partner_entry };
