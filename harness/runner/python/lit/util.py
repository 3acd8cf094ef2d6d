"""Helpers that config files call."""

from __future__ import annotations

import os
import sys
from typing import Collection, Iterator

TRUTH = {
    "1": True,
    "true": True,
    "on": True,
    "yes": True,
    "": False,
    "0": False,
    "false": False,
    "off": False,
    "no": False,
}


def pythonize_bool(value: object) -> bool:
    """Reads a boolean as CMake or a user spells it."""
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in TRUTH:
        raise ValueError(f"{value!r} is not a boolean")
    return TRUTH[value.lower()]


def make_word_regex(word: str) -> str:
    return rf"\b{word}\b"


def to_string(text: str | bytes) -> str:
    return text.decode(errors="replace") if isinstance(text, bytes) else text


def to_bytes(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


def usable_core_count() -> int:
    return os.cpu_count() or 1


def abs_path_preserve_drive(path: str) -> str:
    return os.path.realpath(path)


def mkdir_p(path: str) -> None:
    os.makedirs(path, exist_ok=True)


def listdir_files(
    dirname: str, suffixes: Collection[str] | None = None, exclude_filenames: Collection[str] | None = None
) -> Iterator[str]:
    for name in os.listdir(dirname):
        hidden = name.startswith(".") or name in (exclude_filenames or ())
        if not hidden and name.endswith(tuple(suffixes or [""])) and not os.path.isdir(os.path.join(dirname, name)):
            yield name


def which(command: str, paths: str | None = None) -> str | None:
    folders = (os.environ.get("PATH", "") if paths is None else paths) or os.defpath
    candidates = (os.path.join(folder, command) for folder in folders.split(os.pathsep))
    return next((os.path.abspath(path) for path in candidates if os.path.isfile(path)), None)


def checkToolsPath(dir: str, tools: Collection[str]) -> bool:
    return all(os.path.exists(os.path.join(dir, tool)) for tool in tools)


def whichTools(tools: Collection[str], paths: str) -> str | None:
    return next((folder for folder in paths.split(os.pathsep) if checkToolsPath(folder, tools)), None)


def executeCommand(
    command: list[str],
    cwd: str | None = None,
    env: dict[str, str] | None = None,
    input: str | bytes | None = None,
    timeout: float = 0,
    redirect_stderr: bool = False,
) -> tuple[str, str, int]:
    import subprocess  # Slow to import, and most configs start no program.

    stderr = subprocess.STDOUT if redirect_stderr else subprocess.PIPE
    done = subprocess.run(
        command,
        cwd=cwd,
        env=env,
        input=to_bytes(input or ""),
        timeout=timeout or None,
        stdout=subprocess.PIPE,
        stderr=stderr,
    )
    return to_string(done.stdout), to_string(done.stderr or ""), done.returncode


def isAIXTriple(target_triple: str) -> bool:
    return "aix" in target_triple


def isMacOSTriple(target_triple: str) -> bool:
    return "darwin" in target_triple or "macos" in target_triple


def usePlatformSdkOnDarwin(config: object, lit_config: object) -> None:
    if sys.platform == "darwin":
        sdk, _, code = executeCommand(["xcrun", "--show-sdk-path", "--sdk", "macosx"])
        if code == 0:
            vars(config)["environment"]["SDKROOT"] = sdk.strip()


def findPlatformSdkVersionOnMacOS(config: object, lit_config: object) -> str | None:
    if sys.platform != "darwin":
        return None
    version, _, code = executeCommand(["xcrun", "--show-sdk-version", "--sdk", "macosx"])
    return version.strip() if code == 0 else None


def killProcessAndChildrenIsSupported() -> tuple[bool, str]:
    return True, ""
