-- The tables of format 2 from those of format 1. migrate.rs then fills the new columns.

PRAGMA user_version = 2;

ALTER TABLE documents ADD checksum INTEGER NOT NULL DEFAULT 0;
ALTER TABLE documents ADD sketch BLOB;
ALTER TABLE documents ADD source TEXT;
ALTER TABLE documents ADD url TEXT;
ALTER TABLE documents ADD title TEXT;

ALTER TABLE rulings ADD kind TEXT NOT NULL DEFAULT 'ruling';
ALTER TABLE rulings ADD made INTEGER;
ALTER TABLE rulings ADD checksum INTEGER NOT NULL DEFAULT 0;
CREATE INDEX rulings_by_kind ON rulings (kind, made);

CREATE TABLE corrections (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    made INTEGER NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    before TEXT,
    after TEXT
);

ALTER TABLE history ADD made INTEGER;
ALTER TABLE history ADD name TEXT;

ALTER TABLE entities ADD known TEXT;
ALTER TABLE entities ADD latin TEXT;
CREATE INDEX entities_by_known ON entities (known) WHERE known IS NOT NULL;

CREATE TABLE alerts (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    watch TEXT NOT NULL,
    document BLOB NOT NULL,
    event TEXT NOT NULL,
    UNIQUE (document, watch)
);

CREATE TABLE tombstones (
    time INTEGER NOT NULL,
    key BLOB NOT NULL,
    digest INTEGER NOT NULL,
    PRIMARY KEY (time, key, digest)
) WITHOUT ROWID;

-- No later build reads them.
DELETE FROM records;
