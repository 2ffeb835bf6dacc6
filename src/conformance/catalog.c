#include "conformance/catalog.h"

#include "base/clock.h"
#include "conformance/suite.h"
#include "platform/loader.h"
#include "runner/child.h"

#include <string.h>

/* An entry as it passes between processes, with its fields in the structure's order. */
#define ENTRY_FORMAT "(ssss^as^as^assubb)"

/* The plug-in that declares a platform's cases. Both vendors' declare the same. */
static char *plugin_for(const char *platform)
{
	if (platform && strcmp(platform, "cpu") != 0)
		return g_strconcat("conformance-", platform, NULL);
	return g_strdup(platform_is_built("conformance-nvidia") ? "conformance-nvidia"
								: "conformance-amd");
}

static const struct suite *load_suite(const char *platform, GError **error)
{
	g_autofree char *plugin = plugin_for(platform);

	if (platform_is_built(plugin))
		return plugin_load(plugin, SUITE_SYMBOL, error);
	set_problem(error, CODE_NOT_BUILT, "this build of gpuvet has no conformance cases for %s",
		    platform && strcmp(platform, "cpu") != 0 ? platform : "any GPU platform");
	return NULL;
}

static bool send_entries(int socket, const char *platform, GError **error)
{
	const struct suite *suite = load_suite(platform, error);
	struct message message = { .kind = MESSAGE_NOTE };

	if (!suite)
		return false;

	const GPtrArray *entries = suite->entries();

	for (guint i = 0; i < entries->len; i++) {
		const struct catalog_entry *entry = g_ptr_array_index(entries, i);
		g_autoptr(GVariant) fields = g_variant_new(
			ENTRY_FORMAT, entry->name, entry->base_name, entry->area, entry->summary,
			entry->calls, entry->tags, entry->needs, entry->file, entry->line,
			entry->needs_own_worker, entry->is_hazardous);
		g_autofree char *text = g_variant_print(fields, TRUE);

		if (g_strlcpy(message.text, text, sizeof(message.text)) >= sizeof(message.text))
			return set_problem(error, CODE_SYSTEM, "the declaration of %s is too long",
					   entry->name);
		message_send(socket, &message);
	}
	return true;
}

static void serve_entries(int socket, const void *platform)
{
	struct message outcome = { .kind = MESSAGE_OUTCOME, .code = CODE_PASS };
	g_autoptr(GError) error = NULL;

	if (!send_entries(socket, platform, &error)) {
		outcome.code = problem_code(error);
		g_strlcpy(outcome.text, error->message, sizeof(outcome.text));
	}
	message_send(socket, &outcome);
}

static void entry_free(void *own)
{
	struct catalog_entry *entry = own;

	g_free(entry->name);
	g_free(entry->base_name);
	g_free(entry->area);
	g_free(entry->summary);
	g_strfreev(entry->calls);
	g_strfreev(entry->tags);
	g_strfreev(entry->needs);
	g_free(entry->file);
	g_free(entry);
}

static bool add_entry(GPtrArray *entries, const char *text, GError **error)
{
	g_autoptr(GVariant) fields = g_variant_parse(NULL, text, NULL, NULL, error);
	gboolean needs_own_worker = FALSE;
	gboolean is_hazardous = FALSE;

	if (!fields)
		return false;

	struct catalog_entry *entry = g_new0(struct catalog_entry, 1);

	g_variant_get(fields, ENTRY_FORMAT, &entry->name, &entry->base_name, &entry->area,
		      &entry->summary, &entry->calls, &entry->tags, &entry->needs, &entry->file,
		      &entry->line, &needs_own_worker, &is_hazardous);
	entry->needs_own_worker = needs_own_worker;
	entry->is_hazardous = is_hazardous;
	g_ptr_array_add(entries, entry);
	return true;
}

static bool receive_entries(struct child *reader, GPtrArray *entries, GError **error)
{
	struct message message;

	for (;;) {
		enum child_news news = CHILD_NOTHING;

		children_poll(&reader, 1, &news);
		if (news == CHILD_HUNG || news == CHILD_DIED)
			return child_lost(reader, news, "listing the cases", error);
		if (news == CHILD_NOTHING || !message_receive(reader->socket, &message))
			continue;
		if (message.kind == MESSAGE_OUTCOME)
			return message.code == CODE_PASS ||
			       set_problem(error, message.code, "%s", message.text);
		if (!add_entry(entries, message.text, error))
			return false;
	}
}

GPtrArray *catalog_read(const struct run_options *options, GError **error)
{
	/* No device is involved, so a short --hang-timeout has no say here. */
	const double limit_s = 60;
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
	struct child reader = { 0 };

	if (!child_start(&reader, serve_entries, options->platform, error))
		return NULL;
	reader.deadline_s = clock_now_s() + limit_s;

	const bool is_whole = receive_entries(&reader, entries, error);

	child_kill(&reader);
	children_reap();
	return is_whole ? g_steal_pointer(&entries) : NULL;
}

/* When a GPU drops off the bus, a new process numbers the others differently. */
static bool load_runtime(const struct device_info *info, GError **error)
{
	const struct platform *platform = platform_load(info->platform, error);
	g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(struct device_info));

	if (!platform || !platform->list(devices, error))
		return false;
	for (guint i = 0; i < devices->len; i++) {
		const struct device_info *found = &g_array_index(devices, struct device_info, i);

		if (found->ordinal == info->ordinal && strcmp(found->uuid, info->uuid) == 0)
			return true;
	}
	return set_problem(error, CODE_DRIVER,
			   "the runtime's GPUs have changed since the run began");
}

/* A worker serves one device for all its life. */
static const struct suite *worker_suite;

const struct suite *catalog_suite(void)
{
	return worker_suite;
}

const struct catalog_entry *catalog_find(const struct device_info *info, const char *name,
					 GError **error)
{
	if (strcmp(info->platform, "cpu") == 0) {
		set_problem(error, CODE_UNSUPPORTED,
			    "needs a GPU: the CPU platform has no HIP runtime");
		return NULL;
	}
	if (!worker_suite && load_runtime(info, error))
		worker_suite = load_suite(info->platform, error);
	if (!worker_suite)
		return NULL;

	const GPtrArray *entries = worker_suite->entries();

	for (guint i = 0; i < entries->len; i++) {
		const struct catalog_entry *entry = g_ptr_array_index(entries, i);

		if (strcmp(entry->name, name) == 0)
			return entry;
	}
	set_problem(error, CODE_BAD_INPUT,
		    "the conformance plug-in for %s has no case %s; see `gpuvet test --list`",
		    info->platform, name);
	return NULL;
}

bool catalog_run(struct step *step, const char *name, GError **error)
{
	static const struct step_calls calls = { step_heartbeat, step_warn, step_measure,
						 step_pass };
	const struct catalog_entry *entry = catalog_find(step->info, name, error);

	return entry && worker_suite->run(entry, step, &calls, error);
}
