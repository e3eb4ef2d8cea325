"""Settings for where frames come from and where results go."""

from rtrecog.settings.section import Section


class CameraSettings(Section):
    pass


class OutputSettings(Section):
    pass
