-- Format 2 also lets a domain with no name show that of one merged into it.

CREATE VIEW shown_names (domain_id, name) AS
    SELECT domain_id, name FROM domain_names
    UNION ALL SELECT final_id, name FROM (
        SELECT final_id, name, min(domain_id) FROM merges JOIN domain_names USING (domain_id)
        WHERE final_id NOT IN (SELECT domain_id FROM domain_names) GROUP BY final_id);

CREATE TRIGGER touch_merged_domain AFTER INSERT ON merges BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('searchable', 0) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_separated_domain AFTER DELETE ON merges BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('searchable', 0) ON CONFLICT DO NOTHING;
END;
