"""Puts <nam.h> into the text that compile() takes."""

import re

# A comment, white space, or a directive with its continued lines. The groups are its name and its first word.
_PART = re.compile(
    r"""/\*.*?\*/ | //(?:\\\n|[^\n])* | \s+
      | \#[ \t]*(\w*)[ \t]*(\w*) (?:\\\r?\n | "(?:\\.|[^"\\\n])*" | //(?:\\\n|[^\n])* | /\*.*?\*/ | [^\n])* \n""",
    re.DOTALL | re.VERBOSE,
)


def _end_of_feature_macros(text: str) -> int:
    """Of the last directive ahead of any code that sets a reserved macro, or of the #if around that directive."""
    at = end = depth = 0
    is_inside = False
    while (part := _PART.match(text, at)) and (part[1] != "include" or is_inside):
        at, name = part.end(), part[1] or ""
        depth += name.startswith("if") - (name == "endif")
        is_inside |= name in ("define", "undef") and bool(re.match("_[A-Z_]", part[2]))
        if is_inside and not depth:
            end, is_inside = at, False
    return end


def with_header(text: str) -> str:
    """<nam.h> includes the C library's headers, which read macros such as _GNU_SOURCE once. So it follows those."""
    text = text.removeprefix("\ufeff")
    end = _end_of_feature_macros(text)
    line = text.count("\n", 0, end) + 1
    return f"{text[:end]}#include <nam.h>\n#line {line}\n{text[end:]}"
