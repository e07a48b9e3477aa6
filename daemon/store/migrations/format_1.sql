-- Times are seconds since the epoch. Ids that users see are never reused.

-- One row. `domain_set` and `sites.tree` are the pointers that a new generation swaps.
CREATE TABLE state (
    generation INTEGER NOT NULL DEFAULT 0,
    built_at REAL,
    domain_set INTEGER,
    last_domain_id INTEGER NOT NULL DEFAULT 0,
    last_section_id INTEGER NOT NULL DEFAULT 0,
    pages INTEGER NOT NULL DEFAULT 0,
    sites INTEGER NOT NULL DEFAULT 0,
    sources INTEGER NOT NULL DEFAULT 0,
    page_changes INTEGER NOT NULL DEFAULT 0,
    source_changes INTEGER NOT NULL DEFAULT 0,
    forgotten_change INTEGER NOT NULL DEFAULT 0, -- the last removal that the feed has dropped
    guidance INTEGER NOT NULL DEFAULT 0 -- counts the edits that only a rebuild can complete
);
INSERT INTO state DEFAULT VALUES;

CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    pages INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0,
    built_changes INTEGER NOT NULL DEFAULT 0,
    built_method TEXT,
    tree INTEGER,
    emptied_at REAL
);
CREATE INDEX sites_by_method ON sites (built_method) WHERE built_method IS NOT NULL;
-- A site of under 10 pages has no sections, and so costs a rebuild nothing.
CREATE INDEX changed_sites ON sites (pages)
    WHERE changes > built_changes AND (pages >= 10 OR tree IS NOT NULL);

CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    match_key TEXT NOT NULL,
    site_id INTEGER NOT NULL,
    title TEXT NOT NULL,
    fetched_at REAL NOT NULL,
    digest INTEGER NOT NULL,
    searchable INTEGER, -- as the record had it, so that the page can be extracted again
    normaliser_version INTEGER NOT NULL,
    extractor_version INTEGER NOT NULL
);
CREATE INDEX pages_by_match_key ON pages (match_key);
CREATE INDEX pages_by_site ON pages (site_id);

CREATE TABLE page_contents (
    page_id INTEGER PRIMARY KEY,
    features BLOB NOT NULL,
    html BLOB -- UTF-8, compressed with zstd
);

-- URLs whose latest fetch was no page. With a `redirect`, the URL is an alias of that one.
CREATE TABLE tombstones (
    url TEXT PRIMARY KEY,
    match_key TEXT NOT NULL,
    fetched_at REAL NOT NULL,
    digest INTEGER NOT NULL,
    redirect TEXT,
    deleted INTEGER NOT NULL -- by the operator; such a row never ages out
) WITHOUT ROWID;
CREATE INDEX tombstones_by_match_key ON tombstones (match_key);

-- A hash of each URL and content ever received, by which an undated replay is known.
CREATE TABLE seen (digest INTEGER PRIMARY KEY);

-- The match keys of a page's links to other sites, one a line, if it could be a hub.
CREATE TABLE outside_links (page_id INTEGER PRIMARY KEY, targets TEXT NOT NULL);

CREATE TABLE backlinks (
    cited TEXT NOT NULL, -- both are match keys
    hub TEXT NOT NULL,
    fetched_at REAL NOT NULL, -- of the latest record that reported it
    hub_url TEXT NOT NULL, -- as that record had it
    PRIMARY KEY (cited, hub)
) WITHOUT ROWID;
CREATE INDEX backlinks_by_hub ON backlinks (hub);

-- A source with no pages keeps its row, so that it has the same id if it comes back.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    key_version INTEGER NOT NULL,
    site_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    first_seen REAL NOT NULL,
    pages INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sources_by_site ON sources (site_id);

CREATE TABLE source_pages (
    source_id INTEGER NOT NULL,
    url_hash INTEGER NOT NULL, -- orders a source's pages, whatever their order of arrival
    page_id INTEGER NOT NULL,
    rank INTEGER NOT NULL, -- the form's place in the page's features
    action TEXT NOT NULL,
    addressed_key TEXT,
    PRIMARY KEY (source_id, url_hash, page_id)
) WITHOUT ROWID;
CREATE INDEX sources_by_page ON source_pages (page_id, rank);
CREATE INDEX self_addressed_forms ON source_pages (addressed_key) WHERE addressed_key IS NOT NULL;

