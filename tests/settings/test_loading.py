import pytest

from rtrecog.cli.options import settings_from
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.settings.loading import load_settings
from rtrecog.settings.yaml_text import read_yaml

SAMPLE = "# Küche\nrecognition:\n  strictness: 0.7\n  roi: [10, 20, 300, 200]\ntraining:\n  any_angle: yes\n"


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "settings.yaml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(write, encoding, newline):
    settings = load_settings(write(SAMPLE.replace("\n", newline), encoding))
    assert settings.recognition.strictness == 0.7
    assert settings.recognition.roi == (10, 20, 300, 200)
    assert settings.training.any_angle is True


@pytest.mark.parametrize("text", ["", "# nothing\n", "features:\n  # kind: paper\n", "features: {}\n"])
def test_an_empty_file_or_section_sets_nothing(write, text):
    assert load_settings(write(text)).model_fields_set == set()


def test_a_zone_may_have_any_name(write):
    settings = load_settings(write("counting:\n  lines:\n  zones:\n    top shelf: [1, 2, 3, 4]\n"))
    assert (settings.counting.zones, settings.counting.lines) == ({"top shelf": (1, 2, 3, 4)}, {})


def test_text_stays_text(write):
    values = read_yaml(write("a: 0123\nb: no\nc: 12:30\nd: 'null'\ne: null\n"))
    assert values == {"a": "0123", "b": "no", "c": "12:30", "d": "null", "e": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recogniton:\n  window: 3", "'recogniton' is not a setting. Did you mean 'recognition'?"),
        (
            "recognition:\n  strictnes: 1",
            "'recognition.strictnes' is not a setting. Did you mean 'strictness'?",
        ),
        ("recognition:\nstrictness: 1", "Put 'strictness' indented under recognition."),
        ("features:\n  zzz: 1", "Choose from kind, "),
        ("features:\n  kind: clasic", "Did you mean 'classic'?"),
        ("recognition:\n  strictness: 2", "strictness cannot be '2': it should be less than or equal to 1."),
        ("recognition:\n  strictness: 0,5", "strictness cannot be '0,5': it should be a valid number."),
        ("recognition:\n  window: yes", "window cannot be 'yes'"),
        ("recognition:\n  roi: 1,2,3,4", "a list in square brackets"),
        ("recognition:\n  window:3", "with a space after each colon"),
        ("recognition:\n  window: 3\n  window: 4", "line 3: 'window' is given twice"),
        ("recognition:\n\twindow: 3", "breaks at line 2"),
        (
            "counting:\n  zones:\n    a: [1, 2, 3]",
            "counting.zones.a is not valid: give [x, y, width, height]",
        ),
        ("counting:\n  lines:\n    a: [1, 2, 1, 2]", "two different ends"),
        ("counting:\n  lines: [1, 2, 3, 4]", "counting.lines must hold `key: value` lines"),
        ("counting:\n  lines:\n    ' ': [1, 2, 3, 4]", "counting.lines cannot be ' ': a name must"),
        ("- window", "it must hold sections"),
        ("[" * 90_000, "nested too deeply"),
        ("# padding\n" * 20_000, "over 100 kB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(write, text, message):
    with pytest.raises(UserError) as caught:
        load_settings(write(text))
    assert message in str(caught.value)
    assert "settings.yaml" in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "outputs:\n  mqtt:\n    password: [hunter2]",
        "outputs:\n  mqtt:\n    pasword: hunter2",
        "outputs:\n  mqtt:\n    password: *hunter2",
        "outputs:\n  mqtt:\n    password: &hunter2",
        "outputs:\n  mqtt:\n    password: !hunter2",
        "outputs:\n  mqtt:\n    password: @hunter2",
        "outputs:\n  mqtt:\n    password: 'hunter2",
        "outputs:\n  password:hunter2",
        "outputs: {password:hunter2}",
        "outputs: {password:hunter2, password:hunter2}",
        "outputs: {password hunter2}",
        "features:\n  kind: rtsp://me:hunter2@camera/",
    ],
)
def test_an_error_never_shows_a_password(write, text):
    with pytest.raises(UserError) as caught:
        load_settings(write(text))
    assert "hunter2" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"nothing\.yaml.*--config"):
        load_settings(tmp_path / "nothing.yaml")


def test_options_go_on_top_of_the_file_and_leave_the_rest_unset(write):
    assert settings_from(None) == Settings()
    assert settings_from(None).model_fields_set == set()
    settings = settings_from(write(SAMPLE), roi="1, 2, 3, 4")
    assert (settings.recognition.roi, settings.recognition.strictness) == ((1, 2, 3, 4), 0.7)
    assert settings.model_fields_set == {"recognition", "training"}
    chosen = settings_from(None, "paper")
    assert (chosen.features.kind, chosen.model_fields_set) == ("paper", {"features"})


@pytest.mark.parametrize("roi", ["", "1,2,3", "1,2,0,4", "-1,2,3,4", "a,b,c,d", "1,2,3,4,5"])
def test_a_wrong_region_shows_the_form(roi):
    with pytest.raises(UserError, match="X,Y,W,H"):
        settings_from(None, roi=roi)
