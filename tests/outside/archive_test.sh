#!/bin/bash
# archive_test.sh ARCHIVE: programs are built against it, away from the checkout, with GCC and Clang.
set -euo pipefail

folder=$(mktemp -d "${TEST_TMPDIR:-/tmp}/archive.XXXXXX")
trap 'rm -rf "$folder"' EXIT
tar -xzf "$1" -C "$folder"
cd "$folder"
cp tenure/share/doc/tenure/examples/{first.c,first.cc,plugin/generational.c} .
export PKG_CONFIG_PATH=$folder/tenure/lib/pkgconfig LD_LIBRARY_PATH=$folder/tenure/lib

runs() { [[ $("$1") == '1000 nodes are left' ]] || { echo "$1 did not run" && exit 1; }; }

if grep -rlE 'absl|z3|rapidcheck|gtest' tenure/include; then exit 1; fi
if ldd tenure/lib/*.so | grep -E 'z3|rapidcheck|gtest'; then exit 1; fi

for cc in gcc clang-19; do
  for package in tenure tenure-checked; do
    read -ra flags < <(pkg-config --cflags --libs $package)
    $cc -std=c99 -O2 -Wall -Wextra -Wconversion -pedantic -Werror first.c "${flags[@]}" -o first
    runs ./first
  done
done
read -ra flags < <(pkg-config --static --cflags --libs tenure)
gcc -static first.c "${flags[@]}" -o first_static
runs ./first_static

cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.16)
project(first CXX)
find_package(Tenure 0.1 REQUIRED)
add_compile_options(-O1 -Wall -Wextra -Werror)
foreach(library tenure tenure-checked-static)
  add_executable(${library} first.cc)
  target_link_libraries(${library} Tenure::${library})
endforeach()
CMAKE
for cxx in g++ clang++-19; do
  CXX=$cxx cmake -B "$cxx" -DCMAKE_PREFIX_PATH="$folder/tenure" --log-level=WARNING
  cmake --build "$cxx"
  runs "$cxx/tenure"
  runs "$cxx/tenure-checked-static"
done

[[ $(tenure/bin/tenure --version) == "tenure $(pkg-config --modversion tenure)" ]]
tenure/bin/tenure check --cases=100 --seed=1
gcc -O2 -shared -fPIC -Itenure/include generational.c -o libgenerational.so
tenure/bin/tenure check --plugin=libgenerational.so --cases=100 --seed=1
