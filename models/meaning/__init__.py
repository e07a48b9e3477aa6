"""A source's meaning: its passages, and the sentence encoder that turns them into a vector."""

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
