"""lit's result codes. Configs name them in custom formats, which must load in order to be refused by name."""

from __future__ import annotations


class ResultCode:
    def __init__(self, name: str, label: str = "", isFailure: bool = False) -> None:
        self.name, self.label, self.isFailure = name, label, isFailure


class Result:
    def __init__(self, code: ResultCode, output: str = "", elapsed: float | None = None) -> None:
        self.code, self.output, self.elapsed = code, output, elapsed


class Test:
    """Never created: tests are discovered outside Python."""


PASS, FLAKYPASS, XFAIL, UNSUPPORTED, SKIPPED, EXCLUDED = (
    ResultCode(name) for name in ("PASS", "FLAKYPASS", "XFAIL", "UNSUPPORTED", "SKIPPED", "EXCLUDED")
)
FAIL, XPASS, UNRESOLVED, TIMEOUT = (
    ResultCode(name, isFailure=True) for name in ("FAIL", "XPASS", "UNRESOLVED", "TIMEOUT")
)
