"""Datasets and results, built as their benchmarks and toolkits lay them out."""

import json

import numpy as np
import pytest
import scipy.io
from numbered import number_of, write_images, write_video
from tracks import lost, truth, write

import trackviewer as tv
from trackviewer.media.footage import open_footage
from trackviewer.model.track import State

BOXES = truth(12)


def shown(study, sequence=None):
    """The numbers on the pictures of a sequence."""
    with open_footage(study.trial(sequence).sequence.footage) as frames:
        return [number_of(image) for image in frames]


def absent(study, sequence=None):
    return np.flatnonzero(study.trial(sequence).sequence.truth.where(State.ABSENT)).tolist()


def test_otb_pairs_rows_with_the_official_images(tmp_path):
    write_images(tmp_path / "David/img", [1, 2, *range(298, 773)], "{:04d}.bmp")
    write(tmp_path / "David/groundtruth_rect.txt", truth(471))
    for name, second in (("Jogging", BOXES), ("Human4", "")):
        write(tmp_path / name / "groundtruth_rect.1.txt", second)
        write(tmp_path / name / "groundtruth_rect.2.txt", BOXES)
    study = tv.load(tmp_path)
    assert (study.benchmark, study.sequences) == ("otb", ("David", "Human4-2", "Jogging-1", "Jogging-2"))
    assert shown(study, "David") == list(range(300, 771))
    assert "OCC" in study.trial("David").sequence.attributes
    assert shown(tv.load(tmp_path / "David/img"))[0] == 300


def test_a_folder_copied_for_each_target_is_one_sequence(tmp_path):
    for copy in (1, 2):
        for target in (1, 2):
            write(tmp_path / f"Jogging-{copy}/groundtruth_rect.{target}.txt", BOXES + target)
    study = tv.load(tmp_path)
    assert [study.trial(name).sequence.truth.boxes[0, 2] for name in study.sequences] == [25, 26]


@pytest.mark.parametrize(("rows", "start"), [(349, 5), (354, 0)])
def test_tiger1_is_aligned_by_its_row_count(tmp_path, rows, start):
    write(tmp_path / "Tiger1/groundtruth_rect.txt", boxes := truth(354))
    evaluation = tv.evaluate(tv.load(tmp_path / "Tiger1", {"mine": boxes[-rows:]}), "plain")
    assert evaluation["mine"].overall["aor"] == 1
    assert (evaluation.study.trial().results["mine"].runs[0].start, evaluation.warnings) == (start, [])


def test_a_missing_image_does_not_shift_the_later_ones(tmp_path):
    write_images(tmp_path / "cat-1/img", [2, 3, 4, *range(6, 13)], "{:08d}.png")
    write(tmp_path / "cat-1/groundtruth.txt", BOXES)
    write(tmp_path / "cat-1/out_of_view.txt", ",".join("0" * 12))
    study = tv.load(tmp_path)
    frames = open_footage(study.trial().sequence.footage)
    assert [number_of(frames[index]) for index in (1, 5, 11)] == [2, 6, 12]
    assert "2 images are missing, starting with 00000001.png" in tv.check(study)[0].message


def test_lasot_trusts_its_flags(tmp_path):
    folder = tmp_path / "cat/cat-1"
    write_images(folder / "img", range(1, 13), "{:08d}.jpg")
    write(folder / "groundtruth.txt", BOXES)
    write(folder / "full_occlusion.txt", "0,0,1,0,0,0,0,0,0,0,0,0")
    write(folder / "out_of_view.txt", "0,0,0,0,1,0,0,0,0,0,0,0\n")
    write(folder / "nlp.txt", "a grey cat\n")
    study = tv.load(tmp_path)
    assert (study.benchmark, absent(study), study.trial().sequence.sentence) == ("lasot", [2, 4], "a grey cat")


def test_a_got10k_tracker_can_be_called_baseline(tmp_path):
    name = "GOT-10k_Val_000001"
    write(tmp_path / f"val/{name}/groundtruth.txt", BOXES)
    for tracker in ("baseline", "mine"):
        write(tmp_path / f"results/GOT-10k/{tracker}/{name}/{name}_001.txt", BOXES)
    assert tv.load(tmp_path / "val", tmp_path / "results").trackers == ("baseline", "mine")


