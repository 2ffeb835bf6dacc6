#include "input/config.h"

#include "base/text.h"

#include <string.h>

enum {
	MAX_ACTIONS = 10000,
	MAX_NAME_BYTES = 256,
	MAX_WARNINGS = 1000,
};

const struct option_spec schedule_options[] = {
	{ "device", OPTION_IDS(struct schedule, gpu_ids), .fallback = "all",
	  .help = "GPU ids, as `gpuvet list` prints them. One that is absent fails the run." },
	{ "device_index", OPTION_IDS(struct schedule, indexes), .fallback = "all",
	  .help = "Device indexes. Two lists add up (in pebb and pbqt they intersect), and a list "
		  "beats `all` in the other key." },
	{ "deviceid", OPTION_UINT(struct schedule, pci_device_id), .fallback = "0", .max = 65535,
	  .help = "Keep only devices with this PCI device id, in decimal; 0 keeps all." },
	{ "parallel", OPTION_BOOL(struct schedule, parallel), .fallback = "false",
	  .help = "Run on all devices at once, instead of one after another." },
	{ "count", OPTION_UINT(struct schedule, rounds), .fallback = "1",
	  .help = "Rounds; 0 is endless, or 1 in pebb and pbqt. A device that does not pass a "
		  "round gets no more." },
	{ "wait", OPTION_UINT(struct schedule, wait_ms), .fallback = "500", .max = 1e12,
	  .help = "Milliseconds of idle time before each round; in pebb and pbqt, between rounds. "
		  "Start-up counts towards it." },
	{ 0 },
};

const struct module *module_find(const struct module *const *modules, const char *name)
{
	while (*modules && strcmp((*modules)->name, name) != 0)
		modules++;
	return *modules;
}

static bool offer_keys(struct nearest_word *nearest, const struct option_spec *specs)
{
	for (; specs->name; specs++) {
		if (strcmp(specs->name, nearest->typed) == 0)
			return true;
		nearest_word_offer(nearest, specs->name);
	}
	return false;
}

static void warn_of_unknown_keys(const struct option_source *source, const struct module *module)
{
	static const struct option_spec identity_keys[] = { { .name = "name" },
							    { .name = "module" },
							    { 0 } };

	for (guint i = 0; i < source->entries->len && source->warnings->len < MAX_WARNINGS; i++) {
		const char *key = g_array_index(source->entries, struct yaml_entry, i).name;
		struct nearest_word nearest = { .typed = key };
		bool is_known = offer_keys(&nearest, identity_keys) ||
				offer_keys(&nearest, schedule_options);

		for (const struct option_group *group = module->groups; !is_known && group->specs;
		     group++)
			is_known = offer_keys(&nearest, group->specs);
		if (is_known)
			continue;

		g_autofree char *quoted = text_quote(key);

		if (nearest.word)
			option_warn(source, key,
				    "%s has no key %s, so it is ignored; did you mean %s?",
				    module->name, quoted, nearest.word);
		else
			option_warn(source, key,
				    "%s has no key %s, so it is ignored; see `gpuvet help %s`",
				    module->name, quoted, module->name);
	}
}

static const char *required_text(const struct option_source *source, const char *key,
				 GError **error)
{
	const struct yaml_entry *entry = yaml_find(source->entries, key);
	const bool is_short = entry && entry->value->type == YAML_SCALAR_NODE &&
			      entry->value->data.scalar.length <= MAX_NAME_BYTES;
	const char *text = is_short ? yaml_text(entry->value) : NULL;

	if (text && *text)
		return text;
	if (entry)
		option_problem(source, key, error, "%s must be a text of 1 to %d bytes", key,
			       MAX_NAME_BYTES);
	else
		option_problem(source, key, error, "this action has no %s; add \"%s: ...\" to it",
			       key, key);
	return NULL;
}

static const struct module *read_module(const struct option_source *source,
					const struct module *const *modules, GError **error)
{
	const char *name = required_text(source, "module", error);
	const struct module *module = name ? module_find(modules, name) : NULL;

	if (!name || module)
		return module;

	g_autofree char *quoted = text_quote(name);
	g_autoptr(GString) known = g_string_new(NULL);

	for (; *modules; modules++)
		text_append_item(known, ", ", (*modules)->name);
	option_problem(source, "module", error, "gpuvet has no module %s; use one of: %s", quoted,
		       known->str);
	return NULL;
}

static bool read_keys(const struct option_source *source, const struct module *module,
		      struct test_case *test_case, GError **error)
{
	warn_of_unknown_keys(source, module);
	if (!options_read(schedule_options, module->defaults, source, &test_case->schedule, error))
		return false;
	for (const struct option_group *group = module->groups; group->specs; group++) {
		if (!options_read(group->specs, module->defaults, source,
				  (char *)test_case->config + group->offset, error))
			return false;
	}
	return module->finish_case(test_case, source, error);
}

