"""The HSClus paper's similarity of pages, and its use of SCAN."""
