# Embeds files in the libraries, so that they work from any folder. assets/assets.h is the interface.

# Sets `variable` to a program that runs on this machine during the build, even when building for another.
function(fsc_build_tool variable name main)
  set(includes ${PROJECT_SOURCE_DIR}/interop ${PROJECT_SOURCE_DIR}/interop/include)
  set(helpers ${PROJECT_SOURCE_DIR}/interop/base/support.c ${ARGN})
  if(CMAKE_CROSSCOMPILING)
    set(tool ${PROJECT_BINARY_DIR}/${name})
    list(TRANSFORM includes PREPEND -I)
    add_custom_command(OUTPUT ${tool} COMMAND cc -O1 ${includes} ${main} ${helpers} -lm -o ${tool}
                       DEPENDS ${main} ${helpers} VERBATIM)
    set(${variable} ${tool} PARENT_SCOPE)
  else()
    # The product compiles the helpers too, and clang-tidy stumbles on a file that is listed twice.
    add_library(${name}-helpers OBJECT ${helpers})
    set_target_properties(${name}-helpers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_include_directories(${name}-helpers PUBLIC ${includes})
    add_executable(${name} ${main})
    target_link_libraries(${name} PRIVATE ${name}-helpers $<$<NOT:$<BOOL:${MSVC}>>:m>)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
    set(${variable} ${name} PARENT_SCOPE)
  endif()
endfunction()

fsc_build_tool(FSC_EMBED fsc-embed ${PROJECT_SOURCE_DIR}/cmake/embed.c)
set(FSC_TRANSLATOR_SOURCES arguments.c condition.c constant.c declarations.c equation_info.c macros.c preamble.c
    preprocess.c reads.c slips.c slips_arithmetic.c slips_expressions.c slips_names.c slips_punctuation.c slips_reader.c
    stages.c tokens.c translate.c)
list(TRANSFORM FSC_TRANSLATOR_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/kernels/language/ OUTPUT_VARIABLE translator)
fsc_build_tool(FSC_TRANSLATE fsc-translate ${PROJECT_SOURCE_DIR}/kernels/language/translate_main.c ${translator})

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
fsc_folder(assets SOURCES assets.c SHARES assets.h USES base)
target_sources(fsc_assets PRIVATE ${generated}/asset_table.c ${generated}/builtin_table.c)
target_include_directories(fsc_assets PRIVATE ${PROJECT_SOURCE_DIR}/assets)
set_source_files_properties(${generated}/builtin_table.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/kernels)

function(fsc_asset name file)
  string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
  add_custom_command(OUTPUT ${generated}/${symbol}.c COMMAND ${FSC_EMBED} ${file} ${generated}/${symbol}.c ${name} ${symbol}
                     DEPENDS ${file} ${FSC_EMBED} COMMENT "Embedding ${name}" VERBATIM)
  target_sources(fsc_assets PRIVATE ${generated}/${symbol}.c)
  set_property(GLOBAL APPEND PROPERTY FSC_ASSETS ${symbol})
endfunction()

function(fsc_asset_folder name folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
  foreach(file IN LISTS files)
    get_filename_component(base ${file} NAME)
    fsc_asset(${name}/${base} ${file})
  endforeach()
endfunction()

# Built-in fields and users' files get these same flags on the CPU.
set(FSC_CPU_LEVELS baseline)
set(FSC_EQUATION_FLAGS -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(FSC_CPU_LEVELS baseline avx2 avx512)
  set(FSC_EQUATION_FLAGS_avx2 -mavx2 -mfma)
  # Without VL, GCC moves single floats in whole vectors, and the SSE code that runs next pays for it.
  set(FSC_EQUATION_FLAGS_avx512 -mavx512f -mavx512vl -mfma -mprefer-vector-width=512)
  if(MINGW) # whose stack is not aligned for wide vectors
    list(APPEND FSC_EQUATION_FLAGS -Wa,-muse-unaligned-vector-move)
  endif()
endif()

file(GLOB runtime_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/language/runtime/*)
set(builtin_declarations)
set(builtin_entries)
foreach(field ripple heat wave gray-scott cavity cylinder cahn-hilliard acoustic heat-3d gray-scott-3d taylor-green)
  set(text ${PROJECT_SOURCE_DIR}/assets/fields/${field}.field)
  set(program ${generated}/${field}.inc)
  add_custom_command(OUTPUT ${program} COMMAND ${FSC_TRANSLATE} ${text} ${program} DEPENDS ${text} ${FSC_TRANSLATE} VERBATIM)
  fsc_asset(fields/${field}.field ${text})
  fsc_device_code(${field} ${program} ${runtime_headers})
  set(entries)
  foreach(level IN LISTS FSC_CPU_LEVELS)
    string(MAKE_C_IDENTIFIER "builtin_${field}_${level}" entry)
    file(CONFIGURE OUTPUT ${generated}/${entry}.c CONTENT "#define FSC_CPU_ENTRY ${entry}\n#include \"${field}.inc\"\n")
    set(flags ${FSC_EQUATION_FLAGS} ${FSC_EQUATION_FLAGS_${level}} -Wno-unused-parameter)
    if(MSVC)
      string(TOUPPER ${level} flags)
      string(REGEX REPLACE "^AVX" "/arch:AVX" flags ${flags})
      string(REPLACE BASELINE /fp:precise flags ${flags})
    endif()
    set_source_files_properties(${generated}/${entry}.c PROPERTIES COMPILE_OPTIONS "${flags}" OBJECT_DEPENDS ${program}
                                INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/kernels/language/runtime)
    target_sources(fsc_assets PRIVATE ${generated}/${entry}.c)
    string(APPEND builtin_declarations "const fsc_cpu_code *${entry}(void);\n")
    string(APPEND entries "${entry}, ")
  endforeach()
  string(APPEND builtin_entries "    {\"${field}\", {${entries}}},\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/builtin_table.c CONTENT
     "#include \"language/equation.h\"\n${builtin_declarations}const builtin_field builtin_fields[] = {\n${builtin_entries}    {0}};\n")

file(GLOB vertex_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/sample/*.h)
list(APPEND vertex_headers ${PROJECT_SOURCE_DIR}/interop/base/element.h ${runtime_headers})
fsc_device_code(sampler ${PROJECT_SOURCE_DIR}/kernels/sample/sampler.cu ${vertex_headers})
fsc_device_code(painters ${PROJECT_SOURCE_DIR}/kernels/sample/painters.cu ${vertex_headers})
fsc_device_code(faults ${PROJECT_SOURCE_DIR}/app/lab/faults.cu ${PROJECT_SOURCE_DIR}/app/lab/fault_kernels.h
                ${PROJECT_SOURCE_DIR}/interop/include/fieldscope/barrier.cuh ${vertex_headers})
fsc_device_code(simple_points ${PROJECT_SOURCE_DIR}/app/cli/bench/simple_points.cu
                ${PROJECT_SOURCE_DIR}/app/cli/bench/simple_points.h ${vertex_headers})
fsc_asset_folder(runtime kernels/language/runtime)
fsc_asset_folder(shaders shaders)
fsc_asset_folder(colormaps assets/colormaps)
fsc_asset_folder(templates assets/templates)
fsc_asset_folder(page assets/page)
fsc_asset_folder(bench assets/bench)
fsc_asset(fonts/mono.ttf ${FSC_FONT})

get_property(symbols GLOBAL PROPERTY FSC_ASSETS)
list(JOIN symbols ", " names)
list(JOIN symbols ", &" addresses)
file(CONFIGURE OUTPUT ${generated}/asset_table.c CONTENT
     "#include \"assets.h\"\nextern const asset ${names};\nconst asset *const assets[] = {&${addresses}, NULL};\n")
