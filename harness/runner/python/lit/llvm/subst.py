"""Substitutions that turn a tool's name into its path."""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING, Iterable

from lit import util

if TYPE_CHECKING:
    from lit.llvm.config import LLVMConfig


class FindTool:
    def __init__(self, name: str) -> None:
        self.name = name

    def resolve(self, config: LLVMConfig, dirs: str) -> str | None:
        """A `--param` with the tool's name overrides the search."""
        override = config.lit_config.params.get(self.name)
        if override is not None:
            return override
        found = util.which(self.name, dirs)
        return found and shlex.quote(found)


class ToolSubst:
    """Replaces `key` as a whole word, unless a character of `pre` comes before it or one of `post` after it."""

    def __init__(
        self,
        key: str,
        command: str | FindTool | None = None,
        pre: str | None = ".-^/\\<",
        post: str | None = "-.",
        verbatim: bool = False,
        unresolved: str = "warn",
        extra_args: Iterable[str] | None = None,
    ) -> None:
        self.key, self.unresolved, self.extra_args = key, unresolved, extra_args
        self.command = FindTool(key) if command is None else command
        self.was_resolved = False
        self.regex = key if verbatim else _whole_word(key, pre, post)

    def resolve(self, config: LLVMConfig, search_dirs: str) -> tuple[str, str, str | None] | None:
        """The pattern, the pipe that it swallows, and the command; nothing if a missing tool is to be ignored."""
        command = self.command.resolve(config, search_dirs) if isinstance(self.command, FindTool) else str(self.command)
        pipe = "| " if self.regex.startswith(r"\| ") else ""
        if command:
            self.was_resolved = True
            return self.regex, pipe, " ".join([command, *(self.extra_args or ())])
        name = self.command.name if isinstance(self.command, FindTool) else self.key
        if self.unresolved == "fatal":
            config.lit_config.fatal(f"{name} is not in {search_dirs}")
        if self.unresolved == "warn":
            config.lit_config.note(f"{name} is not in {search_dirs}")
            return self.regex, pipe, f"{config.config.llvm_tools_dir}/{name}"
        return (self.regex, pipe, None) if self.unresolved == "break" else None


def _whole_word(key: str, pre: str | None, post: str | None) -> str:
    word = re.sub(r"^\W+", "", key)
    sigil = key[: len(key) - len(word)]
    before = f"(?<![{re.escape(pre)}])" if pre else ""
    after = f"(?![{re.escape(post)}])" if post else ""
    return rf"{before}{sigil}\b{re.escape(word)}\b{after}"