-- What a search matches. The rowid is the id of a source that has pages.
CREATE VIRTUAL TABLE source_words USING fts5 (
    site, title, labels, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- The domains that one rebuild found, and what the store held when it began.
CREATE TABLE domain_sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recipe TEXT NOT NULL, -- JSON: the settings that shaped it
    guidance INTEGER NOT NULL,
    sources INTEGER NOT NULL,
    page_changes INTEGER NOT NULL,
    source_changes INTEGER NOT NULL,
    domain_ids TEXT NOT NULL, -- JSON, in the model's order
    model BLOB NOT NULL
);

CREATE TABLE domains (
    domain_set INTEGER NOT NULL,
    id INTEGER NOT NULL,
    label TEXT NOT NULL,
    terms TEXT NOT NULL, -- this and the next two are JSON lists
    field_labels TEXT NOT NULL,
    typical_sources TEXT NOT NULL,
    PRIMARY KEY (domain_set, id)
);

CREATE TABLE assignments (
    domain_set INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    domain_id INTEGER, -- `found`, after the operator's pins and merges
    pinned INTEGER NOT NULL,
    found INTEGER, -- the model's domain; null if the source fits none
    score REAL NOT NULL,
    runner_up INTEGER,
    runner_up_score REAL,
    terms TEXT NOT NULL, -- JSON
    live INTEGER NOT NULL, -- whether it came after the rebuild
    PRIMARY KEY (domain_set, source_id)
) WITHOUT ROWID;
CREATE INDEX assignments_by_domain ON assignments (domain_set, domain_id);

-- The operator's edits, which outlast every generation.

CREATE TABLE domain_names (domain_id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE pins (source_id INTEGER PRIMARY KEY, domain_id INTEGER NOT NULL);

CREATE TABLE declared_domains (domain_id INTEGER PRIMARY KEY, examples TEXT NOT NULL); -- JSON

-- `final_id` ends the chain of merges. A declared domain that was undone is merged into nothing.
CREATE TABLE merges (domain_id INTEGER PRIMARY KEY, into_id INTEGER, final_id INTEGER);

CREATE TABLE domain_events (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    generation INTEGER NOT NULL,
    change TEXT NOT NULL,
    domain_id INTEGER NOT NULL,
    label TEXT NOT NULL,
    other_id INTEGER, -- what it split from, or merged into
    cause TEXT NOT NULL
);
CREATE INDEX events_by_domain ON domain_events (domain_id);

CREATE TABLE source_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL DEFAULT ((julianday('now') - 2440587.5) * 86400),
    generation INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    domain_id INTEGER,
    pinned INTEGER NOT NULL DEFAULT FALSE,
    score REAL,
    cause TEXT NOT NULL
);
CREATE INDEX events_by_source ON source_events (source_id);

-- The sections that one rebuild found in one site.
CREATE TABLE trees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    site_id INTEGER NOT NULL,
    section_ids TEXT NOT NULL, -- JSON, in the model's order
    typical_score REAL NOT NULL DEFAULT 0, -- of the pages that it was built on
    model BLOB NOT NULL
);
CREATE INDEX trees_by_site ON trees (site_id);

CREATE TABLE sections (
    tree INTEGER NOT NULL,
    id INTEGER NOT NULL,
    position INTEGER NOT NULL, -- parents come before their children
    path TEXT NOT NULL, -- JSON ids, from the outermost section to this one
    label TEXT NOT NULL,
    front_page TEXT NOT NULL,
    pattern TEXT,
    PRIMARY KEY (tree, id)
) WITHOUT ROWID;
CREATE INDEX sections_by_id ON sections (id);

CREATE TABLE placements (
    tree INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    section_id INTEGER,
    role TEXT NOT NULL, -- 'live' if it came after the rebuild
    score REAL,
    PRIMARY KEY (tree, page_id)
) WITHOUT ROWID;
CREATE INDEX placements_by_section ON placements (tree, section_id);

-- Rejected records.
CREATE TABLE dead_letters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL UNIQUE,
    received_at REAL NOT NULL,
    fetched_at REAL,
    inlet TEXT NOT NULL,
    position TEXT NOT NULL,
    url TEXT,
    reason TEXT NOT NULL,
    is_native INTEGER NOT NULL, -- it was read, and is kept in Formgrove's own format
    size INTEGER NOT NULL,
    record BLOB -- compressed with zstd
);

CREATE TABLE dead_letter_counts (
    letters INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    dropped INTEGER NOT NULL
);
INSERT INTO dead_letter_counts VALUES (0, 0, 0);

-- Filled and emptied to learn whether a full disk has room again.
CREATE TABLE write_probe (filler BLOB);

