"""How well a gallery will work: protocols, metrics and reports."""
