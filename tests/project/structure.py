"""The structure that src/ must keep. Each rule takes a SourceTree, and yields what breaks it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from fnmatch import fnmatch
from pathlib import Path

from source_tree import SourceTree, circles, folder_of, reachable

# The parts and their folders, in reading order. A folder may include and call only itself and those
# before it. A dot is the part's own folder, and folders joined by a plus may use each other.
LAYERS = """
    base        .
    sim         ptx  .+ops
    analysis    .  counts  hazards  provenance  replay  timing
    device      .
    runtime     records  core  native  api  libraries
    programs    capture  toolchain  report  recorded
    ui          draw  settings  queries  state  views  scenes  scenes/*  input  options  app
    course      assignments  lessons  submissions  sandbox  grading  .
    frontends   .  selftest  gl  window  export  web  web/browser  cli
"""
MOST_PARTS = 10
MOST_FILES_IN_A_CIRCLE = 3
LARGEST_SHARE_OF_A_FOLDER = 1 / 5

# tests/ has a folder for each part, and these.
OTHER_TEST_FOLDERS = {"project", "released", "support"}

# The exceptions to three of the rules, each with its reason.
MAY_START_A_PROCESS = {
    "base/process.c": "Starting processes is its job.",
}
MAY_ABORT = {
    "base/memory.c": "Memory has run out.",
    "base/worker.c": "There is no memory for even one thread.",
    "runtime/core/runtime.c": "A hook that must never return has returned.",
    "runtime/native/channel.c": "It ends the user's program, whose main is not ours.",
    "ui/draw/font.c": "There is no memory to open an embedded font.",
    "course/sandbox/watchdog.c": "The main thread is stuck, and will never return to main.",
    "frontends/gl/vector.c": "There is no memory to open an embedded font.",
    "frontends/web/page.c": "There is no memory to compress a page.",
}
MAY_NAME_A_SCENE = {
    "ui/scenes/*": "These are the scenes.",
    "ui/app/scenes.c": "It holds the table of scenes.",
    "ui/options/program_options.c": "It opens a user's program as a scene.",
    "frontends/rerun.c": "It opens that program again when its source is saved.",
    "frontends/selftest/*": "These test particular kernels.",
    "frontends/cli/bench*": "These time particular kernels.",
    "frontends/web/browser/saved_speeds.c": "It replaces a file of the matmul scene in browsers.",
}

# These patterns match the whole names of symbols.
STARTS_A_PROCESS = r"""
    v?fork | _Fork | forkpty | clone | daemon | posix_spawnp? | popen | system | wordexp
    | exec[lv]p?e? | execveat | fexecve
"""
ENDS_THE_PROGRAM = r"_?exit | _Exit | quick_exit | abort | v?errx? | error | error_at_line"
DRAWS_WITH_GL = r"(gl|egl|glut|glew|__glew)[A-Z]\w* | X[A-Z][a-z]\w*"
NOT_IN_A_BROWSER = {
    "threads": r"(pthread|thrd|mtx|cnd|tss|sem)_\w+ | call_once",
    "signals": r"""
        (__sysv_)?signal | sig(action|altstack|procmask|[a-z]+set|queue|suspend|[a-z]*wait\w*)
        | __sigsetjmp | siglongjmp | raise | kill | alarm | setitimer
    """,
    "page protection": r"(pkey_)?mprotect | mmap(64)? | munmap | mremap | madvise",
    "sockets": r"""
        socket(pair)? | connect | bind | listen | accept4? | shutdown | [gs]etsockopt
        | send(to|msg)? | (__)?recv(from|msg)?(_chk)? | p?poll | p?select
    """,
    "files": r"""
        (__)? (open(at)? | creat | f(d|re)?open | tmpfile | mko?stemp | memfd_create | close
               | p?readv? | p?writev? | lseek | [fl]?stat(at)? | access | ftruncate | dup[23]?
               | pipe2? | fcntl | ioctl | (open|read|mk|rm|ch)dir | unlink | remove | rename
               | readlink | realpath | dlopen) (64)? (_chk|_2)?
    """,
}
# These files of base wrap such calls.
WRAPPERS_NOT_IN_A_BROWSER = {"base/input.c", "base/output.c", "base/process.c", "base/worker.c"}


def read_layers(table: str) -> dict[str, int]:
    """Numbers the folders of a table such as LAYERS, from the lowest."""
    ranks = {}
    for row in table.strip().splitlines():
        part, *layers = row.split()
        for layer in layers:
            rank = len(ranks)
            ranks |= {str(Path(part, folder)): rank for folder in layer.split("+")}
    return ranks


RANKS = read_layers(LAYERS)


def rank_of(file: str) -> int | None:
    ranks = [rank for folder, rank in RANKS.items() if fnmatch(folder_of(file), folder)]
    return ranks[0] if ranks else None


def is_among(file: str, patterns) -> bool:
    return any(fnmatch(file, pattern) for pattern in patterns)


def folders_in(path: Path) -> set[str]:
    names = {child.name for child in path.iterdir() if child.is_dir()}
    return {name for name in names if not name.startswith((".", "__"))}  # tools' caches


def src_has_few_parts(tree: SourceTree):
    parts = folders_in(tree.src)
    if len(parts) > MOST_PARTS:
        yield f"src/ has {len(parts)} folders"


def tests_have_the_shape_of_src(tree: SourceTree):
    wanted = folders_in(tree.src) | OTHER_TEST_FOLDERS
    found = folders_in(tree.tests)
    yield from (f"tests/{name} is missing" for name in wanted - found)
    yield from (f"tests/{name} is not a part of src/" for name in found - wanted)


def the_table_lists_the_folders(tree: SourceTree):
    folders = {folder_of(file) for file in tree.texts}
    for folder in folders:
        if not is_among(folder, RANKS):
            yield f"src/{folder} is not in the table"
    for listed in RANKS:
        if not any(fnmatch(folder, listed) for folder in folders):
            yield f"src/{listed} is in the table, but has no source"


def no_folder_is_too_large(tree: SourceTree):
    lines = Counter()
    for file, text in tree.texts.items():
        lines[folder_of(file)] += text.count("\n")

    all_lines = sum(lines.values())
    for folder, count in lines.items():
        if count > LARGEST_SHARE_OF_A_FOLDER * all_lines:
            yield f"src/{folder} has {count} of the {all_lines} lines"


def folders_use_only_those_before_them(tree: SourceTree):
    for file, verb, other in tree.dependencies():
        ranks = rank_of(file), rank_of(other)
        if None not in ranks and ranks[0] < ranks[1]:
            yield f"{file} {verb} {other}"


def circles_of_calls_are_small(tree: SourceTree):
    for circle in circles(tree.calls):
        if len(circle) > MOST_FILES_IN_A_CIRCLE:
            yield f"these call each other: {' '.join(circle)}"


def circles_of_includes_are_small(tree: SourceTree):
    """A source file and its header count as one file here."""
    modules = defaultdict(set)
    for file, headers in tree.includes.items():
        modules[file[:-2]] |= {header[:-2] for header in headers}
    for circle in circles(modules):
        if len(circle) > MOST_FILES_IN_A_CIRCLE:
            yield f"these include each other: {' '.join(circle)}"


def no_header_includes_itself(tree: SourceTree):
    for circle in circles(tree.includes):
        yield f"these include each other: {' '.join(circle)}"


def only_process_starts_a_process(tree: SourceTree):
    for file, symbol in tree.uses_of(STARTS_A_PROCESS):
        if file not in MAY_START_A_PROCESS:
            yield f"{file} calls {symbol}"


def only_a_main_ends_the_program(tree: SourceTree):
    for file, symbol in tree.uses_of(ENDS_THE_PROGRAM):
        is_excused = symbol == "abort" and file in MAY_ABORT
        if file not in tree.mains and not is_excused:
            yield f"{file} calls {symbol}"


def only_gl_and_window_see_gl(tree: SourceTree):
    def may_see_gl(file):
        return folder_of(file) in ("frontends/gl", "frontends/window")

    for file in tree.texts:
        for included in {file} | reachable(tree.includes, file):
            headers = tree.system_includes[included]
            if not may_see_gl(file) and any(re.match(r"(E?GL|GLES3|X11)/", h) for h in headers):
                yield f"{file} sees GL through {included}"
    for file, symbol in tree.uses_of(DRAWS_WITH_GL):
        if not may_see_gl(file):
            yield f"{file} calls {symbol}"


def shared_code_names_no_scene(tree: SourceTree):
    for file, verb, other in tree.dependencies():
        if other.startswith("ui/scenes/") and not is_among(file, MAY_NAME_A_SCENE):
            yield f"{file} {verb} {other}"


def views_and_queries_know_no_capture(tree: SourceTree):
    for file, verb, other in tree.dependencies():
        if folder_of(file) in ("ui/views", "ui/queries") and folder_of(other) == "programs/capture":
            yield f"{file} {verb} {other}"


def the_runtimes_core_could_run_in_a_browser(tree: SourceTree):
    for topic, pattern in NOT_IN_A_BROWSER.items():
        for file, symbol in tree.uses_of(pattern):
            if folder_of(file) == "runtime/core":
                yield f"{file} uses {topic}: {symbol}"
    for file, others in tree.calls.items():
        if folder_of(file) == "runtime/core":
            yield from (f"{file} calls {other}" for other in others & WRAPPERS_NOT_IN_A_BROWSER)


def every_exception_is_needed(tree: SourceTree):
    starters = [file for file, _ in tree.uses_of(STARTS_A_PROCESS)]
    aborters = [file for file, _ in tree.uses_of("abort")]
    namers = [file for file, _, other in tree.dependencies() if other.startswith("ui/scenes/")]
    for exceptions, files in [
        (MAY_START_A_PROCESS, starters),
        (MAY_ABORT, aborters),
        (MAY_NAME_A_SCENE, namers),
    ]:
        for pattern in exceptions:
            if not any(fnmatch(file, pattern) for file in files):
                yield f"{pattern} needs its exception no longer"


RULES = [
    src_has_few_parts,
    tests_have_the_shape_of_src,
    the_table_lists_the_folders,
    no_folder_is_too_large,
    folders_use_only_those_before_them,
    circles_of_calls_are_small,
    circles_of_includes_are_small,
    no_header_includes_itself,
    only_process_starts_a_process,
    only_a_main_ends_the_program,
    only_gl_and_window_see_gl,
    shared_code_names_no_scene,
    views_and_queries_know_no_capture,
    the_runtimes_core_could_run_in_a_browser,
    every_exception_is_needed,
]
