#include "report/suspects.h"

#include "base/text.h"

#include <string.h>

/* The GPUs of one model that have one value of a setting. */
struct camp {
	const char *model, *value;
	GPtrArray *gpus;
	guint nodes;
};

const char *device_setting(const struct device_record *device, enum doubt doubt)
{
	g_autofree char *text = NULL;

	switch (doubt) {
	case DOUBT_FIRMWARE:
		return device->firmware;
	case DOUBT_LINK:
		return device->link;
	case DOUBT_DRIVER:
		/* The runtime's version alone would set apart a GPU whose board was not read. */
		if (!device->has_board || !*device->driver)
			return device->has_board ? device->runtime : "";
		text = g_strconcat(device->driver, *device->runtime ? ", " : "", device->runtime,
				   NULL);
		return g_intern_string(text);
	case DOUBT_POWER_LIMIT:
		if (isnan(device->power_limit_w))
			return "";
		text = g_strdup_printf("%.0f W", device->power_limit_w);
		return g_intern_string(text);
	case DOUBT_UNITS:
		text = g_strdup_printf("%u unit%s", device->units, plural_s(device->units));
		return device->units && *device->pci_address ? g_intern_string(text) : "";
	default:
		return "";
	}
}

/* A card that is not even on the bus fails nothing. Empty if every run named its devices. */
static const char *gpu_count_setting(const struct surveyed_node *node)
{
	for (guint i = node->runs->len; i-- > 0;) {
		const struct run_record *run = node->runs->pdata[i];

		if (!run->devices->len || strstr(run->command, " --devices"))
			continue;

		g_autofree char *text = g_strdup_printf("%u to a node", run->devices->len);

		return g_intern_string(text);
	}
	return "";
}

static guint hash_camp(const void *key)
{
	const struct camp *camp = key;

	return g_direct_hash(camp->model) * 31 + g_direct_hash(camp->value);
}

static gboolean are_same_camp(const void *first, const void *second)
{
	const struct camp *a = first;
	const struct camp *b = second;

	return a->model == b->model && a->value == b->value;
}

static void free_camp(void *camp)
{
	g_ptr_array_unref(((struct camp *)camp)->gpus);
	g_free(camp);
}

static void add_to_camp(GPtrArray *camps, GHashTable *index, struct surveyed_gpu *gpu,
			const char *model, const char *value)
{
	const struct camp key = { .model = model, .value = value };
	struct camp *camp = g_hash_table_lookup(index, &key);

	if (!camp) {
		camp = g_memdup2(&key, sizeof(key));
		camp->gpus = g_ptr_array_new();
		g_hash_table_add(index, camp);
		g_ptr_array_add(camps, camp);
	}
	camp->nodes +=
		!camp->gpus->len ||
		((const struct surveyed_gpu *)camp->gpus->pdata[camp->gpus->len - 1])->node !=
			gpu->node;
	g_ptr_array_add(camp->gpus, gpu);
}

static GPtrArray *camps_of(const struct survey *survey, enum doubt doubt)
{
	GPtrArray *camps = g_ptr_array_new_with_free_func(free_camp);
	g_autoptr(GHashTable) index = g_hash_table_new(hash_camp, are_same_camp);

	for (guint i = 0; i < survey->nodes->len; i++) {
		const struct surveyed_node *node = survey->nodes->pdata[i];
		const char *shared = doubt == DOUBT_GPU_COUNT ? gpu_count_setting(node) : NULL;

		for (guint j = 0; j < node->gpus->len; j++) {
			struct surveyed_gpu *gpu = node->gpus->pdata[j];
			const char *value = shared ? shared : device_setting(gpu->device, doubt);

			if (*value)
				add_to_camp(camps, index, gpu,
					    doubt == DOUBT_UNITS ? gpu->device->name
								 : gpu->device->model,
					    value);
		}
	}
	return camps;
}

/* Partitions would outvote whole GPUs, so for units the nodes vote, and a tie goes to more units.
 */
static bool outvotes(const struct camp *camp, const struct camp *other, enum doubt doubt)
{
	if (doubt != DOUBT_UNITS)
		return camp->gpus->len > other->gpus->len;
	return camp->nodes != other->nodes ? camp->nodes > other->nodes
					   : strverscmp(camp->value, other->value) > 0;
}

static void judge_setting(struct survey *survey, enum doubt doubt)
{
	g_autoptr(GPtrArray) camps = camps_of(survey, doubt);
	g_autoptr(GHashTable) largest = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < camps->len; i++) {
		struct camp *camp = camps->pdata[i];
		const struct camp *usual = g_hash_table_lookup(largest, camp->model);

		if (!usual || outvotes(camp, usual, doubt))
			g_hash_table_insert(largest, (void *)camp->model, camp);
	}
	for (guint i = 0; i < camps->len; i++) {
		const struct camp *camp = camps->pdata[i];
		const struct camp *usual = g_hash_table_lookup(largest, camp->model);

		if (camp == usual ||
		    (doubt == DOUBT_GPU_COUNT && strverscmp(camp->value, usual->value) > 0))
			continue;

		char *message = g_strdup_printf(
			"%s, where %u of the same model %s %s", camp->value, usual->gpus->len,
			usual->gpus->len == 1 ? "has" : "have", usual->value);

		/* The fewer they are, the odder. */
		survey_add_suspicion(survey,
				     (struct suspicion){ doubt, 1.0 / camp->gpus->len, message,
							 g_ptr_array_ref(camp->gpus) });
	}
}

void find_odd_gpus(struct survey *survey)
{
	for (enum doubt doubt = DOUBT_FIRMWARE; doubt < DOUBT_COUNT; doubt++)
		judge_setting(survey, doubt);
}
