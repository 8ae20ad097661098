"""The scoring that runs behind the window: the whole study, the open sequence, and whatever the plots show."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject

from trackviewer.analysis.checks import check
from trackviewer.analysis.comparison import Comparison, Lane, compare
from trackviewer.analysis.evaluation import assemble, default_rule, score_trial
from trackviewer.analysis.inbox import Failure, merge, sequence_failures
from trackviewer.analysis.scoring import WHOLE, SequenceScore, Settings, score_sequence, summarise
from trackviewer.gui.jobs import Jobs
from trackviewer.gui.state import Plotted, SequenceRow, Survey, ViewState
from trackviewer.gui.timers import delay
from trackviewer.metrics.eao import eao_range
from trackviewer.metrics.one_pass import auc
from trackviewer.metrics.rules import Rule
from trackviewer.metrics.tally import Scores
from trackviewer.model.errors import InputError, Progress
from trackviewer.model.run import Protocol
from trackviewer.model.study import Study
from trackviewer.model.track import State

_HEAD_START_MS = 60
"""For the first picture to be painted, and for a number that is being typed to be complete."""


class Surveyor(QObject):
    def __init__(self, state: ViewState, jobs: Jobs) -> None:
        super().__init__(state)
        self._state, self._jobs = state, jobs
        self._turn = threading.Lock()
        self._study_due = delay(self, _HEAD_START_MS, self._survey)
        self._sequence_due = delay(self, 0, self._find_failures)
        self._plots_due = delay(self, 0, self._score_plots)
        for signal in (state.study_changed, state.settings_changed, state.run_changed):
            signal.connect(self._invalidate)
        for signal in (state.lanes_changed, state.settings_changed):
            signal.connect(self._sequence_due.start)
        for signal in (state.lanes_changed, state.settings_changed, state.range_changed, state.scope_changed):
            signal.connect(self._plots_due.start)
        for channel in ("failures", "plots"):
            state.sequence_changed.connect(partial(jobs.cancel, channel))

    def _start(self, channel: str, work: Callable[[Progress], Any], **options: Any) -> None:
        """The jobs take turns, and the GUI thread goes first, at each report of progress.

        Side by side they would finish no sooner, since they share the interpreter's lock, but the window would stall.
        """

        def in_turn(report: Progress) -> Any:
            def progress(done: int, total: int) -> None:
                self._turn.release()
                self._jobs.give_way()
                self._turn.acquire()
                report(done, total)

            with self._turn:
                progress(0, 0)
                return work(progress)

        self._jobs.start(channel, in_turn, **options)

    def _invalidate(self) -> None:
        self._jobs.cancel("survey")
        self._state.survey = Survey(findings=self._state.survey.findings)
        self._state.survey_changed.emit()
        self._study_due.start()

    def _survey(self) -> None:
        state = self._state
        if state.study:
            work = partial(
                self._fill, state.survey, state.study, state.settings, state.rule_name, state.eao_range, state.run
            )
            self._start("survey", work, title="Scoring" if len(state.study.sequences) > 1 else "")

    def _fill(
        self,
        survey: Survey,
        study: Study,
        settings: Settings,
        rule_name: str | None,
        given_range: tuple[int, int] | None,
        run: str | None,
        progress: Progress,
    ) -> None:
        """The browser's rows come first, one by one; then the totals, the inbox and the findings."""
        scored: dict[str, dict[str, SequenceScore]] = {}
        told = time.monotonic()
        for trial in study.trials(progress):
            try:
                scored[trial.sequence.name] = score_trial(trial, settings)
            except InputError as error:
                survey.problem = str(error)
            survey.rows[trial.sequence.name] = _row(
                trial.sequence.name, study, scored.get(trial.sequence.name, {}), settings.rule
            )
            if time.monotonic() - told > 0.25:
                told = time.monotonic()
                self._jobs.post(self._state.survey_changed.emit)
        if (rule := default_rule(study, study.trials(), rule_name)).name != settings.rule.name:
            self._jobs.post(lambda: setattr(self._state, "rule_name", rule.name))  # The first sequence was not typical.
            return
        if not survey.problem:
            survey.evaluation = assemble(study, settings, scored, given_range)
        self._jobs.post(self._totals_ready)
        parts = []
        for done, name in enumerate(study.covered):
            progress(done, len(study.covered))
            parts.append(sequence_failures(compare(study, name, 0, settings.failure, run), settings.rule))
        survey.failures = merge(parts, settings.rule)
        self._jobs.post(self._state.survey_changed.emit)
        if survey.findings is None:
            survey.findings = check(study, progress)
            self._jobs.post(self._state.survey_changed.emit)

    def _totals_ready(self) -> None:
        self._state.survey_changed.emit()
        if self._state.scope in ("filtered", "benchmark"):
            self._score_plots()

    def _find_failures(self) -> None:
        state = self._state
        if comparison := state.all_lanes:
            rule = state.settings.rule

            def found(failures: list[Failure]) -> None:
                state.failures = tuple(failures)

            self._start("failures", lambda progress: sequence_failures(comparison, rule).failures, on_done=found)

    def _score_plots(self) -> None:
        state = self._state
        if state.comparison is None or state.study is None:
            return
        if state.scope in ("range", "sequence"):
            frames = state.chosen if state.scope == "range" else None
            work = partial(_of_sequence, state.comparison, frames, state.settings, state.eao_range, state.study.stack)
        else:
            work = partial(_of_many, state.survey, state.listed if state.scope == "filtered" else None, state.hidden)

        def show(plotted: Plotted) -> None:
            state.plotted = plotted

        self._start(
            "plots", lambda progress: work(), on_done=show, on_error=lambda error: show(Plotted(caption=str(error)))
        )


