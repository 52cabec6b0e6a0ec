# Stands in for the starter image where the host's own programs are not Linux programs.
FROM node:22-slim
RUN apt-get update && apt-get install -y --no-install-recommends python3 python-is-python3 procps
ENTRYPOINT []
CMD ["sh"]
