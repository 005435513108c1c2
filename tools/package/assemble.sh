#!/bin/bash
# assemble.sh ARCHIVE VERSION CC AR PROGRAM DOCUMENTS... -- TEMPLATES... -- LIBRARY_FILES... -- CHECKED_LIBRARY_FILES...
set -euo pipefail

archive=$1 version=$2 cc=$3 ar=$4 program=$5
shift 5
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/tenure
mkdir -p "$root"/{bin,include,lib/pkgconfig,lib/cmake/Tenure,share/doc/tenure}
install -m 755 "$program" "$root/bin/tenure"
while [[ $1 != -- ]]; do
  install -D -m 644 "$1" "$root/share/doc/tenure/${1#external/*/}"
  shift
done
shift

declare -A templates
while [[ $1 != -- ]]; do
  templates[${1##*/}]=$1
  shift
done

# fill TEMPLATE FILE
fill() {
  sed "s|@NAME@|$name|g; s|@DEFINES@|$defines|; s|@VERSION@|$version|; s|@LIBRARIES@|$libraries|" \
    "${templates[$1]}" >"$root/lib/$2"
}

for name in tenure tenure-checked; do
  objects=()
  shift
  while (($# > 0)) && [[ $1 != -- ]]; do
    case $1 in
      *.o) objects+=("$1") ;;
      *.flags) read -ra flags <<<"$(<"$1") -lstdc++ -lm" ;;
      *.h) install -D -m 644 "$1" "$work/headers/${1#*/_virtual_includes/*/}" ;;
    esac
    shift
  done
  # Appended, since several objects have the same name.
  "$ar" qcsD "$root/lib/lib$name.a" "${objects[@]}"
  "$cc" -shared -Wl,-soname,"lib$name.so.$version" -Wl,-z,defs -Wl,--as-needed -Wl,-Bsymbolic-functions \
    "${objects[@]}" "${flags[@]}" -o "$root/lib/lib$name.so.$version"
  ln -s "lib$name.so.$version" "$root/lib/lib$name.so"
  libraries=${flags[*]}
  defines=$([[ $name == tenure ]] || echo -DTENURE_CHECKED)
  fill tenure.pc.in "pkgconfig/$name.pc"
done
fill TenureConfig.cmake.in cmake/Tenure/TenureConfig.cmake
fill TenureConfigVersion.cmake.in cmake/Tenure/TenureConfigVersion.cmake

# Only the headers that the public ones include.
public=(tenure/{fast/choose.h,ref/heap.h,c/inline.h,plugin.h})
(cd "$work/headers" && "$cc" -x c++ -std=c++20 -I. -MM "${public[@]}" | grep -o 'tenure/[a-z0-9_/]*\.h' | sort -u |
  xargs cp --parents -t "$root/include")

tar -C "$work" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner -c tenure | gzip -1n >"$archive"
