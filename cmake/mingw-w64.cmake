# Cross-compiles for 64-bit Windows, against the libraries that scripts/test-windows builds.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

get_filename_component(prefix ${CMAKE_CURRENT_LIST_DIR}/../.tools/windows ABSOLUTE)
set(CMAKE_FIND_ROOT_PATH ${prefix} /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${prefix}/lib/pkgconfig:/usr/x86_64-w64-mingw32/lib/pkgconfig)

# Everything is linked in, so the program and each DLL stand alone.
set(CMAKE_C_FLAGS_INIT "-DGLEW_STATIC -DGLEW_NO_GLU -DZIP_STATIC -DCJSON_HIDE_SYMBOLS")
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)
set(FSC_STATIC_DEPENDENCIES ON)
