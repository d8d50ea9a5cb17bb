"""`lab lint` passes over files that are someone else's, and never over its own."""

import pytest

import lab

QUEUE = "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: a}\nspec: {weight: 1}\n"
TRAP = "nodes: [{name: n, resources: {gpu: 2}}]\nqueues: [{name: a, guarantee: {gpu: 2}, capability: {gpu: 1}}]\n"
ROLE = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: r}\nrules: []\n"
FOREIGN = {
    "volcano-values.yaml": ("custom:\n  scheduler_config_override: |\n    actions: enqueue\n    tiers: []\n", "values"),
    "values-cluster.yaml": ("image: {tag: v1}\nscheduler: {replicas: 2}\n", "values"),
    "chart/Chart.yaml": ("apiVersion: v2\nname: queues\nversion: 1.0.0\n", "Helm chart"),
    "chart/queue-values.yaml": ("queues: [{name: a, gpus: 2}]\n", "values"),
    "chart/templates/queue.yaml": (QUEUE.replace("{name: a}", "\n  name: {{ .Values.name }}"), "`helm template`"),
    "chart/templates/quoted.yaml": (QUEUE.replace("name: a", "name: '{{ include \"name\" . }}'"), "`helm template`"),
    "queues.yaml": ("{{- range $queue := list 1 2 }}\n" + QUEUE + "{{- end }}\n", "`helm template`"),
    ".github/workflows/quotas.yml": ("on: push\njobs: {check: {runs-on: ubuntu-latest}}\n", "workflow"),
    "ci/quotas.yml": ("name: q\non: [push]\njobs: {check: {runs-on: ubuntu-latest}}\n", "workflow"),
    "prod/kustomization.yaml": ("resources: [../base]\npatches: [{path: patches/queue.yaml}]\n", "kustomization"),
    "prod/patches/queue.yaml": (QUEUE, "patch"),
    "quota-patch.yaml": ("- {op: replace, path: /spec/weight, value: 2}\n", "patch"),
    "clusterrole.yaml": (ROLE, "ClusterRole"),
    "rabbit-queue.yaml": (QUEUE.replace("scheduling.volcano.sh", "rabbitmq.com"), "no part in scheduling"),
    "kind-cluster.yaml": ("kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes: [{role: worker}]\n", "Cluster"),
    "cluster-info.yaml": (ROLE + "---\napiVersion: v1\nkind: ConfigMap\ndata: {a: b}\n", "no part in scheduling"),
    "compose-cluster.yml": ("version: '3'\nservices: {db: {image: postgres}}\n", "no scenario"),
    "cluster-stack.yaml": ("Resources:\n  Net: !Ref Other\n", "no scenario"),
    "cluster-playbook.yml": ("- hosts: all\n  tasks: []\n", "no scenario"),
    "redis-cluster.conf": ("port 7000\ncluster-enabled yes\n", "no scheduler's"),
    "queues.md": ("# Queues\n", "no scenario"),
}


@pytest.fixture
def files(write, monkeypatch):
    monkeypatch.setenv("LAB_JIT", "never")
    return [write(f"repo/{name}", text) for name, (text, _) in FOREIGN.items()]


def test_each_is_passed_over_in_one_line(files, call):
    for path, (_, words) in zip(files, FOREIGN.values(), strict=True):
        status, out, errors = call("lint", path)
        assert (status, out, errors.count("\n")) == (0, "Nothing to lint\n", 1), errors
        assert words in errors.removeprefix(f"warning: {path}: this is ")


def test_the_queues_among_them_are_linted(files, write, tmp_path):
    trap = write("repo/cluster-values.yaml", TRAP)
    alone = lab.lint(trap, out=tmp_path / "out").found
    assert alone
    for given in ([*files, trap], trap.parent):
        assert lab.lint(given, out=tmp_path / "out").found == alone


@pytest.mark.parametrize(
    "text",
    [
        "qeues: [{name: a}]",
        "Queues: [{name: a}]",
        "research: {capability: {gpu: 2}}",
        "queues: [{name: a, capability: {{gpu: 2}}}]",
        "queues: [{name: a  # was {{ .Values.name }}",
        "action: allocate\ntier: []",
        "- {name: a, weight: 2}",
        QUEUE.replace("weight: 1", "weight: heavy"),
        QUEUE.replace("apiVersion", "apiversion"),
        ROLE + "---\n" + QUEUE.replace("weight: 1", "weight: heavy"),
    ],
)
def test_a_broken_file_of_the_labs_is_refused(files, write, call, text):
    status, _, errors = call("lint", *files, write("repo/mine.yaml", text))
    assert (status, errors.startswith("error: "), "mine.yaml" in errors) == (2, True, True)


@pytest.mark.parametrize(("old", "new"), [("volcano.sh", "volcan.sh"), ("Queue", "Queu"), ("/v1beta1", "")])
def test_a_misspelt_kind_is_not_taken_for_someone_elses(files, write, call, old, new):
    errors = call("lint", write("mine.yaml", QUEUE.replace(old, new)))[2]
    assert "Queu" in errors
    assert "is not linted" not in errors
