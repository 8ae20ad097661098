"""Fonts, icons and dataset tables; installed as `trackviewer_resources`."""
