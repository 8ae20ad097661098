"""Folders as people really keep them: with links, strays, and names that look like something else."""

import json

import numpy as np
import pytest
from numbered import write_images
from tracks import truth, write

import trackviewer as tv

BOXES = {"ant": truth(12), "bee": truth(12, 9)}


def fill(folder, pattern):
    return [write(folder / pattern.format(name), boxes) for name, boxes in BOXES.items()]


def assert_paired(study, trackers=("T",)):
    assert (study.sequences, tuple(study.trackers)) == (tuple(BOXES), trackers)
    for trial in study.trials():
        assert not trial.findings
        assert np.array_equal(trial.sequence.truth.boxes, BOXES[trial.sequence.name])
        for tracker in trackers:
            assert [run.track.boxes.tolist() for run in trial.results[tracker].runs] == [
                BOXES[trial.sequence.name].tolist()
            ]


@pytest.fixture
def data(tmp_path):
    fill(tmp_path, "data/{}/groundtruth.txt")
    return tmp_path / "data"


def test_strays_are_no_trackers(data, tmp_path):
    fill(tmp_path, "out/T/{}.TXT")
    for stray in ("T/vis/ant/log.txt", "T/ant/config.json", "T/bee/README.txt", "plots/ant_success.csv"):
        write(tmp_path / "out" / stray, "{}")
    assert_paired(tv.load(data, tmp_path / "out"))


def test_links_that_lead_back_and_dots_after_a_link(data, tmp_path):
    fill(tmp_path, "out/T/{}.txt")
    (data / "again").symlink_to(".")
    (tmp_path / "out/T/again").symlink_to("..")
    (tmp_path / "home").mkdir()
    (link := tmp_path / "home/link").symlink_to(data)
    assert_paired(tv.load(link, link / "../out"))


def test_checkpoints_are_not_averaged_as_repeats(data, tmp_path):
    fill(tmp_path, "out/ep_010/{}.txt")
    fill(tmp_path, "out/ep_020/{}.txt")
    write(tmp_path / "out/ep_020/ant_300.txt", BOXES["bee"])
    assert_paired(tv.load(data, tmp_path / "out"), ("ep_010", "ep_020"))


def test_a_file_in_a_sequences_folder_belongs_to_that_sequence(data):
    files = fill(data, "{}/T.txt")
    assert_paired(tv.load(data, files))
    with pytest.raises(tv.InputError, match="a result for ant"):
        tv.load(data, files[0], sequence="bee")


def test_annotations_in_a_folder_of_their_own(tmp_path):
    for name in BOXES:
        write_images(tmp_path / "data/sequences" / name, range(12))
    fill(tmp_path, "data/annotations/{}.txt")
    assert_paired(tv.load(tmp_path / "data", fill(tmp_path, "T/{}.txt")))


def test_a_folder_of_ground_truth_loses_no_file(tmp_path):
    write(tmp_path / "ant.txt", "NaN,NaN,NaN,NaN\n" * 90 + "1,2,30,40\n")
    write(tmp_path / "bee.json", json.dumps(BOXES["bee"].tolist()))
    write(tmp_path / "cat.csv", "x, y, w, h\n" + "1, 2, 3, 4\n" * 5)
    write(tmp_path / "config.json", '// Not JSON\n{"mean": [1, 2, 3, 4]}')
    write(tmp_path / "README.txt", "Rows look like 1,2,3,4.")
    assert [len(trial.sequence.truth) for trial in tv.load(tmp_path).trials()] == [91, 12, 5]


def test_names_with_spaces_accents_or_the_ending_of_a_side_file(tmp_path):
    names = {"小 猫": "小 猫", "Caf\u00e9": "Cafe\u0301", "night": "night", "night_time": "night_time"}
    for name, spelling in names.items():
        write(tmp_path / "data" / name / "groundtruth.txt", BOXES["ant"])
        write(tmp_path / "T" / f"{spelling}.txt", BOXES["ant"])
    write(tmp_path / "data/list.txt", "\n".join(names))
    study = tv.load(tmp_path / "data", tmp_path / "T")
    assert study.sequences == tuple(names)
    assert [trial.results["T"].runs[0].track.values for trial in study.trials()] == [{}] * 4


@pytest.mark.parametrize("flags", ["cover.label", "out_of_view.txt"])
def test_a_truncated_flag_file_is_an_error(data, flags):
    write(data / "ant" / flags, "1\n1\n")
    assert f"{flags}: 2 flags for 12 rows" in tv.load(data).trial("ant").findings[0].message


def test_a_broken_link_costs_only_its_sequence(data):
    (data / "cat").mkdir()
    (data / "cat/groundtruth_rect.1.txt").symlink_to("gone")
    assert [len(trial.findings) for trial in tv.load(data).trials()] == [0, 0, 1]


def test_nfs_rows_under_a_common_name(tmp_path):
    path = write(tmp_path / "gt.TXT", '0 520 260 564 369 1 0 0 1 "person"\n')
    assert tv.load(path).trial().sequence.truth.boxes.tolist() == [[520, 260, 44, 109]]


def mot_rows(target, separator=","):
    rows = ([at, target, *box, 1, -1, -1, -1] for at, box in enumerate(BOXES["ant"], 1))
    return "".join(separator.join(f"{value:g}" for value in row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", ", ")
def test_a_mot_scene_with_one_target(tmp_path, separator):
    write(tmp_path / "scene/gt/gt.txt", mot_rows(1, separator))
    run = tv.load(tmp_path / "scene", write(tmp_path / "T/scene.txt", mot_rows(7))).trial().results["T"].runs[0]
    assert (run.label, run.track.boxes.tolist()) == ("id 7", BOXES["ant"].tolist())


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("3,-1,5,5,9,9,1,-1,-1,-1", "this id has a second row"),
        ("13,,5,5,9,9,1,1,1", "expected"),
        ('13,1,"1,005",5,9,9,1', "expected"),
    ],
)
def test_a_bad_mot_row_is_named(tmp_path, row, words):
    write(tmp_path / "scene/gt/gt.txt", mot_rows(1))
    trial = tv.load(tmp_path / "scene", write(tmp_path / "T/scene.txt", mot_rows(-1) + row)).trial()
    assert f"line 13: {words}" in trial.findings[0].message
