# Everything comes from the system's packages; scripts/setup.sh names them.

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(glfw REQUIRED IMPORTED_TARGET glfw3>=3.3)
pkg_check_modules(png REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
find_package(GLEW REQUIRED)
find_path(FSC_CGLM_INCLUDE cglm/cglm.h REQUIRED)
find_path(FSC_STB_INCLUDE stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(FSC_FONT DejaVuSansMono.ttf REQUIRED NO_CMAKE_FIND_ROOT_PATH PATHS /usr/share/fonts /usr/local/share/fonts
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-mono-fonts TTF truetype)

if(WIN32)
  set(FSC_GRAPHICS_LIBRARIES opengl32 d3d11 dxgi dxguid)
else()
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
  set(FSC_GRAPHICS_LIBRARIES OpenGL::OpenGL OpenGL::EGL)
endif()
