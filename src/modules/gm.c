/* gm: watches sensors while later actions run, and holds them to bounds. */
#include "base/clock.h"
#include "base/text.h"
#include "modules/inspect/inspect.h"
#include "modules/modules.h"
#include "platform/loader.h"

#include <inttypes.h>
#include <string.h>

enum {
	METRIC_COUNT = 5,
	REPORTED_VIOLATIONS = 100,
	/* Fewer refusals in a row may be chance. */
	SILENT_LOOKS = 4,
};

static const struct metric {
	const char *name;
	const char *unit;
	size_t offset;	    /* In struct sensors. */
	bool may_be_absent; /* From a sound card, so that its bounds do not apply. */
} metrics[METRIC_COUNT] = {
	{ "temp", "C", offsetof(struct sensors, temperature_c), false },
	{ "clock", "MHz", offsetof(struct sensors, clock_mhz), false },
	{ "mem_clock", "MHz", offsetof(struct sensors, memory_clock_mhz), false },
	{ "fan", "%", offsetof(struct sensors, fan_percent), true },
	{ "power", "W", offsetof(struct sensors, power_w), false },
};

struct bounds {
	bool is_watched, are_on;
	uint64_t max, min;
};

struct gm_config {
	bool monitor, terminate, force;
	uint64_t duration_ms, sample_interval_ms, log_interval_ms;
	GPtrArray *entries;
	struct bounds bounds[METRIC_COUNT];
};

static const struct option_spec gm_options[] = {
	{ "monitor", OPTION_BOOL(struct gm_config, monitor), .fallback = "false",
	  .help = "Start a watch, which lasts until the next gm action or the end of the run. "
		  "Otherwise the action only stops the last one." },
	{ "metrics", OPTION_MAP(struct gm_config, entries),
	  .help = "`temp` (C), `clock`, `mem_clock` (MHz), `fan` (%) and `power` (W), each with "
		  "`true MAX MIN` for inclusive bounds, or with `false MAX MIN` or nothing to be "
		  "only reported. With none, all are reported." },
	{ "duration", OPTION_UINT(struct gm_config, duration_ms), .fallback = "10000", .max = 1e12,
	  .help = "Milliseconds of watching before the next action starts." },
	{ "sample_interval", OPTION_UINT(struct gm_config, sample_interval_ms), .fallback = "500",
	  .max = 1e12, .help = "Milliseconds between readings. Less than 10 counts as 10." },
	{ "log_interval", OPTION_UINT(struct gm_config, log_interval_ms), .fallback = "1000",
	  .max = 1e12, .help = "Milliseconds between the readings that are kept as samples." },
	{ "terminate", OPTION_BOOL(struct gm_config, terminate), .fallback = "false",
	  .help = "Stop the whole run at the first violation." },
	{ "force", OPTION_BOOL(struct gm_config, force), .fallback = "false",
	  .help = "No effect: `terminate` stops at once, and the report is always whole." },
	{ 0 },
};

struct tally {
	uint64_t readings, violations;
	uint64_t refusals; /* Since the last reading, while the device was awake. */
	double sum;
	double worst, worst_excess;
};

static void measure(struct step *step, const struct metric *metric, const char *what, double value,
		    const char *unit)
{
	g_autofree char *name = g_strjoin("_", metric->name, what, NULL);

	step_measure(step, name, value, unit);
}

/* Returns whether the reading is out of bounds. */
static bool take_reading(struct step *step, const struct metric *metric,
			 const struct bounds *bounds, double value, struct tally *tally)
{
	/* RVS compares whole numbers, so 750.4 W is within a bound of 750. */
	const double whole = floor(value);
	const double excess = fmax(whole - (double)bounds->max, (double)bounds->min - whole);

	step->checked++;
	tally->readings++;
	tally->refusals = 0;
	tally->sum += value;
	if (!bounds->are_on || excess <= 0)
		return false;
	if (++tally->violations == 1) {
		g_autofree char *text = g_strdup_printf(
			"%s is %.0f %s, outside %" PRIu64 " to %" PRIu64, metric->name, whole,
			metric->unit, bounds->min, bounds->max);

		inspect_fail_watch(step, CODE_OUT_OF_BOUNDS, text);
	}
	if (tally->violations <= REPORTED_VIOLATIONS)
		measure(step, metric, "violation", value, metric->unit);
	if (excess > tally->worst_excess) {
		tally->worst_excess = excess;
		tally->worst = whole;
	}
	return true;
}

