"""Notes in SQLite, in the user's data folder. Every change is committed at once."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import astuple
from pathlib import Path

import platformdirs

from trackviewer.model.errors import InputError
from trackviewer.model.limits import MAX_ROWS
from trackviewer.model.study import Study
from trackviewer.review.note import Identity, Note, identities

FORMAT_VERSION = 1
_SCHEMA = (
    # A sighting is one form in which a sequence has been seen: at some place, with some version of its ground truth.
    """CREATE TABLE sightings (
        sequence INTEGER NOT NULL, name TEXT NOT NULL, truth TEXT NOT NULL, pictures TEXT NOT NULL,
        place TEXT NOT NULL, rows INTEGER NOT NULL, PRIMARY KEY (name, truth, pictures, place, rows))""",
    """CREATE TABLE notes (
        sequence INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, text TEXT NOT NULL,
        tag TEXT NOT NULL, tracker TEXT NOT NULL, id TEXT PRIMARY KEY, changed TEXT NOT NULL)""",
    "CREATE INDEX notes_by_sequence ON notes (sequence)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_ADD_SIGHTING = "INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, ?)"


def default_path() -> Path:
    return Path(os.environ.get("TRACKVIEWER_NOTES") or platformdirs.user_data_path("trackviewer") / "notes.sqlite")


class NoteStore:
    """Holds no connection between calls, so it can be used from any thread and by several processes."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or default_path()

    def notes(self, study: Study) -> list[Note]:
        """In the order of the study's sequences, then by frame."""
        if not self.path.exists():
            return []
        with self._transaction(write=False) as database:
            if not _version(database):
                return []
            noted = {name for (name,) in database.execute("SELECT name FROM sightings JOIN notes USING (sequence)")}
        ours = identities(study, noted.intersection(study.sequences))
        found, unseen = [], []
        with self._transaction(write=False) as database:
            for identity in ours.values():
                sightings = _sightings(database, identity)
                for sequence in {number for number, _ in sightings}:
                    query = "SELECT first, last, text, tag, tracker, id, changed FROM notes WHERE sequence = ?"
                    found += [Note(identity.name, *row) for row in database.execute(query, (sequence,))]
                if sightings and all(seen != identity for _, seen in sightings):
                    unseen.append((sightings[0][0], *astuple(identity)))
        if unseen:
            self._remember(unseen)
        place = {name: at for at, name in enumerate(study.sequences)}
        return sorted(found, key=lambda note: (place[note.sequence], note.first, note.last, note.id))

    def save(self, study: Study, notes: Iterable[Note]) -> None:
        """Add these notes, or replace those with the same id."""
        notes = list(notes)
        known = identities(study, (note.sequence for note in notes))
        self.save_identified((known[note.sequence], note) for note in notes)

    def save_identified(self, notes: Iterable[tuple[Identity, Note]], only_newer: bool = False) -> int:
        """Returns how many notes were written. With `only_newer`, a stored note that was changed later stays."""
        written = 0
        with self._transaction(write=True) as database:
            for identity, note in notes:
                known = _sightings(database, identity)
                (fresh,) = database.execute("SELECT coalesce(max(sequence), 0) + 1 FROM sightings").fetchone()
                sequence = known[0][0] if known else fresh
                database.execute(_ADD_SIGHTING, (sequence, *astuple(identity)))
                stored = database.execute("SELECT changed FROM notes WHERE id = ?", (note.id,)).fetchone()
                if not (only_newer and stored and stored[0] >= note.changed):
                    database.execute(
                        "REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (sequence, *astuple(note)[1:])
                    )
                    written += 1
        return written

    def delete(self, notes: Iterable[Note]) -> None:
        with self._transaction(write=True) as database:
            database.executemany("DELETE FROM notes WHERE id = ?", [(note.id,) for note in notes])

    def _remember(self, sightings: list[tuple[object, ...]]) -> None:
        """So that a moved dataset can be corrected later. Notes must stay readable where this cannot be written."""
        with suppress(InputError), self._transaction(write=True) as database:
            database.executemany(_ADD_SIGHTING, sightings)

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[sqlite3.Connection]:
        """The first one that writes makes the tables."""
        try:
            if write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            # The default journal, not WAL: home folders are often on network mounts, where WAL is unsafe.
            with closing(sqlite3.connect(self.path, timeout=20, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                version = _version(database)
                if version > FORMAT_VERSION:
                    problem = "these notes were written by a newer trackviewer. Upgrade; the file is untouched."
                    raise InputError(problem, self.path)
                if version == 0 and write:
                    for statement in _SCHEMA:
                        database.execute(statement)
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError, UnicodeError) as error:
            remedy = "Free some space or check the permissions, then try again" if write else "Restore it from a backup"
            doing = "written" if write else "read"
            raise InputError(
                f"the notes cannot be {doing} ({error}). {remedy}; nothing was changed.", self.path
            ) from error


def _version(database: sqlite3.Connection) -> int:
    """0 for a store that has never been written to."""
    return database.execute("PRAGMA user_version").fetchone()[0]


def _sightings(database: sqlite3.Connection, identity: Identity) -> list[tuple[int, Identity]]:
    """Those of the same sequence. A sighting without ground truth links up only a sequence that never had any."""
    rows = database.execute("SELECT * FROM sightings WHERE name = ? ORDER BY sequence", (identity.name,)).fetchall()
    seen = [(number, Identity(*fields)) for number, *fields in rows]
    annotated = {number for number, other in seen if other.truth} if identity.truth else set()
    return [
        (number, other)
        for number, other in seen
        if identity.is_same(other) and (other.truth or number not in annotated)
    ]


def add_note(
    study: Study, frames: int | range, text: str = "", *, tag: str = "", tracker: str = "", sequence: str | None = None
) -> Note:
    """Note a frame or a range in the user's own store. With `tracker`, it is the verdict on that tracker's failure."""
    frames = range(frames, frames + 1) if isinstance(frames, int) else frames
    if not frames or frames[0] < 0 or frames[-1] < frames[0] or frames[-1] >= MAX_ROWS:
        raise InputError("a note needs a frame, or a range that runs forward from the first frame on.")
    if not text and not tag:
        raise InputError("a note needs a text or a tag.")
    note = Note(study.only_sequence(sequence), frames[0], frames[-1], text, tag, tracker)
    NoteStore().save(study, [note])
    return note
