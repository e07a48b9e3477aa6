"""Questions to the store. The API and the command line ask the same ones."""
