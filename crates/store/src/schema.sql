-- Format 2 of a state folder. docs/state-format.md explains it.

PRAGMA user_version = 2;

CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE documents (
    slot INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,
    id TEXT NOT NULL,
    lang TEXT NOT NULL,
    date INTEGER,
    -- What retention goes by: the date, or the stream's time when an undated document came.
    time INTEGER,
    -- Of this row, and of what its chains say of themselves.
    checksum INTEGER NOT NULL DEFAULT 0,
    -- Of the text, to recognise copies by.
    sketch BLOB,
    source TEXT,
    url TEXT,
    title TEXT
);
CREATE INDEX documents_without_time ON documents (slot) WHERE time IS NULL;

-- The document as a line of input, with the chains that it was resolved by.
CREATE TABLE bodies (slot INTEGER PRIMARY KEY, guessed INTEGER NOT NULL, body BLOB NOT NULL);

-- A cache, only read under the fingerprint in meta.
CREATE TABLE records (slot INTEGER PRIMARY KEY, record BLOB NOT NULL);

-- What users have said. The shape of the JSON in `ruling` goes by `kind`: ruling, known or ignore.
CREATE TABLE rulings (
    key BLOB PRIMARY KEY,
    ruling TEXT NOT NULL,
    kind TEXT NOT NULL DEFAULT 'ruling',
    -- By the machine's clock; null for a ruling from format 1.
    made INTEGER,
    checksum INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX rulings_by_kind ON rulings (kind, made);

-- The latest changes to `rulings`: a row's JSON before and after, or null where there was none.
CREATE TABLE corrections (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    made INTEGER NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    before TEXT,
    after TEXT
);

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
    names TEXT NOT NULL,
    known TEXT,
    latin TEXT
);
CREATE INDEX entities_by_known ON entities (known) WHERE known IS NOT NULL;

-- `entity` merged into `other`, or split from it.
CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    kind TEXT NOT NULL,
    entity INTEGER NOT NULL,
    other INTEGER NOT NULL,
    -- When it happened, and the display name of `entity`; null for a row from format 1.
    made INTEGER,
    name TEXT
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

-- An alert that has been raised. `document` is a key of `documents`, and `event` is JSON.
CREATE TABLE alerts (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    watch TEXT NOT NULL,
    document BLOB NOT NULL,
    event TEXT NOT NULL,
    UNIQUE (document, watch)
);

-- An undated document that expired at this time of the stream.
CREATE TABLE tombstones (
    time INTEGER NOT NULL,
    key BLOB NOT NULL,
    digest INTEGER NOT NULL,
    PRIMARY KEY (time, key, digest)
) WITHOUT ROWID;
