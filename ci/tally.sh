# shellcheck shell=bash
# Runs the steps of ci/test, and counts what passes and what fails. It needs `say` from tools.sh.

passed=0 failed=0
log=$(mktemp)
trap 'rm -f "$log"' EXIT

# lint TITLE COMMAND...: counts the command as one test.
lint() {
  say "$1"
  if "${@:2}" >"$log" 2>&1 </dev/null; then
    passed=$((passed + 1))
  else
    cat "$log" >&2
    failed=$((failed + 1))
  fi
}

# check TITLE COMMAND...: counts the tests that the command reports. To report none is a failure.
check() {
  local status=0 good bad
  say "$1"
  "${@:2}" >"$log" 2>&1 </dev/null || status=$?
  good=$(grep -cE '^PASS: |^test .* \.\.\. ok$' "$log") || true
  bad=$(grep -cE '^(FAIL|UNRESOLVED): |^test .* \.\.\. FAILED$' "$log") || true
  if ((status || good == 0)); then
    grep -v '^PASS: ' "$log" >&2 || true
    ((status || bad)) || say "$1: no test ran"
    ((bad)) || bad=1
  fi
  passed=$((passed + good)) failed=$((failed + bad))
}

# Prints the count, and fails if any test did.
report() {
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
