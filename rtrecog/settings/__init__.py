"""Every setting, with its default. `config/default.yaml` explains each."""

from pydantic import Field

from rtrecog.settings.counting import CountingSettings
from rtrecog.settings.enrollment import EnrollmentSettings, TurntableSettings
from rtrecog.settings.recognition import (
    FeatureSettings,
    MatchingSettings,
    RecognitionSettings,
    TrainingSettings,
)
from rtrecog.settings.section import Section
from rtrecog.settings.station import CameraSettings, OutputSettings


class Settings(Section):
    features: FeatureSettings = Field(default_factory=FeatureSettings)
    matching: MatchingSettings = Field(default_factory=MatchingSettings)
    training: TrainingSettings = Field(default_factory=TrainingSettings)
    recognition: RecognitionSettings = Field(default_factory=RecognitionSettings)
    counting: CountingSettings = Field(default_factory=CountingSettings)
    camera: CameraSettings = Field(default_factory=CameraSettings)
    outputs: OutputSettings = Field(default_factory=OutputSettings)
    enrollment: EnrollmentSettings = Field(default_factory=EnrollmentSettings)
    turntable: TurntableSettings = Field(default_factory=TurntableSettings)
