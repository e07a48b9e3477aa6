-- Format 2 also lets a domain with no name show that of one merged into it, and
-- has the change feeds look only at the domain whose label an edit changed.

CREATE VIEW shown_names (domain_id, name) AS
    SELECT domain_id, name FROM domain_names
    UNION ALL SELECT final_id, name FROM (
        SELECT final_id, name, min(domain_id) FROM merges JOIN domain_names USING (domain_id)
        WHERE final_id NOT IN (SELECT domain_id FROM domain_names) GROUP BY final_id);

DROP TRIGGER touch_named_domain;
CREATE TRIGGER touch_named_domain AFTER INSERT ON domain_names BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', coalesce(
        (SELECT final_id FROM merges WHERE domain_id = new.domain_id), new.domain_id))
        ON CONFLICT DO NOTHING;
END;

DROP TRIGGER touch_unnamed_domain;
CREATE TRIGGER touch_unnamed_domain AFTER DELETE ON domain_names BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', coalesce(
        (SELECT final_id FROM merges WHERE domain_id = old.domain_id), old.domain_id))
        ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_merged_domain AFTER INSERT ON merges WHEN new.final_id BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', new.final_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER touch_separated_domain AFTER DELETE ON merges WHEN old.final_id BEGIN
    INSERT INTO touched_groups (kind, key) VALUES ('domain', old.final_id) ON CONFLICT DO NOTHING;
END;
