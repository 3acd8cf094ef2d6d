"""The `config` object of a config file."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lit.LitConfig import LitConfig

# Tests see only these of the caller's variables, so that results do not depend on who runs them.
INHERITED = """
    ADB ADB_SERVER_SOCKET ANDROID_SERIAL ASAN_OPTIONS ASAN_SYMBOLIZER_PATH CLANG CLANG_TOOLCHAIN_PROGRAM_TIMEOUT
    DFLTCC FILECHECK_OPTS HOME HWASAN_OPTIONS HWASAN_SYMBOLIZER_PATH LD_LIBRARY_PATH LD_PRELOAD LIBRARY_PATH LLDB
    LLVM_PROFILE_FILE LLVM_SYMBOLIZER_PATH LSAN_OPTIONS MSAN_OPTIONS MSAN_SYMBOLIZER_PATH QEMU_CPU QEMU_LD_PREFIX
    SANITIZER_IGNORE_CVE_2016_2143 SOURCE_DATE_EPOCH SSH_AUTH_SOCK TEMP TEMPDIR TERM TMP TMPDIR TSAN_OPTIONS
    TSAN_SYMBOLIZER_PATH UBSAN_OPTIONS UBSAN_SYMBOLIZER_PATH
""".split()


class SubstituteCaptures:
    """Marks a replacement in which `\\1` and the like refer to the pattern's groups."""

    def __init__(self, substitution: str) -> None:
        self.substitution = substitution

    def __str__(self) -> str:
        return self.substitution


class TestingConfig:
    """Config files add attributes of their own freely."""

    def __init__(self, lit_config: LitConfig) -> None:
        self.parent: TestingConfig | None = None
        self.name = "<unnamed>"
        self.suffixes: set[str] = set()
        self.excludes: set[str] = set()
        self.test_format: object = None
        self.test_source_root: str | None = None
        self.test_exec_root: str | None = None
        self.substitutions: list[tuple[str, Any]] = []
        self.recursiveExpansionLimit: int | None = None
        self.available_features: set[str] = set()
        self.limit_to_features: set[str] = set()
        self.unsupported = self.standalone_tests = False
        self.pipefail = True
        self.parallelism_group: object = None
        self.environment = {name: os.environ[name] for name in INHERITED if os.environ.get(name)}
        self.environment["PATH"] = os.pathsep.join([*lit_config.path, os.environ.get("PATH", "")])
        self.environment["LLVM_DISABLE_CRASH_REPORT"] = "1"

    @property
    def root(self) -> TestingConfig:
        return self if self.parent is None else self.parent.root

    def load_from_path(self, path: str, lit_config: LitConfig) -> None:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        # Under lit, configs get `os` and `sys` without importing them, and many rely on it.
        scope = {"config": self, "lit_config": lit_config, "os": os, "sys": sys, "__file__": path}
        try:
            exec(code, {**scope, "__name__": __name__, "SubstituteCaptures": SubstituteCaptures})
        except SystemExit as stop:
            if stop.args:
                raise
