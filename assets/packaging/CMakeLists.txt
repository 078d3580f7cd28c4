# This says what `cmake --install` puts where, and how CPack makes a .deb and a tarball of that.
include(GNUInstallDirs)

if(WARPGLASS_THIS_MACHINE)
  install(CODE [[message(FATAL_ERROR "This build suits only this machine: run scripts/build first.")]])
endif()

add_custom_command(
  OUTPUT warpglass.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:warpglass> -DOUTPUT=warpglass.1
          -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
  DEPENDS warpglass manual.cmake
  VERBATIM)
add_custom_target(manual ALL DEPENDS warpglass.1)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS warpglass)
install(PROGRAMS ${PROJECT_BINARY_DIR}/warpglass-nvcc TYPE BIN)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpglass.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash DESTINATION ${data}/bash-completion/completions RENAME warpglass)
install(FILES apparmor-profile DESTINATION ${data}/warpglass)
install(FILES warpglass.desktop DESTINATION ${data}/applications)
install(FILES warpglass.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(FILES ../fonts/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets/fonts)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(DIRECTORY ../lessons ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets PATTERN .* EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The warpglass project")
set(CPACK_PACKAGE_DESCRIPTION "Steps through kernels, counts their memory traffic and finds their races,
on an NVIDIA GPU or in a built-in PTX simulator.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, libarchive13")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ffmpeg)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/postinst ${CMAKE_CURRENT_SOURCE_DIR}/debian/postrm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(WARPGLASS_WINDOW) # Software OpenGL is loaded at run time, so CPack cannot see that it is needed.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1-mesa-dri, libegl-mesa0")
endif()

# CPack reads this file before it starts, so a package with no pages is refused.
if(NOT TARGET browser)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/refuse.cmake
       "message(FATAL_ERROR \"A package must be able to write pages: run scripts/build --page first.\")")
  set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/refuse.cmake)
endif()
include(CPack)
