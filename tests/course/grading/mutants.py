"""Makes the *mutants* of a reference: copies with one small mistake each in its solution.

The rules know nothing of any exercise. They rely on clang-format, which puts spaces round a binary
operator and none after the `*` of a pointer. Each rule yields edits: the start and the end of a
piece of the solution, and what takes its place. No rule stops a loop's counter, since such a mutant
only uses up its time.
"""

import re
from collections import Counter

OPERATORS = {
    "<": ["<="],
    "<=": ["<"],
    ">": [">="],
    ">=": [">"],
    "==": ["!=", ">="],
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "/": ["/ 2 /"],
    "+=": ["=", "+= 2 *"],
    "&&": ["||"],
    "||": ["&&"],
    "^": ["|"],
    "&": ["^"],
}
NAMES = {
    "min": ["max"],
    "max": ["min"],
    "fmaxf": ["fminf"],
    "expf": ["exp2f"],
    "-INFINITY": ["0"],
    "atomicAdd": ["atomicExch"],
    "__shfl_down_sync": ["__shfl_up_sync"],
    "__syncthreads": ["__syncwarp"],
    "threadIdx.x": ["threadIdx.y"],
    "threadIdx.y": ["threadIdx.x"],
    "blockIdx.x": ["blockIdx.y"],
    "blockIdx.y": ["blockIdx.x"],
    "blockDim.x": ["gridDim.x"],
    "blockDim.y": ["gridDim.y"],
    "gridDim.x": ["1"],
}
TYPES = {"float": ["int"], "__shared__ int": ["__shared__ float", "__shared__ unsigned"]}
NARROWER = {"float": "int", "int": "signed char", "unsigned char": "signed char"}

SUBSCRIPT = r"\[(?:[^][]|\[[^][]*\])*\]"
COMPARISON = r"(?:\w[\w.]* [-+*] )*\w[\w.]* (?:<|<=|>|>=) \w+"


def replaced(table, pattern, code):
    for old, news in table.items():
        for match in re.finditer(pattern.format(re.escape(old)), code):
            yield from ((*match.span(), new) for new in news)


def is_in_shared_declaration(code, position):
    return "__shared__" in code[:position].rsplit(";", 1)[-1]


def is_in_loop_step(code, position):
    return re.search(r"for \(.*;.*;[^)\n]*\Z", code[:position]) is not None


def types(head, code):
    """Changes the type of a variable that holds data, or narrows a value as it is loaded."""
    yield from replaced(TYPES, r"\b{}\b", code)
    for kind, name in re.findall(r"(float|int|unsigned char) \*(\w+)", head + code):
        for load in re.finditer(rf"(?<![\w&]){name}(?={SUBSCRIPT}(?! \S?= ))", code):
            yield load.start(), load.start(), f"({NARROWER[kind]})"


def operators(head, code):
    """Changes an operator. A pointer cannot be given an offset in place of being moved by it."""
    pointers = re.findall(r"\*(\w+)", head)
    for start, end, new in replaced(OPERATORS, r"(?<=\s){}(?=\s)", code):
        must_add = code[:start].split()[-1] in pointers or is_in_loop_step(code, start)
        if not (must_add and new == "=") and not is_in_shared_declaration(code, start):
            yield start, end, new


def names(head, code):
    """Takes one of CUDA's functions or variables for another."""
    yield from replaced(NAMES, r"(?<!\w){}(?!\w)", code)


def constants(head, code):
    """Moves a number by one. A shared array only shrinks, since a larger one is no mistake."""
    for number in re.finditer(r"\b\d+\b", code):
        if not is_in_shared_declaration(code, number.start()):
            yield *number.span(), str(int(number[0]) + 1)
            if int(number[0]) > 0 and not is_in_loop_step(code, number.start()):
                yield *number.span(), str(int(number[0]) - 1)
    for side in re.finditer(r"\]", code):
        if is_in_shared_declaration(code, side.start()):
            yield side.start(), side.start(), " - 1"


def bounds(head, code):
    """Drops one test of a guard. A loop keeps its test, since it would never end without."""
    for test in re.finditer(COMPARISON, code):
        line = code[: test.start()].rsplit("\n", 1)[-1]
        is_early_return = re.match(r".*\n *return;", code[test.end() :])
        if "for (" not in line:
            yield *test.span(), "false" if is_early_return else "true"


def indices(head, code):
    """Moves an index by one, or takes a variable for the next one that was declared with it."""
    for end in re.finditer(r"\]", code):
        if not is_in_shared_declaration(code, end.start()):
            yield end.start(), end.start(), " + 1"

    sizes = re.findall(r"\bint (\w+)", head.rsplit("void", 1)[-1])
    streams = re.findall(r"cudaStreamCreate\(&(\w+)", head)
    lines = re.findall(r"(?m)^ *int .*;", code)
    for family in [sizes, streams] + [re.findall(r"(\w+) = ", line) for line in lines]:
        for old, new in zip(family, family[1:] + family[:1]):
            for use in re.finditer(rf"(?<![\w.]){old}\b(?! = )", code):
                is_declared = re.search(rf"\b{new} = [^;]*;", code[: use.start()])
                if old != new and (is_declared or new in sizes + streams):
                    yield *use.span(), new


def statements(head, code):
    """Drops a statement that declares nothing, makes an atomic plain, or hides a barrier."""
    for line in re.finditer(r"(?m)(?<!=\n)^ *(\w+(?:[\[(<]| \S?= ).*;)$", code):
        yield *line.span(1), ";"
    for atomic in re.finditer(r"atomicAdd\((.*), (.*)\)", code):
        yield *atomic.span(), f"*({atomic[1]}) += {atomic[2]}"
    for barrier in re.finditer(r"__syncthreads", code):
        yield barrier.start(), barrier.start(), "if (threadIdx.x > 0) "


RULES = [types, operators, names, constants, bounds, indices, statements]


def describe(code, start, end, new):
    """Returns the line of an edit, with the edit in it as {old -> new}."""
    before = code[:start].rsplit("\n", 1)[-1].lstrip()
    after = code[end:].split("\n", 1)[0]
    return f"{before}{{{code[start:end]} -> {new.strip()}}}{after}"


def mutants_of(reference):
    """Returns the source of each mutant by its description. Equal descriptions are numbered."""
    head, code, tail = re.split(r"// (?:BEGIN|END) SOLUTION", reference)
    edits = {edit for rule in RULES for edit in rule(head, code)}
    mutants, seen = {}, Counter()
    for start, end, new in sorted(edits):
        name = describe(code, start, end, new)
        seen[name] += 1
        number = f" #{seen[name]}" if seen[name] > 1 else ""
        mutants[name + number] = head + code[:start] + new + code[end:] + tail
    return mutants
