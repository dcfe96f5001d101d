"""The examples that need no data run to their end."""

import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import nx_sigspec as ss

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    yield run
    plt.close("all")


def test_collaboration_finds_the_labs(run):
    run("collaboration.py", "--out", ".")
    G = ss.read_graph("authors.gexf")
    assert len({(author[0], group) for author, group in G.nodes(data="community")}) == 8
    assert Path("groups.png").exists()


def test_nearest_neighbours_finds_the_digits(run):
    (row,) = [line for line in run("nearest_neighbours.py").splitlines() if "k=10" in line]
    assert float(row.split()[-1]) > 0.7


@pytest.mark.parametrize("name", ["layers_and_attributes.py", "signal_spectrum_paper.py"])
def test_example_prints_its_results(run, name):
    assert run(name).strip()
