"""From a camera, a clip or photos to the views of one object."""
