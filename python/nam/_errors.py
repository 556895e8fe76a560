"""libnam's errors, as exceptions."""

# libnam's help speaks of the C interface.
_IN_PYTHON = {
    "nam_run_unchecked": "unchecked=True",
    "nam_tiled(space, x[, y[, z]])": "tile=...",
    "build it with --checked": 'build it with flags=["--checked"]',
    "nam_options.timeout_seconds": "the device's timeout",
    "nam_options.": "the device's ",
    "recorded work runs only after nam_flow_end: end the flow first": "a flow runs only when its `with` block ends",
}


class Error(Exception):
    """An error from Nam. `code` is its number, such as 1008 for E1008.

    For a compiler's error, or a fault while a nam runs, `file` and `line` name the line of C. Else they are None.
    """

    def __init__(self, code: int, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(code, message, file, line)
        if code != 1015:  # a compiler's message quotes the user's own text
            for words, replacement in _IN_PYTHON.items():
                message = message.replace(words, replacement)
        self.code = code
        self.message = message
        self.file = file or None
        self.line = line or None

    def __str__(self) -> str:
        return f"E{self.code:04}: {self.message}"


Error.__module__ = "nam"
