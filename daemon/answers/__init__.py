"""The shapes of the API's answers. `--json` prints the same ones."""
