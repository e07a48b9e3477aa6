-- Format 2 adds each source's meaning and language, and topics that are declared by name.

ALTER TABLE state ADD COLUMN encoder_id TEXT; -- of the model that made every stored meaning
ALTER TABLE state ADD COLUMN encoder_name TEXT; -- as `--model` gave it
-- Whether the process that last wrote the store works off the backlog.
ALTER TABLE state ADD COLUMN awaits_meaning INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE state ADD COLUMN encoder_problem TEXT; -- why that process has no model
ALTER TABLE state ADD COLUMN meanings INTEGER NOT NULL DEFAULT 0;
ALTER TABLE state ADD COLUMN meaning_backlog INTEGER NOT NULL DEFAULT 0;

-- A source's meaning and language come from its front page, the one with the shortest URL.
-- Once that page is removed it is null, until the source is next encoded.
ALTER TABLE sources ADD COLUMN front_page INTEGER;
ALTER TABLE sources ADD COLUMN language TEXT;

ALTER TABLE domain_sets ADD COLUMN encoder_id TEXT; -- null if they were found by words alone
-- The state's `page_changes` when a rebuild last saw no need to replace them.
ALTER TABLE domain_sets ADD COLUMN kept_through INTEGER;

-- The source's meaning when it was assigned, and a JSON list of members near it.
ALTER TABLE assignments ADD COLUMN meaning_id INTEGER;
ALTER TABLE assignments ADD COLUMN members TEXT NOT NULL DEFAULT '[]';

-- A copy of the source's, so that a domain's mix is counted from the index alone.
ALTER TABLE assignments ADD COLUMN language TEXT;
CREATE INDEX assignments_by_language ON assignments (domain_set, domain_id, language);

CREATE TRIGGER language_changed AFTER UPDATE OF language ON sources
WHEN new.language IS NOT old.language BEGIN
    UPDATE assignments SET language = new.language
        WHERE domain_set IN (SELECT id FROM domain_sets) AND source_id = new.id;
END;

-- A new meaning gets a new id, so a reader can ask for those that came since it last looked.
CREATE TABLE meanings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL UNIQUE,
    digest INTEGER NOT NULL, -- of the passages that it was made from
    meaning BLOB NOT NULL
);

-- Sources that have no meaning, or whose front page has changed since they got one.
CREATE TABLE meaning_backlog (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL UNIQUE,
    queued_at REAL NOT NULL DEFAULT ((julianday('now') - 2440587.5) * 86400)
);

-- Declared domains that gather their sources by a name. Each is in `declared_domains` too.
CREATE TABLE topics (
    domain_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL, -- as declared; renaming the domain changes only its label
    description TEXT NOT NULL,
    from_file INTEGER NOT NULL,
    meaning BLOB
);

CREATE TRIGGER meaning_added AFTER INSERT ON meanings BEGIN
    UPDATE state SET meanings = meanings + 1;
END;

CREATE TRIGGER meaning_removed AFTER DELETE ON meanings BEGIN
    UPDATE state SET meanings = meanings - 1;
END;

CREATE TRIGGER backlog_grew AFTER INSERT ON meaning_backlog BEGIN
    UPDATE state SET meaning_backlog = meaning_backlog + 1;
END;

CREATE TRIGGER backlog_shrank AFTER DELETE ON meaning_backlog BEGIN
    UPDATE state SET meaning_backlog = meaning_backlog - 1;
END;

CREATE TRIGGER front_page_offered AFTER INSERT ON source_pages BEGIN
    UPDATE sources SET front_page = new.page_id WHERE id = new.source_id AND (
        (SELECT length(url), url FROM pages WHERE id = new.page_id)
            < (SELECT length(url), url FROM pages WHERE id = front_page)
        OR NOT EXISTS
            (SELECT 1 FROM source_pages WHERE source_id = new.source_id AND page_id != new.page_id));
END;

-- Finding the next one here would make deleting a large site quadratic.
CREATE TRIGGER front_page_removed AFTER DELETE ON source_pages BEGIN
    UPDATE sources SET front_page = NULL WHERE id = old.source_id AND front_page = old.page_id;
END;

CREATE TRIGGER front_page_changed AFTER UPDATE OF front_page ON sources BEGIN
    DELETE FROM meaning_backlog WHERE source_id = new.id;
    INSERT INTO meaning_backlog (source_id)
        SELECT new.id WHERE EXISTS (SELECT 1 FROM source_pages WHERE source_id = new.id);
END;

CREATE TRIGGER meaning_forgotten AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    DELETE FROM meanings WHERE source_id = new.id;
    DELETE FROM meaning_backlog WHERE source_id = new.id;
END;

-- A live assignment now has several causes, so the code that makes it records it.
DROP TRIGGER source_assigned;

UPDATE sources SET front_page = (
    SELECT page_id FROM source_pages JOIN pages ON pages.id = page_id
    WHERE source_id = sources.id ORDER BY length(url), url LIMIT 1
) WHERE pages > 0;
