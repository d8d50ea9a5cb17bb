"""What people call the columns that bear on scheduling. Each pattern is of a name's words, joined, in small letters."""

IDLE_WORDS = (
    "n|no|nr|nb|num|number|of|count|cnt|qty|in|is|req|requests?|requested|required|needed|alloc|allocated|allocatable"
    "|capacity|limits?|resources?|total|size|job|spec|nvidia|com"
)
"""They add nothing: `num_gpus_requested` is `gpus`."""

_EACH = "(per(pod|node|replica|worker|task|job|instance))?"
AMOUNTS = {
    "gpu": f"(n|num|req|alloc|max)?(gpus?|gup|gpuu|gpu(count|num|cards|devices|share|fraction)|accelerators?"
    f"|[gt]res){_EACH}",
    "cpu": f"(n|num|req|alloc)?(v?cpus?|cup|(v|cpu)?cores|cpucount|procs|processors){_EACH}",
    "memory": f"(req|host|cpu|real)?(mem|memory|ram){_EACH}",
}
_MODEL = "(gpu|accelerator)s?(type|model|product|kind|name|class|sku)s?"
_PRIORITY = "pri|prio|priority(level|value)?"
SYNONYMS = {
    "jobs": {
        **AMOUNTS,
        "replicas": "(n|num|max)?(replicas?|nodes|workers|pods|instances|hosts|machines)|parallelism|worldsize"
        "|(node|pod|worker|instance|host)(count|num)|num(node|pod|worker)|count",
        "min_replicas": "min(imum)?(replicas?|available|members?|nodes|workers|pods)|replicasmin|gangsize",
        "queue": "(cluster)?(queues?|team|partition|tenant|vc)(name|id)?",
        "priority": _PRIORITY,
        "priority_class": "priorityclassname",
        "local_queue": "localqueuename",
        "preemptible": "(can)?preempt|spot|interruptible",
        "duration": "run(ning)?time|elapsed(time)?",
        "estimate": "(wall)?timelimit|maxruntime|(est|estimated?|expected|requested)(duration|(run|wall)?time)",
        "gpu_models": _MODEL,
        "node_selector": "(node)?selectors?|nodelabels",
        "node_rules": "tolerations?|(node)?affinity",
    },
    "nodes": {
        **AMOUNTS,
        "pods": "(max)?pods",
        "count": "(n|num)?(nodes|instances|machines|hosts)|(node|instance|machine|host)(count|num)|replicas|quantity"
        "|qty|cnt|num|number",
        "gpu_model": f"{_MODEL}|model",
        "labels": "(node)?labels?",
    },
    "queues": {
        "weight": "(queue)?weights?|(fair)?shares?(weight)?",
        "parent": "parent(queue)?(name|id)?|cohort(name)?",
        "priority": f"(queue)?({_PRIORITY})",
        "reclaimable": "(can)?reclaim|preemptible",
        "state": "stoppolicy|closed|paused|stopped",
    },
}
QUOTA_WORDS = {
    "guarantee": "guarantee[ds]?|min|minimum|reserved",
    "deserved": "deserved?|nominal",
    "capability": "capability|capabilities|capacity|cap|quotas?|limits?|max|maximum|ceiling|hard",
}
"""Of several in one name, the first counts: `nominal_quota` is what a queue deserves."""
AMOUNT_HOLDERS = ("resources", "requests", "limits", "capacity", "allocatable")
NO_RESOURCES = "id|uid|name|group|pool|type|class|version|used|usage|util|utilization|hours|time|cost|rate|count"
"""`resource_nic` names a resource, and `resource_id` does not."""
ONLY_IN_MANIFESTS = {
    "nodes": "taints?|unschedulable|cordoned",
    "queues": "(gpus?|cpus?|memory)?(borrow|lend)(ing)?limit(gpus?|cpus?|memory)?",
}
OTHER_RESOURCE = r"(?i)(?!.*(kubernetes|k8s)\.io/)([a-z\d-]+\.[a-z\d.-]+|rdma)/[\w.-]+|hugepages-\w+|ephemeral-storage"
"""As it is written. Kubernetes' own domains are those of labels."""
