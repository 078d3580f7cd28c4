"""Reads how the files of src/ depend on each other: includes from their text, and calls from the
symbols of their objects. The symbols show what a header hides, and no comment can satisfy them.

A file is named by its path within src/, such as "sim/ptx/lexer.c".
"""

import json
import os
import re
import shlex
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Each key depends on those in its set.
Graph = dict[str, set[str]]


def folder_of(file: str) -> str:
    return os.path.dirname(file)


def part_of(file: str) -> str:
    return file.partition("/")[0]


@dataclass
class ObjectFile:
    source: str
    target: str  # the library or program that CMake builds it for
    defined: set[str]
    used: set[str]


def list_symbols(paths: list[str], *options: str) -> Graph:
    """Gives the symbols of each file. nm is slow to start, so it is given all of them at once."""
    symbols = defaultdict(set)
    if paths:
        words = ["nm", "--portability", "--print-file-name", "--quiet", *options, *paths]
        listing = subprocess.check_output(words, text=True)
        for path, name in re.findall(r"^(.+): (\w+)", listing, re.MULTILINE):
            symbols[path].add(name)
    return symbols


def find_objects(src: Path, build: Path) -> dict[str, str]:
    """Maps the path of each object that the build makes today to its source. The folder may also
    hold those of files that have since moved, so they are taken from its list of commands."""
    sources = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if not source.is_relative_to(src):
            continue

        words = shlex.split(entry["command"])
        path = Path(entry["directory"], words[words.index("-o") + 1])
        if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
            raise FileNotFoundError(f"{source} has changed since it was compiled: build first")
        sources[str(path)] = str(source.relative_to(src))
    return sources


def read_objects(src: Path, build: Path) -> list[ObjectFile]:
    sources = find_objects(src, build)
    defined = list_symbols(list(sources), "--defined-only", "--extern-only")
    used = list_symbols(list(sources), "--undefined-only")
    return [
        ObjectFile(
            source=source,
            target=re.search(r"CMakeFiles/([^/]+)\.dir/", path)[1],
            defined=defined[path],
            used=used[path],
        )
        for path, source in sources.items()
    ]


@cache
def c_library_names() -> set[str]:
    library = subprocess.check_output(["cc", "-print-file-name=libc.so.6"], text=True).strip()
    return list_symbols([library], "--dynamic", "--defined-only")[library]


def nearest(user: ObjectFile, definers: list[ObjectFile]) -> list[ObjectFile]:
    """Chooses among the objects that define one name. The runtime and the programs are linked
    apart, so each may have a function of its own with that name."""
    in_target = [each for each in definers if each.target == user.target]
    in_part = [each for each in definers if part_of(each.source) == part_of(user.source)]
    outside_runtime = [each for each in definers if part_of(each.source) != "runtime"]
    return in_target or in_part or outside_runtime or definers


def link(objects: list[ObjectFile]) -> Graph:
    """Finds the files whose functions or data each file uses. A file that is compiled several
    times, as the simulator's operations are, counts once."""
    definers = defaultdict(list)
    for each in objects:
        # The runtime replaces malloc and the like, but their callers do not depend on it.
        for name in each.defined - c_library_names():
            definers[name].append(each)

    calls = defaultdict(set)
    for user in objects:
        for name in user.used:
            calls[user.source] |= {each.source for each in nearest(user, definers[name])}
        calls[user.source].discard(user.source)
    return dict(calls)


class SourceTree:
    """The src/ and tests/ of a project, and the objects in its build folder."""

    def __init__(self, root: Path, build: Path):
        self.src = root.resolve() / "src"
        self.tests = root / "tests"
        paths = sorted(self.src.rglob("*.[ch]"))
        self.texts = {str(path.relative_to(self.src)): path.read_text() for path in paths}

        self.includes: Graph = {file: self.own_includes(file) for file in self.texts}
        self.system_includes: Graph = {
            file: set(re.findall(r"^#\s*include <(.+?)>", text, re.MULTILINE))
            for file, text in self.texts.items()
        }

        objects = read_objects(self.src, build)
        self.calls = link(objects)
        self.mains = {each.source for each in objects if "main" in each.defined}
        self.used_symbols: Graph = defaultdict(set)
        for each in objects:
            self.used_symbols[each.source] |= each.used

    def own_includes(self, file: str) -> set[str]:
        """Finds the files of src/ that a file includes, whether named from there or from src/."""
        names = re.findall(r'^#\s*include ["<](.+?)[">]', self.texts[file], re.MULTILINE)
        neighbours = [os.path.normpath(f"{folder_of(file)}/{name}") for name in names]
        return {path for path in names + neighbours if path in self.texts}

    def dependencies(self) -> list[tuple[str, str, str]]:
        """Lists them all as (file, "includes" or "calls", other file)."""
        graphs = {"includes": self.includes, "calls": self.calls}
        return sorted(
            (file, verb, other)
            for verb, graph in graphs.items()
            for file, others in graph.items()
            for other in others
        )

    def uses_of(self, pattern: str) -> list[tuple[str, str]]:
        """Lists as (file, symbol) each use of a symbol whose whole name matches."""
        return sorted(
            (file, name)
            for file, names in self.used_symbols.items()
            for name in names
            if re.fullmatch(pattern, name, re.VERBOSE)
        )


def reachable(graph: Graph, start: str) -> set[str]:
    """Finds all that `start` depends on, directly or not."""
    found = set()
    waiting = [start]
    while waiting:
        new = graph.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def circles(graph: Graph) -> list[list[str]]:
    """Finds the strongly connected components: the groups in which each depends on every other."""
    reach = {node: reachable(graph, node) for node in graph}
    groups = {
        frozenset(other for other in reach[node] if node in reach.get(other, ())) for node in graph
    }
    return sorted(sorted(group) for group in groups if len(group) > 1)
