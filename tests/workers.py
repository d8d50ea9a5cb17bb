"""Runs the whole suite on all cores, if pytest-xdist is there, and has each kernel compiled only once."""

import os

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
    if os.environ.get("LAB_JIT") != "never":
        lab.compile()


@pytest.fixture(scope="session", autouse=True)
def _loaded_kernels(pytestconfig):
    """Loaded kernels are used for small inputs too. So it does not matter which tests a worker has had before."""
    if is_worker(pytestconfig) and os.environ.get("LAB_JIT") != "never":
        lab.compile()
