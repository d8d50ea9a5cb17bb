set -eu
stop() { printf 'stopped: %s\n' "$*" >&2; exit 2; }
[ $# -eq 1 ] && [ -n "$1" ] || stop "name the kubectl context of a cluster that you can throw away: sh $0 CONTEXT"
context=$1 manifests=${MANIFESTS:-$(dirname -- "$0")/manifests.yaml} settle=${SETTLE:-10} patience=${PATIENCE:-60}
case $settle,$patience in *[!0-9,]* | *,*,* | 0* | *,0?*) stop "SETTLE and PATIENCE are whole seconds, and SETTLE is 1 or more" ;; esac
[ -f "$manifests" ] || stop "there is no file $manifests; set MANIFESTS"
work=$(mktemp -d) checks=0 now=0 began=0 is_new=
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
: > "$work/expected"

attempt() { command kubectl --context "$context" "$@"; }
kubectl() { attempt "$@" || stop "this failed: kubectl $*"; }
# rows COLUMNS KIND [FLAG...]: lists objects in $work/rows, since a pipe would hide a failure.
rows() { kubectl get --all-namespaces --no-headers -o "custom-columns=$@" > "$work/rows"; }

# refuse_if_used KINDS: comes before any change. A new cluster has no pods but its own, and no jobs or queues.
refuse_if_used() {
  rows :.metadata.name customresourcedefinitions
  grep -qx stages.kwok.x-k8s.io "$work/rows" || stop "the cluster of $context lacks KWOK's Stages. Nothing was changed"
  [ -z "${DISPOSABLE:-}" ] || return 0
  rows :.kind,:.metadata.name,:.metadata.namespace "pods,$1"
  awk '$3 !~ /^(kube-system|kueue-system|volcano-system|jobset-system|local-path-storage|cert-manager)$/ &&
    !($1 == "Queue" && $2 ~ /^(default|root)$/) { print "the", $1, $2 }' "$work/rows" > "$work/used"
  rows ':.metadata.name,:.metadata.annotations.kwok\.x-k8s\.io/node,:.status.capacity.nvidia\.com/gpu' nodes
  awk -v own=" $nodes " '$2 != "<none>" || $3 + 0 || index(own, " " $1 " ") { print "the Node", $1 }' \
    "$work/rows" >> "$work/used"
  [ ! -s "$work/used" ] || stop "the cluster of $context is in use: it has $(head -n 1 "$work/used")." \
    "Nothing was changed. Make a new cluster, or set DISPOSABLE=1 if this one may be ruined"
}

# submit STEP: a webhook that has just restarted may not answer yet.
submit() {
  for _ in $(seq 30); do
    attempt apply -f "$manifests" -l "lab/step=$1" 2> "$work/error" && return
    grep -q 'failed calling webhook' "$work/error" || break
    sleep 1
  done
  cat "$work/error" >&2
  return 1
}
# Ages are counted in whole seconds, and a controller needs a moment to make a job's Workload or PodGroup.
apply() { submit "$1" || stop "this failed: kubectl apply -l lab/step=$1"; sleep 2; }
apply_in_vain() {
  if submit "$1"; then echo "$2: the cluster took it, and the lab expects a refusal" > "$work/differences"; differ; fi
  grep -q denied "$work/error" || stop "this failed: kubectl apply -l lab/step=$1"
}

# succeed NAMESPACE SELECTOR COUNT: the newest running pods succeed.
succeed() {
  rows :.metadata.name,:.metadata.deletionTimestamp pods -l "$2" --sort-by .metadata.creationTimestamp \
    --field-selector "status.phase=Running,metadata.namespace=$1"
  for pod in $(awk '$2 == "<none>" { print $1 }' "$work/rows" | tail -n "$3"); do
    kubectl patch -n "$1" pod "$pod" --subresource status --type merge -p '{"status": {"phase": "Succeeded"}}'
  done
}

# at TIME WAIT: skips to the lab's next instant. WAIT seconds do have to pass, for a grace or a timer.
at() {
  [ -z "${REAL_TIME:-}" ] || set -- "$1" $((${1%.*} - ${now%.*}))
  left=$((began + $2 - $(date +%s))) now=$1 is_new=1
  [ "$left" -le 0 ] || { echo "waiting $left s"; sleep "$left"; }
  echo "== at $now s"
}
begin() { [ -z "$is_new" ] || began=$(date +%s); is_new=; }

