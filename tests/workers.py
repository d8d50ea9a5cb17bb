"""Runs the whole suite on all cores, if pytest-xdist is there, and has each kernel compiled only once."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import pytest

import lab


def is_worker(config):
    return hasattr(config, "workerinput")


def is_whole_suite(config):
    return config.args_source == pytest.Config.ArgsSource.TESTPATHS and not config.option.keyword


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """`-n auto` in `addopts` would fail without the plugin, slow a single test down, and spoil the benchmarks."""
    is_left_open = getattr(config.option, "numprocesses", 0) is None and not config.option.usepdb
    if is_left_open and is_whole_suite(config) and not is_worker(config):
        config.option.numprocesses, config.option.maxprocesses = "auto", config.option.maxprocesses or 8
        if config.option.dist == "no":
            config.option.dist = "worksteal"  # neighbours stay together, and so share their module's fixtures
    return (yield)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config, specs):
    """Before the workers start, since each would otherwise compile all that it meets."""
    missing = [name for name, entry in entries().items() if not entry.is_cached]
    if missing and os.environ.get("LAB_JIT") != "never":
        config.get_terminal_writer().line(f"Compiling the kernels, once: {', '.join(missing)}", flush=True)
        with ProcessPoolExecutor(len(specs), multiprocessing.get_context("spawn")) as pool:
            list(pool.map(compile_entry, missing))


@pytest.fixture(scope="session", autouse=True)
def _loaded_kernels(pytestconfig):
    """Loaded kernels are used for small inputs too. So it does not matter which tests a worker has had before."""
    if is_worker(pytestconfig) and os.environ.get("LAB_JIT") != "never":
        lab.compile()


def entries():
    from lab.kernel.audit.setup import AUDITOR
    from lab.kernel.generator.setup import GENERATOR
    from lab.schedulers.registry import NAMES, scheduler_named

    slowest_first = sorted(NAMES, key=lambda name: name not in ("volcano", "kueue"))
    return {name: scheduler_named(name).simulator.entry_point for name in slowest_first} | {
        "auditor": AUDITOR,
        "fuzzer": GENERATOR,
    }


def compile_entry(name):
    entries()[name].load()
