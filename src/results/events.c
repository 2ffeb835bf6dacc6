#include "results/events.h"

#include "base/text.h"

enum code advice_for(enum code code, const json_t *evidence)
{
	return json_object_get(evidence, "faulty_units") ? CODE_FAULTY_UNIT : code;
}

const char *outcome_next_step(const struct outcome *outcome)
{
	return outcome->may_be_planted
		       ? "This run planted faults. Run it without --inject before "
			 "you blame the device."
		       : code_facts(advice_for(outcome->code, outcome->evidence))->next_step;
}

void events_emit(struct event_stream *stream, const struct event *event)
{
	struct event sent = *event;
	struct outcome outcome;

	if (stream->plants_faults && event->kind == EVENT_OUTCOME && event->step &&
	    code_facts(event->outcome->code)->verdict == VERDICT_FAIL) {
		outcome = *event->outcome;
		outcome.may_be_planted = true;
		sent.outcome = &outcome;
	}
	if (event->kind == EVENT_OUTCOME &&
	    !(stream->expects_unsupported && event->outcome->code == CODE_UNSUPPORTED))
		stream->totals.counts[code_facts(event->outcome->code)->verdict]++;
	if (event->kind == EVENT_OUTCOME && event->outcome->code == CODE_PASS)
		stream->has_tested |= !event->step || !event->step->is_preliminary;
	for (size_t i = 0; i < G_N_ELEMENTS(stream->sinks); i++) {
		if (stream->sinks[i])
			stream->sinks[i]->take(stream->sinks[i], &sent);
	}
}

void events_emit_warning(struct event_stream *stream, const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	events_emit(stream, &(struct event){ .kind = EVENT_WARNING, .text = text });
}

void events_emit_problem(struct event_stream *stream, enum code code, const char *message)
{
	const struct outcome outcome = { .code = code, .message = message };

	events_emit(stream, &(struct event){ .kind = EVENT_OUTCOME, .outcome = &outcome });
}

const struct run_totals *events_end(struct event_stream *stream, bool strict, int signal_number)
{
	static const int exit_statuses[VERDICT_COUNT] = {
		[VERDICT_SKIP] = EXIT_ERROR,
		[VERDICT_PASS] = EXIT_PASS,
		[VERDICT_ERROR] = EXIT_ERROR,
		[VERDICT_FAIL] = EXIT_FAIL,
	};
	struct run_totals *totals = &stream->totals;

	totals->verdict = stream->has_tested ? VERDICT_PASS : VERDICT_SKIP;
	for (enum verdict verdict = VERDICT_ERROR; verdict < VERDICT_COUNT; verdict++) {
		if (totals->counts[verdict])
			totals->verdict = verdict;
	}
	if (totals->verdict < VERDICT_ERROR &&
	    (signal_number || (strict && totals->counts[VERDICT_SKIP])))
		totals->verdict = VERDICT_ERROR;
	totals->exit_status = signal_number > 0 ? EXIT_SIGNAL_BASE + signal_number
						: exit_statuses[totals->verdict];
	events_emit(stream, &(struct event){ .kind = EVENT_RUN_END, .totals = totals });
	return totals;
}
