# A Mac cannot build the image, so it is published. It is rebuilt every week for Chromium's security fixes.
name: Image

on:
  workflow_dispatch:
  workflow_call:
  schedule:
    - cron: "17 4 * * 4"

permissions:
  contents: read

concurrency: image

jobs:
  build:
    strategy:
      matrix:
        # Either runner could build both, but only a native build has the font cache.
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: 1.26.x
          check-latest: true
      - name: Install the tools
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          ci/setup vm
      - run: make build
      - run: bin/porthole image build image
      - name: Boot what was built
        run: |
          bin/porthole image install image
          PORTHOLE_DRIVER=qemu-tcg make contract
      - uses: actions/upload-artifact@v4
        with:
          name: image-${{ runner.arch }}
          path: image
          compression-level: 0
          retention-days: 3

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: image-*
          merge-multiple: true
      - name: Replace the files of this format's release
        run: |
          tag=image-$(jq .format porthole-image-amd64.json)
          gh release view "$tag" || gh release create "$tag" --latest=false --title "Browser image" \
            --notes "porthole image install $GITHUB_SERVER_URL/$GH_REPO/releases/download/$tag"
          gh release upload --clobber "$tag" ./*.tar.zst
          gh release upload --clobber "$tag" ./*.json
