"""One module per dataset layout; `search` tries them on each folder."""
