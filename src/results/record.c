#include "results/record.h"

#include <string.h>

static void free_device(void *device)
{
	g_array_unref(((struct device_record *)device)->sensors);
	g_free(device);
}

static void clear_measurement(void *element)
{
	struct measurement_record *measurement = element;

	g_free(measurement->text);
	json_decref(measurement->link);
}

static void free_step(void *element)
{
	struct step_record *step = element;

	g_free(step->message);
	g_free(step->replay);
	json_decref(step->evidence);
	g_array_unref(step->measurements);
	g_clear_pointer(&step->rates, g_array_unref);
	g_free(step);
}

static void clear_warning(void *warning)
{
	g_free(((struct warning_record *)warning)->message);
}

struct run_record *run_record_new(void)
{
	struct run_record *run = g_new(struct run_record, 1);

	*run = (struct run_record){
		.devices = g_ptr_array_new_with_free_func(free_device),
		.steps = g_ptr_array_new_with_free_func(free_step),
		.problems = g_ptr_array_new_with_free_func(free_step),
		.warnings = g_array_new(FALSE, FALSE, sizeof(struct warning_record)),
	};
	g_array_set_clear_func(run->warnings, clear_warning);
	return run;
}

void run_record_free(void *run)
{
	struct run_record *record = run;

	if (!record)
		return;
	g_free(record->path);
	g_free(record->command_line);
	g_free(record->damage);
	g_ptr_array_unref(record->devices);
	g_ptr_array_unref(record->steps);
	g_ptr_array_unref(record->problems);
	g_array_unref(record->warnings);
	g_free(record);
}

struct device_record *run_record_add_device(struct run_record *run)
{
	const char *unknown = g_intern_static_string("");
	struct device_record *device = g_new(struct device_record, 1);

	*device = (struct device_record){
		.serial = unknown,
		.firmware = unknown,
		.driver = unknown,
		.link = unknown,
		.power_limit_w = (double)NAN,
		.before = counters_unknown(),
		.after = counters_unknown(),
		.sensors = g_array_new(FALSE, FALSE, sizeof(struct sensor_point)),
	};
	g_ptr_array_add(run->devices, device);
	return device;
}

struct step_record *step_record_add(GPtrArray *steps_or_problems)
{
	const char *unknown = g_intern_static_string("");
	struct step_record *step = g_new(struct step_record, 1);

	*step = (struct step_record){
		.name = unknown,
		.module = unknown,
		.code = unknown,
		.next_step = unknown,
		.rate_unit = unknown,
		.measurements = g_array_new(FALSE, FALSE, sizeof(struct measurement_record)),
	};
	g_array_set_clear_func(step->measurements, clear_measurement);
	g_ptr_array_add(steps_or_problems, step);
	return step;
}

const struct step_record *run_busy_step(const struct run_record *run,
					const struct device_record *device)
{
	const char *busy = g_intern_string(code_facts(CODE_BUSY)->name);

	for (guint i = 0; i < run->steps->len; i++) {
		const struct step_record *step = run->steps->pdata[i];

		if (step->code == busy && step->device && (!device || step->device == device))
			return step;
	}
	return NULL;
}

const struct measurement_record *step_measurement(const struct step_record *step, const char *name)
{
	for (guint i = 0; i < step->measurements->len; i++) {
		const struct measurement_record *measurement =
			&g_array_index(step->measurements, struct measurement_record, i);

		if (strcmp(measurement->name, name) == 0)
			return measurement;
	}
	return NULL;
}

const char *device_model(const char *name, uint32_t units)
{
	g_autofree char *model = g_strdup_printf("%s, %u units", name, units);

	return g_intern_string(units ? model : name);
}

const char *device_fitting(const char *model, const char *link, double power_limit_w)
{
	g_autofree char *text =
		g_strdup_printf("%s, on %s, at %.0f W", model, link, fmax(power_limit_w, 0));

	return g_intern_string(text);
}
