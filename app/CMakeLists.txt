add_library(fsc_io STATIC
  io/checkpoint_read.c io/checkpoint_write.c io/data.c io/frame_queue.c io/npy.c io/npy_header.c io/npz.c io/output.c
  io/png_read.c io/png_write.c io/video.c)
target_include_directories(fsc_io PUBLIC . include)
target_link_libraries(fsc_io PUBLIC fsc_kernels PkgConfig::png PkgConfig::zip ${FSC_DEFLATE})

add_library(fsc_view STATIC
  view/camera.c view/canvas.c view/colormap.c view/footprint.c view/frame.c view/hud.c view/indices.c view/input.c
  view/overlay.c view/renderer.c
  view/renderer_gl.c view/truetype.c view/viewer.c)
if(WIN32)
  target_sources(fsc_view PRIVATE view/d3d11_pipeline.c view/renderer_d3d11.c)
else()
  target_sources(fsc_view PRIVATE view/canvas_egl.c view/canvas_x11.c)
endif()
target_include_directories(fsc_view SYSTEM PUBLIC ${FSC_CGLM_INCLUDE} ${FSC_GLEW_INCLUDE} ${FSC_STB_INCLUDE})
target_link_libraries(fsc_view PUBLIC fsc_io PkgConfig::glfw ${FSC_GLEW} ${FSC_GRAPHICS_LIBRARIES})

add_library(fsc_embedding OBJECT embed/array.c embed/hub.c embed/view_api.c)
target_compile_definitions(fsc_embedding PRIVATE FSC_BUILDING)
target_link_libraries(fsc_embedding PUBLIC fsc_view)

# It holds all of interop.h too, so that one library is enough for any user.
fsc_shared_library(fieldscope-library fieldscope fieldscope fsc_embedding fsc_interop)
target_include_directories(fieldscope-library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_executable(fieldscope
  bench/bench.c bench/frame.c bench/stencil.c bench/transfer.c
  cli/common.c cli/compare.c cli/doctor.c cli/list.c cli/main.c cli/options.c $<$<BOOL:${WIN32}>:cli/doctor_d3d9.c>
  lab/lab.c lab/side_faults.c lab/unguarded.c
  run/controls.c run/faults.c run/journal.c run/loop.c run/outputs.c run/panels.c run/reload.c run/run.c
  run/snapshot.c run/subject.c run/subject_load.c)
target_link_libraries(fieldscope PRIVATE fsc_view fsc_interop PkgConfig::cjson $<$<BOOL:${WIN32}>:d3d9>)
set_target_properties(fieldscope PROPERTIES ARCHIVE_OUTPUT_NAME fieldscope-program)
