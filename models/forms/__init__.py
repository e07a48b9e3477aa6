"""From a page's controls to its sources."""
