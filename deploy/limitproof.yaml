# yaml-language-server: $schema=limitproof.schema.json
# The policy that compose.yaml mounts. As it stands, it keeps every default. limitproof.example.yaml shows the keys.
