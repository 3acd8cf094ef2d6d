"""The `llvm_config` object: features of the build, the environment, and tool substitutions."""

from __future__ import annotations

import errno
import os
import re
import shlex
import sys
from typing import Any, Callable, Iterable, Iterator, Mapping, Sequence

from lit import util
from lit.LitConfig import LitConfig
from lit.llvm.subst import FindTool, ToolSubst

SYSTEMS = {
    "linux": ["linux"],
    "darwin": ["darwin", "linker-mach-o"],
    "freebsd": ["freebsd"],
    "netbsd": ["netbsd"],
    "openbsd": ["openbsd"],
    "sunos": ["solaris"],
    "aix": ["aix"],
}
# The first of these patterns that a target triple starts with gives its feature.
ARCHITECTURES = {
    "i.86": "x86",
    "x86_64|amd64": "x86_64",
    "aarch64|arm64": "aarch64",
    "arm": "arm",
    "(ppc|powerpc)64le": "powerpc64le",
    "riscv64": "riscv64",
    "riscv32": "riscv32",
    "loongarch64": "loongarch64",
}
SANITIZERS = {
    "address": "asan",
    "hwaddress": "hwasan",
    "memory": "msan",
    "memorywithorigins": "msan",
    "undefined": "ubsan",
    "thread": "tsan",
}
CXX_STANDARDS = ["98", "11", "14", "17", "20", "23"]


