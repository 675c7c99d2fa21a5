find_package(Threads REQUIRED)

add_library(fsc_interop OBJECT
  allocation.c block.c buffer.c deep.c driver.c handles.c launch.c path.c reporter.c rules.c session.c support.c
  transfer.c graphics/gl.c platform/os_${FSC_OS}.c)
if(WIN32)
  target_sources(fsc_interop PRIVATE graphics/d3d.c graphics/d3d11.c graphics/d3d9.c)
  target_link_libraries(fsc_interop PUBLIC dxguid)
endif()
target_include_directories(fsc_interop PUBLIC . include)
target_compile_definitions(fsc_interop PRIVATE FSC_BUILDING FSC_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(fsc_interop PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
fsc_shared_library(fieldscope-interop fieldscope-interop interop fsc_interop)

# The rest of the platform layer, which only the other folders use.
add_library(fsc_system STATIC EXCLUDE_FROM_ALL platform/files_${FSC_OS}.c platform/process_${FSC_OS}.c)
target_include_directories(fsc_system PUBLIC . include)
