# shellcheck shell=bash
# Shared by the other scripts: moves to the repository, and installs what is missing, saying so.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2
if [ -d "${CARGO_HOME:-$HOME/.cargo}/bin" ]; then PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"; fi

note() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# The binary that the given profile has built.
built() { printf '%s/%s/springlab' "$(cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')" "$1"; }

# Installs those of the named Debian packages that are missing. Where it cannot, it fails and says what to install.
debian() {
  have apt-get || {
    note "install this system's packages for: $*"
    return 1
  }
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ]; then
    as_root=(sudo)
    [ -t 0 ] || as_root+=(-n)
  fi
  note "installing ${missing[*]}"
  # One source that is down need not stop packages from the others.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null && return 0
  note "could not install them; run: sudo apt-get install ${missing[*]}"
  return 1
}

# Rust, and the C and C++ compilers that build Lua, ufbx and meshoptimizer.
need_compilers() {
  have cargo || {
    note "springlab needs Rust 1.95 or later: see https://rustup.rs"
    exit 3
  }
  case $(uname -s) in
    # Rust finds Visual Studio's compilers by itself, and says so if there are none.
    MINGW* | MSYS* | CYGWIN*) ;;
    Darwin)
      xcode-select --print-path >/dev/null 2>&1 || {
        note "springlab needs Apple's compilers; run: xcode-select --install"
        exit 3
      }
      ;;
    *)
      have cc || debian gcc libc6-dev || exit 3
      have c++ || debian g++ || exit 3
      ;;
  esac
}

# The independent programs that some tests compare with. A test that lacks its own is skipped.
want_test_peers() {
  local adapter=adapters/three-vrm
  if have npm && [ ! -d target/validator/node_modules/gltf-validator ]; then
    note "installing the Khronos glTF validator into target/validator"
    npm install --silent --prefix target/validator gltf-validator@2.0.0-dev.3.10 || true
  fi
  if have npm && [ ! -d target/browsers/node_modules/puppeteer-core ]; then
    note "installing puppeteer-core, which drives Chromium and Firefox, into target/browsers"
    npm install --silent --prefix target/browsers puppeteer-core@24.43.1 || true
  fi
  if have npm && [ -f $adapter/package.json ] && [ ! -d $adapter/node_modules ]; then
    note "installing three-vrm into $adapter"
    npm ci --silent --prefix $adapter || true
  fi
  if have npm && [ ! -d target/three-vrm-3.1.6/node_modules/three ]; then
    note "installing three-vrm 3.1.6, whose fixed bugs the lab must find, into target/three-vrm-3.1.6"
    npm install --silent --ignore-scripts --prefix target/three-vrm-3.1.6 @pixiv/three-vrm@3.1.6 three@0.169.0 || true
  fi
  if python3 -m pip --version >/dev/null 2>&1 && [ ! -d target/python/pythonosc ]; then
    note "installing python-osc into target/python"
    python3 -m pip install --quiet --disable-pip-version-check --target target/python python-osc==1.10.2 || true
  fi
  export PYTHONPATH="$PWD/target/python${PYTHONPATH:+:$PYTHONPATH}"
}

# A software Vulkan driver, if the given springlab finds no adapter. Without one, springlab goes on with the CPU.
want_gpu() {
  "$1" doctor --require-gpu >/dev/null 2>&1 && return 0
  # macOS and Windows bring their own drivers.
  [ "$(uname -s)" = Linux ] || return 0
  note "no GPU adapter was found; a software Vulkan driver can stand in for one"
  debian mesa-vulkan-drivers libvulkan1 || true
}
