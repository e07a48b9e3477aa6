"""What a crawler should fetch next: nearness to a target, and the way to a site's forms."""
