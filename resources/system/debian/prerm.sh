#!/bin/sh
set -e
service=@service@
[ "$1" = remove ] || exit 0

if [ -d /run/systemd/system ]; then
    systemctl stop "$service.service" || true
fi
if command -v systemctl >/dev/null; then
    systemctl disable "$service.service" || true
fi
case $service in
warproom-node) rm -f /etc/apparmor.d/warproom ;;
warproom-agent) rm -f /etc/warproom/hub.toml ;;
esac
