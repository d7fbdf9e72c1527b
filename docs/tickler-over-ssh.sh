#!/bin/sh
# Runs tickler on another machine. Save this as `tickler` on your PATH, and set these two:
host=home
zone=Europe/Berlin

# ssh hands one line to a shell on the other side, so each word is quoted for it.
line=
for word; do
    line="$line '$(printf '%s\n' "$word" | sed "s/'/'\\\\''/g")'"
done
if [ -t 0 ] && [ -t 1 ]; then terminal=-t; else terminal=-T; fi
exec ssh -o LogLevel=ERROR "$terminal" "$host" "TZ=$zone .cargo/bin/tickler$line"
