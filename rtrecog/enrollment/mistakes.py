"""Making a capture of what must never be named."""

from collections.abc import Iterable

from rtrecog.model.model import Model
from rtrecog.recognition.photos import look_over
from rtrecog.recognition.searching import PLAUSIBLE
from rtrecog.views import Capture, View


def capture_mistakes(pictures: Iterable[View], model: Model) -> Capture:
    """Whatever in the pictures the model would name, or nearly; of each, at least the likest thing."""
    views = []
    for picture in pictures:
        likest, *others = look_over(model, picture)
        views += [View(*seen.crop) for seen in (likest, *(o for o in others if o.score > PLAUSIBLE))]
    return Capture(views)
