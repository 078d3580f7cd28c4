"""Seeded random programs, against oracles that search a graph of what happens before what.

Each step of a program has a line of its own, so a finding's two lines name a pair of steps.
"""

import itertools
import random
import re
from collections import defaultdict
from dataclasses import dataclass

# This gives each stream's kind. The default stream and the blocking ones wait for each other.
STREAMS = {
    "0": "default",
    "a": "blocking",
    "b": "blocking",
    "c": "free",
    "cudaStreamPerThread": "blocking",
}


class Graph:
    """A happens-before graph. `after` gives the nodes that each node comes directly after."""

    def __init__(self):
        self.after = defaultdict(set)

    def add(self, node, *earlier):
        self.after[node].update(it for it in earlier if it is not None)

    def ancestors(self, node):
        found, stack = set(), [node]
        while stack:
            new = self.after[stack.pop()] - found
            found |= new
            stack += new
        return found


@dataclass
class Access:
    """The cells that one line reads and writes."""

    line: int
    reads: set
    writes: set

    def conflicts(self, other):
        return bool(self.writes & (other.reads | other.writes) or self.reads & other.writes)


def unordered(graph, access, earlier):
    """Returns the lines of the earlier accesses that race with `access`."""
    before = graph.ancestors(access.line)
    return {it.line for it in earlier if it.line not in before and it.conflicts(access)}


def pairs_of(report, kind):
    """Returns the two lines of each finding of one kind."""
    return {(it["line"], it["other_line"]) for it in report["hazards"] if it["kind"] == kind}


class StreamProgram:
    """Appends one program to `lines`, and keeps what the oracle expects of it."""

    def __init__(self, chance, lines):
        self.chance, self.lines = chance, lines
        self.graph = Graph()
        self.host = None  # the line of the host's last wait or access
        self.queued = []  # the line and stream of each call that was put in a stream
        self.events = {}  # by event: the line that last recorded it
        self.work = []  # the accesses of launches and copies
        self.races = set()  # pairs of lines
        self.too_early = {}  # by a line of the host's: the lines of the work it did not wait for

        lines.append("begin();")
        steps = [self.launch, self.launch, self.copy, self.order, self.order, self.host_access]
        while len(self.queued) < 8 and not self.too_early:
            step = chance.choice(steps)
            step()

    def emit(self, text):
        """Appends a line, and returns its number."""
        self.lines.append(text)
        return len(self.lines)

    def awaited_by(self, stream, is_wait=False):
        """Returns the queued lines that a new call in a stream has to wait for."""

        def is_awaited(other):
            if is_wait and STREAMS[other] == "default":  # only work follows the default stream
                return other == stream
            return other == stream or {STREAMS[other], STREAMS[stream]} == {"default", "blocking"}

        return [line for line, other in self.queued if is_awaited(other)]

    def enqueue(self, text, stream, event=None):
        line = self.emit(text)
        self.graph.add(line, self.host, *self.awaited_by(stream, event is not None), event)
        self.queued.append((line, stream))
        return line

    def add_work(self, text, stream, reads, writes):
        access = Access(self.enqueue(text, stream), reads, writes)
        self.races |= {(access.line, it) for it in unordered(self.graph, access, self.work)}
        self.work.append(access)

    def span(self, buffer, stride=1):
        """Chooses four cells of a buffer, and returns a pointer to the first with all of them."""
        start = self.chance.randrange(0, 24, 3)
        return f"{buffer} + {start}", {(buffer, start + stride * i) for i in range(4)}

    def launch(self):
        stream, stride = self.chance.choice(list(STREAMS)), self.chance.choice([1, 2])
        pointer, cells = self.span(self.chance.choice(["device", "managed"]), stride)
        writes = self.chance.random() < 0.6
        text = f"{'put' if writes else 'get'}<<<1, 4, 0, {stream}>>>({pointer}, {stride});"
        self.add_work(text, stream, cells, cells if writes else set())

    def copy(self):
        stream = self.chance.choice(list(STREAMS))
        (to, written), (source, read) = map(self.span, self.chance.sample(["device", "pinned"], 2))
        self.add_work(
            f"cudaMemcpyAsync({to}, {source}, 16, cudaMemcpyDefault, {stream});",
            stream,
            read,
            written,
        )

    def wait(self, text, awaited):
        line = self.emit(text)
        self.graph.add(line, self.host, *awaited)
        self.host = line

    def order(self):
        """Adds a call that records an event or waits for something."""
        stream, event = self.chance.choice(list(STREAMS)), f"events[{self.chance.randrange(2)}]"
        kind = self.chance.random()
        if kind < 0.3 or event not in self.events:
            self.events[event] = self.enqueue(f"cudaEventRecord({event}, {stream});", stream)
        elif kind < 0.6:
            self.enqueue(f"cudaStreamWaitEvent({stream}, {event});", stream, self.events[event])
        elif kind < 0.75:
            self.wait(f"cudaEventSynchronize({event});", [self.events[event]])
        elif kind < 0.92:
            self.wait(f"cudaStreamSynchronize({stream});", self.awaited_by(stream, True))
        else:
            self.wait("cudaDeviceSynchronize();", [line for line, _ in self.queued])

    def host_access(self):
        buffer, index = self.chance.choice(["managed", "pinned"]), self.chance.randrange(28)
        writes = self.chance.random() < 0.5
        self.wait(f"{buffer}[{index}] = 1;" if writes else f"seen = {buffer}[{index}];", [])
        access = Access(self.host, {(buffer, index)}, {(buffer, index)} if writes else set())
        if pending := unordered(self.graph, access, self.work):
            self.too_early[access.line] = pending