def test_got10k_with_labels_repeats_and_times(tmp_path):
    name = "GOT-10k_Val_000001"
    folder = write_images(tmp_path / "val" / name, range(1, 13), "{:08d}.jpg")
    write(tmp_path / "val/list.txt", name)
    write(tmp_path / "val/GOT-10k_Val_000002/groundtruth.txt", BOXES)
    write(folder / "groundtruth.txt", BOXES)
    write(folder / "absence.label", "0\n" * 12)
    write(folder / "cover.label", "8\n" * 3 + "0\n" + "3\n" * 8)
    write(
        folder / "meta_info.ini", "[METAINFO]\nurl: https://example.org/a\nresolution: (160, 96)\nmajor_class: bird\n"
    )
    for repeat, boxes in enumerate((BOXES, lost(BOXES, (2, 12))), 1):
        write(tmp_path / f"results/GOT-10k/Mine/{name}/{name}_00{repeat}.txt", boxes)
    write(tmp_path / f"results/GOT-10k/Mine/{name}/{name}_time.txt", "0.1,0.5\n" * 12)
    study = tv.load(tmp_path / "val", tmp_path / "results")
    evaluation = tv.evaluate(study)
    assert (study.sequences, absent(study), evaluation.rules) == ((name,), [3], "got10k-ao")
    assert (evaluation["Mine"].overall["ao"], evaluation["Mine"].overall["fps"]) == pytest.approx((0.5, 6))


def test_a_test_split_has_no_score(tmp_path):
    write(tmp_path / "GOT-10k_Test_000001/groundtruth.txt", BOXES[:1])
    overall = tv.evaluate(tv.load(tmp_path, {"mine": BOXES}))["mine"].overall
    assert (overall["ao"], overall.undefined["ao"]) == (None, "only the first frame has ground truth")


def test_trackingnet(tmp_path):
    write_images(tmp_path / "TRAIN_0/frames/-3TIf_2", range(12), "{}.jpg")
    write(tmp_path / "TRAIN_0/anno/-3TIf_2.txt", BOXES)
    study = tv.load(tmp_path)
    assert (study.benchmark, study.sequences, shown(study)) == ("trackingnet", ("-3TIf_2",), list(range(12)))


def test_uav123_and_its_editions(tmp_path):
    write_images(tmp_path / "data_seq/UAV123/bird1", [*range(1, 14), *range(770, 800)], "{:06d}.jpg")
    boxes = BOXES.copy()
    boxes[7] = np.nan
    for file in ("UAV123/bird1_2", "UAV123/car1_1", "UAV123/car11", "UAV20L/bird1"):
        write(tmp_path / f"anno/{file}.txt", boxes)
    write(tmp_path / "anno/UAV123/att/bird1_2.txt", "1,0,0,0,0,0,1,0,0,0,0,0")
    write(tmp_path / "out/atom/default/uav_car1_1.txt", BOXES)
    study = tv.load(tmp_path, tmp_path / "out")
    assert (shown(study, "bird1_2"), absent(study, "bird1_2")) == (list(range(775, 787)), [7])
    assert study.trial("bird1_2").sequence.attributes == ("SV", "OV")
    assert study.coverage == {"atom": {"car1_1"}}
    assert shown(tv.load(tmp_path, edition="UAV20L")) == list(range(1, 13))


def test_nfs_thins_the_fast_annotation(tmp_path):
    text = "".join(f'0 {row} 20 {row + 30} 60 {row + 1} {int(row == 16)} 0 1 "a ball"\n' for row in range(33))
    for rate, count in (("30", 4), ("240", 33)):
        write_images(tmp_path / f"ball/{rate}/ball", range(1, count + 1), "{:05d}.jpg")
        write(tmp_path / f"ball/{rate}/ball.txt", text)
    study = tv.load(tmp_path)
    assert study.trial().sequence.truth.boxes.tolist() == [[x, 20, 30, 40] for x in (0, 8, 16, 24)]
    assert absent(study) == [2]
    assert len(tv.load(tmp_path, edition="240").trial().sequence.truth) == 33


def test_nfs_as_pytracking_repacks_it(tmp_path):
    write_images(tmp_path / "sequences/ball", range(1, 13), "{:05d}.jpg")
    write(tmp_path / "anno/nfs_ball.txt", BOXES)
    study = tv.load(tmp_path)
    assert (study.benchmark, study.sequences, len(shown(study))) == ("nfs", ("ball",), 12)


def test_tc128_and_tnl2k(tmp_path):
    write_images(tmp_path / "tc/Ball_ce/img", range(1, 20))
    write(tmp_path / "tc/Ball_ce/Ball_ce_gt.txt", BOXES)
    write(tmp_path / "tc/Ball_ce/Ball_ce_frames.txt", "5,16")
    assert shown(tv.load(tmp_path / "tc")) == list(range(5, 17))
    write(tmp_path / "tnl/boat/groundtruth.txt", BOXES * (np.arange(12) != 3)[:, None])
    write(tmp_path / "tnl/boat/language.txt", "the boat")
    evaluation = tv.evaluate(study := tv.load(tmp_path / "tnl", {"mine": BOXES}))
    assert (absent(study), evaluation.rules, evaluation["mine"].overall["p20"]) == ([3], "lasot", 11 / 12)


