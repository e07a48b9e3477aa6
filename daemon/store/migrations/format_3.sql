-- How far each Kafka partition has been read. It moves in the transaction that stores the pages.
CREATE TABLE kafka_positions (
    consumer_group TEXT NOT NULL,
    topic TEXT NOT NULL,
    partition INTEGER NOT NULL,
    next_offset INTEGER NOT NULL,
    checksum TEXT NOT NULL, -- of the message before that offset
    PRIMARY KEY (consumer_group, topic, partition)
) WITHOUT ROWID;

-- Whether an older release has used this store, and so left its positions with Kafka.
ALTER TABLE state ADD COLUMN predates_kafka_positions INTEGER NOT NULL DEFAULT FALSE;
UPDATE state SET predates_kafka_positions = TRUE;

-- Whether the search indexes or the write-ahead log may still hold the text of deleted pages.
ALTER TABLE state ADD COLUMN holds_deleted_text INTEGER NOT NULL DEFAULT FALSE;

-- When the crawler last found the page unchanged, by a 304, a revisit or an undated copy.
-- It keeps the page from ageing out, and has no say in which of two fetches wins.
ALTER TABLE pages ADD COLUMN confirmed_at REAL NOT NULL DEFAULT 0;

-- `domains` now holds every topic of the tree.
ALTER TABLE domains ADD COLUMN level TEXT NOT NULL DEFAULT 'domain'; -- or 'broad' or 'narrow'
ALTER TABLE domains ADD COLUMN path TEXT NOT NULL DEFAULT '[]'; -- JSON ids, the broadest first
ALTER TABLE domains ADD COLUMN within_domain INTEGER; -- itself, or the one above; null if broad
UPDATE domains SET path = json_array(id), within_domain = id;

-- The narrowest topic of a source: by the model, without declared topics, and after all edits.
ALTER TABLE assignments ADD COLUMN matched_topic INTEGER;
ALTER TABLE assignments ADD COLUMN natural_topic INTEGER;
ALTER TABLE assignments ADD COLUMN topic_id INTEGER;
UPDATE assignments SET matched_topic = found, natural_topic = found, topic_id = domain_id;
DROP INDEX assignments_by_language;
CREATE INDEX assignments_by_topic ON assignments (domain_set, topic_id, language);

-- The sources that a topic had when it was edited. Its id, and so the edit, follows them.
CREATE TABLE anchors (
    topic_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (topic_id, source_id)
) WITHOUT ROWID;
CREATE INDEX anchors_by_source ON anchors (source_id);
INSERT INTO anchors SELECT found, source_id FROM assignments JOIN state USING (domain_set)
    WHERE NOT live AND found NOT IN (SELECT domain_id FROM declared_domains) AND found IN (
        SELECT domain_id FROM domain_names UNION SELECT domain_id FROM pins
        UNION SELECT domain_id FROM merges WHERE into_id UNION SELECT into_id FROM merges);

-- For an id that has ended, the domain that then had most of its sources.
CREATE TABLE successors (topic_id INTEGER PRIMARY KEY, successor INTEGER NOT NULL);
REPLACE INTO successors SELECT domain_id, other_id FROM domain_events
    WHERE change = 'merged' AND cause = 'rebuild' ORDER BY id;

-- A source's meaning takes in the titles of its site's 8 shortest URLs, and follows them.
-- While only those have changed, the meaning that it has still serves.
ALTER TABLE meaning_backlog ADD COLUMN only_titles INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX pages_by_shortness ON pages (site_id, length(url), url);
CREATE VIEW retitled_pages (site_id, url) AS SELECT NULL, NULL;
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

CREATE TRIGGER site_title_added AFTER INSERT ON pages BEGIN
    INSERT INTO retitled_pages VALUES (new.site_id, new.url);
END;

CREATE TRIGGER site_title_changed AFTER UPDATE OF title ON pages WHEN new.title != old.title BEGIN
    INSERT INTO retitled_pages VALUES (new.site_id, new.url);
END;

CREATE TRIGGER site_title_removed AFTER DELETE ON pages BEGIN
    INSERT INTO retitled_pages VALUES (old.site_id, old.url);
