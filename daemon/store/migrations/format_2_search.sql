-- Format 2 also keeps the search index in step with the page by which each source is shown,
-- and indexes the titles of pages and the labels of sections.

-- Text is folded before it is indexed. The marks that are left, as in Thai, tell words apart.
DROP TABLE source_words;
CREATE VIRTUAL TABLE source_words USING fts5 (
    site, title, labels, tokenize = "porter unicode61 categories 'L* N* M* Co'"
);

CREATE TABLE unindexed_sources (source_id INTEGER PRIMARY KEY);

-- This runs even if that row is a repeat.
CREATE TRIGGER shown_form_changed BEFORE INSERT ON touched_sources WHEN new.kind = 'form' BEGIN
    INSERT INTO unindexed_sources VALUES (new.key) ON CONFLICT DO NOTHING;
END;

-- The rowid is a page's id.
CREATE VIRTUAL TABLE page_words USING fts5 (
    title, tokenize = "porter unicode61 categories 'L* N* M* Co'"
);
-- Indexing waits for the commit, since FTS5 writes a new segment at each savepoint.
CREATE TABLE unindexed_pages (page_id INTEGER PRIMARY KEY);

CREATE TRIGGER title_added AFTER INSERT ON pages WHEN new.title != '' BEGIN
    INSERT INTO unindexed_pages VALUES (new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER title_changed AFTER UPDATE OF title ON pages WHEN new.title != old.title BEGIN
    INSERT INTO unindexed_pages VALUES (new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER title_removed AFTER DELETE ON pages BEGIN
    INSERT INTO unindexed_pages VALUES (old.id) ON CONFLICT DO NOTHING;
END;

-- The rowid is the id of a section that is serving.
CREATE VIRTUAL TABLE section_words USING fts5 (
    label, tokenize = "porter unicode61 categories 'L* N* M* Co'"
);