def test_each_vots_object_is_a_target(tmp_path):
    write(tmp_path / "config.yaml", "stack: vots2023")
    folder = tmp_path / "sequences/fish"
    write(folder / "sequence", "name=fish\r\nchannels.color=color\\\\%08d.jpg\r\nwidth=160\r\nheight=96\r\n")
    whole, half, empty = "m10,10,4,4,0,16\n", "m10,10,2,4,0,8\n", "m0,0,0,0,0\n"
    write(folder / "groundtruth_1.txt", whole * 3 + empty)
    write(folder / "groundtruth_2.txt", whole * 4)
    write(folder / "groundtruth__ignore.txt", "0\n" * 2 + "m12,10,2,4,0,8\n0\n")
    write(folder / "evaluation.tag", "0\n1\n1\n1\n")
    write(tmp_path / "results/Mine/baseline/fish/fish_1_001.txt", "1\n" + half * 2 + empty)
    write(tmp_path / "results/Mine/baseline/fish/fish_2_001.txt", "1\n" + whole * 2 + empty)
    scores = tv.evaluate(tv.load(tmp_path))["Mine"]
    # Object 1: half, half with the other half ignored, and both empty. Object 2: whole, whole, and nothing.
    assert {name: own["vots_q"] for name, own in scores.per_sequence.items()} == pytest.approx(
        {"fish_1": 2.5 / 3, "fish_2": 2 / 3}
    )
    assert scores.overall.undefined["f"] == "there are no confidence values"


def test_vot_experiments_repeats_and_old_labels(tmp_path, cli):
    write(tmp_path / "sequences/bag/groundtruth.txt", BOXES)
    write(tmp_path / "sequences/bag/occlusion.label", "0\n1\n")
    rows = ["1", *(",".join(map(str, box)) for box in BOXES[1:])]
    for name in ("baseline/bag/bag_001", "baseline/bag/bag_002", "unsupervised/bag/bag_001"):
        write(tmp_path / f"results/Mine/{name}.txt", "\n".join(rows))
    result = tv.load(tmp_path).trial().results["Mine"]
    assert (result.protocol, len(result.runs)) == ("reset", 2)
    assert tv.load(tmp_path, experiment="unsupervised").trial().results["Mine"].protocol == "ope"
    assert tv.load(tmp_path).trial().sequence.tags["occlusion"].sum() == 1
    assert "Found: baseline, unsupervised" in cli.error("eval", tmp_path, "--experiment", "realtime")
    assert "--image-size" in cli.error("eval", tmp_path)


def test_each_mot_id_is_a_target(tmp_path):
    write(tmp_path / "MOT-01/seqinfo.ini", "[Sequence]\nseqLength=4\n")
    write(
        tmp_path / "MOT-01/gt/gt.txt", "3,1,9,9,5,5,1,1,1\n2,1,8,9,5,5,1,1,1\n1,2,50,9,5,5,1,1,1\n1,3,1,1,2,2,0,7,1\n"
    )
    write(tmp_path / "out/Sort/MOT-01.txt", "1,7,50,9,5,5,-1,-1,-1,-1\n2,9,8,9,5,5,-1,-1,-1,-1\n")
    study = tv.load(tmp_path / "MOT-01", tmp_path / "out")
    assert (study.sequences, absent(study, "MOT-01-1")) == (("MOT-01-1", "MOT-01-2"), [0, 3])
    assert tv.evaluate(study)["Sort"].per_sequence["MOT-01-1"]["aor"] == 0.5


def test_a_pysot_index(tmp_path):
    write_images(tmp_path / "a/img", range(12))
    video = {"img_names": [f"a/img/{n:04d}.png" for n in range(11, -1, -1)], "gt_rect": BOXES.tolist(), "attr": ["FM"]}
    study = tv.load(write(tmp_path / "LaSOT.json", json.dumps({"a": video | {"absent": [1, 0] + [1] * 10}})))
    assert (study.benchmark, absent(study), shown(study)[:2]) == ("lasot", [1], [11, 10])