/* Returns how many times it read the sensors. */
static uint64_t watch(struct step *step, const struct platform *platform,
		      const struct gm_config *config, struct tally *tallies)
{
	const double period_s = (double)MAX(config->sample_interval_ms, 10) / 1000;
	const double forced_s = step->options->duration_s;
	double log_due_s = 0;
	uint64_t looks = 0;
	bool is_violated = false;

	step_watch_begin(step, chosen_duration_s(forced_s, config->duration_ms));
	do {
		struct sensors sensors = SENSORS_UNKNOWN;
		const bool is_logged = clock_now_s() >= log_due_s;

		if (is_logged)
			log_due_s = clock_now_s() + (double)config->log_interval_ms / 1000;
		platform->read_sensors(step->info, &sensors);
		looks++;
		for (size_t i = 0; i < METRIC_COUNT; i++) {
			const double value =
				*(const double *)((const char *)&sensors + metrics[i].offset);

			if (!config->bounds[i].is_watched)
				continue;
			if (!isfinite(value)) {
				tallies[i].refusals +=
					tallies[i].readings && !inspect_is_asleep(step);
				continue;
			}
			if (is_logged)
				step_sample(step, metrics[i].name, value, metrics[i].unit);
			is_violated |= take_reading(step, &metrics[i], &config->bounds[i], value,
						    &tallies[i]);
		}
	} while (!(is_violated && config->terminate) && step_watch_pause(step, period_s));
	step_watch_end(step);
	return looks;
}

static void report_metric(struct step *step, const struct metric *metric,
			  const struct bounds *bounds, const struct tally *tally, uint64_t looks,
			  GString *wrong)
{
	/* With no reading of any metric, the skip says so. */
	if (tally->readings < looks && step->checked)
		step_warn(step, "%s could not be read %" PRIu64 " of %" PRIu64 " times",
			  metric->name, looks - tally->readings, looks);
	if (tally->readings == 0)
		return;
	measure(step, metric, "violations", (double)tally->violations, "");
	measure(step, metric, "average", tally->sum / (double)tally->readings, metric->unit);
	if (tally->violations)
		remarks_add(wrong,
			    "%s was outside %" PRIu64 " to %" PRIu64 " %s in %" PRIu64
			    " of %" PRIu64 " readings, at worst %.0f",
			    metric->name, bounds->min, bounds->max, metric->unit, tally->violations,
			    tally->readings, tally->worst);
}

static bool run_gm(struct step *step, const void *own_config, GError **error)
{
	const struct gm_config *config = own_config;
	const struct platform *platform = platform_load(step->info->platform, error);

	if (!platform)
		return false;
	if (!platform->read_sensors)
		return set_problem(error, CODE_UNSUPPORTED, "the device has no sensors");

	struct tally tallies[METRIC_COUNT] = { 0 };
	const uint64_t looks = watch(step, platform, config, tallies);
	g_autoptr(GString) wrong = g_string_new(NULL);
	g_autoptr(GString) unjudged = g_string_new(NULL);
	g_autoptr(GString) silent = g_string_new(NULL);
	unsigned bounded = 0;

	for (size_t i = 0; i < METRIC_COUNT; i++) {
		const struct bounds *bounds = &config->bounds[i];

		if (bounds->is_watched)
			report_metric(step, &metrics[i], bounds, &tallies[i], looks, wrong);
		bounded += bounds->are_on && tallies[i].readings;
		if (bounds->are_on && !tallies[i].readings && !metrics[i].may_be_absent)
			remarks_add(unjudged, "%s has bounds, but cannot be read", metrics[i].name);
		if (bounds->are_on && tallies[i].refusals >= SILENT_LOOKS)
			remarks_add(silent, "%s has bounds, but the driver no longer reports it",
				    metrics[i].name);
	}
	if (wrong->len)
		return set_problem(error, CODE_OUT_OF_BOUNDS, "%s", wrong->str);
	if (silent->len)
		return set_problem(error, CODE_HEALTH_UNKNOWN, "%s", silent->str);
	if (unjudged->len || step->checked == 0)
		return set_problem(error, CODE_UNSUPPORTED, "%s",
				   unjudged->len ? unjudged->str
						 : "none of the metrics can be read");
	return step_pass(step, "%" PRIu64 " reading%s, with %u metric%s held to bounds",
			 step->checked, plural_s(step->checked), bounded, plural_s(bounded));
}

