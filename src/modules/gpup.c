/* gpup: reports the properties of a device and of its links. */
#include "base/text.h"
#include "modules/inspect/inspect.h"
#include "modules/modules.h"
#include "platform/loader.h"

#include <string.h>

struct gpup_config {
	GPtrArray *properties, *link_properties;
};

static const struct option_spec gpup_options[] = {
	{ "properties", OPTION_MAP(struct gpup_config, properties),
	  .help = "Names from the `properties` file of the device's KFD node. With `all` or none, "
		  "every one. A name that the device lacks fails; on NVIDIA it is a skip." },
	{ "io_links-properties", OPTION_MAP(struct gpup_config, link_properties),
	  .help = "The same for each of the node's links. On NVIDIA that is the link to the "
		  "host." },
	{ 0 },
};

static bool is_named(const GPtrArray *wanted, const char *name)
{
	for (guint i = 0; wanted && i < wanted->len; i++) {
		if (strcmp(((const struct option_entry *)g_ptr_array_index(wanted, i))->name,
			   name) == 0)
			return true;
	}
	return false;
}

static bool wants_all(const GPtrArray *wanted)
{
	return !wanted || wanted->len == 0 || is_named(wanted, "all");
}

static void report_section(struct step *step, const char *section, const char *text,
			   const GPtrArray *wanted, GString *missing)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GHashTable) found = g_hash_table_new(g_str_hash, g_str_equal);

	for (char **line = lines; *line; line++) {
		char *value = strchr(*line, ' ');

		if (!value)
			continue;
		*value++ = '\0';
		if (!wants_all(wanted) && !is_named(wanted, *line))
			continue;

		g_autofree char *name = g_strjoin(".", section, *line, NULL);

		step_measure_text(step, name, value);
		step_note(step, "%s %s", name, value);
		step->checked++;
		g_hash_table_add(found, *line);
	}
	for (guint i = 0; wanted && i < wanted->len; i++) {
		const struct option_entry *entry = g_ptr_array_index(wanted, i);

		if (strcmp(entry->name, "all") != 0 && !g_hash_table_contains(found, entry->name))
			g_string_append_printf(missing, "%s%s.%s", missing->len ? ", " : "",
					       section, entry->name);
	}
}

static bool report_topology(struct step *step, const struct gpup_config *config,
			    const struct topology *topology, GError **error)
{
	g_autoptr(GString) missing = g_string_new(NULL);
	unsigned links = 0;

	report_section(step, "properties", topology->properties, config->properties, missing);
	for (guint i = 0; i < topology->links->len; i++) {
		g_autofree char *section = g_strdup_printf("io_links.%u", i);
		const char *text = g_ptr_array_index(topology->links, i);

		if (!text)
			continue;
		report_section(step, section, text, config->link_properties, missing);
		links++;
	}
	if (links == 0)
		report_section(step, "io_links", "", config->link_properties, missing);
	if (missing->len)
		return set_problem(error,
				   topology->is_partial ? CODE_UNSUPPORTED : CODE_NOT_AS_REQUIRED,
				   "the device has no %s", missing->str);
	if (step->checked == 0)
		return set_problem(error, CODE_DRIVER, "the driver gives no properties");
	return step_pass(step, "%u properties read, of the device and %u link%s",
			 (unsigned)step->checked, links, plural_s(links));
}

static bool run_gpup(struct step *step, const void *config, GError **error)
{
	const struct platform *platform = platform_load(step->info->platform, error);

	if (!platform)
		return false;
	if (!platform->read_topology)
		return set_problem(error, CODE_UNSUPPORTED, "the device has no GPU properties");
	step_heartbeat(step, "reading the properties", start_up_allowance_s(step->options));

	g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
	struct topology topology = { .links = links };
	const bool passed = platform->read_topology(step->info, &topology, error) &&
			    report_topology(step, config, &topology, error);

	g_free(topology.properties);
	return passed;
}

static void warn_of_values(const struct option_source *source, const GPtrArray *wanted)
{
	for (guint i = 0; wanted && i < wanted->len; i++) {
		const struct option_entry *entry = g_ptr_array_index(wanted, i);

		if (*entry->text)
			option_entry_warn(source, entry,
					  "gpup only reports properties, so this value is ignored");
	}
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	const struct gpup_config *config = test_case->config;

	(void)error;
	inspect_schedule(test_case);
	test_case->schedule.lists_intersect = true;
	warn_of_values(source, config->properties);
	warn_of_values(source, config->link_properties);
	return true;
}

static char *describe_count(const GPtrArray *wanted)
{
	return wants_all(wanted) ? g_strdup("all") : g_strdup_printf("%u", wanted->len);
}

static char *describe(const void *own_config, double forced_s)
{
	const struct gpup_config *config = own_config;
	g_autofree char *own = describe_count(config->properties);
	g_autofree char *of_links = describe_count(config->link_properties);

	(void)forced_s;
	return g_strdup_printf("%s of the device's properties, and %s of each link's", own,
			       of_links);
}

static void clear_config(void *own_config)
{
	struct gpup_config *config = own_config;

	g_clear_pointer(&config->properties, g_ptr_array_unref);
	g_clear_pointer(&config->link_properties, g_ptr_array_unref);
}

static const struct option_group groups[] = { { gpup_options, 0 }, { 0 } };

MODULE(gpup) = {
	.name = "gpup",
	.summary = "Reports the properties of each device and of its links.",
	.config_size = sizeof(struct gpup_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_gpup,
	.clear_config = clear_config,
};
