"""Finds every regular expression in the source and the data files, and how each is used."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

from mind_tui.language import lexicon

ROOT = Path(__file__).parents[2]
FLAGS_AT = {"compile": 1, "match": 2, "fullmatch": 2, "search": 2, "findall": 2, "finditer": 2}
FLAGS_AT |= {"split": 3, "sub": 4, "subn": 4}
SCAN = "finditer"
"""The dearest use, which stands for `sub`, `split` and `findall`, and for any that is not known."""

# What only a running program knows: by module and source text, an expression that gives examples.
EXAMPLES = {
    "beliefs.names.locations": {
        "definition": "[each for _, each in _MANIFESTS.values()]",
        "one": "['a-name']",
    },
    "beliefs.cited_files": {"anchors": "[['name', '8080']]"},
    "capture.event_ids": {"cleaned.role": "['human']"},
    "capture.outcomes": {"step.key": "['make test']", "step.purpose": "list(_CALLED)"},
    "language.erasure": {"text": "['Use Go', 'a ' * 20]", "anywhere": "[False, True]"},
    "learning.extractor.presets": {"self.mention": "[each.mention for each in PRESETS.values()]"},
    "learning.command_runs": {
        "patterns": "[[_NO_PROGRAM.format('make'), _NO_TASK.format('test')]]"
    },
    "clients.records": {"key": "['messages']"},
    "skills.uses": {"content.name": "['a-name']"},
}
ELSEWHERE = {
    ("language.lexicon", "phrases"): "the data files, whose entries are taken one by one",
    ("beliefs.probes", "validate"): "a person's own pattern, which `regex` runs with a time limit",
}


@dataclass(frozen=True)
class Found:
    place: str
    pattern: re.Pattern[Any]
    uses: frozenset[str]


@dataclass
class Findings:
    patterns: list[Found] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)

    @contextmanager
    def resolving(self, source: "Source", call: ast.Call) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.unresolved.append(f"{source.place}:{call.lineno}: {error}")


class _StandIns(ast.NodeTransformer):
    """Makes escaped text a plain word, and an attribute that has examples a name."""

    def __init__(self, examples: dict[str, str]) -> None:
        self._examples = examples

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _name(node.func) == "escape":
            return ast.copy_location(ast.Constant("name"), node)
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if self._examples and (text := ast.unparse(node)) in self._examples:
            return ast.copy_location(ast.Name(text, node.ctx), node)
        return self.generic_visit(node)


class Source:
    def __init__(self, place: str, text: str, module: str) -> None:
        self.place, self.module = place, module
        tree = _StandIns(EXAMPLES.get(module, {})).visit(ast.parse(text))
        self.nodes = list(ast.walk(tree))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def names(self) -> dict[Any, Any]:
        return {"re": re, **vars(import_module(f"mind_tui.{self.module}".rstrip(".")))}

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        while node in self.parents:
            if isinstance(node := self.parents[node], ast.FunctionDef):
                return node
        return None

    def values(self, node: ast.expr) -> list[Any]:
        """All that an expression can be. Raises NameError if that cannot be told."""
        if isinstance(node, ast.IfExp):
            return self.values(node.body) + self.values(node.orelse)
        if (
            isinstance(node, ast.Subscript)
            and type(table := self.names.get(_name(node.value))) is dict
        ):
            return list(table.values())
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        own = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        local = {e.id: found for e in names if e.id not in own and (found := self._local(e))}
        code = compile(ast.Expression(node), self.place, "eval")
        choices = (dict(zip(local, chosen, strict=True)) for chosen in product(*local.values()))
        return [eval(code, self.names | chosen) for chosen in choices]

    def _local(self, name: ast.Name) -> list[Any]:
        """What a loop gives the name, or an assignment, or this module's calls of its function."""
        if example := EXAMPLES.get(self.module, {}).get(name.id):
            return list(eval(example, self.names))
        node: ast.AST = name
        while node := self.parents.get(node):
            for loop in [node] if isinstance(node, ast.For) else getattr(node, "generators", ()):
                if _sets(loop.target, name.id):
                    items = (item for each in self.values(loop.iter) for item in each)
                    return [_part(loop.target, item, name.id) for item in items]
        if (function := self.function_of(name)) is None:
            return []
        if name.id in (parameters := [each.arg for each in function.args.args]):
            if not function.name.startswith("_") or parameters[0] == "self":
                raise NameError(f"name {name.id!r} comes from callers; add it to EXAMPLES")
            given = (call.args[parameters.index(name.id)] for call in self.calls_of(function))
            return [value for argument in given for value in self.values(argument)]
        return [
            _part(node.targets[0], value, name.id)
            for node in ast.walk(function)
            if isinstance(node, ast.Assign) and _sets(node.targets[0], name.id)
            if name not in ast.walk(node)
            for value in self.values(node.value)
        ]

    def calls_of(self, function: ast.FunctionDef) -> list[ast.Call]:
        return [call for call in self.calls if _name(call.func) == function.name]

    def uses(self, call: ast.Call, others: "list[Source]") -> frozenset[str]:
        """How a compiled pattern is used: at once, or through the name that it is given."""
        parent = self.parents[call]
        if not (isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)):
            return frozenset({self._use(call)})
        name = parent.targets[0].id
        found = {
            source._use(node)
            for source in ([self] if name.startswith("_") or name.islower() else others)
            for node in source.nodes
            if _name(node) == name and isinstance(getattr(node, "ctx", None), ast.Load)
        }
        return frozenset(found - {"pattern"} or {SCAN})

    def _use(self, node: ast.AST) -> str:
        return _as_use(getattr(self.parents[node], "attr", SCAN))


