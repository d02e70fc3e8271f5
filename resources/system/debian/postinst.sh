#!/bin/sh
# Installing starts nothing: `warproom setup` does. A service that was running is restarted in its new version.
set -e
service=@service@
[ "$1" = configure ] || exit 0

systemd-sysusers "$service.conf"
if [ "$service" = warproom-node ] && [ -e /etc/apparmor.d/abi/4.0 ]; then
    ln -sf /usr/share/warproom/warproom.apparmor /etc/apparmor.d/warproom
    if aa-enabled --quiet 2>/dev/null; then
        apparmor_parser --replace /etc/apparmor.d/warproom || true
    fi
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
    systemctl try-restart "$service.service" || true
fi
