-- Format 2 also counts the fetches that gave something other than the page, and dates `seen`.

-- URLs whose latest fetch was such a one. The page that an earlier fetch gave is kept.
CREATE TABLE withheld (
    url TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    cause TEXT NOT NULL,
    fetched_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE withheld_counts (
    site TEXT NOT NULL,
    cause TEXT NOT NULL,
    urls INTEGER NOT NULL,
    PRIMARY KEY (site, cause)
) WITHOUT ROWID;
CREATE INDEX most_withheld ON withheld_counts (cause, urls);

CREATE TRIGGER withheld_added AFTER INSERT ON withheld BEGIN
    INSERT INTO withheld_counts VALUES (new.site, new.cause, 1)
        ON CONFLICT DO UPDATE SET urls = urls + 1;
END;

CREATE TRIGGER withheld_removed AFTER DELETE ON withheld BEGIN
    UPDATE withheld_counts SET urls = urls - 1 WHERE site = old.site AND cause = old.cause;
    DELETE FROM withheld_counts WHERE site = old.site AND cause = old.cause AND urls = 0;
END;

-- A hash from before this format has no date, and counts from `seen_dated_since`.
ALTER TABLE seen ADD COLUMN received_at INTEGER;
ALTER TABLE state ADD COLUMN seen_dated_since INTEGER;
UPDATE state SET seen_dated_since = (julianday('now') - 2440587.5) * 86400;

ALTER TABLE state ADD COLUMN rebuild_problem TEXT; -- the rebuilds that failed when last tried
