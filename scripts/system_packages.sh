#!/bin/sh
# On Debian and Ubuntu, installs what is missing for one purpose: venv, run or test.
set -eu
command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || exit 0

qt="libgl1 libgl1-mesa-dri libegl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core
    libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-glx0 libxcb-icccm4 libxcb-image0
    libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-sync1 libxcb-util1
    libxcb-xfixes0 libxcb-xkb1"
case "$1" in
    venv) wanted="python3-venv" ;;
    run) wanted="$qt" ;;
    test) wanted="$qt xvfb xauth golly prusa-slicer weston fonts-noto-core" ;;
esac

missing=""
for package in $wanted; do
    # Newer releases add t64 to some names.
    dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing system packages with apt-get:$missing"
sudo=""
[ "$(id -u)" = 0 ] || sudo="sudo"
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
