find_package(Threads REQUIRED)

fsc_folder(base
  SOURCES element.c handles.c parse.c support.c files_${FSC_OS}.c os_${FSC_OS}.c process_${FSC_OS}.c
  SHARES element.h files.h handles.h os.h parse.h process.h support.h win32.h
  LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} $<$<NOT:$<BOOL:${MSVC}>>:m>)
target_include_directories(fsc_base PUBLIC include)

fsc_folder(diagnose SOURCES raw_fixes.c reporter.c rules.c SHARES raw_fixes.h reporter.h rules.h USES base)
target_compile_definitions(fsc_diagnose PRIVATE FSC_BUILDING FSC_VERSION_TEXT="${PROJECT_VERSION}")

fsc_folder(cuda SOURCES driver.c SHARES driver.h USES base)

fsc_folder(track SOURCES changes.c checks.c formats.c launches.c
  SHARES formats.h launches.h observation.h tracker.h USES base diagnose)

if(WIN32)
  set(direct3d d3d.c d3d11.c d3d11_image.c d3d9.c)
endif()
fsc_folder(share
  SOURCES allocation.c array.c block.c buffer.c deep.c deep_image.c frame.c gl.c gl_buffer.c gl_context.c gl_errors.c
          gl_image.c gl_load.c gl_names.c gl_pixels.c hold.c image.c launch.c lifecycle.c open.c order.c path.c
          pixel_format.c session.c transfer.c ${direct3d}
  SHARES graphics.h internal.h
  USES cuda track
  LIBRARIES $<$<BOOL:${WIN32}>:dxguid>)
target_compile_definitions(fsc_share PRIVATE FSC_BUILDING)

fsc_shared_library(fieldscope-interop fieldscope-interop interop share diagnose)

# What `fieldscope check` preloads. It exports nothing but the functions that it steps into.
if(NOT WIN32 AND NOT FSC_INTEROP_ONLY)
  fsc_folder(layer
    SOURCES allocating.c contexts.c cuda_contexts.c cuda_uses.c detour.c driver_query.c findings.c fresh.c gl_contents.c
            gl_copy.c gl_draws.c gl_objects.c gl_query.c gl_ranges.c gl_uses.c gl_vertices.c gl_views.c hook.c launching.c
            lookup.c mapping.c modules.c probe.c python.c registering.c resetting.c runtime_launches.c shadow.c shared.c
            signatures.c streams.c surfaces.c
    SHARES board.h
    USES cuda track)
  set_source_files_properties(layer/lookup.c PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")
  add_library(fieldscope-check MODULE $<TARGET_OBJECTS:fsc_layer>)
  target_link_libraries(fieldscope-check PRIVATE fsc_cuda fsc_track)
  target_link_options(fieldscope-check PRIVATE -Wl,--exclude-libs,ALL -Wl,-Bsymbolic -Wl,-z,nodelete)
endif()
