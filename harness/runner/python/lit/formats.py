"""Test formats. Only ShTest runs; the others exist so that a config that picks one gets a clear refusal."""

from __future__ import annotations

import sys
from typing import Iterable


class TestFormat:
    def __init__(self, *args: object, **options: object) -> None:
        pass


class FileBasedTest(TestFormat):
    pass


class ExecutableTest(FileBasedTest):
    pass


class GoogleTest(TestFormat):
    pass


class ShTest(FileBasedTest):
    def __init__(
        self,
        execute_external: bool = False,
        extra_substitutions: Iterable[tuple[str, str]] = (),
        preamble_commands: Iterable[str] = (),
    ) -> None:
        self.execute_external = execute_external
        self.extra_substitutions = list(extra_substitutions)
        self.preamble_commands = list(preamble_commands)


# lit spreads these classes over submodules, and configs import them from either place.
base = shtest = googletest = sys.modules[__name__]
__path__: list[str] = []
sys.modules.update({f"{__name__}.{name}": base for name in ("base", "shtest", "googletest")})
