"""The query of the manual, put to a real Prometheus on loopback that `promtool` has filled with series of ours."""

import http.client
import re
import shlex
import shutil
import socket
import subprocess
import time

import pytest

import lab
from tests.support.manual import blocks

MISSING = [each for each in ("prometheus", "promtool", "curl") if not shutil.which(each)]
pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(bool(MISSING), reason=f"needs {', '.join(MISSING)}; Debian has prometheus"),
]

HOST, PATIENCE = "127.0.0.1", 60
START = 1_735_689_600  # as in the manual
MINUTES = 110  # so that promtool makes one block
TARGET = {"job": "kube-state-metrics", "node": "cpu-0"}


class Metrics:
    def __init__(self):
        self.lines = {}

    def add(self, name, value, first, last, **labels):
        """The value may be a function of the minute. The series' own labels prevail, as with `honor_labels`."""
        written = ",".join(f'{key}="{each}"' for key, each in (TARGET | labels).items())
        self.lines.setdefault(name, []).extend(
            f"kube_{name}{{{written}}} {value(minute) if callable(value) else value} {START + 60 * minute}"
            for minute in range(first, last + 1)
        )

    def pod(self, name, created, start, end, last_phase="Succeeded", restart=None, completed=None, job=None):
        own = {"namespace": "ml", "pod": name, "uid": f"uid-{name}"}
        self.add("pod_created", START + 60 * created, created, MINUTES, **own)
        self.add("pod_start_time", START + 60 * start, start, MINUTES, **own)
        self.add("pod_info", 1, start, MINUTES, node="gpu-0", **own)
        self.add("pod_owner", 1, created, MINUTES, owner_kind="Job", owner_name=job or name, **own)
        self.add("pod_container_resource_requests", 2, start, MINUTES, resource="amd_com_gpu", node="gpu-0", **own)
        self.add(
            "pod_container_state_started",
            lambda minute: START + 60 * (restart if restart and minute >= restart else start),
            *(start, MINUTES),
            **own,
        )
        if completed:
            self.add("pod_completion_time", START + 60 * completed, completed, MINUTES, **own)
        for phase, first, after in (("Pending", 0, start), ("Running", start, end), (last_phase, end, MINUTES + 1)):
            self.add(
                "pod_status_phase", lambda at, a=first, b=after: int(a <= at < b), created, MINUTES, phase=phase, **own
            )

    def text(self):
        return "\n".join(line for lines in self.lines.values() for line in lines) + "\n# EOF\n"


def cluster():
    metrics = Metrics()
    metrics.add("node_status_allocatable", 16, 0, MINUTES, node="gpu-0", resource="amd_com_gpu")
    metrics.pod("plain", 0, 7, 33, completed=33)
    metrics.pod("restarted", 1, 3, 92, restart=81, completed=92)
    metrics.pod("evicted", 2, 2, 20, "Failed")
    metrics.pod("with-sidecar", 3, 3, 60, "Failed", completed=10)
    metrics.pod("again-a", 4, 4, 14, completed=14, job="again")
    metrics.pod("again-b", 50, 51, 71, completed=71, job="again")
    metrics.add(
        "job_created", lambda at: START + 60 * (4 if at < 50 else 50), 4, MINUTES, namespace="ml", job_name="again"
    )
    return metrics.text()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    (folder / "metrics.txt").write_text(cluster())
    (folder / "empty.yaml").write_text("{}")
    subprocess.run(
        ["promtool", "tsdb", "create-blocks-from", "openmetrics", "metrics.txt", "data"], cwd=folder, check=True
    )
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    flags = ["--config.file=empty.yaml", "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y"]
    with subprocess.Popen(["prometheus", *flags, f"--web.listen-address={HOST}:{port}"], cwd=folder) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_ready(port):
                assert process.poll() is None and time.monotonic() < deadline, "Prometheus did not start"
                time.sleep(0.1)
            yield f"http://{HOST}:{port}"
        finally:
            process.kill()


def is_ready(port):
    connection = http.client.HTTPConnection(HOST, port, timeout=PATIENCE)
    try:
        connection.request("GET", "/-/ready")
        return connection.getresponse().status == http.HTTPStatus.OK
    except OSError:
        return False
    finally:
        connection.close()


def ask(server, path, step="5m"):
    (block,) = (each for each in blocks("docs/import.md", "sh") if "$PROMETHEUS" in each)
    command = re.search(r"curl .*?(?= > )", block.replace("\\\n", " ").replace("step=5m", f"step={step}"))[0]
    path.write_bytes(subprocess.check_output([*shlex.split(command.replace("$PROMETHEUS", server)), "--noproxy", HOST]))
    return path


def test_the_documented_query_gives_true_times(server, tmp_path):
    found = lab.load(ask(server, tmp_path / "week-1.json"))
    rows = found.jobs.select("job", "recorded_start", "duration").rows()
    assert {job: (start / 60, duration / 60) for job, start, duration in rows} == {
        "plain": (7, 26),
        "restarted": (3, 89),
        "evicted": (2, 18),
        "with-sidecar": (3, 57),
        "again": (4, 10),
        "again#2": (51, 20),
    }
    assert found.nodes.select("name", "resource:amd.com/gpu").rows() == [("gpu-0", 16)]
    assert not any("series" in each or "metric" in each for each in found.summary["warnings"])


def test_a_refused_query_is_told_in_the_servers_words(server, tmp_path, refusal):
    assert "exceeded maximum resolution" in refusal(ask(server, tmp_path / "week-1.json", step="1s"))
