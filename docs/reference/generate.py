"""Write the pages of this folder from the code: `python docs/reference/generate.py`."""

import ast
import inspect
import json
import pkgutil
import re
import textwrap
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from string import digits
from types import SimpleNamespace
from typing import Any, Literal, get_args, get_origin, is_typeddict

import typer
from pydantic import BaseModel

import pytest_arthoi
from pytest_arthoi import cli, plugin
from pytest_arthoi.conformance import core
from pytest_arthoi.conformance.contract import suite_of
from pytest_arthoi.engine.quantities import metric_named
from pytest_arthoi.migration.conditions import CONDITIONS
from pytest_arthoi.registry import IMPORTERS, METRICS, PROTOCOLS
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.format.spec import SIZES

HERE = Path(__file__).parent
DOTTED = """
    study.StudyOptions study.audit.AuditOptions study.audit.Function study.audit.Audit
    report.view.write_flip_view simulation.example_study.simulate_study strategies.examples
    strategies.rollouts strategies.protocols rollout.humantracker.importer.import_exports
    humanscore.checkpoint.load_model humanscore.column.entries_of humanscore.column.score_entries
"""
"""The public names that are not at the root."""
MEMBERS = {
    "Protocol": "name status signature evidence paper config",
    "StudyResult": "summary rollouts estimates comparisons failures sweeps ledger",
    "Audit": "old new matrix causes flips shifts invalid missing excluded rankings as_json",
    "Channel": "joint scale column",
    "Metric": "needs reads uses may_use Settings clauses section prepare prefix of",
}
"""For a class that the engine also uses, the members that are public."""
FILES = {
    "Layout": {
        "Top level of a layout": "rollout.layout.form:Layout",
        "An entry of `arrays`": "rollout.layout.form:Entry",
        "`reference` of a layout": "rollout.layout.form:Reference",
        **{
            f"`{key}`": f"rollout.layout.form:{key.title()}"
            for key in ("environments", "episodes", "done", "trim")
        },
    },
    "Scenario": {
        "Top level of a scenario": "simulation.scenario:Scenario",
        "`scene` with a door or a drawer": "simulation.cabinet:Cabinet",
        "`scene` with a bottle": "simulation.bottle:Bottle",
        "`reference` of a scenario": "simulation.script:Reference",
        "`performance`": "simulation.script:Performance",
        "`hands.right`, `hands.left`": "simulation.script:Hand",
        "`edits`": "simulation.script:Edits",
        "An entry of `premises`": "simulation.claims:Claim",
        "An entry of `expect`": "simulation.claims:Expectation",
    },
    "Protocol": {
        "`metrics`": "engine.gate_form:GateForm",
        "A gate": "engine.gates:Gate",
        "`paper`": "engine.paper:Paper",
        "An entry of `paper.figures`": "engine.paper:PaperFigure",
    },
}
"""The model behind each section of a YAML file."""
DEFINITION = re.compile(
    r"^(?:\| |(?:- )?\*\*)([A-Z]{1,2}\d+)†?(?:\.?\*\*| \||\.)? (.*?)(?:\*\*| \||$)", re.MULTILINE
)
"""How a page defines a clause: it opens a table's row, or a bold phrase."""


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    cells = [[" ".join(str(cell).split()).replace("|", r"\|") for cell in row] for row in rows]
    lines = [header.split(","), ["---"] * len(header.split(",")), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if cells else ""


def codes(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def syntax(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def attributes(cls: type) -> dict[str, tuple[str, str]]:
    """Return the declaration and the docstring of each attribute, inherited ones first."""
    found = {}
    if is_typeddict(cls):  # Its bases are not in its `__mro__`.
        for name in {ast.unparse(each) for each in syntax(cls).bases} - {"TypedDict"}:
            found |= attributes(getattr(import_module(cls.__module__), name))
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("pytest_arthoi") or "[" in base.__name__:
            continue
        tree = syntax(base)
        inner = [node for each in tree.body if _is_init(each) for node in each.body]
        for node, after in zip(body := tree.body + inner, [*body[1:], None], strict=True):
            is_text = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
            if isinstance(node, ast.AnnAssign) or (isinstance(node, ast.Assign) and is_text):
                line = ast.unparse(node) if isinstance(node, ast.AnnAssign) else ""
                name = re.split("[: ]", ast.unparse(node).removeprefix("self."))[0]
                found[name] = line.partition(": ")[2], after.value.value if is_text else ""
    return found


def _is_init(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name == "__init__"


def signature(name: str, function: Any) -> str:
    node = syntax(function)
    result = "" if _is_init(node) else f" -> {ast.unparse(node.returns)}"
    node.args.args = [each for each in node.args.args if each.arg != "self"]
    text = re.sub(r"(: [^=]+?)=", r"\1 = ", ast.unparse(node.args)).replace("'", '"')
    line = f"{name}({text}){result}".replace("'", '"')
    if len(line) > 100:
        arguments = "".join(f"    {each},\n" for each in re.split(r", (?=\*|\w+:)", text))
        line = f"{name}(\n{arguments}){result}"
    return f"```python\n{line}\n```"


def prose(docstring: str) -> Iterator[str]:
    """Yield a docstring's paragraphs as Markdown."""
    for paragraph in inspect.cleandoc(docstring).split("\n\n"):
        title, _, rest = paragraph.partition(":\n")
        if title in ("Args", "Raises"):
            entries = (each.split(": ", 1) for each in re.split(r"\n {4}(?=\S)", rest.strip()))
            rows = ((codes(names.split(", ")), text) for names, text in entries)
            yield table("Argument,Meaning" if title == "Args" else "Raises,If", rows)
        elif title == "Returns":
            yield f"**Returns.** {' '.join(rest.split())}"
        elif paragraph.startswith((">>>", "    ")):
            yield f"```python\n{textwrap.dedent(paragraph)}\n```"
        else:
            yield paragraph


def about_class(name: str, cls: type) -> Iterator[str]:
    listed = MEMBERS.get(name, "").split()

    def is_public(member: str) -> bool:
        return member in listed if listed else not member.startswith("_")

    own = {node.name: node for node in syntax(cls).body if isinstance(node, ast.FunctionDef)}
    if "__init__" in own and "Args:" in (cls.__doc__ or ""):
        yield signature(name, cls.__init__)
    yield from prose(cls.__doc__ or "")
    fields = attributes(cls)
    computed = {
        key: node
        for key, node in own.items()
        if any("property" in ast.unparse(each) for each in node.decorator_list)
    }
    fields |= {k: (ast.unparse(n.returns), ast.get_docstring(n)) for k, n in computed.items()}
    rows = (
        (f"`{key}`", kind and f"`{kind.partition(' = field(')[0]}`", doc)
        for key, (kind, doc) in fields.items()
        if is_public(key) and doc
    )
    yield table("Attribute,Type,Meaning", rows)
    for method in filter(is_public, (key for key in own if key not in computed)):
        yield signature(f"{name}.{method}", getattr(cls, method))
        yield from prose(getattr(cls, method).__doc__)


def api() -> Iterator[str]:
    yield "# Python API"
    paths = [*sorted(pytest_arthoi.__all__, key=str.lower), *DOTTED.split()]
    yield (
        "Import a name from `pytest_arthoi`, unless its section names another module. A `StrPath` "
        "is a string or a `Path`. A `RolloutSource`, a `ProtocolSource` and a `LayoutSource` are "
        "what [`evaluate`](#evaluate) takes."
    )
    yield " · ".join(f"[{(n := path.split('.')[-1])}](#{n.lower()})" for path in paths)
    for path in paths:
        module, _, name = f"pytest_arthoi.{path}".rpartition(".")
        thing = pkgutil.resolve_name(f"{module}:{name}")
        yield f"## `{name}`"
        if "." in path:
            yield f"In `{module}`."
        if inspect.isclass(thing):
            yield from about_class(name, thing)
        else:
            yield signature(name, thing)
            yield from prose(thing.__doc__)


def metrics() -> Iterator[str]:
    yield "# Metrics: figures, signals and settings"
    yield (
        "A *figure* is one value of the record. A *signal* has a value for each valid frame. A "
        "[protocol](../own-protocol.md) can put a gate on a number or a flag. The unit `joint` is "
        "rad or m, as the joint's type is. q is a joint's position and r its reference. T counts "
        "the scheduled frames, and n the valid ones."
    )
    yield " · ".join(f"[{name}](#{name})" for name in METRICS.built_in)
    for name in METRICS.built_in:
        metric = metric_named(name)
        yield f"## `{name}`"
        yield inspect.getmodule(metric).__doc__.split("\n")[0]
        yield from prose(metric.__doc__)
        facts = {
            "Needs": metric.needs,
            "Uses the metrics": [each.name for each in metric.uses],
            "Its section of the record is": [metric.section] * (metric.section != name),
        }
        yield " ".join(f"{words} {codes(names)}." for words, names in facts.items() if names)
        rows = (
            (f"`{name}.{q.name}`", f"{q.holds} {q.kind}", q.unit, q.__doc__, codes(q.needs))
            for q in metric.quantities.values()
        )
        yield table("Name,Kind,Unit,Meaning,Also needs", rows)
        yield table("Setting,Default,Meaning", settings(metric.Settings))


def settings(model: Any) -> Iterator[tuple[str, str, str]]:
    described = attributes(model)
    for key, field in model.model_fields.items():
        default = field.get_default(call_default_factory=True)
        kind, note = field.annotation, ""
        choices = [
            each
            for k in (kind, *get_args(kind))
            if get_origin(k) is Literal
            for each in get_args(k)
        ]
        if len(choices) > 1 and not all(f"`{each}`" in described[key][1] for each in choices):
            note = f" One of {codes(choices)}."
        elif "revolute" in getattr(kind, "model_fields", ()):
            note = " Written `{revolute: …, prismatic: …}`."
        is_empty = default in (None, [], {}) or isinstance(default, BaseModel)
        shown = (
            "required" if field.is_required() else "" if is_empty else f"`{json.dumps(default)}`"
        )
        yield f"`{key}`", shown, described[key][1] + note


def files() -> Iterator[str]:
    yield "# Keys of layouts, scenarios and protocols"
    for title, sections in FILES.items():
        yield f"## {title}"
        for heading, path in sections.items():
            model = pkgutil.resolve_name(f"pytest_arthoi.{path}")
            yield f"### {heading}"
            yield from prose(model.__doc__ or "")
            yield table("Key,Default,Meaning", settings(model))


def arrays() -> Iterator[str]:
    yield "# Arrays of a rollout"
    yield (
        "These are the keys of [the rollout file](../rollout-format.md). A ✓ under *ref* means "
        "that the reference has the same array as `ref_NAME`, with T rows in place of S."
    )
    yield table("Size,Counts", SIZES.items())
    rows = (
        (f"`{name}`", f"({', '.join(map(str, s.sizes))})", "✓" * (f"ref_{name}" in ARRAYS), s.about)
        for name, s in ARRAYS.items()
        if not (name.startswith("ref_") and name[4:] in ARRAYS)
    )
    yield table("Array,Shape,ref,Content", rows)
    yield "## What each protocol requires"
    yield "Every rollout needs `fps`."
    loaded = map(pytest_arthoi.load_protocol, PROTOCOLS.built_in)
    yield table("Protocol,Arrays", ((f"`{p.name}`", codes(p.required)) for p in loaded))


def command(words: str, spec: Any, shown: dict[str, str]) -> Iterator[str]:
    """Yield a command's section. `shown` has the first command with each table of arguments."""
    yield f"## `{words}`"
    yield from prose(spec.help or "")
    rows = []
    for each in spec.params:
        names = [*each.opts, *each.secondary_opts]
        if each.param_type_name == "argument":
            names = [each.metavar or each.name.upper()]
        has_default = each.default not in (None, "", False) or type(each.default) is int
        default = f"`{each.default}`" if has_default and not each.required else ""
        rows.append((codes(names), "required" if each.required else default, each.help))
    first = shown.setdefault(text := table("Argument,Default,Meaning", rows), words)
    yield f"It has the arguments of `{first}`." if text and first != words else text
    if hasattr(spec, "list_commands"):
        for name in IMPORTERS.built_in if words == "arthoi import" else spec.list_commands(None):
            if not (inner := spec.get_command(None, name)).hidden:
                yield from command(f"{words} {name}", inner, shown)


def commands() -> Iterator[str]:
    yield "# Commands and options"
    yield from command("arthoi", typer.main.get_command(cli.application()), {})
    options, keys = [], {}
    group = SimpleNamespace(addoption=lambda name, **rest: options.append((name, rest)))
    parser = SimpleNamespace(
        getgroup=lambda *_: group, addini=lambda key, text, *_, **__: keys.update({key: text})
    )
    plugin.pytest_addoption(parser)
    rows = []
    for name, rest in options:
        key = name[2:].replace("-", "_")
        usage = f"{name} {rest.get('metavar', '')}".strip()
        rows.append((f"`{usage}`", f"`{key}`" if keys.pop(key, None) else "", rest["help"]))
    yield "## `pytest`"
    yield "These belong to [the plugin](../plugin.md). A key goes in pytest's configuration file."
    yield table("Option,Key,Meaning", [*rows, *(("", f"`{k}`", text) for k, text in keys.items())])


def clauses() -> Iterator[str]:
    sentences = dict(core.SENTENCES)
    for protocol in map(pytest_arthoi.load_protocol, PROTOCOLS.built_in):
        sentences |= {**protocol.clauses, **suite_of(protocol).clauses}
    pages = {"P": "[plugin](../plugin.md)"}
    for page in sorted(HERE.parent.glob("*.md")):
        for code, words in DEFINITION.findall(page.read_text(encoding="utf-8")):
            for key in code, code.rstrip(digits):  # A family's page serves where a code has none.
                pages.setdefault(key, f"[{page.stem}](../{page.name})")
            sentences.setdefault(code, re.sub(r"\[(.*?)\]\(.*?\)", r"\1", words))
    sentences |= {code: f"Migration gate: {each.title}." for code, each in CONDITIONS.items()}
    ordered = sorted(sentences, key=lambda code: (code.rstrip(digits), len(code), code))
    yield "# Index of clause codes"
    yield "A *clause* is a numbered rule. Records, test names and messages cite it by its code."
    rows = ((c, sentences[c], pages.get(c) or pages[c.rstrip(digits)]) for c in ordered)
    yield table("Code,Rule,Details", rows)


def pages() -> dict[Path, str]:
    """Return the text of each page by its path."""
    note = "<!-- Generated from the code by docs/reference/generate.py. Do not edit. -->"
    return {
        HERE / f"{page.__name__}.md": "\n\n".join(filter(None, [note, *page()])) + "\n"
        for page in (api, metrics, arrays, files, commands, clauses)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
