-- Format 2 also has each domain's attributes. An older store gets them at its next rebuild.

ALTER TABLE state ADD COLUMN last_attribute_id INTEGER NOT NULL DEFAULT 0;

CREATE TABLE attributes (
    domain_set INTEGER NOT NULL,
    domain_id INTEGER NOT NULL,
    schema BLOB NOT NULL, -- MessagePack
    weights BLOB NOT NULL, -- MessagePack: its sources at the rebuild, and how many each stands for
    PRIMARY KEY (domain_set, domain_id)
);

CREATE TRIGGER domain_set_removed AFTER DELETE ON domain_sets BEGIN
    DELETE FROM attributes WHERE domain_set = old.id;
END;
