#include "health/findings.h"

#include "base/text.h"

enum {
	MAX_TEXTS = 16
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
