-- The tables of a new store, by subject, and then the triggers on each.
-- Times are seconds since the epoch. Ids that users see are never reused.

-- ## The store as a whole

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
    guidance INTEGER NOT NULL DEFAULT 0, -- counts the edits that only a rebuild can complete
    encoder_id TEXT, -- of the model that made every stored meaning
    encoder_name TEXT, -- as `--model` gave it
    -- Whether the process that last wrote the store works off the backlog.
    awaits_meaning INTEGER NOT NULL DEFAULT FALSE,
    encoder_problem TEXT, -- why that process has no model
    meanings INTEGER NOT NULL DEFAULT 0,
    meaning_backlog INTEGER NOT NULL DEFAULT 0,
    -- The extractor for which `outdated_pages` was last filled.
    extractor_version INTEGER NOT NULL DEFAULT 2,
    forgotten_source_change INTEGER NOT NULL DEFAULT 0,
    last_attribute_id INTEGER NOT NULL DEFAULT 0,
    rebuild_problem TEXT, -- the rebuilds that failed when last tried
    -- Whether an older release has used this store, and so left its positions with Kafka.
    predates_kafka_positions INTEGER NOT NULL DEFAULT FALSE,
    -- Whether the search indexes or the write-ahead log may still hold the text of deleted pages.
    holds_deleted_text INTEGER NOT NULL DEFAULT FALSE
);
INSERT INTO state DEFAULT VALUES;

-- Filled and emptied to learn whether a full disk has room again.
CREATE TABLE write_probe (filler BLOB);

-- How far each Kafka partition has been read. It moves in the transaction that stores the pages.
CREATE TABLE kafka_positions (
    consumer_group TEXT NOT NULL,
    topic TEXT NOT NULL,
    partition INTEGER NOT NULL,
    next_offset INTEGER NOT NULL,
    checksum TEXT NOT NULL, -- of the message before that offset
    PRIMARY KEY (consumer_group, topic, partition)
) WITHOUT ROWID;

-- How far each watched file has been read. A path is bytes, since it need not be valid text.
CREATE TABLE watched_files (
    path BLOB PRIMARY KEY,
    position TEXT NOT NULL
) WITHOUT ROWID;

-- ## Pages

CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    pages INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 0,
    built_changes INTEGER NOT NULL DEFAULT 0,
    built_method TEXT,
    tree INTEGER,
    emptied_at REAL,
    sources INTEGER NOT NULL DEFAULT 0,
    -- Whether a form was turned away for the site's number of sources. Losing a source clears it.
    is_trap INTEGER NOT NULL DEFAULT FALSE
);
CREATE INDEX sites_by_method ON sites (built_method) WHERE built_method IS NOT NULL;
-- A site of under 10 pages has no sections, and so costs a rebuild nothing.
CREATE INDEX changed_sites ON sites (pages)
    WHERE changes > built_changes AND (pages >= 10 OR tree IS NOT NULL);
CREATE INDEX traps ON sites (name) WHERE is_trap;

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
    extractor_version INTEGER NOT NULL,
    opensearch TEXT,
    -- When the crawler last found the page unchanged, by a 304, a revisit or an undated copy.
    -- It keeps the page from ageing out, and has no say in which of two fetches wins.
    confirmed_at REAL NOT NULL DEFAULT 0,
    site_name TEXT NOT NULL DEFAULT '',
    description TEXT NOT NULL DEFAULT '',
    -- Of the latest fetch that brought no page, such as a 304 or a 503.
    other_status INTEGER,
    other_status_at REAL NOT NULL DEFAULT 0
);
CREATE INDEX pages_by_match_key ON pages (match_key);
CREATE INDEX pages_by_site ON pages (site_id);
CREATE INDEX pages_by_shortness ON pages (site_id, length(url), url);

CREATE TABLE page_contents (
    page_id INTEGER PRIMARY KEY,
    features BLOB NOT NULL,
    html BLOB -- UTF-8, compressed with zstd
);

