# Flags for all host code, and how the two shared libraries are put together.

if(MSVC)
  add_compile_options(/W3 /experimental:c11atomics /utf-8 $<$<BOOL:${FSC_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  # Diagnostics name call sites, which should not depend on where the source was unpacked.
  add_compile_options(-Wall -Wextra -Wpedantic -Wvla -Wno-missing-field-initializers -fno-math-errno -ffp-contract=off
                      -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<BOOL:${FSC_WERROR}>:-Werror>)
endif()
if(WIN32)
  set(FSC_OS win32)
  set(CMAKE_SHARED_LIBRARY_PREFIX "")
  add_compile_definitions(WIN32_LEAN_AND_MEAN COBJMACROS _WIN32_WINNT=0x0601 __USE_MINGW_ANSI_STDIO=1)
else()
  set(FSC_OS posix)
  add_compile_definitions(_GNU_SOURCE)
endif()
if(FSC_SANITIZE)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# A versioned shared library that exports the fsc_ functions of the given folders, and nothing else.
function(fsc_shared_library target file_name export_name)
  add_library(${target} SHARED)
  foreach(folder IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:fsc_${folder}>)
    target_link_libraries(${target} PRIVATE fsc_${folder})
  endforeach()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file_name} EXPORT_NAME ${export_name}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/interop/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(NOT WIN32)
    target_link_options(${target} PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                        -Wl,-Bsymbolic -Wl,--as-needed $<$<NOT:$<BOOL:${FSC_SANITIZE}>>:-Wl,--no-undefined>)
  endif()
  add_library(fieldscope::${export_name} ALIAS ${target})
endfunction()
