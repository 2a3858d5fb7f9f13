import pytest


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes under a name, and gives the list of sources that readers take."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [path]

    return write
