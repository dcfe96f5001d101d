import pytest

import nx_sigspec as ss


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """`read_graph` on text or bytes, with a node table given the same way."""
    folder = tmp_path_factory.mktemp("files")

    def saved(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    def read(content, name="links.csv", nodes=None, **options):
        nodes = None if nodes is None else saved("nodes.csv", nodes)
        return ss.read_graph(saved(name, content), nodes=nodes, **options)

    return read
