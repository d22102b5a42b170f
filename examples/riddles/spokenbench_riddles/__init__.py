"""An example extension of pytest-spokenbench. It uses only the names that `pytest_spokenbench` itself exports."""
