"""A note, and how its sequence is recognised again."""

import hashlib
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from trackviewer.media.listing import frame_names
from trackviewer.model.errors import InputError
from trackviewer.model.sequence import Sequence
from trackviewer.model.study import Study

BAD_TRUTH = "bad ground truth"
NO_FAILURE = "not a failure"
TAGS = ("confirmed", "distractor", "occlusion", BAD_TRUTH, NO_FAILURE)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Note:
    """Frames count from 0, and both ends are included."""

    sequence: str
    first: int
    last: int
    text: str = ""
    tag: str = ""
    tracker: str = ""
    """Set where the note is the verdict on that tracker's failure."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    changed: str = field(default_factory=now)

    @property
    def words(self) -> str:
        return ": ".join(part for part in (self.tag, self.text) if part)

    @property
    def frames(self) -> str:
        return str(self.first + 1) if self.first == self.last else f"{self.first + 1}-{self.last + 1}"

    def matches(self, search: str) -> bool:
        said = f"{self.sequence} {self.tracker} {self.words}".casefold()
        return all(word in said for word in search.casefold().split())

    def overlaps(self, sequence: str, first: int, last: int) -> bool:
        return self.sequence == sequence and self.first <= last and first <= self.last


@dataclass(frozen=True)
class Identity:
    """What tells a sequence from another of the same name. Empty parts are not known."""

    name: str
    truth: str
    """A digest of the ground truth's numbers."""
    pictures: str
    """A digest of the first picture's file."""
    place: str
    rows: int

    @classmethod
    def of(cls, sequence: Sequence) -> "Identity":
        truth = sequence.truth
        numbers = np.nan_to_num(truth.boxes, nan=-1).round(3).astype("<f8").tobytes("C") if truth else b""
        place = sequence.truth_path or (sequence.footage and sequence.footage.path) or ""
        return cls(sequence.name, _digest(numbers), _digest(_first_bytes(sequence)), str(place), len(truth or ()))

    def is_same(self, other: "Identity") -> bool:
        """A dataset can be moved, or its ground truth corrected, without its notes being lost."""
        both_seen = bool(self.pictures and other.pictures)
        if self.name != other.name or (both_seen and self.pictures != other.pictures):
            return False
        if not (self.truth and other.truth):
            return both_seen or self.place == other.place
        corrected = bool(self.place) and self.place == other.place and (both_seen or self.rows == other.rows)
        return self.truth == other.truth or corrected


def identities(study: Study, sequences: Iterable[str]) -> dict[str, Identity]:
    return {name: Identity.of(study.trial(name).sequence) for name in dict.fromkeys(sequences)}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32] if data else ""


def _first_bytes(sequence: Sequence) -> bytes:
    if (footage := sequence.footage) is None:
        return b""
    try:
        path = footage.path / frame_names(footage)[0] if footage.path.is_dir() else footage.path
        with path.open("rb") as file:
            return file.read(2**18)
    except (OSError, IndexError, InputError):
        return b""
