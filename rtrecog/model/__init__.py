"""From a gallery to a model: variations, whitening, references, calibration and the file."""
