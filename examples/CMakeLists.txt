add_executable(example-host-array host_array.c)
target_link_libraries(example-host-array PRIVATE fieldscope::fieldscope $<$<NOT:$<BOOL:${MSVC}>>:m>)

add_executable(example-sweep sweep.c)
target_link_libraries(example-sweep PRIVATE fieldscope::fieldscope)

if(NOT WIN32)
  add_executable(example-served served.c)
  target_link_libraries(example-served PRIVATE fieldscope::fieldscope m)
endif()

fsc_cuda_program(example-heat-solver heat_solver.cu fieldscope-library)
fsc_cuda_program(example-own-window own_window.cu fieldscope-interop -lglfw -lGL)
fsc_cuda_program(example-own-texture own_texture.cu fieldscope-interop -lglfw -lGL)
if(EXISTS ${FSC_CUDA_ROOT}/include/cufft.h)
  fsc_cuda_program(example-ocean ocean.cu fieldscope-library -lcufft)
endif()

if(WIN32)
  add_executable(d3d9_wave d3d9_wave.c)
  target_link_libraries(d3d9_wave PRIVATE fieldscope::interop d3d9)
  if(FSC_HAS_CUDA)
    add_custom_command(TARGET d3d9_wave POST_BUILD VERBATIM COMMAND ${FSC_DEVICE_COMPILER} ${FSC_NVCC_TARGETS} -fatbin
                       ${CMAKE_CURRENT_SOURCE_DIR}/d3d9_wave_kernel.cu -o ${PROJECT_BINARY_DIR}/d3d9_wave.fatbin)
  endif()
endif()
