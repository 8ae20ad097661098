"""The peers' side of the benchmarks. It runs in their own environment, and prints what they compute.

Their scoring code is used as it is. Only the parts that would download a dataset or draw plots are left out.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np


def got10k_scores(data: str, results: str) -> dict[str, float]:
    import tempfile

    from got10k.experiments import ExperimentOTB

    class Annotations:
        """As the toolkit's dataset classes, which read the boxes anew for each tracker, but without listing images."""

        def __init__(self, files: list[Path]) -> None:
            self.files, self.seq_names = files, [file.parent.name for file in files]

        def __len__(self) -> int:
            return len(self.files)

        def __getitem__(self, index: int) -> tuple[None, np.ndarray]:
            return None, np.loadtxt(self.files[index], delimiter=",")

    experiment = ExperimentOTB.__new__(ExperimentOTB)
    experiment.dataset = Annotations(sorted(Path(data).glob("**/groundtruth*.txt")))
    experiment.nbins_iou, experiment.nbins_ce, experiment.plot_curves = 21, 51, lambda names: None
    with tempfile.TemporaryDirectory() as experiment.report_dir:
        experiment.result_dir = results
        found = experiment.report(sorted(path.name for path in Path(results).iterdir()))
    return {name: own["overall"]["success_score"] for name, own in found.items()}


def vot_scores(workspace: str) -> dict[str, float]:
    from vot.analysis.supervised import AccuracyRobustness, AverageAccuracyRobustness, EAOScore  # noqa: F401
    from vot.dataset import load_dataset
    from vot.experiment.multirun import SupervisedExperiment
    from vot.tracker import Tracker
    from vot.workspace import LocalStorage

    storage = LocalStorage(workspace)
    experiment = SupervisedExperiment("baseline", storage, repetitions=1, skip_initialize=5)
    sequences = list(load_dataset(str(Path(workspace, "sequences"))))
    trackers = [Tracker(path.name, workspace, command="none") for path in sorted(Path(workspace, "results").iterdir())]
    AverageAccuracyRobustness(burnin=10).run(experiment, trackers, sequences)
    found = EAOScore(low=100, high=356).run(experiment, trackers, sequences)
    return {tracker.identifier: float(found[at, 0][0]) for at, tracker in enumerate(trackers)}


def supervision_clip(video: str, results: str, count: str, output: str) -> None:
    import supervision as sv

    files = [Path(video).with_name("clip_gt.txt"), *sorted(Path(results).glob("*/clip.txt"))]
    boxes = np.stack([np.loadtxt(file, delimiter=",") for file in files], axis=1)
    boxes[..., 2:] += boxes[..., :2]
    painters, labels = (sv.BoxAnnotator(), sv.LabelAnnotator()), [file.parent.name[:8] for file in files]
    with sv.VideoSink(f"{output}.mp4v.mp4", sv.VideoInfo.from_video_path(video)) as sink:
        for frame, own in zip(sv.get_video_frames_generator(video, end=int(count)), boxes, strict=False):
            found = sv.Detections(own, class_id=np.arange(len(own)))
            sink.write_frame(painters[1].annotate(painters[0].annotate(frame, found), found, labels))
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", f"{output}.mp4v.mp4", "-c:v", "libx264", output], check=True)


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
