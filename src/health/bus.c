#include "health/bus.h"

#include "base/text.h"
#include "platform/device_info.h"
#include "platform/sysfs.h"

#include <string.h>
#include <unistd.h>

#define BUS SYSFS "/bus/pci/devices"

enum {
	BASE_CLASS_DISPLAY = 0x03,
	CLASS_3D_CONTROLLER = 0x0302,
	CLASS_OTHER_DISPLAY = 0x0380,
	CLASS_ACCELERATOR = 0x1200,
};

struct vendor {
	const char *platform;
	int64_t id;
	const char *driver;
	bool runtime_serves_all; /* Every GPU that the driver takes can compute. */
	const char *masks[5];
	/* For a GPU that the driver has taken. */
	bool (*is_withheld)(const char *address);
};

/* 0 if there is no such file. */
static int64_t read_number(const char *address, const char *file_name)
{
	g_autofree char *folder = g_build_filename(BUS, address, NULL);
	int64_t number = 0;

	return sysfs_number(folder, file_name, &number) ? number : 0;
}

/* Where the link leads, or an empty text. */
static char *read_link_name(const char *address, const char *file_name)
{
	g_autofree char *path = g_build_filename(BUS, address, file_name, NULL);
	g_autofree char *target = g_file_read_link(path, NULL);

	return target ? g_path_get_basename(target) : g_strdup("");
}

/* A device cgroup answers access() too. Opening the file could block on a sick GPU. */
static bool is_closed_to_us(const char *path)
{
	return access(path, R_OK | W_OK) != 0;
}

static bool nvidia_is_withheld(const char *address)
{
	g_autofree char *folder = g_build_filename("/proc/driver/nvidia/gpus", address, NULL);
	g_autofree char *facts = sysfs_text(folder, "information");
	const char *minor = facts ? strstr(facts, "Device Minor:") : NULL;

	/* A container is shown only its own GPUs there. */
	if (!minor || g_regex_match_simple("GPU (Excluded|Blacklisted):\\s*Yes", facts, 0, 0))
		return true;

	g_autofree char *path =
		g_strdup_printf("/dev/nvidia%" G_GUINT64_FORMAT,
				g_ascii_strtoull(minor + strlen("Device Minor:"), NULL, 10));

	return is_closed_to_us(path);
}

static bool amd_is_withheld(const char *address)
{
	g_autofree char *folder = g_build_filename(BUS, address, "drm", NULL);
	g_autoptr(GDir) nodes = g_dir_open(folder, 0, NULL);

	for (const char *node = NULL; nodes && (node = g_dir_read_name(nodes));) {
		g_autofree char *path = g_build_filename("/dev/dri", node, NULL);

		if (g_str_has_prefix(node, "renderD"))
			return is_closed_to_us(path) || is_closed_to_us("/dev/kfd");
	}
	return false;
}

static const struct vendor vendors[] = {
	{ "nvidia", 0x10de, "nvidia", true, { "CUDA_VISIBLE_DEVICES" }, nvidia_is_withheld },
	{ "amd",
	  0x1002,
	  "amdgpu",
	  false,
	  { "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
	    "GPU_DEVICE_ORDINAL" },
	  amd_is_withheld },
};

/* Runtimes stop at the first entry that is no index or UUID. */
static guint count_mask_entries(const char *mask)
{
	g_auto(GStrv) entries = g_strsplit(mask, ",", -1);
	guint count = 0;

	while (entries[count] &&
	       g_regex_match_simple("^\\s*(\\d+\\s*$|GPU-|MIG-)", entries[count], 0, 0))
		count++;
	return count;
}

/* Schedulers set a mask even for a whole node, so one explains only what it leaves out. */
static bool is_masked(const struct vendor *vendor, guint listed)
{
	for (const char *const *name = vendor->masks; *name; name++) {
		const char *mask = g_getenv(*name);
		const guint entries = mask ? count_mask_entries(mask) : 0;

		/* One that admits nothing cannot be in force if something is listed. */
		if (mask && entries <= listed && (entries > 0 || listed == 0))
			return true;
	}
	return false;
}

/* Integrated graphics and cards with outputs have further functions, such as audio. */
static bool is_accelerator(const char *address)
{
	const int64_t class = read_number(address, "class") >> 8;
	g_autofree char *neighbour = g_strdup(address);

	neighbour[strlen(neighbour) - 1] = '1';
	return class == CLASS_ACCELERATOR || class == CLASS_3D_CONTROLLER ||
	       (class == CLASS_OTHER_DISPLAY && !read_number(neighbour, "vendor"));
}

static bool is_gpu_of(const struct vendor *vendor, const char *address)
{
	const int64_t class = read_number(address, "class") >> 8;

	return (class >> 8 == BASE_CLASS_DISPLAY || class == CLASS_ACCELERATOR) &&
	       read_number(address, "vendor") == vendor->id;
}

