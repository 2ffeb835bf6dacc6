#include "results/ocp.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct series {
	uint64_t step_id;
	char *name;
	char *id;
	json_int_t count;
};

const char *results_node_name(void)
{
	const char *name = g_getenv("SLURMD_NODENAME");

	return name && *name ? name : g_get_host_name();
}

json_t *json_text(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return json_string(valid);
}

/* NULL for an unknown fact, which json_pack's "o*" then leaves out. */
static json_t *known_text(const char *text)
{
	return text && *text ? json_text(text) : NULL;
}

const char *link_capability(const struct pcie_link *link)
{
	g_autofree char *text =
		g_strdup_printf("PCIe %u x%u", link->max_generation, link->max_width);

	return link->max_generation && link->max_width ? g_intern_string(text) : "";
}

json_t *json_board(const struct board *board, const struct pcie_link *link,
		   const struct sensors *sensors)
{
	return json_pack("{so*so*so*so*so*}", "serial", known_text(board->serial), "firmware",
			 known_text(board->firmware), "driver", known_text(board->driver), "link",
			 known_text(link_capability(link)), "powerLimitW",
			 sensors->power_limit_w > 0 ? json_real(sensors->power_limit_w) : NULL);
}

static json_t *decimal(uint64_t number)
{
	return json_sprintf("%" PRIu64, number);
}

static json_t *timestamp(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *text = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S.%fZ");

	return json_string(text);
}

static json_t *hardware_id(const struct device_info *device)
{
	return device->index == HOST_INDEX ? NULL : decimal(device->index);
}

static void write_line(struct ocp_writer *writer, const char *kind, json_t *artifact)
{
	json_t *line = json_pack("{sIsoso}", "sequenceNumber", (json_int_t)writer->sequence++,
				 "timestamp", timestamp(), kind, artifact);

	errno = 0;
	if (!writer->write_errno &&
	    (json_dumpf(line, writer->file, JSON_COMPACT | JSON_REAL_PRECISION(15)) != 0 ||
	     fputc('\n', writer->file) == EOF || fflush(writer->file) != 0))
		writer->write_errno = errno ? errno : EINVAL;
	json_decref(line);
}

static void write_artifact(struct ocp_writer *writer, const struct step_info *step,
			   const char *kind, json_t *body)
{
	if (step)
		write_line(writer, "testStepArtifact",
			   json_pack("{soso}", "testStepId", decimal(step->id), kind, body));
	else
		write_line(writer, "testRunArtifact", json_pack("{so}", kind, body));
}

static void write_extension(struct ocp_writer *writer, const struct step_info *step,
			    const char *name, json_t *content)
{
	write_artifact(writer, step, "extension",
		       json_pack("{ssso}", "name", name, "content", content));
}

static void write_log(struct ocp_writer *writer, const struct step_info *step, const char *severity,
		      const char *message)
{
	write_artifact(writer, step, "log",
		       json_pack("{ssso}", "severity", severity, "message", json_text(message)));
}

static json_t *hardware_info(const struct device_info *device)
{
	return json_pack("{sososo*so*so*}", "hardwareInfoId", hardware_id(device), "name",
			 json_text(device->name), "partType", known_text(device->architecture),
			 "location", known_text(device->pci_address), "serialNumber",
			 known_text(device->uuid));
}

static json_t *device_facts(const struct device_info *device)
{
	return json_pack("{sososIsIsIsIso*}", "hardwareInfoId", hardware_id(device), "platform",
			 json_text(device->platform), "gpuId", (json_int_t)device->gpu_id,
			 "pciDeviceId", (json_int_t)device->pci_device_id, "units",
			 (json_int_t)device->units, "memoryBytes", (json_int_t)device->memory_bytes,
			 "driver", known_text(device->driver));
}

static void write_run_start(struct ocp_writer *writer, const struct run_info *run)
{
	json_t *hardware = json_array();
	json_t *facts = json_array();

	for (guint i = 0; i < run->devices->len; i++) {
		const struct device_info *device =
			&g_array_index(run->devices, struct device_info, i);

		json_array_append_new(hardware, hardware_info(device));
		json_array_append_new(facts, device_facts(device));
	}
	json_t *node = json_pack("{soso*sos{so}}", "dutInfoId",
				 json_text(run->node ? run->node : g_get_host_name()), "name",
				 json_text(run->node ? run->node : results_node_name()),
				 "hardwareInfos", hardware, "metadata", "devices", facts);

	write_line(writer, "schemaVersion", json_pack("{sisi}", "major", 2, "minor", 0));
	write_artifact(writer, NULL, "testRunStart",
		       json_pack("{sssssos{soso*}sos{si}}", "name", "gpuvet", "version",
				 GPUVET_VERSION, "commandLine", json_text(run->command_line),
				 "parameters", "seed", decimal(run->seed), "job",
				 known_text(run->job), "dutInfo", node, "metadata", "gpuvetFormat",
				 RESULTS_FORMAT_VERSION));
}

