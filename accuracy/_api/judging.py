"""Reporting on runs, gating them and comparing them."""

import dataclasses
import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accuracy._api.answer import Answer
from accuracy._api.run import Run
from accuracy._gate import baseline as baselines
from accuracy._gate import budgets, gate
from accuracy._gate import history as histories
from accuracy._options import SweepOptions
from accuracy._options.checks import expect, listed
from accuracy._report.answers import comparison_blocks
from accuracy._report.blocks import as_html
from accuracy._report.device_survey import survey_lines, view_of_survey
from accuracy._report.folder import claim_folder
from accuracy._report.verdict import Verdict, publish
from accuracy._results import comparison, storage
from accuracy._results.shelf import Shelf
from accuracy._support.errors import InputError
from accuracy._support.files import PathLike
from accuracy._sweeps.device_survey import survey_device
from accuracy._sweeps.gathering import Source, gather, open_source
from accuracy._sweeps.suite import DEFAULT_SUITES, Entry
from accuracy._sweeps.survey import survey_suite

log = logging.getLogger("accuracy")
SuiteOrRun = PathLike | Run
_MOST_NAMED = 10


def _open(named: Sequence[SuiteOrRun | Sequence[SuiteOrRun]], shelf: Shelf | None = None) -> list[Source]:
    flat = [each for item in named for each in listed(item)]
    sources = [
        found for each in flat for found in open_source(each._record if isinstance(each, Run) else Path(each), shelf)
    ]
    for entry in (source for source in sources if isinstance(source, Entry)):
        try:
            budgets.check_names(entry.budget)
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from error
    return sources


def _with_workers(sources: Sequence[Source], workers: int | None) -> list[Source]:
    workers = SweepOptions(workers=workers).workers  # This checks the number.
    return [
        dataclasses.replace(each, request=dataclasses.replace(each.request, workers=workers))
        if workers and isinstance(each, Entry)
        else each
        for each in sources
    ]


def _folder(path: PathLike) -> Path:
    """Makes the folder now, so that a bad path fails before the sweeps and not after."""
    if Path(path).is_file():
        raise InputError(f"{path} is a file, where a folder is needed.")
    Path(path).mkdir(parents=True, exist_ok=True)
    return Path(path)


def report(
    *sources: SuiteOrRun | Sequence[SuiteOrRun],
    output: PathLike = "reports",
    history: PathLike | None = None,
    survey: bool = False,
    device: str | None = None,
    workers: int | None = None,
) -> list[Run]:
    """Writes a report: an HTML page, Markdown, CSV tables and plots.

    Args:
        sources: Suite files, run files and `Run`s, or lists of them. By default the built-in suite.
        output: The folder to write into. Only the files of an earlier report are replaced there.
        history: A file that `check` has added to. The report then plots it.
        survey: Measure the functions of NumPy, torch and JAX, in place of the built-in suite.
        device: With `survey`, measure torch's functions on this device, such as "npu:0".
        workers: The number of worker processes. It overrides the suites. Default: one for each core.

    Returns:
        The list of runs. One whose kernel failed is not `complete`, and the report says so.

    Raises:
        InputError: A source cannot be read, or two sweeps have the same name and format.
        KernelError: A kernel cannot be started, or no function can be measured on the device.

    Example:
        >>> run = accuracy.sweep("ascend.log", "fp16", range=(1, 2))
        >>> len(accuracy.report(run, output="report"))
        1
    """
    expect("device", device, str, "text")
    if device and not survey:
        raise InputError("--device is for --survey. In a suite, give each sweep its own device.")
    is_default = not sources and not survey
    shelf = Shelf()
    opened = _open([*DEFAULT_SUITES.values()] if is_default else sources, shelf)
    opened += survey_suite() if survey and not device else []
    opened = _with_workers(opened, workers)
    if not opened and not device:
        raise InputError("the suite is empty. Add a [[sweep]] table.")
    lines = histories.read(Path(history)) if history else []
    folder = claim_folder(Path(output), "report")
    records = [record for record, _ in gather(opened, shelf=shelf)]
    found = None
    if device:
        found = view_of_survey(surveyed := survey_device(device))
        records = [record for record, _ in gather([*records, *surveyed.records])]  # This refuses a name used twice.
        for line in survey_lines(found):
            log.info("%s", line)
    from accuracy._report.writing import write_report

    write_report(folder, records, lines, with_studies=is_default, device=found, workers=workers)
    return list(map(Run, records))


