"""The real etcd, kube-apiserver, kube-scheduler and controllers, on free ports of 127.0.0.1. No kubelet runs."""

import contextlib
import functools
import http.client
import json
import secrets
import shutil
import socket
import ssl
import subprocess
import time

PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "openssl")
HOST = "127.0.0.1"
PATIENCE = 120
GUEST = "guest"
"""A user, and its context, who may do only what a role allows."""


def missing_programs(*more):
    return [each for each in (*PROGRAMS, *more) if not shutil.which(each)]


def definition(api_version, kind, scope, **more):
    """A CRD that takes any fields, and has the name that its project gives that kind."""
    (group, name), plural = api_version.split("/"), kind.lower() + "es"[not kind.endswith("s") :]
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": name, "served": True, "storage": True, "schema": schema, **more}
    spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version]}
    return {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}


@functools.cache
def scheduler_version():
    """Like `1.34`."""
    words = subprocess.check_output(["kube-scheduler", "--version"], text=True)
    return ".".join(words.split()[-1].removeprefix("v").split(".")[:2])


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


class ControlPlane(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.token, self.processes = folder, secrets.token_hex(16), {}
        self.guest_token = secrets.token_hex(16)
        self.certificate, self.key = folder / "server.crt", folder / "server.key"
        self.etcd_port, self.peer_port, self.port = _free_ports(3)

    def start_api_server(self):
        store, peer = (f"http://{HOST}:{port}" for port in (self.etcd_port, self.peer_port))
        self._start(
            "etcd",
            data_dir=self.folder / "etcd",
            listen_client_urls=store,
            advertise_client_urls=store,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
        )
        subject = ["-subj", "/CN=lab", "-addext", f"subjectAltName=IP:{HOST}"]
        files = ["-keyout", self.key, "-out", self.certificate]
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files], check=True)
        (self.folder / "tokens.csv").write_text(
            f"{self.token},lab,lab,system:masters\n{self.guest_token},{GUEST},{GUEST}\n"
        )
        self.restart_api_server()

    def stop_api_server(self):
        process = self.processes.pop("kube-apiserver")
        process.kill()
        process.wait()

    def restart_api_server(self, **flags):
        self._start(
            "kube-apiserver",
            etcd_servers=f"http://{HOST}:{self.etcd_port}",
            bind_address=HOST,
            advertise_address=HOST,
            secure_port=self.port,
            endpoint_reconciler_type="none",  # it would refuse a loopback address
            tls_cert_file=self.certificate,
            tls_private_key_file=self.key,
            token_auth_file=self.folder / "tokens.csv",
            anonymous_auth="false",
            authorization_mode="RBAC",
            service_account_key_file=self.key,
            service_account_signing_key_file=self.key,
            service_account_issuer=f"https://{HOST}:{self.port}",
            service_cluster_ip_range="10.0.0.0/24",
            disable_admission_plugins="ServiceAccount,TaintNodesByCondition",  # no controller would follow them up
            **flags,
        )
        self.wait_for(self._is_ready)

    def write_kubeconfig(self):
        tokens = {"lab": self.token, GUEST: self.guest_token}
        cluster = {"server": f"https://{HOST}:{self.port}", "certificate-authority": str(self.certificate)}
        access = {
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}} for name, token in tokens.items()],
            "contexts": [{"name": name, "context": {"cluster": "lab", "user": name}} for name in tokens],
            "current-context": "lab",
        }
        (self.folder / "kubeconfig").write_text(json.dumps({"apiVersion": "v1", "kind": "Config"} | access))
        return self.folder / "kubeconfig"

    def start_scheduler(self, configuration):
        own = {
            "clientConnection": {"kubeconfig": str(self.write_kubeconfig()), "qps": 1000, "burst": 1000},
            "leaderElection": {"leaderElect": False},
        }
        (self.folder / "scheduler.json").write_text(json.dumps(configuration | own))
        self._start("kube-scheduler", config=self.folder / "scheduler.json", secure_port=0)

    def start_controllers(self, *names):
        flags = {"leader_elect": "false", "secure_port": 0, "kube_api_qps": 1000, "kube_api_burst": 1000}
        flags |= {"node_monitor_grace_period": "24h", "node_startup_grace_period": "24h"}  # no node has a heartbeat
        self._start("kube-controller-manager", kubeconfig=self.write_kubeconfig(), controllers=",".join(names), **flags)

    def call(self, method, path, body=None):
        form = "application/merge-patch+json" if method == "PATCH" else "application/json"
        self.connection.request(
            method,
            path,
            body and json.dumps(body),
            {"Authorization": f"Bearer {self.token}", "Content-Type": form},
        )
        reply = self.connection.getresponse()
        text = reply.read()
        assert reply.status < 300, text
        return json.loads(text)

    def wait_for(self, answer):
        deadline, pause = time.monotonic() + PATIENCE, 0.005
        while not (found := answer()):
            for name, process in self.processes.items():
                assert process.poll() is None, (self.folder / f"{name}.log").read_text()[-2000:]
            assert time.monotonic() < deadline, f"no answer; see the logs in {self.folder}"
            time.sleep(pause := min(2 * pause, 0.5))
        return found

    def _is_ready(self):
        trust = ssl.create_default_context(cafile=self.certificate)
        self.connection = http.client.HTTPSConnection(HOST, self.port, timeout=PATIENCE, context=trust)
        self.callback(self.connection.close)
        with contextlib.suppress(OSError, AssertionError):
            return self.call("GET", "/api/v1/namespaces/default")

    def _start(self, program, **flags):
        log = self.enter_context((self.folder / f"{program}.log").open("w"))
        words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        # An empty environment has no proxy, and no other cluster to find.
        process = subprocess.Popen([shutil.which(program), *words], stdout=log, stderr=log, env={})
        self.processes[program] = self.enter_context(process)
        self.callback(process.kill)
