# Builds a wheel on each system, holds its binary to the pinned digests there, and attaches both to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-22.04 }
          - { name: linux-aarch64, runner: ubuntu-22.04-arm }
          - { name: macos-aarch64, runner: macos-15 }
          - { name: windows-x86_64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Build the wheel
        run: |
          python -m pip install 'maturin>=1.9,<2'
          maturin build --release --out dist
      - name: Install it
        run: python -m pip install --no-index dist/*.whl
      - name: Compare the digests, and do the main jobs
        run: |
          scripts/digests.sh scalar springlab
          scripts/digests.sh simd springlab
          springlab run
          springlab check builtin:mannequin
          springlab fix builtin:mannequin --out fixed.vrm
      - name: Pack the binary by itself too
        env:
          NAME: ${{ matrix.name }}
        run: |
          program=springlab
          [ "$RUNNER_OS" != Windows ] || program=springlab.exe
          tar -czf "dist/springlab-$NAME.tar.gz" LICENSE-APACHE LICENSE-MIT -C target/release "$program"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
