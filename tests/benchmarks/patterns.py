"""Looks for a regular expression in kb that takes more than linear time on a long line.

    python -m tests.benchmarks.patterns [PART_OF_A_PATH]

Each use of a pattern is found in the source or, where the pattern is built at run time, by watching a review.
Lines are made from the pattern's own parse tree: they reach each repeat, stay in it, and then fail to match.
A use is reported when four times the line costs over nine times the CPU time. The exit code is then 1.
"""

import ast
import json
import re
import signal
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _constants as op
from re import _parser
from typing import NamedTuple

import kb
from tests.benchmarks.measures import isolate
from tests.made_up_secrets import made_up_secrets

ROOT = Path(kb.__file__).parents[1]
ANCHORED = ("match", "fullmatch")
METHODS = (*ANCHORED, "search", "findall", "finditer", "split", "sub", "subn")
SHORT, LONG, MOST_GROWTH, PATIENCE = 4000, 16000, 9, 3.0
_ALPHABET = "aA0 _-./\t\n:=\"'`([{<\\,#*é数"
_CLASSES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)


class Use(NamedTuple):
    place: str
    pattern: re.Pattern
    method: str


def uses_in_source():
    """The uses whose pattern the source tells, and the places of the others."""
    found, unknown = set(), set()
    for file in sorted((ROOT / "kb").rglob("*.py")):
        path = file.relative_to(ROOT)
        names = vars(import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__")))
        for definition in ast.parse(file.read_bytes()).body:
            for call in ast.walk(definition):
                if expression := _pattern_of(call):
                    place = f"{path}:{call.func.end_lineno}"
                    values = _values(expression, definition, names)
                    found |= {Use(place, v, call.func.attr) for v in values if isinstance(v, re.Pattern)}
                    if not values:
                        unknown.add(place)
    return found, unknown


def _pattern_of(call):
    if not (isinstance(call, ast.Call) and getattr(call.func, "attr", "") in METHODS):
        return None
    owner = ast.unparse(call.func.value)
    if owner == "re":
        flags = [each.value for each in call.keywords if each.arg == "flags"]
        flags += call.args[2:3] if call.func.attr not in ("sub", "subn", "split") else []
        return f"re.compile({', '.join(map(ast.unparse, [call.args[0], *flags]))})"
    return owner if re.fullmatch(r"_?[A-Z_]+|(?:pattern|re\.compile)\(.*", owner) else None


def _values(expression, definition, names):
    """With each value that a loop or an assignment nearby gives to a local name in it."""
    try:
        return [eval(expression, names)]
    except NameError as error:
        local = error.name
    given = []
    for node in ast.walk(definition):
        is_loop = isinstance(node, ast.For | ast.comprehension)
        if is_loop or isinstance(node, ast.Assign):
            target = ast.unparse(node.target if is_loop else node.targets[0])
            if local in re.findall(r"\w+", target):
                source = ast.unparse(node.iter) if is_loop else f"[{ast.unparse(node.value)}]"
                with suppress(NameError):
                    given += eval(f"[{local} for {target} in ({source})]", names)
    if not given and re.search(rf"\{{(?:re\.escape\()?{local}\)?\}}", expression):
        given = ["word"]
    return [value for each in given for value in _values(expression, definition, names | {local: each})]


def uses_in_a_review(folder):
    found = set()

    def watch(frame, event, called):
        if event == "c_call" and isinstance(pattern := getattr(called, "__self__", None), re.Pattern):
            frame = frame.f_back if frame.f_globals["__name__"] == "re" else frame
            if frame.f_globals["__name__"].startswith("kb.") and called.__name__ in METHODS:
                path = Path(frame.f_code.co_filename).relative_to(ROOT)
                found.add(Use(f"{path}:{frame.f_lineno}", pattern, called.__name__))

    requests = (ROOT / "tests/benchmarks/data/tuning.jsonl").read_text().splitlines()[::8]
    with kb.KnowledgeBase.init(folder / "kb") as knowledge:
        sys.setprofile(watch)
        for text in [*(json.loads(line)["text"] for line in requests), *(s.text for s in made_up_secrets())]:
            knowledge.record({"request": text})
        knowledge.ingest(ROOT / "tests/fixtures/logs")
        knowledge.review()
        sys.setprofile(None)
    return found


def _holds(items, letter):
    for kind, value in items:
        if kind is op.CATEGORY:
            found = bool(re.match(_CLASSES[str(value).rpartition("_")[2]], letter)) != ("NOT" in str(value))
        else:
            found = (
                ord(letter) == value
                if kind is op.LITERAL
                else kind is op.RANGE and value[0] <= ord(letter) <= value[1]
            )
        if found:
            return items[0][0] is not op.NEGATE
    return items[0][0] is op.NEGATE


def _inner(kind, value):
    """The sequences inside one node."""
    if kind is op.BRANCH:
        return value[1]
    if kind is op.ATOMIC_GROUP:
        return [value]
    return [value[-1]] if kind in (*_REPEATS, op.SUBPATTERN, op.ASSERT, op.ASSERT_NOT) else []


def examples(sequence):
    """A few texts that it matches, the plainest first."""
    choices = [_examples_of(*node) or [""] for node in sequence]
    varied = range(max(map(len, choices), default=1))
    return list(dict.fromkeys("".join(each[n % len(each)] for each in choices) for n in varied))[:8]


def _examples_of(kind, value):
    if kind is op.LITERAL:
        return [chr(value)]
    if kind in (op.ANY, op.NOT_LITERAL):
        return [letter for letter in "a ." if ord(letter) != value]
    if kind is op.IN:
        named = "".join(chr(v if k is op.LITERAL else v[0]) for k, v in value if k in (op.LITERAL, op.RANGE))
        return [letter for letter in dict.fromkeys(named + _ALPHABET) if _holds(value, letter)]
    if kind in (op.ASSERT, op.ASSERT_NOT):
        return examples(value[1]) if kind is op.ASSERT and value[0] < 0 else []
    found = [text for inner in _inner(kind, value) for text in examples(inner)]
    return [text * value[0] for text in found] + found if kind in _REPEATS else found


def pumps(sequence, before=""):
    """Pairs of what leads to a repeat without a small bound, and what keeps it going."""
    for kind, value in sequence:
        if kind in _REPEATS and value[1] > SHORT:
            for text in filter(None, examples(value[2])):
                yield from ((before, text), ("", before + text), ("", f"{before}{text} "))
        for inner in _inner(kind, value):
            yield from pumps(inner, before)
        before += (_examples_of(kind, value) or [""])[0]


def line_of(pump, length):
    return pump[0] + pump[1] * (length // len(pump[1])) + "\x01\n!"


def seconds(use, line):
    line = line if isinstance(use.pattern.pattern, str) else line.encode()
    run = getattr(use.pattern, use.method if use.method in (*ANCHORED, "search") else "findall")
    started = time.process_time()
    signal.setitimer(signal.ITIMER_REAL, PATIENCE)
    try:
        run(line)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.process_time() - started


def slow_pump(use):
    for pump in dict.fromkeys(pumps(_parser.parse(use.pattern.pattern, use.pattern.flags))):
        if seconds(use, line_of(pump, SHORT)) > 0.0004:
            short, long = (min(seconds(use, line_of(pump, n)) for _ in range(3)) for n in (SHORT, LONG))
            if long >= MOST_GROWTH * short:
                return pump, long
    return None


def _give_up(*_):
    raise TimeoutError


def main(part=""):
    signal.signal(signal.SIGALRM, _give_up)
    uses, unknown = uses_in_source()
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        watched = uses_in_a_review(Path(folder))
    distinct = {
        (use.place.partition(":")[0], *use[1:]): use for use in [*watched, *uses] if part in use.place
    }
    slow = 0
    for use in sorted(distinct.values(), key=lambda use: use.place):
        if found := slow_pump(use):
            slow += 1
            (before, text), cost = found
            print(
                f"{use.place} {use.method} {use.pattern.pattern[:90]!r}: {cost:.3f} s on {before!r} + {text!r} * n",
                flush=True,
            )
    for place in sorted(unknown - {use.place for use in watched}):
        print(f"{place}: built at run time, and not reached")
    print(f"{len(distinct)} uses of patterns, {slow} slower than linear")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
