"""A site's outline: each page's parent, inferred from breadcrumbs, menus and tables of contents."""
