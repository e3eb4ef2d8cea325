"""Settings for capturing an object."""

from rtrecog.settings.section import Section


class EnrollmentSettings(Section):
    pass


class TurntableSettings(Section):
    pass
