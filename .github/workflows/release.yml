name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
      - run: scripts/package all
      - run: tar -czf dist/plugin.tar.gz -C dist plugin && rm -r dist/bin dist/plugin
      - uses: actions/upload-artifact@v6
        with:
          name: packages
          path: dist

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages
      - run: find . -type f -exec gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes {} +
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