def _row(name: str, study: Study, parts: dict[str, SequenceScore], rule: Rule) -> SequenceRow:
    trial = study.trial(name)
    return SequenceRow(
        max([len(trial.sequence.truth or ()), *(len(r.runs[0].track) for r in trial.results.values() if not parts)]),
        trial.sequence.attributes,
        {tracker: auc([run.tally for run in part.runs], rule) for tracker, part in parts.items()},
        {tracker: len(part.runs[0].episodes) for tracker, part in parts.items() if part.runs},
        {tracker: part.runs[0].profile for tracker, part in parts.items() if part.runs},
    )


def _of_sequence(
    comparison: Comparison,
    frames: range | None,
    settings: Settings,
    given_range: tuple[int, int] | None,
    stack: str | None,
) -> Plotted:
    sequence, scores, partial_runs = comparison.sequence, {}, {}
    wanted = frames or range(len(comparison))
    interval = eao_range(given_range, stack, [len(comparison)])
    for lane in comparison.lanes:
        # The protocols' own scores are not defined on a part of a run.
        result = lane.result if frames is None else replace(lane.result, protocol=Protocol.OPE)
        part = score_sequence(sequence, result, settings, WHOLE if frames is None else slice(frames.start, frames.stop))
        scores[lane.name] = summarise([part], result.protocol, settings.rule, interval)
        stop, stride = _end_of(lane, wanted)
        if part.start > wanted.start or wanted.stop - stop >= stride:
            partial_runs[lane.name] = f"{part.start + 1}-{stop}"
    place = sequence.name if frames is None else f"frames {frames.start + 1}-{frames.stop}"
    return Plotted(scores, (sequence.name,), f"{place}\nrule {settings.rule.name}", partial_runs)


def _end_of(lane: Lane, wanted: range) -> tuple[int, int]:
    """One past the last frame of a one-pass run, and its stride there. Less than a stride short is not an early end."""
    ran = np.flatnonzero(~lane.track.where(State.SKIPPED))[-2:].tolist()
    if lane.result.protocol is not Protocol.OPE or not ran:
        return wanted.stop, 1
    return ran[-1] + 1, max(ran[-1] - ran[0], 1)


def _of_many(survey: Survey, among: tuple[str, ...] | None, hidden: frozenset[str]) -> Plotted:
    if (evaluation := survey.evaluation) is None:
        return Plotted(caption=survey.problem or "Scoring…")
    scores: dict[str, Scores] = {}
    sequences = []
    for protocol in evaluation.protocols:
        shared, ranked = evaluation.ranking(protocol, None if among is None else set(among), hidden)
        scores |= ranked
        sequences += shared if ranked else []
    names = tuple(dict.fromkeys(sequences))
    return Plotted(
        scores, names, f"{len(names)} of {len(evaluation.study.sequences)} sequences\nrule {evaluation.rules}"
    )
