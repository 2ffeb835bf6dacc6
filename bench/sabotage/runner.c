/*
 * sabotage-runner PLATFORM ORDINAL: runs the trials that sabotage.py asks for. Requests and replies
 * are lines of JSON on standard input, a socket, which the second process of a case inherits.
 *
 * Unlike a worker it goes on after a failure, since a new process costs as much as dozens of cases.
 * The script finds out whether it is still fit for more.
 */
#include "trial.h"

#include "conformance/partner_link.h"
#include "platform/loader.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Holds the current request, for a second process. */
#define REQUEST_VARIABLE "SABOTAGE_REQUEST"

static const struct suite *suite;
static struct trial **current;
static bool is_partner;

/* Takes the object. */
static void reply(json_t *object)
{
	g_autofree char *text = json_dumps(object, JSON_COMPACT);

	dprintf(STDIN_FILENO, "%s\n", text);
	json_decref(object);
}

/* At once, since the lie may crash or hang the process. */
static void say_told(void)
{
	reply(json_pack("{sb}", "was_told", true));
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

static json_t *describe_records(void)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(*current)->lock);
	json_t *records = json_object();

	g_hash_table_foreach((*current)->records, describe_record, records);
	return records;
}

static json_t *describe_outcome(bool passed, const GError *error)
{
	g_autofree char *message = g_utf8_make_valid(error ? error->message : "", -1);
	const enum code code = error ? problem_code(error) : CODE_CHECK_BLIND;
	const char *verdict = verdict_name(passed ? VERDICT_PASS : code_facts(code)->verdict);

	g_mutex_lock(&(*current)->lock);

	g_autofree void **made = g_hash_table_get_keys_as_array((*current)->made, NULL);

	g_mutex_unlock(&(*current)->lock);
	return json_pack("{sssssoso}", "verdict", code == CODE_INTERRUPTED ? "stopped" : verdict,
			 "message", message, "made", texts((char **)made), "records",
			 describe_records());
}

/* The trial, and the request that it borrows from, are kept for the threads of a failed case. */
static const struct catalog_entry *begin_trial(json_t *request)
{
	struct trial *trial = g_new0(struct trial, 1);
	int stops_launches = 0;
	int index = 0;
	int lie = 0;

	if (json_unpack(request, "{sisssisisssb}", "case", &index, "call", &trial->call, "lie",
			&lie, "slot", &trial->slot, is_partner ? "partner_statuses" : "statuses",
			&trial->honest_statuses, "stops_launches", &stops_launches) != 0)
		g_error("a request is malformed");

	const struct catalog_entry *entry = g_ptr_array_index(suite->entries(), (guint)index);

	trial->declared = entry->calls;
	trial->lie = (enum lie)lie;
	trial->stops_launches = stops_launches;
	trial->on_first_lie = say_told;
	trial->records = g_hash_table_new(g_str_hash, g_str_equal);
	trial->made = g_hash_table_new(g_str_hash, g_str_equal);
	*current = trial;
	return entry;
}

static void run_trial(json_t *request, const struct device_info *info)
{
	static const struct run_options options;
	struct step step = { .info = info, .options = &options, .seed = 1 };
	json_auto_t *passed_on = json_copy(request);
	g_autoptr(GError) error = NULL;

	/* They can be too long for a variable. */
	json_object_del(passed_on, "statuses");

	g_autofree char *text = json_dumps(passed_on, JSON_COMPACT);

	g_setenv(REQUEST_VARIABLE, text, TRUE);

	const bool passed = suite->run(begin_trial(request), &step, &silent_step_calls, &error);

	reply(describe_outcome(passed, error));
}

static bool load(const char *platform_name, guint ordinal, struct device_info *info, GError **error)
{
	g_autofree char *plugin = g_strconcat("sabotage-", platform_name, NULL);
	g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(struct device_info));
	const struct platform *platform = platform_load(platform_name, error);

	if (!platform || !platform->list(devices, error))
		return false;
	if (ordinal >= devices->len)
		return set_problem(error, CODE_NO_DEVICE, "there is no device %u", ordinal);
	*info = g_array_index(devices, struct device_info, ordinal);
	g_strlcpy(info->platform, platform_name, sizeof(info->platform));
	suite = plugin_load(plugin, SUITE_SYMBOL, error);
	current = suite ? (void *)plugin_load(plugin, TRIAL_SYMBOL, error) : NULL;
	return current != NULL;
}

/* These three take the place of the program's own, for partner_serve() and the harness. */

const struct catalog_entry *catalog_find(const struct device_info *info, const char *name,
					 GError **error)
{
	struct device_info own;

	(void)name;
	return load(info->platform, info->ordinal, &own, error)
		       ? begin_trial(json_loads(g_getenv(REQUEST_VARIABLE), 0, NULL))
		       : NULL;
}

const struct suite *catalog_suite(void)
{
	return suite;
}

bool step_pass(struct step *step, const char *format, ...)
{
	(void)format;
	if (is_partner)
		reply(json_pack("{so}", "partner_records", describe_records()));
	return is_partner || step->checked > 0;
}

int main(int argc, char **argv)
{
	struct device_info info;
	GError *error = NULL;
	char *line = NULL;
	size_t room = 0;

	is_partner = argc == 2 && g_str_equal(argv[1], PARTNER_ARGUMENT);
	if (is_partner)
		partner_serve();
	if (argc != 3) {
		fputs("sabotage-runner is for bench/sabotage.py to start\n", stderr);
		return 2;
	}
	/* Work that a lie has left waiting must not outlast the script. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	if (!load(argv[1], (guint)g_ascii_strtoull(argv[2], NULL, 10), &info, &error)) {
		reply(json_pack("{ss}", "problem", error->message));
		_exit(2);
	}
	reply(describe_cases(suite->entries()));
	while (getline(&line, &room, stdin) > 0)
		run_trial(json_loads(line, 0, NULL), &info);
	/* A runtime's destructors could wait for the threads of a failed case. */
	_exit(0);
}
