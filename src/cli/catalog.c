/* gpuvet catalog: publishes what the cases declare, as a page or as JSON. */
#include "base/input_file.h"
#include "base/output.h"
#include "cli/catalog_data.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "report/console.h"

#include <string.h>

struct catalog_flags {
	char *html, *json, *plan;
	char **disabled;
};

/* Says what is wrong with the flags taken together, or returns NULL. */
static const char *find_conflict(const struct catalog_flags *own, char **operands)
{
	const char *const outputs[] = { own->html, own->json };

	if (operands[0] || (!own->html && !own->json))
		return "catalog takes --html FILE, --json FILE or both; see `gpuvet catalog "
		       "--help`";
	if (own->disabled && !own->plan)
		return "--disabled goes with --plan, whose jobs are the grid's targets";
	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
		if (outputs[i] && own->plan &&
		    (is_same_file(outputs[i], own->plan) ||
		     is_among_files(outputs[i], own->disabled)))
			return "the catalog would overwrite its input; name another file";
	}
	return NULL;
}

static bool write_text(const char *path, const char *text, GError **error)
{
	if (strcmp(path, "-") != 0)
		return output_write_text(path, O_TRUNC, text, error);
	puts(text);
	return true;
}

static bool write_page(const char *path, const json_t *data, GError **error)
{
	g_autofree char *template = catalog_resource("page.html", error);

	if (!template)
		return false;

	g_autofree char *dumped = json_dumps(data, JSON_COMPACT);
	g_autoptr(GString) json = g_string_new(dumped);
	g_autoptr(GString) page = g_string_new(template);

	/* So that no text can end the script element that holds it. */
	g_string_replace(json, "<", "\\u003c", 0);
	g_string_replace(page, "@DATA@", json->str, 1);
	return write_text(path, page->str, error);
}

static bool publish(const struct catalog_flags *own, const struct run_options *options,
		    GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(Plan) plan = own->plan ? plan_load(own->plan, warnings, error) : NULL;
	json_auto_t *data = plan || !own->plan
				    ? catalog_data(plan, own->disabled, options, warnings, error)
				    : NULL;
	g_autofree char *json = json_dumps(data, JSON_INDENT(1));

	console_warnings(warnings);
	return data && (!own->json || write_text(own->json, json, error)) &&
	       (!own->html || write_page(own->html, data, error));
}

int command_catalog(char **arguments)
{
	g_auto(Flags) flags = { 0 };
	struct catalog_flags own = { 0 };
	const GOptionEntry entries[] = {
		TEXT_FLAG("html", own.html, "Write one self-contained page", "FILE"),
		TEXT_FLAG("json", own.json, "Write the same data; - is standard output", "FILE"),
		TEXT_FLAG("plan", own.plan, "Add a grid of what runs on each job of a plan",
			  "FILE"),
		{ "disabled", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&own.disabled,
		  "Apply a hip-tests list to every job of the grid", "FILE" },
		TEXT_FLAG("platform", flags.platform, "Whose plug-in to read (default: any)",
			  "NAME"),
		{ 0 },
	};
	g_autoptr(GOptionContext) parser = command_parser(
		"catalog", "",
		"Describe every case, what it checks and what it needs, with no GPU.");
	g_autoptr(GError) error = NULL;
	struct run_options options;

	g_option_context_add_main_entries(parser, entries, NULL);

	g_auto(GStrv) operands = flags_parse(parser, arguments, &flags, &options, &error);
	const char *conflict = operands ? find_conflict(&own, operands) : NULL;

	if (conflict)
		set_problem(&error, CODE_USAGE, "%s", conflict);
	if (!error)
		publish(&own, &options, &error);
	g_free(own.html);
	g_free(own.json);
	g_free(own.plan);
	g_strfreev(own.disabled);
	return error ? console_error(error) : EXIT_PASS;
}
