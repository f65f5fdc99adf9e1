# kcheck for a project of kernels on GitHub: copy this to .github/workflows/kcheck.yml.
# It expects cases/, kcheck-baseline.yaml (which may start empty) and farm.yaml in the repository, the URL of
# a kcheck release's tarball in the variable KCHECK_PACKAGE, and a runner labelled "farm" that has kcheck and reaches the boards.
name: kcheck

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  change:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - name: Install kcheck and pocl
        env:
          KCHECK_PACKAGE: ${{ vars.KCHECK_PACKAGE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y ocl-icd-libopencl1 pocl-opencl-icd
          curl -fsSL "$KCHECK_PACKAGE" | sudo tar -xz --strip-components 1 -C /usr/local
      - uses: actions/checkout@v4
      - run: kcheck run cases --device cpu --device mali-t860 --device powervr-g6230 --baseline kcheck-baseline.yaml --out kcheck-out
      - if: ${{ !cancelled() }}
        run: cat kcheck-out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: kcheck
          path: kcheck-out

  # Never for pull requests: a case file can run commands, and this runner reaches the boards.
  night:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: [self-hosted, farm]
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
      - uses: actions/checkout@v4
      - run: kcheck run cases --farm farm.yaml --device "$DEVICE" --shard "$SHARD/2" --time --baseline kcheck-baseline.yaml --out "shards/$DEVICE-$SHARD"
      - if: always() # A shard that was stopped still has its journal.
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.device }}-${{ matrix.shard }}
          path: shards

  report:
    needs: night
    if: ${{ !cancelled() && needs.night.result != 'skipped' }}
    runs-on: [self-hosted, farm]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: kcheck report shards/* --baseline kcheck-baseline.yaml --out nightly
      - if: ${{ !cancelled() }}
        run: cat nightly/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: nightly
          path: nightly
