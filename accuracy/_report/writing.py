"""The report folder."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from accuracy._gate.history import Line, by_sweep
from accuracy._report import findings, plots
from accuracy._report.charts.curves import curves_of
from accuracy._report.charts.heat import heat_of
from accuracy._report.charts.inputs import shows_derivative
from accuracy._report.folder import write_folder
from accuracy._report.offered import STUDIES
from accuracy._report.page import page
from accuracy._report.rendering import find_template, render
from accuracy._report.tables import TABLES, csv_text
from accuracy._report.views import function_of, side_by_side, view_of
from accuracy._results.record import Record
from accuracy._scoring.failures import DEFECT
from accuracy._support.files import file_stem
from accuracy._workers.errands import begun_aside

_OVERVIEW_ROWS = 80


def history_images(history: Mapping[tuple[str, str], Sequence[Line]]) -> dict[str, bytes]:
    return {f"{file_stem(' '.join(key))}-history.png": plots.history_png(lines) for key, lines in history.items()}


def write_report(
    folder: Path,
    runs: Sequence[Record],
    history: Sequence[Line],
    with_studies: bool,
    device: Mapping[str, Any] | None = None,
    workers: int | None = None,
) -> None:
    """`device` is what a survey of one has found."""
    records = sorted(
        runs, key=lambda record: (function_of(record), record.format.width, record.setup.format, record.name)
    )
    keys = {record.key for record in records}
    lines = {key: each for key, each in by_sweep(history).items() if key in keys}
    # A run fills its own caches while it is used here, and a copy by `replace` has none.
    with begun_aside(_images, records, workers != 1, dataclasses.replace) as all_images:
        views = {record: view_of(record) for record in records}
        files = _files(views, lines, with_studies, device)
        images = {
            f"{view['id']}{suffix}.png": image
            for view, drawn in zip(views.values(), all_images(), strict=True)
            for suffix, image in drawn.items()
        }
    write_folder(folder, "report", files, images | history_images(lines))


def _files(
    views: dict[Record, dict[str, Any]],
    lines: Mapping[tuple[str, str], Sequence[Line]],
    with_studies: bool,
    device: Mapping[str, Any] | None,
) -> dict[str, str | bytes]:
    """Those that tell of all the runs together."""
    records = list(views)
    lists = findings.ranked(records)
    ranked = lists[DEFECT]
    listed = {key: [(text, [views[each] for each in members]) for text, members in lists[key]] for key in lists}
    studies: list[tuple[Callable[[str], Any], Mapping[str, Any]]] = [
        (partial(find_template, each.package), each.view()) for each in STUDIES.values() if with_studies
    ]
    if device:
        studies.append((lambda name: find_template(__package__, f"device-{name}"), device))
    shared = {
        "sweeps": list(views.values()),
        "findings": listed[DEFECT],
        "other_findings": {heading: listed[key] for key, heading in findings.HEADINGS.items() if listed[key]},
        "pairs": side_by_side(records, views),
        "studies": studies,
    }
    files: dict[str, str | bytes] = {f"{name}.csv": csv_text(records, table) for name, table in TABLES.items()}
    files["report.md"] = render("report.md", **shared)
    files["index.html"] = page(views, lines, shared)
    gravest = list(dict.fromkeys([record for _, members in ranked for record in members] + records))
    overview = [record for record in records if record in gravest[:_OVERVIEW_ROWS]]
    return files | {"overview.png": plots.overview_png(overview), "errors.png": plots.gallery_png(_varied(gravest))}


def _images(record: Record) -> dict[str, bytes]:
    """By the end of each file's name."""
    images = {"": plots.errors_png(record)}
    if shows_derivative(record):
        images["-derivative"] = plots.derivative_png(record)
    images |= {f"-{chart.name}": plots.curves_png(record, chart) for chart in curves_of(record)}
    if heat := heat_of(record):
        images["-heat"] = plots.heat_png(record, heat)
    return images


def _varied(gravest: Sequence[Record]) -> list[Record]:
    """Up to four: the gravest run, then exhaustive ones with errors above 1 ULP; no function and format twice."""
    by_error = sorted(gravest, key=lambda record: (not record.exhaustive, not record.over_1_ulp, record.setup.ref))
    chosen: dict[tuple[str, str], Record] = {}
    for record in (gravest[0], *by_error):
        chosen.setdefault((record.setup.function, record.setup.format), record)
    return list(chosen.values())[:4]
