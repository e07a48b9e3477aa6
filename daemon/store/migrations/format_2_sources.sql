-- Format 2 also says how to query each source, and lets sources turn out to be one.

ALTER TABLE pages ADD COLUMN opensearch TEXT;

-- These four are null if an older extractor read the page.
ALTER TABLE source_pages ADD COLUMN kind TEXT;
ALTER TABLE source_pages ADD COLUMN access TEXT;
ALTER TABLE source_pages ADD COLUMN origin TEXT;
ALTER TABLE source_pages ADD COLUMN url_template TEXT;
-- A source is shown by its first row in this index. 3 is a form that an older extractor read.
ALTER TABLE source_pages ADD COLUMN preference INTEGER NOT NULL DEFAULT 3;
CREATE INDEX shown_forms ON source_pages (source_id, preference, url_hash);

-- A source that turned out to be another keeps its row and its key, and they lead to that one.
ALTER TABLE sources ADD COLUMN successor INTEGER;
CREATE INDEX sources_by_successor ON sources (successor) WHERE successor IS NOT NULL;
-- JSON, once its pages have shown that a field's name changes: the names that don't.
ALTER TABLE sources ADD COLUMN lasting_names TEXT;

CREATE TABLE source_families (
    family TEXT NOT NULL,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (family, source_id)
) WITHOUT ROWID;
CREATE INDEX families_by_source ON source_families (source_id);

CREATE TRIGGER family_member_forgotten AFTER DELETE ON sources BEGIN
    DELETE FROM source_families WHERE source_id = old.id;
    DELETE FROM source_families WHERE source_id IN (SELECT id FROM sources WHERE successor = old.id);
    DELETE FROM sources WHERE successor = old.id;
END;

ALTER TABLE sites ADD COLUMN key_version INTEGER NOT NULL DEFAULT 1; -- of its sources' keys
ALTER TABLE sites ADD COLUMN sources INTEGER NOT NULL DEFAULT 0;
-- Whether a form was turned away for the site's number of sources. Losing a source clears it.
ALTER TABLE sites ADD COLUMN is_trap INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX traps ON sites (name) WHERE is_trap;

UPDATE sites SET sources =
    (SELECT count(*) FROM sources AS s WHERE site_id = sites.id AND s.pages > 0);

CREATE TRIGGER site_gained_or_lost_a_source AFTER UPDATE OF pages ON sources
WHEN (old.pages = 0) != (new.pages = 0) BEGIN
    UPDATE sites SET sources = sources + iif(new.pages, 1, -1), is_trap = is_trap AND new.pages
        WHERE id = new.site_id;
END;

-- The extractor for which `outdated_pages` was last filled.
ALTER TABLE state ADD COLUMN extractor_version INTEGER NOT NULL DEFAULT 2;

-- Pages to extract again. One without HTML waits for its next fetch.
CREATE TABLE outdated_pages (page_id INTEGER PRIMARY KEY, has_html INTEGER NOT NULL);
CREATE INDEX outdated_pages_by_html ON outdated_pages (has_html);
INSERT INTO outdated_pages SELECT page_id, html IS NOT NULL FROM page_contents;

CREATE TRIGGER outdated_page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM outdated_pages WHERE page_id = old.id;
END;
