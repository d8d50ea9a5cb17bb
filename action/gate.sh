#!/usr/bin/env bash
# The gate of action.yml. Its inputs come as variables, so it serves any CI that has git.
set -euo pipefail

# Fills the array `lines` with those of a text that are not blank, trimmed.
split() {
  lines=()
  while read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then lines+=("$line"); fi
  done <<<"$1"
}

split "${TRACE:?name the traces, one a line}"
traces=("${lines[@]}")
flags=(--warmup "${WARMUP:-0}")
watched=()
split "${CLUSTER:-}"
for file in ${lines[@]+"${lines[@]}"}; do
  flags+=(--cluster "$file")
  watched+=("$file")
done
# A scenario that brings its own cluster is what a change edits.
if ((${#watched[@]} == 0 && ${#traces[@]} == 1)) && [[ ${traces[0]} =~ \.ya?ml$ ]]; then watched+=("${traces[0]}"); fi
if [[ -n ${POLICY:-} ]]; then
  flags+=(--policy "$POLICY")
  if [[ -f $POLICY ]]; then watched+=("$POLICY"); fi
fi

has_base=
if [[ -n ${BASE:-} ]]; then
  if ! commit=$(git rev-parse --quiet --verify --end-of-options "$BASE^{commit}"); then
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "$BASE" || exit 2
    commit=$(git rev-parse FETCH_HEAD)
  fi
  old=$(mktemp -d)
  trap 'rm -rf "$old"' EXIT
  # The whole tree, since a policy may name other files. An index of its own leaves the checkout alone.
  GIT_INDEX_FILE=$old/index git read-tree "$commit"
  GIT_INDEX_FILE=$old/index git -C "$(git rev-parse --show-toplevel)" -c filter.lfs.process= -c filter.lfs.smudge= \
    -c filter.lfs.required=false checkout-index --all --prefix="$old/base/"
  for file in ${watched[@]+"${watched[@]}"}; do
    was=$old/base/$(git rev-parse --show-prefix)${file#"$PWD"/}
    if [[ -e $was ]]; then
      flags+=(--against "$was")
      has_base=1
    fi
  done
  if [[ -z $has_base ]]; then echo "::warning title=lab check::The base has none of the cluster's files to compare with."; fi
fi

slos=()
split "${SLO:-}"
for slo in ${lines[@]+"${lines[@]}"}; do
  if [[ -n $has_base || ${slo##*[<>=]} != *base* ]]; then
    slos+=(--slo "$slo")
  else
    echo "::notice title=lab check::There is no base, so an SLO that names it is left out."
  fi
done

status=0
"${LAB:-lab}" check --format github "${flags[@]}" ${slos[@]+"${slos[@]}"} -- "${traces[@]}" || status=$?
if [[ -n ${REPORT:-} ]] && ((status < 2)); then
  "${LAB:-lab}" compare --report "$REPORT" "${flags[@]}" -- "${traces[0]}" >/dev/null
fi
exit "$status"
