add_library(fsc_kernels STATIC
  cache.c compiler_cc.c compiler_log.c compiler_nvrtc.c compute.c cpu_level.c field.c field_cpu.c field_cuda.c guard.c
  rule.c sampler.c sampler_cpu.c tiling.c translate.c)
foreach(flags FSC_RULE_FLAGS FSC_RULE_FLAGS_avx2 FSC_RULE_FLAGS_avx512)
  list(JOIN ${flags} " " text)
  string(TOUPPER ${flags} macro)
  target_compile_definitions(fsc_kernels PRIVATE ${macro}="${text}")
endforeach()
target_compile_definitions(fsc_kernels PRIVATE FSC_CUDA_MIN_DRIVER=${FSC_CUDA_MIN_DRIVER}
  FSC_CUDA_MIN_ARCHITECTURE=${FSC_CUDA_MIN_ARCHITECTURE} FSC_CUDA_LIBRARY_FOLDER="${FSC_CUDA_LIBRARY_FOLDER}")
target_link_libraries(fsc_kernels PUBLIC fsc_assets fsc_system OpenMP::OpenMP_C $<$<NOT:$<BOOL:${MSVC}>>:m>)
