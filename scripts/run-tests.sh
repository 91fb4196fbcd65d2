#!/bin/sh
# Runs each test program under a time limit, goes on after a failure, and names those that failed.
set -u

limit=${COVEY_TEST_TIMEOUT:-300}
failed=

# timeout gives the test a process group of its own, so that its daemons end with it. That also
# takes it out of the terminal's reach, so an interrupt is passed on.
trap 'kill "$running" 2>/dev/null; exit 130' INT TERM

for program in "$@"; do
    echo "== $program"
    timeout --kill-after=10 "$limit" "$program" </dev/null &
    running=$!
    wait "$running"
    status=$?
    case $status in
    0) continue ;;
    124) reason="still running after $limit s" ;;
    *) reason="exit status $status" ;;
    esac
    failed="$failed
  $program ($reason)"
done

if [ -n "$failed" ]; then
    echo "FAILED:$failed" >&2
    exit 1
fi
echo "All $# test programs passed."
