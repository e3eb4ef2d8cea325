"""The page and the HTTP API behind `rtrecog serve`."""
