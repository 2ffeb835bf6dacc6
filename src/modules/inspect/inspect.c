#include "modules/inspect/inspect.h"

#include "base/text.h"
#include "platform/sysfs.h"

#include <string.h>

void inspect_schedule(struct test_case *test_case)
{
	test_case->opens_device_itself = true;
	test_case->only_observes = true;
	test_case->schedule.rounds = 1;
	test_case->schedule.wait_ms = 0;
}

char *inspect_pci_folder(const struct step *step, GError **error)
{
	if (*step->info->pci_address)
		return sysfs_pci_folder(SYSFS, step->info->pci_address);
	set_problem(error, CODE_UNSUPPORTED, "the device is not on a PCI bus");
	return NULL;
}

bool inspect_is_asleep(const struct step *step)
{
	g_autofree char *folder = inspect_pci_folder(step, NULL);
	g_autofree char *status = folder ? sysfs_text(folder, "power/runtime_status") : NULL;

	return status && (g_str_has_prefix(status, "suspend") || strcmp(status, "resuming") == 0);
}

void inspect_fail_watch(struct step *step, enum code code, const char *text)
{
	if (!step->watch.has_failed)
		step_fail(step, code, "%s", text);
	step->watch.has_failed = true;
	step_warn(step, "%s", text);
}

void remarks_add(GString *remarks, const char *format, ...)
{
	FORMATTED_TEXT(remark, format);

	text_append_item(remarks, "; ", remark);
}

bool inspect_unknown_entry(const struct option_source *source, const struct option_entry *entry,
			   const char *kind, const char *nearest, GError **error)
{
	g_autofree char *quoted = text_quote(entry->name);
	g_autofree char *remedy = nearest ? g_strdup_printf("did you mean %s?", nearest)
					  : g_strdup("see the module's page in `gpuvet help`");

	if (*entry->text)
		return yaml_problem(source->file, entry->place, error,
				    "there is no %s %s to check; %s", kind, quoted, remedy);
	option_entry_warn(source, entry, "there is no %s %s, so it is ignored; %s", kind, quoted,
			  remedy);
	return true;
}
