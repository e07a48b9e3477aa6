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
ALTER TABLE state ADD COLUMN predates_kafka_positions INTEGER NOT NULL DEFAULT TRUE;

-- Whether the search indexes or the write-ahead log may still hold the text of deleted pages.
ALTER TABLE state ADD COLUMN holds_deleted_text INTEGER NOT NULL DEFAULT FALSE;

-- When the crawler last found the page unchanged, by a 304, a revisit or an undated copy.
-- It keeps the page from ageing out, and has no say in which of two fetches wins.
ALTER TABLE pages ADD COLUMN confirmed_at REAL NOT NULL DEFAULT 0;