STREAM_PRELUDE = """\
__global__ void put(int *values, int stride) { values[threadIdx.x * stride] = 1; }
__global__ void get(int *values, int stride) { if (values[threadIdx.x * stride] == 5) __trap(); }
int *device, *managed, *pinned;
volatile int seen;
cudaStream_t a, b, c;
cudaEvent_t events[2];
void begin() {
cudaDeviceReset();
cudaMalloc(&device, 128), cudaMallocManaged(&managed, 128), cudaMallocHost(&pinned, 128);
cudaStreamCreate(&a), cudaStreamCreate(&b), cudaStreamCreateWithFlags(&c, cudaStreamNonBlocking);
cudaEventCreate(events), cudaEventCreate(events + 1);
cudaMemset(device, 0, 128), cudaDeviceSynchronize();
}
int main() {"""


def test_streams(check, tmp_path):
    chance, lines = random.Random(1), STREAM_PRELUDE.splitlines()
    programs = [StreamProgram(chance, lines) for _ in range(200)]
    (tmp_path / "streams.cu").write_text("\n".join([*lines, "}"]))
    report = check(tmp_path / "streams.cu")
    racy = [it for it in programs if it.races]
    races = set().union(*(it.races for it in racy))
    too_early = {line: pending for it in programs for line, pending in it.too_early.items()}
    # One missing wait is reported once, so only each program's first race is sure to be.
    found = pairs_of(report, "stream-race")
    assert found <= races
    assert {max(it.races, key=lambda race: (-race[0], race[1])) for it in racy} <= found
    waits = dict(pairs_of(report, "missing-wait"))
    assert waits.keys() == too_early.keys()
    assert all(other in too_early[line] for line, other in waits.items())
    assert min(len(races), len(too_early), sum(not it.races for it in programs)) > 20


# An actor is a block and a thread. Two of these threads share a warp, and the third does not.
ACTORS = [(block, thread) for block in range(2) for thread in (0, 1, 32)]


