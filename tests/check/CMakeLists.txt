# Programs that know nothing of fieldscope, for `fieldscope check` to watch.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL GLX)
find_package(Threads REQUIRED)

# Unoptimised, so that every call keeps its own line and frame.
add_compile_options(-g -O0)
add_library(raw-cases OBJECT main.c context.c kernels.c scene.c correct_buffers.c correct_cuda.c correct_images.c
            correct_process.c correct_surfaces.c correct_unused.c deep_correct.c deep_mistakes.c mistakes_cuda.c
            mistakes_followed.c mistakes_gl.c mistakes_indirect.c mistakes_lifecycle.c mistakes_surfaces.c
            resets.c several.c timing.c)
target_link_libraries(raw-cases PUBLIC PkgConfig::x11 Threads::Threads ${CMAKE_DL_LIBS})

add_executable(raw-loaded reach_loaded.c loading.c)
target_link_libraries(raw-loaded PRIVATE raw-cases)
set_target_properties(raw-loaded PROPERTIES ENABLE_EXPORTS ON) # for raw-constructor
add_library(raw-constructor MODULE constructor.c)

# With no run path, it gets whichever driver the test puts on the library path.
add_executable(raw-linked reach_linked.c)
target_link_libraries(raw-linked PRIVATE raw-cases driver-double OpenGL::OpenGL OpenGL::EGL OpenGL::GLX)
set_target_properties(raw-linked PROPERTIES SKIP_BUILD_RPATH ON)

add_executable(raw-static static.c)
target_link_options(raw-static PRIVATE -static)

add_library(raw-interposer MODULE interposer.c)
target_link_libraries(raw-interposer PRIVATE ${CMAKE_DL_LIBS})
add_library(raw-plugin MODULE plugin.c)
target_link_libraries(raw-plugin PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed OpenGL::OpenGL)

set(runtime_flags -g -Wno-deprecated-declarations -lEGL -lOpenGL)
fsc_cuda_program(runtime-static runtime.cu fieldscope-interop ${runtime_flags})
fsc_cuda_program(runtime-shared runtime.cu fieldscope-interop ${runtime_flags} -cudart shared --default-stream per-thread)
