import pytest

from rtrecog.recognition.steadiness import Decision
from rtrecog.results import Verdict

LOOKS = {
    "A": Verdict(state="known", best="a", score=0.9),
    "a": Verdict(state="unknown", best="a", score=0.3),
    "B": Verdict(state="known", best="b", score=0.9),
    "?": Verdict(state="unknown", best="b", score=0.01),
}
MISSES = {" ": "unclear", "_": "empty", "h": "covered", "*": "dark", ">": "empty"}


def follow(script, **options):
    """A letter for each look, ten a second: the label, or ? unknown, . pending, - hidden, | over."""
    decision, shown = Decision(0), ""
    for index, look in enumerate(script):
        if look in MISSES:
            decision.miss(index / 10, MISSES[look], over_the_edge=look == ">")
        else:
            decision.update(LOOKS[look], index / 10, 0.5, **options)
        said = decision.label or {"pending": ".", "unknown": "?"}[decision.state]
        shown += "|" if decision.over else "-" if decision.hidden else said
        if decision.over:
            decision = decision.successor(index / 10)
    return shown


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("AAAA", "..aa"),
        ("??????", "....??"),
        ("AAA?A B AAA", "..aaaaaaaaa"),
        ("AAAaaaaaaaa", "..aaaaaaaaa"),
        ("aaaaaa", "....??"),
        ("?????AB?A??", "....???????"),
        ("AAA" + 20 * " ", "..aaaa" + 16 * "-" + "|"),
        ("AAA??????A", "..aaaa---a"),
        ("?????____", "....????|"),
        ("?????" + 30 * "h" + "?", "....????" + 27 * "-" + "?"),
        ("AAA" + 99 * "*" + " A", "..a" + 100 * "-" + "a"),
        ("AAABBBB", "..aaa|b"),
        ("?????AAAA", "....???|a"),
    ],
)
def test_scripted_visits(script, shown):
    assert follow(script) == shown


def test_a_guess_is_never_called_a_stranger():
    assert follow("???????AAA", certain=False) == ".........a"


def test_what_leaves_while_it_is_still_coming_nearer_was_a_stranger():
    assert follow("??????>>>>", coming=True) == ".......??|"
    assert follow("????????????____", coming=True) == ".............??|"


def test_what_flares_up_and_fades_within_the_picture_was_none():
    assert follow("??????____", coming=True) == ".........|"
