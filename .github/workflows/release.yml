# A tag such as v1.2.3 becomes a draft release.
#
# With the secrets MAC_CERTIFICATE (a Developer ID .p12, in base64), MAC_CERTIFICATE_PASSWORD, APPLE_ID,
# APPLE_PASSWORD and APPLE_TEAM_ID, the Mac app is signed and notarized. Without them it is signed ad hoc.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  packages:
    strategy:
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      NOTARIZE: ${{ matrix.runner == 'macos-15' && secrets.MAC_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: 1.26.x
          check-latest: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Unlock the Developer ID
        if: env.NOTARIZE == 'true'
        env:
          CERTIFICATE: ${{ secrets.MAC_CERTIFICATE }}
          PASSWORD: ${{ secrets.MAC_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -t 3600 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/signing.p12" -P "$PASSWORD" -T /usr/bin/codesign -k "$keychain"
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          echo "SIGNING_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"
      - run: make vulnerabilities
      - run: make dist
      - name: Notarize the apps
        if: env.NOTARIZE == 'true'
        env:
          ID: ${{ secrets.APPLE_ID }}
          PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          TEAM: ${{ secrets.APPLE_TEAM_ID }}
        run: |
          for app in dist/*.app.zip; do
            xcrun notarytool submit "$app" --apple-id "$ID" --password "$PASSWORD" --team-id "$TEAM" --wait --output-format json |
              jq --exit-status '.status == "Accepted"'
          done
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ runner.os }}
          path: dist

  image:
    uses: ./.github/workflows/image.yml
    permissions:
      contents: write

  publish:
    needs: [packages, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./porthole_*
