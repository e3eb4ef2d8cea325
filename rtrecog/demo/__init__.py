"""A first run that needs no camera and no data."""