-- Counts are kept as rows change, since counting a large table takes seconds.

CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
    UPDATE sites SET pages = pages + 1, changes = changes + 1 WHERE id = new.site_id;
    UPDATE state SET pages = pages + 1, page_changes = page_changes + 1;
END;

CREATE TRIGGER page_replaced AFTER UPDATE OF digest ON pages BEGIN
    UPDATE sites SET changes = changes + 1 WHERE id = new.site_id;
    UPDATE state SET page_changes = page_changes + 1;
END;

CREATE TRIGGER page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM page_contents WHERE page_id = old.id;
    DELETE FROM outside_links WHERE page_id = old.id;
    DELETE FROM source_pages WHERE page_id = old.id;
    DELETE FROM placements
        WHERE tree = (SELECT tree FROM sites WHERE id = old.site_id) AND page_id = old.id;
    UPDATE sites SET pages = pages - 1, changes = changes + 1 WHERE id = old.site_id;
    UPDATE state SET pages = pages - 1, page_changes = page_changes + 1;
END;

CREATE TRIGGER site_came_or_went AFTER UPDATE OF pages ON sites
WHEN (old.pages = 0) != (new.pages = 0) BEGIN
    UPDATE state SET sites = sites + iif(new.pages, 1, -1);
    UPDATE sites SET emptied_at = (julianday('now') - 2440587.5) * 86400
        WHERE id = new.id AND new.pages = 0;
END;

CREATE TRIGGER source_page_added AFTER INSERT ON source_pages BEGIN
    UPDATE sources SET pages = pages + 1 WHERE id = new.source_id;
END;

CREATE TRIGGER source_page_removed AFTER DELETE ON source_pages BEGIN
    UPDATE sources SET pages = pages - 1 WHERE id = old.source_id;
END;

CREATE TRIGGER source_came_or_went AFTER UPDATE OF pages ON sources
WHEN (old.pages = 0) != (new.pages = 0) BEGIN
    UPDATE state SET sources = sources + iif(new.pages, 1, -1), source_changes = source_changes + 1;
    DELETE FROM assignments
        WHERE domain_set = (SELECT domain_set FROM state) AND source_id = new.id AND new.pages = 0;
END;

CREATE TRIGGER source_unlisted AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    DELETE FROM source_words WHERE rowid = new.id;
END;

CREATE TRIGGER letter_added AFTER INSERT ON dead_letters BEGIN
    UPDATE dead_letter_counts SET letters = letters + 1, bytes = bytes + new.size;
END;

CREATE TRIGGER letter_removed AFTER DELETE ON dead_letters BEGIN
    UPDATE dead_letter_counts SET letters = letters - 1, bytes = bytes - old.size;
END;

CREATE TRIGGER backlink_removed AFTER DELETE ON backlinks BEGIN
    UPDATE state SET page_changes = page_changes + 1;
END;

-- How far each watched file has been read. A path is bytes, since it need not be valid text.
CREATE TABLE watched_files (
    path BLOB PRIMARY KEY,
    position TEXT NOT NULL
) WITHOUT ROWID;

-- A source's history between rebuilds.

CREATE TRIGGER history_trimmed AFTER INSERT ON source_events BEGIN
    DELETE FROM source_events WHERE id = (SELECT id FROM source_events
        WHERE source_id = new.source_id ORDER BY id DESC LIMIT 1 OFFSET 100);
END;

CREATE TRIGGER source_forgotten AFTER DELETE ON sources BEGIN
    DELETE FROM source_events WHERE source_id = old.id;
END;

CREATE TRIGGER source_assigned AFTER INSERT ON assignments
WHEN new.live AND new.domain_set = (SELECT domain_set FROM state) BEGIN
    INSERT INTO source_events (generation, source_id, domain_id, pinned, score, cause)
    SELECT generation, new.source_id, new.domain_id, new.pinned, new.score, 'arrival' FROM state;
END;

CREATE TRIGGER source_steered AFTER UPDATE OF domain_id, pinned ON assignments
WHEN new.domain_set = (SELECT domain_set FROM state) BEGIN
    INSERT INTO source_events (generation, source_id, domain_id, pinned, score, cause)
    SELECT generation, new.source_id, new.domain_id, new.pinned, new.score, 'operator' FROM state;
END;

CREATE TRIGGER source_removed AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    INSERT INTO source_events (generation, source_id, cause)
    SELECT generation, new.id, 'removal' FROM state;
END;

-- Drift. Every table is bounded but `site_fit`, which has a row for each site with sections.

