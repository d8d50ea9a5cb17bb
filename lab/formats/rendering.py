"""Renders Kustomize folders with the real program, and refuses Helm charts that are not rendered."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from lab.model.errors import InputError

KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
HELM_VALUES = "scheduler_config_override|controllerManagerConfigYaml"
"""The keys under which the charts of Volcano and Kueue take a configuration."""
_RENDERERS = (("kubectl", "kustomize"), ("kustomize", "build"))
_GO_TEMPLATE = re.compile(r"\{\{-?\s*(\$|\.[A-Z]|(if|range|with|include|template|define|toYaml|tpl)\b)")
_PIPE = "| lab ... --cluster -"


def kustomization_in(folder: Path) -> Path | None:
    return next((folder / name for name in KUSTOMIZATIONS if (folder / name).is_file()), None)


def kustomized(kustomization: Path) -> bytes:
    folder = kustomization.parent
    command = next((each for each in _RENDERERS if shutil.which(each[0])), None)
    if command is None:
        raise InputError(
            f"{kustomization}: rendering this takes kubectl or kustomize, and neither is on the PATH; install one, "
            "or name the rendered manifests"
        )
    done = subprocess.run([*command, folder.absolute()], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:  # its own message may quote a Secret
        words = shlex.join([*command, str(folder)])
        raise InputError(f"{kustomization}: `{words}` fails; run it to see why. If it needs flags, add `{_PIPE}`")
    return done.stdout


def refuse_chart(folder: Path) -> None:
    if (folder / "Chart.yaml").is_file():
        raise _unrendered(folder, str(folder))


def refuse_template(path: Path, broken_text: str = "") -> None:
    """Refuses a file of a Helm chart, or one whose placeholders keep it from parsing as YAML."""
    for folder in (each for each in path.parents if each.name == "templates"):
        if (folder.parent / "Chart.yaml").is_file():
            raise _unrendered(path, str(folder.parent))
    if path.name == "Chart.yaml":
        raise _unrendered(path, str(path.parent))
    if _GO_TEMPLATE.search(broken_text):
        raise _unrendered(path, "CHART")


def _unrendered(path: Path, chart: str) -> InputError:
    return InputError(
        f"{path}: this is an unrendered Helm chart, or part of one; render it with "
        f"`helm template {shlex.quote(chart)} {_PIPE}`"
    )
