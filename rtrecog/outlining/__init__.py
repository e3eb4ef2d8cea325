"""From pictures to masks: by an empty scene, and by cells."""
