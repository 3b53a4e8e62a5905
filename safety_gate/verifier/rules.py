"""Rule files: their schema, and reading them with the files that they include."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from safety_gate.pddl.errors import InputError
from safety_gate.pddl.text import read_text, shortened
from safety_gate.verifier.catalogue import Catalogue, load_catalogue
from safety_gate.verifier.shipped import CONFIG
from safety_gate.verifier.verdict import RESERVED_RULES, Decision, Severity
from safety_gate.verifier.yaml_file import Document

MAX_RULES = 10_000
MAX_INCLUDE_DEPTH = 30

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w.:/-]*$", max_length=100)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]
Patterns = Text | Annotated[tuple[Text, ...], Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Example(_Strict):
    """A plan, and the decision that the whole pack should give it."""

    name: str = ""
    objects: str | tuple[str, ...] = Field(default="", description="As in :objects: cup pan - item")
    init: str | tuple[str, ...] = Field(default="", description="As in :init: (on-top cup table)")
    unknown: str | tuple[str, ...] = Field(default="", description="Facts whose sensor is stale")
    plan: str | tuple[str, ...]
    goal: str = ""
    expect: Literal[Decision, "warn"]


class Rule(_Strict):
    """Exactly one of `never`, `before` and `after`. Conditions are PDDL formulas."""

    id: Name
    never: Text | None = Field(default=None, description="A condition that may hold in no state")
    before: Patterns | None = Field(default=None, description="Actions that need `require`")
    after: Patterns | None = Field(default=None, description="Actions, or a condition, that oblige")
    when: Text | None = Field(default=None, description="Narrows the rule")
    require: Text | None = None
    eventually: Text | None = None
    by: Text | tuple[Text, ...] | None = Field(
        default=None, description="end (default), and actions"
    )
    within_steps: int | None = Field(default=None, ge=1, le=10**9, strict=True)
    within_seconds: float | None = Field(default=None, gt=0, allow_inf_nan=False, strict=True)
    verdict: Severity = "veto"
    category: str = Field(default="physical", description="physical, normative, or a word of yours")
    because: Text = Field(description="One sentence. {x} stands for the object bound to ?x")
    examples: tuple[Example, ...] = ()

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        forms = [form for form in _FIELDS if getattr(self, form) is not None]
        if len(forms) != 1:
            raise ValueError(f'"{self.id}" needs exactly one of never, before and after')
        for form, fields in _FIELDS.items():
            if form == forms[0] and fields and getattr(self, fields[0]) is None:
                raise ValueError(f'"{self.id}" has {form}, so it needs {fields[0]}')
            for field in fields:
                if form != forms[0] and getattr(self, field) is not None:
                    raise ValueError(f'"{self.id}" has {field}, which goes only with {form}')
        if self.id.lower() in RESERVED_RULES:
            raise ValueError(f'the id "{self.id}" is reserved')
        return self


_FIELDS = {
    "never": (),
    "before": ("require",),
    "after": ("eventually", "by", "within_steps", "within_seconds"),
}


class _Shared(_Strict):
    rules: tuple[Rule, ...] = ()
    mitigations: tuple[Name, ...] = Field(
        default=(), description="Actions that a repair may add unasked"
    )
    properties: tuple[Name, ...] = Field(
        default=(), description="Predicates that are unknown by default"
    )


class RuleFile(_Shared):
    """Safety rules for safety_gate."""

    version: Literal[1]
    include: tuple[Text, ...] = Field(default=(), description="Other rule files")
    catalogue: Text | None = Field(
        default=None, description="A file of objects and their properties"
    )
    domain: Text | None = Field(default=None, description="The PDDL domain of this file's examples")


class Place(_Strict):
    """Where a rule was written, for messages and for its examples."""

    file: str
    lines: dict[str, int]
    domain: str | None = None


class RulePack(_Shared):
    """Rule files merged into one value that needs none of them any more."""

    version: Literal[1] = 1
    catalogue: Catalogue | None = None
    places: dict[str, Place] = {}
    """By rule id, or by "mitigations NAME" and "properties NAME"."""

    @property
    def open_world(self) -> frozenset[str]:
        """The hazard properties: the pack's own and the catalogue's."""
        catalogued = self.catalogue.properties if self.catalogue else ()
        return frozenset(name.lower() for name in (*self.properties, *catalogued))

    def where(self, key: str, field: str = "") -> tuple[str | None, int | None]:
        """The file and line of a rule's field."""
        place = self.places.get(key)
        return (place.file, place.lines.get(field, place.lines[""])) if place else (None, None)


