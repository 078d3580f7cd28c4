"""Grading where it really runs: in Gradescope's container, on Ubuntu, and with conda's nvcc."""

import json
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import container
import pytest
from conftest import PROGRAM, ROOT

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or platform.machine() != "x86_64", reason="the mocks need root and x86-64"
)
needs_landlock = pytest.mark.skipif(not container.has_landlock(), reason="no Landlock here")
with_and_without_landlock = pytest.mark.parametrize(
    "kernel",
    [
        pytest.param([], marks=needs_landlock, id="landlock"),
        pytest.param(["--no-landlock"], id="old"),
    ],
)

NVCC = Path(
    shutil.which("nvcc", path=f"{ROOT}/.toolkit/bin:{os.environ['PATH']}:/usr/local/cuda/bin")
).resolve()
STUDENT = ["--user", "65534"]
ASSIGNMENT = """reference: solution.cu
input: int in[n]
output: int out[n]
launch: triple<<<1, n>>>(in, out)
seconds: 60
# Small
arguments: n=5
# Larger
arguments: n=40
points: 2
hidden: yes
"""
SOLUTION = "__global__ void triple(int *in, int *out) { out[threadIdx.x] = 3 * in[threadIdx.x]; }\n"
HEADERS = ("arpa/inet", "glob", "signal", "stdio", "stdlib", "unistd")


def with_host_code(code):
    """A right kernel, and host code that runs before main."""
    includes = "".join(f"#include <{header}.h>\n" for header in HEADERS)
    return f"{includes}{SOLUTION}static int first = [] {{ {code}; return 0; }}();\n"


def write(files, mode=0o644):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(mode)
    return list(files)


def stand_in_nvcc(script):
    """Writes an nvcc that compiles nothing, and returns the options that choose it."""
    write({"bin/nvcc": f"#!/bin/sh\n{script}\n"}, mode=0o755)
    return ["--nvcc", "bin/nvcc"]


