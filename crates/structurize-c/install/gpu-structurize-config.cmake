# find_package(gpu-structurize) gives the targets gpu-structurize::shared and gpu-structurize::static.
if(TARGET gpu-structurize::shared)
  return()
endif()
get_filename_component(_gpu_structurize_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(gpu-structurize::shared SHARED IMPORTED)
set_target_properties(gpu-structurize::shared PROPERTIES
  IMPORTED_LOCATION "${_gpu_structurize_prefix}/lib/libgpu_structurize_c.so"
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${_gpu_structurize_prefix}/include")

add_library(gpu-structurize::static STATIC IMPORTED)
set_target_properties(gpu-structurize::static PROPERTIES
  IMPORTED_LOCATION "${_gpu_structurize_prefix}/lib/libgpu_structurize_c.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_gpu_structurize_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;dl;m")
unset(_gpu_structurize_prefix)
