// A source's `kind`, `access` and `origin`, in plain words.

export const KINDS = { keyword: "Keyword", structured: "Structured" };

export const ACCESS = { url: "By URL", post: "By POST", session: "With a session", script: "By script" };

export const ACCESS_IN_FULL = {
  url: "A GET will do.",
  post: "A POST will do.",
  session: "Load its page first, for a token or view state.",
  script: "Only a browser can send it.",
};

export const ORIGINS = {
  form: "A form",
  fields: "Fields with no form around them",
  search_action: "A schema.org SearchAction",
};
