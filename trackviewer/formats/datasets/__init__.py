"""One module per dataset layout; `walk` tries them on each folder."""
