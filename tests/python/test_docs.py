"""The manual's listings, and the example."""

import re
import runpy
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.compiles

CHECKOUT = Path(__file__).parent.parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_listings_print_what_their_comments_say(page, tmp_path, monkeypatch, capsys):
    listings = re.findall(r"^```python\n(.*?)^```$", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert listings
    monkeypatch.chdir(tmp_path)
    names = {}
    for listing in listings:
        exec(listing, names)
        assert capsys.readouterr().out.splitlines() == re.findall(r"# prints: (.*)", listing)


def test_the_example_agrees_with_the_exact_solution(tmp_path, monkeypatch, capsys):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(sys, "argv", ["ising.py", "32", str(tmp_path / "ising.png")])
    runpy.run_path(CHECKOUT / "examples" / "ising.py", run_name="__main__")
    assert float(re.search(r"within (\S+)", capsys.readouterr().out)[1]) < 0.01
    assert (tmp_path / "ising.png").read_bytes().startswith(b"\x89PNG")
