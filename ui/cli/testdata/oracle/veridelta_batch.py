"""Run Veridelta's command line many times in one process.

stdin is a JSON list of argument lists. stdout is a JSON list of what each printed.
"""

import contextlib
import importlib
import io
import json
import sys


def printed_by(arguments: list[str]) -> str:
    sys.argv = ["veridelta", *arguments]
    stdout = io.StringIO()
    with (
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        importlib.import_module("veridelta.cli").main()
    return stdout.getvalue()


if __name__ == "__main__":
    json.dump([printed_by(arguments) for arguments in json.load(sys.stdin)], sys.stdout)
