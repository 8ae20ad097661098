import shlex

import numpy as np
import pytest
from tracks import truth, write


def test_sound_data_has_no_findings(benchmark_folder, cli):
    assert cli.json("check", benchmark_folder.data, benchmark_folder.results) == {"findings": []}


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("offset", lambda boxes: boxes[1:]),
        ("offset", lambda boxes: np.vstack([boxes[:1], boxes[:1], boxes])),
        ("box-format", lambda boxes: np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])),
        ("box-format", lambda boxes: np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]])),
        ("scale", lambda boxes: boxes * 1.5),
        ("scale", lambda boxes: boxes / (2, 3, 2, 3)),
        ("length", lambda boxes: boxes[::3]),
    ],
)
def test_each_finding_names_the_option_that_repairs_it(benchmark_folder, cli, kind, damage):
    path = write(benchmark_folder.root / "T/ant.txt", damage(truth()))
    before, arguments = path.read_bytes(), (benchmark_folder.data / "ant", path.parent)
    (finding,) = (own for own in cli.json("check", *arguments, status=1)["findings"] if own["kind"] == kind)
    assert (finding["tracker"], finding["sequence"], finding["repair"] in finding["message"]) == ("T", "ant", True)
    repaired = cli.json("eval", *arguments, *shlex.split(finding["repair"]))
    assert (repaired["trackers"]["T"]["overall"]["aor"], repaired["warnings"]) == (pytest.approx(1, abs=1e-4), [])
    assert path.read_bytes() == before


def test_missing_sequences_images_and_impossible_boxes(benchmark_folder, cli):
    (benchmark_folder.results / "Good/cat.txt").unlink()
    (benchmark_folder.data / "ant/img/0060.png").unlink()
    boxes = truth(60, 7)
    boxes[4, 2] = -3
    write(benchmark_folder.data / "bee/groundtruth.txt", boxes)
    findings = cli.json("check", benchmark_folder.data, benchmark_folder.results, status=1)["findings"]
    assert [(own["kind"], own["sequence"]) for own in findings] == [
        ("length", "ant"),
        ("invalid-gt", "bee"),
        ("missing", "cat"),
    ]
    assert "frame 5" in findings[1]["message"]
