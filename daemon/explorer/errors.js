// What went wrong, in the words of someone who uses the explorer and not the API.

import { sentence } from "./format.js";

const UNREACHABLE = "The daemon does not answer. Check that formgrove serve is still running, and read its log.";
const READ_ONLY = "Your token is read-only, so nothing was changed. Edits need the daemon's main token.";

export function explain(error) {
  if (error.status === undefined) return "The explorer failed. Reload the page; the browser's console has the cause.";
  if (error.status === 0) return UNREACHABLE;
  if (error.status === 401) return "That token is wrong.";
  if (error.status === 403 && error.message.includes("read-only")) return READ_ONLY;
  const [, name, value] = error.message.match(/^`(\w+)` can't be (.+): Expected /) ?? [];
  if (name) return `The address is not valid: its ${name} can't be ${value}.`;
  if (error.message.includes("next_cursor")) return "The address names a page of the list that does not exist.";
  return sentence(error.message);
}

export const needsToken = (error) => error.status === 401 || explain(error) === READ_ONLY;

/** Whether the same request may well succeed in a moment. */
export const isPassing = (error) => [0, 429, 503].includes(error.status);
