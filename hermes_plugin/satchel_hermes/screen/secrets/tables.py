"""Secrets in a table's column, under a heading that is a label."""

import re
from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values, weighing
from satchel_hermes.screen.secrets.labels import Label
from satchel_hermes.screen.secrets.values import Look, Span

# A cell of a table in Markdown, pasted from a spreadsheet, in CSV, or lined up with spaces.
_CELLS = {
    "|": r"(?:^|\|)([^|]*)",
    "\t": r"(?:^|\t)([^\t]*)",
    ",": r'(?:^|,)("[^"]*"|[^,]*)',
    ";": r'(?:^|;)("[^"]*"|[^;]*)',
    "  ": r"(\S+(?: \S+)*)",
}
_SQL_ROW = r"[\s,]{0,16}\(((?:'[^'\n]{0,200}+'|\(\)|[^()']){1,400}+)\)"
_SQL_CELL = r"(?:'[^']*')+|[^\s,']+"
_LONGEST_HEADER = 300


def find(text: str, labels: list[Label]) -> Iterator[Span]:
    header_end = table_end = 0
    for label in labels:
        # A table's rows are not tried as headers again, which would cost the square of its length.
        if header_end < label.end <= table_end:
            continue
        yield from _inserted(text, label)
        start = text.rfind("\n", max(0, label.end - _LONGEST_HEADER), label.end) + 1
        end = text.find("\n", label.end, start + _LONGEST_HEADER)
        if end < 0:
            continue
        header = text[start:end]
        separator = next((separator for separator in _CELLS if separator in header.strip()), None)
        if not separator:
            continue
        cell = compiled(_CELLS[separator])
        headings = list(cell.finditer(header))
        if not all(_is_heading(heading[1]) for heading in headings):
            continue
        column = sum(heading.end() < label.end - start for heading in headings)
        header_end = end
        for row_start, cells in _rows(text, end + 1, cell, len(headings)):
            table_end = row_start + cells[-1].end()
            yield from _secret_in(text, label, row_start, cells[column])


def _inserted(text: str, label: Label) -> Iterator[Span]:
    """The secrets that an SQL `INSERT` puts in the column `label`."""
    rest = compiled(r"""(?i)[\w\s,"`]{0,200}+\)\s{0,8}values\s{0,8}(?=\()""").match(text, label.end)
    opening = text.rfind("(", max(0, label.start - _LONGEST_HEADER), label.start) if rest else -1
    if not rest or opening < 0:
        return
    column = text.count(",", opening, label.start)
    position = rest.end()
    while row := compiled(_SQL_ROW).match(text, position):
        position = row.end()
        cells = list(compiled(_SQL_CELL).finditer(text, *row.span(1)))
        if column < len(cells) and cells[column][0].startswith("'"):
            value = values.read(text, cells[column].start())
            if weighing.is_secret_under(label, text, value):
                yield value.span


def _is_heading(cell: str) -> bool:
    return len(cell.split()) <= 4 and not compiled(r"[=:{}.]|\w\(").search(cell)


def _rows(text: str, start: int, cell: re.Pattern[str], width: int) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Each line from `start` on, as its position and its cells, for as long as it has `width` of them."""
    for line in compiled(r"([^\n]*)\n?").finditer(text, start):
        if compiled(r"[\s|+:=-]+").fullmatch(line[1]) and "-" in line[1]:
            continue
        cells = list(cell.finditer(line[1]))
        if len(cells) != width or width < 2:
            return
        yield line.start(), cells


def _secret_in(text: str, label: Label, row_start: int, cell: re.Match[str]) -> Iterator[Span]:
    written = cell[1].strip().strip('"`')
    start = row_start + cell.start(1) + cell[1].find(written)
    value = values.Value(start, start + len(written), False, values.look_of(written[: values.JUDGED_LENGTH]))
    is_remark = value.look is Look.WORD and not (written.isascii() and written.isalpha() and written.islower())
    if value.length >= 4 and not is_remark and weighing.is_secret_under(label, text, value):
        yield value.span
