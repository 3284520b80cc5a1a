FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3 python3-numpy python3-scipy git g++ make \
 && rm -rf /var/lib/apt/lists/*