@pytest.fixture
def place(monkeypatch):
    """Works in a folder that every user can read, with the assignment and warpglass in it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        monkeypatch.chdir(folder)
        monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
        write({"hw.assignment": ASSIGNMENT, "solution.cu": SOLUTION})
        shutil.copy(PROGRAM, "warpglass")
        yield Path(folder)


def run(*words, status=0):
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def contained(*words, status=0):
    return run(sys.executable, container.__file__, *words, status=status)


def unpack_autograder(assignment):
    """Lays out the folder `autograder` as Gradescope does, and returns its run_autograder."""
    run("./warpglass", "exercise", assignment, "--gradescope", "autograder.zip")
    zipfile.ZipFile("autograder.zip").extractall("autograder/source")
    Path("autograder/results").mkdir()
    Path("autograder/submission").mkdir()
    script = Path(shutil.copy("autograder/source/run_autograder", "autograder"))
    script.chmod(0o755)
    return script


def autograder_results():
    return json.loads(Path("autograder/results/results.json").read_text())


def test_the_mock_has_no_namespaces(place):
    assert "namespace" in contained("bwrap", "--dev-bind", "/", "/", "true", status=1)


@pytest.mark.slow
@with_and_without_landlock
def test_on_gradescope_the_reference_cannot_be_included(place, kernel):
    script = unpack_autograder("hw.assignment")
    reference = place / "autograder/source/assignment/solution.cu"
    assert reference.stat().st_mode & 0o004

    write({"autograder/submission/hw.cu": f'#include "{reference}"\n'})
    contained(*kernel, "--", script)
    assert autograder_results()["score"] == 0
    assert "Permission denied" in autograder_results()["output"]

    write({"autograder/submission/hw.cu": SOLUTION})
    contained(*kernel, "--", script)
    assert autograder_results()["score"] == 3


@pytest.mark.slow
def test_the_setup_of_an_exercises_autograder_grades_its_reference(place, monkeypatch):
    unpack_autograder("map")
    write({"bin/apt-get": f'#!/bin/sh\necho "$*" >>{place}/asked\n'}, mode=0o755)
    write({"bin/dpkg-query": "#!/bin/sh\nexit 1\n"}, mode=0o755)
    monkeypatch.setenv("PATH", f"{place}/bin:{NVCC.parent}:/usr/bin:/bin")

    said = contained("bash", "autograder/source/setup.sh")
    assert "passed" in said and "FAILED" not in said
    assert " g++ " in Path("asked").read_text()
    assert not Path("autograder/tools/.toolkit").exists()


@pytest.mark.parametrize(
    ("death", "status", "words"),
    [("kill -9 $$", 0, "more memory"), ("exit 2", 0, "status 2"), ("kill -9 $PPID", -9, "stopped")],
)
def test_an_autograder_leaves_results_if_warpglass_dies(place, death, status, words):
    write({"autograder/source/warpglass": f"#!/bin/sh\n{death}\n"})
    write({"autograder/source/assignment-path": "hw.assignment"})
    script = shutil.copy(ROOT / "assets/packaging/gradescope/run_autograder", "autograder")
    run(script, status=status)
    assert words in autograder_results()["output"] and "score" not in autograder_results()


def test_an_autograder_needs_a_zip_and_an_assignment_in_one_folder(place):
    write({"far/hw.assignment": ASSIGNMENT.replace("solution.cu", "../solution.cu")})
    for words, cause in [
        (["--gradescope", "a.zip"], "needs an exercise or an assignment"),
        (["hw.assignment", "--gradescope", "solution.cu"], "ends in .zip"),
        (["far/hw.assignment", "--gradescope", "a.zip"], "move '../solution.cu'"),
    ]:
        assert cause in run("./warpglass", "exercise", *words, status=2)
    assert Path("solution.cu").read_text() == SOLUTION and not Path("a.zip").exists()


@pytest.mark.slow
@with_and_without_landlock
def test_without_namespaces_a_class_is_kept_apart(place, kernel, results, monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    Path("out").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = f"""
            sockaddr_in at = {{AF_INET, htons({server.getsockname()[1]}), {{htonl(0x7f000001)}}}};
            if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&at, sizeof at) == 0) exit(4);
            if (fopen("{place}/solution.cu", "r") || fopen("{place}/hw.assignment", "r")) exit(5);
            if (fopen("{place}/stops.cu", "r") || fopen("{place}/out/left", "w")) exit(6);
            if (getuid() == 0 || getenv("TOKEN") || !fopen("own", "w")) exit(7);
            glob_t found;
            if (glob("../../*/submission", 0, 0, &found) == 0) exit(8);
            if (glob("/proc/[0-9]*/cwd/solution.cu", 0, 0, &found) == 0) exit(9);
            if (fork() == 0) {{ setsid(); for (int i = 0; i < 99; i++) close(i); sleep(100); _exit(0); }}"""
        stops = "fork() ? kill(getppid(), SIGSTOP) : sleep(100)"
        names = write({"tries.cu": with_host_code(tries), "stops.cu": with_host_code(stops)})
        words = ["./warpglass", "grade", "hw.assignment", *names, "-o", "out"]
        said = contained(*kernel, *words, status=3)

    assert "stops is not graded: the process that ran it was suspended" in said
    assert results("out")["tries"]["points"] == "3", results("out")["tries"]
    assert Path("solution.cu").stat().st_mode & 0o777 == 0o644
    assert not processes_of_trials()


def processes_of_trials():
    """Lists the living processes that work in a trial's folder, which has since been removed."""
    links = subprocess.getoutput("readlink /proc/[0-9]*/cwd")
    return re.findall(r".*/trial-\w+/submission \(deleted\)", links)


def reporting_nvcc(place):
    """The reference fails with this nvcc, whose message says who ran it and what they could read."""
    return stand_in_nvcc(
        f"cat {place}/solution.cu >/dev/null 2>&1 && can=can || can=cannot\n"
        'echo "error: user $(id -u) $can read it"; exit 1'
    )


@with_and_without_landlock
def test_root_is_protected_even_with_no_sandbox(place, kernel):
    words = ["grade", "hw.assignment", "solution.cu", "--no-sandbox", *reporting_nvcc(place)]
    said = contained(*kernel, "./warpglass", *words, status=2)
    assert "cannot read it" in said and "user 0 " not in said and "note:" not in said


def test_a_secret_that_cannot_be_locked_stops_the_grading(place):
    Path("link.cu").symlink_to(write({"elsewhere.cu": SOLUTION})[0])
    words = ["./warpglass", "grade", "hw.assignment", "link.cu", *reporting_nvcc(place)]
    said = contained("--no-landlock", *words, status=3)
    assert f"a submission could read '{place}/elsewhere.cu'. " in said


@needs_landlock
def test_with_no_sandbox_a_user_is_told_what_is_exposed(place):
    words = ["./warpglass", "grade", "hw.assignment", "solution.cu", "--no-sandbox"]
    words += reporting_nvcc(place)
    said = contained(*STUDENT, *words, status=2)
    assert "cannot read it" in said and "can read your files that are not being graded" in said
    said = contained("--no-landlock", *STUDENT, *words, status=2)
    assert "can read it" in said and f"'{place}/solution.cu'" in said and "change all your" in said


