#!/usr/bin/env python3
"""rewrite.py ROOT TARGET FILE...: copies sources under ROOT to TARGET with a hook round each HIP call.

`hipGetDevice(&id)` becomes `HOOKED("hipGetDevice", HOOK_HOLD_PLACE(1, (&id)), hipGetDevice(hook_1))`; see
hook.h. The name reaches the adapter as it was written, and every line keeps its number.
"""

import re
import sys
from pathlib import Path

NOT_CODE = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\\n""", re.DOTALL)
CALL = re.compile(r"(?<![\w.>#])hip(?:rtc)?[A-Z]\w*\(")
DEFINITION = re.compile(r"^#define (\w+)(?:\([^)]*\))?(.*)", re.MULTILINE)
# What can stand before a name that is being declared or defined, and not called.
DECLARING = re.compile(r"(?:^|^#define |^\w[^(=]*[ *]|## ?)$")


def only_code(text: str) -> str:
    """Blanks out comments, literals and continuations, and keeps every offset."""
    return NOT_CODE.sub(lambda found: " " * len(found[0]), text)


def separators(code: str, start: int) -> list[int]:
    """The offsets of the commas of a list, and of the bracket that ends it if there is one."""
    found = []
    depth = 0
    for at in range(start, len(code)):
        depth += (code[at] in "([{") - (code[at] in ")]}")
        if depth < 0:
            return [*found, at]
        if depth == 0 and code[at] == ",":
            found.append(at)
    return found


def list_macros(texts: list[str]) -> set[str]:
    """Those that stand for several arguments."""
    definitions = (found for text in texts for found in DEFINITION.finditer(only_code(text)))
    return {"__VA_ARGS__", *(found[1] for found in definitions if separators(found[2], 0))}


def hook(name: str, arguments: list[str], lists: set[str]) -> str:
    holds = []
    passed = []
    for index, argument in enumerate(arguments, 1):
        code = only_code(argument).strip()
        # Held in a variable, 0 would no longer be a null pointer.
        if not argument.strip() or code == "0" or re.split(r"\W", code)[0] in lists:
            passed.append(argument)
        else:
            holds.append(f"{'HOOK_HOLD_PLACE' if code.startswith('&') else 'HOOK_HOLD'}({index}, ({argument}))")
            passed.append(f"hook_{index}")
    return f'HOOKED("{name}", {" ".join(holds)}, {name}({", ".join(passed)}))'


def rewrite(text: str, lists: set[str]) -> str:
    # From the last, so that a call among another's arguments is hooked first.
    code = only_code(text)
    for call in reversed(list(CALL.finditer(code))):
        if DECLARING.search(code[code.rfind("\n", 0, call.start()) + 1 : call.start()]):
            continue
        ends = separators(code, call.end())
        starts = [call.end(), *(end + 1 for end in ends)]
        hooked = hook(call[0][:-1], [text[start:end] for start, end in zip(starts, ends)], lists)
        text = text[: call.start()] + hooked + text[ends[-1] + 1 :]
        code = code[: call.start()] + only_code(hooked) + code[ends[-1] + 1 :]
    return text


def main() -> None:
    root, target, *sources = map(Path, sys.argv[1:])
    texts = {source: source.read_text() for source in sources}
    lists = list_macros(list(texts.values()))
    for source, text in texts.items():
        relative = source.relative_to(root)
        start = f'#define IS_CASE_CODE {int("cases" in relative.parts)}\n#include "hook.h"\n'
        text = f'{start if source.suffix == ".c" else ""}#line 1 "{source}"\n{rewrite(text, lists)}'
        copy = target / relative
        if not copy.exists() or copy.read_text() != text:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text)


if __name__ == "__main__":
    main()