static bool is_for_guests(const char *address, const char *driver)
{
	g_autofree char *parent = read_link_name(address, "physfn");

	return strstr(driver, "vfio") || strcmp(driver, "pci-stub") == 0 ||
	       strcmp(driver, "pciback") == 0 || *parent || read_number(address, "sriov_numvfs");
}

struct survey {
	const struct vendor *vendor;
	bool has_runtime;
	GPtrArray *listed; /* The platform's struct device_info. */
	GPtrArray *missing;
	GPtrArray *driverless;
	bool is_confined;
};

static void survey_gpu(struct survey *survey, const char *address)
{
	g_autofree char *driver = read_link_name(address, "driver");
	const bool is_bound = strcmp(driver, survey->vendor->driver) == 0;
	const int64_t model = read_number(address, "device");
	bool should_compute = is_accelerator(address) || (is_bound && survey->has_runtime &&
							  survey->vendor->runtime_serves_all);

	for (guint i = 0; i < survey->listed->len; i++) {
		const struct device_info *device = g_ptr_array_index(survey->listed, i);

		/* Partitions differ in the function. */
		if (strncmp(device->pci_address, address, strlen(address) - 1) == 0)
			return;
		should_compute |= device->pci_device_id == model;
	}
	if (!should_compute || is_for_guests(address, driver))
		return;
	if (is_bound && survey->vendor->is_withheld(address))
		survey->is_confined = true;
	else if (is_bound)
		g_ptr_array_add(survey->missing, g_strdup(address));
	else
		g_ptr_array_add(survey->driverless, g_strdup_printf("%s (driver: %s)", address,
								    *driver ? driver : "none"));
}

static char *find_missing(const struct vendor *vendor, const GArray *devices, bool has_runtime)
{
	g_autoptr(GDir) bus = g_dir_open(BUS, 0, NULL);
	g_autoptr(GPtrArray) listed = g_ptr_array_new();
	g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) driverless = g_ptr_array_new_with_free_func(g_free);
	struct survey survey = { vendor, has_runtime, listed, missing, driverless, false };

	for (guint i = 0; i < devices->len; i++) {
		struct device_info *device = &g_array_index(devices, struct device_info, i);

		if (strcmp(device->platform, vendor->platform) != 0)
			continue;
		/* CUDA hides other GPUs behind a MIG instance. One with no address may be any. */
		if (strstr(device->name, " MIG ") || !*device->pci_address)
			return NULL;
		g_ptr_array_add(listed, device);
	}
	if (!bus || is_masked(vendor, listed->len))
		return NULL;
	for (const char *address = NULL; (address = g_dir_read_name(bus));) {
		if (is_gpu_of(vendor, address))
			survey_gpu(&survey, address);
	}
	/* A job that is given part of the node was not given a GPU that has no device file. */
	if (!survey.is_confined)
		g_ptr_array_extend_and_steal(missing, g_steal_pointer(&driverless));
	if (missing->len == 0)
		return NULL;
	g_ptr_array_sort(missing, text_order_in_array);
	return texts_join(missing, ", ");
}

static const struct vendor *vendor_of(const char *platform)
{
	for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++) {
		if (strcmp(vendors[i].platform, platform) == 0)
			return &vendors[i];
	}
	return NULL;
}

char *bus_missing_gpus(const char *platform, const GArray *devices, bool has_runtime)
{
	const struct vendor *vendor = vendor_of(platform);

	return vendor ? find_missing(vendor, devices, has_runtime) : NULL;
}

const char *bus_mask_in_force(const char *platform)
{
	const struct vendor *vendor = vendor_of(platform);

	for (size_t i = 0; vendor && vendor->masks[i]; i++) {
		if (g_getenv(vendor->masks[i]))
			return vendor->masks[i];
	}
	return NULL;
}

bool bus_rules_out(const char *platform, const GArray *devices)
{
	const struct vendor *vendor = vendor_of(platform);
	g_autoptr(GDir) bus = g_dir_open(BUS, 0, NULL);

	/* A sandbox may hide the bus, so it counts only if it shows a GPU that is known to exist.
	 */
	if (!vendor || !bus || devices->len == 0 ||
	    !read_number(g_array_index(devices, struct device_info, 0).pci_address, "vendor"))
		return false;
	for (const char *address = NULL; (address = g_dir_read_name(bus));) {
		if (is_gpu_of(vendor, address))
			return false;
	}
	return true;
}

bool bus_has(const char *address)
{
	g_autofree char *folder = g_build_filename(BUS, address, NULL);

	return g_file_test(folder, G_FILE_TEST_EXISTS);
}