static bool read_action(struct config *config, const struct yaml_file *file, const yaml_node_t *map,
			size_t position, const struct module *const *modules, GError **error)
{
	if (map->type != YAML_MAPPING_NODE)
		return yaml_problem(
			file, map, error,
			"an action must be a map of keys; begin it with \"- name: ...\"");

	g_autoptr(GArray) entries = yaml_entries(file, map, error);

	if (entries && config->editor && !config->editor->edit(config->editor, position, entries))
		return true;

	const struct option_source source = { file, map, entries, config->warnings };
	const char *name = entries ? required_text(&source, "name", error) : NULL;
	const struct module *module = name ? read_module(&source, modules, error) : NULL;

	if (!module)
		return false;

	struct test_case *test_case = g_new(struct test_case, 1);

	*test_case = (struct test_case){
		.name = g_strdup(name),
		.module = module->name,
		.origin = g_strdup_printf("%s:%zu", file->path, map->start_mark.line + 1),
		.body = module->run,
		.clear_config = module->clear_config,
		.config = g_malloc0(module->config_size),
	};
	if (!read_keys(&source, module, test_case, error)) {
		test_case_free(test_case);
		return false;
	}
	g_ptr_array_add(config->cases, test_case);
	return true;
}

static bool is_map_key(const struct module *const *modules, const char *key)
{
	for (; *modules; modules++) {
		for (const struct option_group *group = (*modules)->groups; group->specs; group++) {
			for (const struct option_spec *spec = group->specs; spec->name; spec++) {
				if (spec->type == OPTION_TYPE_MAP && strcmp(spec->name, key) == 0)
					return true;
			}
		}
	}
	return false;
}

static const yaml_node_t *find_actions(struct config *config, const struct yaml_file *file,
				       const struct module *const *modules, GError **error)
{
	const yaml_node_t *root = yaml_file_root(file);
	const bool is_map = root && root->type == YAML_MAPPING_NODE;
	g_autoptr(GArray) entries = is_map ? yaml_entries(file, root, error) : NULL;
	const struct yaml_entry *actions = entries ? yaml_find(entries, "actions") : NULL;

	if (is_map && !entries)
		return NULL;
	if (!actions) {
		yaml_problem(file, root, error,
			     "there is no \"actions:\" key; begin the file with it, and list the "
			     "actions below");
		return NULL;
	}
	const yaml_node_t *list = actions->value;
	const ptrdiff_t count =
		list->type == YAML_SEQUENCE_NODE
			? list->data.sequence.items.top - list->data.sequence.items.start
			: 0;

	if (count < 1 || count > MAX_ACTIONS) {
		yaml_problem(file, actions->key, error,
			     "actions must be a list of 1 to %d entries; begin each with "
			     "\"- name: ...\"",
			     MAX_ACTIONS);
		return NULL;
	}
	for (guint i = 0; i < entries->len && config->warnings->len < MAX_WARNINGS; i++) {
		const struct yaml_entry *entry = &g_array_index(entries, struct yaml_entry, i);
		g_autofree char *quoted = text_quote(entry->name);

		/* Other maps are let be: they hold anchors for the actions to merge. */
		if (entry != actions &&
		    (entry->value->type != YAML_MAPPING_NODE ||
		     (is_map_key(modules, entry->name) && !yaml_is_aliased(file, entry->value))))
			g_ptr_array_add(config->warnings,
					yaml_message(file, entry->key,
						     "%s is outside any action, so it is ignored; "
						     "indent it",
						     quoted));
	}
	return list;
}

static void keep_error(struct config *config, GError **error)
{
	g_ptr_array_add(config->errors, g_strdup((*error)->message));
	g_clear_error(error);
}

/* With no `text`, it reads the file. */
static void load(struct config *config, const char *path, const char *text,
		 const struct module *const *modules, struct config_editor *editor)
{
	struct yaml_file file;
	GError *error = NULL;

	*config = (struct config){
		.cases = g_ptr_array_new_with_free_func(test_case_free),
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.errors = g_ptr_array_new_with_free_func(g_free),
		.editor = editor,
	};
	if (!(text ? yaml_file_parse(&file, path, text, NULL, &error)
		   : yaml_file_load(&file, path, &error))) {
		keep_error(config, &error);
		return;
	}
	const yaml_node_t *actions = find_actions(config, &file, modules, &error);

	if (!actions)
		keep_error(config, &error);
	for (const yaml_node_item_t *item = actions ? actions->data.sequence.items.start : NULL;
	     actions && item < actions->data.sequence.items.top; item++) {
		if (!read_action(config, &file, yaml_file_node(&file, *item),
				 (size_t)(item - actions->data.sequence.items.start), modules,
				 &error))
			keep_error(config, &error);
	}
	yaml_file_clear(&file);
}

void config_load(struct config *config, const char *path, const struct module *const *modules)
{
	load(config, path, NULL, modules, NULL);
}

void config_load_edited(struct config *config, const char *path,
			const struct module *const *modules, struct config_editor *editor)
{
	load(config, path, NULL, modules, editor);
}

void config_parse(struct config *config, const char *name, const char *text,
		  const struct module *const *modules)
{
	load(config, name, text, modules, NULL);
}

void config_clear(struct config *config)
{
	g_ptr_array_unref(config->cases);
	g_ptr_array_unref(config->warnings);
	g_ptr_array_unref(config->errors);
	*config = (struct config){ 0 };
}
