"""Frames from videos and image folders."""
