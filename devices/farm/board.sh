#!/bin/sh
# What kcheck asks of a board. It is sent down the link with each request, so it keeps to what dash, BusyBox
# and Android's shell all have. The host has set $parent, which may be empty.

# Exit statuses that the host tells apart.
bad_set_up=3
bad_disk=4

fail() {
  printf '%s\n' "$2" >&2
  exit "$1"
}

# A path that no command can take for an option.
from_home() {
  # shellcheck disable=SC2088 # The tilde is the farm file's, and is expanded here.
  case $1 in
    "~" | "~/"*) printf %s "$HOME${1#"~"}" ;;
    /*) printf %s "$1" ;;
    *) printf %s "$PWD/$1" ;;
  esac
}

is_android() { [ -x /system/bin/sh ] && [ -d /data/local/tmp ]; }

# enter_programs FOLDER, which may be empty. On Android a login starts at the root, where nothing can be put.
enter_programs() {
  if [ -z "$1" ] && is_android; then set -- /data/local/tmp; fi
  cd "$(from_home "$1")" || return
}

# Sets $folder to one that only this user can enter.
find_folder() {
  if [ -z "$parent" ] && is_android; then parent=/data/local/tmp; fi
  folder=$(from_home "${parent:-${XDG_CACHE_HOME:-$HOME/.cache}}")/kcheck-board-$(id -u)
  [ -d "$folder" ] || (umask 077 && mkdir -p "$folder") || fail $bad_disk "cannot make $folder"
  # shellcheck disable=SC3067 # All three shells have -O.
  if [ -L "$folder" ] || [ ! -O "$folder" ]; then fail $bad_set_up "$folder is not this user's own folder"; fi
  chmod 700 "$folder" || fail $bad_disk "cannot write to $folder"
}

# A compiler that cannot write its files would blame the kernel. Drivers use the last two places.
check_disks() {
  for place in "$folder" "${TMPDIR:-/tmp}" "${XDG_CACHE_HOME:-$HOME/.cache}"; do
    [ "$place" = "$folder" ] || [ -w "$place" ] || continue
    probe=$(mktemp "$place/kcheck-probe.XXXXXX") && dd if=/dev/zero of="$probe" bs=65536 count=16 2>/dev/null
    written=$?
    rm -f "$probe"
    [ $written = 0 ] || fail $bad_disk "the disk is full or read-only at $place"
  done
}

# A 64-bit kernel may have only 32-bit libraries.
architecture() {
  if is_android; then
    echo "android-$(getprop ro.product.cpu.abi)"
    return
  fi
  case $(uname -m) in
    aarch64 | arm64) if [ -e /lib/ld-linux-aarch64.so.1 ]; then echo aarch64; else echo armhf; fi ;;
    arm*) echo armhf ;;
    *) uname -m ;;
  esac
}

# Four lines: the architecture, what changes at each boot, the memory in KiB, and the private folder.
describe() {
  find_folder
  check_disks
  architecture
  echo "boot $(cat /proc/sys/kernel/random/boot_id 2>/dev/null)"
  read -r _ memory _ </proc/meminfo
  echo "$memory"
  printf '%s\n' "$folder"
}

# has_file PATH SIZE
has_file() { [ -x "$1" ] && [ "$(wc -c <"$1")" -eq "$2" ]; }

# take_file PATH SIZE, from standard input. A link that drops leaves nothing under that name.
take_file() {
  umask 077
  mkdir -p "${1%/*}" && part=$(mktemp "$1.XXXXXX") || exit $bad_disk
  cat >"$part" && chmod 700 "$part" && has_file "$part" "$2" && mv -f "$part" "$1" && return
  rm -f "$part"
  fail $bad_disk "cannot write $1"
}

# check_start WORD...: a worker with no driver and no input ends at once, if it can run here at all.
check_start() {
  : | "$@" /dev/null >/dev/null || fail $bad_set_up "the worker does not run here (status $?); see 'arch' and 'folder'"
}

# What the kernel said before the board last went down, where the board keeps that.
earlier_kernel_log() {
  cat /sys/fs/pstore/* 2>/dev/null || journalctl -k -b -1 -n 2000 -o cat 2>/dev/null
}

# start_program WORD...: it and its children end with our input, or at `stop`.
start_program() {
  exec 3<&0
  if command -v setsid >/dev/null; then set -- setsid "$@"; fi
  "$@" 3<&- &
  program=$!
  { read -r _ <&3 || stop; } >/dev/null 2>&1 &
  link_watch=$!
}

stop() { kill -s KILL -- "-$program" || kill -s KILL "$program"; } 2>/dev/null

# Gives the program's status, and ends what watched it.
await_program() {
  wait "$program" 2>/dev/null
  ended=$?
  kill "$link_watch" "$clock" 2>/dev/null
  kill -s KILL -- "-$program" 2>/dev/null
  return $ended
}

# run_program SECONDS WORD...: prints "timeout" where it overstays.
run_program() {
  seconds=$1
  shift
  start_program "$@" >/dev/null
  {
    trap 'kill $!; exit' TERM
    sleep "$seconds" >/dev/null &
    wait $! && echo timeout && stop
  } 2>/dev/null &
  clock=$!
  await_program
}

# Prints the name of a new folder. A kcheck that was killed leaves its recording behind.
new_recording() {
  find_folder
  find "$folder"/recording.* -prune -mtime +1 -exec rm -rf {} + 2>/dev/null
  mktemp -d "$folder/recording.XXXXXX" || exit $bad_disk
}

# watch_program FOLDER WORD...: amid what it prints come a mark each second, however long it takes, and one at its end.
watch_program() {
  ended=$bad_set_up
  if enter_programs "$1"; then
    shift
    start_program "$@"
    while printf '\001kcheck-alive\n'; do sleep 1 >/dev/null; done 2>/dev/null &
    clock=$!
    await_program
    ended=$?
    wait "$clock" 2>/dev/null
  fi
  printf '\001kcheck-ended\n'
  return "$ended"
}

# give_recording FOLDER: for each file, a line with its size and name and then its bytes; then "ended". It then
# removes the folder, if the host has all of it. The stand-ins there are kcheck's own.
give_recording() {
  cd "$1" || exit
  find . -type f ! -path './library-*' | while IFS= read -r file; do
    printf '%s %s\n' "$(wc -c <"$file")" "$file" && cat "$file" || exit
  done || exit
  echo ended
  read -r _ && cd / && rm -rf "$1"
}