# Writes lines of JOB FIGURE COUNT to $work/seen, for the figures running, admitted and evicted.
look() {
  observe > "$work/lines"
  awk '{ sum[$1 " " $2] += $3 } END { for (key in sum) print key, sum[key] }' "$work/lines" | sort > "$work/seen"
}
count_evictions_from_here() { cp "$work/seen" "$work/before"; }

# Lets the scheduler decide. One that is in a livelock never comes to rest.
pause() {
  begin
  still=0
  for _ in $(seq $((settle * 2))); do
    cp "$work/seen" "$work/last"; sleep 1; look
    if cmp -s "$work/seen" "$work/last"; then still=$((still + 1)); else still=0; fi
    [ $((still * 3)) -lt "$settle" ] || break
  done
}

# expect JOB running=PODS admitted=yes|no evicted=yes|no|repeatedly: each may also be `any`. This holds until the job's
# next `expect`, except that `evicted` speaks of the time since the last check. Of the jobs that have
# `repeatedly`, one is enough, since a scheduler may draw its victims.
expect() { echo "$checks $*" >> "$work/expected"; }
compare() {
  awk -v check="$checks" '
    FILENAME ~ /before$/ { before[$1, $2] = $3; next }
    FILENAME ~ /seen$/ { seen[$1, $2] = $3; jobs[$1]; next }
    { jobs[$2]; for (i = 3; i <= NF; i++) { split($i, pair, "="); wanted[$2, pair[1]] = pair[2] } }
    $1 != check && wanted[$2, "evicted"] == "yes" { wanted[$2, "evicted"] = "no" }
    function hold(job, figure, found, holds) {
      if (!holds && wanted[job, figure] != "any")
        print job ": " figure "=" found " on the cluster, and " figure "=" wanted[job, figure] " in the lab"
    }
    END {
      for (job in jobs) {
        if (!((job, "running") in wanted)) continue
        pods = seen[job, "running"] + 0
        hold(job, "running", pods, wanted[job, "running"] == pods)
        admitted = seen[job, "admitted"] ? "yes" : "no"
        hold(job, "admitted", admitted, wanted[job, "admitted"] == admitted)
        times = seen[job, "evicted"] - before[job, "evicted"]
        word = wanted[job, "evicted"]
        if (word != "repeatedly") hold(job, "evicted", (times > 0 ? times : "no"), (times > 0) == (word == "yes"))
        else if (victim == "" || times > most) { victim = job; most = times }
      }
      if (victim != "") hold(victim, "evicted", (most > 0 ? most : "no"), most >= 3)
    }' "$work/before" "$work/seen" "$work/expected" > "$work/differences"
}
differ() {
  echo "DIFFERS at $now s:"
  sort "$work/differences" | sed 's/^/  /'
  echo "The cluster is left as it is."
  exit 1
}
# check [SECONDS]: the cluster must come to what is expected, for which it gets so many more seconds, and stay there.
check() {
  begin
  looks=0 still=0
  while [ "$still" -lt "$settle" ]; do
    sleep 1; look; compare
    looks=$((looks + 1)) still=$((still + 1))
    [ -s "$work/differences" ] || continue
    still=0
    [ "$looks" -le $((patience + ${1:-0})) ] || differ
  done
  echo "as expected; the cluster has:"
  awk 'FILENAME ~ /before$/ { before[$1, $2] = $3; next }
    $2 == "evicted" { $3 -= before[$1, $2] }
    $3 > 0 { said[$1] = said[$1] " " $2 "=" ($2 == "admitted" ? "yes" : $3); found = 1 }
    END { for (job in said) print "  " job ":" said[job]; if (!found) print "  no job that is admitted or runs" }' \
    "$work/before" "$work/seen" | sort
  count_evictions_from_here
  checks=$((checks + 1))
}
# Twice, since evictions that come to an end are no livelock.
check_livelock() { check "$1"; check "$1"; }
say() { printf '%s\n' "$1"; }
