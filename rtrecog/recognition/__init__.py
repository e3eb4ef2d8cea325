"""The live path: find, follow, window, decide."""
