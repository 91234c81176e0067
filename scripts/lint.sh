#!/usr/bin/env bash
# The formatters, linters and type checkers of everything but Rust.
#
#   scripts/lint.sh [--fix] [lua] [js] [python] [shell]
#
# Missing tools are installed into $SPRINGLAB_TOOLS (target/tools), with micromamba and npm, or from Debian.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

tools=${SPRINGLAB_TOOLS:-$PWD/target/tools}
PATH="$tools/conda/bin:$tools/npm/node_modules/.bin:$PATH"

install_tools() {
  if [ ! -x "$tools/conda/bin/mypy" ]; then
    have micromamba || debian micromamba || {
      note "the linters come from conda-forge, and need micromamba"
      exit 3
    }
    note "installing the Lua, Python, shell and workflow linters into $tools"
    micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge \
      lua-language-server=3.17 ruff=0.16 mypy shellcheck=0.11 actionlint=1.7
  fi
  if [ ! -x "$tools/npm/node_modules/.bin/tsc" ]; then
    have npm || debian nodejs npm
    # conda-forge's StyLua reads Lua 5.1 alone.
    note "installing StyLua and the JavaScript linters into $tools"
    npm install --silent --prefix "$tools/npm" @johnnymorganz/stylua-bin@2.5 @biomejs/biome@2.6 typescript@7.1 \
      @types/node@20
  fi
  have luacheck || debian lua-check
}

# Sets `files` to those that match, committed or not.
find_files() {
  files=()
  while IFS= read -r -d '' file; do
    if [ -f "$file" ]; then files+=("$file"); fi
  done < <(git ls-files -z --cached --others --exclude-standard -- "$@")
}

failed=()
try() { "$@" || failed+=("$1"); }

lint_lua() {
  find_files '*.lua'
  if $fix; then try stylua "${files[@]}"; else try stylua --check "${files[@]}"; fi
  try luacheck --config .ci/luacheckrc --quiet --no-color "${files[@]}"
  try lua-language-server --check . --checklevel Warning --logpath "$tools/lua-log" --metapath "$tools/lua-meta"
}

lint_js() {
  find_files '*.js' '*.mjs' '*.css'
  if $fix; then biome check --write --config-path .ci/biome.json "${files[@]}" >/dev/null 2>&1 || true; fi
  try biome check --error-on-warnings --config-path .ci/biome.json "${files[@]}"
  # They bring the types of what the adapter imports.
  want_test_peers
  find_files '*.js' '*.mjs' ':!tests'
  try tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --maxNodeModuleJsDepth 0 --target es2023 \
    --module preserve --moduleResolution bundler --typeRoots "$tools/npm/node_modules/@types" --types node "${files[@]}"
}

lint_python() {
  find_files '*.py'
  [ ${#files[@]} -gt 0 ] || return 0
  local ruff=(--no-cache --quiet --line-length 120 "${files[@]}")
  if $fix; then try ruff format "${ruff[@]}"; else try ruff format --diff "${ruff[@]}"; fi
  try ruff check "${ruff[@]}"
  find_files '*.py' ':!tests'
  [ ${#files[@]} -eq 0 ] || try mypy --strict --no-error-summary --cache-dir "$tools/mypy" "${files[@]}"
}

lint_shell() {
  find_files '*.sh' '*.sbatch' .ci/run
  try shellcheck --external-sources "${files[@]}"
  find_files '.github/workflows/*.yml'
  [ ${#files[@]} -eq 0 ] || try actionlint "${files[@]}"
}

fix=false
if [ "${1:-}" = --fix ]; then
  fix=true
  shift
fi
[ $# -gt 0 ] || set -- lua js python shell
install_tools
for language in "$@"; do
  case $language in
    lua) lint_lua ;;
    js) lint_js ;;
    python) lint_python ;;
    shell) lint_shell ;;
    *)
      note "unknown language '$language'; give lua, js, python or shell"
      exit 2
      ;;
  esac
done
if [ ${#failed[@]} -gt 0 ]; then
  note "failed: ${failed[*]}"
  exit 1
fi
