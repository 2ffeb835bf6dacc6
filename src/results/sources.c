#include "results/sources.h"

#include "base/input_file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void clear_source(void *element)
{
	struct results_source *source = element;

	g_free(source->path);
	g_clear_pointer(&source->runs, g_ptr_array_unref);
	g_clear_error(&source->error);
}

GArray *results_sources_new(void)
{
	GArray *sources = g_array_new(FALSE, FALSE, sizeof(struct results_source));

	g_array_set_clear_func(sources, clear_source);
	return sources;
}

static GError **add_source(GArray *sources, const char *path)
{
	const struct results_source source = { .path = g_strdup(path) };

	g_array_append_val(sources, source);
	return &g_array_index(sources, struct results_source, sources->len - 1).error;
}

bool has_results_header(const char *path)
{
	static const char sign[] = "\"schemaVersion\"";
	const int descriptor =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	char start[256];

	if (descriptor < 0)
		return false;

	const ssize_t count = read(descriptor, start, sizeof(start));

	close(descriptor);
	return count > 0 && memmem(start, (size_t)count, sign, strlen(sign));
}

/* Reports and logs lie beside results; and results go by other names, or are packed. */
static bool looks_like_results(const char *path)
{
	static const char *const endings[] = { ".jsonl", ".jsonl.gz", ".jsonl.xz", ".jsonl.zst",
					       ".jsonl.bz2" };

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
		if (g_str_has_suffix(path, endings[i]))
			return true;
	}
	return has_results_header(path);
}

bool results_sources_have(const GArray *sources, const char *path)
{
	for (guint i = 0; i < sources->len; i++) {
		if (is_same_file(path, g_array_index(sources, struct results_source, i).path))
			return true;
	}
	return false;
}

/* By identity, so that a link or a repeated operand counts once, and a loop of links ends. */
static bool is_new(GHashTable *seen, const struct stat *facts)
{
	return g_hash_table_add(seen, g_strdup_printf("%ju %ju", (uintmax_t)facts->st_dev,
						      (uintmax_t)facts->st_ino));
}

/* Adds the folder's results files to `sources`, and its folders to `folders`. */
static bool list_folder(GArray *sources, const char *path, GPtrArray *folders, GHashTable *seen)
{
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	bool has_results = false;

	if (!folder) {
		const int number = errno;

		set_problem(add_source(sources, path), CODE_BAD_INPUT, "%s", g_strerror(number));
		return true;
	}
	for (const char *name; (name = g_dir_read_name(folder));) {
		/* plan --resume has copied an interrupted file into its successor. */
		if (*name != '.' && !g_str_has_suffix(name, ".interrupted"))
			g_ptr_array_add(names, g_strdup(name));
	}
	g_ptr_array_sort(names, text_order_in_array);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *entry = g_build_filename(path, names->pdata[i], NULL);
		struct stat facts;
		const bool exists = stat(entry, &facts) == 0;

		if (exists && S_ISDIR(facts.st_mode)) {
			if (is_new(seen, &facts))
				g_ptr_array_add(folders, g_steal_pointer(&entry));
		} else if ((!exists || S_ISREG(facts.st_mode)) && looks_like_results(entry)) {
			has_results = true;
			if (!exists || is_new(seen, &facts))
				add_source(sources, entry);
		}
	}
	return has_results;
}

static void add_folder(GArray *sources, const char *path, GHashTable *seen)
{
	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
	bool has_results = false;

	g_ptr_array_add(folders, g_strdup(path));
	for (guint i = 0; i < folders->len; i++)
		has_results |= list_folder(sources, folders->pdata[i], folders, seen);
	if (!has_results)
		set_problem(add_source(sources, path), CODE_BAD_INPUT,
			    "the folder holds no results file");
}

void results_sources_add(GArray *sources, const char *const *paths)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (; *paths; paths++) {
		struct stat facts;
		const bool exists = stat(*paths, &facts) == 0;

		/* A folder is listed again, lest its parent be taken for an empty one. */
		if (exists && S_ISDIR(facts.st_mode))
			add_folder(sources, *paths, seen);
		else if (!exists || is_new(seen, &facts))
			add_source(sources, *paths);
	}
}

struct shared_work {
	GArray *sources;
	atomic_uint next;
};

static void *read_sources(void *context)
{
	struct shared_work *work = context;

	for (guint i; (i = atomic_fetch_add(&work->next, 1)) < work->sources->len;) {
		struct results_source *source =
			&g_array_index(work->sources, struct results_source, i);

		if (!source->error && !source->runs)
			source->runs = results_read_file(
				source->path, !g_file_test(source->path, G_FILE_TEST_IS_REGULAR),
				&source->error);
	}
	return NULL;
}

void results_sources_read(GArray *sources)
{
	/* More would only queue for the table of interned names. */
	GThread *helpers[7] = { 0 };
	const guint threads = MIN(g_get_num_processors(), sources->len);
	struct shared_work work = { .sources = sources };

	for (guint i = 0; i + 1 < threads && i < G_N_ELEMENTS(helpers); i++)
		helpers[i] = g_thread_try_new("reader", read_sources, &work, NULL);
	read_sources(&work);
	for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
		g_clear_pointer(&helpers[i], g_thread_join);
}
