#ifndef GPUVET_MODULES_MODULES_H
#define GPUVET_MODULES_MODULES_H

#include "input/module.h"

/* In the order of their names. Ends with NULL. */
extern const struct module *all_modules[];

void module_register(const struct module *module);

/* Declares a module, whose initialiser follows. */
#define MODULE(id)                                                   \
	static const struct module id##_module;                      \
	__attribute__((constructor)) static void register_##id(void) \
	{                                                            \
		module_register(&id##_module);                       \
	}                                                            \
	static const struct module id##_module

#endif
