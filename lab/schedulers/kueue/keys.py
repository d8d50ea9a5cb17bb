"""The keys that a policy has for Kueue, under Kueue's own names.

These models describe the keys to editors. `settings.py` reads them, because a layer changes only what it names.
"""

from typing import Annotated, Any

from lab.formats import fields, json_schema
from lab.formats.fields import Boolean, Duration, Entry, one_of, optional
from lab.formats.kubernetes.controllers import KUEUE_RELEASES

((_RELEASE, VERSION),) = KUEUE_RELEASES.items()
STRATEGIES = ("LessThanOrEqualToFinalShare", "LessThanInitialShare")

_SPELLINGS = [*(prefix + each for prefix in ("", "v", "kueue-") for each in (VERSION, _RELEASE)), float(VERSION)]
_SEARCH = ("MayStopSearch", "TryNextFlavor")
_ENABLE = "Default: true, if this section is there."
_NOT_MODELLED = "The lab does not model this."
_Count = Annotated[int, fields.whole(0, 2**31 - 1)]
_Strategy = Annotated[str, one_of(*STRATEGIES)]


class FairSharing(Entry):
    enable: Boolean | None = optional(_ENABLE)
    preemptionStrategies: list[_Strategy] | _Strategy | None = optional("When a queue may preempt for its share.")


class RequeuingStrategy(Entry):
    timestamp: Annotated[str, one_of("Eviction", "Creation")] | None = optional(
        "From when an evicted job's age counts."
    )
    backoffBaseSeconds: _Count | None = optional("The first pause before a job is queued again. It doubles each time.")
    backoffMaxSeconds: _Count | None = optional("The longest pause.")
    backoffLimitCount: _Count | None = optional(_NOT_MODELLED)


class WaitForPodsReady(Entry):
    enable: Boolean | None = optional(_ENABLE)
    timeout: Duration | None = optional("How long an admitted job's pods have to start.")
    recoveryTimeout: Duration | None = optional("The same, for a job that has been ready and loses a node.")
    blockAdmission: Boolean | None = optional(_NOT_MODELLED)
    requeuingStrategy: RequeuingStrategy | None = optional("How a job comes back after a timeout.")


class BorrowWithinCohort(Entry):
    policy: Annotated[str, one_of("Never", "LowerPriority")] | None = optional("Whom it may preempt.")
    maxPriorityThreshold: Annotated[int, fields.whole(-(2**31), 2**31 - 1)] | None = optional(
        "The highest priority of a victim."
    )


class Preemption(Entry):
    withinClusterQueue: Annotated[str, one_of("Never", "LowerPriority", "LowerOrNewerEqualPriority")] | None = optional(
        "Whom a job may preempt in its own queue."
    )
    reclaimWithinCohort: Annotated[str, one_of("Never", "LowerPriority", "Any")] | None = optional(
        "Which borrowers a job within its quota may preempt."
    )
    borrowWithinCohort: BorrowWithinCohort | None = optional("For a job that has to borrow.")


class FlavorFungibility(Entry):
    whenCanBorrow: Annotated[str, one_of(*_SEARCH, "Borrow")] | None = optional("At a flavor that fits by borrowing.")
    whenCanPreempt: Annotated[str, one_of(*_SEARCH, "Preempt")] | None = optional(
        "At a flavor that fits by preempting."
    )
    preference: Annotated[str, one_of("BorrowingOverPreemption", "PreemptionOverBorrowing")] | None = optional(
        "Between the two."
    )


class AdmissionFairSharing(Entry):
    usageHalfLifeTime: Duration | None = optional("After this time, past usage counts half.")
    usageSamplingInterval: Duration | None = optional("How often usage is brought up to date. Default: 5m.")
    resourceWeights: dict[str, float] | None = optional(
        "What a core, a device or a byte counts, by resource. Default: 1."
    )


class AdmissionScope(Entry):
    admissionMode: Annotated[str, one_of("UsageBasedAdmissionFairSharing", "NoAdmissionFairSharing")] | None = optional(
        "Whether the LocalQueues that have used least go first."
    )


