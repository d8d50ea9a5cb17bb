- id: lab-lint
  name: lab lint
  description: Finds traps in GPU queues and in a scheduler's configuration.
  entry: lab lint
  language: python
  files: (?i)(queue|quota|cohort|flavor|volcano|kueue|scheduler|cluster)[^/]*\.(ya?ml|conf)$
  exclude: (^|/)\.github/workflows/  # `lab lint` passes over the rest that is not its own
  require_serial: true  # the files describe one cluster, and are read together
