// Requests to the daemon. Addresses are relative, so a proxy may serve it under any path.

const TOKEN = "formgrove-token";
const PATIENCE_MS = 30_000;

/** `status` is 0 if the daemon gave no answer. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export const forgetToken = () => sessionStorage.removeItem(TOKEN);

/** Keep a token if the daemon takes it. Otherwise throw, and leave the one that is in use. */
export async function tryToken(token) {
  await send("GET", "status", undefined, token);
  sessionStorage.setItem(TOKEN, token);
}

export const get = (path, query) => send("GET", path + queryString(query));

export async function send(method, path, body, token = sessionStorage.getItem(TOKEN)) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const request = { method, headers, body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(`v1/${path}`, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    answer = await response.json();
  } catch {
    throw new Refusal(0, "The daemon does not answer.");
  }
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}

/** Follow `next_cursor` to the end. Only for lists that stay short. */
export async function getAll(path, query, field) {
  const items = [];
  let cursor = null;
  do {
    const answer = await get(path, { ...query, cursor });
    items.push(...answer[field]);
    cursor = answer.next_cursor;
  } while (cursor);
  return items;
}

export function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}
