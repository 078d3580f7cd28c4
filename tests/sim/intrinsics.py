"""Lists the instructions that the simulator refuses, of those that CUDA's intrinsics compile to.

It makes a kernel for each device function that the toolkit's headers declare, and compiles them
all for an H100. Its argument is a build folder with the tests in it.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PRELUDE = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>
#include <cuda_awbarrier_primitives.h>
#include <type_traits>
template <class T> __device__ std::decay_t<T> &at(char *bytes) { return *(std::decay_t<T> *)bytes; }
template <class R, class... A> __device__ __forceinline__ void use(R (*f)(A...), char *p) {
    if constexpr (std::is_void_v<R>) f(at<A>(p += 16)...);
    else at<R>(p) = f(at<A>(p += 16)...);
}
"""
NVCC = ["nvcc", "-arch=compute_90", "-std=c++17", "-w"]
DECLARATION = re.compile(
    r"\(\(device\)\)([^;{}]*?)\b(\w+) *\(([\w\s,*&]*)\)\s*(?:noexcept.*?)?[;{]"
)
NOISE = re.compile(r'__attribute__ ?\(\(.*?\)\)+|\b(static|extern|inline|__inline__)\b|"C"')
NOT_INTRINSIC = re.compile("cuda|__cuda|__nv_[a-z]*Atomic|__internal|(__)?(all|any|ballot)$")


def make_kernels(source: Path) -> list[str]:
    """Returns the parameters and body of a kernel for each device function in the headers."""
    source.write_text(PRELUDE)
    headers = subprocess.check_output([*NVCC, "-E", source], text=True)
    kernels = set()
    for before_name, name, parameter_text in DECLARATION.findall(re.sub(r"(?m)^#.*", "", headers)):
        result = " ".join(NOISE.sub("", before_name).split())
        params = " ".join(parameter_text.split())
        if re.fullmatch(r"[\w *]+", result) and not NOT_INTRINSIC.match(name):
            kernels.add(f"(char *p) {{ use(static_cast<{result} (*)({params})>({name}), p); }}")
    return sorted(kernels)


def compile_kernels(kernels: list[str], source: Path, ptx: Path) -> int:
    """Compiles as many of the kernels as it can, and returns their number.

    Some functions are members, or need a constant argument. Their kernels are dropped until the
    rest compile.
    """
    while True:
        lines = [f"__global__ void k{i}{kernel}\n" for i, kernel in enumerate(kernels)]
        source.write_text(f'{PRELUDE}#line 1 "kernels"\n{"".join(lines)}')
        run = subprocess.run(
            [*NVCC, "-Xcudafe", "--error_limit=9999", "-ptx", source, "-o", ptx],
            capture_output=True,
            text=True,
            check=False,
        )
        if run.returncode == 0:
            return len(kernels)

        bad = {int(line) - 1 for line in re.findall(r"kernels\((\d+)\)", run.stderr)}
        if not bad:
            sys.exit(run.stderr)
        kernels = [kernel for i, kernel in enumerate(kernels) if i not in bad]


def main() -> None:
    tool = Path(sys.argv[1], "tests", "test_instructions")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "all.cu")
        ptx = Path(folder, "all.ptx")
        count = compile_kernels(make_kernels(source), source, ptx)
        print(f"Of what {count} functions compile to, the simulator refuses:", flush=True)
        refused = subprocess.check_output([tool, "--refused", ptx], text=True)
    print("\n".join(sorted(set(refused.splitlines()))))


if __name__ == "__main__":
    main()
