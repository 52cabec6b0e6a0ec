# yaml-language-server: $schema=limitproof.schema.json
# Agents' code on a rootless daemon, beside ordinary services on the system one. Every section is optional.

engines:
  - name: sandboxes
    url: unix:///run/user/1000/docker.sock
  - name: system
    url: unix:///run/docker.sock

profiles:
  large:
    description: Two cores and 1 GiB, for builds.
    limits:
      cpu: 2
      memory: 1g
      tmpfs: 256m
    timeout: 5min
    tokens: [ci]

ceilings:
  cpu: 2
  memory: 2g
  timeout: 10min

allowedImages:
  - "python:3.*"
  - "registry.example.com/sandboxes/*"

permissions:
  tokens:
    ci:
      waive: [cpu]
      loosen: [timeout]

concurrency: 8
queueLength: 100

expectations:
  - match: { engine: sandboxes }
    profile: strict
  - match: { engine: system, label: "com.docker.compose.service=worker" }
    limits: { memory: 2g, pids: 512 }

keepOutput:
  - match: { engine: sandboxes }
    maxSize: 256k

retention:
  maxAge: 30d
  flaggedMaxAge: 365d
  maxSize: 2g

webhooks:
  - name: slack
    url: { env: SLACK_WEBHOOK_URL }
