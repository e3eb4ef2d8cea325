"""Frames from cameras, streams, recordings and folders."""
