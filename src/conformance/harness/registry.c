#include "conformance/harness/registry.h"

#include <string.h>

static const struct element_type element_types[] = {
	{ "char", NUMBER_SIGNED, 1, 1 },  { "unsigned char", NUMBER_UNSIGNED, 1, 1 },
	{ "int", NUMBER_SIGNED, 1, 4 },	  { "int4", NUMBER_SIGNED, 4, 16 },
	{ "float", NUMBER_REAL, 1, 4 },	  { "float2", NUMBER_REAL, 2, 8 },
	{ "float4", NUMBER_REAL, 4, 16 }, { "double", NUMBER_REAL, 1, 8 },
};

static GSList *declarations;

void case_register(const struct case_declaration *declaration)
{
	declarations = g_slist_prepend(declarations, (void *)declaration);
}

const char *need_words(enum need need)
{
	switch (need) {
	case NEED_TWO_GPUS:
		return "2 GPUs";
	case NEED_MANAGED_MEMORY:
		return "managed memory";
	case NEED_MANAGED_PAGING:
		return "managed memory that migrates";
	case NEED_MEMORY_POOLS:
		return "memory pools";
	case NEED_VIRTUAL_MEMORY:
		return "virtual memory management";
	case NEED_SHARED_DEVICE:
		return "a GPU that takes several contexts";
	case NEED_IMAGES:
		return "arrays and textures";
	case NEED_FINE_GRAIN:
		return "fine-grained memory";
	case NEED_HMM:
		return "access to pageable memory (HMM)";
	case NEED_PRIORITIES:
		return "stream priorities";
	case NEED_GENERIC_TARGET:
		return "a generic target";
	case NEED_KNOWN_ARCHITECTURE:
		return "an architecture in gpuvet's table";
	case NEED_COOPERATIVE_LAUNCH:
		return "cooperative launches";
	case NEED_AMD:
		return "AMD's runtime";
	}
	g_assert_not_reached();
}

static char **describe_needs(unsigned needs)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	for (unsigned need = 1; need <= needs; need <<= 1) {
		if (needs & need)
			g_strv_builder_add(words, need_words(need));
	}
	return g_strv_builder_end(words);
}

static bool has_dimension_of(char *const *tags, const char *tag)
{
	for (; *tags; tags++) {
		if (strncmp(*tags, tag, strcspn(tag, ".") + 1) == 0)
			return true;
	}
	return false;
}

static char **complete_tags(const struct case_declaration *declaration)
{
	g_autofree char *default_text =
		g_strjoin(" ", declaration->needs & NEED_TWO_GPUS ? "hw.multi_gpu" : "hw.gpu",
			  declaration->is_hazardous ? "ci.weekly" : "ci.pr ci.nightly",
			  "layer.runtime runtime.fast os.linux", NULL);
	g_auto(GStrv) defaults = g_strsplit(default_text, " ", 0);
	g_auto(GStrv) own = g_strsplit(declaration->tags ? declaration->tags : "", " ", 0);
	g_autoptr(GStrvBuilder) tags = g_strv_builder_new();

	for (char **tag = defaults; *tag; tag++) {
		if (!has_dimension_of(own, *tag))
			g_strv_builder_add(tags, *tag);
	}
	g_strv_builder_addv(tags, (const char **)own);
	return g_strv_builder_end(tags);
}

static const struct element_type *find_type(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(element_types); i++) {
		if (strcmp(element_types[i].name, name) == 0)
			return &element_types[i];
	}
	g_error("a case declares the type \"%s\", which element_types lacks", name);
}

static struct case_variant *variant_new(const struct case_declaration *declaration,
					const char *type)
{
	g_autofree char *folder = g_path_get_dirname(declaration->file);
	struct case_variant *variant = g_new(struct case_variant, 1);

	variant->declaration = declaration;
	variant->type = type ? find_type(type) : NULL;
	variant->entry = (struct catalog_entry){
		.name = g_strjoin(" - ", declaration->name, type, NULL),
		.base_name = g_strdup(declaration->name),
		.area = g_path_get_basename(folder),
		.summary = g_strdup(declaration->summary),
		.calls = g_strsplit(declaration->calls ? declaration->calls : "", " ", 0),
		.tags = complete_tags(declaration),
		.needs = describe_needs(declaration->needs),
		.file = g_strdup(declaration->file),
		.line = declaration->line,
		.needs_own_worker = declaration->needs_own_worker,
		.is_hazardous = declaration->is_hazardous,
	};
	return variant;
}

/* Those with a worker of their own come last, where they cost the others no restart. */
static int in_running_order(const void *first, const void *second)
{
	const struct case_declaration *a = first;
	const struct case_declaration *b = second;
	const int by_file = strcmp(a->file, b->file);

	if (a->needs_own_worker != b->needs_own_worker)
		return a->needs_own_worker - b->needs_own_worker;
	return by_file ? by_file : (int)a->line - (int)b->line;
}

const GPtrArray *registry_entries(void)
{
	static GPtrArray *variants;

	if (variants)
		return variants;
	variants = g_ptr_array_new();
	declarations = g_slist_sort(declarations, in_running_order);
	for (const GSList *item = declarations; item; item = item->next) {
		const struct case_declaration *declaration = item->data;

		if (!declaration->types) {
			g_ptr_array_add(variants, variant_new(declaration, NULL));
			continue;
		}

		g_auto(GStrv) types = g_strsplit(declaration->types, ", ", 0);

		for (char **type = types; *type; type++)
			g_ptr_array_add(variants, variant_new(declaration, *type));
	}
	return variants;
}
