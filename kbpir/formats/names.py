"""The formats' names, apart from their code so that `--help` stays quick."""

from typing import Literal

InputFormat = Literal["text", "jsonl", "html", "sgml", "csv", "tsv", "xlsx"]
OutputFormat = Literal["jsonl", "table", "csv", "tac", "html"]
