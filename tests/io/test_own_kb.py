"""A register gives the same entries however it was saved, or a message that names the cause."""

import csv
import datetime
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from kbpir.errors import InputError
from kbpir.sources.discover import find_sources
from kbpir.sources.kb import read_entries
from kbpir.sources.records import Columns, Entry, Skipped

ROWS = [
    ["id", "name", "aliases", "description", "city"],
    ["007", "Café Müller", "Müller|CM", 'A café, "the best"; in town', "Köln"],
    ["NA", "NA", "", "", ""],
    ["0", "NIL", "null", "Two\nlines", "None"],
]
ENTRIES = [
    Entry(
        id="007", name="Café Müller", aliases=("Müller", "CM"), description=ROWS[1][3], facts={"city": "Köln"}
    ),
    Entry(id="NA", name="NA"),
    Entry(id="0", name="NIL", aliases=("null",), description="Two\nlines", facts={"city": "None"}),
]


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_json_lines(rows=ROWS):
    return "".join(
        json.dumps(dict(zip(rows[0], row, strict=True)), ensure_ascii=False) + "\n" for row in rows[1:]
    )


def as_workbook(formats=(), **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kb")

    def read(name, content, /, **columns):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            records = read_entries(*find_sources([name]), Columns(**columns))
            return [replace(each, place="") if isinstance(each, Entry) else each for each in records]

    return read


TITLED = [["Register of companies"], ["Exported", "2025"], [], *ROWS]
SAVED = {
    "clean.csv": as_csv(),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "utf16.csv": as_csv().encode("utf-16"),
    "excel-unicode.txt": as_csv(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "crlf.csv": as_csv().replace("\n", "\r\n"),
    "old-mac.csv": as_csv().replace("\n", "\r"),
    "semicolons.csv": as_csv(delimiter=";"),
    "sep-line.csv": "sep=;\n" + as_csv(delimiter=";"),
    "tabs.csv": as_csv(delimiter="\t"),
    "TABS.TSV": as_csv(delimiter="\t"),
    "all-quoted.csv": as_csv(quoting=csv.QUOTE_ALL),
    "header-case.csv": as_csv([["ID", " Name ", "ALIASES", "Description", "city"], *ROWS[1:]]),
    "title-rows.csv": as_csv(TITLED),
    "empty-rows.csv": as_csv([ROWS[0], [], ROWS[1], [""] * 5, *ROWS[2:], []]),
    "empty-columns.csv": as_csv([["", *row, "", ""] for row in ROWS]),
    "short-rows.csv": as_csv([*ROWS[:2], ["NA", "NA"], ROWS[3]]),
    "joined.csv": as_csv(ROWS[:2]) + "\ufeff" + as_csv([ROWS[0], *ROWS[2:]]),
    "kept-as-text.csv": as_csv().replace("007", '="007"'),
    "pandas-list.csv": as_csv().replace("Müller|CM", "\"['Müller', 'CM']\""),
    "decomposed.csv": as_csv().replace("Café M", "Cafe\u0301 M"),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "clean.jsonl": as_json_lines(),
    "list.jsonl": as_json_lines().replace('"Müller|CM"', '["Müller", "CM"]').replace('"0"', "0"),
    "nan.jsonl": as_json_lines().replace('""', "NaN"),
    "powershell.jsonl": as_json_lines().replace("\n", "\r\n\r\n").encode("utf-16"),
    "array.json": json.dumps([json.loads(line) for line in as_json_lines().splitlines()], indent=2),
    "clean.xlsx": as_workbook(Sheet=ROWS),
    "title-rows.xlsx": as_workbook(Notes=[["See the next sheet"]], Blank=[], Register=TITLED),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_entries(read, name):
    assert read(name, SAVED[name]) == ENTRIES


@pytest.mark.parametrize(("name", "text"), [("kb.csv", as_csv()), ("kb.jsonl", as_json_lines())])
def test_a_code_page_is_refused_until_it_is_named(read, name, text):
    with pytest.raises(InputError, match=rf"{name}, line [12]: not UTF-8 .*--encoding"):
        read(name, text.encode("cp1252"))
    assert read(name, text.encode("cp1252"), encoding="cp1252") == ENTRIES
    assert read(name, text.encode("utf-8-sig"), encoding="cp1252") == ENTRIES


WORDS = st.text("ab,;\t|\"'é東 ", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)


@given(
    st.lists(st.tuples(WORDS, WORDS), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_cells_come_back_as_written(read, rows, separator, encoding):
    content = as_csv([("id", "name"), *rows], delimiter=separator).encode(encoding)
    assert [(entry.id, entry.name) for entry in read("any.csv", content)] == rows


@given(st.text('id,name;\t"\r\n\0 =[{}]:é', max_size=40), st.sampled_from(["csv", "tsv", "jsonl"]))
def test_any_text_gives_entries_or_one_line_naming_the_file(read, text, suffix):
    try:
        records = read(f"fuzz.{suffix}", "id,name\n" * (suffix != "jsonl") + text)
    except InputError as error:
        assert str(error).startswith(f"fuzz.{suffix}") and "\n" not in str(error)
    else:
        assert all(isinstance(each, Skipped) or (each.id and each.name) for each in records)


def test_options_map_the_users_columns(read):
    rows = [
        ["Reg No", "First", "Last", "Known As", "Maiden", "Role", "Notes", "Kind", "Page", "Hits", "name"],
        [
            "1",
            "Ann",
            "Lee",
            "Annie",
            "Ann Roe",
            "CEO",
            "rows",
            "PER",
            "https://en.wikipedia.org/wiki/Ann_L%C3%A9e",
            "3",
            "x",
        ],
    ]
    (entry,) = read(
        "kb.csv", as_csv(rows), id="reg_no", name=("First", "Last"), aliases=("Known As", "Maiden"),
        description=("Role", "Notes"), type="Kind", wikipedia="Page", popularity="Hits",
    )  # fmt: skip
    assert entry == Entry(
        id="1", name="Ann Lee", aliases=("Annie", "Ann Roe"), description="CEO\nrows", type="PER",
        wikipedia="Ann Lée", popularity=3, facts={"name": "x"},
    )  # fmt: skip


OWN_HEADERS = [["Reg No", "Company Name"], ["1", "Acme"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("kb.csv", as_csv([["Register"], *OWN_HEADERS], delimiter=";")),
        ("kb.xlsx", as_workbook(Sheet=[["Register"], *OWN_HEADERS])),
        ("kb.jsonl", as_json_lines(OWN_HEADERS)),
    ],
    ids=["csv", "xlsx", "jsonl"],
)
def test_a_missing_column_lists_those_found_and_the_option(read, name, content):
    with pytest.raises(InputError, match=r"found 'Reg No', 'Company Name'; .*--id-column and --name-column"):
        read(name, content)
    with pytest.raises(InputError, match=r"no column 'AKA'; .*--alias-column"):
        read(name, content, id="Reg No", name=("Company Name",), aliases=("AKA",))


def test_a_row_without_id_or_name_is_reported(read):
    assert read("kb.csv", 'id,name,note\n1,A,"two\nlines"\n,B,\n3,,x\n')[1:] == [
        Skipped("kb.csv, line 4", "no id"),
        Skipped("kb.csv, line 5", "no name"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("kb.csv", "id,name\n1,Smith, John\n", "line 2: 3 cells under 2 columns"),
        ("kb.csv", 'id,name\n1,"Acme\n2,Bolt\n', "line 2: a quoted cell is not closed"),
        ("kb.csv", 'id,name\n1,"Acme\n2,"Bolt"\n', "line 2: a quoted cell is not closed"),
        ("kb.csv", "id,name,Name\n1,A,B\n", "two columns are called 'Name'"),
        ("kb.csv", "id,name\n1.23457E+11,A\n", "line 2: a spreadsheet has rounded the id"),
        ("kb.csv", "id,name\n1,A\0\n", "line 2: a NUL character"),
        ("kb.csv", "id,name,popularity\n1,A,lots\n", "line 2: popularity 'lots'"),
        ("kb.csv", "id,name,popularity\n1,A,1e300\n", "line 2: popularity '1e300'"),
        ("kb.csv", "id;name;popularity\n1;A;12.500\n", "line 2: popularity 12.500 can be read two ways"),
        (
            "kb.tsv",
            "id\tname\tpopularity\n1\tA\t12.500\n2\tB\t3,5\n",
            "line 2: popularity 12.500 can be read",
        ),
        ("kb.csv.gz", gzip.compress(as_csv().encode())[:-12], "cut short"),
        ("kb.xlsx", as_workbook(Sheet=ROWS)[:-200], "not a readable workbook"),
        ("kb.jsonl", '{"id": 1, "name": "A"}\n{"id": 2, "na', "line 2: not valid JSON"),
        (
            "kb.jsonl",
            '{"id": 1, "name": "A", "x": ' + "[" * 150 + "]" * 150 + "}",
            "line 1: nested more than 100",
        ),
        ("kb.jsonl", '{"id": 1, "name": "A", "x": ' + "[" * 100_000, "line 1: nested more than 100"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_cannot_be_read_is_named(read, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(name, content)


def test_unquoted_tsv_keeps_its_quotes(read):
    assert read("kb.tsv", 'id\tname\n1\t"Big Al" Novak\n')[0].name == '"Big Al" Novak'


@pytest.mark.parametrize(
    ("cell", "number"),
    [("1,234", 1234), ("1.234", 1.234), ("1.234.567", 1234567), ("3,5", 3.5), ("12 500", 12500), ("n/a", 0)],
)
def test_popularity_as_people_write_it(read, cell, number):
    assert read("kb.csv", f'id,name,popularity\n1,A,"{cell}"\n')[0].popularity == number


def test_workbook_cells_read_as_they_are_shown(read):
    rows = [[], [None, "id", "name", "founded"], [None, 1234, 1984, datetime.datetime(2001, 3, 4)]]
    rows += [[None, 56, "B"], [None, 123456789012, "C"]]
    content = as_workbook([("B3", "00000000"), ("B4", '"SC"000\\-00')], Notes=[["x"]], Register=rows)
    assert read("kb.xlsx", content) == [
        Entry(id="00001234", name="1984", facts={"founded": "2001-03-04"}),
        Entry(id="SC000-56", name="B"),
        Entry(id="123456789012", name="C"),
    ]


def test_several_fitting_sheets_need_a_choice(read):
    content = as_workbook(Companies=ROWS[:2], People=[ROWS[0], *ROWS[2:]])
    with pytest.raises(InputError, match=r"'Companies', 'People' all have these columns; .*--sheet"):
        read("kb.xlsx", content)
    with pytest.raises(InputError, match="no sheet 'Staff'; found 'Companies', 'People'"):
        read("kb.xlsx", content, sheet="Staff")
    assert read("kb.xlsx", content, sheet="people") == ENTRIES[1:]
    assert read("kb.xlsx", content, sheet="*") == ENTRIES
