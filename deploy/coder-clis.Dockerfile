# An image for coders that are vendor CLIs. Build it yourself, since Claude Code may not be
# redistributed, and add whatever your problem's code needs:
#   docker build -t pawl-coders -f deploy/coder-clis.Dockerfile deploy
FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates python3 python-is-python3 python3-venv git g++ make ripgrep \
 && rm -rf /var/lib/apt/lists/*
RUN npm install --global \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @earendil-works/pi-coding-agent@1.10.0
