"""From a gallery to a model, and from frames to names."""