CREATE TABLE drift_state (
    last_source INTEGER NOT NULL DEFAULT 0, -- the last one offered to the detector
    counted INTEGER NOT NULL DEFAULT 0,
    alarm_at INTEGER,
    reading BLOB, -- JSON: the latest
    movements TEXT -- JSON: each domain's id, and how far the last rebuild moved its centroid
);
INSERT INTO drift_state DEFAULT VALUES;

CREATE TABLE drift_arrivals (source_id INTEGER PRIMARY KEY, record BLOB NOT NULL);

CREATE TABLE drift_points (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    sources INTEGER NOT NULL,
    share_shift REAL NOT NULL,
    unassigned_share REAL NOT NULL,
    similarity_fall REAL NOT NULL,
    rising_terms REAL NOT NULL,
    evidence REAL NOT NULL,
    drifting INTEGER NOT NULL
);

CREATE TABLE drift_episodes (
    id INTEGER PRIMARY KEY,
    started_at REAL NOT NULL,
    ended_at REAL,
    first_source INTEGER NOT NULL, -- the one that raised the alarm
    last_source INTEGER, -- this and the next three are from the reading with most evidence
    evidence REAL NOT NULL DEFAULT 0,
    reading BLOB, -- JSON
    labels TEXT, -- JSON: of the domains that it names
    rebuilt_in INTEGER
);

CREATE TABLE drift_rebuilds (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    sources INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    churn REAL NOT NULL,
    largest_movement REAL NOT NULL,
    last_source INTEGER NOT NULL -- the newest that it clustered
);
CREATE INDEX events_by_generation ON domain_events (generation);

CREATE TABLE site_fit (
    site_id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    pages INTEGER NOT NULL,
    fit REAL NOT NULL,
    score REAL NOT NULL
);
CREATE INDEX fit_by_time ON site_fit (at);

CREATE TRIGGER arrival_removed AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    DELETE FROM drift_arrivals WHERE source_id = new.id;
END;

CREATE TRIGGER fit_removed AFTER UPDATE OF pages ON sites WHEN new.pages = 0 BEGIN
    DELETE FROM site_fit WHERE site_id = new.id;
END;

-- The change feed: the latest change of each page.

CREATE TABLE changes (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    at REAL NOT NULL,
    generation INTEGER NOT NULL,
    entry BLOB -- MessagePack; null for a removal
);
CREATE INDEX removals ON changes (at) WHERE entry IS NULL;

-- Which run of the daemon wrote the changes from `first` on.
CREATE TABLE change_runs (first INTEGER PRIMARY KEY, run TEXT NOT NULL);

-- The cursor up to which Kafka has acknowledged the feed.
CREATE TABLE change_topics (
    topic TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    start INTEGER NOT NULL,
    run TEXT NOT NULL
);

-- What may differ from the feed: single pages, and those of a site, a source or every source.
CREATE TABLE touched_pages (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE);

CREATE TABLE touched_groups (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    key INTEGER NOT NULL,
    after INTEGER -- how far it has been compared. If touched again meanwhile, it gets another row.
);
CREATE UNIQUE INDEX waiting_groups ON touched_groups (kind, key) WHERE after IS NULL;

CREATE TRIGGER touch_new_page AFTER INSERT ON pages BEGIN
    INSERT INTO touched_pages (url) VALUES (new.url) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_removed_page AFTER DELETE ON pages BEGIN
    INSERT INTO touched_pages (url) VALUES (old.url) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_new_form AFTER INSERT ON source_pages BEGIN
    INSERT INTO touched_pages (url) SELECT url FROM pages WHERE id = new.page_id
        ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_moved_form AFTER UPDATE OF rank ON source_pages WHEN new.rank != old.rank BEGIN
    INSERT INTO touched_pages (url) SELECT url FROM pages WHERE id = new.page_id
        ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_removed_form AFTER DELETE ON source_pages BEGIN
    INSERT INTO touched_pages (url) SELECT url FROM pages WHERE id = old.page_id
        ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_steered_source AFTER UPDATE OF domain_id, pinned ON assignments
WHEN new.domain_set = (SELECT domain_set FROM state) BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('source', new.source_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_rebuilt_site AFTER UPDATE OF tree ON sites WHEN new.tree IS NOT old.tree BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('site', new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_rebuilt_domains AFTER UPDATE OF domain_set ON state BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('searchable', 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_named_domain AFTER INSERT ON domain_names BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('searchable', 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_unnamed_domain AFTER DELETE ON domain_names BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('searchable', 0) ON CONFLICT DO NOTHING;
END;
