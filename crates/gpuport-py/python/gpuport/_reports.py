"""What a call returns: the program's text and JSON, and the few facts that most callers want."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, Literal

from . import _native, _notebook

Status = Literal["ready", "limited", "broken", "unknown", "not-applicable"]
Row = dict[str, Any]

_WORST_FIRST: Sequence[Status] = ("broken", "limited", "unknown", "not-applicable")


class Report:
    """The result of one command. `str()` gives the program's text, and `bool()` gives `ok`."""

    def __init__(self, rendered: _native.Rendered) -> None:
        # As plain values, a report can be pickled.
        self._json = rendered.json
        self._text = rendered.text
        self._notes = rendered.notes
        self._exit_status = rendered.exit_status

    @property
    def exit_status(self) -> int:
        """What the program would exit with: 0, 1 for a failure, 2 for an error, 3 for a doubt."""
        return self._exit_status

    @property
    def ok(self) -> bool:
        """Whether it loads, passes, or loses no GPU. An unknown answer is not ok."""
        return self.exit_status == 0

    @property
    def notes(self) -> list[str]:
        """What the program would print on standard error, such as what could not be read."""
        return list(self._notes)

    def to_json(self) -> str:
        """The document that the program prints with `--json`."""
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """That document, parsed."""
        document: dict[str, Any] = json.loads(self.to_json())
        return document

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join([*self.notes, self._text]).rstrip()

    def __repr__(self) -> str:
        return f"<gpuport.{type(self).__name__} ok={self.ok}>"

    def _repr_html_(self) -> str:
        return _notebook.preformatted(str(self))


class Table(Report):
    """A report with a row for each GPU or kernel. `pandas.DataFrame(table.rows)` takes them."""

    def __init__(
        self, rendered: _native.Rendered, rows: list[Row], shown_columns: Sequence[str]
    ) -> None:
        super().__init__(rendered)
        self.rows = rows
        self._shown_columns = shown_columns

    def __repr__(self) -> str:
        return f"<gpuport.Table of {len(self.rows):,} rows>"

    def _repr_html_(self) -> str:
        notes = _notebook.preformatted("\n".join(self.notes))
        return notes + _notebook.table(self.rows, self._shown_columns)


class Verdict(Report):
    """Whether an input will run on some GPUs or devices and, if not, why."""

    def __init__(
        self,
        summary: _native.Rendered,
        json_with_files: Callable[[], str],
        machine_notes: Sequence[str],
    ) -> None:
        super().__init__(summary)
        # The verdict of each module is most of the document, and few callers want it.
        self._json_with_files: Callable[[], str] | None = json_with_files
        self._machine_notes = [f"note: {note}" for note in machine_notes]
        #: One for each GPU or device: `results` of `check --summary`.
        self.results: list[Row] = json.loads(summary.json)["results"]

    @property
    def status(self) -> Status:
        """The worst status among the results. It is "ready" only if the verdict is `ok`."""
        if self.ok:
            return "ready"
        statuses = {result["status"] for result in self.results}
        return next((status for status in _WORST_FIRST if status in statuses), "unknown")

    @property
    def notes(self) -> list[str]:
        return self._machine_notes + super().notes

    def to_json(self) -> str:
        return self._json_with_files() if self._json_with_files else self._json

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_json": self.to_json(), "_json_with_files": None}

    def __repr__(self) -> str:
        return f"<gpuport.Verdict {self.status}>"

    def _repr_html_(self) -> str:
        columns = ["environment", "status", "route", "min_driver"]
        return _notebook.table(self.results, columns) + super()._repr_html_()
