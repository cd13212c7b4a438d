name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, node: linux, cpu: x64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, node: linux, cpu: arm64 }
          - { os: macos-latest, target: aarch64-apple-darwin, node: darwin, cpu: arm64 }
          - { os: macos-latest, target: x86_64-apple-darwin, node: darwin, cpu: x64 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, node: win32, cpu: x64 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/harness${{ matrix.node == 'win32' && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Hold the tag against the package's version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >> "$GITHUB_ENV"
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo build --locked --profile dist --target "$TARGET"
      - name: Play the demo
        run: '"$BINARY" demo'
      - name: Pack
        run: |
          mkdir dist
          cp "$BINARY" README.md LICENSE-* dist/
          dist/harness completions --man > dist/harness.1
          (cd dist && tar -czf "../harness-$TARGET.tar.gz" -- *)
      - name: Build the wheel
        working-directory: packaging/python
        # A static binary runs under either C library.
        run: >-
          pipx run maturin build --locked --profile dist --target "$TARGET" --out ../..
          ${{ runner.os == 'Linux' && '--compatibility manylinux2014 musllinux_1_1' || '' }}
      - name: Build the npm package
        run: packaging/npm/pack.sh . ${{ matrix.node }} ${{ matrix.cpu }} "$BINARY"
      - if: matrix.target == 'x86_64-unknown-linux-musl'
        run: packaging/npm/pack.sh .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            harness-*.tar.gz
            *.whl
            *.tgz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
