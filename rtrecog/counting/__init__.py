"""Totals by name: of visits, of entries into zones, and of crossings of lines."""
