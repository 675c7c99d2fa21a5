# Device code is compiled to fatbins and embedded, so nvcc makes no host code, and its output suits Windows too.

include(Toolkit)

set(FSC_CUDA_ARCHITECTURES "" CACHE STRING "GPUs to compile for, such as 61;86. Empty for all; later ones use the PTX")
set(FSC_NVCC "" CACHE FILEPATH "The nvcc to use, if not the first that suits this machine")
set(FSC_CUDA_PYTHON "" CACHE FILEPATH "A Python that has CUDA 12's wheels, to use in place of nvcc")
set(FSC_CUDA_MIN_DRIVER 0)
set(FSC_CUDA_MIN_ARCHITECTURE 0)
set(FSC_HAS_CUDA OFF)
if(FSC_CUDA)
  fsc_choose_compiler(${PROJECT_BINARY_DIR}/CMakeFiles)
endif()

if(FSC_DEVICE_COMPILER)
  set(FSC_HAS_CUDA ON)
  math(EXPR FSC_CUDA_MIN_DRIVER "${FSC_CUDA_MAJOR} * 1000")

  set(FSC_NVCC_TARGETS)
  set(wanted ${FSC_CUDA_ARCHITECTURES})
  if(NOT wanted)
    set(wanted 60 70 75 80 90 100 120) # the code for each also runs on later GPUs of the same major version
  endif()
  list(SORT wanted COMPARE NATURAL)
  foreach(architecture IN LISTS wanted)
    if(architecture IN_LIST FSC_CUDA_KNOWN)
      list(APPEND FSC_NVCC_TARGETS -gencode=arch=compute_${architecture},code=sm_${architecture})
      if(NOT FSC_CUDA_MIN_ARCHITECTURE)
        set(FSC_CUDA_MIN_ARCHITECTURE ${architecture})
      endif()
    endif()
  endforeach()
  if(NOT FSC_CUDA_MIN_ARCHITECTURE)
    set(FSC_CUDA_MIN_ARCHITECTURE 75) # this toolkit knows none of them, so PTX must do
  endif()
  list(APPEND FSC_NVCC_TARGETS
       -gencode=arch=compute_${FSC_CUDA_MIN_ARCHITECTURE},code=compute_${FSC_CUDA_MIN_ARCHITECTURE})

  set(FSC_NVCC_FLAGS -I${PROJECT_SOURCE_DIR}/interop/include)
  if(FSC_WHEELS_FOLDER)
    set(FSC_CUDA_ROOT ${FSC_WHEELS_FOLDER}/..)
    # pip's build environment is a temporary folder, which anyone could make again and put a library in.
    if(NOT SKBUILD)
      set(FSC_CUDA_LIBRARY_FOLDER ${FSC_WHEELS_FOLDER})
    endif()
  else()
    get_filename_component(FSC_CUDA_ROOT ${FSC_CUDA_PROGRAM} REALPATH)
    get_filename_component(FSC_CUDA_ROOT ${FSC_CUDA_ROOT}/../.. ABSOLUTE)
    set(FSC_CUDA_LIBRARY_FOLDER ${FSC_CUDA_ROOT}/lib64)
    if(NOT EXISTS ${FSC_CUDA_LIBRARY_FOLDER})
      set(FSC_CUDA_LIBRARY_FOLDER ${FSC_CUDA_ROOT}/lib) # as NVIDIA's wheels have it
    endif()
    list(APPEND FSC_NVCC_FLAGS $<$<BOOL:${FSC_WERROR}>:--Werror=all-warnings>)
  endif()
  message(STATUS "CUDA kernels: CUDA ${FSC_CUDA_MAJOR} by ${FSC_CUDA_PROGRAM}, for sm_${FSC_CUDA_MIN_ARCHITECTURE} and later")
elseif(SKBUILD AND FSC_CUDA) # pip shows no message of a build that succeeds
  message(FATAL_ERROR "No CUDA compiler works here, so this package could not show GPU arrays. Let pip fetch one, by "
                      "leaving out --no-build-isolation. For a package that uses only the CPU, set CMAKE_ARGS=-DFSC_CUDA=OFF.")
else()
  message(STATUS "No CUDA toolkit: this build computes on the CPU only")
endif()

# Builds with the same kernels, such as the one for Windows, can take them from another instead of compiling.
set(FSC_KERNELS_FROM "" CACHE PATH "Another build folder, whose device code is used")

# Embeds `source` as the asset device/<name>.fatbin. More arguments are files that it includes.
function(fsc_device_code name source)
  if(NOT FSC_HAS_CUDA)
    return()
  endif()
  if(FSC_KERNELS_FROM)
    fsc_asset(device/${name}.fatbin ${FSC_KERNELS_FROM}/device/${name}.fatbin)
    return()
  endif()
  set(fatbin ${PROJECT_BINARY_DIR}/device/${name}.fatbin)
  # With no contraction, every kernel rounds alike, however the steps are grouped.
  add_custom_command(OUTPUT ${fatbin} COMMENT "Compiling ${name} for the GPU" VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/device
    COMMAND ${FSC_DEVICE_COMPILER} ${FSC_NVCC_FLAGS} ${FSC_NVCC_TARGETS} --fmad=false
            -I${PROJECT_SOURCE_DIR}/interop -I${PROJECT_SOURCE_DIR}/kernels -I${PROJECT_SOURCE_DIR}/kernels/language/runtime
            -fatbin ${source} -o ${fatbin}
    DEPENDS ${source} ${ARGN})
  fsc_asset(device/${name}.fatbin ${fatbin})
endfunction()

# A test or example written in CUDA C++, linked to one of the shared libraries. More arguments go to nvcc,
# without which it is left out.
function(fsc_cuda_program name source library)
  if(NOT FSC_HAS_CUDA OR FSC_WHEELS_FOLDER OR WIN32 OR FSC_SANITIZE)
    return()
  endif()
  set(program ${PROJECT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program} COMMENT "Building ${name}" VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${FSC_CUDA_PROGRAM} -std=c++17 -Wno-deprecated-gpu-targets ${FSC_GLIBC_FLAGS} ${FSC_NVCC_FLAGS}
            -O2 -arch=sm_${FSC_CUDA_MIN_ARCHITECTURE} -I${PROJECT_SOURCE_DIR}/app/include
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${program} -L${FSC_CUDA_LIBRARY_FOLDER} -L${PROJECT_BINARY_DIR}
            -l$<TARGET_FILE_BASE_NAME:${library}> -Xlinker -rpath=${PROJECT_BINARY_DIR}:${FSC_CUDA_LIBRARY_FOLDER} ${ARGN}
    DEPENDS ${source} ${library})
  add_custom_target(build-${name} ALL DEPENDS ${program})
endfunction()
