#!/bin/sh
# Assembles the image's files in the current folder: kernel, initrd, root.erofs and versions.
# Usage: assemble.sh ARCH RELEASE [APT-SOURCE...], with the files init and packages beside it.
#
# Packages are unpacked and never configured. That needs neither root nor an emulator for the
# other architecture, and configure_root does the little that their scripts would have done.
set -eu
arch=$1 release=$2
shift 2
umask 022

unpack() {
	# The kernel is fetched alone: its dependencies are a whole boot system that the image does without.
	# Its guard against chrootless mode as root is about package scripts, and none runs here.
	# shellcheck disable=SC2016 # mmdebstrap's shell expands the hook.
	mmdebstrap --mode=chrootless --variant=extract --format=directory --skip=check/chrootless,check/qemu \
		--architectures="$arch" --include="$(sed '/^#/d' packages | xargs | tr ' ' ,)" \
		--extract-hook='export APT_CONFIG="$MMDEBSTRAP_APT_CONFIG"
			kernel=$(apt-cache depends linux-image-cloud-'"$arch"' | sed -n "s/.*Depends: \(linux-image-.*\)/\1/p")
			apt-get -o APT::Sandbox::User=root download "$kernel" busybox-static
			for name in chromium nodejs python3; do
				apt-cache show --no-all-versions $name | sed -n "s/^Version:/$name/p"
			done >versions' \
		"$release" root "$@"
	for package in ./*.deb; do dpkg-deb --extract "$package" boot; done
}

configure_root() (
	cd root
	rm -rf usr/share/man usr/share/info usr/share/locale usr/share/icons var/cache/apt var/lib/apt etc/apt
	# mmdebstrap copies these from the computer that builds.
	rm -rf dev etc/hostname etc/resolv.conf
	# The machines have no GPU, and Chromium brings its own software renderer.
	rm -f usr/lib/*/libLLVM* usr/lib/*/libgallium* usr/lib/*/libz3* usr/lib/*/libcrypto.a usr/lib/chromium/libVkLayer*
	find usr/share/doc ! -type d ! -name copyright -delete
	find . -type f -perm /6000 -exec chmod ug-s {} +
	mkdir -p dev proc sys run tmp mnt home etc/ssl/certs usr/local/bin
	chmod 1777 tmp var/tmp
	cat usr/share/ca-certificates/mozilla/*.crt >etc/ssl/certs/ca-certificates.crt
	cp usr/share/libc-bin/nsswitch.conf etc/nsswitch.conf
	cp usr/share/base-files/profile etc/profile
	ln -s mawk usr/bin/awk
	ln -s which.debianutils usr/bin/which
	ln -s less usr/bin/pager
	ln -s nano usr/bin/editor
)

# Without these caches everything works, but each boot scans the fonts again.
fill_caches() {
	inside="bwrap --unshare-all --bind root / --dev /dev --clearenv"
	if ! $inside /usr/bin/true; then
		echo "This computer cannot run the image's programs, so the image gets no font cache." >&2
		return
	fi
	$inside /usr/sbin/ldconfig
	$inside /usr/bin/fc-cache --system-only
	$inside /usr/bin/python3 -c 'import argparse, http.server, json, queue, selectors, socket, threading, typing'
}

# copy_modules LIST MODULE... writes the modules and their dependencies, in the order of loading.
copy_modules() {
	list=$1
	shift
	modprobe --config /dev/null --dirname boot/usr --set-version "$linux" --show-depends --all "$@" >depends
	# Modules under arch/ only speed things up, and refuse to load on a processor that lacks their instructions.
	awk '$1 == "insmod" && $2 !~ "/arch/" && !seen[$2]++ { print $2 }' depends | while read -r module; do
		name=$(basename "$module" .xz)
		if grep -qsx "$name" ramdisk/modules/common; then continue; fi
		xz --decompress --stdout "$module" >"ramdisk/modules/$name"
		echo "$name"
	done >list
	mv list "ramdisk/modules/$list"
}

make_initrd() {
	linux=$(ls boot/usr/lib/modules)
	echo "linux $linux" >>versions
	cp "boot/boot/vmlinuz-$linux" kernel
	depmod --basedir boot/usr "$linux"
	mkdir -p ramdisk/modules
	copy_modules common virtio_pci virtio_blk virtio_net virtio_console virtiofs crc32c_generic erofs overlay vsock
	copy_modules serial vsock_loopback
	copy_modules vsock vmw_vsock_virtio_transport
	install -D boot/usr/bin/busybox ramdisk/bin/busybox
	install init ramdisk/init
	(cd ramdisk && find . | sort | cpio --quiet --create --format=newc --owner=0:0) >initrd
}

PATH=$PATH:/usr/sbin:/sbin
unpack "$@"
configure_root
make_initrd
fill_caches
mkfs.erofs --quiet --all-root -x-1 root.erofs root
