#include "health/kernel_rules.h"

#include "base/clock.h"

#include <string.h>
#include <sys/prctl.h>

enum {
	PROCESS_NAME_BYTES = 16,
};

struct meaning {
	enum code code;	     /* CODE_PASS only warns. */
	bool blames_program; /* As a bad address does. */
};

/* Any other Xid warns. */
static const struct {
	unsigned xid;
	struct meaning meaning;
} xids[] = {
	{ 13, { CODE_DRIVER_REPORT, true } },	 /* An exception in a kernel. */
	{ 31, { CODE_DRIVER_REPORT, true } },	 /* A page fault. */
	{ 43, { CODE_DRIVER_REPORT, true } },	 /* A channel was stopped. */
	{ 48, { CODE_ECC_ERROR, false } },	 /* A double-bit error. */
	{ 64, { CODE_MEMORY_WORN_OUT, false } }, /* A remap could not be recorded. */
	{ 74, { CODE_LINK_FAULT, false } },	 /* NVLink. */
	{ 79, { CODE_GPU_MISSING, false } },	 /* Fallen off the bus. */
	{ 95, { CODE_ECC_ERROR, false } },	 /* An error that was not contained. */
	{ 119, { CODE_DRIVER_REPORT, false } },	 /* The firmware did not answer. */
	{ 120, { CODE_DRIVER_REPORT, false } },	 /* The firmware failed. */
	{ 140, { CODE_ECC_ERROR, false } },	 /* An error that was not recovered. */
};

/* The first match decides. */
static const struct {
	const char *pattern;
	struct meaning meaning;
} amdgpu_messages[] = {
	{ "bad pages.* reaches threshold|records:\\d+ exceed threshold",
	  { CODE_MEMORY_WORN_OUT, false } },
	{ "\\b[1-9]\\d* (new )?(uncorrectable|deferred) hardware error|"
	  "uncorrectable hardware error ?\\(|poison (consumption|is consumed)",
	  { CODE_ECC_ERROR, false } },
	{ "device lost from bus", { CODE_GPU_MISSING, false } },
	{ "GPU reset begin|GPU hang|ring \\S+ timeout|fence wait loop timeout|"
	  "preemption (failed|time ?out)|failed to evict .*queue|GPU over temperature|"
	  "critical temperature fault|MES(\\(.*\\))? failed to respond",
	  { CODE_DRIVER_REPORT, false } },
	{ "page fault \\(\\w+:|GPU fault detected", { CODE_DRIVER_REPORT, true } },
	{ "runlist is getting oversubscribed|thermal throttling|exceeds 90% of threshold",
	  { CODE_PASS, false } },
};

/* Partitions differ from their GPU in the function, and NVIDIA's driver leaves it out. */
static bool names_device(const char *text, const struct device_info *device)
{
	g_autofree char *slot = g_strndup(device->pci_address, strcspn(device->pci_address, "."));

	return *slot && strcasestr(text, slot);
}

/* For a program that the driver cannot name, it prints "<unknown>" or nothing after `label`. */
static bool names_other_program(const char *text, const char *label)
{
	const char *name = strcasestr(text, label);
	char own[PROCESS_NAME_BYTES] = "";

	if (!name)
		return false;
	name += strlen(label);
	prctl(PR_GET_NAME, own);
	return *name && !strchr("<, ", *name) && !g_str_has_prefix(name, own);
}

/* "NVRM: Xid (PCI:0000:3b:00): 79, pid=..." */
static bool read_xid(const char *xid, const struct device_info *device, struct meaning *meaning)
{
	const char *number = strstr(xid, "): ");

	if (!number || !names_device(xid, device))
		return false;

	const uint64_t code = g_ascii_strtoull(number + strlen("): "), NULL, 10);

	for (size_t i = 0; i < G_N_ELEMENTS(xids); i++) {
		if (xids[i].xid == code)
			*meaning = xids[i].meaning;
	}
	/* From Blackwell on, NVLink's errors say how grave they are. */
	if (code >= 144 && code <= 150 && strstr(number, " Fatal "))
		meaning->code = CODE_LINK_FAULT;
	if (meaning->blames_program && names_other_program(xid, ", name="))
		meaning->code = CODE_PASS;
	return true;
}

