name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: .ci/run

  systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, tests: --tests }
          # The tests of the command line script their sessions in `sh`.
          - { os: windows-latest, tests: --lib }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update stable
      - run: cargo test --locked ${{ matrix.tests }}
      - run: cargo install --locked --debug --path .
      - run: harness demo
      - working-directory: ${{ runner.temp }}
        run: harness init --host claude --host codex --host gemini --host copilot --host cursor
      - working-directory: ${{ runner.temp }}
        run: harness doctor
