#!/bin/sh
# A poller. It runs its arguments once for each due tickler, with the title and the body added:
#   poller.sh notify-send --
# It needs jq.
due=$(tickler check --notify-due)
[ $? -le 1 ] || exit 2

printf '%s\n' "$due" | jq -c '.[]' | while IFS= read -r item; do
    field() { printf '%s\n' "$item" | jq -r ".$1"; }
    # Send first, claim second: a failure in between repeats a message, and loses none.
    "$@" "$(field title)" "$(field body)" </dev/null || continue
    tickler notify-mark-fired "$(field id)" --prev-fired-at "$(field lastFiredAt)"
    [ $? -le 1 ] || exit 2
done