-- Pages to extract again. One without HTML waits for its next fetch.
CREATE TABLE outdated_pages (page_id INTEGER PRIMARY KEY, has_html INTEGER NOT NULL);
CREATE INDEX outdated_pages_by_html ON outdated_pages (has_html);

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
CREATE TABLE seen (
    digest INTEGER PRIMARY KEY,
    received_at INTEGER
);

-- URLs whose latest fetch gave something other than the page, such as a bot check. The page stays.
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

-- ## Crawls

CREATE TABLE crawls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    target_words TEXT,
    target_topic INTEGER,
    pages INTEGER NOT NULL DEFAULT 0,
    fetches INTEGER NOT NULL DEFAULT 0, -- of pages, less replays
    new_sources INTEGER NOT NULL DEFAULT 0,
    active_at REAL NOT NULL,
    harvest REAL,
    measured INTEGER -- a count of the changes that `harvest` takes in; null if it is due
);
CREATE INDEX crawls_by_activity ON crawls (active_at);

-- A page belongs to each crawl that has fetched it.
CREATE TABLE crawl_pages (
    page_id INTEGER NOT NULL,
    crawl_id INTEGER NOT NULL,
    fetch INTEGER NOT NULL, -- the crawl's count of fetches at its latest of this page
    new_source INTEGER, -- one that this fetch was the first to show
    PRIMARY KEY (page_id, crawl_id)
) WITHOUT ROWID;
CREATE INDEX pages_by_crawl ON crawl_pages (crawl_id, fetch);

CREATE TABLE harvests (
    crawl_id INTEGER NOT NULL,
    fetches INTEGER NOT NULL,
    at REAL NOT NULL,
    harvest REAL NOT NULL,
    PRIMARY KEY (crawl_id, fetches)
) WITHOUT ROWID;

-- ## Sources

-- A source with no pages keeps its row, so that it has the same id if it comes back.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    key_version INTEGER NOT NULL,
    site_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    first_seen REAL NOT NULL,
    pages INTEGER NOT NULL DEFAULT 0,
    -- A source's meaning and language come from its front page, the one with the shortest URL.
    -- Once that page is removed it is null, until the source is next encoded.
    front_page INTEGER,
    language TEXT,
    -- A source that turned out to be another keeps its row and its key, and they lead to that one.
    successor INTEGER,
    -- JSON, once its pages have shown that a field's name changes: the names that don't.
    lasting_names TEXT,
    last_seen REAL NOT NULL DEFAULT 0,
    -- Which of a database's language, mobile or mirror copies this id was given to.
    copy_rank INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sources_by_site ON sources (site_id);
CREATE INDEX sources_by_successor ON sources (successor) WHERE successor IS NOT NULL;
-- With these, `forms_by_kind` and `assignments_by_score`, a filter needn't look at every source.
CREATE INDEX sources_by_language ON sources (language);
CREATE INDEX sources_by_age ON sources (first_seen);
CREATE INDEX sources_by_sighting ON sources (last_seen);
CREATE INDEX sources_by_kind ON sources (kind);

CREATE TABLE source_pages (
    source_id INTEGER NOT NULL,
    url_hash INTEGER NOT NULL, -- orders a source's pages, whatever their order of arrival
    page_id INTEGER NOT NULL,
    rank INTEGER NOT NULL, -- the form's place in the page's features
    action TEXT NOT NULL,
    addressed_key TEXT,
    -- These four are null if an older extractor read the page.
    kind TEXT,
    access TEXT,
    origin TEXT,
    url_template TEXT,
    -- A source is shown by its first row in this index. See `preference_of`.
    preference INTEGER NOT NULL DEFAULT 3,
    page_site INTEGER NOT NULL DEFAULT 0,
    caption TEXT NOT NULL DEFAULT '', -- what tells the form from the site's others
    PRIMARY KEY (source_id, url_hash, page_id)
) WITHOUT ROWID;
CREATE INDEX sources_by_page ON source_pages (page_id, rank);
CREATE INDEX self_addressed_forms ON source_pages (addressed_key) WHERE addressed_key IS NOT NULL;
CREATE INDEX shown_forms ON source_pages (source_id, preference, url_hash);
CREATE INDEX forms_by_kind ON source_pages (kind, access);

