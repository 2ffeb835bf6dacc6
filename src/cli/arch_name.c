#include "cli/arch_name.h"

#include "base/codes.h"
#include "base/text.h"

GString *arch_members(const char *group)
{
	GString *members = g_string_new(NULL);

	for (size_t i = 0; arch_at(i); i++) {
		const struct arch *arch = arch_at(i);

		if (arch_in_family(arch, group) || g_strcmp0(arch->generic_target, group) == 0)
			text_append_item(members, " ", arch->name);
	}
	return members;
}

const struct arch *arch_named(const char *name, struct target *target, GError **error)
{
	g_autofree char *quoted = text_quote(name);
	g_autoptr(GString) members = arch_members(name);

	if (members->len && !arch_find(name)) {
		set_problem(error, CODE_USAGE, "%s is a family; name one of %s", quoted,
			    members->str);
		return NULL;
	}
	if (!target_parse(name, target, error)) {
		g_prefix_error(error, "%s is not an architecture: ", quoted);
		return NULL;
	}
	if (!arch_find(target->processor))
		set_problem(error, CODE_USAGE,
			    "%s is not in the table; `gpuvet arch` lists those that are", quoted);
	return arch_find(target->processor);
}
