fsc_folder(device SOURCES backend_cpu.c backend_cuda.c device.c SHARES device.h USES share assets LIBRARIES OpenMP::OpenMP_C)
target_compile_definitions(fsc_device PRIVATE FSC_CUDA_MIN_DRIVER=${FSC_CUDA_MIN_DRIVER}
                           FSC_CUDA_MIN_ARCHITECTURE=${FSC_CUDA_MIN_ARCHITECTURE})

fsc_folder(language
  SOURCES cache.c compiler_cc.c compiler_log.c compiler_nvrtc.c cpu_level.c equation.c nvrtc_library.c
          ${FSC_TRANSLATOR_SOURCES}
  SHARES equation.h runtime/fsc_abi.h
  USES base assets)
target_compile_definitions(fsc_language PRIVATE FSC_CUDA_LIBRARY_FOLDER="${FSC_CUDA_LIBRARY_FOLDER}")
foreach(flags FSC_EQUATION_FLAGS FSC_EQUATION_FLAGS_avx2 FSC_EQUATION_FLAGS_avx512)
  list(JOIN ${flags} " " text)
  string(TOUPPER ${flags} macro)
  target_compile_definitions(fsc_language PRIVATE ${macro}="${text}")
endforeach()

fsc_folder(engine
  SOURCES cpu_bands.c engine_cpu.c engine_cuda.c field.c field_planes.c field_rows.c guard.c measures.c side_stack.c tiling.c
  SHARES field.h guard.h
  USES device language)

fsc_folder(sample
  SOURCES convert.c cpu_kernels.c painter_set.c percentiles.c resident.c sampler.c solid_copy.c units.c
  SHARES convert.h painter_set.h resident.h sampler.h solid_copy.h units.h vertex.h
  USES engine)