CREATE TABLE source_families (
    family TEXT NOT NULL,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (family, source_id)
) WITHOUT ROWID;
CREATE INDEX families_by_source ON source_families (source_id);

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
    queued_at REAL NOT NULL DEFAULT ((julianday('now') - 2440587.5) * 86400),
    -- A source's meaning takes in the titles of its site's 8 shortest URLs, and follows them.
    -- While only those have changed, the meaning that it has still serves.
    only_titles INTEGER NOT NULL DEFAULT FALSE
);

-- Inserting a row here runs the trigger `site_retitled`, which three others share.
CREATE VIEW retitled_pages (site_id, url) AS SELECT NULL, NULL;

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

-- ## Topics

-- The domains that one rebuild found, and what the store held when it began.
CREATE TABLE domain_sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recipe TEXT NOT NULL, -- JSON: the settings that shaped it
    guidance INTEGER NOT NULL,
    sources INTEGER NOT NULL,
    page_changes INTEGER NOT NULL,
    source_changes INTEGER NOT NULL,
    domain_ids TEXT NOT NULL, -- JSON, in the model's order
    model BLOB NOT NULL,
    encoder_id TEXT -- null if they were found by words alone
);

-- Every topic of the tree.
CREATE TABLE domains (
    domain_set INTEGER NOT NULL,
    id INTEGER NOT NULL,
    label TEXT NOT NULL,
    terms TEXT NOT NULL, -- this and the next two are JSON lists
    field_labels TEXT NOT NULL,
    typical_sources TEXT NOT NULL,
    level TEXT NOT NULL DEFAULT 'domain', -- or 'broad' or 'narrow'
    path TEXT NOT NULL DEFAULT '[]', -- JSON ids, the broadest first
    within_domain INTEGER, -- itself, or the one above; null if broad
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
    -- The source's meaning when it was assigned, and a JSON list of members near it.
    meaning_id INTEGER,
    members TEXT NOT NULL DEFAULT '[]',
    -- A copy of the source's, so that a domain's mix is counted from the index alone.
    language TEXT,
    -- The narrowest topic of a source: by the model, without declared topics, and after all edits.
    matched_topic INTEGER,
    natural_topic INTEGER,
    topic_id INTEGER,
    PRIMARY KEY (domain_set, source_id)
) WITHOUT ROWID;
CREATE INDEX assignments_by_domain ON assignments (domain_set, domain_id);
CREATE INDEX assignments_by_topic ON assignments (domain_set, topic_id, language);
CREATE INDEX assignments_by_score ON assignments (domain_set, score);

CREATE TABLE attributes (
    domain_set INTEGER NOT NULL,
    domain_id INTEGER NOT NULL,
    schema BLOB NOT NULL, -- MessagePack
    weights BLOB NOT NULL, -- MessagePack: its sources at the rebuild, and how many each stands for
    PRIMARY KEY (domain_set, domain_id)
);

-- For an id that has ended, the domain that then had most of its sources.
CREATE TABLE successors (topic_id INTEGER PRIMARY KEY, successor INTEGER NOT NULL);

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
CREATE INDEX events_by_generation ON domain_events (generation);

-- ## The operator's edits, which outlast every generation

