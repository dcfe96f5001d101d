"""The options of each subcommand. Nothing heavy is imported, so `--help` is quick."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from nx_sigspec import __version__

PATH_MEASURES = ("closeness", "harmonic", "betweenness")
SPECTRAL_MEASURES = ("breadth", "strength", "bridging")

_FILE = "a table of links (CSV, TSV, blanks), GraphML, GEXF, GML, Pajek or Matrix Market; or .gz"


def one_line(text: object) -> str:
    """Names come from files, so they may hold line breaks and terminal escapes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"sigspec: error: {one_line(message)}; see '{self.prog} --help'\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="sigspec",
        description="Communities, spectra and centralities of the network in a file.",
        epilog="To start: sigspec communities links.csv -o communities.csv --plot picture.png",
    )
    parser.add_argument("--version", action="version", version=f"sigspec {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, add_options, summary, example in (
        ("communities", _communities, "find communities", "links.csv -o groups.csv --plot map.png"),
        ("spectrum", _spectrum, "give each node a spectrum", "links.csv --dim 8 -o spectra.csv"),
        ("centrality", _centrality, "rank nodes", "links.csv --kind betweenness -o ranks.csv"),
        ("hybrid", _hybrid, "cluster by links, layers and attributes", "links.csv --nodes who.csv"),
        ("compare", _compare, "run Louvain and Leiden beside sigspec", "links.csv other.graphml"),
    ):
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            usage=f"sigspec {name} {'[FILE ...]' if name == 'compare' else 'FILE'} [options]",
            epilog=f"Example: sigspec {name} {example}",
            prog=f"sigspec {name}",
        )
        if name == "compare":
            about = f"{_FILE}. With none: networks that ship with NetworkX and scikit-learn"
            command.add_argument("files", nargs="*", metavar="FILE", help=about)
        else:
            command.add_argument("files", nargs=1, metavar="FILE", help=_FILE)
        _results(command.add_argument_group("results").add_argument, graphs=name != "compare")
        add_options(command.add_argument_group("method").add_argument)
        _reading(command.add_argument_group("reading the file").add_argument)
        _running(command.add_argument_group("running").add_argument)
    return parser


def _results(add: Any, graphs: bool) -> None:
    graph = ", or the graph with the results on its nodes (.gexf, .graphml, .gml)" * graphs
    about = f"write a table (.csv, .tsv, or - for standard output){graph}; may be repeated"
    add("-o", "--output", action="append", default=[], metavar="FILE", help=about)
    add("--plot", metavar="FILE", help="draw a picture (.png, .svg, .pdf)")


def _reading(add: Any) -> None:
    either = argparse.BooleanOptionalAction
    add("--nodes", metavar="FILE", help="a table with a row per node")
    add("--directed", action=either, help="default: as the file says, else not")
    add("--source", metavar="COLUMN", help="where links start; with no header: column1, ...")
    add("--target", metavar="COLUMN", help="where links end")
    add("--weight", metavar="COLUMN", default="weight", help="the strength of links")
    add("--unweighted", dest="weight", action="store_const", const=None, help="count rows as 1")
    add("--layer", metavar="COLUMN", help="the kind of link; communities then weighs each alike")
    add("--header", action=either, help="whether the first row holds column names")
    add("--delimiter", type=_delimiter, metavar="CHAR", help="one character, or 'tab'")
    add("--decimal", choices=".,", metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", default="utf-8", metavar="NAME", help="such as cp1252 (default: utf-8)")


def _running(add: Any) -> None:
    add("--seed", type=int, default=0, metavar="N", help="one seed, one answer (default: 0)")
    add("-j", "--jobs", "--n-jobs", type=int, metavar="N", help="threads (default: all cores)")
    either = argparse.BooleanOptionalAction
    add("--progress", action=either, help="default: a bar for long work on a terminal")
    add("-q", "--quiet", action="store_true", help="print no summary")


def _k(add: Any) -> None:
    add("-k", "--k", type=int, metavar="N", help="exactly this many communities")


def _resolution(add: Any) -> None:
    about = "higher gives smaller communities (default: 1)"
    add("--resolution", type=float, default=1.0, metavar="X", help=about)


def _communities(add: Any) -> None:
    _resolution(add)
    efforts = ("fast", "balanced", "best")
    add("--effort", choices=efforts, default="balanced", help="default: balanced")
    objectives = ("modularity", "cpm")
    add("--objective", choices=objectives, default="modularity", help="default: modularity")
    _k(add)
    add("--min-size", type=int, metavar="N", help="no community smaller than this")
    add("--max-size", type=int, metavar="N", help="no community larger than this")
    add("--signed", action="store_true", help="negative weights push nodes apart")
    about = "how much each layer counts"
    add("--layer-weights", nargs="+", type=_layer_weight, metavar="NAME=X", help=about)
    add("--initial", metavar="COLUMN", help="start from the communities in this column of nodes")
    add("--fixed", metavar="COLUMN", help="pin the nodes that have a value in this column")
    add("--time-limit", type=float, metavar="SECONDS", help="then return the best so far")
    add("--soft", action="store_true", help="also write each node's soft membership")


def _spectrum(add: Any) -> None:
    models = ("weighted", "binary", "integer")
    add("--model", choices=models, default="weighted", help="default: weighted")
    about = "channels (default: 8 if weighted, as many as it takes if integer)"
    add("--dim", type=int, metavar="N", help=about)
    about = "what a weighted spectrum fits (default: adjacency)"
    add("--matrix", choices=("adjacency", "modularity"), help=about)
    about = "leave the diagonal out of a weighted fit"
    add("--no-loops", dest="loops", action="store_const", const=False, help=about)
    add("--exact", action="store_const", const=True, help="insist on a minimum binary spectrum")


def _centrality(add: Any) -> None:
    kinds = (*PATH_MEASURES, "eigenvector", *SPECTRAL_MEASURES)
    about = f"one or more of {', '.join(kinds)} (default: closeness)"
    add(
        "--kind", "--measure", nargs="+", action="extend", choices=kinds, metavar="KIND", help=about
    )
    add("--distance", metavar="COLUMN", help="the length of links on paths (default: 1 each)")
    add("--samples", type=int, metavar="N", help="estimate betweenness from this many sources")


def _hybrid(add: Any) -> None:
    about = "the node attributes to use (default: all but names, labels and earlier results)"
    add("--attributes", nargs="*", metavar="COLUMN", help=about)
    _k(add)
    add("--method", choices=("auto", "laplacian"), default="auto", help="default: auto")


def _compare(add: Any) -> None:
    _resolution(add)


def _delimiter(text: str) -> str:
    return {"tab": "\t", "\\t": "\t"}.get(text, text)


def _layer_weight(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        return name, float(number if name else "")
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected NAME=NUMBER, not {text!r}") from None
