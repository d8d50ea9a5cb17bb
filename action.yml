name: GPU policy gate
description: Replays jobs under the cluster's files as they are and as they were, and fails if the change hurts.
branding: {icon: bar-chart-2, color: blue}
inputs:
  trace:
    description: Traces or scenarios, one a line.
    required: true
  cluster:
    description: The files or folders with nodes and queues, one a line.
    default: ""
  policy:
    description: A bundled name or a file. By default, the scheduler of the manifests.
    default: ""
  slo:
    description: SLOs, one a line, like `*.wait_p95 <= base*1.1`. Without any, the harm rule applies.
    default: ""
  accept:
    description: What may pass without being judged, one name a line, as a failure gives it.
    default: ""
  warmup:
    description: The time at the start of the trace that the SLOs leave out.
    default: ""
  base:
    description: >-
      The commit to compare with. By default, the first parent of a pull request's merge commit. Without one, SLOs that
      name `base` are left out.
    default: ${{ github.event.pull_request.base.sha }}
  against:
    description: Files of the base that git does not have, such as what `helm template` printed for it, one a line.
    default: ""
  report:
    description: Where to write a report on the first trace, as .html, .md or .json.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with: {python-version: "3.11", update-environment: false}
    - id: install
      name: Install the lab
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/lab"
        "$RUNNER_TEMP/lab/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        kernels=$("$RUNNER_TEMP/lab/bin/python" -I -c 'import lab.replay.build as b; print(b.cache_key())')
        echo "kernels=$kernels" >>"$GITHUB_OUTPUT"
    - uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/lab-cache
        key: lab-${{ runner.os }}-${{ steps.install.outputs.kernels }}-${{ github.job }}
    - name: Check the change
      shell: bash
      env:
        LAB: ${{ runner.temp }}/lab/bin/lab
        LAB_CACHE_DIR: ${{ runner.temp }}/lab-cache
        TRACE: ${{ inputs.trace }}
        CLUSTER: ${{ inputs.cluster }}
        POLICY: ${{ inputs.policy }}
        SLO: ${{ inputs.slo }}
        ACCEPT: ${{ inputs.accept }}
        AGAINST: ${{ inputs.against }}
        WARMUP: ${{ inputs.warmup }}
        BASE: ${{ inputs.base }}
        REPORT: ${{ inputs.report }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
