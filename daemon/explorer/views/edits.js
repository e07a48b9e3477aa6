import { get } from "../api.js";
import { h } from "../dom.js";
import { blockPath, editButton, relist, unmerge, unname, unpin } from "../edits.js";
import { readableSite } from "../hosts.js";
import { siteLink, sourceLink, tag, topicLink } from "../links.js";
import { card, heading, note, PAGE_SIZE, pager, table } from "../parts.js";

export async function edits(route) {
  const [{ names, merges, pins, declared, rejected, blocked }, { topics }] = await Promise.all([get("edits"), get("topics")]);
  const labels = new Map([...topics.map(({ id, label }) => [id, label]), ...names.map(({ domain, name }) => [domain, name])]);
  const link = (id) => topicLink({ id, label: labels.get(id) ?? `topic ${id}` });
  const all = [
    ...declared.map((edit) => [edit, [link(edit.domain), " is declared"]]),
    ...names.map((edit) => [edit, [`Topic ${edit.domain} is named `, link(edit.domain)], () => unname({ id: edit.domain, name: edit.name })]),
    ...merges.map((edit) => [edit, [h("bdi", labels.get(edit.domain) ?? `Domain ${edit.domain}`), " is merged into ", link(edit.into)], () => unmerge(edit)]),
    ...pins.map((edit) => [edit, [sourceLink(edit.source, `Source ${edit.source}`), " is pinned to ", link(edit.domain)],
      () => unpin([{ id: edit.source, state: "pinned", domain: edit.domain }])]),
    ...rejected.map((edit) => [edit, [`Source ${edit.source} of `, siteLink(edit.site), " is rejected"], () => relist(`sources/${edit.source}/rejection`)]),
    ...blocked.map((edit) => [edit, [h("bdi", readableSite(edit.site)), " is blocked"], () => relist(blockPath(edit.site))]),
  ].sort(([a], [b]) => Boolean(b.dormant) - Boolean(a.dormant));
  const start = Math.max(0, Number(route.query.cursor) || 0);
  const rows = all.slice(start, start + PAGE_SIZE).map(([{ dormant }, what, undo]) =>
    [h("span", what), dormant ? tag("dormant") : "in force", undo && editButton("Take back", undo)]);
  return [
    heading("Edits", { about: "An edit is dormant while its sources are gone or scattered. It applies again when it can." }),
    card(null, rows.length ? table(["Edit", "State", "Action"], rows) : note("There are none yet."), pager(route, start + PAGE_SIZE < all.length && start + PAGE_SIZE)),
  ];
}
