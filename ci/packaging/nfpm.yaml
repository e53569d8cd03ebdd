# ci/package runs nfpm on this, in the checkout's root.
name: porthole
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: The Porthole project
description: |
  A disposable browser for coding agents
  Gives each coding-agent workspace a full Chromium in a machine of its own.
  The agent drives it through MCP, and a person watches and drives it in a pane.
depends:
  - bubblewrap (>= 0.7)
  - ca-certificates
  - chromium | google-chrome-stable
  - fonts-liberation
recommends:
  - fonts-noto-cjk
  - fonts-noto-color-emoji
  - python3
suggests:
  - openssh-client
  - qemu-system-x86 | qemu-system-arm
  - virtiofsd
contents:
  - {src: "${TREE}", dst: /usr, type: tree, expand: true}
  - {src: ci/packaging/apparmor, dst: /usr/share/porthole/apparmor}
  - {src: ci/packaging/porthole.service, dst: /usr/share/porthole/porthole.service}
  # Debian's zsh looks only here.
  - {src: ../site-functions/_porthole, dst: /usr/share/zsh/vendor-completions/_porthole, type: symlink}
scripts:
  postinstall: ci/packaging/postinst
  postremove: ci/packaging/postrm
deb:
  compression: gzip
