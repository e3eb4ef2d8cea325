"""Pictures for people: the overlay, the dashboard, the window and contact sheets."""
