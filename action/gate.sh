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

# Adds a flag for each line of a text.
repeat() {
  split "$2"
  for line in ${lines[@]+"${lines[@]}"}; do flags+=("$1" "$line"); done
}

# A pull request is built from a merge commit, whose first parent is its base. The commit that the event names is
# older if the target branch has moved on, and would blame this change for what others did since.
is_stale_base() {
  [[ $BASE =~ ^[0-9a-f]{40,64}$ && ${GITHUB_EVENT_NAME:-pull_request} == pull_request ]] &&
    ! git symbolic-ref --quiet HEAD >/dev/null &&
    [[ ${GITHUB_SHA:-$(git rev-parse HEAD)} == "$(git rev-parse HEAD)" ]] &&
    { [[ ! -f ${GITHUB_EVENT_PATH:-} ]] || grep -q "$BASE" "$GITHUB_EVENT_PATH"; }
}

# Prints the commit of the base, and fetches it if a shallow clone lacks it.
base_commit() {
  local name=$BASE parents
  read -ra parents <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ')"
  if ((${#parents[@]} == 2)) && is_stale_base; then name=${parents[0]}; fi
  git rev-parse --quiet --verify --end-of-options "$name^{commit}" && return
  git fetch --quiet --no-tags --depth=1 --end-of-options origin "$name" && git rev-parse FETCH_HEAD
}

# Git at the top of the repository, with an index of its own, which leaves the checkout alone.
in_base() {
  GIT_INDEX_FILE=$old/index git -C "$top" -c filter.lfs.process= -c filter.lfs.smudge= -c filter.lfs.clean= \
    -c filter.lfs.required=false "$@"
}

# Writes the base's whole tree, since a file may name others.
check_out_base() {
  in_base read-tree "$commit"
  in_base checkout-index --all --prefix="$old/base/"
}

# Notes which files have been renamed since. One that git ignores, or that lies outside, cannot be added.
find_renames() {
  local file
  for file in "$@"; do in_base add --intent-to-add -- ":(literal)$file" 2>/dev/null || true; done
  in_base diff --name-status -z --diff-filter=R --find-renames=30% -l0 "$commit" >"$old/renames"
}

# Prints the earlier name of a file or folder. Both are relative to the top.
earlier_name() {
  local was is
  while IFS= read -r -d '' _ && IFS= read -r -d '' was && IFS= read -r -d '' is; do
    if [[ $is == "$1" ]]; then echo "$was" && return; fi
    if [[ $is == "$1"/* && $was == */"${is#"$1"/}" && ! -e $top/${was%/"${is#"$1"/}"} ]]; then
      echo "${was%/"${is#"$1"/}"}" && return
    fi
  done <"$old/renames"
  echo "$1"
}

# An empty file tells the lab that the one of its name is new.
add_absent() {
  mkdir -p "$old/absent"
  : >"$old/absent/$1"
  flags+=(--against "$old/absent/$1")
}

add_base() {
  local file was paths=()
  for file in ${watched[@]+"${watched[@]}"}; do
    paths+=("$(git -C "$(dirname -- "$file")" rev-parse --show-prefix 2>/dev/null || echo /)$(basename -- "$file")")
  done
  find_renames ${paths[@]+"${paths[@]}"}
  for file in ${paths[@]+"${paths[@]}"}; do
    if [[ -e $old/base/$file ]]; then was=$file; else was=$(earlier_name "$file"); fi
    if [[ $file != /* && -e $old/base/$was ]]; then
      flags+=(--against "$old/base/$was")
    elif [[ -z ${AGAINST:-} || -n $(git -C "$top" ls-files -- ":(literal)$file" 2>/dev/null) ]]; then
      add_absent "$(basename -- "$file")"
    fi
  done
  # With nothing to compare, the lab says that it cannot judge.
  if ((${#paths[@]} == 0)); then add_absent nothing; fi
  has_base=1
}

# Beside the cluster's files, a trace's own nodes or queues are watched if the change edits them.
watch_tables_of() {
  local file
  for file in "$1"/[Nn]odes.* "$1"/[Qq]ueues.*; do
    if [[ -f $file ]] && ! git diff --quiet "$commit" -- "$file" 2>/dev/null; then watched+=("$file"); fi
  done
}

split "${TRACE:?name the traces, one a line}"
traces=("${lines[@]}")
flags=(--warmup "${WARMUP:-0}")
repeat --cluster "${CLUSTER:-}"
watched=(${lines[@]+"${lines[@]}"})
# A trace that brings its own cluster is what a change edits.
if ((${#watched[@]} == 0 && ${#traces[@]} == 1)) && [[ ${traces[0]} =~ \.ya?ml$ || -d ${traces[0]} ]]; then
  watched+=("${traces[0]}")
fi
if [[ -n ${POLICY:-} ]]; then
  flags+=(--policy "$POLICY")
  if [[ -f $POLICY ]]; then watched+=("$POLICY"); fi
fi
repeat --accept "${ACCEPT:-}"
repeat --against "${AGAINST:-}"
has_base=${lines[0]:+1}

if [[ -n ${BASE:-} ]]; then
  commit=$(base_commit) || exit 2
  top=$(git rev-parse --show-toplevel)
  old=$(mktemp -d)
  trap 'rm -rf "$old"' EXIT
  check_out_base
  if [[ -n ${CLUSTER:-} ]] && git ls-files --error-unmatch -- "${traces[0]}" >/dev/null 2>&1; then
    watch_tables_of "${traces[0]}"
  fi
  add_base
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
  # What the gate cannot judge may be refused here, and its own failure says more.
  "${LAB:-lab}" compare --report "$REPORT" "${flags[@]}" -- "${traces[0]}" >/dev/null || ((status)) || exit 2
fi
exit "$status"
