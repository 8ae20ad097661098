"""Doing the same work on each sequence of a study, on several cores where the study allows it."""

import gc
import signal
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from trackviewer.metrics.rules import Rule, rule_for
from trackviewer.model.errors import InputError, Progress, no_progress
from trackviewer.model.overlap import Overlap
from trackviewer.model.run import Protocol
from trackviewer.model.study import Digest, Study, Trial

T = TypeVar("T")
_FEWEST_PER_PROCESS = 12
_inherited: list[Callable[[Sequence[str]], Iterator[tuple[Any, Digest]]]] = []
"""What a forked worker is to do. A study cannot be pickled, but a fork has it already."""


def sweep(
    study: Study, work: Callable[[Trial], T], names: Sequence[str], progress: Progress = no_progress
) -> dict[str, T]:
    """By sequence, in the order of `names`."""
    results: dict[str, T] = {}
    for name, (result, digest) in zip(names, _each(study, work, names), strict=True):
        progress(len(results), len(names))
        results[name], study.digests[name] = result, digest
    return results


def _each(study: Study, work: Callable[[Trial], T], names: Sequence[str]) -> Iterator[tuple[T, Digest]]:
    processes = min(study.processes, len(names) // _FEWEST_PER_PROCESS)
    if processes < 2:
        yield from Overlap().map(partial(_work_on, study.trial, work), names)
        return

    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    _inherited.append(partial(Overlap().map, partial(_work_on, study.read, work)))
    gc.freeze()  # A collection in a fork would otherwise touch, and so copy, every inherited object.
    # Parsing text holds the interpreter's lock, so threads would not help.
    pool = ProcessPoolExecutor(
        processes, multiprocessing.get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        step = len(names) // (12 * processes) + 1
        for answers in pool.map(_in_worker, (names[at : at + step] for at in range(0, len(names), step))):
            yield from answers
    finally:
        pool.shutdown(cancel_futures=True)
        _inherited.pop()


def _work_on(read: Callable[[str], Trial], work: Callable[[Trial], T], name: str) -> tuple[T, Digest]:
    trial = read(name)
    return work(trial), trial.digest


def _in_worker(names: Sequence[str]) -> list[tuple[Any, Digest]]:
    return list(_inherited[-1](names))


def sweep_results(
    study: Study, rules: str | None, work: Callable[[Trial, Rule], T], progress: Progress = no_progress
) -> tuple[Rule, dict[str, T]]:
    """Over the sequences that have results, under the named rule or the default one.

    Raises where there is nothing to work on: no tracker, or no file that could be used.
    """
    if not study.trackers:
        raise InputError(f"there are no results to go with {study.name}. Name a result file or a tracker's folder.")
    names = study.covered
    # The default rule depends on the protocols, which only the files can tell. The first sequence nearly always does.
    rule = rule_for(rules, study.benchmark, study.trial(names[0]).digest.protocols if names else frozenset())
    results = sweep(study, lambda trial: work(trial, rule), names, progress)
    protocols = frozenset[Protocol]().union(*(study.digests[name].protocols for name in names))
    if (better := rule_for(rules, study.benchmark, protocols)).name != rule.name:
        rule, results = better, sweep(study, lambda trial: work(trial, better), names, progress)
    if not any(study.digests[name].usable for name in names):
        fatal = [finding for finding in study.findings(names) if finding.fatal]
        more = f"\n{len(fatal) - 1} more files are bad too; `trackviewer check` lists them." if len(fatal) > 1 else ""
        raise InputError(fatal[0].message + more if fatal else "no tracker has a result for the chosen sequences.")
    return rule, results