static bool read_amdgpu(const char *text, const struct device_info *device, struct meaning *meaning)
{
	const bool is_named = names_device(text, device);

	/* Older kernels often name no GPU, and then any of them may be meant. */
	if (!is_named &&
	    (strcmp(device->platform, "amd") != 0 ||
	     g_regex_match_simple("[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\\.", text, 0, 0)))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(amdgpu_messages); i++) {
		static GRegex *compiled[G_N_ELEMENTS(amdgpu_messages)];

		if (!compiled[i])
			compiled[i] =
				g_regex_new(amdgpu_messages[i].pattern, G_REGEX_CASELESS, 0, NULL);
		if (!g_regex_match(compiled[i], text, 0, NULL))
			continue;
		*meaning = amdgpu_messages[i].meaning;
		/* With no culprit named, a fault may be the display adapter's. */
		if (meaning->blames_program && (!is_named || names_other_program(text, "process ")))
			meaning->code = CODE_PASS;
		return true;
	}
	return false;
}

static bool read_meaning(const char *text, const struct device_info *device,
			 struct meaning *meaning)
{
	const char *xid = strstr(text, "NVRM: Xid (");

	if (xid)
		return read_xid(xid, device, meaning);
	/* The address is a switch's, which serves every GPU. */
	if (strstr(text, "SXid (")) {
		meaning->code = strstr(text, ", Fatal") ? CODE_LINK_FAULT : CODE_PASS;
		return strcmp(device->platform, "nvidia") == 0;
	}
	if (strstr(text, "NVRM: ") && strstr(text, "fallen off the bus")) {
		meaning->code = CODE_GPU_MISSING;
		return names_device(text, device);
	}
	return (strstr(text, "amdgpu") || strstr(text, "kfd")) &&
	       read_amdgpu(text, device, meaning);
}

char *kernel_message_dated(const struct kernel_message *message)
{
	const double unix_s = clock_unix_s() - (clock_now_s() - message->time_s);
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)unix_s);
	g_autofree char *date = time ? g_date_time_format_iso8601(time) : g_strdup("some time");
	g_autofree char *text = g_utf8_make_valid(message->text, -1);

	return g_strdup_printf("at %s the kernel logged \"%s\"", date, text);
}

bool kernel_message_names(const struct kernel_message *message, const struct device_info *device)
{
	return names_device(message->text, device);
}

bool kernel_message_loses_gpu(const struct kernel_message *message, struct device_info *gpu)
{
	static GRegex *slot;
	g_autoptr(GMatchInfo) match = NULL;
	struct meaning meaning = { CODE_PASS, false };

	if (!slot)
		slot = g_regex_new("[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}", G_REGEX_RAW, 0, NULL);
	if (!g_regex_match(slot, message->text, 0, &match))
		return false;

	g_autofree char *address = g_match_info_fetch(match, 0);

	g_snprintf(gpu->pci_address, sizeof(gpu->pci_address), "%s.0", address);
	g_strlcpy(gpu->platform, strstr(message->text, "NVRM") ? "nvidia" : "amd",
		  sizeof(gpu->platform));
	return read_meaning(message->text, gpu, &meaning) && meaning.code == CODE_GPU_MISSING;
}

void judge_kernel_message(const struct kernel_message *message, enum message_age age,
			  const struct device_info *device, struct findings *findings)
{
	struct meaning meaning = { CODE_PASS, false };

	if (!read_meaning(message->text, device, &meaning))
		return;

	g_autofree char *text = kernel_message_dated(message);

	if (age == AGE_HISTORY) {
		findings_add_history(findings, text,
				     meaning.code != CODE_PASS && !meaning.blames_program);
		return;
	}
	if (meaning.blames_program && age != AGE_OUR_WORK)
		meaning.code = CODE_PASS;
	findings_add(findings, meaning.code, "%s", text);
	if (!json_object_get(findings->evidence, "kernel_log") ||
	    (meaning.code != CODE_PASS && findings->problems->len == 1))
		json_object_set_new(findings->evidence, "kernel_log", json_string(text));
}
