"""Finding a few documents among a TAC corpus's million files, without reading the rest."""

import logging
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from kbpir.errors import InputError
from kbpir.files.streams import Reading, open_text
from kbpir.formats.sgml import split_documents

log = logging.getLogger("kbpir")

_SUFFIX = re.compile(r"(\.(sgml?|xml|txt))?(\.(gz|bz2))?$", re.IGNORECASE)
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)


class Corpus:
    """The `wanted` documents: in files named after them or, failing that, in files that hold many."""

    def __init__(self, files: Iterable[str], wanted: Collection[str], reading: Reading) -> None:
        self._reading = reading
        self._files: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        others: list[tuple[str, str]] = []
        for name in files:
            stem = _SUFFIX.sub("", name.rpartition(os.sep)[2], count=1)
            if stem in wanted:
                self._files.setdefault(stem, name)
            else:
                others.append((stem, name))
        if missing := set(wanted) - self._files.keys():
            self._search(others, missing)

    def raw_text(self, identifier: str) -> str:
        if identifier in self._texts:
            return self._texts[identifier]
        if identifier not in self._files:
            raise InputError(f"no input holds the document {identifier!r}")
        raw = self._read(self._files[identifier])
        return dict(split_documents(raw)).get(identifier, raw)

    def _search(self, files: list[tuple[str, str]], missing: set[str]) -> None:
        # A file whose name is shaped like a document's id is that other document.
        shapes = {identifier.translate(_DIGITS_ALIKE) for identifier in self._files}
        # The file AFP_ENG_200801 is the likeliest to hold AFP_ENG_20080105.0001.
        prefixes = {identifier[:length] for identifier in missing for length in range(len(identifier))}
        for stem, name in sorted(files, key=lambda file: file[0] not in prefixes):
            if not missing:
                return
            if stem.translate(_DIGITS_ALIKE) in shapes:
                continue
            try:
                documents = split_documents(self._read(name))
            except InputError as error:
                log.warning("%s", error)
                continue
            for identifier, raw in documents:
                if identifier in missing:
                    missing.remove(identifier)
                    self._texts[identifier] = raw

    def _read(self, name: str) -> str:
        with open_text(Path(name), self._reading) as file:
            return file.read()
