#include "runner/step.h"

#include "base/clock.h"
#include "base/text.h"
#include "platform/loader.h"
#include "runner/case.h"

#include <poll.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static void send_or_exit(const struct step *step, const struct message *message)
{
	if (!message_send(step->socket, message))
		_exit(1);
}

void step_heartbeat(struct step *step, const char *activity, double allowance_s)
{
	/* Unsent heartbeats are covered by the allowance of the last one sent. */
	const double period_s = 0.1;
	struct message *message = &step->heartbeat;
	const double now_s = clock_now_s();

	if (strcmp(message->text, activity) == 0 && now_s - step->heartbeat_sent_s < period_s &&
	    allowance_s + period_s <= message->heartbeat.allowance_s)
		return;
	message->kind = MESSAGE_HEARTBEAT;
	message->heartbeat.allowance_s = allowance_s + 2 * period_s;
	message->heartbeat.checked = step->checked;
	message->heartbeat.remaining_s =
		step->expected_end_s < now_s ? 0 : step->expected_end_s - now_s;
	g_strlcpy(message->text, activity, sizeof(message->text));
	step->heartbeat_sent_s = now_s;
	send_or_exit(step, message);
}

static void set_quantity(struct message *message, const char *name, double value, const char *unit)
{
	g_strlcpy(message->quantity.name, name, sizeof(message->quantity.name));
	g_strlcpy(message->quantity.unit, unit, sizeof(message->quantity.unit));
	message->quantity.value = value;
}

void step_set_progress(struct step *step, double remaining_s, double rate, const char *unit)
{
	step->expected_end_s = clock_now_s() + remaining_s;
	set_quantity(&step->heartbeat, "rate", rate, unit);
}

G_GNUC_PRINTF(3, 0)
static void send_text(const struct step *step, enum message_kind kind, const char *format,
		      va_list args)
{
	struct message message = { .kind = kind };

	g_vsnprintf(message.text, sizeof(message.text), format, args);
	send_or_exit(step, &message);
}

void step_note(struct step *step, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	send_text(step, MESSAGE_NOTE, format, args);
	va_end(args);
}

void step_warn(struct step *step, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	send_text(step, MESSAGE_WARNING, format, args);
	va_end(args);
}

static void send_quantity(const struct step *step, enum message_kind kind, const char *name,
			  double value, const char *unit)
{
	struct message message = { .kind = kind };

	set_quantity(&message, name, value, unit);
	send_or_exit(step, &message);
}

void step_sample(struct step *step, const char *name, double value, const char *unit)
{
	send_quantity(step, MESSAGE_SAMPLE, name, value, unit);
}

void step_measure(struct step *step, const char *name, double value, const char *unit)
{
	send_quantity(step, MESSAGE_MEASUREMENT, name, value, unit);
}

void step_measure_text(struct step *step, const char *name, const char *value)
{
	struct message message = { .kind = MESSAGE_TEXT_VALUE };

	set_quantity(&message, name, (double)NAN, "");
	g_strlcpy(message.text, value, sizeof(message.text));
	send_or_exit(step, &message);
}

void step_planted(struct step *step, const char *key, const char *format, ...)
{
	g_autofree char *name = g_strconcat(PLANTED_PREFIX, key, NULL);
	FORMATTED_TEXT(value, format);

	step_measure_text(step, name, value);
}

void step_rate(struct step *step, struct quantity rate, struct lag_limit limit)
{
	struct message message = { .kind = MESSAGE_RATE, .lag_limit = limit };

	set_quantity(&message, rate.name, rate.value, rate.unit);
	send_or_exit(step, &message);
}

void step_measure_link(struct step *step, const struct link_info *link, const char *name,
		       double value, const char *unit)
{
	struct message message = { .kind = MESSAGE_LINK, .link = *link };

	set_quantity(&message, name, value, unit);
	send_or_exit(step, &message);
}

void step_meet(struct step *step)
{
	struct message message = { .kind = MESSAGE_MEET };

	send_or_exit(step, &message);
	if (!message_receive(step->socket, &message))
		_exit(1);
}

bool step_open_device(struct step *step, GError **error)
{
	step_heartbeat(step, "opening the device", start_up_allowance_s(step->options));
	if (!step->device) {
		const struct platform *platform = platform_load(step->info->platform, error);

		step->device = platform ? device_open(platform, step->info, error) : NULL;
	}
	return step->device != NULL;
}

void step_watch_begin(struct step *step, double duration_s)
{
	step->watch.detach_s = clock_now_s() + duration_s;
	step_measure_text(step, "watch", "started");
	/* The first look may load a management library. */
	step_heartbeat(step, "starting to watch", start_up_allowance_s(step->options));
}

bool step_watch_pause(struct step *step, double seconds)
{
	const double wake_s = clock_now_s() + seconds;
	struct pollfd polled = { .fd = step->socket, .events = POLLIN };
	struct message message = { .kind = MESSAGE_DETACH };

	if (step->watch.is_stopped)
		return false;
	step_heartbeat(step, "watching", seconds);
	do {
		if (clock_now_s() >= step->watch.detach_s) {
			step->watch.detach_s = HUGE_VAL;
			send_or_exit(step, &message);
		}
		const double left_ms = 1000 * (fmin(wake_s, step->watch.detach_s) - clock_now_s());

		step->watch.is_stopped = poll(&polled, 1, (int)ceil(CLAMP(left_ms, 0, 1e6))) > 0;
	} while (!step->watch.is_stopped && clock_now_s() < wake_s);
	if (!step->watch.is_stopped)
		return true;
	if (!message_receive(step->socket, &message))
		_exit(1);
	step->watch.was_interrupted = message.code == CODE_INTERRUPTED;
	g_strlcpy(step->watch.stopper, message.text, sizeof(step->watch.stopper));
	return true;
}

void step_watch_end(struct step *step)
{
	if (step->watch.is_stopped)
		step_measure_text(step, "stopped_by", step->watch.stopper);
	step_measure_text(step, "watch", "stopped");
}

void step_evidence(struct step *step, json_t *facts)
{
	struct message message = { .kind = MESSAGE_EVIDENCE };

	json_dumpb(facts, message.text, sizeof(message.text) - 1, JSON_COMPACT);
	json_decref(facts);
	send_or_exit(step, &message);
}

void step_fail(struct step *step, enum code code, const char *format, ...)
{
	struct message message = { .kind = MESSAGE_FAILURE, .code = code };
	va_list args;

	va_start(args, format);
	g_vsnprintf(message.text, sizeof(message.text), format, args);
	va_end(args);
	send_or_exit(step, &message);
}

bool step_pass(struct step *step, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_free(step->summary);
	step->summary = g_strdup_vprintf(format, args);
	va_end(args);
	return true;
}
