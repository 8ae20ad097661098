import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tracks import lost, truth

import trackviewer as tv
from trackviewer.metrics.rules import RULES


def assert_adds_up(study, rules=None):
    found, evaluation = tv.diff(study, rules=rules), tv.evaluate(study, rules)
    baseline, candidate = (evaluation[name].overall["auc"] for name in study.trackers)
    assert found.delta == pytest.approx(candidate - baseline, abs=1e-12)
    assert sum(span.delta for span in found.spans) + found.remainder == pytest.approx(found.delta, abs=1e-12)
    return found


@given(st.integers(0, 10**6), st.sampled_from(list(RULES)))
def test_spans_are_disjoint_and_hold_most_of_the_difference(seed, rules):
    chance = np.random.default_rng(seed)
    true = {name: truth(length) for name, length in (("a", 90), ("b", 200))}
    true["b"][50:60] = np.nan

    def noisy(boxes):
        return lost(np.nan_to_num(boxes, nan=9) + chance.normal(0, 1, boxes.shape), sorted(chance.integers(10, 90, 2)))

    study = tv.load(
        true, {tracker: {name: noisy(boxes) for name, boxes in true.items()} for tracker in "AB"}, image_size=(160, 96)
    )
    found = assert_adds_up(study, rules)
    frames = [(span.sequence, frame) for span in found.spans for frame in range(span.first, span.last + 1)]
    assert len(frames) == len(set(frames))
    assert found.covered >= 0.8


def test_a_single_loss_is_the_whole_difference_and_leaves_no_remainder():
    found = assert_adds_up(tv.load(truth(200), {"old": truth(200), "new": lost(truth(200), (51, 120))}))
    (span,) = found.spans
    assert (span.first, span.last, span.kind, found.interval) == (50, 119, "candidate lost", None)
    assert (span.delta, found.remainder) == pytest.approx((-70 / 200 * 20 / 21, 0))


def test_equal_runs_have_no_spans():
    assert tv.diff(tv.load(truth(), {"a": truth(), "b": truth()})).spans == []


def test_siamfc_against_dasiamrpn(scores):
    study = tv.load(scores / "otb100/OTB100", [scores / "otb100/results" / name for name in ("DaSiamRPN", "SiamFC")])
    found = assert_adds_up(study)
    assert found.covered >= 0.8
    assert len(found.spans) < 150
    assert found.interval == tv.diff(study).interval
    assert found.interval[0] < found.delta < found.interval[1] < 0


@pytest.mark.parametrize("shift", [500, 12])
def test_a_planted_loss_comes_first_with_its_range(scores, shift):
    clean = tv.load(scores / "otb100/OTB100", scores / "otb100/results/DaSiamRPN")
    old = {
        trial.sequence.name: trial.results["DaSiamRPN"].runs[0].track.boxes
        for trial in clean.trials()
        if trial.sequence.name != "Tiger1"
    }
    new = old | {
        "David": old["David"] + np.outer((np.arange(471) >= 199) & (np.arange(471) < 320), (0, 2 * shift, 0, 0))
    }
    first = tv.diff(tv.load(scores / "otb100/OTB100", {"old": old, "new": new})).spans[0]
    assert (first.sequence, first.first + 1, first.last + 1) == ("David", 200, 320)
