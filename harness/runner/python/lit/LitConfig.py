"""The `lit_config` object of a config file."""

from __future__ import annotations

import os
import sys
from typing import NoReturn

from lit import util
from lit.TestingConfig import TestingConfig


class Fatal(SystemExit):
    """Not an `Exception`, so that a config's own `except` does not swallow it."""


class LitConfig:
    progname = "litdiff"
    isWindows = useValgrind = valgrindLeakCheck = noExecute = update_tests = per_test_coverage = False
    gtest_sharding = True
    maxIndividualTestTimeIsSupported = (True, "")

    def __init__(self, params: dict[str, str], path: list[str], quiet: bool, debug: bool) -> None:
        self.params, self.path, self.quiet, self.debug = params, path, quiet, debug
        self.maxIndividualTestTime = 0
        self.maxRetriesPerTest: int | None = None
        self.parallelism_groups: dict[str, int | None] = {}
        self.valgrindArgs: list[str] = []
        self.test_updaters: list[object] = []
        self.numErrors = self.numWarnings = 0

    def load_config(self, config: TestingConfig, path: str) -> TestingConfig:
        self.dbg(f"loading {path}")
        config.load_from_path(os.fspath(path), self)
        return config

    def getBashPath(self) -> str:
        return util.which("bash", os.pathsep.join(self.path)) or util.which("bash") or ""

    def getToolsPath(self, dir: str | None, paths: str, tools: list[str]) -> str | None:
        if dir is not None and os.path.isabs(dir) and os.path.isdir(dir):
            return dir if util.checkToolsPath(dir, tools) else None
        return util.whichTools(tools, paths)

    def substitute(self, string: str) -> str:
        try:
            return string % self.params
        except KeyError as missing:
            self.fatal(f"the parameter {missing} is needed; pass --param={missing.args[0]}=VALUE")

    def dbg(self, message: object) -> None:
        if self.debug:
            print(f"debug: {message}", file=sys.stderr)

    def note(self, message: object) -> None:
        if not self.quiet:
            print(f"note: {message}", file=sys.stderr)

    def warning(self, message: object) -> None:
        self.numWarnings += 1
        if not self.quiet:
            print(f"warning: {message}", file=sys.stderr)

    def error(self, message: object) -> None:
        self.numErrors += 1
        print(f"error: {message}", file=sys.stderr)

    def fatal(self, message: object) -> NoReturn:
        raise Fatal(str(message))
