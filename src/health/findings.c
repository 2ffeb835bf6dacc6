#include "health/findings.h"

#include "base/text.h"

enum {
	MAX_TEXTS = 16,
	HISTORY_KEPT = 5,
};

void findings_init(struct findings *findings)
{
	*findings = (struct findings){
		.code = CODE_PASS,
		.problems = g_ptr_array_new_with_free_func(g_free),
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.history = g_ptr_array_new_with_free_func(g_free),
		.evidence = json_object(),
	};
}

void findings_clear(struct findings *findings)
{
	g_ptr_array_unref(findings->problems);
	g_ptr_array_unref(findings->warnings);
	g_ptr_array_unref(findings->history);
	json_decref(findings->evidence);
	*findings = (struct findings){ 0 };
}

void findings_add(struct findings *findings, enum code code, const char *format, ...)
{
	GPtrArray *texts = code == CODE_PASS ? findings->warnings : findings->problems;
	FORMATTED_TEXT(text, format);

	if (code_facts(code)->verdict > code_facts(findings->code)->verdict)
		findings->code = code;
	if (texts->len < MAX_TEXTS && !texts_have(texts, text))
		g_ptr_array_add(texts, g_steal_pointer(&text));
}

void findings_add_history(struct findings *findings, const char *text, bool is_grave)
{
	GPtrArray *history = findings->history;

	g_ptr_array_insert(history, is_grave ? (gint)findings->grave_history++ : -1,
			   g_strconcat("history: ", text, NULL));
	if (history->len <= HISTORY_KEPT)
		return;
	g_ptr_array_remove_index(
		history, findings->grave_history < history->len ? findings->grave_history : 0);
	findings->grave_history = MIN(findings->grave_history, history->len);
}
