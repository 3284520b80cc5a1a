# Sourced with $root set. Finds or installs Node 24.15+, installs the packages, and sets $node.
# All that it installs stays in the checkout, and it speaks (on stderr) only when there is work.

toolchain=$root/.toolchain
pinned_npm_node=24.24.0

say() { printf 'pawl: %s\n' "$*" >&2; }

new_enough() {
  [[ -x $1 && $("$1" --version 2>/dev/null) =~ ^v([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] > 24 || (BASH_REMATCH[1] == 24 && BASH_REMATCH[2] >= 15)))
}

take_node() { new_enough "$1" && node=$1 && origin=$2; }

find_node() {
  take_node "$(command -v node)" 'from PATH' ||
    take_node "$toolchain/conda/bin/node" 'from conda-forge' ||
    take_node "$toolchain/npm/node_modules/node/bin/node" "from npm's node package"
}

# conda_install PREFIX PACKAGE...
conda_install() {
  local installer
  for installer in micromamba mamba conda; do
    command -v "$installer" >/dev/null || continue
    say "installing $2 from conda-forge with $installer"
    rm -rf "$1"
    "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2 && return
  done
  return 1
}

npm_install_node() {
  command -v npm >/dev/null || return
  say "installing node@$pinned_npm_node from npm"
  mkdir -p "$toolchain/npm"
  echo '{"allowScripts": {"node": true}}' >"$toolchain/npm/package.json"
  # The package's install script is what puts the binary for this platform in place.
  (cd "$toolchain/npm" && npm install --prefix . --ignore-scripts=false --no-audit --no-fund "node@$pinned_npm_node" >&2)
}

install_node() {
  say "Node 24.15 or newer is needed, and PATH has $(node --version 2>/dev/null || echo none)"
  conda_install "$toolchain/conda" 'nodejs>=24.15,<25' && find_node && return
  npm_install_node && find_node && return
  say 'could not install Node. Install Node 24.15 or newer (or micromamba, or npm) and try again.'
  exit 1
}

packages_current() { cmp -s "$root/package-lock.json" "$root/node_modules/.installed-lock.json"; }

install_packages() {
  say 'installing packages (once)'
  (cd "$root" && PATH="$(dirname "$node"):$PATH" npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error >&2) || {
    say 'could not install the packages: see what npm said above.'
    exit 1
  }
  cp "$root/package-lock.json" "$root/node_modules/.installed-lock.json"
}

if ! { find_node && packages_current; }; then
  mkdir -p "$toolchain"
  {
    # Two first commands at once must not install over each other.
    if command -v flock >/dev/null; then flock 9; fi
    find_node || install_node
    say "using Node $("$node" --version) $origin"
    packages_current || install_packages
  } 9>"$toolchain/lock"
fi
