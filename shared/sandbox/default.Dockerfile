FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git g++ make \
    python3 python-is-python3 python3-dev python3-pip python3-venv python3-numpy python3-scipy \
 && rm -rf /var/lib/apt/lists/*
