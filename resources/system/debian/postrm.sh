#!/bin/sh
set -e
service=@service@

if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
fi
[ "$1" = purge ] || exit 0

rm -f "/etc/default/$service"
if [ "$service" != warproom-hub ]; then
    rm -rf "/var/lib/${service:?}"
elif [ -d /var/lib/warproom-hub ]; then
    echo "/var/lib/warproom-hub holds the lab's submissions, marks and key, and has been kept."
fi
