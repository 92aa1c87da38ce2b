"""What each entry point really loads, checked in a fresh interpreter."""

import subprocess
import sys


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_core_never_loads_the_terminal():
    loaded = loaded_by(
        "import importlib, pkgutil, trendtop.core\n"
        "for module in pkgutil.walk_packages(trendtop.core.__path__, 'trendtop.core.'):\n"
        "    importlib.import_module(module.name)"
    )
    assert "trendtop.core.engine" in loaded
    assert not {"textual", "trendtop.tui"} & loaded


def test_help_loads_nothing_heavy():
    loaded = loaded_by(
        "from trendtop.tui.cli.main import trendtop\ntrendtop.main(['--help'], standalone_mode=False)"
    )
    assert "trendtop.tui.cli.commands.report" in loaded
    assert not {"numpy", "textual", "rich", "aiohttp"} & loaded


def test_the_console_only_draws():
    assert "numpy" not in loaded_by("import trendtop.tui.cli.launch, trendtop.tui.console.terminal")
