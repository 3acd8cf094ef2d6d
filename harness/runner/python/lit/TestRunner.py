"""Exists so that configs can import it. lit's own runner is not here to be called."""

from typing import Callable, NoReturn


def __getattr__(name: str) -> Callable[..., NoReturn]:
    if name.startswith("__"):
        raise AttributeError(name)

    def refuse(*args: object, **options: object) -> NoReturn:
        raise NotImplementedError(f"litdiff does not provide lit.TestRunner.{name}")

    return refuse
