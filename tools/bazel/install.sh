# shellcheck shell=bash
# Installs what is missing, and quickly does nothing otherwise. Sourced by bazelw and .ci/run.
# Everything is said on standard error, which leaves standard output to the program being run.

bazel_version=$(<"$(dirname "${BASH_SOURCE[0]}")/../../.bazelversion")
buildifier_version=8.5.1
actionlint_version=1.7.12
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenure
bazel_prefix=$tool_cache/bazel-$bazel_version
# Holds `bazel` and the linters only, so it is safe to put on PATH.
tool_bin=$tool_cache/bin

die() {
  echo "tenure: $*" >&2
  exit 1
}

# install_packages DEBIAN_PACKAGE...
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    command -v clang-19 >/dev/null || die "install what Debian 12 calls: $*"
    return 0
  fi
  local installed package missing=() sudo=()
  installed=$(dpkg-query -W -f='${db:Status-Status}:${Package} ' "$@" 2>/dev/null) || true
  for package; do
    [[ " $installed" == *" installed:$package "* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local advice="as root, run: apt-get update && apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "$advice"
    sudo=(sudo)
  fi
  echo "tenure: installing ${missing[*]}" >&2
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, though the others may have all that is needed.
  "${apt[@]}" update >&2 </dev/null || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null || die "$advice"
}

# Takes the place of conda's script, which splits arguments at spaces and runs any Java it finds.
write_launcher() {
  local launcher=$bazel_prefix/bin/bazel real=$bazel_prefix/bin/bazel-real
  local bases=("$bazel_prefix"/share/bazel/install/*/)
  {
    echo '#!/bin/bash'
    printf '[[ $* == --version ]] && exec %q --version\n' "$real"
    printf 'exec %q --server_javabase=%q --install_base=%q "$@"\n' \
      "$real" "$bazel_prefix/lib/jvm" "${bases[0]%/}"
  } >"$launcher.new" && chmod +x "$launcher.new" && mv -f "$launcher.new" "$launcher"
}

bazel_is_installed() { [[ $tool_bin/bazel -ef $bazel_prefix/bin/bazel ]]; }

bazel_is_unpacked() {
  [[ -x $bazel_prefix/bin/bazel-real && -x $bazel_prefix/bin/buildifier &&
    -x $bazel_prefix/lib/jvm/bin/java && ! -e $bazel_prefix.partial ]]
}

# A subshell, so that the lock ends with it.
install_bazel() (
  mkdir -p "$tool_bin" && exec 9>"$tool_cache/lock" && flock 9 || exit
  if ! bazel_is_unpacked; then
    echo "tenure: installing Bazel $bazel_version in $bazel_prefix" >&2
    touch "$bazel_prefix.partial" && rm -rf "$bazel_prefix" || exit
    micromamba create --quiet --yes --prefix "$bazel_prefix" --override-channels -c conda-forge \
      "bazel=$bazel_version" "buildifier=$buildifier_version" >&2 </dev/null || exit
    rm "$bazel_prefix.partial"
  fi
  write_launcher && ln -sf "$bazel_prefix"/bin/{buildifier,bazel} "$tool_bin" || exit
  echo "tenure: to run plain 'bazel', put $tool_bin on PATH" >&2
)

# Apart from Bazel, since only .ci/run needs it. Without micromamba, it must be on PATH already.
install_actionlint() (
  local prefix=$tool_cache/actionlint-$actionlint_version
  mkdir -p "$tool_bin" && exec 9>"$tool_cache/lock" && flock 9 || exit
  [[ ! $tool_bin/actionlint -ef $prefix/bin/actionlint ]] && command -v micromamba >/dev/null || exit 0
  echo "tenure: installing actionlint $actionlint_version in $prefix" >&2
  rm -rf "$prefix" &&
    micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge \
      "actionlint=$actionlint_version" >&2 </dev/null &&
    ln -sf "$prefix/bin/actionlint" "$tool_bin"
)

# Prints the command that runs the pinned Bazel.
find_bazel() {
  if bazel_is_installed && bazel_is_unpacked; then
    echo "$tool_bin/bazel"
  elif bazel_is_unpacked || command -v micromamba >/dev/null; then
    install_bazel || die "could not install Bazel $bazel_version in $bazel_prefix"
    echo "$tool_bin/bazel"
  elif command -v bazelisk >/dev/null; then
    echo bazelisk
  elif [[ $(bazel --version 2>/dev/null) == "bazel $bazel_version"* ]]; then
    echo bazel # Bazelisk is often installed under this name.
  else
    die "Bazel $bazel_version is needed: put micromamba or Bazelisk on PATH, and run this again"
  fi
}
