"""`lab` itself. Each command has a module, and imports what it needs when it runs."""

import click

from lab.cli import options
from lab.cli.check import check
from lab.cli.compare import compare
from lab.cli.compile import compile_kernels
from lab.cli.explain import explain
from lab.cli.export import export
from lab.cli.fuzz import fuzz
from lab.cli.generate import generate
from lab.cli.lint import lint
from lab.cli.load import import_files
from lab.cli.repeats import Group
from lab.cli.run import run
from lab.cli.show import list_bundled, show
from lab.cli.sweep import sweep

_WITH_POLICIES = (check, compare, compile_kernels, explain, export, fuzz, lint, run, show, sweep)
_EXAMPLES = options.examples("lab run", "lab compare demo -p strict -p easy", "lab explain guarantee-raised cpu-only")
_COMPLETION = """\b
Completion, for the shell's start-up file:
  bash: eval "$(_LAB_COMPLETE=bash_source lab)"
  zsh:  eval "$(_LAB_COMPLETE=zsh_source lab)"
  fish: _LAB_COMPLETE=fish_source lab | source"""


@click.group(
    cls=Group,
    commands=[*map(options.allow_code, _WITH_POLICIES), generate, import_files, list_bundled],
    epilog=f"{_EXAMPLES}\n\n{_COMPLETION}",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="gpu-policy-lab", message="lab %(version)s")
def lab() -> None:
    """Replay GPU cluster traces under scheduling policies, and audit every decision.

    Start with `lab run`, which replays a bundled demo. `lab COMMAND --help` has more examples.
    """
