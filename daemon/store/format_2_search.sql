-- Format 2 also keeps the search index in step with the page by which each source is shown.

CREATE TABLE unindexed_sources (source_id INTEGER PRIMARY KEY);

-- This runs even if that row is a repeat.
CREATE TRIGGER shown_form_changed BEFORE INSERT ON touched_sources WHEN new.kind = 'form' BEGIN
    INSERT INTO unindexed_sources VALUES (new.key) ON CONFLICT DO NOTHING;
END;
