"""The outline that a site's own navigation states. The default method reads it first."""
