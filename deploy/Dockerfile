# From the repository's root: docker build -f deploy/Dockerfile -t limitproof .
ARG BASE=node:22-slim

FROM $BASE AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack && npm install --global --prefix /out --ignore-scripts ./limitproof-*.tgz

FROM $BASE
COPY --from=build /out /usr/local
RUN mkdir /data && chown 1000:1000 /data
USER 1000:1000
# The policy is /data/limitproof.yaml, or the file that LIMITPROOF_CONFIG names.
ENV LIMITPROOF_DATA=/data
VOLUME /data
EXPOSE 4780
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:4780/api/v1/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["limitproof"]
CMD ["serve", "--host", "0.0.0.0"]
