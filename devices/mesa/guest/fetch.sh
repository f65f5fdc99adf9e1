#!/bin/sh
# fetch.sh size|unpack FOLDER MIRROR SUITE ARCH PACKAGE...
# Debian's packages and all that they depend on, through an apt of its own under FOLDER/apt. It needs no root.
# `size` prints the bytes to download; `unpack` comes after it, and fills FOLDER/root.
set -eu
step=$1 folder=$2 mirror=$3 suite=$4 arch=$5
shift 5
keys=/usr/share/keyrings/debian-archive-keyring.gpg
if ! command -v apt-get >/dev/null || [ ! -r $keys ]; then
  echo "this needs apt-get and Debian's keys: apt install debian-archive-keyring" >&2
  exit 1
fi
if [ -z "$mirror" ]; then
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
fi
apt=$folder/apt
mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial" "$apt/none"
: >"$apt/status"
{
  for each in "${suite%-backports}" "$suite"; do
    echo "deb [signed-by=$keys] ${mirror:-http://deb.debian.org/debian} $each main"
  done
} | uniq >"$apt/sources.list"
# The machine's proxy applies; its hooks do not.
apt-config dump Acquire::http::Proxy Acquire::https::Proxy >"$apt/apt.conf"
printf 'Dir::Etc::parts "%s";\n' "$apt/none" >>"$apt/apt.conf"
get() {
  APT_CONFIG=$apt/apt.conf apt-get -qq -o Dir::Etc::sourceparts="$apt/none" -o Dir::Etc::sourcelist="$apt/sources.list" \
    -o Dir::Etc::preferencesparts="$apt/none" -o Dir::State="$apt" -o Dir::State::status="$apt/status" \
    -o Dir::Cache="$apt/cache" -o APT::Architecture="$arch" -o APT::Architectures="$arch" \
    -o APT::Install-Recommends=false -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "$@"
}

if [ "$step" = size ]; then
  get update --error-on=any
  get install -t "$suite" --print-uris "$@" >"$apt/wanted"
  awk '{ bytes += $3 } END { printf "%.0f\n", bytes }' "$apt/wanted"
  exit
fi
get install -t "$suite" --yes --download-only "$@"
for package in "$apt"/cache/archives/*.deb; do
  case ${package##*/} in
    qemu-user_*) dpkg-deb --fsys-tarfile "$package" | tar -x -C "$folder/root" ./usr/bin/qemu-aarch64 ;;
    *) dpkg-deb -x "$package" "$folder/root" ;;
  esac
  case ${package##*/} in
    mesa-opencl-icd_*) dpkg-deb -f "$package" Version >"$folder/root/version" ;;
  esac
done
