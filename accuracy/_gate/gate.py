"""The gate's verdict on each sweep."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accuracy._gate import baseline, budgets
from accuracy._gate.regressions import Change, changes, same_inputs
from accuracy._runs.record import Record
from accuracy._sweeps.budget import Budget
from accuracy._sweeps.gathering import Measured

Baseline = dict[tuple[str, str], baseline.Sweep]


@dataclass
class Result:
    title: str
    record: Record | None = None
    problems: list[str] = field(default_factory=list)
    """Reasons to fail other than a worse binade."""
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    before: dict[str, Any] | None = None
    """The baseline's side file."""

    def texts(self, kind: str) -> list[str]:
        return [change.text for change in self.changes if change.kind == kind]

    @property
    def failures(self) -> list[str]:
        return self.problems + self.texts("worse")


def judge_budgets(measured: Sequence[Measured]) -> list[Result]:
    results = [Result(record.title, record) for record, _ in measured]
    entries = defaultdict(list)
    for index, (result, (record, entry)) in enumerate(zip(results, measured, strict=True)):
        entries[entry.place if entry else index].append(index)
        if record.complete:
            result.problems += budgets.breaches(record, entry.budget if entry else Budget())
        else:
            reason = f": {record.stopped}" if record.stopped else ""
            result.problems.append(f"incomplete, with {record.unmeasured:,} inputs unmeasured{reason}")
    for indices in entries.values():
        records, entry = [measured[index][0] for index in indices], measured[indices[0]][1]
        if all(record.complete for record in records):
            results[indices[0]].problems += budgets.stale_waivers(records, entry.budget if entry else Budget())
    return results or [Result("the suite", problems=["it is empty, so nothing is checked"])]


def judge_against(results: list[Result], before: Baseline, folder: Path) -> None:
    """Adds to `results` what the baseline shows."""
    unseen = dict(before)
    for result in results:
        if not (record := result.record):
            continue
        if not (old := unseen.pop(record.key, None)):
            result.problems.append("missing from the baseline. Add it with --update")
        elif record.complete:
            _compare(result, record, old, folder)
    results += [
        Result(" ".join(key), problems=["in the baseline, but missing from this check. Drop it with --update"])
        for key in unseen
    ]


def _compare(result: Result, record: Record, old: baseline.Sweep, folder: Path) -> None:
    new = baseline.sweep_of(record)
    differing = [
        f"{key} {old.head[key]} -> {new.head[key]}" for key in baseline.MEASURED if old.head[key] != new.head[key]
    ]
    if differing or not same_inputs(old, new):
        result.problems.append(
            f"measures something else than the baseline ({'; '.join(differing) or 'other inputs'}). Use --update"
        )
        return
    result.changes = changes(old, record)
    result.before = baseline.read_side(folder, old)
    if result.before is None:
        result.notes.append("the baseline's plot and provenance file is missing or damaged; --update restores it")
        return
    then, now = (
        {"source": source, "device": device or "cpu", **environment}
        for source, device, environment in (
            (result.before["source"], result.before.get("device"), result.before["environment"]),
            (record.setup.source, record.setup.device, record.setup.environment),
        )
    )
    result.notes += [
        f"the baseline comes from another {key.replace('cpu_features', 'CPU feature set')}: "
        f"{then.get(key, 'none')}, now {now.get(key, 'none')}"
        for key in then | now
        if then.get(key) != now.get(key)
    ]
