# Set-up: docs/install.md
name: limitproof
services:
  limitproof:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    # Whoever reaches this port and has the token holds the Docker socket.
    ports: ["127.0.0.1:4780:4780"]
    group_add:
      ["${DOCKER_GID:?set it to 0 for Docker Desktop, or on Linux to the output of stat -c %g /var/run/docker.sock}"]
    environment: { LIMITPROOF_CONFIG: /etc/limitproof.yaml }
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: ["/tmp:size=64m"]

    # Host evidence needs these two and the /sys/fs/cgroup mount. Without them, limitproof's own sandboxes are still
    # verified, from inside, but most limits of other containers read "unverified".
    pid: host
    cgroup: host
    volumes:
      - /sys/fs/cgroup:/sys/fs/cgroup:ro
      - /var/run/docker.sock:/var/run/docker.sock
      - data:/data
      # A policy that is missing must stop the start, where Docker would make an empty folder in its place.
      - type: bind
        source: ${LIMITPROOF_CONFIG:-./limitproof.yaml}
        target: /etc/limitproof.yaml
        read_only: true
        bind: { create_host_path: false }

volumes:
  data:
