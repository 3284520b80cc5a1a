# Just what the demo needs. The default image is 1.2 GB, and takes minutes to load into a cluster.
FROM node:24-bookworm-slim
# The same step as in deploy/Dockerfile, so that the two images share its layer.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git tini \
 && rm -rf /var/lib/apt/lists/*
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3 \
 && rm -rf /var/lib/apt/lists/*