END;

ALTER TABLE domain_sets DROP COLUMN kept_through;
UPDATE seen SET received_at = (SELECT seen_dated_since FROM state) WHERE received_at IS NULL;
ALTER TABLE state DROP COLUMN seen_dated_since;

-- With these, a filter that few sources pass needn't look at the others.
CREATE INDEX sources_by_language ON sources (language);
CREATE INDEX sources_by_age ON sources (first_seen);
CREATE INDEX sources_by_kind ON sources (kind);
CREATE INDEX forms_by_kind ON source_pages (kind, access);
CREATE INDEX assignments_by_score ON assignments (domain_set, score);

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
INSERT INTO section_counts SELECT * FROM true_section_counts;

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

CREATE TRIGGER tree_removed AFTER DELETE ON trees BEGIN
    DELETE FROM section_counts WHERE tree = old.id;
END;

-- What a directory shows, and when a source was last seen.
ALTER TABLE pages ADD COLUMN site_name TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN description TEXT NOT NULL DEFAULT '';
ALTER TABLE pages ADD COLUMN other_status INTEGER;
ALTER TABLE pages ADD COLUMN other_status_at REAL NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN last_seen REAL NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN copy_rank INTEGER NOT NULL DEFAULT 0;
UPDATE sources SET last_seen = (SELECT coalesce(max(fetched_at), 0) FROM source_pages
    JOIN pages ON pages.id = page_id WHERE source_id = sources.id) WHERE pages;
CREATE INDEX sources_by_sighting ON sources (last_seen);
ALTER TABLE source_pages ADD COLUMN page_site INTEGER NOT NULL DEFAULT 0;
ALTER TABLE source_pages ADD COLUMN caption TEXT NOT NULL DEFAULT '';
UPDATE source_pages SET page_site = (SELECT site_id FROM sources WHERE id = source_id);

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

DROP TRIGGER front_page_offered;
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

-- A confirmation within the hour doesn't count, so that a replay changes no answer.
CREATE TRIGGER page_seen AFTER UPDATE OF fetched_at, confirmed_at ON pages BEGIN
    UPDATE sources SET last_seen = max(new.fetched_at, new.confirmed_at)
        WHERE id IN (SELECT source_id FROM source_pages WHERE page_id = new.id)
        AND last_seen < max(new.fetched_at, new.confirmed_at - 3600);
END;

CREATE TRIGGER unlisted_page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM unlisted_pages WHERE page_id = old.id;
END;

CREATE TRIGGER source_changed_site AFTER UPDATE OF site_id ON sources WHEN new.pages BEGIN
    UPDATE sites SET sources = sources + iif(id = new.site_id, 1, -1)
        WHERE id IN (old.site_id, new.site_id);
END;

-- A source with copies belongs to the site of the one that it is shown by.
CREATE TRIGGER shown_site_changed BEFORE INSERT ON touched_sources WHEN new.kind = 'form' BEGIN
    UPDATE sources SET site_id = shown.page_site FROM (SELECT page_site FROM source_pages
        WHERE source_id = new.key ORDER BY preference, url_hash LIMIT 1) AS shown
        WHERE id = new.key AND site_id != shown.page_site;
END;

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

CREATE TRIGGER crawled_page_removed AFTER DELETE ON pages BEGIN
    DELETE FROM crawl_pages WHERE page_id = old.id;
END;

CREATE TRIGGER crawl_grew AFTER INSERT ON crawl_pages BEGIN
    UPDATE crawls SET pages = pages + 1 WHERE id = new.crawl_id;
END;

CREATE TRIGGER crawl_shrank AFTER DELETE ON crawl_pages BEGIN
    UPDATE crawls SET pages = pages - 1 WHERE id = old.crawl_id;
END;

ALTER TABLE drift_state ADD COLUMN settled TEXT NOT NULL DEFAULT '[]';
ALTER TABLE drift_episodes ADD COLUMN crawl TEXT;

-- The section that has most of an ended one's pages.
CREATE TABLE ended_sections (id INTEGER PRIMARY KEY, successor INTEGER NOT NULL);
CREATE INDEX ended_sections_by_successor ON ended_sections (successor);
