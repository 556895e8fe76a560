#!/bin/sh
# Unpacks Debian packages, with all that they depend on, into FOLDER/root. The system's own packages and lists stay as
# they are, so the release and the architecture may be any. A suite such as trixie-backports brings its release along.
# The mirror is the one that apt already uses for Debian. Nothing is fetched twice for the same arguments.
# The architecture `source` takes one source package, and unpacks its upstream archive.
#
#     unpack-debian.sh FOLDER SUITE ARCHITECTURE|source PACKAGE...
set -eu

[ $# -ge 4 ] || { echo "usage: unpack-debian.sh FOLDER SUITE ARCHITECTURE|source PACKAGE..." >&2 && exit 2; }
mkdir -p "$1"
folder=$(cd "$1" && pwd) suite=$2 architecture=$3
shift 3

request="$suite $architecture $*"
[ "$(cat "$folder/unpacked" 2>/dev/null)" != "$request" ] || exit 0

# shellcheck disable=SC2016 # apt expands it
find_mirror() { apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1; }
mirror=$(find_mirror)
if [ -z "$mirror" ]; then
    echo "unpack-debian.sh: apt knows no mirror of Debian. Add one to its sources, and run apt-get update." >&2
    exit 1
fi

kind=deb
if [ "$architecture" = source ]; then kind=deb-src architecture=$(dpkg --print-architecture); fi

rm -rf "$folder/apt" "$folder/root" "$folder/unpacked"
mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" "$folder/apt/none" "$folder/root"
: >"$folder/apt/status"
printf '%s\n' "${suite%-backports}" "$suite" | uniq | while read -r name; do
    echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $name main"
done >"$folder/apt/sources.list"

# The system's hooks would act on the system's own cache.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$folder/apt/hooks.conf"

own_apt() {
    apt-get -qq -c "$folder/apt/hooks.conf" -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" \
        -o Dir::Cache="$folder/apt" -o Dir::Etc::SourceList="$folder/apt/sources.list" \
        -o Dir::Etc::SourceParts="$folder/apt/none" -o Dir::Etc::PreferencesParts="$folder/apt/none" \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" -o Acquire::Languages=none \
        -o Acquire::Retries=3 "$@"
}

echo "Unpacking $* from $suite" >&2
own_apt update --error-on=any
if [ $kind = deb ]; then
    own_apt install --download-only --no-install-recommends --target-release "$suite" "$@"
    for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder/root"; done
else
    (cd "$folder/apt/archives" && own_apt source --download-only "$1/$suite")
    tar --extract --strip-components=1 --directory "$folder/root" --file "$folder"/apt/archives/*.orig.tar.*[z2]
fi
rm -rf "$folder/apt"
echo "$request" >"$folder/unpacked"