def _name(node: ast.AST) -> str | None:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def _sets(target: ast.expr, name: str) -> bool:
    return name in map(_name, getattr(target, "elts", [target]))


def _part(target: ast.expr, value: Any, name: str) -> Any:
    return value[[*map(_name, target.elts)].index(name)] if isinstance(target, ast.Tuple) else value


def _as_use(method: str) -> str:
    return method if method in ("match", "fullmatch", "search", "pattern") else SCAN


def sources() -> list[Source]:
    found = []
    for top in ("mind_tui", "store", "screens"):
        for path in sorted((ROOT / top).rglob("*.py")):
            place = path.relative_to(ROOT)
            parts = [part for part in place.with_suffix("").parts if part != "__init__"]
            module = ".".join(parts[top == "mind_tui" :])
            found.append(Source(str(place), path.read_text(encoding="utf-8"), module))
    return found


def find(within: list[Source] | None = None) -> Findings:
    within, findings = within or sources(), Findings()
    files: set[str] = set()
    for source in within:
        for node in source.nodes:
            if _hides_re(node) and source.module != "beliefs.probes":
                findings.unresolved.append(f"{source.place}: {ast.unparse(node)}")
        for call in source.calls:
            if ast.unparse(call.func) == "phrases":
                with findings.resolving(source, call):
                    files.update(source.values(call.args[0]))
            elif _name(getattr(call.func, "value", call)) == "re" and _name(call.func) in FLAGS_AT:
                _follow(source, call, within, findings)
    findings.patterns += (found for file in sorted(files) for found in _in_data(file))
    return findings


def _hides_re(node: ast.AST) -> bool:
    if isinstance(node, ast.Import):
        return any(one.name == "regex" or (one.name == "re" and one.asname) for one in node.names)
    return isinstance(node, ast.ImportFrom) and node.module in ("re", "regex")


def _follow(source: Source, call: ast.Call, within: list[Source], findings: Findings) -> None:
    function, method = source.function_of(call), str(_name(call.func))
    if function and (source.module, function.name) in ELSEWHERE:
        return
    given = [*call.args[FLAGS_AT[method] :], *(k.value for k in call.keywords if k.arg == "flags")]
    sites = []
    parameters = [each.arg for each in function.args.args] if function else []
    if function and method == "compile" and parameters[:1] == [ast.unparse(call.args[0])]:
        # A function that compiles what it is given: the patterns are where it is called.
        callers = [source] if function.name.startswith("_") else within
        sites = [(other, each) for other in callers for each in other.calls_of(function)]
    for other, site in sites or [(source, call)]:
        with findings.resolving(other, site):
            flags = source.values(given[0])[0] if given else 0
            uses = other.uses(site, within) if method == "compile" else frozenset({_as_use(method)})
            for value in dict.fromkeys(other.values(site.args[0])):
                place = f"{other.place}:{site.lineno}"
                findings.patterns.append(Found(place, re.compile(value, flags), uses))


def _in_data(file: str) -> Iterator[Found]:
    """Alone, since one slow entry would be lost in the time of its hundred neighbours."""
    for name in lexicon.entries(file):
        entry = ""
        for piece in lexicon.expressions(file, name):
            entry += piece
            try:
                pattern = re.compile(f"{lexicon._EDGE}(?:{entry}){lexicon._EDGE}")
            except re.error:  # a group is still open
                entry += "|"
                continue
            yield Found(f"{file}.txt [{name}] {entry}", pattern, frozenset({"search"}))
            entry = ""
        if entry:
            raise ValueError(f"{file}.txt [{name}] does not compile")