CREATE TABLE domain_names (domain_id INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- A domain with no name shows that of one that was merged into it.
CREATE VIEW shown_names (domain_id, name) AS
    SELECT domain_id, name FROM domain_names
    UNION ALL SELECT final_id, name FROM (
        SELECT final_id, name, min(domain_id) FROM merges JOIN domain_names USING (domain_id)
        WHERE final_id NOT IN (SELECT domain_id FROM domain_names) GROUP BY final_id);

CREATE TABLE pins (source_id INTEGER PRIMARY KEY, domain_id INTEGER NOT NULL);

-- The forms of rejected sources and blocked sites, as they would stand in `source_pages`.
CREATE TABLE unlisted_pages (
    source_id INTEGER NOT NULL,
    url_hash INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    action TEXT NOT NULL,
    addressed_key TEXT,
    kind TEXT,
    access TEXT,
    origin TEXT,
    url_template TEXT,
    preference INTEGER NOT NULL,
    page_site INTEGER NOT NULL,
    caption TEXT NOT NULL,
    PRIMARY KEY (source_id, url_hash, page_id)
) WITHOUT ROWID;
CREATE INDEX unlisted_by_page ON unlisted_pages (page_id);

CREATE TABLE rejections (source_id INTEGER PRIMARY KEY);

CREATE TABLE blocks (site TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE declared_domains (domain_id INTEGER PRIMARY KEY, examples TEXT NOT NULL); -- JSON

-- Declared domains that gather their sources by a name. Each is in `declared_domains` too.
CREATE TABLE topics (
    domain_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL, -- as declared; renaming the domain changes only its label
    description TEXT NOT NULL,
    from_file INTEGER NOT NULL,
    meaning BLOB
);

-- `final_id` ends the chain of merges. A declared domain that was undone is merged into nothing.
CREATE TABLE merges (domain_id INTEGER PRIMARY KEY, into_id INTEGER, final_id INTEGER);

-- The sources that a topic had when it was edited. Its id, and so the edit, follows them.
CREATE TABLE anchors (
    topic_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (topic_id, source_id)
) WITHOUT ROWID;
CREATE INDEX anchors_by_source ON anchors (source_id);

-- ## Sections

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

-- The section that has most of an ended one's pages.
CREATE TABLE ended_sections (id INTEGER PRIMARY KEY, successor INTEGER NOT NULL);
CREATE INDEX ended_sections_by_successor ON ended_sections (successor);

CREATE TABLE placements (
    tree INTEGER NOT NULL,
    page_id INTEGER NOT NULL,
    section_id INTEGER,
    role TEXT NOT NULL, -- 'live' if it came after the rebuild
    score REAL,
    PRIMARY KEY (tree, page_id)
) WITHOUT ROWID;
CREATE INDEX placements_by_section ON placements (tree, section_id);

-- How many of a section's own pages show each source. The source 0 stands for any page.
CREATE TABLE section_counts (
    tree INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    section_id INTEGER NOT NULL,
    pages INTEGER NOT NULL,
    PRIMARY KEY (tree, source_id, section_id)
) WITHOUT ROWID;

-- What `section_counts` must hold.
CREATE VIEW true_section_counts AS
    SELECT tree, 0 AS source_id, section_id, count(*) AS pages FROM placements
        WHERE section_id GROUP BY tree, section_id
    UNION ALL SELECT tree, source_id, section_id, count(*) FROM placements
        JOIN source_pages USING (page_id) WHERE section_id GROUP BY tree, source_id, section_id;

-- ## Searching

-- Text is folded before it is indexed. The marks that are left, as in Thai, tell words apart.

-- The rowid is the id of a source that has pages.
CREATE VIRTUAL TABLE source_words USING fts5 (
    site, title, labels, tokenize = "porter unicode61 categories 'L* N* M* Co'"
);

-- The rowid is a page's id.
CREATE VIRTUAL TABLE page_words USING fts5 (
    title, tokenize = "porter unicode61 categories 'L* N* M* Co'"
);

-- The rowid is the id of a section that is serving.
CREATE VIRTUAL TABLE section_words USING fts5 (
    label, tokenize = "porter unicode61 categories 'L* N* M* Co'"
);

CREATE TABLE unindexed_sources (source_id INTEGER PRIMARY KEY);

-- Indexing waits for the commit, since FTS5 writes a new segment at each savepoint.
CREATE TABLE unindexed_pages (page_id INTEGER PRIMARY KEY);

-- ## Drift. Every table is bounded but `site_fit`, which has a row for each site with sections

CREATE TABLE drift_state (
    last_source INTEGER NOT NULL DEFAULT 0, -- the last one offered to the detector
    counted INTEGER NOT NULL DEFAULT 0,
    alarm_at INTEGER,
    reading BLOB, -- JSON: the latest
    movements TEXT, -- JSON: each domain's id, and how far the last rebuild moved its centroid
    settled TEXT NOT NULL DEFAULT '[]' -- JSON: the detector's runs of sources that count as normal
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
    rebuilt_in INTEGER,
    crawl TEXT -- the one that brought most of its examples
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

CREATE TABLE site_fit (
    site_id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    pages INTEGER NOT NULL,
    fit REAL NOT NULL,
    score REAL NOT NULL
);
CREATE INDEX fit_by_time ON site_fit (at);

-- ## The change feeds, which hold the latest change of each page and of each source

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

-- Triggers keep the counts, since counting a large table takes seconds. They also delete what
-- belongs to a deleted row, and queue work for the encoder, the search index and the feeds.

-- ## Triggers on `state`

CREATE TRIGGER touch_rebuilt_domains AFTER UPDATE OF domain_set ON state BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('searchable', 0) ON CONFLICT DO NOTHING;
END;

-- ## Triggers on `sites`

CREATE TRIGGER site_came_or_went AFTER UPDATE OF pages ON sites
WHEN (old.pages = 0) != (new.pages = 0) BEGIN
    UPDATE state SET sites = sites + iif(new.pages, 1, -1);
    UPDATE sites SET emptied_at = (julianday('now') - 2440587.5) * 86400
        WHERE id = new.id AND new.pages = 0;
END;

CREATE TRIGGER fit_removed AFTER UPDATE OF pages ON sites WHEN new.pages = 0 BEGIN
    DELETE FROM site_fit WHERE site_id = new.id;
END;

CREATE TRIGGER touch_rebuilt_site AFTER UPDATE OF tree ON sites WHEN new.tree IS NOT old.tree BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('site', new.id) ON CONFLICT DO NOTHING;
END;

-- ## Triggers on `pages`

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

CREATE TRIGGER touch_new_page AFTER INSERT ON pages BEGIN
    INSERT INTO touched_pages (url) VALUES (new.url) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_removed_page AFTER DELETE ON pages BEGIN
    INSERT INTO touched_pages (url) VALUES (old.url) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER outdated_page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM outdated_pages WHERE page_id = old.id;
END;

CREATE TRIGGER title_added AFTER INSERT ON pages WHEN new.title != '' BEGIN
    INSERT INTO unindexed_pages VALUES (new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER title_changed AFTER UPDATE OF title ON pages WHEN new.title != old.title BEGIN
    INSERT INTO unindexed_pages VALUES (new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER title_removed AFTER DELETE ON pages BEGIN
    INSERT INTO unindexed_pages VALUES (old.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER site_title_added AFTER INSERT ON pages BEGIN
    INSERT INTO retitled_pages VALUES (new.site_id, new.url);
END;

CREATE TRIGGER site_title_changed AFTER UPDATE OF title ON pages WHEN new.title != old.title BEGIN
    INSERT INTO retitled_pages VALUES (new.site_id, new.url);
END;

CREATE TRIGGER site_title_removed AFTER DELETE ON pages BEGIN
    INSERT INTO retitled_pages VALUES (old.site_id, old.url);
END;

-- A confirmation within the hour doesn't count, so that a replay changes no answer.
CREATE TRIGGER page_seen AFTER UPDATE OF fetched_at, confirmed_at ON pages BEGIN
    UPDATE sources SET last_seen = max(new.fetched_at, new.confirmed_at)
        WHERE id IN (SELECT source_id FROM source_pages WHERE page_id = new.id)
        AND last_seen < max(new.fetched_at, new.confirmed_at - 3600);
END;

CREATE TRIGGER unlisted_page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM unlisted_pages WHERE page_id = old.id;
END;

CREATE TRIGGER crawled_page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM crawl_pages WHERE page_id = old.id;
END;

-- ## Triggers on `crawl_pages`

CREATE TRIGGER crawl_grew AFTER INSERT ON crawl_pages BEGIN
    UPDATE crawls SET pages = pages + 1 WHERE id = new.crawl_id;
END;

CREATE TRIGGER crawl_shrank AFTER DELETE ON crawl_pages BEGIN
    UPDATE crawls SET pages = pages - 1 WHERE id = old.crawl_id;
END;

-- ## Triggers on `withheld`

CREATE TRIGGER withheld_added AFTER INSERT ON withheld BEGIN
    INSERT INTO withheld_counts VALUES (new.site, new.cause, 1)
        ON CONFLICT DO UPDATE SET urls = urls + 1;
END;

CREATE TRIGGER withheld_removed AFTER DELETE ON withheld BEGIN
    UPDATE withheld_counts SET urls = urls - 1 WHERE site = old.site AND cause = old.cause;
    DELETE FROM withheld_counts WHERE site = old.site AND cause = old.cause AND urls = 0;
END;

-- ## Triggers on `backlinks`

CREATE TRIGGER backlink_removed AFTER DELETE ON backlinks BEGIN
    UPDATE state SET page_changes = page_changes + 1;
END;

-- ## Triggers on `dead_letters`

CREATE TRIGGER letter_added AFTER INSERT ON dead_letters BEGIN
    UPDATE dead_letter_counts SET letters = letters + 1, bytes = bytes + new.size;
END;

CREATE TRIGGER letter_removed AFTER DELETE ON dead_letters BEGIN
    UPDATE dead_letter_counts SET letters = letters - 1, bytes = bytes - old.size;
END;

-- ## Triggers on `sources`

CREATE TRIGGER source_came_or_went AFTER UPDATE OF pages ON sources
WHEN (old.pages = 0) != (new.pages = 0) BEGIN
    UPDATE state SET sources = sources + iif(new.pages, 1, -1), source_changes = source_changes + 1;
    DELETE FROM assignments
        WHERE domain_set = (SELECT domain_set FROM state) AND source_id = new.id AND new.pages = 0;
END;

CREATE TRIGGER source_unlisted AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    DELETE FROM source_words WHERE rowid = new.id;
END;

CREATE TRIGGER source_forgotten AFTER DELETE ON sources BEGIN
    DELETE FROM source_events WHERE source_id = old.id;
END;

CREATE TRIGGER source_removed AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    INSERT INTO source_events (generation, source_id, cause)
    SELECT generation, new.id, 'removal' FROM state;
END;

CREATE TRIGGER arrival_removed AFTER UPDATE OF pages ON sources WHEN new.pages = 0 BEGIN
    DELETE FROM drift_arrivals WHERE source_id = new.id;
END;

CREATE TRIGGER language_changed AFTER UPDATE OF language ON sources
WHEN new.language IS NOT old.language BEGIN
    UPDATE assignments SET language = new.language
        WHERE domain_set IN (SELECT id FROM domain_sets) AND source_id = new.id;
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

CREATE TRIGGER family_member_forgotten AFTER DELETE ON sources BEGIN
    DELETE FROM source_families WHERE source_id = old.id;
    DELETE FROM source_families WHERE source_id IN (SELECT id FROM sources WHERE successor = old.id);
    DELETE FROM sources WHERE successor = old.id;
END;

CREATE TRIGGER site_gained_or_lost_a_source AFTER UPDATE OF pages ON sources
WHEN (old.pages = 0) != (new.pages = 0) BEGIN
    UPDATE sites SET sources = sources + iif(new.pages, 1, -1), is_trap = is_trap AND new.pages
        WHERE id = new.site_id;
END;

CREATE TRIGGER touch_altered_source AFTER UPDATE OF kind, lasting_names, language, successor
ON sources WHEN (old.kind, old.lasting_names, old.language, old.successor)
    IS NOT (new.kind, new.lasting_names, new.language, new.successor) BEGIN
    INSERT INTO touched_sources (kind, key) VALUES ('form', new.id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER source_changed_site AFTER UPDATE OF site_id ON sources WHEN new.pages BEGIN
    UPDATE sites SET sources = sources + iif(id = new.site_id, 1, -1)
        WHERE id IN (old.site_id, new.site_id);
END;

-- ## Triggers on `source_pages`

CREATE TRIGGER source_page_added AFTER INSERT ON source_pages BEGIN
    UPDATE sources SET pages = pages + 1 WHERE id = new.source_id;
END;

CREATE TRIGGER source_page_removed AFTER DELETE ON source_pages BEGIN
    UPDATE sources SET pages = pages - 1 WHERE id = old.source_id;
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


-- Finding the next one here would make deleting a large site quadratic.
CREATE TRIGGER front_page_removed AFTER DELETE ON source_pages BEGIN
    UPDATE sources SET front_page = NULL WHERE id = old.source_id AND front_page = old.page_id;
END;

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

CREATE TRIGGER placed_form_added AFTER INSERT ON source_pages BEGIN
    INSERT INTO section_counts SELECT tree, new.source_id, section_id, 1
        FROM trees CROSS JOIN placements ON tree = trees.id
        WHERE site_id = new.page_site AND page_id = new.page_id AND section_id
        ON CONFLICT DO UPDATE SET pages = pages + 1;
END;

CREATE TRIGGER placed_form_removed AFTER DELETE ON source_pages BEGIN
    UPDATE section_counts SET pages = pages - 1 WHERE (tree, source_id, section_id) IN (
        SELECT tree, old.source_id, section_id FROM trees CROSS JOIN placements ON tree = trees.id
        WHERE site_id = old.page_site AND page_id = old.page_id);
END;

CREATE TRIGGER front_page_offered AFTER INSERT ON source_pages BEGIN
    UPDATE sources SET front_page = new.page_id WHERE id = new.source_id AND (
        (SELECT new.preference >> 2, length(url), url FROM pages WHERE id = new.page_id)
            < (SELECT preference >> 2, length(url), url FROM pages
                CROSS JOIN source_pages INDEXED BY sources_by_page ON page_id = pages.id
                WHERE pages.id = front_page AND source_id = new.source_id)
        OR NOT EXISTS
            (SELECT 1 FROM source_pages WHERE source_id = new.source_id AND page_id != new.page_id));
    UPDATE sources SET last_seen = max(last_seen,
        (SELECT max(fetched_at, confirmed_at) FROM pages WHERE id = new.page_id))
        WHERE id = new.source_id;
END;

-- ## Triggers on `meanings`

CREATE TRIGGER meaning_added AFTER INSERT ON meanings BEGIN
    UPDATE state SET meanings = meanings + 1;
END;

CREATE TRIGGER meaning_removed AFTER DELETE ON meanings BEGIN
    UPDATE state SET meanings = meanings - 1;
END;

-- ## Triggers on `meaning_backlog`

CREATE TRIGGER backlog_grew AFTER INSERT ON meaning_backlog BEGIN
    UPDATE state SET meaning_backlog = meaning_backlog + 1;
END;

CREATE TRIGGER backlog_shrank AFTER DELETE ON meaning_backlog BEGIN
    UPDATE state SET meaning_backlog = meaning_backlog - 1;
END;

-- ## Triggers on `retitled_pages`

CREATE TRIGGER site_retitled INSTEAD OF INSERT ON retitled_pages
WHEN (SELECT sources FROM sites WHERE id = new.site_id) AND NOT EXISTS (
    SELECT 1 FROM (SELECT url FROM pages WHERE site_id = new.site_id
        ORDER BY length(url), url LIMIT 1 OFFSET 7)
    WHERE (length(url), url) < (length(new.url), new.url)
) BEGIN
    INSERT INTO meaning_backlog (source_id, only_titles) SELECT id, TRUE FROM sources
        WHERE site_id = new.site_id AND pages
        AND NOT EXISTS (SELECT 1 FROM meaning_backlog WHERE source_id = sources.id);
END;

-- ## Triggers on `source_events`

CREATE TRIGGER history_trimmed AFTER INSERT ON source_events BEGIN
    DELETE FROM source_events WHERE id = (SELECT id FROM source_events
        WHERE source_id = new.source_id ORDER BY id DESC LIMIT 1 OFFSET 100);
END;

-- ## Triggers on `domain_sets`

CREATE TRIGGER domain_set_removed AFTER DELETE ON domain_sets BEGIN
    DELETE FROM attributes WHERE domain_set = old.id;
END;

-- ## Triggers on `assignments`

CREATE TRIGGER source_steered AFTER UPDATE OF domain_id, pinned ON assignments
WHEN new.domain_set = (SELECT domain_set FROM state) BEGIN
    INSERT INTO source_events (generation, source_id, domain_id, pinned, score, cause)
    SELECT generation, new.source_id, new.domain_id, new.pinned, new.score, 'operator' FROM state;
END;

CREATE TRIGGER touch_steered_source AFTER UPDATE OF domain_id, pinned ON assignments
WHEN new.domain_set = (SELECT domain_set FROM state) BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('source', new.source_id) ON CONFLICT DO NOTHING;
END;

-- ## Triggers on `domain_names`

CREATE TRIGGER touch_named_domain AFTER INSERT ON domain_names BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', coalesce(
        (SELECT final_id FROM merges WHERE domain_id = new.domain_id), new.domain_id))
        ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_unnamed_domain AFTER DELETE ON domain_names BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', coalesce(
        (SELECT final_id FROM merges WHERE domain_id = old.domain_id), old.domain_id))
        ON CONFLICT DO NOTHING;
END;

-- ## Triggers on `merges`

CREATE TRIGGER touch_merged_domain AFTER INSERT ON merges WHEN new.final_id BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', new.final_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_separated_domain AFTER DELETE ON merges WHEN old.final_id BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', old.final_id) ON CONFLICT DO NOTHING;
END;

-- ## Triggers on `trees`

CREATE TRIGGER tree_removed AFTER DELETE ON trees BEGIN
    DELETE FROM section_counts WHERE tree = old.id;
END;

-- ## Triggers on `placements`

CREATE TRIGGER placement_added AFTER INSERT ON placements WHEN new.section_id BEGIN
    INSERT INTO section_counts SELECT new.tree, 0, new.section_id, 1 UNION ALL
        SELECT new.tree, source_id, new.section_id, 1 FROM source_pages WHERE page_id = new.page_id
        ON CONFLICT DO UPDATE SET pages = pages + 1;
END;

CREATE TRIGGER placement_removed AFTER DELETE ON placements WHEN old.section_id BEGIN
    UPDATE section_counts SET pages = pages - 1
        WHERE tree = old.tree AND section_id = old.section_id AND source_id IN
        (SELECT 0 UNION ALL SELECT source_id FROM source_pages WHERE page_id = old.page_id);
END;

-- ## Triggers on `touched_groups`

-- Whatever changes assignments tells the feed of pages. This runs even if that row is a repeat.
CREATE TRIGGER touch_assigned_sources BEFORE INSERT ON touched_groups WHEN new.kind != 'site' BEGIN
    INSERT INTO touched_sources (kind, key)
        VALUES (iif(new.kind = 'searchable', 'all', new.kind), new.key) ON CONFLICT DO NOTHING;
END;

-- ## Triggers on `touched_sources`

-- This runs even if that row is a repeat.
CREATE TRIGGER shown_form_changed BEFORE INSERT ON touched_sources WHEN new.kind = 'form' BEGIN
    INSERT INTO unindexed_sources VALUES (new.key) ON CONFLICT DO NOTHING;
END;

-- A source with copies belongs to the site of the one that it is shown by.
CREATE TRIGGER shown_site_changed BEFORE INSERT ON touched_sources WHEN new.kind = 'form' BEGIN
    UPDATE sources SET site_id = shown.page_site FROM (SELECT page_site FROM source_pages
        WHERE source_id = new.key ORDER BY preference, url_hash LIMIT 1) AS shown
        WHERE id = new.key AND site_id != shown.page_site;
END;
