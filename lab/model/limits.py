"""How much the lab takes. These bound memory and keep all arithmetic within 64 bits; docs/formats.md lists them."""

DOCUMENT_BYTES = 256 * 2**20
DUMP_BYTES = 2 * 2**30  # of JSON that a program wrote
DOCUMENT_DEPTH = 50
ALIASED_VALUES = 1_000_000

ROWS = 2**32 - 1  # of a table
JOBS = 100_000_000  # of one trace
GENERATED_JOBS = 1_000_000_000  # over all traces
COUNTED_JOBS = 10_000_000  # made by `count`
REPLICAS = 1_000_000
NODES = 1_000_000
COUNTED_NODES = 10_000_000  # over all scenarios of a file
GPUS_A_NODE = 1024
GPUS = 16_000_000
QUEUES = 100_000
QUEUE_DEPTH = 100
RESOURCES = 64
FLAVORS = 1000
EXPORTED = 10_000  # of each: tasks, nodes, queues and changes
FLAVOR_SETS = 10_000  # the ways in which flavors with labels or tolerations can combine on one pod
SELECTOR_PAIRS = 10**9  # distinct selectors times kinds of node
TERM_PAIRS = 10**7  # of a term of pod affinity and a kind of pod that it may match; of a topology key and a node

AMOUNT = 2**53  # milli-units, or bytes
TASK_AMOUNT = 2**59  # over its replicas
TOTAL_AMOUNT = 2**61
WEIGHT = 2**31 - 1
PRIORITY = 2**31 - 1
DURATION_MS = 4 * 10**12
TIME_MS = 10**14
