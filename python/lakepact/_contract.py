"""A contract in any standard, seen under LakeLogic's names."""

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, Unpack

from lakepact import _arguments, _json, _native, _sources
from lakepact._arguments import StrPath
from lakepact._errors import IN_MEMORY, Diagnostic, from_report, parse_diagnostics, raise_on_errors
from lakepact._sources import Source, TextOptions

_log = logging.getLogger("lakepact")


@dataclass(frozen=True, kw_only=True)
class Info:
    title: str | None
    version: str | None
    status: str | None
    description: str | None
    owner: str | None
    domain: str | None
    data_product: str | None
    table_name: str | None


@dataclass(frozen=True, kw_only=True)
class Field:
    """A column, or a part of one. `fields` is what an object, an array or a map holds."""

    name: str
    type: str
    required: bool
    pii: bool
    sensitive: bool
    classification: str | None
    masking: str | None
    description: str | None
    fields: tuple["Field", ...]


@dataclass(frozen=True, kw_only=True)
class Model:
    fields: tuple[Field, ...]


class Metadata(dict[str, Any]):
    """A dict whose keys can be read as attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the contract's metadata has no {name!r}") from None


class DataContract:
    """An ODCS, LakeLogic or Data Package contract. Immutable. Errors raise `ContractError`.

    With several assets, the attributes show the one that `run` takes by default.
    """

    def __init__(self, /, **document: Any) -> None:
        self._load(document_of(document))

    @classmethod
    def from_yaml(cls, path: StrPath) -> Self:
        """Reads a YAML or JSON file, on the disk or in an object store."""
        contract = cls.__new__(cls)
        contract._load(_native.read_document(_arguments.anchored("path", path)))
        return contract

    def _load(self, document: _native.Document) -> None:
        view, self._diagnostics = unless_errors(_native.describe_contract(document))
        self._name, self._text = document.name, document.text
        self._view: dict[str, Any] = json.loads(view)
        for found in self._diagnostics:
            if found.code == "assets-skipped":
                _log.warning("%s", found)

    @property
    def version(self) -> str | None:
        return self.info.version

    @property
    def info(self) -> Info:
        return from_report(Info, self._view["info"])

    @property
    def metadata(self) -> Metadata:
        return Metadata({key: _json.loads(text) for key, text in self._view["metadata"].items()})

    @property
    def model(self) -> Model:
        return from_report(Model, self._view)

    @property
    def primary_key(self) -> list[str]:
        return list(self._view["primary_key"])

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The warnings from reading it. `lint` looks further."""
        return self._diagnostics

    def to_odcs(self) -> dict[str, Any]:
        """The contract as an ODCS document, from which `DataContract(**document)` restores it."""
        return to_odcs(self)

    def to_yaml(self) -> str:
        """The text of that document."""
        return _export(self, as_yaml=True)

    def __repr__(self) -> str:
        return f"<DataContract {self.info.title} {self.version}>"


ContractLike: TypeAlias = DataContract | StrPath | Mapping[str, Any]


def to_odcs(contract: ContractLike) -> dict[str, Any]:
    """The contract as an ODCS document."""
    document: dict[str, Any] = _json.loads(_export(contract, as_yaml=False))
    return document


def _export(contract: ContractLike, *, as_yaml: bool) -> str:
    text, diagnostics = unless_errors(_native.export_odcs(document_of(contract), as_yaml))
    for found in diagnostics:
        if found.code == "export-differs":
            _log.warning("%s", found)
    return text


def init(
    source: Source,
    *,
    name: str | None = None,
    output: StrPath | None = None,
    **options: Unpack[TextOptions],
) -> DataContract:
    """A draft contract that the source's rows satisfy. Its `diagnostics` say what to review.

    It is named after the first file, unless it has a `name`. `output` is a new YAML or JSON file to
    save it in.
    """
    _arguments.refuse_unknown(options, TextOptions)
    path = _arguments.optional_text("output", output)
    with _sources.interrupt_goes_first():
        text, findings = _native.draft_contract(
            *_sources.split(source),
            _sources.text_flags(options),
            _arguments.optional_text("name", name),
            path,
        )
    contract = DataContract.__new__(DataContract)
    contract._load(_native.Document(os.path.abspath(path) if path else IN_MEMORY, text))
    contract._diagnostics = parse_diagnostics(findings) + contract.diagnostics
    return contract


def document_of(contract: ContractLike) -> _native.Document:
    if isinstance(contract, DataContract):
        return _native.Document(contract._name, contract._text)
    if isinstance(contract, Mapping):
        return _native.Document(IN_MEMORY, _json.dumps(contract))
    if isinstance(contract, str | os.PathLike):
        return _native.read_document(_arguments.text("contract", contract))
    raise TypeError(
        f"contract takes a DataContract, a path or a dict, not {type(contract).__name__}"
    )


def unless_errors(result: tuple[str | None, str]) -> tuple[str, tuple[Diagnostic, ...]]:
    """The text and the warnings of a native call on a contract."""
    text, findings = result
    diagnostics = parse_diagnostics(findings)
    raise_on_errors(diagnostics)
    assert text is not None
    return text, diagnostics
