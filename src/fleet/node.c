#include "fleet/node.h"

#include "base/output.h"
#include "results/reader.h"
#include "results/results_file.h"

#include <inttypes.h>
#include <stdarg.h>

enum {
	/* 10,000 nodes cannot each keep a file open, so results are written in pieces of this size.
	 */
	PIECE_BYTES = 8 << 10,
	MAX_FILES = 1000,
};

/* A "+" in a node's name is escaped, so no two nodes' files meet. */
static char *file_path(const struct node *node, const char *ending)
{
	g_autofree char *name = g_uri_escape_string(node->name, NULL, FALSE);

	/* A report passes over hidden files. */
	return g_strconcat(node->folder->path, "/", *name == '.' ? "+" : "", name, ending, NULL);
}

static char *results_path(const struct node *node, uint64_t number)
{
	g_autofree char *ending = g_strdup_printf("+%" PRIu64 ".jsonl", number + 1);

	return file_path(node, number ? ending : ".jsonl");
}

static char *note_path(const struct node *node)
{
	return file_path(node, "+untested.jsonl");
}

static GError **first_error(const struct node *node)
{
	return node->folder->error ? NULL : &node->folder->error;
}

/*
 * A report drops a note once its command has run on the node. So it names the node's command only
 * if `is_owed`: a retest must not hide that a node went down under the test.
 */
static void write_note(const struct node *node, bool is_owed, const char *reason)
{
	g_autofree char *path = note_path(node);
	g_autoptr(GArray) no_devices = g_array_new(FALSE, FALSE, 1);
	const struct run_info run = {
		.command_line = is_owed ? node->folder->node_command : node->folder->fleet_command,
		.devices = no_devices,
		.node = node->name,
	};
	struct results_file note;
	struct event_stream events = { .sinks = { &note.writer.sink } };

	if (!results_file_open(&note, path, first_error(node)))
		return;
	events_emit(&events, &(struct event){ .kind = EVENT_RUN_START, .run = &run });
	events_emit_problem(&events, CODE_UNTESTED, reason);
	events_end(&events, false, 0);
	results_file_close(&note, first_error(node));
	g_free(note.path);
}

struct node *node_new(const char *name, struct results_folder *folder)
{
	struct node *node = g_new(struct node, 1);

	*node = (struct node){
		.name = g_strdup(name),
		.folder = folder,
		.unwritten = g_string_new(NULL),
	};
	write_note(node, false, "gpuvet fleet is still at work on it, or was killed");
	return node;
}

void node_free(void *node)
{
	struct node *own = node;

	g_free(own->name);
	g_free(own->reason);
	g_string_free(own->unwritten, TRUE);
	g_free(own);
}

static void write_results(struct node *node)
{
	if (!node->unwritten->len)
		return;

	g_autofree char *path = results_path(node, node->unwritten_file);
	g_autoptr(GError) reason = NULL;
	FILE *file = output_open(path, O_APPEND, &reason);
	const bool is_put =
		file && fwrite(node->unwritten->str, node->unwritten->len, 1, file) == 1;

	if (file && (fclose(file) != 0 || !is_put))
		output_failed(&reason);
	if (reason)
		set_problem(first_error(node), CODE_SYSTEM, "cannot write results to %s: %s", path,
			    reason->message);
	g_string_truncate(node->unwritten, 0);
}

static enum verdict verdict_so_far(struct node *node)
{
	enum verdict verdict = VERDICT_SKIP;

	write_results(node);
	node->has_busy_gpu = false;
	for (uint64_t number = 0; number < node->file_count; number++) {
		g_autofree char *path = results_path(node, number);
		g_autoptr(GPtrArray) runs = results_read_file(path, false, NULL);

		for (guint i = 0; runs && i < runs->len; i++) {
			verdict = MAX(verdict, ((struct run_record *)runs->pdata[i])->verdict);
			node->has_busy_gpu |= run_busy_step(runs->pdata[i], NULL) != NULL;
		}
	}
	return verdict;
}

void node_give_up(struct node *node, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *reason = g_strdup_vprintf(format, args);
	va_end(args);
	g_free(node->reason);
	node->reason = reason;
	node->state = verdict_so_far(node) == VERDICT_FAIL ? NODE_FAILED : NODE_UNTESTED;
	write_note(node, !node->has_begun || node->has_busy_gpu, reason);
}

bool node_start_over(struct node *node)
{
	if (verdict_so_far(node) == VERDICT_FAIL)
		return false;
	while (node->file_count) {
		g_autofree char *path = results_path(node, --node->file_count);
		g_autoptr(GError) reason = NULL;

		if (!output_add_suffix(path, ".interrupted", &reason))
			set_problem(first_error(node), CODE_SYSTEM, "cannot rename %s: %s", path,
				    reason->message);
	}
	node->state = NODE_WAITING;
	node->next_sequence = 0;
	return true;
}

static void take_results(struct node *node, const struct frame *frame)
{
	if (frame->number != node->unwritten_file || node->unwritten->len >= PIECE_BYTES)
		write_results(node);
	node->unwritten_file = frame->number;
	node->file_count = MAX(node->file_count, frame->number + 1);
	g_string_append_len(node->unwritten, frame->payload, (gssize)frame->length);
}

static void take_exit(struct node *node, const struct frame *frame)
{
	g_autofree char *note = note_path(node);
	g_autofree char *complaint = g_strdelimit(g_strstrip(g_strdup(frame->payload)), "\n", ' ');
	const uint64_t status = frame->number;
	const enum verdict verdict = verdict_so_far(node);

	if (status > EXIT_SIGNAL_BASE) {
		node->was_lost = true;
		node_give_up(node,
			     "stopped before its verdict: by Ctrl-C, scancel or a time limit");
	} else if (node->has_busy_gpu && verdict < VERDICT_ERROR) {
		node_give_up(node, "busy: a process outside Slurm's jobs is using a GPU");
	} else if (!node->file_count || node->folder->error ||
		   (status != EXIT_PASS && verdict < VERDICT_ERROR)) {
		/* The results do not tell what the status does. */
		node_give_up(node, "gpuvet exited with status %" PRIu64 "%s%s%s", status,
			     node->file_count ? "" : " and no results", *complaint ? ": " : "",
			     complaint);
	} else {
		static const enum node_state states[] = { NODE_PASSED, NODE_FAILED, NODE_UNTESTED };

		node->state = states[MIN(status, EXIT_ERROR)];
		output_remove(note, NULL);
	}
}

void node_take_frame(struct node *node, const struct frame *frame)
{
	const bool is_greeting = frame->kind <= FRAME_HELLO;

	if (frame->sequence != node->next_sequence++ ||
	    is_greeting != (node->state == NODE_SUBMITTED) ||
	    (frame->kind == FRAME_RESULTS && frame->number >= MAX_FILES)) {
		node_give_up(node, "some of its results were lost or garbled on the way");
		return;
	}
	switch (frame->kind) {
	case FRAME_ABSENT:
		node_give_up(node,
			     "gpuvet is not installed there, or is of another release; install "
			     "it, or give its path with --program");
		break;
	case FRAME_HELLO:
		node->state = NODE_GREETED;
		node->task = frame->number;
		break;
	case FRAME_RESULTS:
		take_results(node, frame);
		break;
	case FRAME_EXIT:
		take_exit(node, frame);
		break;
	case FRAME_LOST:
		node_give_up(node, "%s", frame->payload);
		break;
	default:
		write_results(node);
	}
}
