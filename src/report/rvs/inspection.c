/* peqt, gpup, smqt, gm, pesm and rcqt. */
#include "report/rvs/dialects.h"

#include <string.h>

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static const char *text_fact(const struct rvs_step *step, const char *name)
{
	return json_string_value(json_object_get(step->facts, name));
}

static json_t *own_record(struct rvs_step *step)
{
	return step->record ? step->record : rvs_record(step);
}

static json_t *child_object(json_t *parent, const char *key)
{
	if (!json_object_get(parent, key))
		json_object_set_new(parent, key, json_object());
	return json_object_get(parent, key);
}

static void record_verdict(struct rvs_step *step)
{
	rvs_put_pass(own_record(step), step->has_passed);
}

static void peqt_measurement(struct rvs_step *step, const struct event *event)
{
	if (!event->text_value)
		return;
	rvs_say(step->action, RVS_INFO, "peqt %s %s", event->quantity.name, event->text_value);
	rvs_put(own_record(step), event->quantity.name, "%s", event->text_value);
}

static void peqt_end_action(struct rvs_action *action)
{
	rvs_say(action, RVS_RESULT, "peqt %s", rvs_bool(action->verdict == VERDICT_PASS));
}

static void gpup_measurement(struct rvs_step *step, const struct event *event)
{
	const char *value = event->text_value;
	const char *property = after(event->quantity.name, "properties.");
	const char *of_link = after(event->quantity.name, "io_links.");
	g_auto(GStrv) parts = g_strsplit(of_link ? of_link : "", ".", 2);

	if (value && property) {
		rvs_say(step->action, RVS_RESULT, "gpup %u %s %s", step->gpu_id, property, value);
		rvs_put(child_object(own_record(step), "properties"), property, "%s", value);
	} else if (value && g_strv_length(parts) == 2) {
		json_t *links = child_object(own_record(step), "io_links-properties");

		rvs_say(step->action, RVS_RESULT, "gpup %u %s %s %s", step->gpu_id, parts[0],
			parts[1], value);
		rvs_put(child_object(links, parts[0]), parts[1], "%s", value);
	}
}

static void smqt_measurement(struct rvs_step *step, const struct event *event)
{
	if (!event->text_value && g_str_has_prefix(event->quantity.name, "bar"))
		rvs_put(own_record(step), event->quantity.name, "%.0f", event->quantity.value);
}

static void smqt_end(struct rvs_step *step)
{
	rvs_say(step->action, RVS_RESULT, " smqt %u %s", step->gpu_id, rvs_bool(step->has_passed));
	record_verdict(step);
}

static void gm_measurement(struct rvs_step *step, const struct event *event)
{
	const struct quantity *quantity = &event->quantity;
	const char *kind = strrchr(quantity->name, '_');
	const char *unit = g_strcmp0(quantity->unit, "W") == 0 ? "Watts" : quantity->unit;

	if (strcmp(quantity->name, "watch") == 0)
		rvs_say(step->action, RVS_RESULT, "gm %u %s", step->gpu_id, event->text_value);
	if (!kind || event->text_value)
		return;

	g_autofree char *subject = g_strdup_printf("gm %u %.*s", step->gpu_id,
						   (int)(kind - quantity->name), quantity->name);

	if (strcmp(kind, "_violation") == 0) {
		rvs_say(step->action, RVS_INFO, "%s bounds violation %.0f%s", subject,
			quantity->value, unit);
	} else if (strcmp(kind, "_violations") == 0 || strcmp(kind, "_average") == 0) {
		rvs_say(step->action, RVS_RESULT, "%s %s %.0f%s", subject, kind + 1,
			quantity->value, strcmp(kind, "_average") == 0 ? unit : "");
		rvs_put(own_record(step), quantity->name, "%.0f", quantity->value);
	}
}

