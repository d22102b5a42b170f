"""Starts the host. It is run as a script, by a Python in which this package need not be installed."""

import importlib.util
import sys
from pathlib import Path


def import_package() -> None:
    """Make this one package importable, without the rest of the site-packages folder that it lies in."""
    folder = Path(__file__).resolve().parents[2]
    spec = importlib.util.spec_from_file_location(folder.name, folder / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules[folder.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[folder.name])


if __name__ == "__mp_main__":
    # A process that the adapter spawned, which is about to import the adapter.
    import_package()
elif __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("A model's Python must be 3.9 or later. Give --model-python a newer one.")
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]
    import_package()
    from pytest_spokenbench.models.host.server import serve

    channel = int(sys.argv.pop())
    serve(channel)
