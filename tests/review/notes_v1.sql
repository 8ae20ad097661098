BEGIN TRANSACTION;
CREATE TABLE notes (
        sequence INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL, text TEXT NOT NULL,
        tag TEXT NOT NULL, tracker TEXT NOT NULL, id TEXT PRIMARY KEY, changed TEXT NOT NULL);
INSERT INTO "notes" VALUES(1,1,2,'第一','distractor','T','a01c57fa71ca4334a9d2f37e1ba01f3b','2027-01-02T14:18:26.601847+00:00');
CREATE TABLE sightings (
        sequence INTEGER NOT NULL, name TEXT NOT NULL, truth TEXT NOT NULL, pictures TEXT NOT NULL,
        place TEXT NOT NULL, rows INTEGER NOT NULL, PRIMARY KEY (name, truth, pictures, place, rows));
INSERT INTO "sightings" VALUES(1,'ant','2dd68f0646967e05b8f6b505292252ff','','data/ant.txt',3);
CREATE INDEX notes_by_sequence ON notes (sequence);
COMMIT;
PRAGMA user_version = 1;
