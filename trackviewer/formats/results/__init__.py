"""Tracker output as the toolkits write it."""
