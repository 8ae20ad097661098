"""One sequence with one run of each tracker, measured frame by frame. The window and the exports draw from this."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trackviewer.analysis.episodes import Episode, FailureRule, find_episodes
from trackviewer.metrics.measures import MEASURES, measure, running_mean
from trackviewer.model.errors import InputError
from trackviewer.model.run import Result, Run
from trackviewer.model.sequence import Sequence
from trackviewer.model.study import Study
from trackviewer.model.track import Floats, State, Track


@dataclass(frozen=True, eq=False)
class Lane:
    """A run, padded to the length of its comparison."""

    name: str
    slot: int
    """The tracker's place in the study, which fixes its colour."""
    result: Result
    run: Run
    track: Track
    truth: Track
    iou: Floats
    episodes: list[Episode]

    @property
    def error_px(self) -> Floats:
        return self.series("error_px")

    @cached_property
    def mean_iou(self) -> Floats:
        return running_mean(self.iou)

    @cached_property
    def mean_error_px(self) -> Floats:
        return running_mean(self.error_px)

    @cached_property
    def _series(self) -> dict[str, Floats]:
        return {**self.track.values, "iou": self.iou}

    def series(self, key: str) -> Floats:
        """A measure or one of the tracker's own values; all NaN where it has no such value."""
        if key not in self._series:
            self._series[key] = (
                measure(key, self.track, self.truth) if key in MEASURES else np.full(len(self.iou), np.nan)
            )
        return self._series[key]

    @cached_property
    def inits(self) -> list[int]:
        return np.flatnonzero(self.track.where(State.INITIALISED)).tolist()

    def episode_before(self, frame: int) -> Episode | None:
        """The last one that began at or before this frame."""
        count = bisect_right(self.episodes, frame, key=lambda episode: episode.first)
        return self.episodes[count - 1] if count else None

    def episode_at(self, frame: int) -> Episode | None:
        episode = self.episode_before(frame)
        return episode if episode and frame <= episode.last else None

    def status(self, frame: int) -> str:
        """One word for the readout and the badge: what the tracker is doing at this frame."""
        state = State(self.track.state[frame])
        if state is State.INITIALISED:
            return "init" if frame == self.run.start else "re-init"
        if state is State.SKIPPED:
            return "skipped"
        if episode := self.episode_at(frame):
            return "failed" if frame == episode.onset else "no output" if state is State.NO_OUTPUT else "lost"
        if (episode := self.episode_before(frame)) and episode.recovery == frame:
            return "recovered"
        return state.label


@dataclass(frozen=True, eq=False)
class Comparison:
    sequence: Sequence
    truth: Track
    """All unlabelled where the sequence has no ground truth."""
    lanes: tuple[Lane, ...]
    failure: FailureRule

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def has_truth(self) -> bool:
        """Whether there is ground truth to compare with, beyond the first box."""
        return bool(self.truth.where(State.VISIBLE)[1:].any())

    @cached_property
    def value_names(self) -> list[str]:
        return list(dict.fromkeys(name for lane in self.lanes for name in lane.track.values))

    def only(self, names: Collection[str]) -> "Comparison":
        return replace(self, lanes=tuple(lane for lane in self.lanes if lane.name in names))


def choose_run(result: Result, choice: str | int | None) -> Run:
    """By label, or by number from 1. A tracker that has no such run shows its first."""
    if isinstance(choice, int):
        return result.runs[choice - 1] if 1 <= choice <= len(result.runs) else result.runs[0]
    return next((run for run in result.runs if run.label == choice), result.runs[0])


def make_lane(name: str, slot: int, result: Result, run: Run, truth: Track, failure: FailureRule) -> Lane:
    track = run.over(len(truth))
    iou = measure("iou", track, truth)
    episodes = find_episodes(run, result.protocol, track, iou, failure)
    return Lane(name, slot, result, run, track, truth, iou, episodes)


def compare(
    study: Study,
    sequence: str | None = None,
    frame_count: int = 0,
    failure: FailureRule | None = None,
    run: str | int | None = None,
) -> Comparison:
    """As long as the ground truth or the footage, whichever is longer; where neither says, as long as the results."""
    trial, failure = study.trial(sequence), failure or FailureRule()
    truth = trial.sequence.truth or Track(np.empty((0, 4)), np.empty(0, np.uint8))
    runs = {name: choose_run(result, run) for name, result in trial.results.items()}
    length = max(len(truth), frame_count, 1)
    if not frame_count and len(truth) <= 1:
        length = max([length, *(len(chosen.track) for chosen in runs.values())])
    truth = truth.resized(length, State.UNLABELLED)
    lanes = (
        make_lane(n, study.trackers.index(n), trial.results[n], chosen, truth, failure) for n, chosen in runs.items()
    )
    return Comparison(trial.sequence, truth, tuple(lanes), failure)


def per_frame(study: Study, sequence: str | None = None, run: int = 1) -> dict[str, dict[str, Floats]]:
    """For each tracker, every per-frame measure and its own values, such as confidence. NaN where undefined."""
    if fatal := [finding for finding in study.trial(sequence).findings if finding.fatal]:
        raise InputError(fatal[0].message)
    lanes = compare(study, sequence, run=run).lanes
    return {lane.name: {key: lane.series(key) for key in (*MEASURES, *lane.track.values)} for lane in lanes}
