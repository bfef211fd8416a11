"""HTML for notebooks. Names come from the input, so every one is escaped."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape

ROWS_SHOWN = 60


def table(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> str:
    lines = ["<table>", _row("th", [column.replace("_", " ") for column in columns])]
    for row in rows[:ROWS_SHOWN]:
        lines.append(_row("td", [row.get(column) for column in columns]))
    lines.append("</table>")

    if len(rows) > ROWS_SHOWN:
        lines.append(f"<p>The first {ROWS_SHOWN} of {len(rows):,} rows.</p>")
    return "\n".join(lines)


def preformatted(text: str) -> str:
    return f"<pre>{escape(text)}</pre>" if text else ""


def _row(tag: str, values: Sequence[object]) -> str:
    texts = ["" if value is None else escape(str(value)) for value in values]
    cells = [f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts]
    return f"<tr>{''.join(cells)}</tr>"
