"""Where results go: the window, files and other programs."""
