# What `cmake --install` and CPack put where.
include(GNUInstallDirs)

add_custom_command(
  OUTPUT warpglass.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:warpglass> -DOUTPUT=warpglass.1 -P
          ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
  DEPENDS warpglass manual.cmake VERBATIM)
add_custom_target(manual ALL DEPENDS warpglass.1)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS warpglass)
install(PROGRAMS ${PROJECT_BINARY_DIR}/warpglass-nvcc TYPE BIN)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpglass.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${data}/bash-completion/completions RENAME warpglass)
install(FILES warpglass.desktop DESTINATION ${data}/applications)
install(FILES warpglass.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(FILES ../fonts/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets/fonts)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(DIRECTORY ../lessons ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets PATTERN .* EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The warpglass project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, bubblewrap")
if(WARPGLASS_WINDOW) # software OpenGL, which is loaded at run time
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1-mesa-dri, libegl-mesa0")
endif()
set(CPACK_PACKAGE_DESCRIPTION "Steps through kernels, counts their memory traffic and finds their races,
on an NVIDIA GPU or in a built-in PTX simulator.")
if(NOT TARGET browser)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/refuse.cmake
       "message(FATAL_ERROR \"A package must be able to write pages: run scripts/setup --page, and cmake again.\")")
  set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/refuse.cmake)
endif()
include(CPack)
