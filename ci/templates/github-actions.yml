# kcheck on GitHub: copy this to .github/workflows/kcheck.yml, and keep the jobs that you need.
# Each expects kcheck-baseline.yaml, which may start empty. `program` checks whatever command you give it.
# `change` expects cases/. `night` also expects farm.yaml, and a runner labelled "farm" that has kcheck and reaches the boards.
name: kcheck

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # Your release's .tar.xz or .tar.gz. It stands here since a pull request from a fork gets no repository variables.
  KCHECK_PACKAGE: https://example.com/kcheck-linux-x86_64.tar.xz

jobs:
  program:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      security-events: write
    steps:
      - name: Install kcheck
        run: |
          sudo apt-get update
          sudo apt-get install -y ocl-icd-opencl-dev
          curl -fsSL "$KCHECK_PACKAGE" -o "$RUNNER_TEMP/kcheck.tar"
          sudo tar -xf "$RUNNER_TEMP/kcheck.tar" --strip-components 1 -C /usr/local
      - uses: actions/checkout@v6
      - run: cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build # Your own build.
      - run: kcheck run --device mali-g52 --device adreno-750 --baseline kcheck-baseline.yaml --out kcheck-program -- ctest --test-dir build
      - if: ${{ !cancelled() }}
        run: cat kcheck-program/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: kcheck-program
          path: kcheck-program
          include-hidden-files: true
      - if: ${{ !cancelled() }} # A private repository needs GitHub Code Security for this step.
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: kcheck-program/findings.sarif
          category: kcheck

  change:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - name: Install kcheck and pocl
        run: |
          sudo apt-get update
          sudo apt-get install -y ocl-icd-libopencl1 pocl-opencl-icd
          curl -fsSL "$KCHECK_PACKAGE" -o "$RUNNER_TEMP/kcheck.tar"
          sudo tar -xf "$RUNNER_TEMP/kcheck.tar" --strip-components 1 -C /usr/local
      - uses: actions/checkout@v6
      - run: kcheck run cases --device cpu --device mali-t860 --device powervr-g6230 --baseline kcheck-baseline.yaml --out kcheck-out
      - if: ${{ !cancelled() }}
        run: cat kcheck-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: kcheck
          path: kcheck-out
          include-hidden-files: true

  # A case file can run commands, and this runner reaches the boards. A pull request can edit the `if` below, so
  # restrict the runner itself: put it in a runner group that only this workflow on the default branch may use, or
  # give it to a private repository alone.
  night:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: [self-hosted, farm]
    timeout-minutes: 720
    strategy:
      fail-fast: false
      max-parallel: 1 # Shards would share boards. Remove this where labgrid reserves them.
      matrix:
        device: [rk3399, orange-pi-5] # Names from farm.yaml.
        shard: [1, 2]
    env:
      DEVICE: ${{ matrix.device }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v6
      - run: kcheck run cases --farm farm.yaml --device "$DEVICE" --shard "$SHARD/2" --time --baseline kcheck-baseline.yaml --out "shards/$DEVICE-$SHARD"
      - if: always() # A shard that was stopped still has its journal.
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.device }}-${{ matrix.shard }}
          path: shards
          include-hidden-files: true

  report:
    needs: night
    if: ${{ !cancelled() && needs.night.result != 'skipped' }}
    runs-on: [self-hosted, farm]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: kcheck report shards/* --baseline kcheck-baseline.yaml --out nightly
      - if: ${{ !cancelled() }}
        run: cat nightly/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: nightly
          path: nightly
          include-hidden-files: true