class LLVMConfig:
    def __init__(self, lit_config: LitConfig, config: Any) -> None:
        self.lit_config, self.config = lit_config, config
        self.use_lit_shell = util.pythonize_bool(os.environ.get("LIT_USE_INTERNAL_SHELL"))
        config.available_features.update(self._host_features(), self._build_features())

    def _setting(self, name: str) -> Any:
        return getattr(self.config, name, None) or ""

    def _host_features(self) -> Iterator[str]:
        yield "symlinks"
        yield from (f"system-{name}" for name in SYSTEMS.get(sys.platform.rstrip("0123456789"), []))
        if os.geteuid() != 0:
            yield "non-root-user"

    def _build_features(self) -> Iterator[str]:
        host, target = self._setting("host_triple"), self._setting("target_triple")
        yield from (f"{role}={triple}" for role, triple in [("host", host), ("target", target)] if triple)
        if target and target == host:
            yield "native"
        for system in ("linux", "apple"):
            if re.match(f"x86_64.*-{system}", target):
                yield f"x86_64-{system}"
        yield from [f"target-{name}" for start, name in ARCHITECTURES.items() if re.match(start, target)][:1]
        sanitizers = self._setting("llvm_use_sanitizer").lower().split(";")
        yield from (SANITIZERS[name] for name in sanitizers if name in SANITIZERS)
        yield from (library for library in ("zlib", "zstd") if self._setting(f"have_{library}"))
        if util.pythonize_bool(self.lit_config.params.get("run_long_tests")):
            yield "long_tests"

    def with_environment(self, variable: str, value: str | Iterable[str], append_path: bool = False) -> None:
        """Despite its name, `append_path` puts the folders first."""
        if append_path:
            existing = self.config.environment.get(variable, "").split(os.pathsep)
            folders = [*([value] if isinstance(value, str) else value), *existing]
            value = os.pathsep.join(dict.fromkeys(os.path.normpath(folder) for folder in folders if folder))
        self.config.environment[variable] = value

    def with_system_environment(self, variables: str | Iterable[str], append_path: bool = False) -> None:
        for variable in [variables] if isinstance(variables, str) else variables:
            if os.environ.get(variable):
                self.with_environment(variable, os.environ[variable], append_path)

    def clear_environment(self, variables: Iterable[str]) -> None:
        for variable in variables:
            self.config.environment.pop(variable, None)

    def get_process_output(self, command: list[str]) -> tuple[str, str]:
        try:
            return util.executeCommand(command, env=self.config.environment)[:2]
        except OSError as error:
            self.lit_config.fatal(f"cannot run {command[0]}: {error}")

    def check_process_success(self, command: list[str]) -> bool:
        return util.executeCommand(command, env=self.config.environment)[2] == 0

    def feature_config(
        self, features: Sequence[tuple[str, Mapping[str, str] | Callable[[str], Iterable[str]]]]
    ) -> None:
        """Asks llvm-config each flag, and derives features by a function or a table of regexes."""
        program = os.path.join(self.config.llvm_tools_dir, "llvm-config")
        output, _ = self.get_process_output([program, *(flag for flag, _ in features)])
        for (_, rule), line in zip(features, output.splitlines()):
            found = rule(line) if callable(rule) else (name for regex, name in rule.items() if re.search(regex, line))
            self.config.available_features.update(found)

    def add_tool_substitutions(
        self, tools: Iterable[str | ToolSubst], search_dirs: str | Iterable[str] | None = None
    ) -> bool:
        """Adds all of them or, if one marked `break` is missing, none."""
        folders = search_dirs or self.config.llvm_tools_dir
        path = folders if isinstance(folders, str) else os.pathsep.join(folders)
        resolved = [(ToolSubst(tool) if isinstance(tool, str) else tool).resolve(self, path) for tool in tools]
        rules = [(regex, command and pipe + command) for regex, pipe, command in filter(None, resolved)]
        complete = all(command for _, command in rules)
        if complete:
            self.config.substitutions.extend(rules)
        return complete

    def add_err_msg_substitutions(self) -> None:
        names = ["ENOENT", "EISDIR", "EINVAL", "EACCES"]
        given = self._setting("errc_messages")
        messages = given.split(";") if given else [os.strerror(getattr(errno, name)) for name in names]
        self.config.substitutions.extend((f"%errc_{name}", f"'{text}'") for name, text in zip(names, messages))

    def use_default_substitutions(self) -> None:
        """The three utilities need not be installed, as the runner has its own."""
        self.config.substitutions.append(("%python", f'"{sys.executable}"'))
        piped = [
            ToolSubst(rf"\| \b{name}\b", FindTool(name), verbatim=True, unresolved="ignore")
            for name in ("count", "not")
        ]
        if self._setting("llvm_tools_dir"):
            self.add_tool_substitutions([ToolSubst("FileCheck", unresolved="ignore"), *piped])
        self.add_err_msg_substitutions()

    def use_llvm_tool(
        self,
        name: str,
        search_env: str | None = None,
        required: bool = False,
        quiet: bool = False,
        search_paths: Iterable[str] | None = None,
        use_installed: bool = False,
    ) -> str | None:
        folders = [self.config.llvm_tools_dir] if search_paths is None else list(search_paths)
        if use_installed:
            folders.append(self.config.environment["PATH"])
        tool = self.config.environment.get(search_env) or (
            util.which(name, os.pathsep.join(folders)) if folders else None
        )
        if tool is None and required:
            self.lit_config.fatal(f"{name} is not in {os.pathsep.join(folders)}")
        if tool is not None and not quiet:
            self.lit_config.note(f"using {name}: {tool}")
        return tool

    def _use_project(self, project: str, more_tool_dirs: Iterable[str]) -> list[str]:
        """Puts a project's programs and libraries on the search paths, and returns the folders of its programs."""
        owners = [project, self.config.name.lower(), "llvm"]
        tools = [*more_tool_dirs, *filter(None, (self._setting(f"{owner}_tools_dir") for owner in owners))]
        libraries = (self._setting(f"{owner}_{kind}_dir") for owner in owners for kind in ("shlib", "libs"))
        self.with_environment("PATH", tools, append_path=True)
        self.with_environment("LD_LIBRARY_PATH", libraries, append_path=True)
        return tools

    def use_lld(
        self, additional_tool_dirs: Iterable[str] = (), required: bool = True, use_installed: bool = False
    ) -> bool:
        folders = self._use_project("lld", additional_tool_dirs)
        found = {
            name: self.use_llvm_tool(name, required=required, search_paths=folders, use_installed=use_installed)
            for name in ("ld.lld", "lld-link", "ld64.lld", "wasm-ld")
        }
        self.config.available_features.update(name for name, path in found.items() if path)
        self.add_tool_substitutions(ToolSubst(name, shlex.quote(path)) for name, path in found.items() if path)
        return all(found.values())

    def get_clang_builtin_include_dir(self, clang: str) -> str:
        return self.get_process_output([clang, "-print-file-name=include"])[0].strip()

    def make_itanium_abi_triple(self, triple: str) -> str:
        return re.sub(r"-windows-msvc.*", "-windows-gnu", triple)

    def make_msabi_triple(self, triple: str) -> str:
        architecture, vendor = [*triple.split("-"), "unknown"][:2]
        has_windows = re.match("i.86|x86|amd64|arm|aarch64", architecture)
        return f"{architecture}-{vendor}-windows-msvc" if has_windows else "i686-pc-windows-msvc"

    def clang_setup(self, additional_tool_dirs: Iterable[str] = ()) -> list[str]:
        """Adds what Clang's tests use besides the compiler, and returns the folders to look for it in."""
        self.clear_environment(["CPATH", "LIBRARY_PATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"])
        rules = self.config.substitutions
        for key, setting in [("%llvmshlibdir", "llvm_shlib_dir"), ("%pluginext", "llvm_plugin_ext")]:
            if self._setting(setting):
                rules.append((key, self._setting(setting)))
        if target := self._setting("target_triple"):
            rules.append(("%itanium_abi_triple", self.make_itanium_abi_triple(target)))
            rules.append(("%ms_abi_triple", self.make_msabi_triple(target)))
        host = self._setting("host_triple")
        rules.append(("%target_itanium_abi_host_triple", host and f"--target={self.make_itanium_abi_triple(host)}"))
        for index, first in enumerate(CXX_STANDARDS):
            rules.extend((f"%std_cxx{first}-{last}", f"-std=c++{last}") for last in CXX_STANDARDS[index:])
            rules.append((f"%std_cxx{first}-", "-std=c++2b"))
        return self._use_project("clang", additional_tool_dirs)

    def use_clang(
        self,
        additional_tool_dirs: Iterable[str] = (),
        additional_flags: Sequence[str] = (),
        required: bool = True,
        use_installed: bool = False,
    ) -> None:
        folders = self.clang_setup(additional_tool_dirs)
        clang = self.use_llvm_tool("clang", "CLANG", required, search_paths=folders, use_installed=use_installed)
        self.config.clang = clang
        if clang is None:
            return
        self.config.available_features.add("clang")
        headers = shlex.quote(self.get_clang_builtin_include_dir(clang))
        front_end = ["-cc1", "-internal-isystem", headers, "-nostdsysteminc"]
        modes = {
            "%clang": [],
            "%clang_cc1": front_end,
            "%clang_analyze_cc1": [*front_end, "-analyze", "-setup-static-analyzer"],
            "%clangxx": ["--driver-mode=g++"],
            **{f"%clang_{mode}": [f"--driver-mode={mode}"] for mode in ("cpp", "cl", "dxc")},
        }
        self.add_tool_substitutions(
            ToolSubst(key, shlex.quote(clang), extra_args=[*flags, *additional_flags]) for key, flags in modes.items()
        )
        self.config.substitutions.append(("%resource_dir", headers))
