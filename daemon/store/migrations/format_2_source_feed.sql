-- Format 2 also has a change feed of sources, which works as that of pages does.

CREATE TABLE source_feed (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL UNIQUE,
    at REAL NOT NULL,
    generation INTEGER NOT NULL,
    site TEXT NOT NULL,
    successor INTEGER,
    entry BLOB -- MessagePack; null for a removal
);
CREATE INDEX source_removals ON source_feed (at) WHERE entry IS NULL;

CREATE TABLE source_feed_runs (first INTEGER PRIMARY KEY, run TEXT NOT NULL);

ALTER TABLE state ADD COLUMN forgotten_source_change INTEGER NOT NULL DEFAULT 0;

-- What may differ from the feed. As `touched_groups`, but with these kinds:
--   source    the row or the assignment of the source `key`
--   form      those, and its form, which takes longer to compare
--   migrated  the same, for a source whose id people knew before there was a feed
--   domain    the assignments of the domain `key`
--   all       every source's assignment
CREATE TABLE touched_sources (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    key INTEGER NOT NULL,
    after INTEGER
);
CREATE UNIQUE INDEX waiting_sources ON touched_sources (kind, key) WHERE after IS NULL;

INSERT INTO touched_sources (kind, key) SELECT 'migrated', id FROM sources WHERE pages ORDER BY id;

-- Only the page by which a source is shown counts, so each other page costs one look at an index.

CREATE TRIGGER touch_newly_shown_source AFTER INSERT ON source_pages
WHEN NOT EXISTS (SELECT 1 FROM source_pages WHERE source_id = new.source_id
    AND (preference, url_hash) < (new.preference, new.url_hash)) BEGIN
    INSERT INTO touched_sources (kind, key) VALUES ('form', new.source_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_recrawled_source AFTER UPDATE ON source_pages
WHEN NOT EXISTS (SELECT 1 FROM source_pages WHERE source_id = new.source_id
    AND (preference, url_hash) < (min(old.preference, new.preference), new.url_hash)) BEGIN
    INSERT INTO touched_sources (kind, key) VALUES ('form', new.source_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_no_longer_shown_source AFTER DELETE ON source_pages
WHEN NOT EXISTS (SELECT 1 FROM source_pages WHERE source_id = old.source_id
    AND (preference, url_hash) < (old.preference, old.url_hash)) BEGIN
    INSERT INTO touched_sources (kind, key) VALUES ('form', old.source_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_altered_source AFTER UPDATE OF kind, lasting_names, language, successor
ON sources WHEN (old.kind, old.lasting_names, old.language, old.successor)
    IS NOT (new.kind, new.lasting_names, new.language, new.successor) BEGIN
    INSERT INTO touched_sources (kind, key) VALUES ('form', new.id) ON CONFLICT DO NOTHING;
END;

-- Whatever changes assignments tells the feed of pages. This runs even if that row is a repeat.
CREATE TRIGGER touch_assigned_sources BEFORE INSERT ON touched_groups WHEN new.kind != 'site' BEGIN
    INSERT INTO touched_sources (kind, key)
        VALUES (iif(new.kind = 'searchable', 'all', new.kind), new.key) ON CONFLICT DO NOTHING;
END;
