# shellcheck shell=bash
# Sourced by test-windows: builds the libraries for Windows, statically, from Debian's source packages.

# shellcheck source=scripts/sources.sh
. "${root:?}/scripts/sources.sh"
windows_prefix=${tools:?}/windows

# Builds the source folder that matches PATTERN, with the other arguments for CMake.
cross_build() {
  local source
  source=$(find "$windows_prefix/source" -maxdepth 1 -type d -name "$1" | head -n 1)
  shift
  cmake -S "$source" -B "$source/out" -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF \
    -DCMAKE_TOOLCHAIN_FILE="${root:?}/cmake/mingw-w64.cmake" -DCMAKE_INSTALL_PREFIX="$windows_prefix" \
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "$@"
  cmake --build "$source/out" --target install
}

# GLEW's own build generates code and makes tools; the library is one file.
cross_build_glew() {
  local source
  source=$(find "$windows_prefix/source" -maxdepth 1 -type d -name 'glew-*' | head -n 1)
  x86_64-w64-mingw32-gcc -O1 -DGLEW_STATIC -DGLEW_NO_GLU -I"$source/include" -c "$source/src/glew.c" -o "$source/glew.o"
  x86_64-w64-mingw32-ar rcs "$windows_prefix/lib/libglew32.a" "$source/glew.o"
  cp -r "$source/include/GL" "$windows_prefix/include"
}

# Older versions of libdeflate have no CMake build, and its sources need no configuration.
cross_build_deflate() {
  local source
  source=$(find "$windows_prefix/source" -maxdepth 1 -type d -name 'libdeflate-*' | head -n 1)
  (cd "$source" && x86_64-w64-mingw32-gcc -O2 -I. -c lib/*.c lib/x86/*.c)
  x86_64-w64-mingw32-ar rcs "$windows_prefix/lib/libdeflate.a" "$source"/*.o
  cp "$source/libdeflate.h" "$windows_prefix/include"
}

build_windows_libraries() {
  fetch_sources "$windows_prefix" glfw3 glew libpng1.6 libdeflate libzip cjson cmocka
  mkdir -p "$windows_prefix"/{include,lib}
  cp -r /usr/include/cglm /usr/include/stb "$windows_prefix/include" # headers only
  cross_build_glew
  cross_build_deflate
  cross_build 'glfw3-*' -DGLFW_BUILD_EXAMPLES=OFF -DGLFW_BUILD_TESTS=OFF -DGLFW_BUILD_DOCS=OFF
  cross_build 'libpng1.6-*' -DPNG_SHARED=OFF -DPNG_TESTS=OFF -DPNG_EXECUTABLES=OFF -DPNG_TOOLS=OFF
  cross_build 'libzip-*' -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF \
    -DENABLE_{BZIP2,LZMA,ZSTD,GNUTLS,MBEDTLS,OPENSSL,COMMONCRYPTO,WINDOWS_CRYPTO}=OFF
  cross_build 'cjson-*' -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF -DENABLE_PUBLIC_SYMBOLS=OFF
  cross_build 'cmocka-*' -DWITH_EXAMPLES=OFF -DPICKY_DEVELOPER=OFF
}

need_windows_libraries() {
  local stamp log=$tools/windows.log
  stamp=$(cksum <"${BASH_SOURCE[0]}")
  [[ $(cat "$windows_prefix/built" 2>/dev/null) == "$stamp" ]] && return
  say "building GLFW, GLEW, libpng, libdeflate, libzip, cJSON and cmocka for Windows; the log is $log"
  rm -rf "$windows_prefix"
  mkdir -p "$tools"
  # In the background, because a function called as a condition would carry on past its errors.
  build_windows_libraries >"$log" 2>&1 &
  if ! wait $!; then
    tail -n 30 "$log" >&2
    exit 3
  fi
  echo "$stamp" >"$windows_prefix/built"
}