static void write_step_start(struct ocp_writer *writer, const struct step_info *step)
{
	write_artifact(writer, step, "testStepStart",
		       json_pack("{so}", "name", json_text(step->name)));
	write_extension(writer, step, "gpuvet.step",
			json_pack("{ssso*sIsIso*so*}", "module", step->module, "hardwareInfoId",
				  hardware_id(step->device), "round", (json_int_t)step->round,
				  "rounds", (json_int_t)step->rounds, "preliminary",
				  step->is_preliminary ? json_true() : NULL, "passive",
				  step->is_passive ? json_true() : NULL));
}

static struct series *series_for(struct ocp_writer *writer, const struct event *event)
{
	const struct quantity *quantity = &event->quantity;

	for (guint i = 0; i < writer->open_series->len; i++) {
		struct series *series = &g_array_index(writer->open_series, struct series, i);

		if (series->step_id == event->step->id && strcmp(series->name, quantity->name) == 0)
			return series;
	}
	const struct series series = {
		.step_id = event->step->id,
		.name = g_strdup(quantity->name),
		.id = g_strdup_printf("%" PRIu64 ".%s", event->step->id, quantity->name),
	};

	write_artifact(writer, event->step, "measurementSeriesStart",
		       json_pack("{ssso*ssso}", "name", quantity->name, "unit",
				 known_text(quantity->unit), "measurementSeriesId", series.id,
				 "hardwareInfoId", hardware_id(event->step->device)));
	g_array_append_val(writer->open_series, series);
	return &g_array_index(writer->open_series, struct series, writer->open_series->len - 1);
}

/* json_real gives NULL for NaN, so unknown sensors drop out. */
static json_t *main_sensors(const struct sensors *sensors)
{
	return json_pack("{so*so*so*}", "powerW", json_real(sensors->power_w), "temperatureC",
			 json_real(sensors->temperature_c), "clockMHz",
			 json_real(sensors->clock_mhz));
}

/* Takes over `metadata`. */
static void write_sample(struct ocp_writer *writer, const struct event *event, json_t *metadata)
{
	struct series *series = series_for(writer, event);

	write_artifact(writer, event->step, "measurementSeriesElement",
		       json_pack("{sIsfsossso}", "index", series->count++, "value",
				 event->quantity.value, "timestamp", timestamp(),
				 "measurementSeriesId", series->id, "metadata", metadata));
}

static json_t *throttle_reasons(const struct sensors *sensors)
{
	/* In the order of their bits. */
	static const char *const names[] = { "power-cap", "thermal", "hardware", "power-brake" };
	json_t *reasons = sensors->knows_throttle_reasons ? json_array() : NULL;

	for (size_t i = 0; reasons && i < G_N_ELEMENTS(names); i++) {
		if (sensors->throttle_reasons >> i & 1)
			json_array_append_new(reasons, json_string(names[i]));
	}
	return reasons;
}

/* All in one series, since one for each would take five times the space. */
static void write_sensors(struct ocp_writer *writer, const struct event *event)
{
	const struct sensors *sensors = &event->sensors;
	json_t *all = main_sensors(sensors);
	struct event sample = *event;

	json_object_update_new(
		all, json_pack("{so*so*so*so*so*so*}", "edgeTemperatureC",
			       json_real(sensors->edge_temperature_c), "memoryTemperatureC",
			       json_real(sensors->memory_temperature_c), "memoryClockMHz",
			       json_real(sensors->memory_clock_mhz), "fanPercent",
			       json_real(round(sensors->fan_percent)), "powerLimitW",
			       json_real(sensors->power_limit_w), "throttleReasons",
			       throttle_reasons(sensors)));
	sample.quantity =
		(struct quantity){ "sensors", "s", round(1000 * event->step_elapsed_s) / 1000 };
	if (json_object_size(all))
		write_sample(writer, &sample, json_incref(all));
	json_decref(all);
}

static void end_series(struct ocp_writer *writer, const struct step_info *step)
{
	for (guint i = writer->open_series->len; i-- > 0;) {
		const struct series *series = &g_array_index(writer->open_series, struct series, i);

		if (series->step_id != step->id)
			continue;
		write_artifact(writer, step, "measurementSeriesEnd",
			       json_pack("{sssI}", "measurementSeriesId", series->id, "totalCount",
					 series->count));
		g_array_remove_index(writer->open_series, i);
	}
}

static json_t *measurement_facts(const struct event *event)
{
	const struct link_info *link = event->link;

	if (!link)
		return event->is_rate ? json_pack("{sb}", "compared", true) : NULL;
	return json_pack("{sssssssIso*}", "source", link->source, "destination", link->destination,
			 "path", link->path, "blockBytes", (json_int_t)link->block_bytes,
			 "headline", link->is_headline ? json_true() : NULL);
}

