fsc_folder(io
  SOURCES array.c checkpoint_read.c checkpoint_write.c data.c file_list.c foreign.c format.c frame_queue.c grid.c hdf5.c
          hdf5_library.c hdf5_storage.c json.c netcdf.c netcdf_classic.c npy.c npy_header.c npz.c output.c png_read.c
          png_write.c raw.c reader_library.c selection.c series.c spec.c spec_list.c tiff.c tiff_stack.c video.c
  SHARES checkpoint.h data.h file_list.h format.h frame_queue.h json.h npy.h output.h png_file.h series.h spec_list.h
         video.h
  USES base
  LIBRARIES PkgConfig::png PkgConfig::zip PkgConfig::cjson ${FSC_DEFLATE} OpenMP::OpenMP_C)

fsc_folder(sim
  SOURCES checkpoints.c dataset.c reload.c replace_equation.c simulation.c simulation_load.c starts.c
  SHARES dataset.h reload.h simulation.h
  USES sample io)

if(WIN32)
  set(system_graphics d3d11_pipeline.c d3d9_device.c d3d_adapter.c renderer_d3d11.c)
else()
  set(system_graphics canvas_egl.c canvas_x11.c x11_guard.c)
endif()
fsc_folder(render
  SOURCES canvas.c footprint.c indices.c overlay.c pixels.c renderer.c renderer_gl.c stall_watch.c truetype.c window_input.c
          ${system_graphics}
  SHARES d3d9_device.h indices.h input_event.h overlay.h renderer.h stall_watch.h
  USES share assets
  LIBRARIES PkgConfig::glfw ${FSC_GLEW} ${FSC_GRAPHICS_LIBRARIES})
target_include_directories(fsc_render SYSTEM PUBLIC ${FSC_CGLM_INCLUDE} ${FSC_GLEW_INCLUDE} ${FSC_STB_INCLUDE})

fsc_folder(view
  SOURCES arrows.c axes.c blend.c box_steering.c camera.c chart.c cloud.c colormap.c colour_bar.c curve.c dashboard.c dashboard_draw.c
          dashboard_input.c display.c frame.c hud.c input.c layout.c lens.c look.c pacer.c pane.c pane_curves.c pane_grid.c
          pane_hud.c pane_sample.c reduction.c scale.c ticks.c tracers.c viewer.c volume.c
  SHARES colormap.h curve.h display.h hud.h look.h pacer.h pane_grid.h pane_input.h scale.h served_size.h ticks.h transfer_hook.h
         viewer.h
  USES render sample io)
target_include_directories(fsc_view PUBLIC include)

if(WIN32)
  set(system_serving unavailable.c)
else()
  set(system_serving access.c connection.c encode.c listener.c server.c)
  set(serving_libraries PkgConfig::websockets PkgConfig::jpeg)
endif()
fsc_folder(serve
  SOURCES request.c sender.c stream.c watcher.c ${system_serving}
  SHARES server.h stream.h
  USES view
  LIBRARIES ${serving_libraries})

fsc_folder(embed
  SOURCES array.c calls.c delivery.c field_api.c field_open.c hosted.c hub.c loans.c pane_arrays.c pane_settings.c recording.c
          remote.c view_api.c view_dashboard.c view_frame.c view_link.c view_record.c view_set.c view_show.c
  USES view serve sim)
target_compile_definitions(fsc_embed PRIVATE FSC_BUILDING)

# It holds all of interop.h too, so that one library is enough for any user.
fsc_shared_library(fieldscope-library fieldscope fieldscope embed share diagnose)
target_include_directories(fieldscope-library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

fsc_folder(lab SOURCES host_buffer.c kernels.c lab.c side_faults.c unguarded.c SHARES host_buffer.h lab.h USES view sim)

fsc_folder(run
  SOURCES console.c content.c controls.c faults.c journal.c loop.c outputs.c pane_list.c panels.c report.c restart.c run.c
          run_files.c series_file.c settings.c steering.c subject.c suggestions.c until.c
  SHARES console.h report.h run.h settings.h
  USES view serve sim lab)

if(NOT WIN32)
  fsc_folder(check SOURCES check.c symbols.c verdict.c SHARES check.h USES diagnose io LIBRARIES PkgConfig::dw stdc++)
  file(RELATIVE_PATH layer_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/fieldscope)
  target_compile_definitions(fsc_check PRIVATE FSC_LAYER_FOLDER="${layer_folder}")
  # Only the layer's header: linking it would put its dlsym into the program.
  target_include_directories(fsc_check PRIVATE ${PROJECT_BINARY_DIR}/headers/layer)
  add_dependencies(fsc_check fieldscope-check)
  set(check check)
endif()

fsc_folder(cli
  SOURCES bench_command.c check_command.c common.c compare.c doctor.c help.c list.c option_table.c options.c
          run_command.c bench/bench.c bench/frame.c bench/stencil.c bench/transfer.c
  SHARES options.h
  USES run ${check})

add_executable(fieldscope cli/main.c)
target_link_libraries(fieldscope PRIVATE fsc_cli)
set_target_properties(fieldscope PROPERTIES ARCHIVE_OUTPUT_NAME fieldscope-program)