def test_a_folder_of_ones_own_videos_and_image_folders(tmp_path):
    write_video(tmp_path / "walk.mp4", 12)
    write(tmp_path / "walk_gt.csv", BOXES)
    write_images(tmp_path / "run", range(12))
    write(tmp_path / "run.txt", BOXES + 1)
    study = tv.load(tmp_path)
    assert {name: study.trial(name).sequence.truth.boxes[0, 2] for name in study.sequences} == {"run": 25, "walk": 24}


def test_a_result_beside_a_video_is_not_taken_for_its_truth(tmp_path):
    study = tv.load(write_video(tmp_path / "walk.mp4", 12), write(tmp_path / "walk.txt", BOXES))
    assert study.trial().sequence.truth is None


@pytest.mark.parametrize(
    ("files", "trackers"),
    [
        (["OTB100/A/ant.txt", "OTB100/B/Ant.txt"], {"A": 1, "B": 1}),
        (["A_tracking_result/ant.txt"], {"A": 1}),
        (["atom/default_000/ant.txt", "atom/default_001/ant.txt", "atom/default_001/ant_time.txt"], {"atom": 2}),
        (
            ["ostrack/vitb/lasot/ant.txt", "ostrack/vitl/lasot/ant.txt", "ostrack/vitl/lasot/ant_all_boxes.txt"],
            {"ostrack/vitb": 1, "ostrack/vitl": 1},
        ),
        (["ant_KCF.txt", "ant_Siam_FC.txt"], {"KCF": 1, "Siam_FC": 1}),
        (["ant/kcf.txt", "ant/csrt.txt"], {"kcf": 1, "csrt": 1}),
        (["lr=0.1/ant.txt"], {"lr=0.1": 1}),
    ],
)
def test_trackers_are_named_after_their_folders_or_files(benchmark_folder, files, trackers):
    for name in files:
        write(benchmark_folder.root / "out" / name, "0.1\n" * 60 if "time" in name else truth())
    trial = tv.load(benchmark_folder.data, benchmark_folder.root / "out").trial("ant")
    assert ({name: len(result.runs) for name, result in trial.results.items()}, trial.findings) == (trackers, ())


def test_results_can_be_named_and_given_file_by_file(benchmark_folder):
    good = sorted((benchmark_folder.results / "Good").iterdir())
    study = tv.load(benchmark_folder.data, [*good, f"mine={benchmark_folder.results / 'Poor'}"])
    assert {name: len(covered) for name, covered in study.coverage.items()} == {"Good": 3, "mine": 3}


@pytest.mark.parametrize(
    "name", ["Jogging-2", "jogging_2", "Jogging.2", "Jogging2", "Jogging(2)", "Skating2.2", "skating2-2"]
)
def test_irregular_names_find_the_second_target(tmp_path, name):
    for file in (f"{folder}/groundtruth_rect.{n}.txt" for folder in ("Jogging", "Skating2") for n in (1, 2)):
        write(tmp_path / "data" / file, BOXES)
    write(tmp_path / f"T/{name}.txt", BOXES)
    assert tv.load(tmp_path / "data", tmp_path / "T").coverage["T"] == {
        "Jogging-2" if "ogging" in name else "Skating2-2"
    }


def test_mat_files_of_each_kind(tmp_path, cli):
    gt = write(tmp_path / "ant.txt", np.tile([16.0, 22, 8, 16], (12, 1)))

    def save(name, *runs):
        scipy.io.savemat(tmp_path / name, {"results": np.array([runs], object)})
        return tmp_path / name

    affine = {"type": "ivtAff", "res": np.tile([20, 30, 0.25, 0, 0, 0.5], (12, 1)), "tmplsize": [32, 32]}
    assert cli.json("eval", gt, save("ant_IVT.mat", affine))["trackers"]["IVT"]["overall"]["aor"] == 1
    segments = [
        {"res": np.tile(np.uint8([16, 22, 8, 16]), (12 - k, 1)), "startFrame": 300 + k, "annoBegin": 300}
        for k in (0, 5)
    ]
    result = tv.load(gt, save("ant_T.mat", *segments)).trial().results["T"]
    assert (result.protocol, [run.start for run in result.runs]) == ("tre", [0, 5])
    assert "'L1Aff'" in cli.error("eval", gt, save("ant_L1.mat", affine | {"type": "L1Aff"}))
    assert "not a readable .mat" in cli.error("eval", gt, write(tmp_path / "ant_X.mat", "text"))


def test_nothing_recognised_says_what_was_seen(tmp_path, cli):
    write(tmp_path / "notes/readme.md", "hello")
    message = cli.error("eval", tmp_path, tmp_path)
    assert str(tmp_path) in message
    assert "saw notes/" in message
