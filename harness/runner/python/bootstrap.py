"""Reads our `lit` package from standard input, makes it importable, and serves config requests.

This runs as `python3 -c`, so nothing is installed or written to disk.
"""

from __future__ import annotations

import sys

# `-c` puts the current folder first, where a user's file could shadow the standard library.
sys.path[:] = [folder for folder in sys.path if folder]

import importlib  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import signal  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402


class Embedded:
    """Finds and loads modules from a table of sources, ahead of any installed `lit`."""

    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = sources

    def _path(self, name: str) -> str | None:
        stem = name.replace(".", "/")
        return next((path for path in (f"{stem}/__init__.py", f"{stem}.py") if path in self.sources), None)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        found = self._path(name)
        if found is None:
            return None
        return ModuleSpec(name, self, origin=found, is_package=found.endswith("__init__.py"))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = self._path(module.__name__) or ""
        module.__file__ = f"<litdiff>/{path}"
        exec(compile(self.sources[path], module.__file__, "exec"), vars(module))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The protocol moves to private descriptors, since configs print and start programs.
    requests, replies = open(os.dup(0), encoding="utf-8"), open(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.meta_path.insert(0, Embedded(dict(json.loads(requests.readline()))))
    importlib.import_module("lit.serve").serve(requests, replies)


main()
