"""The gallery and the model on disk."""
