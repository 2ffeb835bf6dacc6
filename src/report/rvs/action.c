#include "report/rvs/action.h"

#include "base/text.h"
#include "results/artifacts.h"
#include "results/ocp.h"

void rvs_say(const struct rvs_action *action, enum rvs_level level, const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	rvs_log_line(action->log, level, "[%s] %s", action->name, text);
}

const char *rvs_setting(const struct rvs_action *action, const char *key, const char *otherwise)
{
	const char *text = json_string_value(json_object_get(action->settings, key));

	return text ? text : otherwise;
}

bool rvs_switch(const struct rvs_action *action, const char *key, bool otherwise)
{
	bool is_on = false;

	return text_to_bool(rvs_setting(action, key, rvs_bool(otherwise)), &is_on) && is_on;
}

double rvs_fact(const struct rvs_step *step, const char *name)
{
	return json_number_at(step->facts, name);
}

double rvs_peak(const struct rvs_step *step, const char *series)
{
	return json_number_at(step->peaks, series);
}

json_t *rvs_record(struct rvs_step *step)
{
	json_decref(step->record);
	step->record = json_object();
	json_array_append(step->action->records, step->record);
	if (step->device) {
		rvs_put(step->record, "gpu_id", "%u", step->gpu_id);
		rvs_put(step->record, "gpu_index", "%u", step->device->index);
	}
	return step->record;
}

void rvs_put(json_t *record, const char *key, const char *format, ...)
{
	FORMATTED_TEXT(text, format);

	json_object_set_new(record, key, json_text(text));
}

void rvs_put_real(json_t *record, const char *key, double value)
{
	if (isfinite(value))
		rvs_put(record, key, "%f", value);
	else
		rvs_put(record, key, "N/A");
}
