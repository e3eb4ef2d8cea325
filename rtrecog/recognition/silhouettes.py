"""Looking at a thing that the empty scene outlines exactly."""

from dataclasses import replace

import cv2

from rtrecog.arrays import Floats
from rtrecog.features.crops import SIDE, crop_at, mask_in_square, square_around
from rtrecog.model.model import Model
from rtrecog.outlining.masks import as_mask, box_of
from rtrecog.outlining.outlines import Outline
from rtrecog.recognition.observing import EDGE, LOOSE, OUTLINED, SURE, Observation, observe_features
from rtrecog.recognition.picture import Picture

LEAST_AT_HOME = 0.6  # video shows a thing in more poses than a photo that was taken with care


class Silhouette:
    """One pass of the network, which describes the whole and gives a rough idea of any part."""

    def __init__(self, model: Model, picture: Picture, outline: Outline) -> None:
        self.outline, self._model, self._box = outline, model, picture.full_box(outline.box)
        self._share = OUTLINED * (max(LEAST_AT_HOME, model.matcher.share_at_home()) if picture.at_home else 1)
        crop = crop_at(picture.image, self._box, outline.mask)
        self._survey = model.describer.survey_alone(crop)
        features, fit = self._survey.vector(crop.mask), model.looks.shape_fit(crop.mask)
        self.seen = observe_features(model, picture, self._box, crop, features, True, self._share, fit)
        if self.seen.score >= 0.5:
            self.seen = replace(self.seen, fits_shape=fit[model.indices[self.seen.best]] == 1)
            self.seen = self.seen if self.is_sure else self._trimmed()

    @property
    def is_sure(self) -> bool:
        return self.seen.score > SURE and self.seen.fits_shape

    def glance_at(self, part: Outline) -> Floats:
        """(classes,): its energies. They are lower than on its own, since the rest shows too."""
        features = self._survey.vector(mask_in_square(self._box, part.within(self.outline.box)))
        return self._share * self._model.matcher.energies(self._model.whitening(features[None]))

    def _trimmed(self) -> Observation:
        """An outline also takes in whatever has moved with the object: a string, a shadow, a hand."""
        seen, cells, square = self.seen, self._survey.cells(), square_around(self._box)
        evidence = self._model.finder.evidence(cells, self._model.indices[seen.best], cells.border)
        own = box_of(as_mask(cv2.resize(evidence, (SIDE, SIDE)) > EDGE * evidence.max()) & seen.crop.mask)
        own = own.scaled(square.width / SIDE).shifted(square.x, square.y).within(self._box)
        return replace(seen, box=own) if 0 < own.area < LOOSE * self._box.area else seen
