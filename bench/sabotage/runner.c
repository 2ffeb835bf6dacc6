/*
 * sabotage-runner PLATFORM ORDINAL: runs the trials that sabotage.py asks for, a line of JSON each.
 * Unlike a worker it goes on after a failure, since a new process costs as much as fifty cases.
 * The script finds out whether it is still fit for more.
 */
#include "trial.h"

#include "conformance/suite.h"
#include "platform/loader.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static FILE *replies;

/* Takes the object. */
static void reply(json_t *object)
{
	json_dumpf(object, replies, JSON_COMPACT);
	fputc('\n', replies);
	fflush(replies);
	json_decref(object);
}

/* At once, since the lie may crash or hang the process. */
static void say_told(void)
{
	reply(json_pack("{sb}", "told", true));
}

static void ignore_heartbeat(struct step *step, const char *activity, double allowance_s)
{
	(void)step;
	(void)activity;
	(void)allowance_s;
}

static void ignore_warning(struct step *step, const char *format, ...)
{
	(void)step;
	(void)format;
}

static void ignore_measurement(struct step *step, const char *name, double value, const char *unit)
{
	ignore_heartbeat(step, name, value);
	(void)unit;
}

static bool accept_pass(struct step *step, const char *format, ...)
{
	(void)format;
	return step->checked > 0;
}

static json_t *texts(char *const *strings)
{
	json_t *array = json_array();

	for (; *strings; strings++)
		json_array_append_new(array, json_string(*strings));
	return array;
}

static json_t *describe_cases(const GPtrArray *entries)
{
	json_t *cases = json_array();

	for (guint i = 0; i < entries->len; i++) {
		const struct catalog_entry *entry = g_ptr_array_index(entries, i);

		json_array_append_new(cases, json_pack("{sisssssosbsb}", "index", (int)i, "name",
						       entry->name, "area", entry->area, "calls",
						       texts(entry->calls), "needs_own_worker",
						       entry->needs_own_worker, "is_hazardous",
						       entry->is_hazardous));
	}
	return cases;
}

static void describe_record(void *name, void *own, void *records)
{
	const struct call_record *record = own;

	json_object_set_new(records, name,
			    json_pack("{sssisb}", "statuses", record->statuses->str, "outputs",
				      (int)record->outputs, "has_data", record->has_data));
}

static json_t *describe_outcome(struct trial *trial, bool passed, const GError *error)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&trial->lock);
	g_autofree void **made = g_hash_table_get_keys_as_array(trial->made, NULL);
	g_autofree char *message = g_utf8_make_valid(error ? error->message : "", -1);
	const enum code code = error ? problem_code(error) : CODE_CHECK_BLIND;
	json_t *records = json_object();

	g_hash_table_foreach(trial->records, describe_record, records);
	return json_pack("{sssssoso}", "verdict",
			 code == CODE_INTERRUPTED
				 ? "stopped"
				 : verdict_name(passed ? VERDICT_PASS : code_facts(code)->verdict),
			 "message", message, "made", texts((char **)made), "records", records);
}

/* The trial, and the request that it borrows from, are kept for the threads of a failed case. */
static void run_trial(const struct suite *suite, struct trial **current, json_t *request,
		      const struct device_info *info)
{
	static const struct step_calls calls = { ignore_heartbeat, ignore_warning,
						 ignore_measurement, accept_pass };
	static const struct run_options options;
	struct step step = { .info = info, .options = &options, .seed = 1 };
	struct trial *trial = g_new0(struct trial, 1);
	g_autoptr(GError) error = NULL;
	int stops_launches = 0;
	int index = 0;
	int lie = 0;

	if (json_unpack(request, "{sisssisisssb}", "case", &index, "call", &trial->call, "lie",
			&lie, "slot", &trial->slot, "honest_statuses", &trial->honest_statuses,
			"stops_launches", &stops_launches) != 0)
		g_error("a request is malformed");

	const struct catalog_entry *entry = g_ptr_array_index(suite->entries(), (guint)index);

	trial->declared = entry->calls;
	trial->lie = (enum lie)lie;
	trial->stops_launches = stops_launches;
	trial->on_first_lie = say_told;
	trial->records = g_hash_table_new(g_str_hash, g_str_equal);
	trial->made = g_hash_table_new(g_str_hash, g_str_equal);
	*current = trial;

	const bool passed = suite->run(entry, &step, &calls, &error);

	reply(describe_outcome(trial, passed, error));
}

static bool serve(const char *platform_name, guint ordinal, GError **error)
{
	g_autofree char *plugin = g_strconcat("sabotage-", platform_name, NULL);
	g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	const struct platform *platform = platform_load(platform_name, error);

	if (!platform || !platform->list(devices, error))
		return false;
	if (ordinal >= devices->len)
		return set_problem(error, CODE_NO_DEVICE, "there is no device %u", ordinal);

	struct device_info *info = &g_array_index(devices, struct device_info, ordinal);
	const struct suite *suite = plugin_load(plugin, SUITE_SYMBOL, error);
	struct trial **current = suite ? (void *)plugin_load(plugin, TRIAL_SYMBOL, error) : NULL;
	g_autofree char *line = NULL;
	size_t room = 0;

	if (!current)
		return false;
	g_strlcpy(info->platform, platform_name, sizeof(info->platform));
	reply(describe_cases(suite->entries()));
	while (getline(&line, &room, stdin) > 0)
		run_trial(suite, current, json_loads(line, 0, NULL), info);
	return true;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	if (argc != 3) {
		fputs("usage: sabotage-runner PLATFORM ORDINAL\n", stderr);
		return 2;
	}
	/* Work that a lie has left waiting must not outlast the script. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(SIGPIPE, SIG_IGN);
	/* Runtimes and kernels print too. */
	replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
	dup2(STDERR_FILENO, STDOUT_FILENO);
	if (!serve(argv[1], (guint)g_ascii_strtoull(argv[2], NULL, 10), &error))
		reply(json_pack("{ss}", "problem", error->message));
	/* A runtime's destructors could wait for the threads of a failed case. */
	_exit(error ? 2 : 0);
}