class Check:
    """The verdict of `check`. It is true if the gate passed. Print it, or show it in a notebook, for the reasons.

    Attributes:
        passed: Whether the gate passed.
    """

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self.passed: bool = verdict.passed

    def to_dict(self) -> dict[str, Any]:
        """The verdict as plain data.

        Returns:
            A new dict with the keys of `check --json`.

        Example:
            >>> run = accuracy.sweep("ascend.log", "fp16", range=(1, 2))
            >>> accuracy.check(run, baseline="baseline", update=True).to_dict()["updated"]
            True
        """
        return self._verdict.as_json()

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return str(self._verdict)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_html(self._verdict.blocks())


def check(
    *sources: SuiteOrRun | Sequence[SuiteOrRun],
    baseline: PathLike | None = None,
    update: bool = False,
    output: PathLike | None = None,
    history: PathLike | None = None,
    commit: str | None = None,
    workers: int | None = None,
) -> Check:
    """Checks that kernels keep their budgets, and are no worse than in a baseline.

    Args:
        sources: Suite files, run files and `Run`s, or lists of them. By default the built-in suite.
        baseline: The folder of the baseline. Without it, only the suites' budgets apply.
        update: Write the baseline, and do not compare with it. Budgets still apply. If a run is incomplete, nothing
            is written.
        output: A folder for plots, Markdown and JUnit XML.
        history: A file that gains one record for each sweep.
        commit: The name of this commit in the history. Default: git's HEAD.
        workers: The number of worker processes. It overrides the suites. Default: one for each core.

    Returns:
        A `Check`, which is true if the gate passed. A failed gate raises nothing.

    Raises:
        InputError: A source or the baseline cannot be read, or there is no baseline, budget or history to check.
        KernelError: A kernel cannot be started.

    Example:
        >>> run = accuracy.sweep("ascend.log", "fp16", range=(1, 2))
        >>> _ = accuracy.check(run, baseline="baseline", update=True)
        >>> accuracy.check(run, baseline="baseline")
        Accuracy gate passed: 1 sweep, against the baseline
    """
    if update and baseline is None:
        raise InputError("--update needs --baseline DIR.")
    opened = _with_workers(_open(sources or [*DEFAULT_SUITES.values()]), workers)
    before = baselines.read(Path(baseline)) if baseline is not None and not update else None
    replaced = baselines.replaceable(_folder(baseline)) if baseline is not None and update else {}
    if history:
        histories.check_writable(Path(history))
    folder = None if output is None else claim_folder(Path(output), "check")
    measured = gather(opened, lambda record: baselines.to_retry(before or replaced, record))
    results, records = gate.judge_budgets(measured), [record for record, _ in measured]
    updated = update and bool(records) and all(record.complete for record in records)
    command, dropped = None, []
    if baseline is not None:
        names = [str(each) if not isinstance(each, Run) else "RUN" for item in sources for each in listed(item)]
        command = shlex.join(["accuracy", "check", *names, "--baseline", str(baseline), "--update"])
        if updated:
            gate.note_replacements(results, replaced, Path(baseline))
            baselines.write(Path(baseline), records)
            dropped = [" ".join(key) for key in sorted(replaced.keys() - {record.key for record in records})]
        elif before is not None:
            gate.judge_against(results, before, Path(baseline))
    verdict = Verdict(results, command, updated, dropped)
    if verdict.passed and len(verdict.unchecked) == len(results) and not history:
        raise _nothing_checked(verdict.unchecked)
    publish(verdict, folder, histories.append(Path(history), records, commit) if history else [])
    return Check(verdict)


def _nothing_checked(titles: Sequence[str]) -> InputError:
    more = f" and {len(titles) - _MOST_NAMED:,} more" if len(titles) > _MOST_NAMED else ""
    return InputError(
        f"nothing checks {'; '.join(titles[:_MOST_NAMED])}{more}: there is no baseline and no budget. "
        "Add --baseline DIR, or a budget such as max_ulp = 1 in a suite."
    )


def compare(a: PathLike | Run, b: PathLike | Run) -> dict[str, Any]:
    """Finds where the outputs of two runs differ, and which run is closer to the exact result there.

    Args:
        a: A `Run`, or the file of one.
        b: A second run, with the same formats.

    Returns:
        A dict with the keys of `compare --json`, such as "differ", "nearer" and "intervals". It prints as the
        command's text, and a notebook shows it as tables.

    Raises:
        InputError: A file is not a run, the formats differ, or the runs have no inputs in common.

    Example:
        >>> a = accuracy.sweep("ascend.log", "fp16", range=(1, 2))
        >>> b = accuracy.sweep("ascend.log", "fp16", range=(1, 4))
        >>> found = accuracy.compare(a, b)
        >>> found["compared"], found["differ"]
        (1025, 0)
    """
    records = (each._record if isinstance(each, Run) else storage.load(Path(each)) for each in (a, b))
    return Answer(comparison.compare(*records), comparison_blocks)
