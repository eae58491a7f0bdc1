# A tag such as v0.1.0 builds, checks and publishes everything. A run by hand publishes nothing.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install stable --profile minimal
      - name: The tag, the crates and the npm package have one version
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[] | select(.name == "weft-ui").version')
          test "$(jq -r .version web/package.json)" = "$version"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"
      - run: scripts/build-web --check
      - run: scripts/build-web
      - run: scripts/check-install
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/packages

  notices:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: rustup toolchain install stable --profile minimal
      - run: |
          mkdir notices
          for kind in command site python; do scripts/notices "$kind" >"notices/$kind"; done
      - uses: actions/upload-artifact@v4
        with:
          name: notices
          path: notices

  build:
    needs: notices
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install stable --profile minimal
      - uses: actions/download-artifact@v5
        with:
          name: notices
          path: notices
      - name: Build the command
        run: |
          cargo install --locked --path crates/cli --root staged --no-track
          echo 'root = Text("High tide")' | staged/bin/weft render --strict | grep "High tide"
          cp LICENSE README.md staged/bin
          cp notices/command staged/bin/LICENSE-THIRD-PARTY
          mkdir packages
          tar -czf "packages/weft-$TARGET.tar.gz" -C staged/bin .
      - run: cp notices/python LICENSE-THIRD-PARTY
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out packages
      - name: Try the wheel
        run: |
          pip install --no-index packages/*.whl
          pip show --files weft-ui | grep LICENSE-THIRD-PARTY
          python -I -c 'import weft_ui; assert "Button" in weft_ui.OutlineFormat().prompt'
      - uses: actions/upload-artifact@v4
        with:
          name: built-${{ matrix.target }}
          path: packages

  # One job a registry, so that one which fails can be run again alone.
  crates:
    needs: [check, build]
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal
      - uses: actions/download-artifact@v5
        with:
          name: notices
          path: notices
      - run: cp notices/site crates/server/LICENSE-THIRD-PARTY
      - run: cargo publish --workspace --locked --allow-dirty
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}

  python:
    needs: [check, build]
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: "{packages,built-*}"
          path: packages
          merge-multiple: true
      - run: mkdir dist && cp packages/weft_ui-* dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  npm:
    needs: [check, build]
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - run: npm publish ./weft-ui-*.tgz
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}

  image:
    needs: [check, build]
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
      - name: Build and push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --tag "$image:${GITHUB_REF_NAME#v}" --tag "$image:latest" .
          docker push --all-tags "$image"

  binaries:
    needs: [check, build]
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: "{packages,built-*}"
          path: packages
          merge-multiple: true
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd packages && sha256sum -- *) >SHA256SUMS
          awk -v version="${GITHUB_REF_NAME#v}" '/^## / { wanted = $2 == version; next } wanted' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md packages/* SHA256SUMS
