#!/bin/sh
# Turns a fresh Debian 13 tree ($1) into the guest. $2 is the public key that may log in as `ops`.
set -eu
root=$1
put() { install -D -m 644 /dev/stdin "$root$1"; }

chroot "$root" useradd --create-home --uid 1000 --shell /bin/bash --groups docker ops
put /home/ops/.ssh/authorized_keys <"$2"
put /var/lib/systemd/linger/ops </dev/null
echo 'ops ALL=(ALL) NOPASSWD:ALL' | put /etc/sudoers.d/ops
echo guest | put /etc/hostname
echo '127.0.0.1 localhost guest' | put /etc/hosts
echo '/dev/vda / ext4 defaults 0 0' | put /etc/fstab
printf '[Match]\nName=en*\n[Network]\nAddress=10.0.2.15/24\n' | put /etc/systemd/network/10-guest.network
echo '{"runtimes":{"runsc":{"path":"/usr/bin/runsc","runtimeArgs":["--network=none"]}}}' | put /etc/docker/daemon.json

# What systemd delegated before version 252, and so what Ubuntu 22.04 and Debian 11 do.
sed -i 's/^Delegate=.*/Delegate=pids memory/' "$root/usr/lib/systemd/system/user@.service"

# Linux rewrites its scheduler's code when the first CPU quota comes or the last one goes. QEMU's other CPUs can run
# the half-written code, and the guest panics. One quota that stays, and is too large to bind, stops the rewriting.
printf '[Service]\nCPUQuota=300%%\n' | put /etc/systemd/system/systemd-journald.service.d/quota.conf

put /home/ops/.config/systemd/user/docker.service <<'UNIT'
[Service]
Environment=PATH=/usr/bin:/usr/sbin
ExecStart=/usr/share/docker.io/contrib/dockerd-rootless.sh
Type=notify
NotifyAccess=all
Delegate=yes
KillMode=mixed
TimeoutSec=0
UNIT
wants=$root/home/ops/.config/systemd/user/default.target.wants
mkdir "$wants"
ln -s ../docker.service "$wants/"
chown -R 1000:1000 "$root/home/ops"

chroot "$root" systemctl enable systemd-networkd
chroot "$root" systemctl mask systemd-networkd-wait-online apt-daily.timer apt-daily-upgrade.timer e2scrub_reap \
  fstrim.timer podman-auto-update.timer podman-auto-update podman-restart podman-clean-transient