class KernelProgram:
    """Appends one kernel to `lines`. Its text's order is a possible schedule, so it always ends."""

    def __init__(self, chance, lines, name):
        self.chance, self.lines = chance, lines
        self.local = Graph()  # program order and barriers
        self.edges = []  # the line of a wait for a flag, and that of a fence which it acquires
        self.last = {}  # by actor: its latest node
        self.fences = []  # each fence's line and block, and whether it reaches only that block
        self.flags = []  # the lines that set flags
        self.accesses = []
        self.reader_counts = defaultdict(int)  # by cell

        lines.append(f"__global__ void {name}(int *data, int *flags, int *out) {{")
        actor = chance.choice(ACTORS)
        for _ in range(4):
            self.access(actor)
            following = chance.choice(ACTORS)
            synchronise = chance.choice([self.barrier] + [self.hand_over] * 3)
            synchronise(actor, following)
            actor = following
        self.access(actor)
        lines.append("}")

    def step(self, actor, text):
        """Appends a line that only one actor runs, and returns its number."""
        self.lines.append(
            f"if (blockIdx.x == {actor[0]} && threadIdx.x == {actor[1]}) {{ {text} }}"
        )
        self.local.add(len(self.lines), self.last.get(actor))
        self.last[actor] = len(self.lines)
        return len(self.lines)

    def access(self, actor):
        cell, line = self.chance.randrange(2), len(self.lines) + 1
        # The checker remembers only two readers of a cell, so there is never a third.
        writes = self.chance.random() < 0.5 or self.reader_counts[cell] == 2
        read = f"__ldcg(data + {cell})"  # It skips the cache, so no fence need follow a flag.
        if not writes:
            self.reader_counts[cell] += 1
        self.step(
            actor,
            f"data[{cell}] = {line};" if writes else f"out[{len(self.accesses)}] = {read};",
        )
        self.accesses.append(Access(line, {cell}, {cell} if writes else set()))

    def barrier(self, *_):
        is_of_warps = self.chance.random() < 0.3
        self.lines.append("__syncwarp();" if is_of_warps else "__syncthreads();")

        def group_of(actor):
            block, thread = actor
            return (block, thread // 32 if is_of_warps else 0)

        for key, group in itertools.groupby(ACTORS, group_of):
            members, node = list(group), (len(self.lines), key)
            self.local.add(node, *(self.last.get(it) for it in members))
            self.last.update(dict.fromkeys(members, node))

    def someone_near(self, actor):
        """Returns the actor, or now and then another of its block, perhaps after a barrier."""
        if self.chance.random() < 0.25:
            self.barrier()
        return self.chance.choice([actor] * 5 + [it for it in ACTORS if it[0] == actor[0]])

    def hand_over(self, sender, receiver):
        """Adds a fence, a flag and a wait for it. Any of them may be flawed, to make a race."""
        sender = self.someone_near(sender)
        if fence := self.chance.choice(["", "__threadfence_block();"] + ["__threadfence();"] * 5):
            self.fences.append((self.step(sender, fence), sender[0], "block" in fence))

        flag, sender = f"flags + {len(self.flags)}", self.someone_near(sender)
        ways_to_set = [
            f"atomicExch({flag}, 1);",
            f"atomicAdd({flag}, 1);",
            f"*(volatile int *)({flag}) = 1;",
        ]
        self.flags.append(self.step(sender, self.chance.choice(ways_to_set)))

        poll = self.chance.choice([f"atomicAdd({flag}, 0)", f"*(volatile int *)({flag})"])
        wait = self.step(self.someone_near(receiver), f"while (!{poll}) {{}}")
        before_flag = self.local.ancestors(self.flags[-1])
        self.edges += [
            (wait, line)
            for line, block, is_narrow in self.fences
            if line in before_flag and (not is_narrow or block == receiver[0])
        ]
        if self.chance.random() < 0.2:
            self.barrier()

    def races(self):
        """Returns the pairs of lines that race, by cell. It adds the flags' edges to the graph."""
        for wait, fence in self.edges:
            self.local.add(wait, fence)
        found = defaultdict(set)
        for i, access in enumerate(self.accesses):
            for other in unordered(self.local, access, self.accesses[:i]):
                found[min(access.reads)].add(frozenset((access.line, other)))
        return found


def test_barriers_fences_and_flags(check, tmp_path):
    chance, lines = random.Random(1), []
    programs = [KernelProgram(chance, lines, f"k{i}") for i in range(120)]
    lines.append("int main() { int *all; cudaMalloc(&all, 256);")
    lines += [
        f"cudaMemset(all, 0, 256); k{i}<<<2, 64>>>(all, all + 8, all + 32);"
        for i in range(len(programs))
    ]
    (tmp_path / "flags.cu").write_text("\n".join([*lines, "}"]))
    report = check(tmp_path / "flags.cu")
    assert {it["kind"] for it in report["hazards"]} == {"global-race"}
    found = {frozenset(it) for it in pairs_of(report, "global-race")}
    racy_cells = [pairs for it in programs for pairs in it.races().values()]
    assert found <= set().union(*racy_cells)

    # Races that one cure would remove are folded into one finding, which names their span of lines.
    spans = re.findall(r"shows from line (\d+) to line (\d+)", str(report["hazards"]))
    folded = {line for first, last in spans for line in range(int(first), int(last) + 1)}
    assert all(pairs & found or any(max(it) in folded for it in pairs) for pairs in racy_cells)
    assert 40 < len(racy_cells) < 2 * len(programs) - 40
