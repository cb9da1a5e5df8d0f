-- Format 3 of a state folder. docs/state-format.md explains it.
PRAGMA user_version = 3;

CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- The part of a live document that changes: the entity and confidence of each of its chains.
CREATE TABLE documents (
    slot INTEGER PRIMARY KEY,
    -- What retention goes by: the date, or the stream's time when an undated document came.
    time INTEGER,
    chains BLOB NOT NULL
);
CREATE INDEX documents_without_time ON documents (slot) WHERE time IS NULL;

-- Its id, date, outlet and chains. `evidence` is a cache, only read under the fingerprint in meta.
CREATE TABLE records (slot INTEGER PRIMARY KEY, record BLOB NOT NULL, evidence BLOB);

-- The whole document, with the chains that it was resolved by.
CREATE TABLE bodies (slot INTEGER PRIMARY KEY, body BLOB NOT NULL);

-- The hashed stems of each document's title and text, under its slot.
CREATE VIRTUAL TABLE terms USING fts5 (
    hashes, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
-- Large, few segments: each merge of small ones rewrites their terms.
INSERT INTO terms (terms, rank) VALUES ('hashsize', 4194304), ('automerge', 12);

CREATE TABLE entities (
    id INTEGER PRIMARY KEY,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    latin TEXT,
    watch TEXT,
    known TEXT
);

-- The corrections in force, each as a line of input.
CREATE TABLE lines (
    id TEXT PRIMARY KEY,
    line TEXT NOT NULL,
    -- By the machine's clock; null for a ruling from format 1.
    made INTEGER,
    checksum INTEGER NOT NULL
) WITHOUT ROWID;

-- The latest changes to `lines`: the line before and after, or null where there was none.
CREATE TABLE corrections (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    made INTEGER NOT NULL,
    id TEXT NOT NULL,
    before TEXT,
    after TEXT
);
CREATE INDEX corrections_by_epoch ON corrections (epoch);

-- The action that made an epoch's changes to `lines`. All but `key` is JSON.
CREATE TABLE actions (
    epoch INTEGER PRIMARY KEY,
    key TEXT UNIQUE,
    summary TEXT NOT NULL,
    -- The ids that an undo gives back.
    claims TEXT NOT NULL,
    moved TEXT NOT NULL
);

-- `entity` merged into `other`, or split from it.
CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    epoch INTEGER NOT NULL,
    kind TEXT NOT NULL,
    entity INTEGER NOT NULL,
    other INTEGER NOT NULL,
    -- When it happened, and the display name of `entity`; null for a row from format 1.
    made INTEGER,
    name TEXT,
    -- For a merge: a sample of the chains that `entity` had.
    chains BLOB
);
CREATE INDEX history_by_entity ON history (entity);
CREATE INDEX history_by_other ON history (other);

-- Each epoch's events, less its alerts and the closing one. `total` counts all up to its end.
CREATE TABLE epochs (
    epoch INTEGER PRIMARY KEY,
    total INTEGER NOT NULL,
    events BLOB NOT NULL
);

-- An alert on a live document. `document` is a hash of that one's id, and `event` is JSON.
CREATE TABLE alerts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    epoch INTEGER NOT NULL,
    watch TEXT NOT NULL,
    document BLOB NOT NULL,
    lang TEXT,
    event TEXT NOT NULL
);
CREATE INDEX alerts_by_document ON alerts (document);
CREATE INDEX alerts_by_epoch ON alerts (epoch);

-- What keeps a document from alerting twice, without any of its text.
CREATE TABLE alerted (document BLOB PRIMARY KEY, alerted BLOB NOT NULL) WITHOUT ROWID;

-- An undated document that expired at this time of the stream.
CREATE TABLE tombstones (
    time INTEGER NOT NULL,
    key BLOB NOT NULL,
    digest INTEGER NOT NULL,
    PRIMARY KEY (time, key, digest)
) WITHOUT ROWID;
