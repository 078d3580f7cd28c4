"""Holds the project to the rules of structure.py, and sees each rule fail on a made-up tree.
BUILD names the project's build folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import structure
from source_tree import SourceTree

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def project():
    return SourceTree(ROOT, Path(os.environ.get("BUILD", ROOT / "build")))


@pytest.mark.parametrize("rule", structure.RULES, ids=lambda rule: rule.__name__)
def test_the_project_keeps(rule, project):
    faults = sorted(rule(project))
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def function(name, *callees):
    """Writes a C function that calls others, with no header to give that away."""
    declarations = "".join(f"void {callee}(void);\n" for callee in callees)
    calls = "".join(f"{callee}(); " for callee in callees)
    return f"{declarations}void {name}(void) {{ {calls}}}\n"


def include(header):
    return f'#include "{header}"\n'


def calls_in_a_ring(size):
    return {f"src/sim/{i}.c": function(f"f{i}", f"f{(i + 1) % size}") for i in range(size)}


def includes_in_a_ring(size):
    headers = {f"src/sim/{i}.h": "" for i in range(size)}
    return headers | {f"src/sim/{i}.c": include(f"sim/{(i + 1) % size}.h") for i in range(size)}


class MadeUpProject:
    """A few files, compiled as CMake would compile them: each part is a target."""

    def __init__(self, root, files):
        self.root = root
        self.build = root / "build"
        self.build.mkdir()
        self.commands = []
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        for name in files:
            if name.endswith(".c"):
                self.compile(name, target=name.split("/")[1])

    def compile(self, name, target, *flags):
        output = f"CMakeFiles/{target}.dir/{name}.o"
        (self.build / output).parent.mkdir(parents=True, exist_ok=True)
        source = str(self.root / name)
        words = ["cc", "-w", "-fno-builtin", "-I../src", *flags, "-o", output, "-c", source]
        subprocess.run(words, cwd=self.build, check=True)
        command = " ".join(words)
        self.commands.append({"directory": str(self.build), "command": command, "file": source})

    def faults(self, rule):
        (self.build / "compile_commands.json").write_text(json.dumps(self.commands))
        return list(rule(SourceTree(self.root, self.build)))


# For each rule: files that break it, and a word of the fault that it must then yield.
BREACHES = {
    structure.src_has_few_parts: [({f"src/{i}/a.h": "" for i in range(11)}, "11")],
    structure.tests_have_the_shape_of_src: [
        ({"src/sim/a.h": "", "tests/project/a": ""}, "tests/sim"),
        ({"src/sim/a.h": "", "tests/odds/a": ""}, "tests/odds"),
    ],
    structure.the_table_lists_the_folders: [
        ({"src/ui/odds/a.h": ""}, "src/ui/odds"),
        ({"src/base/a.h": ""}, "src/device"),
    ],
    structure.no_folder_is_too_large: [
        ({"src/base/a.h": "\n"} | {f"src/ui/{i}/a.h": "\n" for i in range(3)}, "src/base")
    ],
    structure.folders_use_only_those_before_them: [
        ({"src/base/a.h": include("sim/b.h"), "src/sim/b.h": ""}, "base/a.h"),
        ({"src/ui/draw/a.h": include("../app/b.h"), "src/ui/app/b.h": ""}, "ui/draw/a.h"),
        ({"src/sim/ptx/a.c": function("a", "b"), "src/sim/b.c": function("b")}, "sim/ptx/a.c"),
    ],
    structure.circles_of_calls_are_small: [(calls_in_a_ring(4), "sim/3.c")],
    structure.circles_of_includes_are_small: [(includes_in_a_ring(4), "sim/3")],
    structure.no_header_includes_itself: [
        ({"src/sim/a.h": include("sim/b.h"), "src/sim/b.h": include("sim/a.h")}, "sim/a.h")
    ],
    structure.only_process_starts_a_process: [
        ({"src/base/a.c": function("a", call)}, call)
        for call in ["fork", "execv", "execlp", "posix_spawnp", "popen", "system"]
    ],
    structure.only_a_main_ends_the_program: [
        ({"src/base/a.c": function("a", "_exit")}, "_exit"),
        ({"src/base/a.c": function("a", "abort")}, "abort"),
        ({"src/base/memory.c": function("a", "exit")}, "exit"),
    ],
    structure.only_gl_and_window_see_gl: [
        ({"src/ui/draw/a.h": "#include <GL/glew.h>\n"}, "ui/draw/a.h"),
        ({"src/ui/draw/a.c": function("a", "glClear")}, "glClear"),
        (
            {
                "src/frontends/gl/a.h": "#include <EGL/egl.h>\n",
                "src/frontends/cli/b.h": include("frontends/gl/a.h"),
            },
            "frontends/cli/b.h",
        ),
    ],
    structure.shared_code_names_no_scene: [
        ({"src/ui/app/a.c": function("a", "b"), "src/ui/scenes/b.c": function("b")}, "ui/app/a.c")
    ],
    structure.views_and_queries_know_no_capture: [
        ({f"src/{file}": include("programs/capture/b.h"), "src/programs/capture/b.h": ""}, file)
        for file in ["ui/views/a.h", "ui/queries/a.h"]
    ],
    structure.the_runtimes_core_could_run_in_a_browser: [
        *(
            ({"src/runtime/core/a.c": function("a", call)}, call)
            for call in ["pthread_mutex_lock", "sigaction", "mprotect", "sendmsg", "fopen64"]
        ),
        (
            {"src/runtime/core/a.c": function("a", "b"), "src/base/input.c": function("b")},
            "base/input.c",
        ),
    ],
    structure.every_exception_is_needed: [
        ({"src/base/process.c": function("a")}, "base/process.c")
    ],
}

# For some rules: files that come close to breaking them.
NEAR_MISSES = {
    structure.src_has_few_parts: {f"src/{i}/a.h": "" for i in range(10)},
    structure.circles_of_calls_are_small: calls_in_a_ring(3),
    structure.circles_of_includes_are_small: includes_in_a_ring(3),
    structure.folders_use_only_those_before_them: {
        "src/base/a.c": function("a", "malloc"),
        "src/runtime/native/heap.c": function("malloc") + function("open_module"),
        "src/sim/a.c": function("open_module") + function("run", "add"),
        "src/sim/ops/a.c": function("add", "run"),
        "src/device/a.c": function("launch", "open_module"),
    },
    structure.only_process_starts_a_process: {
        "src/base/process.c": function("a", "fork"),
        "src/base/words.c": '// It would fork(), or call system("ls").\n',
    },
    structure.only_a_main_ends_the_program: {"src/frontends/cli/a.c": function("main", "exit")},
    structure.the_runtimes_core_could_run_in_a_browser: {
        "src/runtime/core/a.c": function("a", "open_memstream", "snprintf"),
        "src/runtime/native/b.c": function("b", "mprotect"),
    },
}


@pytest.mark.parametrize("rule", structure.RULES, ids=lambda rule: rule.__name__)
def test_a_breach_is_seen(rule, tmp_path_factory):
    for files, word in BREACHES[rule]:
        faults = MadeUpProject(tmp_path_factory.mktemp("tree"), files).faults(rule)
        assert any(word in fault.split() for fault in faults), files


@pytest.mark.parametrize("rule", NEAR_MISSES, ids=lambda rule: rule.__name__)
def test_a_near_miss_is_allowed(rule, tmp_path):
    assert MadeUpProject(tmp_path, NEAR_MISSES[rule]).faults(rule) == []


@pytest.mark.parametrize(("size", "circles"), [(3, 0), (4, 1)])
def test_a_file_that_is_compiled_twice_counts_once(size, circles, tmp_path):
    files = calls_in_a_ring(size)
    made_up = MadeUpProject(tmp_path, files)
    for name in files:
        made_up.compile(name, "sim_avx2", *(f"-Df{i}=f{i}_avx2" for i in range(size)))
    assert len(made_up.faults(structure.circles_of_calls_are_small)) == circles


def test_an_object_that_the_build_has_dropped_is_not_read(tmp_path):
    made_up = MadeUpProject(tmp_path, calls_in_a_ring(4))
    made_up.commands.pop()
    assert made_up.faults(structure.circles_of_calls_are_small) == []


def test_an_object_older_than_its_source_is_refused(tmp_path):
    made_up = MadeUpProject(tmp_path, calls_in_a_ring(3))
    os.utime(next(made_up.build.rglob("*.o")), (0, 0))
    with pytest.raises(FileNotFoundError):
        made_up.faults(structure.circles_of_calls_are_small)
