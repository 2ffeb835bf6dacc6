/* gpuvet help: the commands, and reference tables drawn from the program's own declarations. */
#include "cli/commands.h"
#include "cli/flags.h"
#include "input/config.h"
#include "modules/modules.h"
#include "results/events.h"

#include <stdio.h>
#include <string.h>

static void print_overview(void)
{
	puts("gpuvet tells whether a GPU and its software stack can be trusted.\n"
	     "\n"
	     "Usage:");
	for (const struct command *command = all_commands; command->name; command++) {
		g_autofree char *usage = g_strjoin(" ", command->name, command->operands, NULL);

		printf("  gpuvet %-14s %s\n", usage, command->summary);
	}
	puts("  gpuvet help MODULE    Show a module's config keys\n"
	     "  gpuvet help codes     Show the codes that explain a verdict, or name one\n"
	     "  gpuvet --version\n"
	     "\n"
	     "Add --help to a command for its flags.\n"
	     "Exit status: 0 pass, 1 fail, 2 could not be tested.\n"
	     "\n"
	     "Modules:");
	for (const struct module *const *module = all_modules; *module; module++)
		printf("  %-9s %s\n", (*module)->name, (*module)->summary);
}

static void print_keys(const struct module *module, const struct option_spec *specs)
{
	for (; specs->name; specs++) {
		g_autofree char *values = option_describe_values(specs);
		const char *absent = specs->required ? "required" : "";
		const char *fallback = option_fallback(specs, module->defaults);

		printf("| `%s` | %s | %s | %s |\n", specs->name, values,
		       fallback ? fallback : absent, specs->help);
	}
}

static void print_module(const struct module *module)
{
	printf("# %s keys\n\n%s\nEvery action also needs `name` and `module`.\n\n"
	       "| Key | Takes | Default | Meaning |\n|---|---|---|---|\n",
	       module->name, module->summary);
	print_keys(module, schedule_options);
	for (const struct option_group *group = module->groups; group->specs; group++)
		print_keys(module, group->specs);
}

static void print_codes(enum code first, enum code end)
{
	puts("# Codes\n\n| Code | Verdict | Meaning | First | Next step |\n|---|---|---|---|---|");
	for (enum code code = first; code < end; code++) {
		const struct code_facts *facts = code_facts(code);
		const char *remedy = code_remedy(code);

		printf("| `%s` | %s | %s | %s | %s |\n", facts->name, verdict_name(facts->verdict),
		       facts->meaning, remedy ? remedy : "",
		       facts->next_step ? facts->next_step : "");
	}
}

int command_help(char **arguments)
{
	const char *topic = arguments[1];
	const struct module *module = topic ? module_find(all_modules, topic) : NULL;

	for (const struct command *command = all_commands; topic && command->name; command++)
		if (strcmp(topic, command->name) == 0)
			return command->run((char *[]){ arguments[1], "--help", NULL });
	if (!topic)
		print_overview();
	else if (module)
		print_module(module);
	else if (strcmp(topic, "codes") == 0)
		print_codes(CODE_PASS, CODE_COUNT);
	else if (code_named(topic) < CODE_COUNT)
		print_codes(code_named(topic), code_named(topic) + 1);
	else
		return usage_error("there is no help on that; see `gpuvet help`");
	return EXIT_PASS;
}
