"""kube-state-metrics writes `_` for each mark in the name of a resource. This puts the marks back."""

import re
from functools import lru_cache

from lab.model.units import GPU

_KNOWN = (
    *("ephemeral-storage", "nvidia.com/gpu.shared", "nvidia.com/gpumem-percentage", "nvidia.com/mlnxnics"),
    *("volcano.sh/vgpu-number", "volcano.sh/vgpu-memory", "volcano.sh/vgpu-cores", "volcano.sh/gpu-memory"),
    *("volcano.sh/gpu-number", "aliyun.com/gpu-mem", "alibabacloud.com/gpu-count", "alibabacloud.com/gpu-milli"),
    *("alpha.kubernetes.io/nvidia-gpu", "vpc.amazonaws.com/pod-eni", "intel.com/sriov_netdevice"),
)
_BY_LABEL = {re.sub(r"\W", "_", name): name for name in _KNOWN} | {"nvidia_gpu": GPU}
_MIG = re.compile(r"nvidia_com_mig_((?:\d+c_)?\d+g_\d+gb\w*)")
_WITH_DOMAIN = re.compile(r"([a-z0-9_]+?_(?:com|io|ai|sh|org|net|dev|cn|co))_(\w+)")


@lru_cache(1024)
def resource_name(label: str) -> str:
    if label in _BY_LABEL:
        return _BY_LABEL[label]
    if match := _MIG.fullmatch(label):
        return "nvidia.com/mig-" + match[1].replace("_", ".")
    if label.startswith(("hugepages_", "attachable_volumes_")):
        return label.replace("_", "-")
    if label.startswith("rdma_"):
        return label.replace("_", "/", 1)
    match = _WITH_DOMAIN.fullmatch(label)
    return f"{match[1].replace('_', '.')}/{match[2].replace('_', '-')}" if match else label


def is_guessed(label: str) -> bool:
    """Whether a mark after the domain could have been any of `-`, `.` and `_`."""
    match = _WITH_DOMAIN.fullmatch(label)
    return bool(match and "_" in match[2] and label not in _BY_LABEL and not _MIG.fullmatch(label))