static bool parse_bounds(const char *text, struct bounds *bounds)
{
	g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);

	bounds->is_watched = true;
	if (!*text)
		return true;
	if (g_strv_length(words) != 3)
		return false;
	bounds->are_on = g_ascii_strcasecmp(words[0], "true") == 0;
	return (bounds->are_on || g_ascii_strcasecmp(words[0], "false") == 0) &&
	       g_ascii_string_to_unsigned(words[1], 10, 0, G_MAXUINT32, &bounds->max, NULL) &&
	       g_ascii_string_to_unsigned(words[2], 10, 0,
					  bounds->are_on ? bounds->max : G_MAXUINT32, &bounds->min,
					  NULL);
}

static bool read_metric(struct gm_config *config, const struct option_entry *entry,
			const struct option_source *source, GError **error)
{
	struct nearest_word nearest = { .typed = entry->name };
	g_autofree char *quoted = text_quote(entry->text);

	for (size_t i = 0; i < METRIC_COUNT; i++) {
		if (strcmp(metrics[i].name, entry->name) == 0)
			return parse_bounds(entry->text, &config->bounds[i]) ||
			       yaml_problem(source->file, entry->place, error,
					    "%s cannot be %s; use true or false, the maximum and "
					    "then the minimum, as in \"true 100 0\"",
					    entry->name, quoted);
		nearest_word_offer(&nearest, metrics[i].name);
	}
	return inspect_unknown_entry(source, entry, "metric", nearest.word, error);
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	struct gm_config *config = test_case->config;
	const guint count = config->entries ? config->entries->len : 0;

	inspect_schedule(test_case);
	test_case->schedule.parallel = true;
	test_case->watch = config->monitor ? WATCH_STARTS : WATCH_STOPS;
	test_case->failed_watch_ends_run = config->terminate;
	if (!config->monitor && count)
		option_warn(source, "metrics", "metrics is ignored without \"monitor: true\"");
	for (size_t i = 0; i < METRIC_COUNT; i++)
		config->bounds[i].is_watched = count == 0;
	for (guint i = 0; config->monitor && i < count; i++) {
		if (!read_metric(config, g_ptr_array_index(config->entries, i), source, error))
			return false;
	}
	for (size_t i = 0; i < METRIC_COUNT; i++) {
		if (config->bounds[i].is_watched)
			return true;
	}
	return !config->monitor ||
	       option_problem(source, "metrics", error,
			      "metrics has no known name; see `gpuvet help gm`");
}

static char *describe(const void *own_config, double forced_s)
{
	const struct gm_config *config = own_config;

	if (!config->monitor)
		return g_strdup("stops the watch");

	GString *text = g_string_new("watches");

	for (size_t i = 0; i < METRIC_COUNT; i++) {
		const struct bounds *bounds = &config->bounds[i];

		if (bounds->are_on)
			g_string_append_printf(text, " %s (%" PRIu64 " to %" PRIu64 " %s),",
					       metrics[i].name, bounds->min, bounds->max,
					       metrics[i].unit);
		else if (bounds->is_watched)
			g_string_append_printf(text, " %s,", metrics[i].name);
	}
	g_string_append_printf(text, " for %g s and then beside later actions",
			       chosen_duration_s(forced_s, config->duration_ms));
	return g_string_free(text, FALSE);
}

static void clear_config(void *config)
{
	g_clear_pointer(&((struct gm_config *)config)->entries, g_ptr_array_unref);
}

static const struct option_group groups[] = { { gm_options, 0 }, { 0 } };

MODULE(gm) = {
	.name = "gm",
	.summary = "Watches sensors while later actions run, and holds them to bounds.",
	.config_size = sizeof(struct gm_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_gm,
	.clear_config = clear_config,
};
