#!/bin/sh
# Usage: hedgerow-schedule HH:MM COMMAND...
# Runs the command at that time each day, in the zone that TZ names. cron would need root.
set -eu

time=$1
shift

while true; do
    now=$(date +%s)
    next=$(date --date="today $time" +%s)
    if [ "$next" -le "$now" ]; then
        next=$(date --date="tomorrow $time" +%s)
    fi
    sleep $((next - now))
    # A failed or rejected run leaves the old model serving, and must not end the schedule.
    "$@" || echo "'$*' exited with status $?" >&2
done
