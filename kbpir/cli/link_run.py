"""One run of `kbpir link`, from its inputs to its output."""

import hashlib
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from kbpir.cli.document_feed import DocumentFeed
from kbpir.documents import Document
from kbpir.errors import InputError
from kbpir.files.paths import file_names
from kbpir.formats.destinations import Destination, check_output, is_file, open_stream
from kbpir.formats.inputs import InputOptions
from kbpir.formats.names import OutputFormat
from kbpir.formats.outputs import Layout, default_format, render
from kbpir.linking.linker import Linker
from kbpir.options import LinkOptions
from kbpir.parallel import available_cores
from kbpir.results import Link, LinkedDocument
from kbpir.sources.records import Columns

log = logging.getLogger("kbpir")

_HTML_CANDIDATES = 5


class Tracing(NamedTuple):
    run: str | None
    sample: float


class LinkRun(Struct, frozen=True, kw_only=True):
    inputs: list[str]
    queries: Path | None
    input_options: InputOptions
    index: str | None
    kb: list[Path]
    columns: Columns
    options: LinkOptions
    jobs: int | None
    tracing: Tracing | None
    output: Path | None
    output_format: OutputFormat | None
    resume: bool
    no_nil: bool
    kept: tuple[str, ...]
    nil_clusters: bool

    def execute(self) -> int:
        """Returns how many documents or files could not be read."""
        name = self.output_format or default_format(self.output)
        shown = self.options
        if name == "html":
            shown = replace(shown, explain=True, top=shown.top or _HTML_CANDIDATES)
        self._check(name)
        feed = DocumentFeed(self.inputs, self.queries, self.input_options)
        with self._linker(shown) as linker, self._destination(name, linker, feed) as destination:
            layout = Layout(
                fields=shown.fields,
                kept=self.kept,
                has_candidates=shown.explain or shown.top > 0,
                nil_clusters=self.nil_clusters,
                is_continued=destination.documents_done > 0,
            )
            if name == "csv" and not layout.is_continued:
                destination.mark_as_unicode()
            linked = self._linked(linker, feed.bursts(destination.remaining(feed.documents())), destination)
            if self.tracing:
                linked = _traced(linker, linked, self.tracing, shown)
            if self.no_nil:
                linked = (replace(d, mentions=tuple(m for m in d if m.entity is not None)) for d in linked)
            # Results on a terminal show the progress themselves.
            if feed.total != 1 and (self.output or not sys.stdout.isatty()):
                linked = feed.with_progress(linked, destination.documents_done)
            for text in render(name, destination.checkpointed(linked), layout):
                destination.write(text)
        if feed.unreadable:
            log.warning("%s unreadable; the other %s linked", f"{feed.unreadable:,}", f"{feed.read:,}")
        return feed.unreadable

    def _check(self, name: OutputFormat) -> None:
        if self.resume and (not is_file(self.output) or name == "html"):
            raise InputError("--resume needs -o FILE, in any format but html")
        if self.queries and self.options.detect:
            raise InputError("--detect would drop the names that --queries asks about; give one of them")
        if self.tracing and self.kb:
            raise InputError("--trace needs an --index on a server, not --kb")

    @contextmanager
    def _linker(self, options: LinkOptions) -> Iterator[Linker]:
        if self.tracing:
            options = replace(options, explain=True, top=0)
        with ExitStack() as stack:
            index = self.index
            if self.kb:
                from tempfile import TemporaryDirectory

                from kbpir.indexing.build import build_index

                index = str(Path(stack.enter_context(TemporaryDirectory(prefix="kbpir-"))) / "index")
                build_index(self.kb, index, columns=self.columns, jobs=self.jobs)
            yield stack.enter_context(Linker.open(index, **asdict(options)))

    def _destination(self, name: OutputFormat, linker: Linker, feed: DocumentFeed) -> Destination:
        others = [path for path in (self.queries, self.options.model, *self.kb) if path]
        check_output(self.output, [*feed.files, *file_names(others)], linker.store.location)
        if self.output is None or not is_file(self.output):
            return open_stream(self.output)
        from kbpir.formats.result_file import ResultFile

        digest = hashlib.sha256(b"" if self.kb else linker.store.version().encode())
        settings = [name, self.options, self.columns, self.no_nil, self.kept, self.nil_clusters]
        digest.update(msgspec.json.encode(settings))
        for path in map(Path, file_names(others)):
            if path.is_file():
                digest.update(f"{path.stat().st_size} {path.stat().st_mtime_ns}".encode())
        return ResultFile(self.output, None if name == "html" else digest.hexdigest(), self.resume)

    def _linked(
        self, linker: Linker, bursts: Iterable[Iterator[Document]], destination: Destination
    ) -> Iterator[LinkedDocument]:
        for burst in bursts:
            yield from linker.link_many(burst, jobs=self.jobs or available_cores())
            destination.flush()


def _traced(
    linker: Linker, documents: Iterator[LinkedDocument], tracing: Tracing, shown: LinkOptions
) -> Iterator[LinkedDocument]:
    from kbpir.traces import trace

    for document in trace(linker, documents, tracing.run, tracing.sample):
        yield replace(document, mentions=tuple(_as_asked(link, shown) for link in document))


def _as_asked(link: Link, options: LinkOptions) -> Link:
    """Without what only the trace needed."""
    if not options.explain and not options.top:
        return replace(link, candidates=None)
    candidates = (link.candidates or ())[: options.top or None]
    if not options.explain:
        candidates = tuple(replace(candidate, evidence=None, context_words=()) for candidate in candidates)
    return replace(link, candidates=candidates)