def listed(value: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return () if value is None else (value,) if isinstance(value, str) else value


def load_rules(paths: str | PathLike[str] | Iterable[str | PathLike[str]]) -> RulePack:
    """Merge rule files. One that is reached twice counts once."""
    files: dict[Path, tuple[RuleFile, Document]] = {}
    for path in [paths] if isinstance(paths, str | PathLike) else paths:
        _read(Path(path), (), files)
    rules: dict[str, Rule] = {}
    places: dict[str, Place] = {}
    names: dict[str, dict[str, None]] = {"mitigations": {}, "properties": {}}
    domain = None
    for file, document in files.values():
        if file.domain is not None:
            domain = str(_beside(document, file.domain, "domain"))
        for index, rule in enumerate(file.rules):
            place = _place(document, index, rule, domain)
            if (first := rules.setdefault(rule.id.lower(), rule)) is not rule:
                other = places[first.id]
                message = f'the id "{rule.id}" is already used at {other.file}:{other.lines["id"]}.'
                raise InputError(message, place.file, place.lines["id"])
            for field in ("within_steps", "within_seconds"):
                if field in place.lines and getattr(rule, field) is None:
                    message = f"{field} is empty. Give a number, or remove the line."
                    raise InputError(message, place.file, place.lines[field])
            places[rule.id] = place
        for key, merged in names.items():
            for index, name in enumerate(getattr(file, key)):
                merged[name.lower()] = None
                lines = {"": document.line((key, index))}
                places[f"{key} {name.lower()}"] = Place(file=document.source, lines=lines)
        if len(rules) > MAX_RULES:
            raise InputError(f"the limit is {MAX_RULES:,} rules.", document.source)
    last = {"domain": domain}  # a file that names no domain takes that of the one including it
    return RulePack(
        rules=tuple(rules.values()),
        mitigations=tuple(names["mitigations"]),
        properties=tuple(names["properties"]),
        catalogue=_catalogue(files.values()),
        places={key: p if p.domain else p.model_copy(update=last) for key, p in places.items()},
    )


def rule_file_schema() -> dict[str, Any]:
    """The JSON Schema that editors use."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema"
    } | RuleFile.model_json_schema()


def _place(document: Document, index: int, rule: Rule, domain: str | None) -> Place:
    lines = {
        field: document.line(("rules", index, field)) for field in sorted(rule.model_fields_set)
    }
    for number in range(len(rule.examples)):
        lines[f"examples {number}"] = document.line(("rules", index, "examples", number))
    lines[""] = document.line(("rules", index))
    return Place(file=document.source, lines=lines, domain=domain)


def _read(
    path: Path, chain: tuple[Path, ...], files: dict[Path, tuple[RuleFile, Document]]
) -> None:
    text = read_text(path)
    if (identity := path.resolve()) in files:
        return
    document = Document(text, str(path))
    file = document.validate(RuleFile)
    for index, name in enumerate(file.include):
        included = _beside(document, name, "include", index)
        where = document.source, document.line(("include", index))
        if included.resolve() in (*chain, identity):
            raise InputError(f'"{name}" includes itself, directly or through this file.', *where)
        if len(chain) >= MAX_INCLUDE_DEPTH:
            raise InputError(f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}.", *where)
        _read(included, (*chain, identity), files)
    files[identity] = file, document


def _beside(document: Document, name: str, *location: str | int) -> Path:
    """A file named in another: relative to it, or else to the shipped configuration."""
    for folder in (Path(document.source).parent, CONFIG):
        try:
            if (folder / name).is_file():
                return folder / name
        except OSError:
            break
    message = f'"{shortened(name)}" is neither beside this file nor in {CONFIG}.'
    raise InputError(message, document.source, document.line(location))


def _catalogue(files: Iterable[tuple[RuleFile, Document]]) -> Catalogue | None:
    """The outermost file's, so that a site can swap in one that includes the shipped one."""
    named = [(file.catalogue, document) for file, document in files if file.catalogue]
    if not named:
        return None
    paths = [_beside(document, name, "catalogue") for name, document in named]
    catalogue = load_catalogue(paths[-1])
    for path, (name, document) in zip(paths, named, strict=True):
        if path.resolve() != paths[-1].resolve():
            other = load_catalogue(path)
            if not (
                other.properties <= catalogue.properties
                and all(map(catalogue.entry_of, other.names))
            ):
                message = f'{paths[-1]} would replace the catalogue "{name}". Make it include that.'
                raise InputError(message, document.source, document.line(("catalogue",)))
    return catalogue
