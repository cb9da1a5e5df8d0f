-- Format 1 of a state folder. docs/state-format.md explains it.

CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE documents (
    slot INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,
    id TEXT NOT NULL,
    lang TEXT NOT NULL,
    date INTEGER,
    -- What retention goes by: the date, or the stream's time when an undated document came.
    time INTEGER
);
CREATE INDEX documents_without_time ON documents (slot) WHERE time IS NULL;

-- The document as a line of input, with the chains that it was resolved by.
CREATE TABLE bodies (slot INTEGER PRIMARY KEY, guessed INTEGER NOT NULL, body BLOB NOT NULL);

-- A cache, only read under the fingerprint in meta.
CREATE TABLE records (slot INTEGER PRIMARY KEY, record BLOB NOT NULL);

CREATE TABLE rulings (key BLOB PRIMARY KEY, ruling TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE chains (
    document INTEGER NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    entity INTEGER NOT NULL,
    -- In thousandths, as of the chain's last assign event.
    confidence INTEGER NOT NULL,
    mentions TEXT,
    PRIMARY KEY (document, position)
) WITHOUT ROWID;
CREATE INDEX chains_by_entity ON chains (entity);

CREATE TABLE entities (
    id INTEGER PRIMARY KEY,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    watch TEXT,
    chains INTEGER NOT NULL,
    -- JSON: [[name, language, chains], ...]
    names TEXT NOT NULL
);

-- `entity` merged into `other`, or split from it.
CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    kind TEXT NOT NULL,
    entity INTEGER NOT NULL,
    other INTEGER NOT NULL
);
CREATE INDEX history_by_entity ON history (entity);
CREATE INDEX history_by_other ON history (other);

-- Each epoch's events, less the closing one. `total` counts all events up to its end.
CREATE TABLE epochs (
    epoch INTEGER PRIMARY KEY,
    lines INTEGER NOT NULL,
    total INTEGER NOT NULL,
    events BLOB NOT NULL
);
