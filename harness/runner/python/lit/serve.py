"""Evaluates config files on request, and describes each result to the runner as JSON."""

from __future__ import annotations

import copy
import json
import os
import sys
from typing import Any, TextIO

import lit.llvm
import lit.Test
import lit.TestRunner  # noqa: F401 (configs use these after a bare `import lit`)
from lit.formats import ShTest
from lit.LitConfig import Fatal, LitConfig
from lit.TestingConfig import SubstituteCaptures, TestingConfig

# A subclass of ShTest that defines one of these runs or finds tests in its own way.
FORMAT_HOOKS = ("execute", "getTestsInDirectory", "getTestsForPath")


def serve(requests: TextIO, replies: TextIO) -> None:
    lit_config = LitConfig(**json.loads(requests.readline()))
    configs: list[TestingConfig] = []
    for request in requests:
        reply: dict[str, object]
        try:
            configs.append(evaluate(lit_config, configs, **json.loads(request)))
            reply = {"Ok": {"id": len(configs) - 1, **describe(configs[-1], lit_config)}}
        except Fatal as fatal:
            reply = {"Err": str(fatal)}
        except (Exception, SystemExit) as error:
            reply = {"Err": explain(error)}
        sys.stdout.flush()
        print(json.dumps(reply, default=str), file=replies, flush=True)


def evaluate(lit_config: LitConfig, configs: list[TestingConfig], path: str, parent: int | None) -> TestingConfig:
    config = TestingConfig(lit_config) if parent is None else copy.deepcopy(configs[parent])
    lit_config.load_config(config, path)
    if lit_config.numErrors:
        lit_config.fatal("the config reported errors")
    return config


def explain(error: BaseException) -> str:
    """A traceback of the user's own frames."""
    import traceback  # Slow to import, and needed only now.

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    lines = traceback.format_list(frames) + traceback.format_exception_only(type(error), error)
    return "the config failed\n" + "".join(lines).rstrip()


def describe(config: TestingConfig, lit_config: LitConfig) -> dict[str, Any]:
    test_format = config.test_format
    native = isinstance(test_format, ShTest) and not any(hasattr(test_format, hook) for hook in FORMAT_HOOKS)
    substitutions = [*getattr(test_format, "extra_substitutions", ()), *config.substitutions]
    external = getattr(test_format, "execute_external", False)
    return {
        "name": str(config.name),
        "source_root": config.test_source_root,
        "exec_root": config.test_exec_root,
        "suffixes": list(config.suffixes) if test_format else [],
        "excludes": [str(name) for name in config.excludes],
        "features": [str(name) for name in config.available_features],
        "limit_to_features": list(config.limit_to_features),
        "substitutions": [(key, str(value), isinstance(value, SubstituteCaptures)) for key, value in substitutions],
        "recursion_limit": config.recursiveExpansionLimit,
        "environment": {
            name: os.fsencode(str(value)).decode(errors="replace") for name, value in config.environment.items()
        },
        "preamble": list(getattr(test_format, "preamble_commands", ())),
        "external_shell": (lit_config.getBashPath() or "/bin/sh") if external else None,
        "pipefail": bool(config.pipefail),
        "unsupported": bool(config.unsupported),
        "standalone": bool(config.standalone_tests),
        "retries": getattr(config, "test_retry_attempts", None) or 0,
        "timeout": int(lit_config.maxIndividualTestTime or 0),
        "parallelism_group": parallelism_group(config.parallelism_group, lit_config),
        "foreign_format": None if native or test_format is None else type(test_format).__name__,
    }


def parallelism_group(group: object, lit_config: LitConfig) -> tuple[str, int] | None:
    limits = {name: limit for name, limit in lit_config.parallelism_groups.items() if limit is not None}
    if callable(group):
        # The function wants lit's test object. The tightest limit is safe for whichever group it would pick.
        return min(limits.items(), key=lambda item: item[1], default=None)
    return (str(group), limits[str(group)]) if group in limits else None