@pytest.mark.parametrize(
    ("refusal", "cure"),
    [
        ("setting up uid map: Permission denied", 'warpglass" flags=(unconfined) {\n  userns,'),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "sudo apparmor_parser -r"),
        (None, "Install bubblewrap"),
    ],
)
def test_a_lecturer_is_told_how_to_get_a_sandbox_and_a_student_needs_none(place, refusal, cure):
    options = stand_in_nvcc("echo 'error: it got as far as compiling'; exit 1")
    if refusal:
        write({"bin/bwrap": f"#!/bin/sh\necho 'bwrap: {refusal}' >&2; exit 1"}, mode=0o755)
    grade = [*STUDENT, "env", f"PATH={place}/bin", "./warpglass", "grade", *options]

    said = contained(*grade, "hw.assignment", "solution.cu", status=3)
    assert cure in said and "--no-sandbox" not in said and "as far as" not in said
    assert "as far as compiling" in contained(*grade, "map", "solution.cu", status=2)


def in_control_group(place, settings):
    """Starts a command that sees these files as its control group's, in either version."""
    write({f"group/{name}": text for name, text in settings.items()}, mode=0o666)
    write({"own-groups": "2:cpu,cpuacct:/docker/1\n1:memory:/docker/1\n0::/\n"})
    mounts = f"mount --bind {place}/group /sys/fs/cgroup && mount --bind own-groups /proc/$$/cgroup"
    return ["unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', "sh"]


VERSION_1 = {
    "memory/memory.limit_in_bytes": f"{768 << 20}\n",
    "memory/memory.oom_control": "oom_kill_disable 0\nunder_oom 0\noom_kill 0\n",
    "cpu/cpu.cfs_quota_us": "50000\n",
    "cpu/cpu.cfs_period_us": "100000\n",
}
VERSION_2 = {
    "memory.max": f"{768 << 20}\n",
    "memory.events": "max 0\noom 0\noom_kill 0\n",
    "cpu.max": "50000 100000\n",
}


@pytest.mark.parametrize("settings", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
def test_the_containers_limits_are_respected(place, settings):
    limited = [*in_control_group(place, settings), sys.executable, container.__file__]
    words = [*limited, "--no-landlock", "./warpglass", "grade", "hw.assignment", "solution.cu"]

    # Each step notes that it has begun, and so the first can tell whether it is alone.
    counts = """[ "$1" = --list-gpu-code ] && exit
        echo >>"$TMPDIR/begun"; sleep 0.2
        echo "error: $(nproc) core, $(wc -l <"$TMPDIR/begun") step"; exit 1"""
    assert "1 core, 1 step" in run(*words, *stand_in_nvcc(counts), status=2)

    said = run(*words, *stand_in_nvcc("kill -9 $$"), status=3)
    assert "768 MiB" in said and "Autograder Settings" in said

    # The linker is killed, which nvcc reports like any mistake in the program.
    events = next(name for name, text in settings.items() if "oom_kill" in text)
    kills = (
        f"printf 'oom 1\\noom_kill 1\\n' >/sys/fs/cgroup/{events}; echo 'error: ld failed'; exit 1"
    )
    assert "ran out of memory" in run(*words, *stand_in_nvcc(kills), status=3)


@pytest.mark.slow
def test_time_that_runs_out_while_memory_is_short_is_no_zero(place):
    write({"hw.assignment": ASSIGNMENT.replace("60", "2"), "slow.cu": with_host_code("pause()")})
    limited = in_control_group(place, {"memory.max": f"{1 << 20}\n"})
    said = run(*limited, "./warpglass", "grade", "hw.assignment", "slow.cu", status=3)
    assert "not graded: it took over 2 s while memory was short" in said


@pytest.mark.parametrize(
    "mock", [[], [sys.executable, container.__file__]], ids=["bubblewrap", "root"]
)
def test_nvcc_finds_its_tools_in_condas_layout_in_roots_home(place, mock):
    tools = {
        "home/env/bin/nvcc": '#!/bin/sh\n"${0%/*}/../targets/x86_64-linux/nvvm/bin/cicc"\n',
        "home/env/nvvm/bin/cicc": "#!/bin/sh\necho 'error: cicc has run'; exit 1\n",
        "home/env/targets/x86_64-linux/include/cuda_runtime.h": "",
    }
    write(tools, mode=0o755)
    Path("home/env/targets/x86_64-linux/nvvm").symlink_to("../../nvvm")
    Path("home").chmod(0o700)
    words = [
        *mock,
        "./warpglass",
        "grade",
        "hw.assignment",
        "solution.cu",
        "--nvcc",
        "home/env/bin/nvcc",
    ]
    assert "cicc has run" in run(*words, status=2)

    Path("home/env/targets/x86_64-linux/nvvm").unlink()
    said = run(*words, status=3)
    assert "nvcc cannot find one of its own tools" in said and "reference" not in said
