# The image of the `data` profile:
#   docker build -t limitproof/data - < deploy/data.Dockerfile
ARG BASE=debian:trixie-slim
FROM ${BASE}

# munkres satisfies a dependency of matplotlib's that would otherwise bring in SciPy.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3-pandas python3-matplotlib python3-munkres \
 && rm -rf /var/lib/apt/lists/*

# There is no display, and matplotlib's own files must stay out of the working folder.
ENV MPLBACKEND=Agg MPLCONFIGDIR=/dev/shm/matplotlib