static void pesm_measurement(struct rvs_step *step, const struct event *event)
{
	static const char *const changes[][3] = {
		{ "speed_change", "speed", "pcie speed change" },
		{ "width_change", "width", "pcie width change" },
		{ "power_change", "power", "power_change" },
	};
	struct rvs_action *action = step->action;
	const char *stopper = text_fact(step, "stopped_by");

	if (!event->text_value)
		return;
	if (strcmp(event->quantity.name, "watch") == 0) {
		if (!action->is_announced)
			rvs_say(action, RVS_RESULT,
				"PCIe link speed and power monitoring started ...");
		action->is_announced = true;
		rvs_put(own_record(step), "msg", "%s", event->text_value);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
		if (strcmp(event->quantity.name, changes[i][0]) != 0)
			continue;
		rvs_log_line(action->log, RVS_RESULT, "[%s] GPU %u PCIe %s change %s",
			     stopper ? stopper : action->name, step->gpu_id, changes[i][1],
			     event->text_value);
		rvs_put(own_record(step), changes[i][2], "%s", event->text_value);
	}
}

static void pesm_end(struct rvs_step *step)
{
	const char *stopper = text_fact(step, "stopped_by");

	if (stopper && step->action->open_steps == 1)
		rvs_log_line(step->action->log, RVS_RESULT,
			     "[%s] PCIe monitoring ended after wait duration.", stopper);
	record_verdict(step);
}

static void report_package(const struct rvs_step *step, const char *package, const char *version)
{
	const struct rvs_log *log = step->action->log;
	const bool is_dependency = json_object_get(step->record, "meta_package") != NULL;

	if (strcmp(version, "N/A") != 0)
		rvs_log_plain(log, "Package %s installed version is %s", package, version);
	else
		rvs_log_plain(log, "%s %s not installed ",
			      is_dependency ? "Error: package" : "Package", package);
	rvs_put(step->record, package, "%s", version);
}

static void report_package_counts(const struct rvs_step *step)
{
	const struct rvs_log *log = step->action->log;
	const double installed = rvs_fact(step, "packages_installed");
	const double missing = rvs_fact(step, "packages_missing");
	const double checked = rvs_fact(step, "packages_checked");

	if (json_object_get(step->record, "meta_package")) {
		rvs_log_plain(log, "Meta package validation complete : ");
		rvs_log_plain(log, "\tTotal packages validated     : %.0f", checked);
		rvs_log_plain(log, "\tInstalled packages           : %.0f", installed);
		rvs_log_plain(log, "\tMissing packages             : %.0f", missing);
		rvs_log_plain(log, "\tVersion mismatch packages    : %.0f",
			      rvs_fact(step, "packages_mismatched"));
	} else {
		rvs_log_plain(log, "Packages install validation complete : ");
		rvs_log_plain(log, "\tMissing packages      : %.0f", missing);
		rvs_log_plain(log, "\tInstalled packages    : %.0f", installed);
	}
	rvs_put(step->record, "Installed Packages", "%.0f", installed);
	rvs_put(step->record, "Missing Packages", "%.0f", missing);
	rvs_put_pass(step->record, installed == checked);
}

static void rcqt_measurement(struct rvs_step *step, const struct event *event)
{
	const char *name = event->quantity.name;
	const char *package = after(name, "package.");

	if (strcmp(name, "meta_package") == 0) {
		rvs_log_plain(step->action->log, "Meta package %s :", event->text_value);
		rvs_put(rvs_record(step), name, "%s", event->text_value);
	} else if (strcmp(name, "package_list") == 0) {
		rvs_record(step);
	} else if (package && event->text_value) {
		report_package(step, package, event->text_value);
	} else if (strcmp(name, "packages_mismatched") == 0) {
		report_package_counts(step);
	}
}

const struct rvs_dialect rvs_inspection_dialects[] = {
	{ "peqt", .measurement = peqt_measurement, .end = record_verdict,
	  .end_action = peqt_end_action },
	{ "gpup", .measurement = gpup_measurement, .end = record_verdict },
	{ "smqt", .measurement = smqt_measurement, .end = smqt_end },
	{ "gm", .measurement = gm_measurement, .end = record_verdict },
	{ "pesm", .measurement = pesm_measurement, .end = pesm_end },
	{ "rcqt", .measurement = rcqt_measurement },
	{ 0 },
};
