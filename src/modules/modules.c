#include "modules/modules.h"

#include <string.h>

enum {
	MAX_MODULES = 64
};

const struct module *all_modules[MAX_MODULES + 1];

void module_register(const struct module *module)
{
	static size_t count;
	size_t place = count++;

	g_assert(count <= MAX_MODULES);
	for (; place > 0 && strcmp(all_modules[place - 1]->name, module->name) > 0; place--)
		all_modules[place] = all_modules[place - 1];
	all_modules[place] = module;
}
