#!/bin/sh
# Holds a reservation of the place $1 until its input ends, so the place is given back even if kcheck is killed.
# Prints the reservation's token.
trap '' PIPE
reply=$(labgrid-client reserve --shell "name=$1" </dev/null) || exit
token=${reply##*=}
echo "$token"
exec >/dev/null 2>&1
cat
labgrid-client -p "+$token" release
labgrid-client cancel-reservation "$token"