class QueueDefaults(Entry):
    admissionScope: AdmissionScope | None = optional("Whether it takes part in admission fair sharing.")
    queueingStrategy: Annotated[str, one_of("BestEffortFIFO", "StrictFIFO")] | None = optional(
        "Under StrictFIFO, a job that does not fit blocks its queue."
    )
    preemption: Preemption | None = optional("Whom a job may preempt.")
    flavorFungibility: FlavorFungibility | None = optional("When the search for a flavor ends.")
    stopPolicy: Annotated[str, one_of("None", "Hold", "HoldAndDrain")] | None = optional(
        "Hold admits nothing, and HoldAndDrain evicts too."
    )


class Transformation(Entry):
    input: fields.Name | None = optional("The resource that a pod asks for.")
    strategy: Annotated[str, one_of("Retain", "Replace")] | None = optional("Whether it counts too. Default: Retain.")
    multiplyBy: fields.Text | None = optional("Another resource of the pod, whose amount multiplies the outputs.")
    outputs: fields.Labels | None = optional("How much of each resource counts for one of the input.")


class Resources(Entry):
    excludeResourcePrefixes: list[fields.Text] | fields.Text | None = optional("Resources that need no quota.")
    transformations: list[Transformation] | None = optional("Resources that count as others in the quotas.")
    quotaCheckStrategy: Annotated[str, one_of("BlockUndeclared", "IgnoreUndeclared")] | None = optional(
        "The lab models only BlockUndeclared."
    )
    deviceClassMappings: list[Any] | None = optional("The quota, by `name`, that claims of `deviceClassNames` take.")


class Integrations(Entry):
    frameworks: list[fields.Name] | None = optional("The kinds that Kueue manages, like batch/job. Default: all.")
    externalFrameworks: list[fields.Name] | None = optional("More kinds, each as KIND.VERSION.GROUP.")


class FeatureGates(Entry):
    PrioritizePreemptorWorkloads: Boolean | None = optional(
        "A job that has preempted goes before the other heads until it is admitted. Default: false."
    )
    FairSharingPreemptWithinNominal: Boolean | None = optional(
        "Under fair sharing, a job within its nominal quota preempts whatever the shares are. Default: true."
    )
    FastQuotaReleaseInPodIntegration: Boolean | None = optional(
        "A stopped group of plain pods frees its quota before they have exited. Default: false."
    )
    DisableWaitForPodsReady: Boolean | None = optional("Switches `waitForPodsReady` off. Default: false.")


class Switches(Entry):
    keeps_assignment: Boolean | None = optional(
        "A proposed fix that no release has: a job that has preempted goes first, with the same size and flavors."
    )
    rechecks_shares: Boolean | None = optional(
        "A proposed fix that no release has: fair sharing compares the shares again once it has spared some victims."
    )
    spares_equal_shares: Boolean | None = optional(
        "A proposed fix that no release has: no job preempts a queue whose share is just what its own would be."
    )
    spares_nominal: Boolean | None = optional(
        "A proposed fix that no release has: `borrowWithinCohort` takes no queue below its nominal quota."
    )


SWITCHES = tuple(Switches.model_fields)


class KueueKeys(Entry):
    switches: Switches | None = optional("Changes to Kueue's rules.")
    version: Annotated[Any, fields.read_later(json_schema.one_of(_SPELLINGS))] | None = optional("Its one version.")
    fairSharing: FairSharing | Boolean | None = optional("Queues that borrow least for their weight go first.")
    admissionFairSharing: AdmissionFairSharing | None = optional("How the usage of LocalQueues is measured.")
    waitForPodsReady: WaitForPodsReady | Boolean | None = optional("Evicts a job whose pods do not start in time.")
    resources: Resources | None = optional("What a pod's request counts for in the quotas.")
    manageJobsWithoutQueueName: Boolean | None = optional("A job that names no queue waits, and does not run freely.")
    managedJobsNamespaceSelector: Annotated[Any, fields.read_later({"type": "object"})] | None = optional(
        "The namespaces whose jobs Kueue manages. Default: all but kube-system and kueue-system."
    )
    integrations: Integrations | None = optional("The kinds of job that Kueue manages.")
    featureGates: FeatureGates | None = optional("Those of its feature gates that the lab models.")
    queue_defaults: QueueDefaults | None = optional("The fields of a ClusterQueue's spec that plain queues get.")