static json_t *measured_value(const struct event *event)
{
	const double value = event->quantity.value;

	if (event->text_value)
		return json_text(event->text_value);
	if (value == floor(value) && fabs(value) < 0x1p63)
		return json_integer((json_int_t)value);
	return json_real(value);
}

static void write_measurement(struct ocp_writer *writer, const struct event *event)
{
	write_artifact(writer, event->step, "measurement",
		       json_pack("{sososo*so*so*}", "name", json_text(event->quantity.name),
				 "value", measured_value(event), "unit",
				 known_text(event->quantity.unit), "hardwareInfoId",
				 hardware_id(event->step->device), "metadata",
				 measurement_facts(event)));
}

static const char *ocp_status(enum verdict verdict)
{
	if (verdict == VERDICT_SKIP)
		return "SKIP";
	return verdict == VERDICT_ERROR ? "ERROR" : "COMPLETE";
}

static const char *ocp_result(enum verdict verdict)
{
	if (verdict == VERDICT_PASS)
		return "PASS";
	return verdict == VERDICT_FAIL ? "FAIL" : "NOT_APPLICABLE";
}

static void write_outcome(struct ocp_writer *writer, const struct step_info *step,
			  const struct outcome *outcome)
{
	const struct code_facts *facts = code_facts(outcome->code);

	if (step)
		end_series(writer, step);
	/* OCP has no diagnosis outside a step, so a failure of the whole run is an error artifact.
	 */
	if (facts->verdict == VERDICT_SKIP) {
		g_autofree char *message = g_strdup_printf("%s: %s", facts->name, outcome->message);

		write_log(writer, step, "INFO", message);
	} else if (facts->verdict == VERDICT_ERROR || !step) {
		write_artifact(writer, step, "error",
			       json_pack("{ssso}", "symptom", facts->name, "message",
					 json_text(outcome->message)));
	} else {
		write_artifact(writer, step, "diagnosis",
			       json_pack("{sssssoso*}", "verdict", facts->name, "type",
					 ocp_result(facts->verdict), "message",
					 json_text(outcome->message), "hardwareInfoId",
					 hardware_id(step->device)));
	}
	if (!step)
		return;
	write_extension(writer, step, "gpuvet.outcome",
			json_pack("{sssssoss*so*sO*}", "verdict", verdict_name(facts->verdict),
				  "code", facts->name, "message", json_text(outcome->message),
				  "nextStep", outcome_next_step(outcome), "replay",
				  known_text(outcome->replay), "evidence", outcome->evidence));
	write_artifact(writer, step, "testStepEnd",
		       json_pack("{ss}", "status", ocp_status(facts->verdict)));
}

static void take(struct event_sink *sink, const struct event *event)
{
	struct ocp_writer *writer = (struct ocp_writer *)sink;

	switch (event->kind) {
	case EVENT_RUN_START:
		write_run_start(writer, event->run);
		break;
	case EVENT_STEP_START:
		write_step_start(writer, event->step);
		break;
	case EVENT_NOTE:
		write_log(writer, event->step, "INFO", event->text);
		break;
	case EVENT_WARNING:
		write_log(writer, event->step, "WARNING", event->text);
		break;
	case EVENT_PROGRESS:
	case EVENT_ROUND_END:
	case EVENT_CASE_START:
	case EVENT_CASE_END:
		break;
	case EVENT_SAMPLE:
		if (isfinite(event->quantity.value))
			write_sample(writer, event, main_sensors(&event->sensors));
		break;
	case EVENT_SENSORS:
		write_sensors(writer, event);
		break;
	case EVENT_HEALTH:
		write_extension(writer, event->step, "gpuvet.health", json_incref(event->health));
		break;
	case EVENT_MEASUREMENT:
		if (event->text_value || isfinite(event->quantity.value))
			write_measurement(writer, event);
		break;
	case EVENT_FINDING:
		write_extension(writer, event->step, "gpuvet.finding",
				json_pack("{ssso}", "code", code_facts(event->outcome->code)->name,
					  "message", json_text(event->outcome->message)));
		break;
	case EVENT_OUTCOME:
		write_outcome(writer, event->step, event->outcome);
		break;
	case EVENT_RUN_END:
		write_artifact(writer, NULL, "testRunEnd",
			       json_pack("{ssss}", "status", ocp_status(event->totals->verdict),
					 "result", ocp_result(event->totals->verdict)));
		break;
	}
}

static void clear_series(void *element)
{
	struct series *series = element;

	g_free(series->name);
	g_free(series->id);
}

void ocp_writer_init(struct ocp_writer *writer, FILE *file)
{
	*writer = (struct ocp_writer){
		.sink.take = take,
		.file = file,
		.open_series = g_array_new(FALSE, FALSE, sizeof(struct series)),
	};
	g_array_set_clear_func(writer->open_series, clear_series);
}

void ocp_writer_clear(struct ocp_writer *writer)
{
	g_array_unref(writer->open_series);
	*writer = (struct ocp_writer){ 0 };
}
