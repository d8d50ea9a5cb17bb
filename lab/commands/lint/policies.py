"""Under which policies a cluster is linted, and where each is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lab.commands.inputs import PolicyLike
from lab.commands.lint.subject import Site, WrittenPolicy
from lab.formats.files import bundled, bundled_folder, exists
from lab.formats.kubernetes.schedulers import ImpliedPolicy
from lab.formats.settings import Setting
from lab.model.policy import DEFAULT_POLICY
from lab.model.scenario import PolicyChoice
from lab.schedulers.policies import beside, named_choice, places_in, read_policy
from lab.schedulers.volcano.conf import Conf


def policies_to_lint(
    files: Sequence[PolicyChoice],
    usual: PolicyChoice | None,
    named: PolicyLike | None,
    settings: Sequence[Setting],
    fallback: Site,
) -> Iterator[WrittenPolicy]:
    """Every policy that is written down is linted. A bundled name gives way to a FILE for the same scheduler, and
    lends it its version if that has none. `usual` is the cluster's own, and `named` that of `-p`."""
    choice = (usual or named_choice(DEFAULT_POLICY)) if named is None else named_choice(named)
    is_name = isinstance(choice.written, str) and choice.written in bundled("policies")
    is_assumed = named is None and is_name and (usual is None or isinstance(usual, ImpliedPolicy))
    base = read_policy(choice) if is_name and not is_assumed and files else None
    gives_way = is_assumed and bool(files)
    deployed = usual.under if usual and named is None else None
    for each in (beside(named_choice(deployed), each) if deployed else each for each in files):
        edits = list(settings)
        if base and read_policy(each).scheduler == base.scheduler:
            gives_way = True
            if base.config_if(Conf) and "version" not in places_in(each):
                edits.insert(
                    0, Setting(f"policy.version={Conf.of(base).version}", "policy", "version", Conf.of(base).version)
                )
        yield _written(each, edits, fallback)
    if not gives_way:
        yield replace(_written(choice, settings, fallback), is_assumed=is_assumed)


def _written(choice: PolicyChoice, settings: Sequence[Setting], fallback: Site) -> WrittenPolicy:
    policy, edited_keys = read_policy(choice, settings), {each.path for each in settings if each.section == "policy"}
    places = {
        key: place
        for key, place in places_in(choice).items()
        if key not in edited_keys and exists(Path(place.file)) and Path(place.file).parent != bundled_folder("policies")
    }
    is_file = isinstance(choice.written, str) and choice.written not in bundled("policies")
    if choice.file == "-p":
        return WrittenPolicy(policy, Site(choice.written, 1) if is_file else fallback, places)
    return WrittenPolicy(policy, Site(choice.file, choice.line or 1), places)
